"""`/metrics`, and what an extension adds to serving HTTP."""

import contextlib

import pytest
from prometheus_client.parser import text_string_to_metric_families

import fakecp
from tools.conformance import Play, Server

MAPS = "/api/v1/namespaces/$ns/configmaps"
STEPS = [
    {"post": "/api/v1/namespaces", "body": {"metadata": {"name": "$ns"}}},
    {"post": f"{MAPS}?dryRun=All", "body": {"metadata": {"name": "m"}}},
    {"apply": f"{MAPS}/m?fieldManager=a", "body": {"apiVersion": "v1", "kind": "ConfigMap"}},
    {"merge": f"{MAPS}/m", "body": {}},
    {"put": f"{MAPS}/other", "body": {"metadata": {"name": "other"}}},
    {"get": f"{MAPS}?fieldSelector=metadata.name=m"},
    {"get": f"{MAPS}/m", "as": "nobody"},
    {"get": "/api/v1/configmaps"},
    {"delete": MAPS},
]


def samples(play, name):
    families = text_string_to_metric_families(play.request({"get": "/metrics", "accept": "text/plain"})["body"])
    found = (sample for family in families for sample in family.samples if sample.name == name)
    return {frozenset(each.labels.items()): each.value for each in found if each.labels["resource"] == "configmaps"}


def counted(kubeconfig):
    play = Play(Server(kubeconfig), {}, {})
    before = samples(play, "apiserver_request_total")
    for step in STEPS:
        play.request(step)
    after = samples(play, "apiserver_request_total").items()
    return {labels: count - before.get(labels, 0) for labels, count in after if count != before.get(labels)}


def test_requests_are_counted_as_the_real_server_counts_them(reference_server, fake_cluster):
    ours, real = counted(fake_cluster.kubeconfig), counted(reference_server.kubeconfig)
    assert len(ours) == 7
    # The real server makes requests of its own.
    assert ours.items() <= real.items()
    assert all(("code", "403") not in labels for labels in real)


# On a server of its own: a watch outlives a reset, and another test's client may not have hung up yet.
@pytest.mark.fake_cluster(nodes=0, controllers="none", seed=7)
def test_an_open_watch_is_shown_and_a_reset_clears_the_counts(fake_cluster):
    play = Play(Server(fake_cluster.kubeconfig), {}, {})
    with contextlib.closing(play.server.send("GET", "/api/v1/configmaps?watch=true", {}, None)) as link:
        link.getresponse()
        play.request({"get": "/api/v1/configmaps"})
        assert list(samples(play, "apiserver_longrunning_requests").values()) == [1]
        assert [dict(labels)["verb"] for labels in samples(play, "apiserver_request_total")] == ["LIST"]
        assert list(samples(play, "apiserver_storage_objects").values()) == [
            len(fake_cluster.list("cm", namespace=None))
        ]
        fake_cluster.reset()
        assert samples(play, "apiserver_request_total") == {}


EXTENSION = """
from fakecp.sdk import Extension

heard = []

def observer(host):
    heard.clear()
    return lambda answered: answered.code == 404 and heard.append(answered.access.name)

watchful = Extension("w", readiness_checks={"all-found": lambda host: " ".join(heard)}, request_observers=[observer])
"""


def test_an_extension_hears_of_requests_and_can_fail_readiness(tmp_path):
    (tmp_path / "watchful.py").write_text(EXTENSION)
    with fakecp.Cluster(controllers="none", extensions=[f"{tmp_path}/watchful.py:watchful"]) as cluster:
        play = Play(Server(cluster.kubeconfig), {}, {})
        assert "[+]informer-sync ok\n[+]all-found ok\n" in play.request({"get": "/readyz?verbose"})["body"]
        with pytest.raises(fakecp.ClusterError):
            cluster.get("configmap/absent")
        failed = play.request({"get": "/readyz"})
        assert (failed["code"], "[-]all-found failed: reason withheld" in failed["body"]) == (500, True)
        assert play.request({"get": "/readyz/all-found"})["body"] == "internal server error: absent\n"
        assert [play.request({"get": path})["code"] for path in ("/readyz?exclude=all-found", "/livez")] == [200, 200]
