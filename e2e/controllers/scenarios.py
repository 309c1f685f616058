"""Stories that our controllers and the real ones must play out alike.

Each `yield` is a point at which the namespaces are compared. It may name the seconds that have to pass first.
"""

from e2e import manifests
from e2e.controllers.objects import cron_job, job, new_image, owned, steering, template, with_metadata, workload

NEVER_READY = steering(ready_after="24h")
ENDLESS = steering(run_for="24h")
HOLD = ["example.com/hold"]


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
    wanted = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": ""}
    spec = {
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": wanted}],
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete", "whenScaled": "Delete"},
    }
    ns.create(workload("StatefulSet", "db", replicas=2, podManagementPolicy="Parallel", **spec))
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


def jobs_complete(ns):
    ns.create(job("counted", completions=3, parallelism=2))
    ns.create(job("queue", parallelism=2))
    ns.create(job("indexed", completions=3, parallelism=3, completionMode="Indexed"))
    ns.create(job("brief", ttlSecondsAfterFinished=0))
    ns.create(job("foreign", managedBy="example.com/queue"))
    yield 5


def jobs_fail(ns):
    ns.create(job("once", steering(exit_code=1), backoffLimit=0))
    ns.create(job("late", ENDLESS, activeDeadlineSeconds=3))
    rule = {"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}
    ns.create(job("fatal", steering(exit_code=42), podFailurePolicy={"rules": [rule]}))
    per_index = {"completionMode": "Indexed", "completions": 2, "backoffLimitPerIndex": 0}
    ns.create(job("each", steering(exit_code=1), **per_index))
    yield 5


def job_retries_an_index(ns):
    ns.create(job("again", steering(exit_code=1), completionMode="Indexed", completions=1, backoffLimitPerIndex=1))
    yield 15


def job_succeeds_by_its_leader(ns):
    policy = {"rules": [{"succeededIndexes": "0"}]}
    ns.create(job("team", ENDLESS, completionMode="Indexed", completions=2, parallelism=2, successPolicy=policy))
    yield
    ns.patch("Pod", ns.names("Pod")[0], {"metadata": {"annotations": steering(run_for="1s")}})
    yield 2


def job_is_suspended_and_resumed(ns):
    ns.create(job("work", ENDLESS, parallelism=2, suspend=True))
    yield
    ns.patch("Job", "work", {"spec": {"suspend": False}})
    yield
    ns.patch("Job", "work", {"spec": {"suspend": True}})
    yield
    ns.patch("Job", "work", {"spec": {"suspend": False, "parallelism": 1}})
    yield
    ns.delete("Job", "work")
    yield


def cron_job_makes_up_for_a_missed_run(ns):
    long_ago = {"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}}
    ns.create(cron_job("kept", "0 0 1 1 *", timeZone="Asia/Tokyo"))
    ns.create(cron_job("trimmed", "@yearly", successfulJobsHistoryLimit=0))
    ns.create(cron_job("strict", "@yearly", startingDeadlineSeconds=10))
    for name in ns.names("CronJob"):
        ns.patch("CronJob", name, long_ago, "status")
    yield 3


def garbage_is_collected_once_every_owner_is_gone(ns):
    first, second = (ns.create(manifests.config_map(name)) for name in ("first", "second"))
    ns.create(owned(manifests.config_map("shared"), first, second))
    yield
    ns.delete("ConfigMap", "first")
    yield
    ns.delete("ConfigMap", "second")
    yield


def foreground_deletion_waits_only_for_blocking_dependents(ns):
    owner = ns.create(manifests.config_map("owner"))
    ns.create(with_metadata(owned(manifests.config_map("blocker"), owner, blockOwnerDeletion=True), finalizers=HOLD))
    ns.create(with_metadata(owned(manifests.config_map("bystander"), owner), finalizers=HOLD))
    yield
    ns.delete("ConfigMap", "owner", "Foreground")
    yield
    ns.patch("ConfigMap", "blocker", {"metadata": {"finalizers": None}})
    yield


def namespace_waits_for_its_last_finalizer(ns):
    ns.create(with_metadata(manifests.config_map("held"), finalizers=HOLD))
    yield
    ns.delete("Namespace", ns.name)
    yield


SCENARIOS = {name: each for name, each in dict(globals()).items() if getattr(each, "__module__", "") == __name__}
