"""Quota admission and the quota controller together."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kubernetes import client

import fakecp
from e2e import manifests
from e2e.users import refused

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"


def quota(hard):
    return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": hard}}


def used(cluster):
    return cluster.get("quota/q")["status"]["used"]


def test_a_deployment_stops_at_the_quota_and_goes_on_when_it_is_raised(fake_cluster):
    fake_cluster.apply([quota({"pods": "2"}), manifests.deployment("web", replicas=5)])
    conditions = {each["type"]: each for each in fake_cluster.get("deployment/web")["status"]["conditions"]}
    assert "exceeded quota: q, requested: pods=1, used: pods=2" in conditions["ReplicaFailure"]["message"]
    assert len(fake_cluster.list("pods")) == 2
    fake_cluster.apply(quota({"pods": "5"}))
    fake_cluster.clock.advance(seconds=60)
    assert len(fake_cluster.list("pods")) == 5
    assert used(fake_cluster) == {"pods": "5"}


def test_clients_that_race_do_not_overdraw_a_quota(fake_cluster):
    fake_cluster.apply(quota({"secrets": "5"}))
    core = client.CoreV1Api(fake_cluster.api_client)

    def create(number):
        with contextlib.suppress(client.ApiException):
            core.create_namespaced_secret("default", {"metadata": {"name": f"s{number}"}})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create, range(20)))
    assert len(fake_cluster.list("secrets")) == 5


def test_the_charge_of_a_failed_create_is_given_back_within_five_minutes(fake_cluster):
    fake_cluster.apply(quota({"configmaps": "5"}))
    with refused(409):
        fake_cluster.request("POST", CONFIG_MAPS, manifests.config_map("kube-root-ca.crt"))
    charged = int(used(fake_cluster)["configmaps"])
    fake_cluster.clock.advance(seconds=300)
    assert int(used(fake_cluster)["configmaps"]) == len(fake_cluster.list("configmaps")) == charged - 1


def test_a_pod_that_is_stuck_in_deletion_stops_counting(fake_cluster):
    fake_cluster.apply([quota({"pods": "1", "count/pods": "2"}), manifests.pod("web", nodeName="worker-0")])
    fake_cluster.silence_node("worker-0")
    fake_cluster.delete("pod/web")
    fake_cluster.clock.advance(seconds=55)
    assert used(fake_cluster) == {"pods": "1", "count/pods": "1"}
    fake_cluster.clock.advance(seconds=7)
    assert used(fake_cluster) == {"pods": "0", "count/pods": "1"}


def test_custom_objects_are_counted_once_their_kind_is_defined(fake_cluster):
    fake_cluster.apply(quota({"count/widgets.example.com": "1"}))
    fake_cluster.apply(Path(__file__).with_name("widgets.yaml"))
    first, second = ({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}} for name in "ab")
    fake_cluster.apply(first)
    with refused(403, "exceeded quota"):
        fake_cluster.apply(second)
    fake_cluster.delete("widget/a")
    fake_cluster.apply(second)
    assert used(fake_cluster) == {"count/widgets.example.com": "1"}


@pytest.mark.needs("kubectl")
def test_kubectl_shows_usage_beside_the_limit(fake_cluster):
    fake_cluster.kubectl("create", "quota", "q", "--hard=cpu=1,pods=3")
    fake_cluster.settle()
    fake_cluster.apply(manifests.pod("web", containers=[manifests.container(cpu="250m")]))
    assert "cpu: 250m/1, pods: 1/3" in fake_cluster.kubectl("get", "quota")


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["create", "create", "end", "delete"]), st.integers(1, 5)), max_size=12))
def test_usage_is_that_of_the_live_pods_and_never_above_the_limit(fake_cluster, steps):
    fake_cluster.reset()
    fake_cluster.apply(quota({"cpu": "8"}))
    live, stored = set(), set()
    for action, cpus in steps:
        name = f"p{cpus}"
        if action == "create" and cpus not in stored:
            pod = manifests.pod(name, restartPolicy="Never", containers=[manifests.container(cpu=str(cpus))])
            fits = sum(live) + cpus <= 8
            with contextlib.nullcontext() if fits else pytest.raises(fakecp.ClusterError, match="exceeded quota"):
                fake_cluster.apply(pod | {"spec": pod["spec"] | {"schedulerName": "none"}})
                live, stored = live | {cpus}, stored | {cpus}
        elif action == "end" and cpus in live:
            fake_cluster.patch(f"pod/{name}", {"status": {"phase": "Failed"}}, subresource="status")
            live.remove(cpus)
        elif action == "delete" and cpus in stored:
            fake_cluster.delete(f"pod/{name}")
            live, stored = live - {cpus}, stored - {cpus}
        assert used(fake_cluster) == {"cpu": str(sum(live))}
