"""From a KubeDescheduler's profiles and customizations to the policy."""

import itertools

import pytest
import yaml

from e2e import manifests, users
from e2e.descheduler.operating import CONFIG, NAMESPACE, PROMETHEUS_HOST, PROTECTED, UPSTREAM
from fakecp.domain.placement import REQUIRED

CASES = yaml.safe_load((UPSTREAM / "cases.yaml").read_text()) if UPSTREAM.exists() else []
SCOPE, EVICTABLE = ({key: {"exclude": PROTECTED}} for key in ("namespaces", "evictableNamespaces"))
WITH_MONITORING = [*PROTECTED[:5], "openshift-monitoring", *PROTECTED[5:]]
EVICTOR = {"ignorePvcPods": True, "podProtections": {}}
KUBEVIRT = "KubeVirtRelieveAndMigrate"
LIFECYCLE, LOW = "LifecycleAndUtilization", "LowNodeUtilization"


def percent(value):
    return dict.fromkeys(("cpu", "memory", "pods"), value)


def bands(low, high, spell=percent):
    return {"thresholds": spell(low), "targetThresholds": spell(high)}


def measured(low, high):
    return bands(low, high, lambda value: {"MetricResource": value})


def without_extra_namespaces(value, extra):
    if isinstance(value, dict):
        return {name: without_extra_namespaces(inner, extra) for name, inner in value.items()}
    if isinstance(value, list):
        return [without_extra_namespaces(item, extra) for item in value if item not in extra]
    return value


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_upstreams_goldens_match(fake_cluster, operator, case):
    fake_cluster.apply([manifests.namespace(name) for name in case["namespaces"]])
    fake_cluster.patch("schedulers.config.openshift.io/cluster", {"spec": {"profile": case["schedulerProfile"]}})
    for need in case.get("needs", ()):
        getattr(operator, f"add_{need}")()
    operator.configure(**case["spec"])

    golden = yaml.safe_load((UPSTREAM / case["golden"]).read_text())
    if case["name"] == "CompactAndScaleWithNamespaces":
        # Here upstream leaves the protected namespaces exposed.
        protected = [*PROTECTED[:3], NAMESPACE, "openshift-kube-scheduler"]
        golden["profiles"][0]["pluginConfig"][0]["args"]["evictableNamespaces"] = {"exclude": protected}
    # Every cluster has these, and upstream's fixture has not.
    extra = ["openshift-config", "openshift-monitoring", "openshift-service-ca", "kube-node-lease", "kube-public"]
    assert without_extra_namespaces(operator.policy, extra) == golden


SPREAD = "RemovePodsViolatingTopologySpreadConstraint"
RESTARTS = {"RemovePodsHavingTooManyRestarts": SCOPE | {"podRestartThreshold": 100, "includingInitContainers": True}}
USUAL_LOW = {LOW: EVICTABLE | bands(20, 50)}
AFFINITY = {
    "RemovePodsViolatingInterPodAntiAffinity": SCOPE,
    "RemovePodsViolatingNodeTaints": SCOPE,
    "RemovePodsViolatingNodeAffinity": SCOPE | {"nodeAffinityType": [REQUIRED]},
}


@pytest.mark.parametrize(
    ("name", "deschedule", "balance"),
    [
        ("AffinityAndTaints", AFFINITY, {}),
        ("TopologyAndDuplicates", {}, {SPREAD: SCOPE | {"constraints": ["DoNotSchedule"]}, "RemoveDuplicates": SCOPE}),
        (
            "SoftTopologyAndDuplicates",
            {},
            {SPREAD: SCOPE | {"constraints": ["DoNotSchedule", "ScheduleAnyway"]}, "RemoveDuplicates": SCOPE},
        ),
        (LIFECYCLE, {"PodLifeTime": SCOPE | {"maxPodLifeTimeSeconds": 86400}} | RESTARTS, USUAL_LOW),
        ("LongLifecycle", RESTARTS, USUAL_LOW),
        ("DevPreviewLongLifecycle", RESTARTS, USUAL_LOW),
        ("CompactAndScale", {}, {"HighNodeUtilization": EVICTABLE | {"thresholds": percent(20)}}),
    ],
)
def test_each_profile_gives_a_policy_that_the_operand_runs(operator, name, deschedule, balance):
    operator.configure(profiles=[name])
    enabled = {"deschedule": list(deschedule), "balance": list(balance), "filter": ["DefaultEvictor"]}
    points = (*enabled, "preevictionfilter", "presort", "sort")
    configs = deschedule | balance | {"DefaultEvictor": EVICTOR}
    entry = {
        "name": name.removeprefix("DevPreview"),
        "pluginConfig": [{"name": plugin, "args": arguments} for plugin, arguments in configs.items()],
        "plugins": {point: {"enabled": enabled.get(point) or None, "disabled": None} for point in points},
    }
    assert operator.policy == {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [entry]}
    assert operator.log().count('"Total number of evictions/requests"') == len(deschedule | balance)


def test_the_two_storage_profiles_only_change_the_evictor(operator):
    storage = ["EvictPodsWithPVC", "EvictPodsWithLocalStorage"]
    operator.configure(profiles=storage)
    assert "profiles" not in operator.policy
    operator.change(profiles=[*storage, "AffinityAndTaints"])
    assert operator.arguments["DefaultEvictor"] == {"evictLocalStoragePods": True, "podProtections": {}}


def test_customizations_and_limits_reach_their_plugins(operator):
    custom = {"podLifetime": "90m", "thresholdPriority": 7, "devLowNodeUtilizationThresholds": "High", "nodeFit": True}
    custom["namespaces"] = {"excluded": ["mine"]}
    operator.configure(profiles=[LIFECYCLE], profileCustomizations=custom, evictionLimits={"total": 9, "node": 0})
    policy, arguments, excluded = operator.policy, operator.arguments, {"exclude": [*PROTECTED, "mine"]}
    assert (policy["maxNoOfPodsToEvictTotal"], policy["maxNoOfPodsToEvictPerNode"]) == (9, 0)
    assert arguments["PodLifeTime"] == {"maxPodLifeTimeSeconds": 5400, "namespaces": excluded}
    assert arguments[LOW] == bands(40, 70) | {"evictionLimits": {"node": 0}, "evictableNamespaces": excluded}
    assert arguments["DefaultEvictor"] == EVICTOR | {"priorityThreshold": {"name": "", "value": 7}, "nodeFit": True}


def test_included_namespaces_leave_the_utilization_plugins_with_the_protected_list(operator):
    custom = {"namespaces": {"included": ["mine"]}, "devHighNodeUtilizationThresholds": "Moderate"}
    operator.configure(profiles=["CompactAndScale", "AffinityAndTaints"], profileCustomizations=custom)
    compact, affinity = (each["pluginConfig"][0]["args"] for each in operator.policy["profiles"])
    assert (compact, affinity) == (EVICTABLE | {"thresholds": percent(30)}, {"namespaces": {"include": ["mine"]}})


def test_the_kubevirt_profile_has_upstreams_policy_and_names_what_cannot_run(operator):
    operator.add_prometheus()
    operator.add_kubevirt()
    operator.configure(profiles=[KUBEVIRT], profileCustomizations={"devMigrationCooldown": "90m"})
    query = "descheduler:node:linear_amplified_ideal_point_positive_distance:k3:avg1m"
    evictable = {"evictableNamespaces": {"exclude": WITH_MONITORING}}
    usage = {"metricsUtilization": {"source": "Prometheus", "prometheus": {"query": query}}}
    assert operator.arguments == {
        LOW: evictable | measured(0, 10) | usage | {"useDeviationThresholds": True, "evictionLimits": {"node": 2}},
        "DefaultEvictor": {"evictLocalStoragePods": True, "noEvictionPolicy": "Mandatory", "podProtections": {}},
        "KubevirtMigrationAware": {"migrationCooldown": "1h30m0s"},
    }
    assert operator.policy["metricsProviders"][0]["prometheus"] == {"url": f"https://{PROMETHEUS_HOST}"}
    assert "--feature-gates=EvictionsInBackground=true" in operator.container["args"]
    for name in ("Prometheus queries", "KubevirtMigrationAware", "soft tainter"):
        assert name in operator.condition("OperandFeaturesUnsupported")["message"]
        assert name in operator.log()
    assert "the soft tainter is not implemented" in operator.log("app=softtainter")

    operator.change(profiles=["AffinityAndTaints"])
    assert (operator.names("deployments"), operator.condition("OperandFeaturesUnsupported")) == (["descheduler"], None)


def test_a_prometheus_query_skips_its_plugin_and_leaves_the_others_running(operator):
    operator.add_prometheus()
    operator.configure(profiles=[LIFECYCLE], profileCustomizations={"devActualUtilizationProfile": "query:up > 0"})
    assert operator.arguments[LOW]["metricsUtilization"]["prometheus"] == {"query": "up > 0"}
    assert f"{LIFECYCLE} skips {LOW}" in operator.condition("OperandFeaturesUnsupported")["message"]
    assert operator.log().count('extension point="Deschedule"') == 2


def test_exactly_the_sixteen_conflicting_pairs_are_refused_in_either_order(fake_cluster):
    long, dev_kubevirt = ["DevPreviewLongLifecycle", "LongLifecycle"], f"Dev{KUBEVIRT}"
    conflicts = {
        *itertools.product(long, [LIFECYCLE]),
        *itertools.product([*long, LIFECYCLE], [KUBEVIRT, dev_kubevirt]),
        (KUBEVIRT, dev_kubevirt),
        ("SoftTopologyAndDuplicates", "TopologyAndDuplicates"),
        *itertools.product(["CompactAndScale"], [*long, LIFECYCLE, KUBEVIRT, dev_kubevirt, "TopologyAndDuplicates"]),
    }
    assert len(conflicts) == 16
    path = f"/apis/operator.openshift.io/v1/namespaces/{NAMESPACE}/kubedeschedulers?dryRun=All"
    for pair in itertools.product({"AffinityAndTaints", *itertools.chain(*conflicts)}, repeat=2):
        config = manifests.kube_descheduler(profiles=list(pair))
        texts = [f"cannot declare {a} and {b} profiles simultaneously" for a, b in {pair, pair[::-1]} & conflicts]
        if texts or pair[0] == pair[1]:
            with users.refused(422, *texts or ["duplicate profiles are not allowed"]):
                fake_cluster.request("POST", path, config)
        else:
            assert fake_cluster.request("POST", path, config)["spec"]["profiles"] == list(pair)


BOTH_PRIORITIES = {"thresholdPriority": 1, "thresholdPriorityClassName": "n"}


@pytest.mark.parametrize(
    ("spec", "custom", "text"),
    [
        ({"profiles": None}, {}, "descheduler should have at least 1 profile enabled"),
        ({}, {"namespaces": {"included": ["a"], "excluded": ["b"]}}, "It is forbidden to combine both included and ex"),
        (
            {},
            {"namespaces": {"included": ["kube-system"]}},
            "Protected namespace kube-system included. It is forbidden to include any of the protected namespaces "
            f"from [{' '.join(WITH_MONITORING)}]",
        ),
        ({}, BOTH_PRIORITIES, "It is invalid to set both .spec.profileCustomizations.thresholdPriority and "),
        ({}, {"devActualUtilizationProfile": "Guess"}, "unknown prometheus profile: Guess"),
        (
            {"profiles": [KUBEVIRT]},
            {"devLowNodeUtilizationThresholds": "Low", "devDeviationThresholds": "Low"},
            "only one of DevLowNodeUtilizationThresholds and DevDeviationThresholds customizations",
        ),
    ],
)
def test_a_mistake_is_reported_and_the_old_operand_goes_on(operator, spec, custom, text):
    operator.add_prometheus()
    operator.add_kubevirt()
    operator.configure(profiles=[LIFECYCLE])
    before = operator.pods()
    operator.change(**spec, profileCustomizations=custom)
    assert operator.problem.startswith(text)
    assert operator.pods() == before


def test_a_grave_mistake_scales_the_operand_to_zero_until_it_is_mended(fake_cluster, operator):
    def stopped_for(text):
        return text in operator.problem and operator.pods() == []

    def scheduler(profile):
        fake_cluster.patch("schedulers.config.openshift.io/cluster", {"spec": {"profile": profile}})

    operator.configure(profiles=[LIFECYCLE])
    operator.change(deschedulingIntervalSeconds=None)
    assert stopped_for("descheduler should have an interval set and it should be greater than 0")
    scheduler("HighNodeUtilization")
    operator.change(deschedulingIntervalSeconds=60)
    assert stopped_for(f"enabling Descheduler {LOW} with Scheduler HighNodeUtilization may cause an eviction/sched")
    scheduler(LOW)
    assert (operator.problem, len(operator.pods())) == (None, 1)
    operator.change(profiles=["CompactAndScale"])
    assert stopped_for(f"enabling Descheduler CompactAndScale with Scheduler {LOW} may cause")
    operator.change(profiles=[KUBEVIRT])
    assert stopped_for("unable to get openshift-monitoring/prometheus-k8s route: ")
    operator.add_prometheus()
    assert stopped_for(f"profile {KUBEVIRT} can only be used when KubeVirt is properly deployed")
    fake_cluster.patch("node/worker-0", {"metadata": {"annotations": {"fakecp.test/psi": "off"}}})
    operator.add_kubevirt()
    assert stopped_for(f"profile {KUBEVIRT} can only be used when PSI metrics are enabled for the worker nodes")
    assert operator.get(CONFIG)["status"]["observedGeneration"] == operator.get(CONFIG)["metadata"]["generation"]
