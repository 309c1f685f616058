"""`spec.strategies` and `spec.policy`, which give more control than profiles."""

import pytest

from e2e import manifests
from e2e.descheduler import staging
from e2e.descheduler.operating import PROTECTED

VALID = (
    "duplicates,interpodantiaffinity,lownodeutilization,nodeaffinity,nodetaints,podlifetime,removeduplicates,"
    "removepodshavingtoomanyrestarts,removepodsviolatinginterpodantiaffinity,removepodsviolatingnodeaffinity,"
    "removepodsviolatingnodetaints"
)
TAINTS = "RemovePodsViolatingNodeTaints"


def strategy(name, **params):
    return {"name": name, "params": [{"name": key, "value": str(value)} for key, value in params.items()]}


def params(operator, name):
    return operator.policy["strategies"][name]["params"]


def test_v1beta1_evicts_for_real_with_names_or_shorthands(operator):
    operator.crowd("worker-0", manifests.deployment("web", 3))
    shorthands = ["duplicates", "InterPodAntiAffinity", "nodeaffinity", "nodetaints"]
    operator.configure("v1beta1", mode=None, strategies=list(map(strategy, shorthands)))
    short = operator.policy
    assert operator.placement() == {"worker-0": 1, "worker-1": 1, "worker-2": 1}
    names = [f"RemovePodsViolating{what}" for what in ("InterPodAntiAffinity", "NodeAffinity", "NodeTaints")]
    operator.change(strategies=list(map(strategy, ["RemoveDuplicates", *names])))
    assert operator.policy == short
    assert (short["apiVersion"], list(short["strategies"])) == ("descheduler/v1alpha1", ["RemoveDuplicates", *names])


@pytest.mark.parametrize("spelling", ["nodes", "NumberOfNodes", "NUMBEROFNODES"])
def test_target_thresholds_stay_distinct_and_the_number_of_nodes_is_read_in_any_case(operator, spelling):
    low = {"CPUThreshold": 10, "memoryThreshold": 20, "podsthreshold": 30}
    targets = {"CPUTargetThreshold": 40, "memoryTargetThreshold": 50, "podstargetthreshold": 60}
    operator.configure("v1beta1", strategies=[strategy("LowNodeUtilization", **low, **targets, **{spelling: 3})])
    assert params(operator, "LowNodeUtilization")["nodeResourceUtilizationThresholds"] == {
        "thresholds": {"cpu": 10, "memory": 20, "pods": 30},
        "targetThresholds": {"cpu": 40, "memory": 50, "pods": 60},
        "numberOfNodes": 3,
    }
    assert "is less or equal than NumberOfNodes" in operator.log()


def test_parameters_land_in_a_policy_that_the_operand_loads(operator):
    restarts = "RemovePodsHavingTooManyRestarts"
    operator.configure(
        "v1beta1",
        strategies=[
            strategy("PodLifeTime", maxPodLifeTimeSeconds=1),
            strategy("PodLifeTime", maxPodLifeTimeSeconds=60, excludeNamespaces="a,b", thresholdPriority=5),
            strategy(restarts, podRestartThreshold=3, includingInitContainers="T", includeNamespaces="a", nodeFit=1),
            strategy("duplicates", excludeOwnerKinds="Job,StatefulSet"),
        ],
    )
    unset = {"thresholdPriority": None, "thresholdPriorityClassName": ""}
    assert params(operator, "PodLifeTime") == unset | {
        "maxPodLifeTimeSeconds": 60,
        "namespaces": {"include": None, "exclude": [*PROTECTED, "a", "b"]},
        "thresholdPriority": 5,
    }
    assert params(operator, restarts) == unset | {
        "podsHavingTooManyRestarts": {"podRestartThreshold": 3, "includingInitContainers": True},
        "namespaces": {"include": ["a"], "exclude": None},
        "nodeFit": True,
    }
    assert params(operator, "RemoveDuplicates")["removeDuplicates"] == {"excludeOwnerKinds": ["Job", "StatefulSet"]}
    assert operator.log().count('"Total number of evictions/requests"') == 3


@pytest.mark.parametrize(
    ("strategies", "text"),
    [
        ([], f"descheduler should have atleast one strategy enabled and it should be one of {VALID}"),
        (
            [strategy("duplicates")] * 12,
            "descheduler can have a maximum of 11 strategies enabled at this point of time",
        ),
        (
            [strategy("a"), strategy("duplicates"), strategy("b")],
            f"expected one of the {VALID} to be enabled but found following invalid strategies a,b",
        ),
        ([strategy("LowNodeUtilization", other="ten")], 'strconv.Atoi: parsing "ten": invalid syntax'),
        (
            [strategy(TAINTS, thresholdPriority=1, thresholdPriorityClassName="n")],
            "cannot set both thresholdPriorityClassName and thresholdPriority",
        ),
        ([strategy("PodLifeTime")], "at least one filtering criterion must be specified"),
        ([strategy(TAINTS, includeNamespaces="openshift-later")], "Protected namespace openshift-later included"),
    ],
)
def test_bad_strategies_are_reported_and_start_nothing(operator, strategies, text):
    operator.configure("v1beta1", strategies=strategies)
    assert (text in operator.problem, operator.names("deployments")) == (True, [])


def test_profiles_beat_strategies_which_beat_a_policy(operator):
    operator.configure_policy(staging.evict_all(), profiles=["AffinityAndTaints"], strategies=[strategy(TAINTS)])
    assert operator.policy["profiles"][0]["name"] == "AffinityAndTaints"
    operator.change(profiles=None)
    assert list(operator.policy["strategies"]) == [TAINTS]
    operator.change(strategies=None)
    assert operator.policy["profiles"][0]["name"] == "p"


def test_a_policy_config_map_is_watched_and_may_hold_either_version(operator):
    operator.crowd("worker-0", manifests.deployment("web", 3))
    operator.configure(policy={"name": "mine", "namespace": "default"})
    assert operator.problem.startswith("unable to get policy configmap default/mine")
    operator.store_policy(staging.policy(TAINTS), "other", "default")
    assert operator.problem.endswith("has neither of the keys policy.cfg and policy.yaml")
    operator.store_policy(staging.policy("PodLifeTime"), "policy.yaml", "default")
    assert "in profile p: at least one filtering criterion" in operator.problem
    operator.store_policy(staging.policy(TAINTS), "policy.yaml", "default")
    assert (operator.arguments, operator.evicted) == ({TAINTS: {"namespaces": {"exclude": PROTECTED}}}, [])
    operator.store_policy("strategies:\r\n  RemoveDuplicates: {enabled: true}\r\n", "policy.cfg", "default")
    assert len(operator.evicted) == 2


def test_the_operators_own_config_map_cannot_be_the_policy(operator):
    operator.configure(policy={"name": "cluster", "namespace": manifests.DESCHEDULER_NAMESPACE})
    assert operator.problem == "cluster is reserved as a policy configmap name"


@pytest.mark.parametrize(
    "source",
    [{"profiles": ["AffinityAndTaints"]}, {"strategies": [strategy(TAINTS)]}, {"policy": {"name": "mine"}}],
    ids=lambda source: next(iter(source)),
)
def test_node_fit_and_limits_apply_to_every_source(operator, source):
    pinned = manifests.deployment("pinned", nodeSelector={"kubernetes.io/hostname": "worker-0"})
    operator.crowd("worker-0", pinned, manifests.deployment("web", 3))
    operator.taint("worker-0")
    operator.store_policy(staging.policy(TAINTS))
    operator.configure(**source, profileCustomizations={"nodeFit": True}, evictionLimits={"total": 2})
    assert [name.partition("-")[0] for name in operator.evicted] == ["web", "web"]
