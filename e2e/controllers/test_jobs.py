import pytest

from e2e.controllers.objects import job, steering

ENDLESS = steering(run_for="24h")


def test_failed_pods_are_retried_ever_more_slowly_up_to_the_limit(fake_cluster, default):
    default.create(job("work", steering(exit_code=1), backoffLimit=2))
    counts = []
    for seconds in (10, 1, 20, 1):
        fake_cluster.clock.advance(seconds)
        counts.append(len(default.list("Pod")))
    assert counts == [1, 2, 2, 3]
    fake_cluster.clock.advance(seconds=1)
    assert default.conditions("Job", "work")["Failed"] == ("True", "BackoffLimitExceeded")
    assert default.get("Job", "work")["status"]["failed"] == 3


def test_restarts_count_against_the_back_off_limit(fake_cluster, default):
    default.create(job("work", steering(exit_code=1), restart="OnFailure", backoffLimit=2))
    fake_cluster.clock.advance(minutes=2)
    assert default.conditions("Job", "work")["Failed"] == ("True", "BackoffLimitExceeded")
    assert default.names("Pod") == []


def test_a_deleted_pod_counts_as_failed_and_is_replaced(fake_cluster, default):
    default.create(job("work", ENDLESS))
    (first,) = default.names("Pod")
    default.delete("Pod", first)
    fake_cluster.clock.advance(seconds=10)
    status = default.get("Job", "work")["status"]
    assert (status["failed"], status["active"]) == (1, 1)
    assert first not in default.names("Pod")


def test_an_eviction_that_the_failure_policy_ignores_costs_nothing(fake_cluster, default):
    policy = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}
    default.create(job("work", ENDLESS, backoffLimit=0, podFailurePolicy=policy))
    (pod,) = default.list("Pod")
    fake_cluster.kubectl("taint", "node", pod["spec"]["nodeName"], "broken=yes:NoExecute")
    fake_cluster.clock.advance(seconds=10)
    status = default.get("Job", "work")["status"]
    assert (status.get("failed"), status["active"]) == (None, 1)
    assert default.names("Pod") != [pod["metadata"]["name"]]


def test_a_pod_that_is_stopped_at_work_does_not_complete_its_job(default):
    rule = {"action": "FailJob", "onExitCodes": {"operator": "In", "values": [143]}}
    default.create(job("work", ENDLESS, podFailurePolicy={"rules": [rule]}))
    default.delete("Pod", default.names("Pod")[0])
    assert default.conditions("Job", "work")["Failed"] == ("True", "PodFailurePolicy")


def test_too_many_failed_indexes_end_the_job_early(fake_cluster, default):
    rule = {"action": "FailIndex", "onExitCodes": {"operator": "NotIn", "values": [1]}}
    per_index = {"completionMode": "Indexed", "completions": 9, "backoffLimitPerIndex": 5, "maxFailedIndexes": 2}
    default.create(job("work", steering(exit_code=7), podFailurePolicy={"rules": [rule]}, **per_index))
    fake_cluster.clock.advance(seconds=5)
    assert default.conditions("Job", "work")["Failed"] == ("True", "MaxFailedIndexesExceeded")
    assert default.get("Job", "work")["status"]["failedIndexes"] == "0-2"


def test_an_indexed_job_drops_the_indexes_that_it_is_scaled_out_of(default):
    default.create(job("work", ENDLESS, completionMode="Indexed", completions=3, parallelism=3))
    default.patch("Job", "work", {"spec": {"completions": 2, "parallelism": 2}})
    assert [pod["spec"]["hostname"] for pod in default.list("Pod")] == ["work-0", "work-1"]
    assert "failed" not in default.get("Job", "work")["status"]


def test_the_deadline_starts_over_when_a_job_is_resumed(fake_cluster, default):
    default.create(job("work", ENDLESS, activeDeadlineSeconds=60))
    default.patch("Job", "work", {"spec": {"suspend": True}})
    fake_cluster.clock.advance(hours=1)
    default.patch("Job", "work", {"spec": {"suspend": False}})
    fake_cluster.clock.advance(seconds=59)
    assert "Failed" not in default.conditions("Job", "work")
    fake_cluster.clock.advance(seconds=1)
    assert default.conditions("Job", "work")["Failed"] == ("True", "DeadlineExceeded")


def test_a_finished_job_and_its_pod_go_when_the_ttl_ends(fake_cluster, default):
    default.create(job("backup", ttlSecondsAfterFinished=3600))
    fake_cluster.clock.advance(seconds=3600)
    assert default.names("Job") == ["backup"]
    fake_cluster.clock.advance(seconds=1)
    assert default.names("Job") == default.names("Pod") == []


def test_an_orphaned_pod_loses_the_tracking_finalizer(default):
    default.create(job("work", ENDLESS))
    default.delete("Job", "work", "Orphan")
    (pod,) = default.list("Pod")
    assert pod["metadata"].keys().isdisjoint({"finalizers", "ownerReferences"})


def test_a_job_adopts_its_pod_again(default):
    made = default.create(job("work", steering(run_for="1h")))
    (name,) = default.names("Pod")
    default.patch("Pod", name, {"metadata": {"ownerReferences": None}})
    (pod,) = default.list("Pod")
    assert [owner["uid"] for owner in pod["metadata"]["ownerReferences"]] == [made["metadata"]["uid"]]
    assert pod["metadata"]["finalizers"] == ["batch.kubernetes.io/job-tracking"]


@pytest.mark.parametrize("size", range(2, 13))
def test_the_pods_that_a_success_policy_stops_are_no_failures(fake_cluster, default, size):
    """At some sizes the kubelet has its turn just as the controller releases a pod."""
    indexed = {"completionMode": "Indexed", "completions": size, "parallelism": size}
    default.create(job("team", steering(run_for="24h"), successPolicy={"rules": [{"succeededCount": 1}]}, **indexed))
    default.patch("Pod", default.names("Pod")[0], {"metadata": {"annotations": steering(run_for="1s")}})
    fake_cluster.clock.advance(seconds=1)
    status = default.get("Job", "team")["status"]
    assert (status["succeeded"], status.get("failed", 0), "completionTime" in status) == (1, 0, True)
