"""What `--data` promises."""

import contextlib
import itertools
import json
import random
import resource
import shutil
import sqlite3
import stat
import threading
from pathlib import Path

import pytest
import yaml

import fakecp
from e2e import manifests
from e2e.users import refused

SAMPLES = Path(__file__).with_name("samples")
CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
SMALL = ("--preset=kubernetes", "--nodes=0")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "cluster.db"


def versions(api):
    items = api.request("GET", CONFIG_MAPS)["items"]
    return {each["metadata"]["name"]: int(each["metadata"]["resourceVersion"]) for each in items}


def test_sigkill_loses_no_acknowledged_write_and_versions_never_go_back(start, data):
    acknowledged, names, chance = {}, map("map-{}".format, itertools.count()), random.Random(0)
    for _ in range(4):
        server = start(f"--data={data}", *SMALL)
        assert acknowledged.items() <= versions(server.api).items()
        killer, writes_before = threading.Timer(chance.random() / 20, server.kill), chance.randrange(1, 50)
        with contextlib.suppress(fakecp.ClusterError):
            for count, name in enumerate(names):
                created = server.api.request("POST", CONFIG_MAPS, manifests.config_map(name, text="x" * 5000))
                assert int(created["metadata"]["resourceVersion"]) > max(acknowledged.values(), default=0)
                acknowledged[name] = int(created["metadata"]["resourceVersion"])
                if count == writes_before:
                    killer.start()
        killer.join()
    assert acknowledged.items() <= versions(start(f"--data={data}", *SMALL).api).items()


def test_neither_versions_nor_the_clock_go_back_after_a_compaction_and_a_kill(start, data):
    server = start(f"--data={data}", *SMALL)
    advanced = server.api.control("POST", "clock/advance", {"seconds": 86_400})["now"]
    server.api.control("POST", "compact")
    newest = int(server.api.request("GET", CONFIG_MAPS)["metadata"]["resourceVersion"])
    server.kill()

    api = start(f"--data={data}", *SMALL).api
    assert api.control("GET", "clock")["now"] >= advanced
    assert int(api.request("POST", CONFIG_MAPS, manifests.config_map("a"))["metadata"]["resourceVersion"]) > newest


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
def test_a_full_disk_fails_the_write_and_harms_nothing(start, data):
    server = start(f"--data={data}", *SMALL)
    before = versions(server.api)
    _, ceiling = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, ceiling))
    with refused(500, "the write could not be stored"):
        server.api.request("POST", CONFIG_MAPS, manifests.config_map("lost"))
    with refused(500, "the write could not be stored"):
        server.api.control("POST", "compact")
    assert versions(server.api) == before

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (ceiling, ceiling))
    server.api.request("POST", CONFIG_MAPS, manifests.config_map("kept"))
    server.kill()
    assert versions(start(f"--data={data}", *SMALL).api).keys() == {*before, "kept"}


def test_a_second_server_is_refused_and_the_first_goes_on(start, refusal, data):
    server = start(f"--data={data}", *SMALL)
    content = data.read_bytes()
    assert refusal(f"--data={data}", *SMALL) == f"fakecp: {data} is in use by another fakecp"
    assert data.read_bytes() == content
    assert server.api.request("POST", CONFIG_MAPS, manifests.config_map("a"))["metadata"]["name"] == "a"


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def overwrite(path, offset, garbage):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(garbage)


SPOILT = {
    "text": (lambda path: path.write_text("apiVersion: v1\n" * 20), "file is not a database"),
    "one byte": (lambda path: path.write_text("\n"), "is not a fakecp data file"),
    "another program's": (lambda path: sql(path, "PRAGMA application_id = 7"), "is not a fakecp data file"),
    "newer": (lambda path: sql(path, "PRAGMA user_version = 2"), "has format 2; this fakecp reads up to format 1"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "malformed"),
    "a page lost": (lambda path: overwrite(path, 8 * 4096, bytes(4096)), "is damaged"),
    "a value hit": (lambda path: overwrite(path, path.read_bytes().index(b'"kind":"Secret"'), b"??"), "is damaged"),
}


@pytest.mark.parametrize(("spoil", "complaint"), SPOILT.values(), ids=SPOILT)
def test_a_file_that_cannot_be_used_is_refused_untouched(refusal, data, spoil, complaint):
    shutil.copy(SAMPLES / "format-1.db", data)
    spoil(data)
    content = data.read_bytes()
    line = refusal(f"--data={data}", *SMALL)
    assert str(data) in line
    assert complaint in line
    assert (data.read_bytes(), list(data.parent.iterdir())) == (content, [data])


def test_another_preset_is_refused(refusal, data):
    shutil.copy(SAMPLES / "format-1.db", data)
    assert refusal(f"--data={data}").endswith("holds a cluster of the preset kubernetes: add --preset kubernetes")


def test_nodes_that_a_stored_cluster_would_not_get_are_refused(start, refusal, data):
    start(f"--data={data}", *SMALL).kill()
    assert "which --nodes cannot change" in refusal(f"--data={data}", "--preset=kubernetes", "--nodes=2")
    assert start(f"--data={data}", "--preset=kubernetes").api.request("GET", "/api/v1/nodes")["items"] == []


def test_format_1_opens_whole(data):
    """The sample is never made anew. It has no credentials, so that the repository holds no key."""
    shutil.copy(SAMPLES / "format-1.db", data)
    live = "NOT deleted AND id NOT IN (SELECT previous FROM revisions WHERE previous IS NOT NULL)"
    stored = [json.loads(value) for (value,) in sql(data, f"SELECT value FROM revisions WHERE {live}")]
    with fakecp.Cluster(preset="kubernetes", controllers="none", data=data) as cluster:
        served = yaml.safe_load(cluster.export())["items"]
        assert cluster.get("widget/sample")["spec"] == {"size": 3}
        assert [pod["status"]["phase"] for pod in cluster.list("pods")] == ["Running", "Running"]
    assert [obj for obj in stored if obj not in served] == []
    ((credentials,),) = sql(data, "SELECT value FROM settings WHERE name = 'credentials'")
    assert sorted(json.loads(credentials)) == ["admin_token", "authority", "authority_key", "signing_key"]


@pytest.mark.parametrize("touched", [False, True])
def test_the_file_and_its_journal_are_private(start, data, touched):
    if touched:
        data.touch(0o644)
    start(f"--data={data}", *SMALL)
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in data.parent.glob("cluster.db*")}
    assert modes == {"cluster.db": 0o600, "cluster.db-wal": 0o600}
