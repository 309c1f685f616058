import pytest

from e2e.controllers.objects import cron_job, steering

SCHEDULED_AT = "batch.kubernetes.io/cronjob-scheduled-timestamp"


def test_a_job_starts_at_the_local_time_of_its_zone(fake_cluster, default):
    default.create(cron_job("report", "30 9 * * *", timeZone="Asia/Kolkata"))
    fake_cluster.clock.advance(days=1)
    (made,) = default.list("Job")
    assert made["metadata"]["creationTimestamp"].endswith("T04:00:00Z")
    assert made["metadata"]["annotations"][SCHEDULED_AT].endswith("T09:30:00+05:30")


@pytest.mark.parametrize(("policy", "made", "running"), [("Allow", 3, 3), ("Forbid", 1, 1), ("Replace", 3, 1)])
def test_overlapping_runs_follow_the_concurrency_policy(fake_cluster, default, policy, made, running):
    default.create(cron_job("slow", "* * * * *", steering(run_for="1h"), concurrencyPolicy=policy))
    fake_cluster.clock.advance(minutes=3)
    assert sum(message.startswith("Created job") for message in default.messages("SuccessfulCreate")) == made
    assert len(default.get("CronJob", "slow")["status"]["active"]) == len(default.names("Pod")) == running


@pytest.mark.parametrize(("exit_code", "kept"), [(0, 3), (1, 1)])
def test_only_the_latest_finished_jobs_are_kept(fake_cluster, default, exit_code, kept):
    default.create(cron_job("often", "@every 1m", steering(exit_code=exit_code)))
    fake_cluster.clock.advance(seconds=330)
    jobs = default.list("Job")
    assert len(jobs) == len(default.names("Pod")) == kept
    assert (
        jobs[-1]["metadata"]["annotations"][SCHEDULED_AT]
        == default.get("CronJob", "often")["status"]["lastScheduleTime"]
    )


@pytest.mark.parametrize(("deadline", "started"), [(None, 1), (10, 0)])
def test_a_resumed_cron_job_makes_up_for_one_run_unless_it_is_too_late(fake_cluster, default, deadline, started):
    default.create(cron_job("paused", "@every 1m", suspend=True, startingDeadlineSeconds=deadline))
    fake_cluster.clock.advance(seconds=30, hours=2)
    assert default.names("Job") == []
    default.patch("CronJob", "paused", {"spec": {"suspend": False}})
    assert len(default.names("Job")) == len(default.messages("TooManyMissedTimes")) == started


def test_a_date_that_never_comes_gets_a_warning(default):
    default.create(cron_job("never", "0 0 30 2 *"))
    assert len(default.messages("InvalidSchedule")) == 1


@pytest.mark.parametrize(("schedule", "wait"), [("@every 7m", 3), ("@every 20m", 5)])
def test_a_new_schedule_starts_nothing_before_its_own_next_time_or_the_old_ones(fake_cluster, default, schedule, wait):
    default.create(cron_job("report", "@every 30m"))
    fake_cluster.clock.advance(minutes=25)
    default.patch("CronJob", "report", {"spec": {"schedule": schedule}})
    fake_cluster.clock.advance(minutes=wait - 2)
    assert default.names("Job") == []
    fake_cluster.clock.advance(minutes=2)
    assert len(default.names("Job")) == 1
