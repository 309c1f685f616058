"""`fakecp why`: each component's decision, with its reason."""

import json
import subprocess
import sys

import pytest

import fakecp
from e2e import manifests


def pod_on(cluster, node):
    return next(pod["metadata"]["name"] for pod in cluster.list("pods") if pod["spec"]["nodeName"] == node)


def decision(story, component, action):
    (found,) = (each for each in story["decisions"] if (each["component"], each["action"]) == (component, action))
    return found


@pytest.mark.fake_cluster(preset="sno")
def test_it_tells_who_created_a_pod_and_what_each_plugin_changed(fake_cluster):
    allowed = manifests.namespace("system", {"workload.openshift.io/allowed": "management"})
    wish = {"target.workload.openshift.io/management": '{"effect": "PreferredDuringScheduling"}'}
    agent = manifests.pod("agent", wish, containers=[manifests.container(cpu="400m", memory="1Gi")])
    fake_cluster.apply([allowed, agent], namespace="system")
    admitted = decision(fake_cluster.why("pod/agent", namespace="system"), "admission", "admitted")
    assert admitted["summary"] == "admin created it."
    lines = "\n".join(admitted["lines"])
    assert "Priority set spec.priority to 0" in lines
    assert "removed spec.containers[0].resources.requests.cpu (400m)" in lines


@pytest.mark.fake_cluster(preset="kubernetes", nodes=100)
def test_it_groups_the_reasons_of_all_nodes_with_the_taint_or_the_amount_short(fake_cluster):
    fake_cluster.patch("node/worker-0", {"spec": {"unschedulable": True}})
    for name in ("worker-9", "worker-10"):
        fake_cluster.patch(
            f"node/{name}", {"spec": {"taints": [{"key": "for", "value": "gpu", "effect": "NoSchedule"}]}}
        )
    fake_cluster.apply(manifests.pod("small", nodeName="worker-99", containers=[manifests.container(cpu="500m")]))
    fake_cluster.apply(manifests.pod("big", containers=[manifests.container(cpu="6")]))
    story = fake_cluster.why("big")
    lines = [
        "96 nodes: Insufficient cpu (2 short): worker-1 to worker-8, worker-11 to worker-98",
        "1 node: Insufficient cpu (2.5 short): worker-99",
        "2 nodes: node(s) had untolerated taint(s) (for=gpu:NoSchedule): worker-9, worker-10",
        "1 node: node(s) were unschedulable: worker-0",
    ]
    assert decision(story, "scheduler", "unschedulable")["lines"] == lines
    assert all(line in story["text"] for line in lines)
    assert story["cause"].startswith(
        "pod default/big is not scheduled: no node fits: 97 Insufficient cpu (2 short, 2.5"
    )


def test_a_pressure_eviction_gives_its_rule_and_the_spared_pods_say_why_they_stayed(fake_cluster):
    high = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "high"}, "value": 1000}
    fake_cluster.apply(high)
    fake_cluster.clock.freeze()
    for name, usage in (("modest", "512Mi"), ("mild", "2Gi"), ("greedy", "3900Mi"), ("vip", "9900Mi")):
        spec = {"priorityClassName": "high"} if name == "vip" else {}
        spec |= {"nodeName": "worker-0", "containers": [manifests.container(memory="1Gi")]}
        fake_cluster.apply(manifests.pod(name, {"fakecp.test/memory-usage": usage}, **spec))
    fake_cluster.clock.advance(minutes=1)
    story = fake_cluster.why("pod/greedy")
    assert story["cause"] == (
        "pod default/greedy was evicted: The node was low on resource: memory. "
        "It was 2.8Gi over its request; vip is further over, but has a higher priority."
    )
    assert decision(story, "kubelet", "evicted")["lines"] == [
        "1. default/greedy: 2.8Gi over its request, priority 0",
        "2. default/mild: 1Gi over its request, priority 0",
        "3. default/vip: 8.7Gi over its request, priority 1000",
        "4. default/modest: 512Mi under its request, priority 0",
    ]
    spared = {name: decision(fake_cluster.why(name), "kubelet", "spared") for name in ("modest", "mild", "vip")}
    assert {name: each["summary"].partition("This pod was ")[2] for name, each in spared.items()} == {
        "modest": "512Mi under its request, and was spared as it stays within its request.",
        "mild": "1Gi over its request, and was spared as it uses less compared with its request.",
        "vip": "8.7Gi over its request, and was spared as it has a higher priority.",
    }


def test_a_descheduled_pod_names_its_strategy_and_its_successor_and_a_spared_one_its_filter(fake_cluster):
    fake_cluster.apply(manifests.deployment("web", 3))
    before, moved = {pod["metadata"]["name"] for pod in fake_cluster.list("pods")}, pod_on(fake_cluster, "worker-0")
    fake_cluster.apply(manifests.pod("bare", nodeName="worker-0"))
    fake_cluster.patch("node/worker-0", {"spec": {"taints": [{"key": "repairs", "effect": "NoSchedule"}]}})
    fake_cluster.apply(manifests.kube_descheduler(profiles=["AffinityAndTaints"]))
    fake_cluster.clock.advance(hours=1)

    (successor,) = {pod["metadata"]["name"] for pod in fake_cluster.list("pods", selector="app=web")} - before
    story = fake_cluster.why(moved)
    assert story["state"] == "Deleted"
    assert "chose worker-0" in decision(story, "scheduler", "scheduled")["summary"]
    assert "RemovePodsViolatingNodeTaints evicted it" in decision(story, "descheduler", "evicted")["summary"]
    assert successor in decision(story, "replicaset-controller", "replaced")["summary"]
    assert f"to replace {moved}" in fake_cluster.why(successor)["text"]
    assert "pod does not have any ownerRefs" in fake_cluster.why("bare")["text"]


def test_a_pod_that_admission_refused_has_a_story_too(fake_cluster):
    with pytest.raises(fakecp.ClusterError):
        fake_cluster.apply(manifests.pod("a", priorityClassName="missing"))
    story = fake_cluster.why("a")
    assert (story["state"], story["decisions"][0]["details"]["plugin"]) == ("Refused", "Priority")


def test_a_new_pod_of_an_old_name_has_its_own_story_and_a_reset_forgets_both(fake_cluster):
    fake_cluster.apply(manifests.pod("a"))
    fake_cluster.delete("pod/a")
    fake_cluster.apply(manifests.pod("a"))
    assert [each["action"] for each in fake_cluster.why("a")["decisions"]] == ["admitted", "scheduled", "running"]
    fake_cluster.reset()
    with pytest.raises(fakecp.ClusterError, match="the journal has nothing on it"):
        fake_cluster.why("a")


def test_a_crash_loop_takes_one_entry(fake_cluster):
    fake_cluster.apply(manifests.pod("a", {"fakecp.test/run-for": "1s", "fakecp.test/exit-code": "3"}))
    fake_cluster.clock.freeze()
    fake_cluster.clock.advance(minutes=30)
    story = fake_cluster.why("a")
    restarts = fake_cluster.get("pod/a")["status"]["containerStatuses"][0]["restartCount"]
    assert decision(story, "kubelet", "crashed")["count"] == restarts + 1 > 5
    assert story["cause"].endswith(f"is not ready: container app exited with code 3, after {restarts} restarts")


def test_the_command_prints_text_without_control_characters_or_else_json(fake_cluster):
    pod = fake_cluster.apply(manifests.pod("a"))[0]
    involved = {"kind": "Pod", "namespace": "default", "name": "a", "uid": pod["metadata"]["uid"]}
    event = {"involvedObject": involved, "type": "Warning", "reason": "Odd", "message": "\x1b[2Jwiped"}
    fake_cluster.apply({"apiVersion": "v1", "kind": "Event", "metadata": {"name": "e"}, **event})
    command = [sys.executable, "-m", "fakecp", "why", "pod/a", f"--kubeconfig={fake_cluster.kubeconfig}"]
    text = subprocess.check_output(command, text=True)
    assert text.startswith("pod default/a: Running on worker-")
    assert "wiped" in text
    assert "\x1b" not in text
    assert json.loads(subprocess.check_output([*command, "--json"]))["uid"] == involved["uid"]
