"""What a kubelet does with a pod that was bound to it without asking."""

import pytest

from e2e.kubelet.stage import CRITICAL, GI, NODE, STATIC, condition, container, guaranteed

TOLERANT = {"tolerations": [{"operator": "Exists"}]}
HOST_PORT = container() | {"ports": [{"containerPort": 80, "hostPort": 80}]}


def assert_rejected(stage, name, reason, text):
    status = stage.pod(name)["status"]
    assert (status["phase"], status["reason"], status["message"]) == ("Failed", reason, f"Pod was rejected: {text}")
    assert ("qosClass" in status, "containerStatuses" in status) == (True, False)
    assert stage.told(name, reason) == [("Warning", text)]


def test_memory_pressure_keeps_out_only_best_effort_pods_that_do_not_tolerate_it(node):
    node.steer_node({"memory-usage": "8Gi"})
    admitted = [node.run("a", container(cpu="1m")), node.run("b", **TOLERANT), node.run("c", **CRITICAL)]
    assert [pod["status"]["phase"] for pod in admitted] == ["Running"] * 3
    node.run("idle")
    assert_rejected(node, "idle", "Evicted", "The node had condition: [MemoryPressure]. ")


@pytest.mark.parametrize(
    ("usages", "listed"),
    [(["inode"], "DiskPressure"), (["pid"], "PIDPressure"), (["memory", "inode"], "MemoryPressure DiskPressure")],
)
def test_other_pressure_keeps_out_all_but_critical_pods(stage, usages, listed):
    stage.add_node({"evictionHard": {"pid.available": "1"}, "mergeDefaultEvictionSettings": True})
    stage.steer_node({f"{name}-usage": "1T" for name in usages})
    assert stage.run("vital", **CRITICAL)["status"]["phase"] == "Running"
    stage.run("web", guaranteed("1"), **TOLERANT)
    assert_rejected(stage, "web", "Evicted", f"The node had condition: [{listed}]. ")


def test_a_pod_that_finds_too_few_exclusive_cpus_is_rejected(stage):
    stage.add_node(STATIC)
    stage.run("web", guaranteed("4"))
    cause = "not enough cpus available to satisfy request: requested=4, available=3"
    assert_rejected(stage, "web", "UnexpectedAdmissionError", f"Allocate failed due to {cause}, which is unexpected")


def test_a_pod_for_another_operating_system_is_rejected(node):
    node.run("label", labels={"kubernetes.io/os": "windows"}, os={"name": "windows"})
    text = "Failed to admit pod as the `kubernetes.io/os` label doesn't match node label"
    assert_rejected(node, "label", "PodOSSelectorNodeLabelDoesNotMatch", text)
    node.run("field", container(cpu="99"), os={"name": "windows"})
    assert_rejected(node, "field", "PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS")


@pytest.mark.parametrize(
    ("resource", "capacity", "first", "second", "numbers"),
    [
        ("cpu", "2", "1500m", "600m", (600, 1500, 2000)),
        ("memory", "3Gi", "2Gi", "2Gi", (2 * GI, 2 * GI, 3 * GI)),
        ("ephemeral-storage", "3Gi", "1Gi", "3Gi", (3 * GI, GI, 3 * GI)),
        ("example.com/gpu", "1", "1", "1", (1, 1, 1)),
        ("pods", "1", None, None, (1, 1, 1)),
    ],
)
def test_a_pod_that_does_not_fit_is_out_of_that_resource(stage, resource, capacity, first, second, numbers):
    stage.add_node({"evictionHard": {}}, **{resource: capacity})
    for name, amount in (("first", first), ("second", second)):
        stage.run(name, container(limits={resource: amount} if amount else {}))
    text = "Node didn't have enough resource: {}, requested: {}, used: {}, capacity: {}".format(resource, *numbers)
    assert_rejected(stage, "second", f"OutOf{resource}", text)


def test_a_resource_that_the_node_does_not_list_and_pods_that_have_ended_do_not_count(node):
    node.run("done", container(cpu="4"), restartPolicy="Never", steer={"run-for": "0s"})
    assert node.run("web", container(cpu="4", limits={"example.com/gpu": "1"}))["status"]["phase"] == "Running"


def test_a_pod_that_does_not_belong_on_the_node_fails_a_predicate(node):
    node.run("holder", HOST_PORT)
    node.run("selector", nodeSelector={"disk": "ssd"})
    detail = "node(s) didn't match Pod's node affinity/selector"
    assert_rejected(node, "selector", "NodeAffinity", f"Predicate NodeAffinity failed: {detail}")
    node.run("port", HOST_PORT)
    detail = "node(s) didn't have free ports for the requested pod ports"
    assert_rejected(node, "port", "NodePorts", f"Predicate NodePorts failed: {detail}")


@pytest.mark.fake_cluster(preset="kubernetes", controllers="*,-disruption,-taint-eviction-controller")
def test_only_a_no_execute_taint_keeps_a_bound_pod_out(node):
    for effect in ("NoSchedule", "NoExecute"):
        node.cluster.patch(f"node/{NODE}", {"spec": {"taints": [{"key": "k", "effect": effect}]}})
        node.run(effect.lower())
    assert node.pod("noschedule")["status"]["phase"] == "Running"
    detail = "node(s) had taints that the pod didn't tolerate"
    assert_rejected(node, "noexecute", "TaintToleration", f"Predicate TaintToleration failed: {detail}")


def test_a_critical_pod_preempts_the_fewest_pods_of_the_worst_class(node):
    node.run("guaranteed", guaranteed("2"))
    node.run("large", container(cpu="1500m"))
    node.run("small", container(cpu="500m"))
    node.run("vital", container(cpu="1"), **CRITICAL)

    phases = {name: node.pod(name)["status"]["phase"] for name in node.names()}
    assert phases == {"guaranteed": "Running", "large": "Failed", "small": "Running", "vital": "Running"}
    assert node.pod("large")["status"]["reason"] == "Preempting"
    assert condition(node.pod("large"), "DisruptionTarget")[:2] == ("True", "TerminationByKubelet")
    hopeless = node.run("huge", container(cpu="5"), **CRITICAL)["status"]
    assert "no set of running pods found to reclaim resources: [(res: cpu, q: 2000), ]" in hopeless["message"]
