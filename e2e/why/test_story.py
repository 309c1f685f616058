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


def test_it_tells_why_each_node_was_refused(fake_cluster):
    fake_cluster.patch("node/worker-0", {"spec": {"unschedulable": True}})
    fake_cluster.apply(manifests.pod("big", containers=[manifests.container(cpu="40")]))
    assert decision(fake_cluster.why("big"), "scheduler", "unschedulable")["details"]["refused"].keys() == {
        "node(s) were unschedulable",
        "Insufficient cpu",
    }


def test_it_gives_the_rank_and_the_numbers_of_a_pressure_eviction(fake_cluster):
    for name in ("greedy", "modest"):
        fake_cluster.apply(manifests.pod(name, nodeName="worker-0", containers=[manifests.container(memory="1Gi")]))
    fake_cluster.set_usage("pod/greedy", memory="16Gi")
    fake_cluster.clock.advance(minutes=1)
    story = fake_cluster.why("pod/greedy")
    assert story["state"] == "Evicted"
    assert [
        (each["pod"], each["overRequest"]) for each in decision(story, "kubelet", "evicted")["details"]["ranking"]
    ] == [
        ("default/greedy", 15 << 30),
        ("default/modest", -(512 << 20)),
    ]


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
