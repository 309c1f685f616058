"""Deployments and ReplicaSets whose objects somebody else edits, or whose pods do not do as they should."""

from e2e import manifests
from e2e.controllers.objects import BY_HAND, HOLD, new_image, owned, quota, steering, template, with_metadata, workload

LONG_AGO = "2020-01-01T00:00:00Z"


def deployment_that_is_born_paused_makes_nothing(ns):
    ns.create(workload("Deployment", "web", paused=True))
    yield
    ns.patch("Deployment", "web", {"spec": {"replicas": 2}})
    yield
    ns.patch("Deployment", "web", {"spec": {"paused": False}})
    yield


def edited_replica_set_collides_with_its_successor(ns):
    ns.create(workload("Deployment", "web"))
    yield
    ns.patch("ReplicaSet", *ns.names("ReplicaSet"), new_image("app:2"))
    yield


def relabelled_replica_set_is_released_and_taken_back(ns):
    ns.create(workload("Deployment", "web"))
    yield 1
    (name,) = ns.names("ReplicaSet")
    for app in ("other", "web"):
        ns.patch("ReplicaSet", name, {"metadata": {"labels": {"app": app}}})
        yield


def workloads_with_one_selector_keep_apart(ns):
    for kind in ("Deployment", "ReplicaSet"):
        for name, replicas in (("first", 1), ("second", 2)):
            ns.create(with_metadata(workload(kind, kind.lower(), replicas=replicas), name=name))
    yield
    ns.patch("Deployment", "first", {"spec": {"replicas": 3}})
    yield


def deployment_hands_down_min_ready_seconds_and_annotations(ns):
    waiting = workload("Deployment", "web", minReadySeconds=3600, progressDeadlineSeconds=7200)
    annotations = {"team": "a", "kubectl.kubernetes.io/last-applied-configuration": "{}"}
    ns.create(with_metadata(waiting, annotations=annotations))
    yield
    ns.patch(
        "Deployment", "web", {"spec": {"minReadySeconds": 1}, "metadata": {"annotations": {"team": None, "x": "y"}}}
    )
    yield 2


def stuck_rollout_is_resized_and_overtaken_at_once(ns):
    strategy = {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 1}}
    ns.create(workload("Deployment", "web", replicas=3, strategy=strategy))
    yield
    for replicas in (5, 2):
        ns.patch("Deployment", "web", {"spec": {"template": template("web", steering(ready_after="24h"))}})
        yield
        mended = template("web", {"fakecp.test/ready-after": None, "size": str(replicas)})
        ns.patch("Deployment", "web", {"spec": {"template": mended, "replicas": replicas}})
        yield


def deployment_recovers_from_its_deadline(ns):
    ns.create(workload("Deployment", "web", template("web", **BY_HAND), progressDeadlineSeconds=2))
    yield 4
    for ready in (True, False):
        ns.report(*ns.names("Pod"), ready=ready)
        yield 4


def recreation_waits_for_a_terminating_pod(ns):
    slow = template("web", steering(stop_after="24h"), terminationGracePeriodSeconds=3600)
    ns.create(workload("Deployment", "web", slow, strategy={"type": "Recreate"}))
    yield
    ns.patch("Deployment", "web", new_image("app:2"))
    yield
    ns.delete("Pod", *ns.names("Pod"), gracePeriodSeconds=0)
    yield


def annotation_rolls_a_deployment_back(ns):
    ns.create(with_metadata(workload("Deployment", "web"), annotations={"first": "yes"}))
    yield
    ns.patch("Deployment", "web", {"metadata": {"annotations": {"deprecated.deployment.rollback.to": "0"}}})
    yield
    ns.patch("Deployment", "web", new_image("app:2") | {"metadata": {"annotations": {"first": None, "second": "yes"}}})
    yield
    for revision in ("7", "2", "0"):
        ns.patch("Deployment", "web", {"metadata": {"annotations": {"deprecated.deployment.rollback.to": revision}}})
        yield


def deployment_says_that_its_replica_set_is_refused(ns):
    ns.create(quota(**{"count/replicasets.apps": "0"}))
    yield
    ns.create(workload("Deployment", "web"))
    yield


def adoption_keeps_other_owners(ns):
    other = ns.create(manifests.config_map("other"))
    ns.create(with_metadata(owned(manifests.pod("shared"), other), labels={"app": "web"}))
    ns.create(with_metadata(owned(manifests.pod("taken"), other, controller=True), labels={"app": "web"}))
    yield
    replica_set = ns.create(workload("ReplicaSet", "web"))
    yield
    references = owned(other, other, replica_set, controller=False)["metadata"]["ownerReferences"]
    ns.patch("Pod", "shared", {"metadata": {"ownerReferences": references}})
    yield


def replica_set_neither_adopts_nor_releases_a_finished_pod(ns):
    ns.create(with_metadata(manifests.pod("done", **BY_HAND), labels={"app": "web"}))
    ns.report("done", "Succeeded")
    yield
    ns.create(workload("ReplicaSet", "web", template("web", **BY_HAND)))
    yield
    own = ns.names("Pod")[-1]
    ns.report(own, "Failed")
    yield
    ns.patch("Pod", own, {"metadata": {"labels": None}})
    yield


def replica_set_counts_and_drops_pods_by_their_state(ns):
    def restarted(times):
        return [{"name": "app", "restartCount": times}]

    cost = {"controller.kubernetes.io/pod-deletion-cost": "10"}
    for name in ("unready", "restarted", "young", "old", "dear"):
        pod = manifests.pod(name, cost if name == "dear" else None, **BY_HAND)
        ns.create(with_metadata(pod, labels={"app": "web"} | ({"tier": "front"} if name == "old" else {})))
    ns.report("unready")
    ns.report("young", ready=True, since="2100-01-01T00:00:00Z")
    for name, times in (("restarted", 3), ("old", 0), ("dear", 9)):
        ns.report(name, ready=True, since=LONG_AGO, containerStatuses=restarted(times))
    yield
    labelled = with_metadata(template("web", **BY_HAND), labels={"app": "web", "tier": "front"})
    ns.create(workload("ReplicaSet", "web", labelled, replicas=5, minReadySeconds=60))
    yield
    for replicas in (4, 3, 2, 1):
        ns.patch("ReplicaSet", "web", {"spec": {"replicas": replicas}})
        yield


def replica_set_replaces_a_pod_that_a_finalizer_holds(ns):
    ns.create(workload("ReplicaSet", "web", with_metadata(template("web"), finalizers=HOLD)))
    yield
    ns.delete("Pod", *ns.names("Pod"))
    yield
