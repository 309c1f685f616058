import pytest

import fakecp

EVENT = {"apiVersion": "v1", "kind": "Event", "involvedObject": {"namespace": "default"}}
pytestmark = pytest.mark.fake_cluster(preset="kubernetes", nodes=0)


def record(cluster, *names):
    for name in names:
        cluster.apply(EVENT | {"metadata": {"name": name, "finalizers": ["example.com/hold"]}})


def names(cluster):
    return [event["metadata"]["name"] for event in cluster.list("events")]


def test_an_event_goes_an_hour_after_its_last_write(fake_cluster):
    fake_cluster.clock.freeze()
    record(fake_cluster, "once", "repeated")
    fake_cluster.clock.advance(seconds=3599)
    fake_cluster.patch("event/repeated", {"count": 2})
    assert names(fake_cluster) == ["once", "repeated"]

    fake_cluster.clock.advance(seconds=61)
    assert names(fake_cluster) == ["repeated"]
    fake_cluster.clock.advance(seconds=3600)
    assert names(fake_cluster) == []


def test_an_event_that_a_snapshot_brings_back_expires_again(fake_cluster):
    record(fake_cluster, "saved")
    fake_cluster.snapshots.save("before")
    fake_cluster.clock.advance(seconds=7200)
    fake_cluster.snapshots.restore("before")
    assert names(fake_cluster) == ["saved"]
    fake_cluster.clock.advance(seconds=3661)
    assert names(fake_cluster) == []


def test_events_that_were_kept_expire_after_a_restart_with_a_limit(tmp_path):
    for ttl, left in (("0", ["kept"]), ("10m", [])):
        with fakecp.Cluster(controllers="none", data=tmp_path / "data", arguments=[f"--event-ttl={ttl}"]) as cluster:
            record(cluster, *left)
            cluster.clock.advance(seconds=7200)
            assert names(cluster) == left
