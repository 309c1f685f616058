"""A kubelet for every node. It runs nothing: statuses are derived from the usage and the time that a test sets."""

from fakecp.api.users import AUTHENTICATED, User
from fakecp.controllers.runtime.controller import Registration

CONTROLLERS = (
    Registration("kubelet", "kubelet.kubelet:Kubelet", User("kubelet", ("system:nodes", AUTHENTICATED)), "kubelet"),
)
