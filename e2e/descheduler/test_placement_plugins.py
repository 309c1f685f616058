"""The plugins for taints, affinity, duplicates and topology spread."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from e2e.descheduler import staging
from e2e.descheduler.staging import node, nodes, pod, policy, repelling, replicas, requiring, spreading, taint
from fakecp.domain.placement import PREFERRED, REQUIRED

pytestmark = staging.still_cluster

SPREAD, ANTI_AFFINITY = "RemovePodsViolatingTopologySpreadConstraint", "RemovePodsViolatingInterPodAntiAffinity"
WEB = {"app": "web"}


@pytest.mark.parametrize(
    ("arguments", "evicted"),
    [
        ({}, ["gpu", "spot"]),
        ({"includePreferNoSchedule": True}, ["gpu", "soft", "spot"]),
        ({"excludedTaints": ["gpu"]}, ["spot"]),
        ({"excludedTaints": ["gpu=big"]}, ["spot"]),
        ({"excludedTaints": ["gpu=small"]}, ["gpu", "spot"]),
        ({"includedTaints": ["gpu=big"]}, ["gpu"]),
        ({"includedTaints": []}, []),
    ],
)
def test_pods_leave_the_taints_that_count(deschedule, arguments, evicted):
    taints = [taint("gpu", value="big"), taint("spot"), taint("soft", "PreferNoSchedule"), taint("hard", "NoExecute")]
    objects = [each for t in taints for each in (node(t["key"], taints=[t]), pod(t["key"], t["key"]))]
    objects += [
        pod("tolerant", "gpu", tolerations=[{"key": "gpu", "value": "big"}]),
        pod("done", "gpu", status={"phase": "Succeeded"}),
    ]
    assert deschedule(objects, policy("RemovePodsViolatingNodeTaints", arguments)).evicted == evicted


def preferring(**weights):
    terms = [{"weight": weight, "preference": staging.node_term("disk", disk)} for disk, weight in weights.items()]
    return {"nodeAffinity": {PREFERRED: terms}}


@pytest.mark.parametrize(
    ("kinds", "evicted"),
    [([REQUIRED], ["wrong"]), ([PREFERRED], ["envious"]), ([PREFERRED, "misspelt", REQUIRED], ["envious", "wrong"])],
)
def test_node_affinity_moves_a_pod_only_if_a_node_suits_it_better(deschedule, kinds, evicted):
    objects = [
        node("a", {"disk": "hdd"}),
        node("b", {"disk": "ssd"}),
        pod("right", affinity=requiring("disk", "hdd")),
        pod("wrong", affinity=requiring("disk", "ssd")),
        pod("homeless", affinity=requiring("disk", "tape")),
        pod("too-big", affinity=requiring("disk", "ssd"), requests={"cpu": "11"}),
        pod("selector-only", nodeSelector={"disk": "ssd"}),
        pod("envious", affinity=preferring(hdd=10, ssd=11)),
        pod("content", affinity=preferring(hdd=10, ssd=10)),
    ]
    run = deschedule(objects, policy("RemovePodsViolatingNodeAffinity", {"nodeAffinityType": kinds}))
    assert run.evicted == evicted
    assert ("Invalid nodeAffinityType" in run.log) == ("misspelt" in kinds)


def test_of_two_pods_that_repel_each_other_only_the_lower_priority_goes(deschedule):
    pods = [pod(name, labels=WEB, affinity=repelling(WEB), priority=p) for name, p in (("high", 9), ("low", 1))]
    assert deschedule([*nodes(), *pods], policy(ANTI_AFFINITY)).evicted == ["low"]


def test_anti_affinity_reaches_over_the_topology_domain_and_the_listed_namespaces(deschedule):
    objects = [
        *(node(name, {"zone": zone}) for name, zone in zip("abc", "xxy", strict=True)),
        pod("unmovable", "b", owner=None, labels=WEB),
        pod("same-zone", affinity=repelling(WEB, "zone")),
        pod("other-host", affinity=repelling(WEB)),
        pod("other-zone", "c", affinity=repelling(WEB, "zone")),
        pod("far/blind", affinity=repelling(WEB, "zone", namespaceSelector={})),
        pod("far/seeing", affinity=repelling(WEB, "zone", namespaces=["default"])),
    ]
    assert deschedule(objects, policy(ANTI_AFFINITY)).evicted == ["same-zone", "far/seeing"]


@pytest.mark.parametrize(
    ("objects", "evicted"),
    [
        pytest.param([*nodes("abc"), *replicas("a", 6)], ["a2", "a3", "a4", "a5"], id="each node keeps its share"),
        pytest.param([*nodes(), *replicas("a", 3), *replicas("b", 2)], [], id="the share is rounded up"),
        pytest.param([*nodes(), pod("x"), pod("y", image="app:2")], [], id="images differ"),
        pytest.param([*nodes(), pod("x"), pod("y", owner="ReplicaSet/db"), pod("other/x")], [], id="owners differ"),
        pytest.param([*nodes(), *replicas("a", 2, owner="Job/report")], [], id="the owner's kind is excluded"),
        pytest.param([node("a"), node("b", taints=[taint("t")]), *replicas("a", 2)], [], id="one feasible node"),
        pytest.param([node("a"), node("b", unschedulable=True), *replicas("a", 2)], ["a1"], id="a cordon is no matter"),
        pytest.param(
            [node("a", WEB), node("b", WEB), node("c"), *replicas("a", 6, nodeSelector=WEB)],
            ["a3", "a4", "a5"],
            id="only selected nodes share",
        ),
    ],
)
def test_duplicates_are_spread_over_the_nodes_that_could_hold_them(deschedule, objects, evicted):
    assert deschedule(objects, policy("RemoveDuplicates", {"excludeOwnerKinds": ["Job"]})).evicted == evicted


def zones(sizes, constraints=None, **members):
    """One node in each zone, with so many pods."""
    names, spread = "abcdefg"[: len(sizes)], constraints or spreading()
    pods = [
        replicas(n, s, labels=WEB, topologySpreadConstraints=spread, **members)
        for n, s in zip(names, sizes, strict=True)
    ]
    return [*(node(name, {"zone": name}) for name in names), *(each for group in pods for each in group)]


def per_node(run):
    return Counter(name[0] for name in run.evicted)


@pytest.mark.parametrize(
    ("sizes", "skew", "evicted"),
    [
        ((2, 1), 1, {}),
        ((3, 1), 1, {"a": 1}),
        ((3, 1), 2, {}),
        ((5, 2), 1, {"a": 1}),
        ((4, 0), 1, {"a": 2}),
        ((0, 1, 6), 1, {"c": 4}),
        ((2, 3, 5, 3, 5, 7), 1, {"f": 3, "e": 1}),
    ],
)
def test_topology_spread_evicts_just_enough_from_the_fullest_domains(deschedule, sizes, skew, evicted):
    assert per_node(deschedule(zones(sizes, spreading(skew=skew)), policy(SPREAD))) == evicted


def test_topology_spread_never_takes_a_domain_below_the_average(fake_cluster, deschedule):
    @settings(max_examples=15)
    @given(st.lists(st.integers(0, 6), min_size=2, max_size=5), st.integers(1, 3))
    def check(sizes, skew):
        fake_cluster.reset()
        evicted = per_node(deschedule(zones(sizes, spreading(skew=skew)), policy(SPREAD), "--dry-run"))
        assert bool(evicted) == (max(sizes) - min(sizes) > skew)
        assert all(sizes["abcde".index(name)] - n >= sum(sizes) // len(sizes) for name, n in evicted.items())

    check()


def test_soft_constraints_count_only_when_asked_for(deschedule):
    assert deschedule(zones((3, 1), spreading(when="ScheduleAnyway")), policy(SPREAD)).evicted == []
    assert per_node(deschedule([], policy(SPREAD, {"constraints": ["ScheduleAnyway"]}))) == {"a": 1}


def test_a_pod_that_fits_no_emptier_domain_stays_unless_the_check_is_off(deschedule):
    assert deschedule(zones((2, 0), requests={"cpu": "11"}), policy(SPREAD)).evicted == []
    assert per_node(deschedule([], policy(SPREAD, {"topologyBalanceNodeFit": False}))) == {"a": 1}


@pytest.mark.parametrize(
    ("policies", "wishes", "evicted"),
    [
        ({}, {}, 1),
        ({"nodeTaintsPolicy": "Honor"}, {}, 0),
        ({}, {"nodeSelector": {"zone": "a"}}, 0),
        ({"nodeAffinityPolicy": "Ignore"}, {"nodeSelector": {"zone": "a"}}, 1),
    ],
)
def test_node_policies_decide_which_empty_domains_exist(deschedule, policies, wishes, evicted):
    objects = [*zones((2,), spreading(**policies), **wishes), node("b", {"zone": "b"}, taints=[taint("t")]), node("c")]
    assert len(deschedule(objects, policy(SPREAD, {"topologyBalanceNodeFit": False})).evicted) == evicted


def test_match_label_keys_balance_each_revision_alone(deschedule):
    spread = spreading(matchLabelKeys=["revision"])
    pods = [
        each for on in "ab" for each in replicas(on, 2, labels=WEB | {"revision": on}, topologySpreadConstraints=spread)
    ]
    assert per_node(deschedule([*zones((0, 0)), *pods], policy(SPREAD))) == {"a": 1, "b": 1}


def test_topology_spread_prefers_a_victim_without_node_wishes_then_the_higher_priority(deschedule):
    wishes = {"low": {"priority": 1}, "high": {"priority": 5}, "tied": {"priority": 9, "affinity": preferring(ssd=1)}}
    pods = [pod(name, labels=WEB, topologySpreadConstraints=spreading(), **each) for name, each in wishes.items()]
    assert deschedule([*zones((0, 1)), *pods], policy(SPREAD)).evicted == ["high"]
