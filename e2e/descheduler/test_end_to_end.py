"""From a KubeDescheduler to pods that run elsewhere, and what stops that."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from e2e import manifests
from e2e.descheduler import staging
from e2e.descheduler.operating import INTERVAL, NAMESPACE
from e2e.manifests import container, deployment

EVEN = {"worker-0": 1, "worker-1": 1, "worker-2": 1}
WEB = {"app": "web"}
OPERAND_ROLE = "clusterrole/openshift-descheduler-operand"


def annotated(workload, **annotations):
    steering = {f"fakecp.test/{name.replace('_', '-')}": value for name, value in annotations.items()}
    workload["spec"]["template"]["metadata"]["annotations"] = steering
    return workload


def evictions_by(operator, strategy):
    return operator.log().count(f'reason="" strategy="{strategy}"')


def cordon(cluster, node):
    cluster.patch(f"node/{node}", {"spec": {"unschedulable": True}})


def test_remove_pods_violating_node_taints(operator):
    operator.crowd("worker-0", deployment("web", 2))
    operator.taint("worker-0")
    operator.configure(profiles=["AffinityAndTaints"])
    assert evictions_by(operator, "RemovePodsViolatingNodeTaints") == 2
    assert operator.placement() == {"worker-1": 1, "worker-2": 1}


def test_remove_pods_violating_node_affinity(fake_cluster, operator):
    fake_cluster.patch("node/worker-0", {"metadata": {"labels": {"disk": "ssd"}}})
    fake_cluster.apply(deployment("web", affinity=staging.requiring("disk", "ssd")))
    fake_cluster.patch("node/worker-0", {"metadata": {"labels": {"disk": None}}})
    operator.configure(profiles=["AffinityAndTaints"])
    assert operator.placement() == {"worker-0": 1}
    fake_cluster.patch("node/worker-2", {"metadata": {"labels": {"disk": "ssd"}}})
    operator.next_cycle()
    assert (evictions_by(operator, "RemovePodsViolatingNodeAffinity"), operator.placement()) == (1, {"worker-2": 1})


def test_remove_pods_violating_inter_pod_anti_affinity(fake_cluster, operator):
    operator.crowd("worker-0", deployment("web", affinity=staging.repelling({"noisy": "yes"})), manifests.pod("other"))
    fake_cluster.patch("pod/other", {"metadata": {"labels": {"noisy": "yes"}}})
    operator.configure(profiles=["AffinityAndTaints"])
    assert evictions_by(operator, "RemovePodsViolatingInterPodAntiAffinity") == 1
    assert (operator.placement()["worker-0"], operator.placement().total()) == (1, 2)


def test_remove_duplicates(operator):
    operator.crowd("worker-0", deployment("web", 3))
    operator.configure(profiles=["TopologyAndDuplicates"])
    assert (evictions_by(operator, "RemoveDuplicates"), operator.placement()) == (2, EVEN)


def test_remove_pods_violating_topology_spread_constraint(fake_cluster, operator):
    for node in ("worker-0", "worker-1"):
        fake_cluster.patch(f"node/{node}", {"metadata": {"labels": {"zone": "east"}}})
    fake_cluster.apply(deployment("web", 4, topologySpreadConstraints=staging.spreading()))
    fake_cluster.patch("node/worker-2", {"metadata": {"labels": {"zone": "west"}}})
    operator.configure(profiles=["TopologyAndDuplicates"])
    assert evictions_by(operator, "RemovePodsViolatingTopologySpreadConstraint") == 2
    assert (operator.placement()["worker-2"], operator.placement().total()) == (2, 4)


def test_low_node_utilization(operator):
    operator.crowd("worker-0", deployment("web", 6, containers=[container(cpu="600m")]))
    operator.configure(profiles=["LongLifecycle"])
    assert evictions_by(operator, "LowNodeUtilization") == 3
    assert (operator.placement()["worker-0"], operator.placement().total()) == (3, 6)


def test_low_node_utilization_by_measured_usage(operator):
    operator.crowd("worker-0", annotated(deployment("web", 3, containers=[container(cpu="10m")]), cpu_usage="1"))
    bands = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 40}}
    operator.configure_policy(staging.policy("LowNodeUtilization", bands))
    assert operator.evicted == []
    source = {"source": "KubernetesMetrics"}
    by_usage = staging.policy("LowNodeUtilization", bands | {"metricsUtilization": source}, metricsProviders=[source])
    operator.store_policy(by_usage)
    assert (evictions_by(operator, "LowNodeUtilization"), operator.placement()) == (2, EVEN)


def test_high_node_utilization(fake_cluster, operator):
    operator.crowd("worker-0", deployment("web", containers=[container(cpu="200m")]))
    operator.crowd("worker-1", deployment("db", containers=[container(cpu="2")]))
    fake_cluster.patch("schedulers.config.openshift.io/cluster", {"spec": {"profile": "HighNodeUtilization"}})
    operator.configure(profiles=["CompactAndScale"])
    assert (evictions_by(operator, "HighNodeUtilization"), operator.placement()) == (1, {"worker-1": 2})


def test_pod_life_time_takes_a_pod_only_once_it_is_older_than_the_limit(fake_cluster, operator):
    operator.crowd("worker-0", deployment("web"))
    cordon(fake_cluster, "worker-0")
    operator.configure(profiles=["LifecycleAndUtilization"], profileCustomizations={"podLifetime": "1h"})
    operator.next_cycle()
    assert operator.placement() == {"worker-0": 1}
    operator.next_cycle()
    assert evictions_by(operator, "PodLifeTime") == 1
    assert (operator.placement()["worker-0"], operator.placement().total()) == (0, 1)


def test_remove_pods_having_too_many_restarts(fake_cluster, operator):
    operator.crowd("worker-0", annotated(deployment("web"), run_for="20m", exit_code="1"))
    cordon(fake_cluster, "worker-0")
    name = "RemovePodsHavingTooManyRestarts"
    operator.configure(strategies=[{"name": name, "params": [{"name": "podRestartThreshold", "value": "2"}]}])
    operator.next_cycle()
    assert evictions_by(operator, name) == 1
    assert (operator.placement()["worker-0"], operator.placement().total()) == (0, 1)


def test_remove_failed_pods(fake_cluster, operator):
    operator.crowd("worker-0", deployment("web"))
    (pod,) = (f"pod/{each['metadata']['name']}" for each in fake_cluster.list("pods"))
    fake_cluster.patch(pod, {"metadata": {"annotations": {"fakecp.test/memory-usage": "16Gi"}}})
    fake_cluster.clock.advance(15)
    operator.configure_policy(staging.policy("RemoveFailedPods", {"reasons": ["Evicted"]}))
    assert fake_cluster.get(pod)["status"]["phase"] == "Failed"
    operator.next_cycle()
    assert (evictions_by(operator, "RemoveFailedPods"), len(fake_cluster.list("pods"))) == (1, 1)
    assert (operator.placement()["worker-0"], operator.placement().total()) == (0, 1)


@pytest.fixture
def due(operator):
    """Two pods that the next cycle will find on a tainted node."""
    operator.crowd("worker-0", deployment("web", 2))
    operator.configure(profiles=["AffinityAndTaints"])
    operator.taint("worker-0")
    return operator


def test_predictive_mode_only_says_what_it_would_do(fake_cluster, due):
    due.change(mode="Predictive")
    due.next_cycle()
    assert (due.log().count('"Evicted pod in dry run mode"'), due.placement()) == (4, {"worker-0": 2})
    assert "RemovePodsViolatingNodeTaints would evict it from worker-0" in fake_cluster.why(due.evicted[0])["text"]


def test_a_disruption_budget_holds_and_the_metrics_count_both_results(fake_cluster, due):
    budget = staging.budget("web", WEB, 0)
    fake_cluster.apply(budget | {"spec": budget["spec"] | {"minAvailable": 2}, "status": None})
    due.next_cycle()
    assert due.placement() == {"worker-0": 2}
    fake_cluster.delete("pdb/web")
    due.next_cycle()

    (pod,) = due.pods()
    text = fake_cluster.request("GET", f"/fakecp/v1/namespaces/{NAMESPACE}/pods/{pod['metadata']['name']}/metrics")
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    labels = {"strategy": "RemovePodsViolatingNodeTaints", "profile": "AffinityAndTaints"}
    labels |= {"namespace": "default", "node": "worker-0"}
    for name in ("descheduler_pods_evicted_total", "descheduler_pods_evicted"):
        counted = [(each.labels, each.value) for each in samples if each.name == name]
        assert counted == [(labels | {"result": result}, 2) for result in ("error", "success")]
    assert [each.value for each in samples if each.name == "descheduler_loop_duration_seconds_count"] == [3]


@pytest.mark.parametrize(
    ("resource", "complaint"),
    [("pods/eviction", 'cannot create resource \\"pods/eviction\\"'), ("nodes", 'cannot list resource \\"nodes\\"')],
)
def test_a_removed_rule_stops_evictions_until_it_is_back(due, resource, complaint):
    due.change(managementState="Unmanaged")
    rules = due.get(OPERAND_ROLE)["rules"]
    due.patch(OPERAND_ROLE, {"rules": [rule for rule in rules if resource not in rule["resources"]]})
    due.next_cycle()
    assert (due.placement(), complaint in due.log()) == ({"worker-0": 2}, True)
    due.patch(OPERAND_ROLE, {"rules": rules})
    due.next_cycle()
    assert due.placement()["worker-0"] == 0


def test_a_deployment_scaled_to_zero_stops_evictions(due):
    due.change(managementState="Unmanaged")
    due.patch("deployment/descheduler", {"spec": {"replicas": 0}})
    due.next_cycle()
    assert (due.placement(), due.pods()) == ({"worker-0": 2}, [])
    due.patch("deployment/descheduler", {"spec": {"replicas": 1}})
    assert due.placement()["worker-0"] == 0


def test_a_bad_policy_crashes_the_operand_and_stops_evictions(fake_cluster, due):
    due.change(profileCustomizations={"thresholdPriorityClassName": "absent"})
    fake_cluster.clock.advance(60)
    (status,) = due.pods()[0]["status"]["containerStatuses"]
    assert (status["state"]["waiting"]["reason"], status["lastState"]["terminated"]["exitCode"]) == (
        *("CrashLoopBackOff", 1),
    )
    assert "unable to get priority value from the priority class" in due.log()
    assert due.placement() == {"worker-0": 2}


def test_the_built_in_operator_needs_its_own_rights(fake_cluster, operator):
    role = "role/fakecp-descheduler-operator"
    rules = operator.get(role)["rules"]
    operator.patch(role, {"rules": [rule for rule in rules if "deployments" not in rule["resources"]]})
    operator.configure(profiles=["AffinityAndTaints"])
    assert ('cannot create resource "deployments"' in operator.problem, operator.pods()) == (True, [])
    operator.patch(role, {"rules": rules})
    assert (operator.problem, len(operator.pods())) == (None, 1)


def test_of_two_replicas_only_the_leader_evicts_and_the_other_takes_over(fake_cluster, operator):
    def leaders():
        logs = {pod["metadata"]["name"] for pod in operator.pods()}
        path = f"/api/v1/namespaces/{NAMESPACE}/pods/{{}}/log"
        return {name for name in logs if "Number of evictions" in fake_cluster.request("GET", path.format(name))}

    flags = ["--leader-elect", f"--leader-elect-resource-namespace={NAMESPACE}"]
    operator.configure(profiles=["AffinityAndTaints"], flags=flags)
    operator.change(managementState="Unmanaged")
    # Upstream's role does not allow a renewal.
    leases = {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["get", "create", "update"]}
    operator.patch("role/openshift-descheduler-operand", {"rules": [leases]})
    operator.patch("deployment/descheduler", {"spec": {"replicas": 2}})
    fake_cluster.clock.advance(INTERVAL / 10)
    (first,) = leaders()
    assert '"Error' not in fake_cluster.request("GET", f"/api/v1/namespaces/{NAMESPACE}/pods/{first}/log")
    fake_cluster.delete(f"pod/{first}", namespace=NAMESPACE)
    assert leaders() == set()
    fake_cluster.clock.advance(137 + 26)
    assert leaders() == {operator.get("lease/descheduler")["spec"]["holderIdentity"]}
