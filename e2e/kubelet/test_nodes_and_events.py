"""What nodes and events look like, and how fast the nodes of a zone are emptied."""

from e2e.controllers.objects import workload
from e2e.kubelet.stage import container


def add_zone(stage, zone, size, down):
    for index in range(size):
        stage.cluster.add_node(f"{zone}{index}", labels={"topology.kubernetes.io/zone": zone})
    for index in range(down):
        stage.cluster.patch(f"node/{zone}{index}", {"metadata": {"annotations": {"fakecp.test/not-ready": "down"}}})


def evicting(stage):
    nodes = stage.cluster.list("nodes")
    return [
        n["metadata"]["name"] for n in nodes if any(t["effect"] == "NoExecute" for t in n["spec"].get("taints", ()))
    ]


def test_a_zone_loses_one_node_every_ten_seconds_if_it_is_wholly_down(stage):
    add_zone(stage, "a", 3, down=2)
    add_zone(stage, "b", 3, down=3)
    stage.wait(seconds=14)
    assert evicting(stage) == ["a0", "b0"]
    stage.wait(seconds=11)
    assert evicting(stage) == ["a0", "a1", "b0", "b1", "b2"]


def test_a_small_zone_that_is_mostly_down_loses_none_until_it_is_healthier(stage):
    add_zone(stage, "a", 5, down=3)
    stage.wait(hours=1)
    assert evicting(stage) == []
    stage.cluster.add_node("new", labels={"topology.kubernetes.io/zone": "a"})
    assert evicting(stage) == ["a0"]


def test_a_large_zone_that_is_mostly_down_loses_one_every_hundred_seconds(stage):
    add_zone(stage, "a", 51, down=29)
    stage.wait(seconds=104)
    assert evicting(stage) == ["a0"]
    stage.wait(seconds=1)
    assert evicting(stage) == ["a0", "a1"]


def test_when_the_last_node_fails_no_pod_is_evicted(stage):
    for each in stage.cluster.list("nodes"):
        stage.cluster.delete(f"node/{each['metadata']['name']}")
    add_zone(stage, "a", 2, down=1)
    stage.run("p", nodeName="a0", tolerations=[{"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 90}])
    stage.cluster.silence_node("a1")
    stage.wait(seconds=5)
    assert evicting(stage) == ["a0"]
    stage.wait(hours=1)
    assert (evicting(stage), "deletionTimestamp" in stage.pod("p")["metadata"]) == ([], False)


def test_a_node_gets_what_every_kubelet_sets(stage):
    node = stage.add_node(labels={"kubernetes.io/arch": "arm64"})
    assert node["metadata"]["labels"] == {
        "kubernetes.io/hostname": "node",
        **dict.fromkeys(("kubernetes.io/os", "beta.kubernetes.io/os"), "linux"),
        **dict.fromkeys(("kubernetes.io/arch", "beta.kubernetes.io/arch"), "arm64"),
    }
    assert node["metadata"]["annotations"] == {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
    assert node["status"]["daemonEndpoints"] == {"kubeletEndpoint": {"Port": 10250}}


def test_the_scheduler_writes_events_in_their_newer_form(node):
    scheduled = {"nodeName": None, "nodeSelector": {"kubernetes.io/hostname": "node"}}
    node.run("small", container(cpu="3"), **scheduled)
    node.run("large", container(cpu="3"), priority=10, **scheduled)
    events = [each for each in node.events(None) if each["reportingComponent"] == "default-scheduler"]
    assert {(each["reason"], each["action"], each.get("related", {}).get("name")) for each in events} == {
        ("Scheduled", "Binding", None),
        ("FailedScheduling", "Scheduling", None),
        ("Preempted", "Preempting", "large"),
    }
    for event in events:
        assert event["eventTime"]
        assert (event["firstTimestamp"], event["source"], event.get("count")) == (None, {}, None)


def test_from_the_tenth_on_similar_events_are_combined(node):
    node.cluster.apply(workload("ReplicaSet", "web", replicas=12))
    events = node.events("web", "SuccessfulCreate")
    assert [each["count"] for each in events] == [1] * 9 + [3]
    assert events[-1]["message"].startswith("(combined from similar events): Created pod: web-")
