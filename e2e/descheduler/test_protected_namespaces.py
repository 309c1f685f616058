"""No configuration evicts from `openshift-*` or `kube-*`, unless the namespace asks for it."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from e2e import manifests
from e2e.descheduler import staging
from e2e.descheduler.operating import PROTECTED

SYSTEM = ["kube-system", "kube-public", "openshift", "hypershift", "openshift-a", "kube-a"]
ORDINARY = ["default", "openshifty", "my-kube-a"]
AGED = {"maxPodLifeTimeSeconds": 1}
RECKLESS = {"evictSystemCriticalPods": True, "evictLocalStoragePods": True, "evictDaemonSetPods": True}
PLUGINS = {
    "PodLifeTime": AGED,
    "RemoveDuplicates": {},
    "RemovePodsViolatingNodeTaints": {},
    "LowNodeUtilization": {"thresholds": {"pods": 2}, "targetThresholds": {"pods": 3}},
    "HighNodeUtilization": {"thresholds": {"cpu": 1}},
}
BALLAST = manifests.pod("ballast", nodeName="worker-2", containers=[manifests.container(cpu="2")])

names = st.lists(st.sampled_from([*ORDINARY, *SYSTEM]), min_size=1, max_size=2, unique=True)


@st.composite
def policies(draw):
    plugin = draw(st.sampled_from(sorted(PLUGINS)))
    key, sides = ("evictableNamespaces", ["exclude"]) if "Util" in plugin else ("namespaces", ["include", "exclude"])
    scope = draw(st.dictionaries(st.sampled_from(sides), names, max_size=1))
    return staging.policy(plugin, PLUGINS[plugin] | {key: scope}, RECKLESS)


def strategy(name):
    return {"strategies": [{"name": name, "params": [{"name": "maxPodLifeTimeSeconds", "value": "1"}]}]}


PROFILES = ["AffinityAndTaints", "TopologyAndDuplicates", "LifecycleAndUtilization", "CompactAndScale"]
sources = st.one_of(
    st.sampled_from(PROFILES).map(lambda name: {"profiles": [name]}),
    st.sampled_from(["PodLifeTime", "duplicates", "nodetaints"]).map(strategy),
    policies(),
)


def populate(cluster, namespaces, opted_in=()):
    """Pods that every plugin has a reason to evict, and that ask for it themselves."""
    cluster.apply([manifests.namespace(name, staging.EVICT if name in opted_in else {}) for name in namespaces])
    pods = [staging.pod(f"{name}/{n}", "worker-0", annotations=staging.EVICT) for name in namespaces for n in "xy"]
    cluster.load(pods)
    cluster.settle()


def victims(cluster, namespaces):
    staying = (pod["metadata"] for pod in cluster.list("pods", namespace=None))
    left = [each["namespace"] for each in staying if each["name"] in "xy" and "deletionTimestamp" not in each]
    return {name for name in namespaces if left.count(name) < 2}


def test_no_configuration_evicts_from_a_system_namespace_that_has_not_opted_in(fake_cluster, operator):
    evicted_somewhere = set()

    @settings(max_examples=16)
    @given(
        source=sources,
        chosen=st.dictionaries(st.sampled_from(["included", "excluded"]), names, max_size=1),
        opted_in=st.sets(st.sampled_from([*SYSTEM, "openshift-later"]), max_size=2),
        then=st.sampled_from([{}, {"managementState": "Unmanaged"}, {"profiles": None, "strategies": []}]),
    )
    @example({"profiles": ["CompactAndScale"]}, {"included": ["default"]}, set(), {})
    @example(strategy("PodLifeTime"), {}, {"kube-a"}, {"managementState": "Unmanaged"})
    def check(source, chosen, opted_in, then):
        fake_cluster.reset()
        fake_cluster.clock.freeze()
        fake_cluster.apply(BALLAST)
        populate(fake_cluster, [*SYSTEM, *ORDINARY], opted_in)
        operator.taint("worker-0")
        custom = {"profileCustomizations": {"namespaces": chosen, "podLifetime": "1s"}}
        operator.configure_policy(source, **custom) if "kind" in source else operator.configure(**source, **custom)
        # The policy of an operand that is no longer managed cannot name the namespaces that come now.
        operator.change(**then)
        later = ["openshift-later", "kube-later"]
        populate(fake_cluster, later, opted_in)
        operator.next_cycle()

        hit = victims(fake_cluster, [*SYSTEM, *ORDINARY, *later])
        assert hit <= {*ORDINARY, *opted_in}
        evicted_somewhere.update(hit)

    check()
    assert evicted_somewhere >= {*ORDINARY, "kube-a"}


def test_the_list_follows_new_namespaces_and_their_annotation(fake_cluster, operator):
    def excluded():
        return operator.arguments["RemovePodsViolatingNodeTaints"]["namespaces"]["exclude"]

    operator.configure(profiles=["AffinityAndTaints"])
    fake_cluster.apply(manifests.namespace("openshift-a"))
    operator.crowd("worker-0", manifests.deployment("web"), manifests.pod("bare"), namespace="openshift-a")
    operator.taint("worker-0")
    operator.next_cycle()
    assert (excluded(), operator.evicted) == ([*PROTECTED[:3], "openshift-a", *PROTECTED[3:]], [])

    fake_cluster.apply(manifests.namespace("openshift-a", staging.EVICT))
    assert excluded() == PROTECTED
    assert [name.rsplit("-", 2)[0] for name in operator.evicted] == ["openshift-a/web"]
