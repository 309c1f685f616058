"""The cycle and the evictor: order, limits, budgets, dry runs, events and log lines."""

import json
import re

import pytest

from e2e.descheduler import staging
from e2e.descheduler.staging import evict_all, node, nodes, pod, policy_of, profile, replicas

pytestmark = staging.still_cluster

NAMES = [("x/a0", "a"), ("x/a1", "a"), ("y/a2", "a"), ("x/b0", "b"), ("y/b1", "b")]
FIVE = [*nodes(), *(pod(name, on, age=9000 - 100 * rank) for rank, (name, on) in enumerate(NAMES))]
"""Evicted in this order."""
READY = {"conditions": [{"type": "Ready", "status": "True"}]}
GUARDED = [*nodes(), *replicas("a", 3, labels={"app": "web"}, status=READY), staging.budget("web", {"app": "web"}, 1)]


def events(cluster):
    return cluster.request("GET", "/apis/events.k8s.io/v1/events")["items"]


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
@pytest.mark.parametrize(
    ("limit", "evicted", "error"),
    [
        ({"maxNoOfPodsToEvictTotal": 2}, ["x/a0", "x/a1"], "per a descheduling cycle"),
        ({"maxNoOfPodsToEvictTotal": 0}, [], "per a descheduling cycle"),
        ({"maxNoOfPodsToEvictPerNode": 1}, ["x/a0", "x/b0"], "per node"),
        ({"maxNoOfPodsToEvictPerNamespace": 1}, ["x/a0", "y/a2"], "per namespace"),
    ],
)
def test_limits_hold_in_real_and_in_dry_runs(deschedule, limit, evicted, error, flags):
    run = deschedule(FIVE, evict_all(**limit), *flags)
    assert run.evicted == evicted
    assert f'"Error evicting pod" err="maximum number of evicted pods {error} reached"' in run.log


def test_deschedule_plugins_of_all_profiles_run_before_any_balance_plugin_and_share_the_limits(deschedule):
    old = profile("PodLifeTime", {"maxPodLifeTimeSeconds": 50_000}, name="second")
    chosen = policy_of(profile("RemoveDuplicates", name="first"), old, maxNoOfPodsToEvictTotal=2)
    run = deschedule([*nodes(), *replicas("a", 4), pod("aged", age=60_000)], chosen)
    assert run.evicted == ["aged", "a2"]
    assert '"Total number of evictions/requests" extension point="Balance" evictedPods=1 evictionRequests=0' in run.log
    assert '"Number of evictions/requests" totalEvicted=2 evictionRequests=0' in run.log


def test_a_cycle_covers_the_ready_nodes_that_the_selector_picks(deschedule):
    pool = {"pool": "x"}
    machines = [node("a", pool), node("b", pool, unschedulable=True), node("c", pool, ready="Unknown"), node("d")]
    objects = [*machines, *(pod(name, name) for name in "abcd"), pod("unbound", "")]
    assert set(deschedule(objects, evict_all(nodeSelector="pool in (x)")).evicted) == {"a", "b"}


def test_a_cycle_needs_two_nodes(deschedule):
    run = deschedule([node("a"), node("b", ready="False"), pod("old")], evict_all())
    assert (run.evicted, '"Skipping descheduling cycle: requires >=2 nodes" found=1' in run.log) == ([], True)


def test_a_disruption_budget_holds_and_its_refusal_is_not_retried(fake_cluster, deschedule):
    run = deschedule(GUARDED, evict_all())
    assert run.evicted == ["a0"]
    refusal = "Cannot evict pod as it would violate the pod's disruption budget."
    assert f'err="error when evicting pod (ignoring) \\"a1\\": {refusal}" pod="default/a1"' in run.log
    assert len(fake_cluster.requests.list(verb="create", resource="pods/eviction")) == 3
    assert [event["reason"] for event in events(fake_cluster)] == ["PodLifeTime"]


def test_a_dry_run_ignores_budgets_and_writes_nothing(fake_cluster, deschedule):
    run = deschedule(GUARDED, evict_all(evictionFailureEventNotification=True), "--dry-run")
    assert run.log.count('"Evicted pod in dry run mode"') == 3
    assert fake_cluster.requests.list(verb="create") == []


def test_an_eviction_has_upstreams_log_line_event_and_the_policys_grace_period(fake_cluster, deschedule):
    run = deschedule([*nodes(), pod("old")], evict_all(gracePeriodSeconds=7))
    line = '"Evicted pod" pod="default/old" reason="" strategy="PodLifeTime" node="a" profile="p"'
    assert re.search(rf"^I\d{{4}} \d\d:\d\d:\d\d\.\d{{6}} +\d+ \S+:\d+\] {line}$", run.log, re.M)
    assert fake_cluster.get("pod/old")["metadata"]["deletionGracePeriodSeconds"] == 7
    (event,) = events(fake_cluster)
    assert [event[key] for key in ("type", "reason", "action", "reportingController", "note")] == [
        *("Normal", "PodLifeTime", "Descheduled", "sigs.k8s.io.descheduler"),
        "pod eviction from a node by sigs.k8s.io/descheduler",
    ]
    assert (event["regarding"]["kind"], event["regarding"]["name"]) == ("Pod", "old")


def test_failures_are_events_on_request(fake_cluster, deschedule):
    deschedule(GUARDED, evict_all(evictionFailureEventNotification=True, maxNoOfPodsToEvictTotal=1))
    (warning,) = (event for event in events(fake_cluster) if event["type"] == "Warning")
    assert warning["reason"] == "EvictionFailed"
    assert warning["note"].endswith("sigs.k8s.io/descheduler failed: total eviction limit exceeded (1)")


@pytest.mark.parametrize("fault", [{"status": 429, "retry_after": 1}, {"status": 503}])
def test_an_overloaded_server_is_asked_again(fake_cluster, deschedule, fault):
    with fake_cluster.faults.add(resource="pods/eviction", times=1, **fault) as placed:
        assert deschedule([*nodes(), pod("old")], evict_all()).evicted == ["old"]
    assert placed.hits == 1


def test_a_pod_that_has_gone_meanwhile_does_not_use_up_a_limit(fake_cluster, deschedule):
    fake_cluster.faults.add(resource="pods/eviction", name="a0", status=404)
    run = deschedule(FIVE, evict_all(maxNoOfPodsToEvictTotal=1))
    assert (run.evicted, 'pod not found when evicting \\"a0\\"' in run.log) == (["x/a1"], True)


def test_the_log_can_be_json_and_level_zero_hides_evictions(fake_cluster, command):
    fake_cluster.load([*nodes(), pod("old")])
    assert "Evicted" not in command(fake_cluster.kubeconfig, evict_all(), "--dry-run", "-v", "0").log
    lines = map(json.loads, command(fake_cluster.kubeconfig, evict_all(), "--logging-format=json").log.splitlines())
    assert [(line["pod"], line["v"]) for line in lines if line["msg"] == "Evicted pod"] == [("default/old", 1)]
