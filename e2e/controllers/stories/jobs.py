from e2e.controllers.objects import cron_job, job, steering

ENDLESS = steering(run_for="24h")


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


def job_ignores_an_eviction_by_its_policy(ns):
    policy = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}
    ns.create(job("work", ENDLESS, backoffLimit=0, podFailurePolicy=policy))
    yield
    ns.evict(ns.names("Pod")[0])
    yield 11


def job_counts_a_deleted_pod_as_failed(ns):
    ns.create(job("work", ENDLESS, backoffLimit=0))
    yield
    ns.delete("Pod", ns.names("Pod")[0])
    yield 1


def indexed_job_is_resized(ns):
    ns.create(job("work", ENDLESS, completionMode="Indexed", completions=3, parallelism=3))
    yield
    ns.patch("Job", "work", {"spec": {"completions": 1, "parallelism": 1}})
    yield


def job_releases_a_relabelled_pod(ns):
    ns.create(job("work", ENDLESS))
    yield
    ns.patch("Pod", ns.names("Pod")[0], {"metadata": {"labels": None}})
    yield


def _end(ns, index, code):
    (name,) = (name for name in ns.names("Pod") if name.startswith(f"work-{index}-"))
    ns.patch("Pod", name, {"metadata": {"annotations": steering(run_for="1s", exit_code=code)}})


def job_gives_up_indexes_until_they_are_too_many(ns):
    policy = {"rules": [{"action": "FailIndex", "onExitCodes": {"operator": "NotIn", "values": [1]}}]}
    limits = {"backoffLimitPerIndex": 3, "maxFailedIndexes": 1, "podFailurePolicy": policy}
    ns.create(job("work", ENDLESS, completionMode="Indexed", completions=4, parallelism=4, **limits))
    yield
    for index, code in ((0, 42), (1, 0), (2, 42)):
        _end(ns, index, code)
        yield 2


def job_succeeds_by_a_count_of_indexes(ns):
    policy = {"rules": [{"succeededIndexes": "0"}, {"succeededIndexes": "1-2", "succeededCount": 1}]}
    ns.create(job("work", ENDLESS, completionMode="Indexed", completions=3, parallelism=3, successPolicy=policy))
    ns.create(job("all", completionMode="Indexed", completions=2, successPolicy={"rules": [{"succeededCount": 2}]}))
    yield 5
    _end(ns, 2, 0)
    yield 2


def cron_jobs_heed_suspension_and_the_run_before(ns):
    def patch_all(*patch):
        for name in ns.names("CronJob"):
            ns.patch("CronJob", name, *patch)

    ns.create(cron_job("asleep", "@yearly", ENDLESS, suspend=True))
    for policy in ("Allow", "Forbid", "Replace"):
        ns.create(cron_job(policy.lower(), "@yearly", ENDLESS, concurrencyPolicy=policy))
    patch_all({"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}}, "status")
    yield
    patch_all({"spec": {"schedule": "1 0 1 1 *"}})
    yield
    patch_all({"metadata": {"labels": {"touched": "yes"}}})
    yield 1
