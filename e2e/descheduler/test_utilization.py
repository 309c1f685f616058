"""LowNodeUtilization and HighNodeUtilization by requests. A node has 10 CPUs, so a pod with one is 10 percent."""

import pytest

from e2e.descheduler import staging
from e2e.descheduler.staging import node, nodes, pod, policy, replicas, taint

pytestmark = staging.still_cluster

CPU = {"cpu": "1"}
NONE_UNDER = "No node is underutilized, nothing to do here, you might tune your thresholds further"
TOO_FEW = "Number of nodes underutilized is less or equal than NumberOfNodes, nothing to do here"
ALL_UNDER = "All nodes are underutilized, nothing to do here"


def low(under=20, over=50, **arguments):
    return policy("LowNodeUtilization", {"thresholds": {"cpu": under}, "targetThresholds": {"cpu": over}} | arguments)


def high(**arguments):
    return policy("HighNodeUtilization", {"thresholds": {"cpu": 20}} | arguments)


def loaded(*counts, **specs):
    """Nodes a, b... with so many pods of one CPU."""
    named = zip("abcd", counts, strict=False)
    return [each for n, count in named for each in (node(n, **specs.get(n, {})), *replicas(n, count, requests=CPU))]


CORDONED = {"unschedulable": True}


@pytest.mark.parametrize(
    ("objects", "chosen", "evicted"),
    [
        pytest.param(loaded(8, 0), low(), ["a0", "a1", "a2"], id="down to the target"),
        pytest.param(loaded(10, 2), low(), ["a0", "a1", "a2"], id="until the room is used"),
        pytest.param(loaded(6, 7, 0), low(), ["b0", "b1", "a0"], id="the fullest node first"),
        pytest.param(loaded(8, 7, 0), low(evictionLimits={"node": 1}), ["a0", "b0"], id="its own limit"),
        pytest.param(loaded(8, 0), low(evictableNamespaces={"exclude": ["default"]}), [], id="an excluded namespace"),
        pytest.param(loaded(8, 0, b={"taints": [taint("t", "PreferNoSchedule")]}), low(), [], id="any taint bars"),
        pytest.param(loaded(8, 5, 2), low(10, 10, useDeviationThresholds=True), ["a0", "a1"], id="around the mean"),
        pytest.param(loaded(1, 2, 5), high(), ["a0", "b0", "b1"], id="high: the emptiest node first"),
        pytest.param(loaded(2, 9), high(), ["a0"], id="high: until the others are full"),
        pytest.param(loaded(1, 5, a=CORDONED), high(), ["a0"], id="high: a cordoned node is drained too"),
        pytest.param(loaded(1, 5), high(evictableNamespaces={"exclude": ["default"]}), [], id="high: excluded"),
    ],
)
def test_pods_move_while_the_source_needs_it_and_the_destinations_have_room(deschedule, objects, chosen, evicted):
    assert deschedule(objects, chosen).evicted == evicted


@pytest.mark.parametrize(
    ("objects", "chosen", "reason"),
    [
        (loaded(8, 3), low(), NONE_UNDER),
        (loaded(8, 0, b=CORDONED), low(), NONE_UNDER),
        (loaded(8, 0), low(numberOfNodes=1), TOO_FEW),
        (loaded(2, 0), low(), ALL_UNDER),
        (loaded(5, 0), low(), "All nodes are under target utilization, nothing to do here"),
        (loaded(3, 3), high(), NONE_UNDER),
        (loaded(1, 5), high(numberOfNodes=1), TOO_FEW),
        (loaded(1, 2), high(), ALL_UNDER),
        (loaded(1, 5, b=CORDONED), high(), "No node is available to schedule the pods, nothing to do here"),
    ],
)
def test_the_log_says_why_there_is_nothing_to_do(deschedule, objects, chosen, reason):
    run = deschedule(objects, chosen)
    assert (run.evicted, f'"{reason}"' in run.log) == ([], True)


def test_the_log_classifies_each_node(deschedule):
    log = deschedule(loaded(8, 3, 0), low(), "--dry-run").log
    usage = 'usage={"cpu":"8","memory":"0","pods":"8"} usagePercentage={"cpu":80,"memory":0,"pods":8}'
    assert f'"Node has been classified" category="overutilized" node="a" {usage}' in log
    assert '"Node is appropriately utilized" node="b"' in log
    assert '"Node has been classified" category="underutilized" node="c"' in log
    assert '"Number of underutilized nodes" totalNumber=1' in log
    assert '"Criteria for a node above target utilization" cpu="50.00%"' in log


def test_one_resource_makes_a_node_full_and_it_takes_all_to_make_it_empty(deschedule):
    both = low(thresholds={"cpu": 20, "memory": 20}, targetThresholds={"cpu": 50, "memory": 50})
    objects = [*loaded(6, 0), pod("cache", "b", owner=None, requests={"memory": "3Gi"})]
    assert deschedule(objects, both).evicted == []
    assert deschedule([node("c")], both).evicted == ["a0"]


def test_extended_resources_are_thresholds_too(deschedule):
    gpu = "example.com/gpu"
    objects = [*(node(name, capacity={gpu: "4"}) for name in "ab"), *replicas("a", 4, requests={gpu: "1"})]
    assert deschedule(objects, low(thresholds={gpu: 20}, targetThresholds={gpu: 50})).evicted == ["a0", "a1"]


def test_victims_go_by_priority_then_by_quality_of_service_then_by_their_preference(deschedule):
    def victim(name, qos, **members):
        return pod(name, requests=CPU, status={"qosClass": qos}, **members)

    in_order = [
        victim("f", "Guaranteed"),
        victim("e", "BestEffort", priority=-1),
        victim("d", "Burstable", priority=-1),
        victim("c", "Burstable", priority=-1, annotations=staging.PREFER_NO_EVICTION),
        victim("b", "Guaranteed", priority=-1),
        victim("a", "BestEffort", priority=7),
    ]
    ballast = pod("ballast", owner=None, requests={"cpu": "3"})
    assert deschedule([*nodes("abc"), ballast, *in_order], low(0, 30)).evicted == list("fedcba")


def test_only_thresholding_resources_leaves_pods_that_do_not_request_them(deschedule):
    objects = [*loaded(1, 5), pod("idle")]
    assert deschedule(objects, high(), "--dry-run").evicted == ["idle", "a0"]
    assert deschedule([], high(evictionModes=["OnlyThresholdingResources"])).evicted == ["a0"]
