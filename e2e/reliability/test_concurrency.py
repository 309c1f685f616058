"""Writers, watchers, paging, compaction and reset, in any order, against a model."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import settings, stateful
from hypothesis import strategies as st

import fakecp
from e2e import manifests
from fakecp.testing.connection import Connection
from tools import conformance

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
NAMES = st.sampled_from("abcde")
WRITERS = 4

pytestmark = pytest.mark.fake_cluster(preset="kubernetes", nodes=0, controllers="none")


def version(obj):
    return int(obj["metadata"]["resourceVersion"])


def gist(obj):
    return obj["metadata"]["name"], version(obj), obj["data"]["count"]


def open_watch(cluster, since):
    path = f"{CONFIG_MAPS}?watch=true&resourceVersion={since}"
    return conformance.Server(cluster.kubeconfig).send("GET", path, {}, None).getresponse()


def increment(api, name):
    """Read, add one and write back, until no other writer comes between."""
    while True:
        current = api.request("GET", f"{CONFIG_MAPS}/{name}")
        current["data"]["count"] = str(int(current["data"]["count"]) + 1)
        try:
            return api.request("PUT", f"{CONFIG_MAPS}/{name}", current)
        except fakecp.ClusterError as error:
            if error.status["code"] != 409:
                raise


class Model(stateful.RuleBasedStateMachine):
    def __init__(self, cluster, writers):
        super().__init__()
        self.cluster, self.writers = cluster, writers
        cluster.reset()
        self.objects, self.history, self.watchers, self.listings = {}, [], [], []
        self.newest = self.oldest = self.listed_version()
        self.began = self.newest

    def teardown(self):
        for stream, _ in self.watchers:
            stream.close()

    def listed_version(self):
        return version(self.cluster.request("GET", CONFIG_MAPS))

    def note(self, kind, name, at, count):
        assert at > self.newest
        self.newest = at
        self.history.append((kind, name, at, count))
        self.objects[name] = (name, at, count)
        if kind == "DELETED":
            del self.objects[name]

    @stateful.rule(name=NAMES)
    def create_or_delete(self, name):
        if name in self.objects:
            self.cluster.request("DELETE", f"{CONFIG_MAPS}/{name}")
            self.note("DELETED", name, self.listed_version(), self.objects[name][2])
        else:
            self.note("ADDED", *gist(self.cluster.request("POST", CONFIG_MAPS, manifests.config_map(name, count="0"))))

    @stateful.precondition(lambda self: self.objects)
    @stateful.rule(data=st.data())
    def write_at_once(self, data):
        names = [data.draw(st.sampled_from(sorted(self.objects))) for _ in self.writers]
        expected = {name: int(self.objects[name][2]) + names.count(name) for name in names}
        with ThreadPoolExecutor(WRITERS) as pool:
            for written in sorted(pool.map(increment, self.writers, names), key=version):
                self.note("MODIFIED", *gist(written))
        assert {name: int(self.objects[name][2]) for name in names} == expected

    @stateful.rule(data=st.data())
    def watch(self, data):
        since = data.draw(st.sampled_from([self.began, self.newest, *(event[2] for event in self.history)][-50:]))
        stream = open_watch(self.cluster, since)
        if since >= self.oldest:
            self.watchers.append([stream, since])
        else:
            with stream:
                assert [json.loads(line)["object"]["code"] for line in stream] == [410]

    @stateful.rule()
    def begin_listing(self):
        page = self.cluster.request("GET", f"{CONFIG_MAPS}?limit=1")
        self.listings.append((page, sorted(self.objects.values())))

    @stateful.precondition(lambda self: self.listings)
    @stateful.rule()
    def end_listing(self):
        page, expected = self.listings.pop(0)
        seen, expired = list(page["items"]), version(page) < self.oldest and "continue" in page["metadata"]
        with pytest.raises(fakecp.ClusterError, match="too old") if expired else contextlib.nullcontext():
            while token := page["metadata"].get("continue"):
                page = self.cluster.request("GET", f"{CONFIG_MAPS}?limit=2&continue={token}")
                seen += page["items"]
            assert list(map(gist, seen)) == expected

    @stateful.rule()
    def compact(self):
        self.read_watches()
        self.cluster.faults.compact()
        self.newest = self.oldest = self.listed_version()
        for stream, _ in self.watchers:
            with stream:
                assert stream.read() == b""
        self.watchers.clear()

    @stateful.rule()
    def reset(self):
        """The order of its deletions is open, so the model learns that from one watcher and holds the others to it."""
        with open_watch(self.cluster, self.listed_version()) as stream:
            self.cluster.reset()
            for event in [json.loads(stream.readline()) for _ in self.objects]:
                assert event["object"]["metadata"]["name"] in self.objects
                self.note(event["type"], *gist(event["object"]))
        assert self.objects == {}

    @stateful.rule()
    def read_watches(self):
        for watcher in self.watchers:
            stream, since = watcher
            expected = [event for event in self.history if event[2] > since]
            events = [json.loads(stream.readline()) for _ in expected]
            assert [(event["type"], *gist(event["object"])) for event in events] == expected
            watcher[1] = self.newest

    @stateful.invariant()
    def lists_what_was_written(self):
        assert list(map(gist, self.cluster.request("GET", CONFIG_MAPS)["items"])) == sorted(self.objects.values())


def test_each_watcher_sees_every_change_once_and_in_order_and_no_update_is_lost(fake_cluster):
    with contextlib.ExitStack() as stack:
        writers = [
            stack.enter_context(contextlib.closing(Connection.own(fake_cluster.kubeconfig))) for _ in range(WRITERS)
        ]
        stateful.run_state_machine_as_test(
            lambda: Model(fake_cluster, writers), settings=settings(max_examples=25, stateful_step_count=40)
        )


def test_a_watcher_that_stops_reading_is_dropped_and_holds_up_nobody(fake_cluster):
    since, writes = version(fake_cluster.request("POST", CONFIG_MAPS, manifests.config_map("a", count="0"))), 120
    with open_watch(fake_cluster, since) as stalled, open_watch(fake_cluster, since) as reading:
        for count in range(writes):
            large = manifests.config_map("a", count=str(count), text="x" * 1_000_000)
            fake_cluster.request("PUT", f"{CONFIG_MAPS}/a", large)
            assert json.loads(reading.readline())["object"]["data"]["count"] == str(count)
        received = [version(json.loads(line)["object"]) - since for line in stalled]
    assert 0 < len(received) < writes
    assert received == list(range(1, len(received) + 1))
