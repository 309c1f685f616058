from e2e import manifests
from e2e.controllers.objects import claim_spec, new_image, steering, template, with_metadata, workload

NEVER_READY = steering(ready_after="24h")


def deployment_rolls_out_and_back(ns):
    ns.create(with_metadata(workload("Deployment", "web", replicas=3), annotations={"team": "a"}))
    yield
    ns.patch("Deployment", "web", new_image("app:2"))
    yield
    ns.patch("Deployment", "web", new_image("app:1"))
    yield
    ns.delete("Deployment", "web", "Foreground")
    yield


def deployment_is_recreated_and_forgets_history(ns):
    ns.create(workload("Deployment", "web", replicas=2, strategy={"type": "Recreate"}, revisionHistoryLimit=0))
    yield
    ns.patch("Deployment", "web", new_image("app:2"))
    yield


def deployment_scales_while_paused(ns):
    ns.create(workload("Deployment", "web"))
    yield
    ns.patch("Deployment", "web", {"spec": new_image("app:2")["spec"] | {"paused": True, "replicas": 2}})
    yield
    ns.patch("Deployment", "web", {"spec": {"paused": False}})
    yield


def stuck_rollout_times_out_and_scales_in_proportion(ns):
    ns.create(workload("Deployment", "web", replicas=4))
    yield
    ns.patch("Deployment", "web", {"spec": {"template": template("web", NEVER_READY)}})
    yield
    ns.patch("Deployment", "web", {"spec": {"replicas": 7}})
    yield
    ns.patch("Deployment", "web", {"spec": {"progressDeadlineSeconds": 2}})
    yield 5


def refused_pods_show_as_replica_failure(ns):
    ns.create(workload("Deployment", "web", template("web", priorityClassName="missing")))
    yield


def replica_set_adopts_releases_and_orphans(ns):
    ns.create(with_metadata(manifests.pod("stray"), labels={"app": "web"}))
    yield
    ns.create(workload("ReplicaSet", "web", replicas=2))
    yield
    ns.patch("Pod", "stray", {"metadata": {"labels": {"app": "other"}}})
    yield
    ns.delete("ReplicaSet", "web", "Orphan")
    yield


def replication_controller_scales(ns):
    ns.create(workload("ReplicationController", "web", replicas=3, minReadySeconds=1))
    yield 2
    ns.patch("ReplicationController", "web", {"spec": {"replicas": 1}})
    yield


def stateful_set_updates_down_to_its_partition(ns):
    strategy = {"rollingUpdate": {"partition": 2}}
    ns.create(workload("StatefulSet", "db", replicas=3, serviceName="db", updateStrategy=strategy))
    yield
    ns.patch("StatefulSet", "db", new_image("app:2"))
    yield
    ns.patch("StatefulSet", "db", {"spec": {"replicas": 2, "updateStrategy": {"rollingUpdate": {"partition": 0}}}})
    yield


def stateful_set_waits_for_its_first_pod(ns):
    ns.create(workload("StatefulSet", "ordered", template("ordered", NEVER_READY), replicas=3, ordinals={"start": 5}))
    ns.create(workload("StatefulSet", "all", template("all", NEVER_READY), replicas=2, podManagementPolicy="Parallel"))
    yield


def stateful_set_updates_on_delete(ns):
    ns.create(workload("StatefulSet", "db", updateStrategy={"type": "OnDelete"}))
    yield
    ns.patch("StatefulSet", "db", new_image("app:2"))
    yield
    ns.delete("Pod", "db-0")
    yield


def stateful_set_takes_its_claims_along(ns):
    claims = [{"metadata": {"name": "data"}, "spec": claim_spec("local")}]
    ns.create(workload("StatefulSet", "db", replicas=2, podManagementPolicy="Parallel", volumeClaimTemplates=claims))
    yield
    # With this policy from the start, upstream races the scheduler for each claim, and its events tell who won.
    policy = {"whenDeleted": "Delete", "whenScaled": "Delete"}
    ns.patch("StatefulSet", "db", {"spec": {"persistentVolumeClaimRetentionPolicy": policy}})
    yield
    ns.patch("StatefulSet", "db", {"spec": {"replicas": 1}})
    yield
    ns.delete("StatefulSet", "db")
    yield


def daemon_set_rolls_and_leaves_nodes(ns):
    ns.create(workload("DaemonSet", "agent"))
    yield
    ns.patch("DaemonSet", "agent", new_image("app:2"))
    yield
    ns.patch("DaemonSet", "agent", {"spec": {"template": {"spec": {"nodeSelector": {"kubernetes.io/hostname": "a"}}}}})
    yield


def daemon_set_surges(ns):
    ns.create(workload("DaemonSet", "agent", updateStrategy={"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}))
    yield
    ns.patch("DaemonSet", "agent", new_image("app:2"))
    yield


def deployment_keeps_its_bounds_when_a_stuck_rollout_is_overtaken(ns):
    strategy = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}}
    ns.create(workload("Deployment", "web", replicas=3, strategy=strategy, revisionHistoryLimit=1))
    yield
    ns.patch("Deployment", "web", {"spec": {"template": template("web", NEVER_READY)}})
    yield
    ns.patch("Deployment", "web", new_image("app:2"))
    yield
    ns.patch("Deployment", "web", {"spec": {"replicas": 0}})
    yield


def orphans_are_adopted_by_a_successor(ns):
    kinds = ("Deployment", "StatefulSet", "DaemonSet")
    for kind in kinds:
        ns.create(workload(kind, kind.lower()))
    yield
    for kind in kinds:
        ns.delete(kind, kind.lower(), "Orphan")
    yield
    for kind in kinds:
        ns.create(workload(kind, kind.lower()))
    yield


def stateful_set_stays_stuck_after_an_undo_until_its_pod_is_deleted(ns):
    ns.create(workload("StatefulSet", "db", replicas=2))
    yield
    ns.patch("StatefulSet", "db", {"spec": {"template": template("db", NEVER_READY)}})
    yield
    ns.patch("StatefulSet", "db", {"spec": {"template": {"metadata": {"annotations": None}}}})
    yield
    ns.delete("Pod", "db-1")
    yield


def stuck_daemon_sets_keep_within_their_bounds(ns):
    ns.create(workload("DaemonSet", "careful"))
    ns.create(workload("DaemonSet", "manual", updateStrategy={"type": "OnDelete"}))
    yield
    for name in ns.names("DaemonSet"):
        ns.patch("DaemonSet", name, {"spec": {"template": template(name, NEVER_READY)}})
    yield


def failed_pods_are_replaced(ns):
    ns.create(workload("ReplicaSet", "web"))
    ns.create(workload("StatefulSet", "db"))
    yield 2
    for name in ns.names("Pod"):
        ns.patch("Pod", name, {"spec": {"activeDeadlineSeconds": 1}})
    yield 2


def conditions_of_others_stay_except_in_a_stateful_set(ns):
    kinds = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet")
    for kind in kinds:
        ns.create(workload(kind, kind.lower()))
    yield
    for kind in kinds:
        status = {"conditions": [{"type": "Audited", "status": "True"}], "observedGeneration": 0}
        ns.patch(kind, kind.lower(), {"status": status}, "status")
    yield


def deployment_takes_over_a_replica_set_and_rolls_it_out(ns):
    revision = {"deployment.kubernetes.io/revision": "41"}
    ns.create(with_metadata(workload("ReplicaSet", "web", replicas=2), labels={"app": "web"}, annotations=revision))
    yield
    ns.create(workload("Deployment", "web", template("web", {"version": "2"}), replicas=2))
    yield


def stateful_set_halts_its_scaling_while_a_pod_is_unready(ns):
    def make(ready):
        ns.patch("Pod", "db-0", {"metadata": {"annotations": steering(ready=ready)}})

    ns.create(workload("StatefulSet", "db"))
    yield
    for replicas in (3, 1):
        make("false")
        yield
        ns.patch("StatefulSet", "db", {"spec": {"replicas": replicas}}, "scale")
        yield
        make("true")
        yield


def stateful_set_restores_pods_on_their_side_of_the_partition(ns):
    ns.create(workload("StatefulSet", "db", replicas=2, updateStrategy={"rollingUpdate": {"partition": 1}}))
    yield
    ns.patch("StatefulSet", "db", new_image("app:2"))
    yield
    for name in ns.names("Pod"):
        ns.delete("Pod", name)
        yield
    ns.patch("StatefulSet", "db", new_image("app:1"))
    yield
    ns.patch("Pod", "db-0", {"metadata": {"labels": {"statefulset.kubernetes.io/pod-name": None}}})
    yield


def daemon_set_is_rolled_back_and_replaces_failed_pods(ns):
    ns.create(workload("DaemonSet", "agent"))
    yield
    ns.patch("DaemonSet", "agent", {"spec": {"template": template("agent", NEVER_READY)}})
    yield
    ns.patch("DaemonSet", "agent", {"spec": {"template": {"metadata": {"annotations": None}}}})
    yield 2
    for name in ns.names("Pod"):
        ns.patch("Pod", name, {"spec": {"activeDeadlineSeconds": 1}})
    yield 2


def deleted_revisions_are_made_again(ns):
    for kind in ("StatefulSet", "DaemonSet"):
        ns.create(workload(kind, kind.lower()))
    yield
    for name in ns.names("ControllerRevision"):
        ns.delete("ControllerRevision", name)
    yield
    # The StatefulSet controller does not watch revisions.
    ns.patch("StatefulSet", "statefulset", {"metadata": {"labels": {"touched": "yes"}}})
    yield


def replication_controller_follows_a_new_selector(ns):
    ns.create(workload("ReplicationController", "web"))
    yield
    relabelled = {"selector": {"app": "other"}, "template": {"metadata": {"labels": {"app": "other"}}}}
    ns.patch("ReplicationController", "web", {"spec": relabelled})
    yield
