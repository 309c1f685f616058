"""A loop that lasts only while fakecp keeps an operator's view stale is no hot loop."""

import sys
from pathlib import Path

import pytest

import fakecp

pytestmark = pytest.mark.fake_cluster(preset="kubernetes", nodes=0)
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "go"}}


def start(cluster, **options):
    cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "counter"}})
    return cluster.operator([sys.executable, "-S", str(Path(__file__).with_name("insistent_operator.py"))], **options)


def test_while_it_has_lost_a_watch(fake_cluster):
    start(fake_cluster, patience=60)
    fake_cluster.faults.close_watches(resource="configmaps")
    fake_cluster.settle()
    assert fake_cluster.get("configmap/counter")["data"] == {"count": "done"}


def test_while_its_events_lag(fake_cluster):
    with start(fake_cluster).lag(1, "configmaps"):
        fake_cluster.apply(SECRET)
        assert fake_cluster.get("configmap/counter")["data"] == {"count": "done"}


def test_while_an_exploration_holds_its_events(fake_cluster):
    start(fake_cluster, patience=0.3)
    found = fake_cluster.explore(lambda: fake_cluster.apply(SECRET), replay="lag:patch:configmaps:1")
    assert (found.findings, found.runs) == ([], 1), str(found)


def test_it_is_one_while_the_test_holds_its_events_because_that_would_never_end(fake_cluster):
    with (
        start(fake_cluster).hold("configmaps"),
        pytest.raises(fakecp.ClusterError, match=r"^the operator \w+ is in a hot loop"),
    ):
        fake_cluster.apply(SECRET)
