"""Signs of life, and what follows when they stop."""

import pytest

from e2e.kubelet.stage import NODE, condition, steering
from e2e.users import refused

KINDS = ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")


def taints(name):
    return {f"node.kubernetes.io/{name}:{effect}" for effect in ("NoSchedule", "NoExecute")}


def test_the_lease_is_renewed_every_10_seconds_and_the_status_every_5_minutes(node):
    def signs():
        lease = node.cluster.get(f"lease/{NODE}", namespace="kube-node-lease")
        return lease, node.node()["status"]["conditions"][-1]["lastHeartbeatTime"]

    first, heartbeat = signs()
    (owner,) = first["metadata"]["ownerReferences"]
    assert (owner["kind"], owner["uid"]) == ("Node", node.node()["metadata"]["uid"])
    assert (first["spec"]["holderIdentity"], first["spec"]["leaseDurationSeconds"]) == (NODE, 40)
    node.wait(10)
    assert signs()[0]["spec"]["renewTime"] > first["spec"]["renewTime"]
    node.wait(289)
    assert signs()[1] == heartbeat
    node.wait(1)
    assert signs()[1] > heartbeat


def test_a_silent_node_turns_unknown_loses_its_pods_and_recovers(node):
    node.run("web")
    node.run("tolerant", tolerations=[{"operator": "Exists"}])
    node.steer_node({"kubelet": "off"})
    node.wait(50)
    assert condition(node.node(), "Ready")[0] == "True"
    node.wait(5)
    unknown = ("Unknown", "NodeStatusUnknown", "Kubelet stopped posting node status.")
    assert [condition(node.node(), kind) for kind in KINDS] == [unknown] * 4
    assert (node.pod("web")["status"]["phase"], condition(node.pod("web"), "Ready")[0]) == ("Running", "False")
    assert node.events(NODE, "NodeNotReady")
    node.wait(5)
    assert node.taints() == taints("unreachable")
    node.wait(290)
    assert "deletionTimestamp" not in node.pod("web")["metadata"]
    node.wait(10)
    assert "deletionTimestamp" in node.pod("web")["metadata"]
    why = ("True", "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint")
    assert condition(node.pod("web"), "DisruptionTarget") == why
    assert node.told("web", "TaintManagerEviction") == [("Normal", "Marking for deletion Pod default/web")]

    node.steer_node({"kubelet": None})
    assert (node.taints(), node.names(), condition(node.pod("tolerant"), "Ready")) == (set(), ["tolerant"], ("True",))


def test_a_node_that_never_reports_gets_60_seconds(stage):
    metadata = {"name": NODE, "annotations": steering({"kubelet": "off"})}
    stage.cluster.apply({"apiVersion": "v1", "kind": "Node", "metadata": metadata})
    stage.wait(60)
    assert condition(stage.node(), "Ready") == ()
    stage.wait(5)
    assert condition(stage.node(), "Ready") == (
        "Unknown",
        "NodeStatusNeverUpdated",
        "Kubelet never posted node status.",
    )


def test_a_kubelet_that_is_not_ready_leaves_its_pods_alone_until_it_recovers(node):
    node.run("web")
    down = node.steer_node({"not-ready": "container runtime is down"})
    assert condition(down, "Ready") == ("False", "KubeletNotReady", "container runtime is down")
    assert condition(node.pod("web"), "Ready")[0] == "True"
    node.wait(200)
    assert node.taints() == taints("not-ready")
    assert node.run("late")["status"]["phase"] == "Pending"

    node.steer_node({"not-ready": None})
    node.wait(600)
    assert [condition(node.pod(name), "Ready") for name in ("web", "late")] == [("True",)] * 2
    assert node.taints() == set()


@pytest.mark.parametrize("path", ["stats/summary", "healthz"])
def test_a_silent_kubelet_answers_nothing(node, path):
    node.steer_node({"kubelet": "off"})
    with refused(503, "switched off"):
        node.cluster.request("GET", f"/api/v1/nodes/{NODE}/proxy/{path}")
