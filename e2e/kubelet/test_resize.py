"""In-place resize."""

import pytest

from e2e.kubelet.stage import MI, NODE, STATIC, condition, container, container_status, guaranteed


def resize(stage, name="web", **resources):
    patch = {"spec": {"containers": [{"name": "app", "resources": resources}]}}
    path = f"/api/v1/namespaces/default/pods/{name}/resize"
    stage.cluster.request("PATCH", path, patch, content_type="application/strategic-merge-patch+json")
    stage.cluster.settle()
    return stage.pod(name)


@pytest.mark.parametrize(("policy", "restarts"), [("NotRequired", 0), ("RestartContainer", 1)])
def test_a_resize_that_fits_takes_effect(node, policy, restarts):
    node.run("web", container(cpu="1") | {"resizePolicy": [{"resourceName": "cpu", "restartPolicy": policy}]})
    status = container_status(resize(node, requests={"cpu": "2"}))
    assert (status["resources"], status["allocatedResources"]) == ({"requests": {"cpu": "2"}}, {"cpu": "2"})
    assert (status["restartCount"], node.runtime("web")["pod"]["cpu_shares"]) == (restarts, 2048)
    summary = '{"containers":[{"name":"app","resources":{"requests":{"cpu":"2"}}}],"generation":2}'
    assert node.told("web", "ResizeCompleted") == [("Normal", f"Pod resize completed: {summary}")]


def test_a_resize_is_deferred_until_there_is_room(node):
    node.run("web", container(cpu="1"))
    node.run("neighbour", container(cpu="3"))
    pod = resize(node, requests={"cpu": "2"})
    message = "Node didn't have enough resource: cpu, requested: 2000, used: 3000, capacity: 4000"
    assert condition(pod, "PodResizePending") == ("True", "Deferred", message)
    assert container_status(pod)["allocatedResources"] == {"cpu": "1"}
    node.cluster.delete("pod/neighbour")
    pod = node.pod("web")
    assert (condition(pod, "PodResizePending"), container_status(pod)["allocatedResources"]) == ((), {"cpu": "2"})


def test_an_infeasible_resize_takes_no_room_from_other_pods(node):
    node.run("web", container(cpu="1"))
    message = "Node didn't have enough capacity: cpu, requested: 5000, capacity: 4000"
    assert condition(resize(node, requests={"cpu": "5"}), "PodResizePending") == ("True", "Infeasible", message)
    neighbour = node.run("neighbour", container(cpu="3"), nodeName="", nodeSelector={"kubernetes.io/hostname": NODE})
    assert neighbour["status"]["phase"] == "Running"


@pytest.mark.parametrize(
    ("config", "labels", "cause"), [(STATIC, {}, 'policy "static"'), ({}, {"kubernetes.io/os": "windows"}, "Windows")]
)
def test_exclusive_cpus_and_windows_containers_cannot_be_resized(stage, config, labels, cause):
    stage.add_node(config, labels)
    stage.run("web", guaranteed("1"))
    _, reason, message = condition(resize(stage, requests={"cpu": "2"}, limits={"cpu": "2"}), "PodResizePending")
    assert (reason, message.endswith(cause)) == ("Infeasible", True)


def test_a_memory_limit_does_not_drop_below_what_is_in_use(node):
    node.run("web", container(memory="10Mi", limits={"memory": "1Gi"}), steer={"memory-usage": "500Mi"})
    assert condition(resize(node, limits={"memory": "100Mi"}), "PodResizeInProgress")[:2] == ("True", "Error")
    pod = node.steer("web", {"memory-usage": "50Mi"})
    assert (condition(pod, "PodResizeInProgress"), container_status(pod)["restartCount"]) == ((), 0)
    assert node.runtime("web")["pod"]["memory_limit_in_bytes"] == 100 * MI
