"""Effective requests and QoS classes."""

import pytest

from e2e.kubelet.stage import MI, NODE, condition, container, guaranteed, sidecar

TWO = [container("a", memory="100Mi"), container("b", memory="200Mi")]
ONE = [container(memory="100Mi")]
THREE_INIT = [container(f"init{size}", memory=f"{size}Mi") for size in (300, 500, 200)]
AROUND_A_SIDECAR = [container("first", memory="120Mi"), sidecar(memory="50Mi"), container("last", memory="110Mi")]
QUOTA = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": {"memory": "1Ti"}}}


@pytest.mark.parametrize(
    ("containers", "spec", "overhead", "mebibytes"),
    [
        (TWO, {"initContainers": [container("init", memory="250Mi")]}, None, 300),
        (ONE, {"initContainers": THREE_INIT}, None, 500),
        (ONE, {"initContainers": AROUND_A_SIDECAR}, None, 160),
        (ONE, {"initContainers": AROUND_A_SIDECAR}, "10Mi", 170),
        (TWO, {"resources": {"requests": {"memory": "1Gi"}}}, None, 1024),
    ],
)
def test_scheduler_quota_and_kubelet_agree_on_what_a_pod_requests(stage, containers, spec, overhead, mebibytes):
    stage.add_node({"evictionHard": {}}, memory=f"{mebibytes}Mi")
    stage.cluster.apply(QUOTA)
    spec = spec | (stage.overhead(memory=overhead) if overhead else {})
    unbound = {"nodeName": "", "nodeSelector": {"kubernetes.io/hostname": NODE}}

    assert stage.run("fits", *containers, **spec, **unbound)["status"]["phase"] == "Running"
    assert stage.cluster.get("quota/q")["status"]["used"]["memory"] == f"{mebibytes}Mi".replace("1024Mi", "1Gi")
    assert "Insufficient memory" in condition(stage.run("next", container(memory="1"), **unbound), "PodScheduled")[2]
    assert f"used: {mebibytes * MI}," in stage.run("forced", container(memory="1"))["status"]["message"]


def test_a_pod_with_more_init_containers_than_containers_is_ranked(node):
    node.run("long-start", *ONE, initContainers=THREE_INIT, steer={"memory-usage": "8Gi"})
    node.wait(10)
    assert node.evicted() == ["long-start"]


def test_ranking_takes_the_largest_init_container_and_not_their_sum(node):
    node.run("over-500-under-1000", *ONE, initContainers=THREE_INIT, steer={"memory-usage": "700Mi"})
    node.run("over-by-150", *ONE, steer={"memory-usage": "250Mi"})
    node.run("over-by-250", *ONE, steer={"memory-usage": "350Mi"})
    node.steer_node({"memory-usage": "8Gi"})
    node.wait(10)
    assert node.evicted() == ["over-by-250", "over-500-under-1000", "over-by-150"]


def test_ranking_adds_overhead_only_to_a_request_and_lets_pod_level_resources_hide_the_containers(node):
    heavy = node.overhead(memory="1Gi")
    node.run("covered", *ONE, steer={"memory-usage": "900Mi"}, **heavy)
    node.run("only-overhead", steer={"memory-usage": "50Mi"}, **heavy)
    node.run("pod-level", *ONE, resources={"requests": {"memory": "1Gi"}}, steer={"memory-usage": "1000Mi"})
    node.steer_node({"memory-usage": "8Gi"})
    node.wait(10)
    assert node.evicted() == ["only-overhead", "pod-level", "covered"]


@pytest.mark.parametrize(
    ("containers", "spec", "qos"),
    [
        ([container(ephemeral_storage="1Gi", cpu="0")], {}, "BestEffort"),
        ([guaranteed("1")], {}, "Guaranteed"),
        ([guaranteed("1")], {"initContainers": [container("init")]}, "Burstable"),
        ([container(cpu="1", limits={"cpu": "2", "memory": "1Gi"})], {}, "Burstable"),
        ([container()], {"resources": {"limits": {"cpu": "1", "memory": "1Gi"}}}, "Guaranteed"),
    ],
)
def test_the_qos_class_follows_cpu_and_memory_but_not_overhead(node, containers, spec, qos):
    pod = node.run("web", *containers, **spec, **node.overhead(cpu="100m"))
    assert pod["status"]["qosClass"] == node.runtime("web")["qos_class"] == qos
