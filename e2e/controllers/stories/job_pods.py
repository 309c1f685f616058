"""Jobs whose pods end one by one, as the story says."""

from e2e import manifests
from e2e.controllers.objects import (
    BY_HAND,
    HOLD,
    cron_job,
    job,
    of_kind,
    owned,
    quota,
    steering,
    template,
    with_metadata,
)

INDEXED = {"completionMode": "Indexed"}
SLOW_TO_STOP = template(
    "work", steering(run_for="24h", stop_after="24h"), restartPolicy="Never", terminationGracePeriodSeconds=3600
)


def _job(pod=None, **spec):
    return of_kind("Job", "work", spec={"template": pod or template("work", restartPolicy="Never", **BY_HAND)} | spec)


def _active(ns, prefix=""):
    pods = [pod for pod in ns.list("Pod") if pod["status"]["phase"] in ("Pending", "Running")]
    return next(name for pod in pods if (name := pod["metadata"]["name"]).startswith(prefix))


def _exit(ns, code, index=None):
    """It ended long ago, so no back-off is left."""
    ended = {"name": "app", "state": {"terminated": {"exitCode": code, "finishedAt": "2020-01-01T00:00:00Z"}}}
    name = _active(ns, "" if index is None else f"work-{index}-")
    ns.report(name, "Failed" if code else "Succeeded", containerStatuses=[ended])


def job_adopts_pods_and_counts_the_finished_ones(ns):
    for name in ("running", "done"):
        ns.create(with_metadata(manifests.pod(name, restartPolicy="Never", **BY_HAND), labels={"app": "work"}))
    ns.report("done", "Succeeded")
    yield
    ns.create(_job(manualSelector=True, selector={"matchLabels": {"app": "work"}}, completions=2))
    yield
    ns.patch("Pod", "running", {"metadata": {"ownerReferences": None}})
    yield
    _exit(ns, 0)
    yield


def work_queue_starts_nothing_after_its_first_success(ns):
    ns.create(_job(parallelism=3))
    yield
    for code in (1, 0, 1, 0):
        _exit(ns, code)
        yield


def job_follows_its_parallelism_down_to_zero(ns):
    ns.create(_job(parallelism=3, backoffLimit=0))
    yield
    for parallelism in (1, 0, 2):
        ns.patch("Job", "work", {"spec": {"parallelism": parallelism}})
        yield


def job_takes_the_first_rule_that_matches(ns):
    def rule(action, *codes):
        return {"action": action, "onExitCodes": {"operator": "In", "values": codes, "containerName": "app"}}

    ns.create(_job(podFailurePolicy={"rules": [rule("Ignore", 2), rule("Count", 2, 3), rule("FailJob", 3, 4)]}))
    yield
    for code in (2, 3, 9, 4):
        _exit(ns, code)
        yield


def overall_limit_ends_a_job_before_its_indexes_do(ns):
    ns.create(_job(**INDEXED, completions=3, parallelism=3, backoffLimitPerIndex=1, backoffLimit=1))
    yield
    for index in (0, 1):
        _exit(ns, 1, index)
        yield


def failed_index_outweighs_a_success_policy(ns):
    policy = {"rules": [{"succeededCount": 1}]}
    ns.create(_job(**INDEXED, completions=2, parallelism=2, backoffLimitPerIndex=0, successPolicy=policy))
    yield
    for index, code in ((0, 1), (1, 0)):
        _exit(ns, code, index)
        yield


def index_runs_again_after_it_was_scaled_away(ns):
    def resize(size):
        ns.patch("Job", "work", {"spec": {"completions": size, "parallelism": size}})

    ns.create(_job(**INDEXED, completions=3, parallelism=3))
    yield
    _exit(ns, 0, 2)
    yield
    for size in (2, 3, 0):
        resize(size)
        yield


def job_fails_only_once_its_pods_have_stopped(ns):
    ns.create(_job(SLOW_TO_STOP, activeDeadlineSeconds=3600))
    yield 1
    ns.patch("Job", "work", {"spec": {"activeDeadlineSeconds": 1}})
    yield 1
    ns.delete("Pod", _active(ns), gracePeriodSeconds=0)
    yield


def job_completes_only_once_its_pods_have_stopped(ns):
    ns.create(_job(SLOW_TO_STOP, **INDEXED, completions=1, parallelism=1))
    yield
    ns.patch("Job", "work", {"spec": {"completions": 0, "parallelism": 0}})
    yield
    ns.patch("Pod", _active(ns), {"metadata": {"annotations": steering(stop_after="0s")}})
    yield


def replacement_policy_decides_when_a_terminating_pod_counts(ns):
    for policy in ("Failed", "TerminatingOrFailed"):
        ns.create(with_metadata(_job(SLOW_TO_STOP, podReplacementPolicy=policy), name=policy.lower()))
    yield
    doomed = ns.names("Pod")
    for name in doomed:
        ns.delete("Pod", name)
    yield 11
    for name in doomed:
        ns.patch("Pod", name, {"metadata": {"annotations": steering(stop_after="0s")}})
    yield 11


def pods_lose_their_finalizer_however_their_job_goes(ns):
    policies = ("Orphan", "Background", "Foreground")
    for policy in policies:
        ns.create(job(policy.lower(), steering(run_for="24h")))
    ns.create(with_metadata(job("held", steering(run_for="24h")), finalizers=HOLD))
    yield
    for policy in policies:
        ns.delete("Job", policy.lower(), policy)
    ns.delete("Job", "held")
    yield


def pod_of_a_foreign_job_keeps_the_finalizer(ns):
    foreign = ns.create(_job(managedBy="example.com/queue", suspend=True))
    pod = owned(manifests.pod("theirs", **BY_HAND), foreign, controller=True)
    ns.create(with_metadata(pod, finalizers=["batch.kubernetes.io/job-tracking"]))
    ns.report("theirs", "Succeeded")
    yield
    ns.delete("Job", "work")
    yield


def job_reports_what_its_quota_allows(ns):
    ns.create(quota(pods="1"))
    yield
    ns.create(_job(parallelism=2))
    yield


def suspended_job_keeps_its_counts_and_takes_a_node_selector(ns):
    ns.create(_job(completions=3, suspend=True))
    yield
    ns.patch("Job", "work", {"spec": {"suspend": False, "template": {"spec": {"nodeSelector": {"disk": "ssd"}}}}})
    yield
    for code in (0, 1):
        _exit(ns, code)
        yield
    ns.patch("Job", "work", {"spec": {"suspend": True}})
    yield


def restarts_end_a_job(ns):
    ns.create(_job(template("work", restartPolicy="OnFailure", **BY_HAND), backoffLimit=2))
    yield
    for count in (1, 2):
        ns.report(_active(ns), containerStatuses=[{"name": "app", "restartCount": count}])
        yield


def cron_job_counts_a_job_that_was_started_by_hand(ns):
    owner = ns.create(cron_job("nightly", "@yearly", concurrencyPolicy="Forbid", successfulJobsHistoryLimit=1))
    yield
    ns.create(owned(_job(), owner, controller=True))
    yield
    _exit(ns, 0)
    yield
    ns.delete("CronJob", "nightly", "Foreground")
    yield


def cron_job_forgets_a_deleted_job(ns):
    ns.create(cron_job("yearly", "@yearly", steering(run_for="24h")))
    ns.patch("CronJob", "yearly", {"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}}, "status")
    yield
    ns.delete("Job", *ns.names("Job"))
    yield
