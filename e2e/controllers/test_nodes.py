from e2e import manifests
from e2e.controllers.objects import workload

SILENT, HEARD = ({"metadata": {"annotations": {"fakecp.test/kubelet": switch}}} for switch in ("off", None))


def taints(namespace, node):
    return {f"{each['key']}:{each['effect']}" for each in namespace.get("Node", node)["spec"].get("taints", ())}


def running_on(namespace):
    return [pod["spec"]["nodeName"] for pod in namespace.list("Pod") if "deletionTimestamp" not in pod["metadata"]]


def test_a_silent_node_is_tainted_and_loses_its_pods_five_minutes_later(fake_cluster, default):
    default.create(workload("Deployment", "web"))
    (node,) = running_on(default)
    default.patch("Node", node, SILENT)
    fake_cluster.clock.advance(seconds=60)
    assert default.conditions("Node", node)["Ready"] == ("Unknown", "NodeStatusUnknown")
    assert taints(default, node) == {f"node.kubernetes.io/unreachable:{how}" for how in ("NoSchedule", "NoExecute")}
    assert default.conditions("Deployment", "web")["Available"][0] == "False"
    fake_cluster.clock.advance(seconds=290)
    assert running_on(default) == [node]
    fake_cluster.clock.advance(seconds=10)
    assert node not in running_on(default)
    assert len(default.names("Pod")) == 2
    default.patch("Node", node, HEARD)
    assert taints(default, node) == set()
    assert len(default.names("Pod")) == 1


def test_a_node_that_comes_back_in_time_keeps_its_pods(fake_cluster, default):
    default.create(manifests.pod("patient", nodeName="worker-0"))
    default.patch("Node", "worker-0", SILENT)
    fake_cluster.clock.advance(minutes=2)
    default.patch("Node", "worker-0", HEARD)
    fake_cluster.clock.advance(hours=1)
    assert default.conditions("Pod", "patient")["Ready"][0] == "True"
    assert default.messages("TaintManagerEviction") == ["Cancelling deletion of Pod default/patient"]


def test_a_no_execute_taint_evicts_each_pod_when_its_toleration_ends(fake_cluster, default):
    toleration = {"key": "repair", "operator": "Exists", "effect": "NoExecute"}
    tolerations = {"never": [], "briefly": [toleration | {"tolerationSeconds": 30}], "always": [toleration]}
    for name, each in tolerations.items():
        default.create(manifests.pod(name, nodeName="worker-0", tolerations=each))
    default.patch("Node", "worker-0", {"spec": {"taints": [{"key": "repair", "effect": "NoExecute"}]}})
    assert default.names("Pod") == ["always", "briefly"]
    fake_cluster.clock.advance(seconds=30)
    assert default.names("Pod") == ["always"]


def test_the_pods_of_a_deleted_node_are_collected_and_replaced(fake_cluster, default):
    default.create(workload("StatefulSet", "db"))
    (node,) = running_on(default)
    default.delete("Node", node)
    fake_cluster.clock.advance(minutes=1)
    assert default.names("Pod") == ["db-0"]
    assert running_on(default) != [node]


def test_a_daemon_set_follows_the_nodes_and_ignores_a_cordon(fake_cluster, default):
    default.patch("Node", "worker-0", {"spec": {"unschedulable": True}})
    default.patch("Node", "worker-1", {"spec": {"taints": [{"key": "reserved", "effect": "NoSchedule"}]}})
    default.create(workload("DaemonSet", "agent"))
    assert sorted(running_on(default)) == ["worker-0", "worker-2"]
    fake_cluster.apply({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "extra"}})
    assert sorted(running_on(default)) == ["extra", "worker-0", "worker-2"]
