"""The Eviction API and the disruption controller together."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from kubernetes import client

import fakecp
from e2e import manifests
from e2e.users import refused


def budget(**spec):
    spec["selector"] = {"matchLabels": {"app": "web"}}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"}, "spec": spec}


def slow_to_start(replicas):
    deployment = manifests.deployment("web", replicas)
    deployment["spec"]["template"]["metadata"]["annotations"] = {"fakecp.test/ready-after": "1h"}
    return deployment


def names(cluster):
    return [pod["metadata"]["name"] for pod in cluster.list("pods")]


def nodes_in_use(cluster):
    return sorted(pod["spec"]["nodeName"] for pod in cluster.list("pods"))


def evict(cluster, name):
    cluster.request("POST", f"/api/v1/namespaces/default/pods/{name}/eviction", {"metadata": {"name": name}})
    cluster.settle()


def allowed(cluster):
    return cluster.get("pdb/web")["status"]["disruptionsAllowed"]


@pytest.mark.needs("kubectl")
def test_drain_moves_the_pods_that_a_budget_can_spare(fake_cluster):
    fake_cluster.apply([manifests.deployment("web", 3), budget(minAvailable=2)])
    assert nodes_in_use(fake_cluster) == ["worker-0", "worker-1", "worker-2"]
    assert "node/worker-0 drained" in fake_cluster.kubectl("drain", "worker-0", "--timeout=60s")
    fake_cluster.settle()
    assert "worker-0" not in nodes_in_use(fake_cluster)
    assert fake_cluster.get("pdb/web")["status"]["currentHealthy"] == 3


@pytest.mark.needs("kubectl")
def test_drain_waits_for_a_budget_that_has_nothing_to_spare(fake_cluster):
    fake_cluster.apply([manifests.deployment("web", 3), budget(maxUnavailable=0)])
    before = names(fake_cluster)
    with pytest.raises(fakecp.ClusterError, match="Cannot evict pod as it would violate the pod's disruption budget"):
        fake_cluster.kubectl("drain", "worker-0", "--timeout=4s")
    assert names(fake_cluster) == before
    fake_cluster.patch("pdb/web", {"spec": {"maxUnavailable": 1}})
    assert "node/worker-0 drained" in fake_cluster.kubectl("drain", "worker-0", "--timeout=60s")


def test_the_next_eviction_waits_until_the_replacement_is_ready(fake_cluster):
    fake_cluster.apply([slow_to_start(3), budget(minAvailable=2)])
    fake_cluster.clock.advance(hours=1)
    first, second, _ = names(fake_cluster)
    evict(fake_cluster, first)
    with refused(429):
        evict(fake_cluster, second)
    assert "needs 2 healthy pods and has 2 currently" in fake_cluster.why(second)["text"]
    fake_cluster.clock.advance(hours=1)
    evict(fake_cluster, second)
    assert "evicted it through the Eviction API" in fake_cluster.why(second)["text"]
    assert not {first, second} & set(names(fake_cluster))


def test_evictions_that_race_take_no_more_than_the_budget(fake_cluster):
    fake_cluster.apply([slow_to_start(10), budget(maxUnavailable="25%")])
    fake_cluster.clock.advance(hours=1)
    core, before = client.CoreV1Api(fake_cluster.api_client), names(fake_cluster)

    def try_to_evict(name):
        with contextlib.suppress(client.ApiException):
            core.create_namespaced_pod_eviction(name, "default", {"metadata": {"name": name}})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(try_to_evict, before))
    fake_cluster.settle()
    assert len(set(before) - set(names(fake_cluster))) == 3


def test_a_pod_that_was_not_deleted_after_all_counts_again_in_two_minutes(fake_cluster):
    fake_cluster.apply([manifests.deployment("web", 2), budget(minAvailable=1)])
    name = names(fake_cluster)[0]
    stale = {"metadata": {"name": name}, "deleteOptions": {"preconditions": {"uid": "other"}}}
    with refused(409):
        fake_cluster.request("POST", f"/api/v1/namespaces/default/pods/{name}/eviction", stale)
    fake_cluster.clock.advance(seconds=100)
    assert allowed(fake_cluster) == 0
    fake_cluster.clock.advance(seconds=21)
    assert allowed(fake_cluster) == 1
    assert "NotDeleted" in fake_cluster.why(name)["text"]


def test_the_pods_of_a_custom_workload_are_counted_by_its_scale(fake_cluster):
    fake_cluster.apply(Path(__file__).with_name("widgets.yaml"))
    (widget,) = fake_cluster.apply("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 4}}")
    owner = {"apiVersion": "example.com/v1", "kind": "Widget", "name": "w", "uid": widget["metadata"]["uid"]}
    pod = manifests.pod("web")
    pod["metadata"] |= {"labels": {"app": "web"}, "ownerReferences": [owner | {"controller": True}]}
    fake_cluster.apply([pod, budget(minAvailable="50%")])
    status = fake_cluster.get("pdb/web")["status"]
    assert (status["expectedPods"], status["desiredHealthy"], status["currentHealthy"]) == (4, 2, 1)
