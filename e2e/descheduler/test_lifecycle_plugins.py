"""The plugins that judge a pod by its age and status."""

import pytest

from e2e.descheduler import staging
from e2e.descheduler.staging import nodes, pod, policy

pytestmark = staging.still_cluster


def container(group="containerStatuses", restarts=0, **state):
    return {group: [{"name": "app", "image": "app:1", "restartCount": restarts, "state": state}]}


def ended(reason, code, group="containerStatuses"):
    return container(group, terminated={"reason": reason, "exitCode": code})


FAILED = {"phase": "Failed"}
UNREADY = {"type": "Ready", "status": "False", "reason": "ContainersNotReady", "lastTransitionTime": staging.ago(900)}
ASSORTED = [
    *nodes(),
    pod("running", labels={"tier": "front"}),
    pod("other/running"),
    pod("unready", status={"conditions": [UNREADY]}),
    pod("pulling", status={"phase": "Pending"} | container(waiting={"reason": "ImagePullBackOff"})),
    pod("debugged", status=ended("OOMKilled", 137, "ephemeralContainerStatuses")),
    pod("done", owner="Job/report", status={"phase": "Succeeded"} | ended("Completed", 0)),
    pod("killed", owner="Job/report", status=FAILED | ended("OOMKilled", 137)),
    pod("init-killed", status=FAILED | ended("OOMKilled", 137, "initContainerStatuses")),
    pod("misplaced", status=FAILED | {"reason": "NodeAffinity"}),
    pod("just-failed", age=600, status=FAILED),
]
RUNNING = {"states": ["Running"]}


@pytest.mark.parametrize(
    ("arguments", "evicted"),
    [
        ({"states": ["Pending", "Succeeded"]}, {"pulling", "done"}),
        ({"states": ["ImagePullBackOff", "NodeAffinity"]}, {"pulling", "misplaced"}),
        ({"states": ["OOMKilled"]}, {"killed"}),
        ({"states": ["OOMKilled"], "includingInitContainers": True}, {"killed", "init-killed"}),
        ({"states": ["OOMKilled"], "includingEphemeralContainers": True}, {"killed", "debugged"}),
        ({"states": ["Failed"], "maxPodLifeTimeSeconds": 3600}, {"killed", "init-killed", "misplaced"}),
        ({"exitCodes": [0, 137]}, {"done", "killed"}),
        ({"exitCodes": [137], "includingInitContainers": True}, {"killed", "init-killed"}),
        ({"maxPodLifeTimeSeconds": 1, "ownerKinds": {"include": ["Job"]}}, {"done", "killed"}),
        ({"states": ["Succeeded", "Pending"], "ownerKinds": {"exclude": ["Job"]}}, {"pulling"}),
        ({"conditions": [{"type": "Ready", "status": "False", "minTimeSinceLastTransitionSeconds": 600}]}, {"unready"}),
        ({"conditions": [{"type": "Ready", "minTimeSinceLastTransitionSeconds": 86400}]}, set()),
        ({"conditions": [{"type": "Ready", "reason": "Other"}, {"status": "True"}]}, set()),
        (RUNNING | {"namespaces": {"include": ["other"]}}, {"other/running"}),
        (RUNNING | {"namespaces": {"exclude": ["other"]}}, {"running", "unready", "debugged"}),
        (RUNNING | {"labelSelector": {"matchLabels": {"tier": "front"}}}, {"running"}),
    ],
)
def test_pod_life_time_takes_the_pods_that_meet_every_criterion(deschedule, arguments, evicted):
    assert set(deschedule(ASSORTED, policy("PodLifeTime", arguments)).evicted) == evicted


def test_pod_life_time_takes_the_oldest_first_across_nodes(deschedule):
    pods = [pod("old", age=2000), pod("oldest", "b", age=4000), pod("older", age=3000), pod("young", "b", age=10)]
    run = deschedule([*nodes(), *pods], policy("PodLifeTime", {"maxPodLifeTimeSeconds": 1000}))
    assert run.evicted == ["oldest", "older", "old"]


@pytest.mark.parametrize(
    ("arguments", "evicted"),
    [
        (None, {"killed", "init-killed", "misplaced"}),
        ({"minPodLifetimeSeconds": 0}, {"killed", "init-killed", "misplaced", "just-failed"}),
        ({"excludeOwnerKinds": ["Job"]}, {"init-killed", "misplaced"}),
        ({"reasons": ["NodeAffinity", "OOMKilled"]}, {"killed", "misplaced"}),
        ({"reasons": ["OOMKilled"], "includingInitContainers": True}, {"killed", "init-killed"}),
        ({"exitCodes": [137]}, {"killed"}),
        ({"exitCodes": [1], "reasons": ["OOMKilled"]}, set()),
    ],
)
def test_failed_pods_go_after_an_hour_unless_the_arguments_say_otherwise(deschedule, arguments, evicted):
    assert set(deschedule(ASSORTED, policy("RemoveFailedPods", arguments)).evicted) == evicted


RESTARTING = [
    *nodes(),
    pod("at", status=container(restarts=10)),
    pod("below", status=container(restarts=9)),
    pod("crashing", status={"phase": "Pending"} | container(restarts=20, waiting={"reason": "CrashLoopBackOff"})),
    pod("summed", status=container(restarts=6) | container("initContainerStatuses", restarts=6)),
]


@pytest.mark.parametrize(
    ("arguments", "evicted"),
    [
        ({}, ["crashing", "at"]),
        ({"includingInitContainers": True}, ["crashing", "summed", "at"]),
        ({"states": ["CrashLoopBackOff"]}, ["crashing"]),
        ({"states": ["Running"]}, ["at"]),
    ],
)
def test_pods_at_the_restart_threshold_go_with_the_most_restarts_first(deschedule, arguments, evicted):
    chosen = policy("RemovePodsHavingTooManyRestarts", {"podRestartThreshold": 10} | arguments)
    assert deschedule(RESTARTING, chosen).evicted == evicted
