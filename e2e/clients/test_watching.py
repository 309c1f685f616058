"""What recorded answers cannot show: streaming lists, bookmarks, expiry, and the end of a watch."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from e2e import manifests
from fakecp import ClusterError
from tools import conformance

MAPS = "/api/v1/namespaces/default/configmaps"


@contextlib.contextmanager
def watching(cluster, path, query):
    link = conformance.Server(cluster.kubeconfig).send("GET", f"{path}?watch=true&{query}", {}, None)
    with contextlib.closing(link), link.getresponse() as response:
        yield map(json.loads, response)


def newest(cluster):
    return cluster.request("GET", MAPS)["metadata"]["resourceVersion"]


def test_a_streaming_list_ends_with_a_marked_bookmark_and_goes_on_as_a_watch(fake_cluster):
    fake_cluster.apply(manifests.config_map("a"))
    streaming = "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
    with watching(fake_cluster, MAPS, f"{streaming}&fieldSelector=metadata.name=a") as events:
        assert next(events)["type"] == "ADDED"
        end = {"resourceVersion": newest(fake_cluster), "annotations": {"k8s.io/initial-events-end": "true"}}
        assert next(events) == {
            "type": "BOOKMARK",
            "object": {"kind": "ConfigMap", "apiVersion": "v1", "metadata": end},
        }
        fake_cluster.delete("cm/a")
        assert next(events)["type"] == "DELETED"


def test_a_bookmark_before_the_timeout_has_the_newest_version(fake_cluster):
    with watching(fake_cluster, "/api/v1/secrets", "allowWatchBookmarks=true&timeoutSeconds=3") as events:
        before = int(newest(fake_cluster))
        bookmark = next(events)
    assert bookmark["type"] == "BOOKMARK"
    assert before <= int(bookmark["object"]["metadata"]["resourceVersion"]) <= int(newest(fake_cluster))


def test_a_watch_from_before_a_compaction_gets_410_and_ends(fake_cluster):
    old = newest(fake_cluster)
    fake_cluster.faults.compact()
    with watching(fake_cluster, MAPS, f"resourceVersion={old}") as events:
        (event,) = events
    assert (event["type"], event["object"]["code"], event["object"]["reason"]) == ("ERROR", 410, "Expired")


def test_an_expired_page_offers_a_token_for_the_rest_as_it_is_now(fake_cluster):
    fake_cluster.apply([manifests.config_map(name) for name in "ab"])
    token = fake_cluster.request("GET", f"{MAPS}?limit=1")["metadata"]["continue"]
    fake_cluster.apply(manifests.config_map("b", state="new"))
    fake_cluster.faults.compact()
    with pytest.raises(ClusterError, match="continue parameter is too old") as expired:
        fake_cluster.request("GET", f"{MAPS}?continue={token}")
    rest = fake_cluster.request("GET", f"{MAPS}?limit=1&continue={expired.value.status['metadata']['continue']}")
    assert [item["data"] for item in rest["items"]] == [{"state": "new"}]


def test_deleting_a_crd_ends_the_watches_of_its_objects_after_their_deletion(fake_cluster, widget, widget_crd):
    fake_cluster.apply(widget)
    with watching(fake_cluster, f"/apis/{widget['apiVersion']}/widgets", "") as events:
        assert next(events)["type"] == "ADDED"
        fake_cluster.delete(f"crd/{widget_crd['metadata']['name']}")
        assert [event["type"] for event in events] == ["DELETED"]


@settings(max_examples=25)
@given(
    writes=st.lists(
        st.tuples(st.sampled_from(["a", "a-b", "a.b", "b"]), st.sampled_from(["in", "out", None])), max_size=9
    ),
    split=st.integers(0, 9),
    limit=st.integers(1, 3),
)
def test_pages_of_the_past_and_the_events_since_add_up_to_the_present(fake_cluster, writes, split, limit):
    def write(name, label):
        applied = manifests.config_map(name) | {"metadata": {"name": name, "labels": {"side": label or "in"}}}
        fake_cluster.request(
            "PATCH", f"{MAPS}/{name}?fieldManager=test", applied, content_type="application/apply-patch+yaml"
        )
        if label is None:
            fake_cluster.request("DELETE", f"{MAPS}/{name}")

    def versions(items):
        return {item["metadata"]["name"]: item["metadata"]["resourceVersion"] for item in items}

    fake_cluster.reset()
    selected = f"{MAPS}?labelSelector=side=in"
    for each in writes[:split]:
        write(*each)
    page = fake_cluster.request("GET", f"{selected}&limit={limit}")
    for each in [*writes[split:], ("last", "in")]:
        write(*each)
    seen = versions(page["items"])
    while token := page["metadata"].get("continue"):
        page = fake_cluster.request("GET", f"{selected}&limit={limit}&continue={token}")
        seen |= versions(page["items"])
    with watching(
        fake_cluster, MAPS, f"labelSelector=side=in&resourceVersion={page['metadata']['resourceVersion']}"
    ) as events:
        while "last" not in seen:
            event = next(events)
            name = event["object"]["metadata"]["name"]
            assert (event["type"] == "ADDED") == (name not in seen)
            seen |= versions([event["object"]])
            if event["type"] == "DELETED":
                del seen[name]
    assert seen == versions(fake_cluster.request("GET", selected)["items"])
