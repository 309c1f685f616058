"""Reading a policy: both versions, the files that people save, and upstream's words for what is wrong."""

import pytest
import yaml

from e2e.descheduler import staging
from e2e.descheduler.operating import each_upstream
from e2e.descheduler.staging import evict_all, node, nodes, pod, policy, policy_of, profile, replicas, taint

pytestmark = staging.still_cluster

BOTH = {"include": ["a"], "exclude": ["b"]}
BANDS = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}
SAVED = yaml.safe_dump(evict_all())


def older(settings=None, **strategies):
    listed = {name: {"enabled": True, "params": params} for name, params in strategies.items()}
    return {"apiVersion": "descheduler/v1alpha1", "kind": "DeschedulerPolicy", "strategies": listed} | (settings or {})


@pytest.fixture
def refusal(command):
    """A bad policy is refused before the kubeconfig is even opened."""

    def of(chosen, *flags):
        run = command("unopened", chosen, *flags)
        assert (run.code, run.log.count("\n")) == (2, 1)
        return run.log.removeprefix("fakecp: ").strip()

    return of


@each_upstream("file", "operand/examples/*")
def test_upstreams_examples_run_and_hold_nothing_that_is_skipped(deschedule, file):
    run = deschedule(nodes(), file.read_bytes())
    assert (run.code, '"Number of evictions/requests"' in run.log) == (0, True)
    assert "Ignoring" not in run.log


@pytest.mark.parametrize(
    "content",
    [
        ("\ufeff# mine\n---\n" + SAVED + "---\n").replace("\n", "\r\n").encode(),
        SAVED.encode("utf-16"),
        repr(evict_all()).replace("'", '"').encode(),
    ],
    ids=["BOM, CRLF, a comment and an empty document", "UTF-16", "JSON"],
)
def test_a_policy_is_read_however_it_was_saved(deschedule, content):
    assert deschedule([*nodes(), pod("old")], content).evicted == ["old"]


def test_an_unknown_field_outside_the_arguments_is_named_in_the_log(deschedule):
    run = deschedule([*nodes(), pod("old")], evict_all(maxNoOfPodsToEvictTotl=0))
    assert (run.evicted, 'field="maxNoOfPodsToEvictTotl"' in run.log) == (["old"], True)


@pytest.mark.parametrize(
    ("plugin", "arguments", "text"),
    [
        ("Nonesuch", {}, "plugin Nonesuch in pluginConfig not registered"),
        ("RemoveDuplicates", {"namespaces": BOTH}, "only one of Include/Exclude namespaces can be set"),
        (
            "RemoveFailedPods",
            {"labelSelector": {"matchExpressions": [{"key": "k", "operator": "Near"}]}},
            'failed to get label selectors from strategy\'s params: "Near" is not a valid label selector operator',
        ),
        ("PodLifeTime", {}, "at least one filtering criterion must be specified (maxPodLifeTimeSeconds, states, cond"),
        ("PodLifeTime", {"states": ["Bored"]}, "states must be one of [Completed ContainerCannotRun ContainerCreating"),
        ("PodLifeTime", {"exitCodes": [1], "ownerKinds": BOTH}, "only one of Include/Exclude ownerKinds can be set"),
        ("PodLifeTime", {"conditions": [{}]}, "conditions[0]: at least one of type, status, reason, or minTimeSince"),
        (
            "RemovePodsHavingTooManyRestarts",
            {"states": ["Failed"]},
            "[invalid PodsHavingTooManyRestarts threshold, states must be one of [CrashLoopBackOff Running]]",
        ),
        (
            "RemovePodsViolatingNodeTaints",
            {"includedTaints": ["a"], "excludedTaints": ["b"]},
            "either includedTaints or excludedTaints can be set, but not both",
        ),
        ("RemovePodsViolatingNodeAffinity", {}, "nodeAffinityType needs to be set"),
        ("RemovePodsViolatingTopologySpreadConstraint", {"constraints": ["Maybe"]}, "constraint Maybe is not one of "),
        ("LowNodeUtilization", {}, "thresholds config is not valid: no resource threshold is configured"),
        (
            "LowNodeUtilization",
            BANDS | {"targetThresholds": {"cpu": 101}},
            "targetThresholds config is not valid: cpu threshold not in [0, 100] range",
        ),
        ("LowNodeUtilization", BANDS | {"thresholds": {"pods": 1}}, "thresholds and targetThresholds configured diff"),
        ("LowNodeUtilization", BANDS | {"thresholds": {"cpu": 51}}, "thresholds' cpu percentage is greater than targ"),
        (
            "LowNodeUtilization",
            BANDS | {"evictableNamespaces": {"include": ["a"]}},
            "only Exclude namespaces can be set, inclusion is not supported",
        ),
        ("HighNodeUtilization", {}, "no resource threshold is configured"),
        ("HighNodeUtilization", {"thresholds": {"cpu": 1}, "evictionModes": ["All"]}, "invalid eviction mode All"),
        (
            "DefaultEvictor",
            {"priorityThreshold": {"value": 1, "name": "high"}},
            "priority threshold misconfigured, only",
        ),
        ("DefaultEvictor", {"noEvictionPolicy": "Never"}, 'noEvictionPolicy accepts only ["Preferred" "Mandatory"]'),
        (
            "DefaultEvictor",
            {"ignorePvcPods": True, "podProtections": {"extraEnabled": ["PodsWithoutPDB"]}},
            "cannot use Deprecated fields alongside PodProtections.ExtraEnabled or PodProtections.DefaultDisabled",
        ),
        (
            "DefaultEvictor",
            {"podProtections": {"extraEnabled": ["DaemonSetPods"]}},
            'invalid pod protection policy in ExtraEnabled: "DaemonSetPods". Valid options are: [PodsWithPVC ',
        ),
        (
            "DefaultEvictor",
            {"podProtections": {"defaultDisabled": ["DaemonSetPods"] * 2}},
            "PodProtections.DefaultDisabled contains duplicate entries",
        ),
    ],
)
def test_bad_arguments_are_refused_in_upstreams_words(refusal, plugin, arguments, text):
    assert refusal(policy(plugin, arguments)).startswith(f"in profile p: {text}")


def prometheus(**config):
    return {"metricsProviders": [{"source": "Prometheus", "prometheus": config}]}


@pytest.mark.parametrize(
    ("chosen", "text"),
    [
        (b"profiles: [", "failed decoding descheduler's policy config "),
        (b"", "it is not a YAML mapping"),
        (b"#" * 2**21, "it is larger than 1048576 bytes"),
        (policy_of(kind="Policy"), 'no kind "Policy" is registered for version "descheduler/v1alpha2"'),
        (policy("RemoveFailedPods", {"reason": []}), 'strict decoding error: unknown field "reason"'),
        (policy("PodLifeTime", {"maxPodLifeTimeSeconds": "60"}), "maxPodLifeTimeSeconds: Input should be a valid int"),
        (evict_all(nodeSelector="a in b"), "nodeSelector: "),
        (evict_all(**prometheus()), "prometheus URL is required when prometheus is enabled"),
        (evict_all(**prometheus(url="u", authToken={})), "prometheus authToken secret is expected to be set"),
        (
            policy("LowNodeUtilization", BANDS | {"metricsUtilization": {"source": "KubernetesMetrics"}}),
            "metrics client not initialized",
        ),
        (
            policy_of(profile("RemoveDuplicates") | {"pluginConfig": []}),
            'unable to build RemoveDuplicates plugin: unable to find "RemoveDuplicates" plugin config',
        ),
        (
            policy_of(profile("RemoveDuplicates") | {"plugins": {"deschedule": {"enabled": ["RemoveDuplicates"]}}}),
            'profile "p" configures deschedule extension point of non-existing plugins: ',
        ),
        (older({"strategies": {"Nonesuch": {"enabled": False}}}), "unknown strategy name: Nonesuch"),
        (
            older(RemoveDuplicates={"thresholdPriority": 1, "thresholdPriorityClassName": "high"}),
            "priority threshold misconfigured for plugin RemoveDuplicates",
        ),
        (
            older(RemovePodsViolatingNodeAffinity={}),
            'strategy "RemovePodsViolatingNodeAffinity" param validation failed: nodeAffinityType needs to be set',
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_policy_is_refused_with_its_cause(refusal, chosen, text):
    assert text in refusal(chosen)


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("--policy-config-file=", "deschedulerPolicy is nil"),
        ("--policy-config-file=absent", 'failed to read policy config file "absent": no such file or directory'),
        ("--leader-elect", "leaderElection must be used with deschedulingInterval"),
        ("--kubeconfig=", "--kubeconfig is required"),
    ],
)
def test_flags_that_cannot_work_are_refused(refusal, flag, text):
    assert refusal(evict_all(), flag).startswith(text)


AGED = {"podLifeTime": {"maxPodLifeTimeSeconds": 60}}
SOFT = staging.spreading("kubernetes.io/hostname", when="ScheduleAnyway")
OLDER_CLUSTER = [
    node("a", taints=[taint("t")]),
    node("b"),
    *replicas("a", 2, labels={"app": "web"}, requests={"cpu": "3"}, topologySpreadConstraints=SOFT, priority=5),
    pod("x/pending", age=9000, status={"phase": "Pending"}, nodeSelector={"disk": "ssd"}),
    pod("daemon", "b", owner="DaemonSet/agent"),
]
ALL = {"a0", "a1", "x/pending"}


@pytest.mark.parametrize(
    ("chosen", "evicted"),
    [
        (older(PodLifeTime=AGED), ALL),
        (older(PodLifeTime={"maxPodLifeTimeSeconds": 60}) | {"apiVersion": None, "kind": None}, ALL),
        (older({"evictDaemonSetPods": True}, PodLifeTime=AGED), ALL | {"daemon"}),
        (older({"maxNoOfPodsToEvictPerNode": 1}, PodLifeTime=AGED), {"x/pending"}),
        (older({"strategies": {"PodLifeTime": {"enabled": False, "params": AGED}}}), set()),
        (older(PodLifeTime={"podLifeTime": {"podStatusPhases": ["Pending"]}}), {"x/pending"}),
        (older(PodLifeTime=AGED | {"thresholdPriority": 5}), {"x/pending"}),
        (older(PodLifeTime=AGED | {"nodeFit": True}), ALL),
        (older(RemovePodsViolatingNodeTaints={"nodeFit": True}), {"a0", "a1"}),
        (older(RemovePodsViolatingNodeTaints={"namespaces": {"include": ["x"]}}), {"x/pending"}),
        (older(RemovePodsViolatingNodeTaints={"labelSelector": {"matchLabels": {"app": "web"}}}), {"a0", "a1"}),
        (older(RemovePodsViolatingNodeTaints={"includedTaints": ["other"]}), set()),
        (older(RemovePodsViolatingTopologySpreadConstraint={}), set()),
        (older(RemovePodsViolatingTopologySpreadConstraint={"includeSoftConstraints": True}), {"a1"}),
        (
            older(LowNodeUtilization={"nodeResourceUtilizationThresholds": BANDS, "namespaces": {"exclude": ["x"]}}),
            {"a0"},
        ),
    ],
)
def test_the_older_version_is_converted(deschedule, chosen, evicted):
    run = deschedule(OLDER_CLUSTER, chosen)
    assert set(run.evicted) == evicted
    assert all(f'profile="strategy-{name}-profile"' in run.log for name in chosen["strategies"] if evicted)
