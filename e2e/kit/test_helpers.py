from datetime import timedelta

import pytest

import fakecp
from e2e import manifests


@pytest.mark.parametrize("kind", ["deployment", "deployments", "deploy", "Deployment", "deployments.apps"])
def test_a_kind_is_spelt_as_for_kubectl(fake_cluster, kind):
    fake_cluster.apply(manifests.deployment("web"))
    assert fake_cluster.wait_for(f"{kind}/web", "Available")["kind"] == "Deployment"


def test_apply_refuses_a_misspelt_field(fake_cluster):
    with pytest.raises(fakecp.ClusterError, match=r"spec\.nodeSelecter: field not declared"):
        fake_cluster.apply(manifests.pod("a", nodeSelecter={"a": "b"}))


def test_a_wait_that_runs_out_shows_the_status_and_the_events(fake_cluster):
    fake_cluster.apply(manifests.pod("big", containers=[manifests.container(cpu="64")]))
    with pytest.raises(fakecp.ClusterError) as raised:
        fake_cluster.wait_for("pod/big", "Running", timeout=0)
    for text in ("waited 0s for pod/big to be Running", "phase: Pending", "FailedScheduling", "Insufficient cpu"):
        assert text in str(raised.value)


def test_a_check_may_look_for_a_field_that_is_not_there_yet(fake_cluster):
    fake_cluster.apply(manifests.config_map("a"))
    with pytest.raises(fakecp.ClusterError, match=r"raised KeyError\('status'\)"):
        fake_cluster.wait_for("cm/a", lambda obj: obj["status"]["done"], timeout=0)


def test_a_wait_for_deletion_names_the_finalizer(fake_cluster):
    fake_cluster.apply(manifests.config_map("a"))
    fake_cluster.patch("cm/a", {"metadata": {"finalizers": ["example.com/hold"]}})
    fake_cluster.delete("cm/a")
    with pytest.raises(fakecp.ClusterError, match=r"waits for:\n  example\.com/hold"):
        fake_cluster.wait_until_gone("cm/a", timeout=0)
    fake_cluster.patch("cm/a", {"metadata": {"finalizers": None}})
    fake_cluster.wait_until_gone("cm/a", timeout=0)


def test_a_frozen_clock_moves_only_when_it_is_told_to(fake_cluster, cli):
    cli("clock", "freeze")
    start = fake_cluster.clock.now()
    cli("clock", "advance", "24h")
    assert abs(fake_cluster.clock.now() - start - timedelta(days=1)) <= timedelta(microseconds=1)
    fake_cluster.clock.resume()
    assert fake_cluster.clock.now() > start + timedelta(days=1)
    assert "takes a duration" in cli("clock", "advance", status=2)


def test_a_node_is_added_loaded_and_silenced(fake_cluster):
    node = fake_cluster.add_node("small", capacity={"memory": "1Gi"}, labels={"size": "small"})
    assert node["status"]["capacity"]["memory"] == "1Gi"
    fake_cluster.apply(manifests.pod("a", nodeSelector={"size": "small"}))

    fake_cluster.set_usage("pod/a", memory="1Gi", container="app")
    fake_cluster.clock.advance(minutes=1)
    assert fake_cluster.get("pod/a")["status"]["reason"] == "Evicted"

    fake_cluster.silence_node("small")
    fake_cluster.clock.advance(minutes=1)
    assert "node.kubernetes.io/unreachable" in str(fake_cluster.get("node/small")["spec"]["taints"])
    fake_cluster.silence_node("small", silent=False)
    fake_cluster.wait_for("node/small", "Ready", timeout=0)


def test_one_container_is_ended_as_often_as_asked(fake_cluster):
    fake_cluster.apply(manifests.pod("a", containers=[manifests.container("one"), manifests.container("two")]))
    for _ in range(2):
        fake_cluster.end_container("pod/a", "two", exit_code=7)
        fake_cluster.clock.advance(minutes=1)
    one, two = fake_cluster.get("pod/a")["status"]["containerStatuses"]
    assert (one["restartCount"], two["restartCount"], two["lastState"]["terminated"]["exitCode"]) == (0, 2, 7)
    with pytest.raises(fakecp.ClusterError, match="no container 'three'; it has: one, two"):
        fake_cluster.end_container("pod/a", "three", exit_code=1)
    with pytest.raises(fakecp.ClusterError, match=r"memory-usage.*1 GB"):
        fake_cluster.set_usage("pod/a", memory="1 GB")
