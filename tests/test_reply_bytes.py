"""One reply of each kind, byte for byte and with its headers, beside the real kube-apiserver's."""

import contextlib
import json
import re
import secrets

import pytest

import fakecp
from tools.conformance import Server

MAPS = "/api/v1/namespaces/$ns/configmaps"
TEXT = "<a> & \u2028 é \x07"
MAP = {"metadata": {"name": "m", "labels": {"a": "b"}}, "data": {"b": "", "a": TEXT}}
META = "application/json;v=v1;g=meta.k8s.io;as="
PROTOBUF = {"Accept": "application/vnd.kubernetes.protobuf, */*"}
REQUESTS = {
    "created": ("POST", MAPS, {}, MAP | {"metadata": {"name": "new"}}),
    "object": ("GET", f"{MAPS}/m", {}, None),
    "pretty object": ("GET", f"{MAPS}/m?pretty=true", {}, None),
    "list": ("GET", f"{MAPS}?labelSelector=a", {}, None),
    "empty list": ("GET", f"{MAPS}?labelSelector=none", {}, None),
    "metadata": ("GET", f"{MAPS}/m", {"Accept": f"{META}PartialObjectMetadata"}, None),
    "yaml": ("GET", f"{MAPS}?labelSelector=none", {"Accept": "application/yaml"}, None),
    "watch": ("GET", f"{MAPS}?labelSelector=a&watch=true&timeoutSeconds=1", {}, None),
    "deleted": ("DELETE", f"{MAPS}/m", {}, None),
    "not found": ("GET", f"{MAPS}/absent", {}, None),
    "pretty refusal": ("GET", f"{MAPS}/absent", {"User-Agent": "curl/8"}, None),
    "exists": ("POST", MAPS, {}, MAP),
    "invalid": ("POST", MAPS, {}, {"metadata": {"name": "<M>"}}),
    "bad request": ("GET", f"{MAPS}?labelSelector=((", {}, None),
    "warning": ("POST", MAPS, {}, {"metadata": {"name": "warned"}, "colour": 1}),
    "forbidden": ("GET", MAPS, {"Impersonate-User": "nobody"}, None),
    "unauthorized": ("GET", MAPS, {"Authorization": "Bearer wrong"}, None),
    "wrong method": ("PUT", MAPS, {}, MAP),
    "wrong media type": ("POST", MAPS, {"Content-Type": "text/plain"}, MAP),
    "unknown resource": ("GET", "/api/v1/nothings", {}, None),
    "unknown group": ("GET", "/apis/nothing.example.com/v1", {}, None),
    "group": ("GET", "/apis/apps", {}, None),
    "resources": ("GET", "/apis/coordination.k8s.io/v1", {}, None),
    "version": ("GET", "/version", {}, None),
    "health": ("GET", "/readyz", {}, None),
    "readiness in detail": ("GET", "/readyz?verbose&exclude=etcd&exclude=none", {}, None),
    "liveness in detail": ("GET", "/livez?verbose", {}, None),
    "one check": ("GET", "/healthz/poststarthook/rbac/bootstrap-roles", {}, None),
    "unknown check": ("GET", "/livez/shutdown", {}, None),
    "refusal in protobuf": ("POST", MAPS, PROTOBUF, {"metadata": {"name": "<M>"}}),
    "forbidden in protobuf": ("GET", MAPS, PROTOBUF | {"Impersonate-User": "nobody"}, None),
    "unauthorized in protobuf": ("GET", MAPS, PROTOBUF | {"Authorization": "Bearer wrong"}, None),
    "forbidden in yaml": ("GET", MAPS, {"Accept": "application/yaml", "Impersonate-User": "nobody"}, None),
}
VOLATILE = (
    rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ",
    rb"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    rb'(?<=resourceVersion)"?: ?"\d+"',
    rb"\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT",
)
NOT_SENT = ("x-kubernetes-pf-flowschema-uid", "x-kubernetes-pf-prioritylevel-uid")
"""fakecp has no priority and fairness."""
FRAMING = ("content-length", "transfer-encoding")
"""Go chunks any body above 2 kB, and the length follows the volatile parts."""
WITH_OBJECTS = ("created", "object", "pretty object", "list", "metadata", "watch", "warning")
"""fakecp keeps an object's fields in the order in which they came, so there the pieces are compared in any order."""


def steady(data):
    for pattern in VOLATILE:
        data = re.sub(pattern, b"*", data)
    return data.decode("latin-1")


def reply(server, namespace, method, path, headers, body):
    sent = {"Content-Type": "application/json"} | headers
    link = server.send(method, path.replace("$ns", namespace), sent, body and json.dumps(body).encode())
    with contextlib.closing(link), link.getresponse() as response:
        heard = {name.lower(): steady(value.encode()) for name, value in response.getheaders()}
        kept = {name: value for name, value in heard.items() if name not in NOT_SENT + FRAMING}
        return {"code": response.status, "headers": kept, "body": steady(response.read())}


@pytest.fixture(scope="module")
def ours():
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none") as cluster:
        yield cluster


@pytest.mark.parametrize("kind", REQUESTS)
def test_the_bytes_and_headers_are_the_real_servers(reference_server, ours, kind):
    namespace, replies = f"b{secrets.token_hex(5)}", []
    for server in (Server(reference_server.kubeconfig), Server(ours.kubeconfig)):
        assert reply(server, "", "POST", "/api/v1/namespaces", {}, {"metadata": {"name": namespace}})["code"] == 201
        assert reply(server, namespace, "POST", MAPS, {}, MAP)["code"] == 201
        replies.append(reply(server, namespace, *REQUESTS[kind]))
        if kind in WITH_OBJECTS:
            pieces = re.split(r"([{},\n])", body := replies[-1]["body"])
            replies[-1]["body"] = sorted(pieces), body[-2:], json.loads(body.replace("resourceVersion*", 'rv": 0'))
    assert replies[1] == replies[0]
