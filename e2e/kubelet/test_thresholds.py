"""When a node is under pressure, and what it reports."""

import pytest

from e2e.kubelet.stage import GI, MI, NODE, condition

MEMORY = "memory.available"
CALM = {
    "MemoryPressure": ("False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    "DiskPressure": ("False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    "PIDPressure": ("False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    "Ready": ("True", "KubeletReady", "kubelet is posting ready status"),
}
STARVED = {
    "MemoryPressure": ("True", "KubeletHasInsufficientMemory", "kubelet has insufficient memory available"),
    "DiskPressure": ("True", "KubeletHasDiskPressure", "kubelet has disk pressure"),
    "PIDPressure": ("True", "KubeletHasInsufficientPID", "kubelet has insufficient PID available"),
}
WINDOWS = {"kubernetes.io/os": "windows"}
SPLIT = {"imagefsCapacity": "100Gi", "inodes": 1000}
TEN_PERCENT, FIFTEEN_PERCENT = 10737418400, 16106128000
"""Of 100Gi, in 32 bits."""


def pressures(node):
    return [kind for kind in STARVED if condition(node, kind)[0] == "True"]


def test_a_new_node_reports_its_conditions_in_the_kubelets_order(node):
    reported = node.node()
    assert [(c["type"], condition(reported, c["type"])) for c in reported["status"]["conditions"]] == [*CALM.items()]
    for _, reason, _ in CALM.values():
        event = reason.replace("Kubelet", "Node")
        assert node.told(NODE, event) == [("Normal", f"Node {NODE} status is now: {event}")]
    assert node.taints() == set()


@pytest.mark.parametrize(
    ("config", "labels", "usage", "most", "kind", "resource"),
    [
        ({}, {}, "memory-usage", 8 * GI - 100 * MI, "MemoryPressure", "memory"),
        ({}, WINDOWS, "memory-usage", 8 * GI - 500 * MI, "MemoryPressure", "memory"),
        ({}, {}, "ephemeral-storage-usage", 100 * GI - FIFTEEN_PERCENT, "DiskPressure", "ephemeral-storage"),
        (SPLIT, {}, "ephemeral-storage-usage", 100 * GI - TEN_PERCENT, "DiskPressure", "ephemeral-storage"),
        (SPLIT, WINDOWS, "ephemeral-storage-usage", 100 * GI - TEN_PERCENT, "DiskPressure", "ephemeral-storage"),
        (SPLIT, {}, "imagefs-usage", 100 * GI - FIFTEEN_PERCENT, "DiskPressure", "ephemeral-storage"),
        (SPLIT, WINDOWS, "imagefs-usage", 100 * GI - FIFTEEN_PERCENT, "DiskPressure", "ephemeral-storage"),
        (SPLIT, {}, "inode-usage", 950, "DiskPressure", "inodes"),
        (SPLIT, {}, "imagefs-inode-usage", 950, "DiskPressure", "inodes"),
        ({"evictionHard": {"pid.available": "100"}, "maxPids": 1000}, {}, "pid-usage", 900, "PIDPressure", "pids"),
    ],
)
def test_each_signal_is_met_just_below_its_threshold(stage, config, labels, usage, most, kind, resource):
    stage.add_node(config, labels)
    assert pressures(stage.steer_node({usage: str(most)})) == []

    starved = stage.steer_node({usage: str(most + 1)})
    assert (pressures(starved), condition(starved, kind)) == ([kind], STARVED[kind])
    assert stage.taints() == {f"node.kubernetes.io/{kind.removesuffix('Pressure').lower()}-pressure:NoSchedule"}
    assert stage.events(NODE, STARVED[kind][1].replace("Kubelet", "Node"))
    stage.wait(10)
    assert stage.told(NODE, "EvictionThresholdMet") == [("Warning", f"Attempting to reclaim {resource}")]


@pytest.mark.parametrize(
    ("config", "labels", "met"),
    [
        ({}, {}, ["MemoryPressure", "DiskPressure"]),
        ({}, WINDOWS, ["MemoryPressure"]),
        ({"evictionHard": {"pid.available": "1"}}, {}, ["PIDPressure"]),
        ({"evictionHard": {"pid.available": "1"}, "mergeDefaultEvictionSettings": True}, {}, [*STARVED]),
        ({"evictionHard": {MEMORY: "100%", "nodefs.inodesFree": "0%"}}, {}, []),
    ],
)
def test_which_thresholds_are_in_force(stage, config, labels, met):
    stage.add_node(config, labels)
    assert pressures(stage.steer_node({"memory-usage": "1Ti", "inode-usage": "1G", "pid-usage": "1G"})) == met


def test_allocatable_is_capacity_less_reservations_thresholds_and_huge_pages(stage):
    reserved = {"kubeReserved": {"cpu": "250m", "memory": "512Mi"}, "systemReserved": {"cpu": "1", "memory": "512Mi"}}
    assert stage.add_node(reserved | {"maxPods": 20}, **{"hugepages-2Mi": "68Mi"})["status"]["allocatable"] == {
        "cpu": "2750m",
        "memory": "7000Mi",
        "hugepages-2Mi": "68Mi",
        "ephemeral-storage": f"{(100 * GI - TEN_PERCENT) // 1000}k",
        "pods": "20",
    }
    greedy = stage.steer_node({"kubelet-config": {"kubeReserved": {"memory": "9Gi"}}})
    assert greedy["status"]["allocatable"]["memory"] == "0"


@pytest.mark.parametrize(("enforced", "evicted"), [(["pods"], ["hog"]), ([], [])])
def test_pods_that_use_more_than_is_allocatable_are_pressure(stage, enforced, evicted):
    node = stage.add_node({"kubeReserved": {"memory": "1Gi"}, "enforceNodeAllocatable": enforced})
    assert node["status"]["allocatable"]["memory"] == "7068Mi"
    stage.run("hog", steer={"memory-usage": "7100Mi"})
    stage.wait(10)
    assert stage.evicted() == evicted
    assert ("available: 68Mi. " in stage.pod("hog")["status"].get("message", "")) == bool(evicted)


def test_minimum_reclaim_evicts_a_second_pod_and_the_condition_outlasts_it_by_the_transition_period(stage):
    stage.add_node({"evictionHard": {MEMORY: "500Mi"}, "evictionMinimumReclaim": {MEMORY: "200Mi"}})
    for name in "abc":
        stage.run(name, steer={"memory-usage": "150Mi"})
    starved = stage.steer_node({"memory-usage": f"{8192 - 450 - 450}Mi"})
    stage.wait(10)
    assert stage.evicted() == ["a", "b"]
    assert "Threshold quantity: 500Mi, available: 600Mi. " in stage.pod("b")["status"]["message"]

    stage.wait(299)
    since = [node["status"]["conditions"][0]["lastTransitionTime"] for node in (starved, stage.node())]
    assert (pressures(stage.node()), since[0]) == (["MemoryPressure"], since[1])
    stage.wait(1)
    assert (pressures(stage.node()), stage.taints()) == ([], set())


@pytest.fixture
def soft(stage):
    config = {"evictionSoft": {MEMORY: "1Gi"}, "evictionSoftGracePeriod": {MEMORY: "90s"}}
    stage.add_node(config | {"evictionMaxPodGracePeriod": 20, "evictionPressureTransitionPeriod": "0s"})
    return stage


def test_a_soft_threshold_sets_the_condition_at_once_and_evicts_after_its_grace_period(soft):
    soft.run("hog", steer={"memory-usage": "7500Mi"})
    assert pressures(soft.node()) == ["MemoryPressure"]
    soft.wait(89)
    assert soft.evicted() == []
    soft.wait(1)
    assert (soft.evicted(), pressures(soft.node())) == (["hog"], [])


def test_a_moment_of_relief_starts_the_grace_period_over(soft):
    soft.run("hog", steer={"memory-usage": "7500Mi"})
    soft.wait(80)
    soft.steer("hog", {"memory-usage": "1Gi"})
    soft.steer("hog", {"memory-usage": "7500Mi"})
    soft.wait(89)
    assert soft.evicted() == []


@pytest.mark.parametrize(("usage", "own", "seconds"), [("7500Mi", 30, 110), ("7500Mi", 5, 95), ("8Gi", 30, 11)])
def test_a_victim_gets_the_shorter_grace_period_or_one_second_under_a_hard_threshold(soft, usage, own, seconds):
    soft.run("hog", steer={"memory-usage": usage, "stop-after": "1h"}, terminationGracePeriodSeconds=own)
    soft.wait(seconds - 1)
    assert soft.pod("hog")["status"]["phase"] == "Running"
    soft.wait(1)
    assert soft.pod("hog")["status"]["phase"] == "Failed"


def test_the_next_eviction_waits_30_seconds_for_a_slow_victim(soft):
    config = {"evictionSoft": {MEMORY: "1Gi"}, "evictionSoftGracePeriod": {MEMORY: "10s"}}
    soft.steer_node({"kubelet-config": config | {"evictionMaxPodGracePeriod": 600}})
    soft.run("bystander")
    soft.run("slow", steer={"memory-usage": "7500Mi", "stop-after": "1h"}, terminationGracePeriodSeconds=600)
    soft.wait(39)
    assert soft.evicted() == ["slow"]
    soft.wait(1)
    assert soft.evicted() == ["slow", "bystander"]


def test_memory_is_reclaimed_before_disk(node):
    node.run("disk", steer={"ephemeral-storage-usage": "95Gi"})
    node.run("memory", steer={"memory-usage": "8Gi"}, priorityClassName="system-cluster-critical")
    node.wait(10)
    assert node.pod("disk")["status"]["message"].startswith("The node was low on resource: memory. ")
