"""Files as people save them read right, and a mistake is named in one line."""

import codecs
import json
import socket

import pytest

import fakecp
from e2e import manifests

MANIFEST = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  city: Köln\n  at: 1:30\n  day: 2001-02-03\n"
SAVED = {
    "crlf": MANIFEST.replace("\n", "\r\n").encode(),
    "bom": codecs.BOM_UTF8 + MANIFEST.encode(),
    "utf-16": MANIFEST.encode("utf-16"),
    "comments and empty documents": f"# A note\n---\n---\n{MANIFEST}---\n# The end".encode(),
}
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_manifest_reads_the_same_however_it_was_saved(fake_cluster, tmp_path, content):
    (tmp_path / "a.yaml").write_bytes(content)
    assert fake_cluster.apply(tmp_path)[0]["data"] == {"city": "Köln", "at": "1:30", "day": "2001-02-03"}


def test_json_may_escape_what_yaml_cannot(fake_cluster, tmp_path):
    (tmp_path / "a.json").write_bytes(codecs.BOM_UTF8 + json.dumps(manifests.config_map("a", face="😀")).encode())
    assert fake_cluster.apply(tmp_path)[0]["data"] == {"face": "😀"}


def test_an_export_gives_back_text_that_looks_like_something_else(fake_cluster):
    data = {f"key-{index}": text for index, text in enumerate(["y", "N", "1e3", "0o17", "1_000", "~", "1:30", "-.5"])}
    fake_cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data})
    with fakecp.Cluster(nodes=0) as other:
        other.load(fake_cluster.export())
        assert other.get("configmap/a")["data"] == data


@pytest.mark.parametrize(
    ("option", "text", "complaint"),
    [
        ("-f", POD + "spec: {containers: [{name: a, image: a, imagePolicy: a}]}", '"spec.containers[0].imagePolicy"'),
        ("-f", POD + "spec: {containers: [{name: a}]}", "spec.containers[0].image: Required value"),
        ("-f", POD + "spec: {containers: 1}", "spec.containers"),
        ("-f", POD + "spec:\n\tcontainers: []", "line 5"),
        ("-f", "apiVersion: v1\nkind: Pod\nmetadata: a", "metadata"),
        ("-f", "apiVersion: v1\nkind: Pot", 'no matches for kind "Pot"'),
        ("-f", "apiVersion: v1\nkind: List\nitems: 1", "items is not a list"),
        ("--config", "node: 1", "node: unknown field"),
        ("--config", "nodes: many", "nodes: Input should be a valid integer"),
        ("--config", "nodes: 1\nnodes: 2", 'line 2: key "nodes" already set'),
        ("--config", "nodePools: [{name: a, capacity: {cpu: lots}}]", "nodePools[0]: capacity.cpu"),
        ("--load", POD + "spec: {nodeName: gone}", "node 'gone'"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_field(refusal, tmp_path, option, text, complaint):
    (file := tmp_path / "mine.yaml").write_text(text)
    line = refusal(option, file)
    assert line.startswith(f"fakecp: {file}: ")
    assert complaint in line


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("--preset=small", "invalid choice: 'small'"),
        ("--controllers=deploy", "deploy"),
        ("--enable-admission-plugins=Nothing", "Nothing"),
        ("--nodes=-1", "cannot be negative"),
        ("--port=70000", "port 70000"),
        ("--tls-name=a..é", "a..é"),
        ("--kubeconfig={}/absent/config", "absent/config: No such file or directory"),
        ("--data={}/absent/data", "absent/data cannot be used as a data file"),
        ("--data={}", "Is a directory"),
        ("--filename={}/absent.yaml", "absent.yaml: No such file or directory"),
    ],
)
def test_a_wrong_option_is_named(refusal, tmp_path, option, complaint):
    assert complaint in refusal(option.format(tmp_path))


def test_a_busy_port_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: " in (line := refusal(f"--port={port}"))
    assert "Address already in use" in line


def test_files_in_the_working_folder_shadow_no_module_of_the_server(tmp_path, monkeypatch):
    for name in ("operator", "json", "ssl", "yaml", "starlette"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.chdir(tmp_path)
    with fakecp.Cluster(nodes=1) as cluster:
        assert "name: worker-0" in cluster.export()


def test_an_empty_dump_is_refused(tmp_path, refusal):
    (tmp_path / "cluster.yaml").write_text("# nothing\n")
    assert "cluster.yaml holds no objects" in refusal(f"--load={tmp_path}/cluster.yaml")
