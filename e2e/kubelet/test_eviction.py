"""Who is evicted, and what clients see of it."""

import pytest

from e2e import manifests
from e2e.kubelet.stage import CRITICAL, NODE, condition, container, mounting, state, steering

SCRATCH = {"volumes": [{"name": "scratch", "emptyDir": {}}]}
STORAGE = "ephemeral-storage"


def order_under(stage, usage):
    stage.steer_node({usage: "1Ti"})
    stage.wait(10)
    return stage.evicted()


def test_memory_ranks_by_excess_then_priority_then_amount(node):
    node.run("a", steer={"memory-usage": "50Mi"})
    node.run("b", container(memory="100Mi"), steer={"memory-usage": "400Mi"})
    node.run("c", container(memory="100Mi"), steer={"memory-usage": "900Mi"}, priority=1000)
    node.run("d", container(memory="1Gi"), steer={"memory-usage": "1Gi"}, priority=-10)
    assert order_under(node, "memory-usage") == ["b", "a", "c", "d"]


def test_disk_ranks_likewise_and_counts_layers_logs_and_local_volumes(node):
    in_memory = {"volumes": [{"name": "scratch", "emptyDir": {"medium": "Memory"}}]}
    node.run("a", container(ephemeral_storage="5Gi"), steer={f"{STORAGE}-usage": "5Gi"}, priority=-10)
    node.run("b", steer={f"{STORAGE}-usage": "9Gi"}, priority=10)
    node.run("c", steer={f"{STORAGE}-usage": "2560Mi", "volume-usage.scratch": "1Gi"}, **in_memory)
    node.run("d", steer={f"{STORAGE}-usage": "1Gi", "log-usage": "1Gi", "volume-usage.scratch": "1Gi"}, **SCRATCH)
    assert order_under(node, f"{STORAGE}-usage") == ["d", "c", "b", "a"]


@pytest.mark.parametrize(("usage", "first"), [(f"{STORAGE}-usage", "logs"), ("imagefs-usage", "layer")])
def test_with_two_filesystems_each_counts_only_what_lies_on_it(stage, usage, first):
    stage.add_node({"imagefsCapacity": "50Gi"})
    stage.run("both", steer={f"{STORAGE}-usage": "2Gi", "log-usage": "2Gi"})
    stage.run("layer", steer={f"{STORAGE}-usage": "3Gi"})
    stage.run("logs", steer={"log-usage": "3Gi"})
    assert order_under(stage, usage)[:2] == [first, "both"]


def test_inodes_rank_by_use_less_the_storage_request(node):
    node.run("a", priority=-10)
    node.run("b", steer={"inode-usage": "900"}, priority=10)
    node.run("c", container(ephemeral_storage="1Mi"), steer={"inode-usage": "5000"})
    node.run("d", steer={"inode-usage": "10"})
    assert order_under(node, "inode-usage") == ["d", "c", "b", "a"]


def test_pids_rank_by_priority_then_processes_then_name(stage):
    stage.add_node({"evictionHard": {"pid.available": "10%"}})
    stage.run("a", steer={"pid-usage": "900"}, priority=10)
    for name, processes in (("c", "5"), ("b", "5"), ("d", "50")):
        stage.run(name, steer={"pid-usage": processes})
    assert order_under(stage, "pid-usage") == ["d", "b", "c", "a"]


@pytest.mark.parametrize(
    ("usage", "order"), [("memory-usage", ["c", "d", "a", "b"]), ("pid-usage", ["a", "c", "b", "d"])]
)
def test_a_pod_without_stats_comes_first_wherever_usage_is_compared(stage, usage, order):
    stage.add_node({"evictionHard": {"pid.available": "10%", "memory.available": "1Gi"}})
    unmounted = {"volumes": [{"name": "v", "configMap": {"name": "absent"}}], "containers": [mounting("v")]}
    for name, priority, spec in (("a", -1, {}), ("b", 0, {}), ("c", 0, unmounted), ("d", 1, unmounted)):
        stage.run(name, steer={usage: "1Ki"}, priority=priority, **spec)
    assert order_under(stage, usage) == order


def test_critical_pods_stay_while_budgets_and_tolerations_protect_nobody(node):
    node.run("critical", steer={"memory-usage": "1Gi"}, **CRITICAL)
    for name, mark in (
        ("static", {"kubernetes.io/config.source": "file"}),
        ("mirror", {"kubernetes.io/config.mirror": "x"}),
    ):
        node.cluster.apply(manifests.pod(name, mark, nodeName=NODE, automountServiceAccountToken=False))
    node.run("guarded", tolerations=[{"operator": "Exists"}])
    budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "all"}}
    node.cluster.apply(budget | {"spec": {"selector": {}, "minAvailable": 9}})
    assert order_under(node, "memory-usage") == ["guarded"]


def test_an_evicted_pod_stays_with_upstreams_status_and_event(node):
    node.steer_node({"memory-usage": "7714Mi"})
    usage = {"memory-usage.app": "400Mi", "memory-usage.modest": "10Mi"}
    node.run("web", container(memory="100Mi"), container("modest", memory="10Mi"), steer=usage)
    node.wait(10)

    pod = node.pod("web")
    message = (
        "The node was low on resource: memory. Threshold quantity: 100Mi, available: 68Mi. "
        "Container app was using 400Mi, request is 100Mi, has larger consumption of memory. "
    )
    assert [pod["status"][name] for name in ("phase", "reason", "message")] == ["Failed", "Evicted", message]
    assert condition(pod, "DisruptionTarget") == ("True", "TerminationByKubelet", message)
    assert condition(pod, "Ready") == condition(pod, "ContainersReady") == ("False", "PodFailed")
    assert state(pod) == (137, "Error")
    (event,) = node.events("web", "Evicted")
    assert (event["type"], event["message"], event["source"]) == (
        "Warning",
        message,
        {"component": "kubelet", "host": NODE},
    )
    assert event["metadata"]["annotations"] == {
        "offending_containers": "app",
        "offending_containers_usage": "400Mi",
        "starved_resource": "memory",
    }
    assert (
        node.run("successor", container(memory="8000Mi"), steer={"memory-usage": "0"})["status"]["phase"] == "Running"
    )


def test_the_message_names_a_pod_level_request(node):
    node.run("web", resources={"requests": {"memory": "1Gi"}}, steer={"memory-usage": "8Gi"})
    node.wait(10)
    assert node.pod("web")["status"]["message"].endswith(
        "available: 0. Pod web was using 8Gi, request is 1Gi, has larger consumption of memory. "
        "Container app was using 8Gi, request is 0, has larger consumption of memory. "
    )


def test_a_percentage_shows_in_the_message_as_bytes(node):
    node.run("web", steer={f"{STORAGE}-usage": "90Gi", "log-usage": "5Gi"})
    node.wait(10)
    assert node.pod("web")["status"]["message"] == (
        "The node was low on resource: ephemeral-storage. Threshold quantity: 10737418400, available: 5Gi. "
        "Container app was using 95Gi, request is 0, has larger consumption of ephemeral-storage. "
    )


def test_a_deployment_replaces_its_evicted_pod_on_another_node(stage):
    stage.cluster.apply(manifests.deployment("web"))
    (hog,) = stage.cluster.list("pods")
    stage.cluster.patch(
        f"pod/{hog['metadata']['name']}", {"metadata": {"annotations": steering({"memory-usage": "16Gi"})}}
    )
    stage.wait(10)
    homes = {pod["status"]["phase"]: pod["spec"]["nodeName"] for pod in stage.cluster.list("pods")}
    assert homes["Failed"] == hog["spec"]["nodeName"] != homes["Running"]


LIMITED = container(limits={STORAGE: "1Gi"})


@pytest.mark.parametrize(
    ("containers", "spec", "usage", "message"),
    [
        (
            [LIMITED],
            {"volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1Gi"}}]},
            "volume-usage.scratch",
            'Usage of EmptyDir volume "scratch" exceeds the limit "1Gi". ',
        ),
        (
            [LIMITED, container("unlimited")],
            {},
            f"{STORAGE}-usage.unlimited",
            "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ",
        ),
        (
            [LIMITED, container("roomy", limits={STORAGE: "9Gi"})],
            {},
            "log-usage.app",
            'Container app exceeded its local ephemeral storage limit "1Gi". ',
        ),
    ],
)
def test_every_pod_above_a_storage_limit_of_its_own_goes_in_one_pass(node, containers, spec, usage, message):
    for name, used, extra in (("at", "1Gi", {}), ("a", "1025Mi", {}), ("b", "1025Mi", {}), ("vital", "2Gi", CRITICAL)):
        node.run(name, *containers, steer={f"{STORAGE}-usage": "0", usage: used}, **spec, **extra)
    node.wait(10)

    assert node.evicted() == ["a", "b"]
    pod = node.pod("b")
    assert [pod["status"][name] for name in ("phase", "reason", "message")] == ["Failed", "Evicted", message]
    assert (condition(pod, "DisruptionTarget"), node.taints()) == ((), set())
    assert "annotations" not in node.events("b", "Evicted")[0]["metadata"]


def test_a_layer_on_its_own_filesystem_does_not_count_against_the_containers_limit(stage):
    stage.add_node({"imagefsCapacity": "50Gi"})
    for name, usage in (("layer", f"{STORAGE}-usage.app"), ("logs", "log-usage.app")):
        stage.run(name, LIMITED, container("roomy", limits={STORAGE: "9Gi"}), steer={usage: "2Gi"})
    stage.wait(10)
    assert stage.evicted() == ["logs"]
