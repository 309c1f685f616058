"""Containers that crash, run out of memory or cannot start."""

from datetime import datetime

import pytest

from e2e import manifests
from e2e.kubelet.stage import condition, container, container_status, mounting, state

LIMITED = container(limits={"memory": "100Mi"})
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "conf"}, "stringData": {"key": "value"}}
CONFIG_MAP = manifests.config_map("conf", key="value")


def waiting(pod):
    return container_status(pod)["state"]["waiting"]


def test_a_container_that_dies_after_5_seconds_starts_at_growing_intervals(node):
    def seconds(text):
        return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()

    born = seconds(node.run("web", steer={"run-for": "5s", "exit-code": "1"})["status"]["startTime"])
    now = 0
    for restarts, start in enumerate((0, 5, 20, 45, 90, 175, 340, 645, 950)):
        node.wait(start - now)
        now, status = start, container_status(node.pod("web"))
        assert (seconds(status["state"]["running"]["startedAt"]) - born, status["restartCount"]) == (start, restarts)


def test_the_back_off_is_reported_in_upstreams_words(node):
    pod = node.run("web", steer={"run-for": "0s", "exit-code": "2"})
    who = f"web_default({pod['metadata']['uid']})"
    for delay, text in ((10, "10s"), (20, "20s"), (40, "40s"), (80, "1m20s"), (160, "2m40s"), (300, "5m0s")):
        message = f"back-off {text} restarting failed container=app pod={who}"
        assert waiting(node.pod("web")) == {"reason": "CrashLoopBackOff", "message": message}
        node.wait(delay)
    status = container_status(pod)
    assert (pod["status"]["phase"], status["ready"], status["restartCount"]) == ("Running", False, 1)
    assert status["lastState"]["terminated"]["exitCode"] == 2
    assert node.told("web", "BackOff") == [("Warning", f"Back-off restarting failed container app in pod {who}")]


@pytest.mark.parametrize(("uptime", "after"), [(600, "CrashLoopBackOff"), (601, "running")])
def test_ten_good_minutes_make_the_next_exit_a_first_one(node, uptime, after):
    node.run("web")
    once = node.steer("web", {"exit-now": "1"})
    assert (state(once), "annotations" in once["metadata"]) == ("running", False)
    node.wait(uptime)
    assert state(node.steer("web", {"exit-now": "1"})) == after


def test_a_container_above_its_memory_limit_is_killed_but_not_evicted(node):
    assert state(node.run("web", LIMITED, restartPolicy="Never", steer={"memory-usage": "100Mi"})) == "running"
    pod = node.steer("web", {"memory-usage": "101Mi"})
    assert (pod["status"]["phase"], state(pod)) == ("Failed", (137, "OOMKilled"))
    assert ("reason" in pod["status"], condition(pod, "DisruptionTarget")) == (False, ())


def test_an_oom_kill_follows_the_restart_policy_and_spares_the_other_containers(node):
    pod = node.run("web", LIMITED, container("other"), steer={"memory-usage.app": "1Gi"})
    assert (state(pod), state(pod, "other")) == ("CrashLoopBackOff", "running")
    assert container_status(pod)["lastState"]["terminated"]["reason"] == "OOMKilled"
    node.steer("web", {"memory-usage.app": None})
    node.wait(10)
    assert condition(node.pod("web"), "Ready") == ("True",)


def test_above_a_pod_level_limit_the_largest_container_is_killed(node):
    spec = {"resources": {"limits": {"memory": "1Gi"}}, "restartPolicy": "Never"}
    pod = node.run(
        "web", container("a"), container("b"), steer={"memory-usage.a": "500Mi", "memory-usage.b": "600Mi"}, **spec
    )
    assert (state(pod, "a"), state(pod, "b")) == ("running", (137, "OOMKilled"))


def test_windows_has_no_oom_kill(stage):
    stage.add_node(labels={"kubernetes.io/os": "windows"})
    assert state(stage.run("web", LIMITED, steer={"memory-usage": "1Gi"})) == "running"


def test_an_image_that_cannot_be_pulled_backs_off_until_it_can(node):
    pod = node.run("web", steer={"image-pull-error": "not found"})
    assert (pod["status"]["phase"], waiting(pod)) == ("Pending", {"reason": "ErrImagePull", "message": "not found"})
    assert ("Warning", 'Failed to pull image "app:1": not found') in node.told("web", "Failed")
    node.wait(10)
    message = 'Back-off pulling image "app:1": ErrImagePull: not found'
    assert waiting(node.pod("web")) == {"reason": "ImagePullBackOff", "message": message}
    assert state(node.steer("web", {"image-pull-error": None})) == "running"
    never = container() | {"imagePullPolicy": "Never"}
    assert state(node.run("offline", never, steer={"image-pull-error": "absent"})) == "ErrImageNeverPull"


@pytest.mark.parametrize(
    ("volume", "source", "cause"),
    [
        ({"configMap": {"name": "conf"}}, CONFIG_MAP, 'configmap "conf" not found'),
        ({"secret": {"secretName": "conf"}}, SECRET, 'secret "conf" not found'),
        ({"projected": {"sources": [{"secret": {"name": "conf"}}]}}, SECRET, 'secret "conf" not found'),
    ],
)
def test_a_pod_waits_for_the_source_of_a_volume(node, volume, source, cause):
    pod = node.run("web", mounting("v"), volumes=[{"name": "v"} | volume])
    assert (state(pod), condition(pod, "PodReadyToStartContainers")) == ("ContainerCreating", ("False",))
    assert "podIP" not in pod["status"]
    assert node.told("web", "FailedMount") == [("Warning", f'MountVolume.SetUp failed for volume "v" : {cause}')]
    node.cluster.apply(source)
    assert state(node.pod("web")) == "running"


def test_a_container_waits_for_a_variables_source_and_then_for_its_key(node):
    reference = {"name": "conf", "key": "key"}
    pod = node.run("web", container() | {"env": [{"name": "A", "valueFrom": {"configMapKeyRef": reference}}]})
    assert waiting(pod) == {"reason": "CreateContainerConfigError", "message": 'configmap "conf" not found'}
    node.cluster.apply(manifests.config_map("conf", other="value"))
    assert waiting(node.pod("web"))["message"] == "couldn't find key key in ConfigMap default/conf"
    node.cluster.apply(CONFIG_MAP)
    assert state(node.pod("web")) == "running"


def test_nothing_waits_for_an_optional_source(node):
    optional = {"name": "conf", "optional": True}
    app = container() | {"envFrom": [{"secretRef": optional}]}
    assert state(node.run("web", app, volumes=[{"name": "v", "configMap": optional}])) == "running"


def test_root_is_refused_where_the_pod_forbids_it(node):
    pod = node.run("web", securityContext={"runAsNonRoot": True, "runAsUser": 0})
    assert waiting(pod)["message"].startswith("container's runAsUser breaks non-root policy")
