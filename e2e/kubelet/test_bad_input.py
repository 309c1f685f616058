"""Annotations and configurations that cannot be read."""

import pytest

from e2e.kubelet.stage import NODE, condition, state

MEMORY = "memory.available"


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ("evictionHard: {}", "is ignored: it must be a JSON object"),
        ("[]", "is ignored: it must be a JSON object"),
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
def test_a_bad_configuration_is_reported_by_field_and_stops_no_node(stage, config, complaint):
    assert condition(stage.add_node(config), "Ready")[0] == "True"
    ((kind, message),) = stage.told(NODE, "InvalidAnnotation")
    assert (kind, "fakecp.test/kubelet-config" in message) == ("Warning", True)
    assert complaint in message
    assert state(stage.run("here")) == state(stage.run("there", nodeName="worker-0")) == "running"


def test_a_configuration_saved_on_windows_is_read_and_shown_at_configz(stage):
    stage.add_node('\ufeff{\r\n  "kind": "KubeletConfiguration",\r\n  "maxPods": 7\r\n}\r\n')
    in_force = stage.cluster.request("GET", f"/api/v1/nodes/{NODE}/proxy/configz")["kubeletconfig"]
    assert (in_force["maxPods"], in_force["evictionHard"][MEMORY]) == (7, "100Mi")
    assert stage.events(NODE, "InvalidAnnotation") == []


def test_each_unreadable_annotation_of_a_pod_is_named_once_and_ignored(node):
    bad = {"memory-usage": "lots", "cpu-usage": "-1", "run-for": "5", "exit-code": "256", "ready": "yes"}
    bad |= {"exec": '{"ls": 1}', "logs.absent": "text", "volume-usage": "1Gi", "memory-use": "1Gi"}
    node.run("web", steer=bad)
    assert condition(node.steer("web", {"logs": "fine"}), "Ready") == ("True",)
    events = node.events("web", "InvalidAnnotation")
    assert sorted(event["message"].split()[1] for event in events) == sorted(f"fakecp.test/{name}" for name in bad)
    assert {(event["type"], event["count"]) for event in events} == {("Warning", 1)}
