"""Which pods are off limits, whatever a plugin thinks of them."""

import pytest

from e2e import manifests
from e2e.descheduler import staging
from e2e.descheduler.staging import EVICT, PREFER_NO_EVICTION, evict_all, node, nodes, pod, taint

pytestmark = staging.still_cluster


def claiming(name):
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


GUARDED = {"app": "guarded"}
EVERY_KIND = [
    *nodes(),
    pod("plain"),
    pod("mirror", annotations={"kubernetes.io/config.mirror": "x"}),
    pod("static", annotations={"kubernetes.io/config.source": "file"}),
    pod("from-api", annotations={"kubernetes.io/config.source": "api"}),
    pod("terminating", metadata={"deletionTimestamp": staging.ago(-3600), "deletionGracePeriodSeconds": 30}),
    pod("critical", priority=2_000_000_000),
    pod("bare", owner=None),
    pod("bare-failed", owner=None, status={"phase": "Failed"}),
    pod("scratch", volumes=[{"name": "v", "emptyDir": {}}]),
    pod("host-path", volumes=[{"name": "v", "hostPath": {"path": "/v"}}]),
    pod("daemon", owner="DaemonSet/agent"),
    pod("claim", volumes=claiming("data")),
    pod("device", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}]),
    pod("reluctant", annotations=PREFER_NO_EVICTION),
    pod("guarded", labels=GUARDED),
    staging.budget("guarded", GUARDED, allowed=1),
]
USUALLY_EVICTED = {"plain", "from-api", "claim", "device", "reluctant", "guarded"}


def objection(run, name, text):
    return f'"Pod fails the following checks" pod="default/{name}" checks="{text}"' in run.log.replace('\\"', "'")


def test_each_default_protection_gives_its_reason(deschedule):
    run = deschedule(EVERY_KIND, evict_all())
    assert set(run.evicted) == USUALLY_EVICTED
    for name, text in {
        "mirror": "pod is a mirror pod",
        "static": "pod is a static pod",
        "terminating": "pod is terminating",
        "critical": "[pod has system critical priority and is protected against eviction, "
        "pod has higher priority than specified priority class threshold]",
        "bare": "pod does not have any ownerRefs",
        "scratch": "pod has local storage and is protected against eviction",
        "host-path": "pod has local storage and is protected against eviction",
        "daemon": "daemonset pods are protected against eviction",
    }.items():
        assert objection(run, name, text)


@pytest.mark.parametrize(
    ("flag", "protection", "exposed"),
    [
        ("evictSystemCriticalPods", "SystemCriticalPods", {"critical"}),
        ("evictFailedBarePods", "FailedBarePods", {"bare-failed"}),
        ("evictLocalStoragePods", "PodsWithLocalStorage", {"scratch", "host-path"}),
        ("evictDaemonSetPods", "DaemonSetPods", {"daemon"}),
    ],
)
def test_a_protection_is_lifted_by_its_flag_or_by_its_name(deschedule, flag, protection, exposed):
    by_name = evict_all({"podProtections": {"defaultDisabled": [protection]}})
    assert set(deschedule(EVERY_KIND, by_name, "--dry-run").evicted) == USUALLY_EVICTED | exposed
    assert set(deschedule([], evict_all({flag: True})).evicted) == USUALLY_EVICTED | exposed


@pytest.mark.parametrize(
    ("evictor", "spared"),
    [
        ({"ignorePvcPods": True}, {"claim"}),
        ({"podProtections": {"extraEnabled": ["PodsWithPVC"]}}, {"claim"}),
        ({"ignorePodsWithoutPDB": True}, USUALLY_EVICTED - {"guarded"}),
        ({"podProtections": {"extraEnabled": ["PodsWithoutPDB"]}}, USUALLY_EVICTED - {"guarded"}),
        ({"podProtections": {"extraEnabled": ["PodsWithResourceClaims"]}}, {"device"}),
        ({"labelSelector": {"matchExpressions": [{"key": "app", "operator": "DoesNotExist"}]}}, {"guarded"}),
        ({"noEvictionPolicy": "Mandatory"}, {"reluctant"}),
        ({"noEvictionPolicy": "Preferred"}, set()),
    ],
)
def test_further_protections_spare_their_pods_alone(deschedule, evictor, spared):
    assert set(deschedule(EVERY_KIND, evict_all(evictor)).evicted) == USUALLY_EVICTED - spared


def test_the_evict_annotation_passes_every_filter_but_not_node_fit(deschedule):
    wanted = {"owner": None, "priority": 2_000_000_000, "annotations": EVICT | PREFER_NO_EVICTION}
    objects = [*nodes(), pod("free", **wanted), pod("tied", nodeSelector={"kubernetes.io/hostname": "a"}, **wanted)]
    assert deschedule(objects, evict_all({"nodeFit": True, "noEvictionPolicy": "Mandatory"})).evicted == ["free"]


def test_claims_protect_by_storage_class_and_when_the_class_is_unknown(deschedule):
    classes = {"gold": "gold", "tin": "tin", "none": None, "empty": ""}
    claims = [
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": name},
            "spec": {"storageClassName": of},
        }
        for name, of in classes.items()
    ]
    config = {"PodsWithPVC": {"protectedStorageClasses": [{"name": "gold"}]}}
    users = [pod(name, volumes=claiming(name)) for name in (*classes, "absent")]
    evictor = {"podProtections": {"extraEnabled": ["PodsWithPVC"], "config": config}}
    run = deschedule([*nodes(), *claims, *users], evict_all(evictor))
    assert run.evicted == ["tin"]
    assert objection(run, "gold", "pod using protected storage class 'gold'")
    assert objection(run, "empty", "failed to resolve storage class for pod 'default'/'empty'")


@pytest.mark.parametrize("threshold", [{"value": 100}, {"name": "important"}])
def test_the_priority_threshold_spares_pods_at_or_above_it(deschedule, threshold):
    pods = [pod("at", priority=100, priorityClassName="important"), pod("below", priority=99), pod("unset")]
    assert set(deschedule([*nodes(), *pods], evict_all({"priorityThreshold": threshold})).evicted) == {"below", "unset"}


@pytest.mark.parametrize(
    ("threshold", "text"),
    [
        ({"name": "absent"}, "unable to get priority value from the priority class: priorityclasses.scheduling.k8s.io"),
        ({"name": "system-node-critical"}, "priority threshold can't be greater than 2000000000"),
    ],
)
def test_a_threshold_that_cannot_be_used_ends_the_process(deschedule, threshold, text):
    run = deschedule([*nodes(), pod("old")], evict_all({"priorityThreshold": threshold}))
    assert (run.code, text in run.log) == (1, True)


def test_min_replicas_counts_the_pods_of_the_owner(deschedule):
    pair = [pod("first"), pod("second", "b")]
    run = deschedule([*nodes(), *pair, pod("single", owner="ReplicaSet/single")], evict_all({"minReplicas": 2}))
    assert set(run.evicted) == {"first", "second"}
    assert objection(run, "single", "owner has 1 replicas which is less than minReplicas of 2")


def test_min_pod_age_counts_from_the_start_time(deschedule):
    started = {"old": staging.ago(7200), "young": staging.ago(60), "unstarted": None}
    pods = [pod(name, status={"startTime": time}) for name, time in started.items()]
    run = deschedule([*nodes(), *pods], evict_all({"minPodAge": "1h"}))
    assert run.evicted == ["old"]
    assert objection(run, "young", "pod age is not older than MinPodAge: 1h0m0s seconds")


def test_the_namespace_label_selector_picks_namespaces(deschedule):
    chosen = manifests.namespace("chosen")
    chosen["metadata"]["labels"] = {"move": "yes"}
    evictor = {"namespaceLabelSelector": {"matchLabels": {"move": "yes"}}}
    assert deschedule([*nodes(), chosen, pod("chosen/p"), pod("other/p")], evict_all(evictor)).evicted == ["chosen/p"]


def resident(**members):
    return pod("resident", "b", owner=None, **members)


GREEDY_START = [{"name": "init", "image": "init:1", "resources": {"requests": {"cpu": "11"}}}]


@pytest.mark.parametrize(
    ("there", "wishes", "misfit"),
    [
        ([node("b", unschedulable=True)], {}, "node is not schedulable"),
        ([node("b")], {"nodeSelector": {"disk": "ssd"}}, "pod node selector does not match the node label"),
        (
            [node("b")],
            {"affinity": staging.requiring("disk", "ssd")},
            "pod node selector does not match the node label",
        ),
        ([node("b", taints=[taint("t", "NoExecute")])], {}, "pod does not tolerate taints on the node"),
        ([node("b", taints=[taint("t")])], {"tolerations": [{"operator": "Exists"}]}, None),
        ([node("b", taints=[taint("t", "PreferNoSchedule")])], {}, None),
        (
            [node("b"), resident(labels={"app": "db"})],
            {"affinity": staging.repelling({"app": "db"})},
            "pod matches inter-pod anti-affinity rule of other pod on node",
        ),
        ([node("b"), resident(requests={"cpu": "9"})], {"requests": {"cpu": "1"}}, None),
        ([node("b"), resident(requests={"cpu": "9"})], {"requests": {"cpu": "1001m"}}, "insufficient cpu"),
        ([node("b"), resident(requests={"cpu": "9"}, status={"phase": "Succeeded"})], {"requests": {"cpu": "5"}}, None),
        ([node("b")], {"initContainers": GREEDY_START}, "insufficient cpu"),
        ([node("b")], {"requests": {"example.com/gpu": "1"}}, "insufficient example.com/gpu"),
        ([node("b", capacity={"pods": "1"}), resident()], {}, "insufficient pods"),
    ],
)
def test_node_fit_needs_another_node_that_would_take_the_pod(deschedule, there, wishes, misfit):
    run = deschedule([node("a"), *there, pod("mover", **wishes)], evict_all({"nodeFit": True}))
    assert run.evicted == ([] if misfit else ["mover"])
    assert (f'"Pod does not fit on node" pod="default/mover" node="b" err="{misfit}"' in run.log) == bool(misfit)


def test_node_fit_looks_at_the_evictors_node_selector_and_not_at_the_policys(deschedule):
    objects = [node("a", {"pool": "x"}), node("b", {"pool": "x"}, unschedulable=True), node("c"), pod("mover")]
    assert deschedule(objects, evict_all({"nodeFit": True, "nodeSelector": "pool=x"})).evicted == []
    assert deschedule([], evict_all({"nodeFit": True}, nodeSelector="pool=x")).evicted == ["mover"]
