"""The configuration objects that operators read, in their defaulted form."""

from collections.abc import Iterator
from ipaddress import IPv4Network

from fakecp.api.meta import Object
from fakecp.openshift import DEFAULT_DOMAIN, VERSION
from fakecp.openshift.seeds import feature_sets

NETWORK = {
    "networkType": "OVNKubernetes",
    "clusterNetwork": [{"cidr": "10.128.0.0/14", "hostPrefix": 23}],
}
CAPABILITIES = ["ImageRegistry", "Ingress", "OperatorLifecycleManager", "Storage"]
"""The optional parts of OpenShift of which something is here."""
ABSENT_CAPABILITIES = [
    *("Build", "CSISnapshot", "CloudControllerManager", "CloudCredential", "Console", "DeploymentConfig"),
    *("Insights", "MachineAPI", "NodeTuning", "OperatorLifecycleManagerV1", "baremetal"),
    *("marketplace", "openshift-samples"),
]
CLUSTER_OPERATORS = (
    *("authentication", "config-operator", "dns", "etcd", "image-registry", "ingress", "kube-apiserver"),
    *("kube-controller-manager", "kube-scheduler", "kube-storage-version-migrator", "machine-approver"),
    *("machine-config", "monitoring", "network", "openshift-apiserver", "openshift-controller-manager"),
    *("operator-lifecycle-manager", "operator-lifecycle-manager-catalog", "operator-lifecycle-manager-packageserver"),
    *("service-ca", "storage"),
)
"""Those of a cluster with these capabilities."""
OPERATOR = {"managementState": "Managed", "logLevel": "Normal", "operatorLogLevel": "Normal"}


def objects(cluster_id: str, now: str, services: IPv4Network, *, single_node: bool) -> Iterator[Object]:
    platform = {"platformSpec": {"type": "None"}}
    yield _object("config", "Infrastructure", platform, status=_infrastructure_status(single_node))
    yield _object("config", "ClusterVersion", {"clusterID": cluster_id}, name="version", status=_version_status(now))
    network = NETWORK | {"serviceNetwork": [str(services)]}
    yield _object("config", "Network", network, status=network | {"clusterNetworkMTU": 1400})
    yield _object("config", "APIServer", {"audit": {"profile": "Default"}})
    yield _object("config", "FeatureGate", {}, status=feature_sets.status({}))
    yield _object("config", "Ingress", {"domain": DEFAULT_DOMAIN})
    yield _object("config", "Scheduler", {"mastersSchedulable": single_node})
    for kind in ("Node", "OAuth", "Proxy"):
        yield _object("config", kind, {})
    yield _object("operator", "Storage", OPERATOR)
    yield _object("operator", "KubeControllerManager", OPERATOR | {"useMoreSecureServiceCA": False})
    resolvers = {"policy": "Sequential", "upstreams": [{"type": "SystemResolvConf", "port": 53}]}
    status = {"clusterDomain": "cluster.local", "clusterIP": str(services[10])}
    yield _object("operator", "DNS", OPERATOR | {"upstreamResolvers": resolvers}, name="default", status=status)


def cluster_operators() -> Iterator[Object]:
    healthy = {"Available": "True", "Progressing": "False", "Degraded": "False", "Upgradeable": "True"}
    for name in CLUSTER_OPERATORS:
        conditions = [{"type": kind, "status": status, "reason": "AsExpected"} for kind, status in healthy.items()]
        status = {"conditions": conditions, "versions": [{"name": "operator", "version": VERSION}], "extension": None}
        yield _object("config", "ClusterOperator", {}, name=name, status=status)


def _object(group: str, kind: str, spec: Object, name: str = "cluster", **more: Object) -> Object:
    metadata = {"name": name, "generation": 1}
    return {"apiVersion": f"{group}.openshift.io/v1", "kind": kind, "metadata": metadata, "spec": spec, **more}


def _infrastructure_status(single_node: bool) -> Object:
    topology = "SingleReplica" if single_node else "HighlyAvailable"
    return {
        "infrastructureName": "fakecp",
        "apiServerURL": "https://api.fakecp.test:6443",
        "apiServerInternalURI": "https://api-int.fakecp.test:6443",
        "platform": "None",
        "platformStatus": {"type": "None"},
        "controlPlaneTopology": topology,
        "infrastructureTopology": topology,
        "cpuPartitioning": "AllNodes" if single_node else "None",
    }


def _version_status(now: str) -> Object:
    release = {"version": VERSION, "image": f"openshift/release:{VERSION}"}
    return {
        "desired": release,
        "history": [release | {"state": "Completed", "startedTime": now, "completionTime": now, "verified": False}],
        "availableUpdates": None,
        "capabilities": {
            "enabledCapabilities": CAPABILITIES,
            "knownCapabilities": sorted([*CAPABILITIES, *ABSENT_CAPABILITIES]),
        },
        "observedGeneration": 1,
        "versionHash": "",
        "conditions": [
            {"type": "Available", "status": "True", "message": f"Done applying {VERSION}"},
            {"type": "Failing", "status": "False"},
            {"type": "Progressing", "status": "False", "message": f"Cluster version is {VERSION}"},
        ],
    }
