"""The parts that the control plane is assembled from, in the order in which they populate a new cluster."""

from fakecp.cluster.features.api_server import ApiServer
from fakecp.cluster.features.descheduler import Descheduler
from fakecp.cluster.features.explaining import Explaining
from fakecp.cluster.features.faults import Faults
from fakecp.cluster.features.kubelets import Kubelets
from fakecp.cluster.features.openshift import OpenShift
from fakecp.cluster.features.requests import Requests
from fakecp.cluster.features.snapshots import Snapshots
from fakecp.cluster.features.steering import Steering

FEATURES = (ApiServer, OpenShift, Descheduler, Kubelets, Steering, Snapshots, Faults, Requests, Explaining)
