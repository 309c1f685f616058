"""Protobuf and gzip, beside the real kube-apiserver's."""

import contextlib
import gzip
import json

import pytest

import fakecp
from fakecp.schema import builtin, decode
from fakecp.server import protobuf, protobuf_writing
from tools import mutations
from tools.conformance import Play, Server

PROTOBUF = "application/vnd.kubernetes.protobuf"
MAPS = "/api/v1/namespaces/$ns/configmaps"


class Side(Play):
    def __init__(self, kubeconfig):
        super().__init__(Server(kubeconfig), {}, {})
        self.request({"post": "/api/v1/namespaces", "body": {"metadata": {"name": "$ns"}}})

    def read_bytes(self, path, accept=PROTOBUF, method="GET", body=None, **headers):
        sent = {"Accept": accept, "Content-Type": "application/json"} | headers
        # The real server keeps the spaces of embedded JSON.
        text = body and json.dumps(self.expand(body), separators=(",", ":")).encode()
        link = self.server.send(method, self.expand(path), sent, text)
        with contextlib.closing(link), link.getresponse() as response:
            return response.headers, response.read()


@pytest.fixture(scope="module")
def ours():
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none") as cluster:
        yield Side(cluster.kubeconfig)


@pytest.fixture(scope="module")
def real(reference_server):
    return Side(reference_server.kubeconfig)


def fields(data):
    return list(protobuf._fields(data))


def outline(body):
    """The type of an envelope, and the numbers of the fields in its message."""
    assert body.startswith(protobuf.MAGIC)
    (_, kind), (_, content), *rest = fields(body[4:])
    return kind, [number for number, _ in fields(content)], rest


@pytest.mark.parametrize("manifest", mutations.manifests(), ids=mutations.title)
def test_an_object_has_the_bytes_that_the_real_server_gives_it(real, manifest):
    version, kind = manifest["apiVersion"], manifest["kind"]
    entry = next(each for each in builtin.table("resources")[version] if each["kind"] == kind)
    place = f"/{'apis' if '/' in version else 'api'}/{version}{'/namespaces/$ns' * entry['namespaced']}/{entry['name']}"
    headers, wanted = real.read_bytes(f"{place}?dryRun=All", method="POST", body=manifest)
    decoded = protobuf.decode(builtin.struct(entry["type"]), wanted)
    assert (headers["Content-Type"], decoded["kind"]) == (PROTOBUF, kind)
    # Decoding drops the zeros, so that the object is as we would store it.
    stored, _ = decode.decode(builtin.struct(entry["type"]), decoded)
    assert protobuf_writing.envelope(version, kind, protobuf_writing.message(entry["type"], stored)) == wanted


@pytest.mark.parametrize(
    ("path", "conversion"),
    [
        (f"{MAPS}?labelSelector=a", ""),
        (f"{MAPS}?labelSelector=none", ""),
        (f"{MAPS}/m", ""),
        (f"{MAPS}/m", ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"),
        (f"{MAPS}?labelSelector=a", ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"),
        (f"{MAPS}?labelSelector=a", ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1beta1"),
        ("/api/v1/namespaces/$ns/replicationcontrollers/r/scale", ""),
    ],
)
def test_lists_conversions_and_subresources_are_framed_alike(real, ours, path, conversion):
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "i"}]}}
    replies = []
    for side in (real, ours):
        side.request({"post": MAPS, "body": {"metadata": {"name": "m", "labels": {"a": "b"}}}})
        controller = {"metadata": {"name": "r"}, "spec": {"template": template}}
        side.request({"post": "/api/v1/namespaces/$ns/replicationcontrollers", "body": controller})
        headers, body = side.read_bytes(path, PROTOBUF + conversion)
        replies.append((headers["Content-Type"], outline(body)))
    assert replies[1] == replies[0]


def test_a_watch_sends_each_version_of_an_object_in_a_frame(real, ours):
    for side in (real, ours):
        made = side.request({"post": MAPS, "body": {"metadata": {"name": "watched"}, "data": {"a": "1"}}})["body"]
        side.read_bytes(f"{MAPS}/watched")
        side.request({"merge": f"{MAPS}/watched", "body": {"data": {"a": "2"}}})
        side.request({"delete": f"{MAPS}/watched"})
        since = made["metadata"]["resourceVersion"]
        headers, stream = side.read_bytes(f"{MAPS}?watch=true&timeoutSeconds=1&resourceVersion={since}")
        events = []
        while stream:
            end = 4 + int.from_bytes(stream[:4], "big")
            (_, kind), (_, wrapped) = fields(stream[4:end])
            obj = protobuf.decode(builtin.struct("io.k8s.api.core.v1.ConfigMap"), fields(wrapped)[0][1])
            events.append((kind, obj["kind"], obj["data"]))
            stream = stream[end:]
        assert headers["Content-Type"] == f"{PROTOBUF};stream=watch"
        assert events == [(b"MODIFIED", "ConfigMap", {"a": "2"}), (b"DELETED", "ConfigMap", {"a": "2"})]


@pytest.mark.parametrize("accept", ["application/json", "application/yaml", PROTOBUF])
@pytest.mark.parametrize(
    ("size", "offer", "is_compressed"),
    [(132_000, "br, gzip", True), (130_000, "gzip", False), (132_000, "gzip;q=1", False)],
)
def test_only_a_large_reply_is_compressed(real, ours, accept, size, offer, is_compressed):
    for side in (real, ours):
        large = {"metadata": {"name": "large"}, "data": {"a": "x" * size}}
        headers, body = side.read_bytes(f"{MAPS}?dryRun=All", accept, "POST", large, **{"Accept-Encoding": offer})
        wanted = ("gzip", "Accept-Encoding") if is_compressed else (None, None)
        assert (headers["Content-Encoding"], headers["Vary"]) == wanted
        assert b"x" * size in (gzip.decompress(body) if is_compressed else body)


def test_every_type_without_fields_of_its_own_can_be_read_and_written():
    seen, waiting = (
        set(),
        [
            builtin.struct(each["type"])
            for listed in builtin.table("resources").values()
            for each in listed
            if each.get("type")
        ],
    )
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting += (
                [node.element]
                if node.type in ("array", "map")
                else [each.node for each in node.fields.values() if each.proto]
            )
    leaves = {node.type for node in seen} - {"object", "array", "map"}
    assert leaves - {"bool", "int32", "int64", "float64", *protobuf_writing._CONTENTS} == set()
    unions = {name for name in leaves if name.startswith("JSONSchemaPropsOr")}
    assert leaves - {*unions, *protobuf._SCALARS, *protobuf._MESSAGES} == set()


def test_a_definition_keeps_its_status_subresource():
    name = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinition"
    written = protobuf_writing.message(name, {"spec": {"versions": [{"subresources": {"status": {}}}]}})
    read = protobuf.decode(builtin.struct(name), protobuf_writing.envelope("v1", "CustomResourceDefinition", written))
    assert read["spec"]["versions"][0]["subresources"] == {"status": {}}
