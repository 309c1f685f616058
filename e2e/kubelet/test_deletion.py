"""Graceful deletion."""

from datetime import timedelta

import pytest
from kubernetes import client, watch

from e2e.kubelet.stage import container, sidecar, state

HELD = {"metadata": {"finalizers": ["example.com/hold"]}}


@pytest.fixture
def core(node):
    return client.CoreV1Api(node.cluster.api_client)


def test_watchers_see_the_timestamp_then_the_last_phase_then_the_deletion(node, core):
    version = node.run("web")["metadata"]["resourceVersion"]
    node.cluster.delete("pod/web")
    seen = []
    for event in watch.Watch().stream(
        core.list_namespaced_pod, "default", resource_version=version, timeout_seconds=30
    ):
        seen.append(
            (event["type"], event["object"].status.phase, event["object"].metadata.deletion_grace_period_seconds)
        )
        if event["type"] == "DELETED":
            break
    assert seen[:2] == [("MODIFIED", "Running", 30), ("MODIFIED", "Succeeded", 30)]
    assert seen[-1] == ("DELETED", "Succeeded", 0)


@pytest.mark.parametrize(("asked", "seconds"), [(None, 45), (10, 10), (-5, 1)])
def test_a_container_that_ignores_the_signal_is_killed_at_the_deadline(node, core, asked, seconds):
    node.run("web", steer={"stop-after": "1h"}, terminationGracePeriodSeconds=45)
    node.cluster.patch("pod/web", HELD)
    deadline = core.delete_namespaced_pod("web", "default", grace_period_seconds=asked).metadata.deletion_timestamp
    assert deadline == node.cluster.clock.now().replace(microsecond=0) + timedelta(seconds=seconds)
    node.wait(seconds - 1)
    assert state(node.pod("web")) == "running"
    node.wait(1)
    assert (node.pod("web")["status"]["phase"], state(node.pod("web"))) == ("Failed", (137, "Error"))
    node.cluster.patch("pod/web", {"metadata": {"finalizers": None}})
    assert node.names() == []


def test_a_later_delete_only_shortens_the_grace_period(node, core):
    node.run("web", steer={"stop-after": "1h"})
    asked = [core.delete_namespaced_pod("web", "default", grace_period_seconds=each) for each in (20, 60, 5)]
    assert [pod.metadata.deletion_grace_period_seconds for pod in asked] == [20, 20, 5]
    node.wait(5)
    assert node.names() == []


def test_sidecars_stop_after_the_containers(node):
    node.run("web", initContainers=[sidecar()], steer={"stop-after": "5s", "stop-after.side": "5s"})
    node.cluster.delete("pod/web")
    node.wait(9)
    assert (state(node.pod("web")), state(node.pod("web"), "side")) == ((0, "Completed"), "running")
    node.wait(1)
    assert node.names() == []


def test_without_its_kubelet_only_unbound_and_finished_pods_go(node):
    node.run("running")
    node.run("finished", restartPolicy="Never", steer={"run-for": "0s"})
    node.run("unbound", container(cpu="99"), nodeName="")
    node.steer_node({"kubelet": "off"})
    for name in node.names():
        node.cluster.delete(f"pod/{name}")
    node.wait(40)
    assert node.names() == ["running"]
    node.steer_node({"kubelet": None})
    assert node.names() == []


def test_a_pod_that_never_started_ends_failed(node):
    node.run("web", steer={"image-pull-error": "not found"})
    node.cluster.patch("pod/web", HELD)
    node.cluster.delete("pod/web")
    assert (node.pod("web")["status"]["phase"], state(node.pod("web"))) == ("Failed", (137, "ContainerStatusUnknown"))
