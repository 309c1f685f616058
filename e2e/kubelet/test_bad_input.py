"""Annotations and configurations that cannot be read."""

import pytest

from e2e import manifests
from e2e.kubelet.stage import NODE, condition, mounting, steering
from e2e.users import refused

MEMORY = "memory.available"


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("evictionHard: {}", "it must be a JSON object"),
        ("[]", "it must be a JSON object"),
        ({"evictionHard": "100Mi"}, "evictionHard"),
        ({"evictionHard": {"memory": "1Gi"}}, "evictionHard: unsupported eviction signal memory"),
        ({"evictionHard": {MEMORY: "lots"}}, f"evictionHard.{MEMORY}"),
        ({"evictionHard": {MEMORY: "120%"}}, f"evictionHard.{MEMORY}"),
        ({"evictionHard": {MEMORY: "0"}}, f"eviction threshold {MEMORY} must be positive"),
        ({"evictionSoft": {MEMORY: "1Gi"}}, f"grace period must be specified for the soft eviction threshold {MEMORY}"),
        ({"evictionMinimumReclaim": {MEMORY: "-1"}}, f"evictionMinimumReclaim.{MEMORY}"),
        ({"evictionPressureTransitionPeriod": "soon"}, "evictionPressureTransitionPeriod"),
        ({"kubeReserved": {"gpu": "1"}}, "kubeReserved"),
        ({"cpuManagerPolicy": "dynamic"}, "cpuManagerPolicy"),
        ({"cpuManagerPolicy": "static"}, "cpuManagerPolicy"),
        ({"reservedSystemCPUs": "0-9"}, "reservedSystemCPUs"),
        ({"sockets": 3}, "sockets"),
        ({"maxPods": -1}, "maxPods"),
        ({"topologyManagerPolicy": "restricted"}, "does not implement: topologyManagerPolicy"),
    ],
)
def test_a_bad_configuration_is_refused_by_field(stage, config, complaint):
    with refused(422, "metadata.annotations[fakecp.test/kubelet-config]", complaint):
        stage.add_node(config)


def test_a_configuration_saved_on_windows_is_read_and_shown_at_configz(stage):
    stage.add_node('\ufeff{\r\n  "kind": "KubeletConfiguration",\r\n  "maxPods": 7\r\n}\r\n')
    in_force = stage.cluster.request("GET", f"/api/v1/nodes/{NODE}/proxy/configz")["kubeletconfig"]
    assert (in_force["maxPods"], in_force["evictionHard"][MEMORY]) == (7, "100Mi")
    assert stage.events(NODE, "InvalidAnnotation") == []


UNREADABLE = {"memory-usage": "lots", "cpu-usage": "-1", "run-for": "5", "exit-code": "256", "ready": "yes"}
UNREADABLE |= {"exec": '{"ls": 1}', "logs.absent": "text", "volume-usage": "1Gi", "memory-use": "1Gi", "kubelet": "off"}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_annotation_that_would_stage_nothing_is_refused(node, name):
    with refused(422, f"metadata.annotations[fakecp.test/{name}]"):
        node.run("new", steer={name: UNREADABLE[name]})
    node.run("web")
    with refused(422, f"metadata.annotations[fakecp.test/{name}]"):
        node.steer("web", {name: UNREADABLE[name]})


def test_a_template_is_refused_with_the_nearest_name(fake_cluster):
    web = manifests.deployment("web")
    web["spec"]["template"]["metadata"]["annotations"] = steering({"memory-use": "1Gi"})
    with refused(422, "spec.template.metadata.annotations", "the nearest is fakecp.test/memory-usage"):
        fake_cluster.apply(web)
    nightly = {"schedule": "@daily", "jobTemplate": {"spec": {"template": web["spec"]["template"]}}}
    web["spec"]["template"]["spec"]["restartPolicy"] = "Never"
    with refused(422, "spec.jobTemplate.spec.template.metadata.annotations"):
        fake_cluster.apply({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "a"}, "spec": nightly})


def test_an_annotation_on_a_workload_is_sent_to_its_template(fake_cluster):
    web = manifests.deployment("web")
    web["metadata"]["annotations"] = steering({"memory-usage": "1Gi"})
    with refused(422, "it belongs in spec.template.metadata"):
        fake_cluster.apply(web)


def test_a_stored_pod_with_unreadable_annotations_runs_is_told_of_each_once_and_can_be_changed(node):
    node.cluster.load(manifests.pod("web", steering(UNREADABLE), nodeName=NODE))
    assert condition(node.steer("web", {"logs": "fine"}), "Ready") == ("True",)
    events = node.events("web", "InvalidAnnotation")
    assert sorted(event["message"].partition("Annotation ")[2].split()[0] for event in events) == sorted(
        steering(UNREADABLE)
    )
    assert {(event["type"], event["count"]) for event in events} == {("Warning", 1)}


def test_a_volume_that_no_container_mounts_is_not_waited_for(node):
    absent = [{"name": "v", "secret": {"secretName": "absent"}}]
    assert node.run("idle", volumes=absent)["status"]["phase"] == "Running"
    assert node.run("mounting", mounting("v"), volumes=absent)["status"]["phase"] == "Pending"
