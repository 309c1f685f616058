"""Input past a limit of docs/limits.md is refused, by a server whose memory and processor time are capped."""

import contextlib
import json
import resource

import psutil
import pytest

import fakecp
from e2e import manifests
from e2e.users import refused
from tools import conformance

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
WIDGETS = "/apis/example.com/v1/namespaces/default/widgets"
JSON, YAML, JSON_PATCH = "application/json", "application/yaml", "application/json-patch+json"
SPARE_BYTES, SPARE_CPU_SECONDS = 2**30, 30

LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 10)}]\n" for level in range(12)
)
DOUBLING = [{"op": "copy", "from": "/data", "path": f"/data/{index}"} for index in range(60)]

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")


@pytest.fixture
def send(start):
    server = start("--preset=kubernetes", "--nodes=0")
    server.api.request("POST", CONFIG_MAPS, manifests.config_map("a", key="value"))
    process = psutil.Process(server.process.pid)
    process.rlimit(resource.RLIMIT_AS, (process.memory_info().vms + SPARE_BYTES,) * 2)
    process.rlimit(resource.RLIMIT_CPU, (SPARE_CPU_SECONDS,) * 2)
    client = conformance.Server(server.kubeconfig)

    def send(method, path, body=None, media=JSON, **headers):
        text = body if isinstance(body, str | None) else json.dumps(body)
        with client.send(
            method, path, {"Content-Type": media} | headers, text and text.encode()
        ).getresponse() as answer:
            return answer.status, answer.read().decode()

    yield send
    assert server.api.request("GET", f"{CONFIG_MAPS}/a")["data"] == {"key": "value"}
    assert "Traceback" not in server.log.read_text()


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


def definition(**schema):
    root = {"type": "object", "properties": {"spec": schema}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    spec = {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"}}
    return {"metadata": {"name": "widgets.example.com"}, "spec": spec | {"versions": [version]}}


def widget(spec):
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec}


def assert_refused(answer, code, text):
    assert (answer[0], text in answer[1]) == (code, True), answer[1][:500]


def test_bodies(send):
    assert_refused(send("POST", CONFIG_MAPS, manifests.config_map("b", a="x" * 3 * 2**20)), 413, "limit is 3145728")
    for media, body in ((JSON, nested(201)), (JSON, nested(400_000)), (YAML, "- " * 1_000_000)):
        assert_refused(send("POST", CONFIG_MAPS, body, media), 400, "more than 200 levels")
    assert_refused(send("POST", CONFIG_MAPS, LAUGHS, YAML), 400, "excessive aliasing")
    assert_refused(send("POST", CONFIG_MAPS, '{"data":' + "9" * 2_000_000 + "}", JSON), 400, "cannot unmarshal number")


def test_patches(send):
    tests = [{"op": "test", "path": "/data/key", "value": "value"}] * 10_001
    assert_refused(send("PATCH", f"{CONFIG_MAPS}/a", tests, JSON_PATCH), 413, "10000")
    assert_refused(send("PATCH", f"{CONFIG_MAPS}/a", DOUBLING, JSON_PATCH), 422, "")


def test_the_deepest_object_is_stored_and_no_patch_takes_it_deeper(send):
    send("POST", CRDS, definition(**{"type": "object", "x-kubernetes-preserve-unknown-fields": True}))
    assert send("POST", WIDGETS, widget(json.loads(nested(199))))[0] == 201
    for accept in (JSON, YAML):
        assert send("GET", WIDGETS, Accept=accept)[0] == 200
    deeper = [{"op": "copy", "from": "/spec", "path": "/spec" + "/a" * 198}] * 9
    for count in (1, 9):
        assert_refused(send("PATCH", f"{WIDGETS}/a", deeper[:count], JSON_PATCH), 400, "more than 200 levels")


def test_rules_and_patterns(send):
    rule = "self.matches('" + "a?" * 600 + "')"
    text = {"type": "string", "maxLength": 40_000}
    fields = {"costly": text | {"x-kubernetes-validations": [{"rule": rule}]}, "text": text | {"pattern": "^(a+)+$"}}
    huge = {"text": text | {"pattern": "((a{1000}){1000}){1000}"}}
    assert_refused(send("POST", CRDS, definition(type="object", properties=huge)), 422, "valid regular expression")
    assert send("POST", CRDS, definition(type="object", properties=fields))[0] == 201
    assert_refused(send("POST", WIDGETS, widget({"costly": "a" * 39_000})), 422, "cost")
    assert_refused(send("POST", WIDGETS, widget({"text": "a" * 39_000 + "b"})), 422, "should match")


def test_selectors_and_headers(send):
    assert send("GET", f"{CONFIG_MAPS}?labelSelector={','.join(['a'] * 1000)}")[0] == 200
    assert_refused(send("GET", f"{CONFIG_MAPS}?labelSelector={','.join(['a'] * 1001)}"), 400, "1000 terms at most")
    assert send("GET", CONFIG_MAPS, Padding="x" * 500_000)[0] == 200
    # The server may hang up before the client has finished sending.
    with contextlib.suppress(OSError):
        assert_refused(send("GET", CONFIG_MAPS, Padding="x" * 5_000_000), 400, "headers are larger")


def test_open_watches(start):
    _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(ceiling, 10_000), ceiling))
    server = start("--preset=kubernetes", "--nodes=0")
    client = conformance.Server(server.kubeconfig)
    with contextlib.ExitStack() as stack:
        codes = [
            stack.enter_context(client.send("GET", f"{CONFIG_MAPS}?watch=true", {}, None).getresponse()).status
            for _ in range(2001)
        ]
        assert codes == [200] * 2000 + [429]
        assert server.api.request("POST", CONFIG_MAPS, manifests.config_map("a"))["metadata"]["name"] == "a"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [(LAUGHS, "excessive aliasing"), ("- " * 100_000 + "\n", "200 levels")],
    ids=["aliases", "depth"],
)
def test_yaml_in_files_has_the_limits_of_a_body(fake_cluster, text, complaint):
    with pytest.raises(fakecp.ClusterError, match=complaint):
        fake_cluster.apply(text)


def test_history_is_bounded_in_bytes(fake_cluster):
    path = "/api/v1/namespaces/default/configmaps"
    first = fake_cluster.request("POST", path, manifests.config_map("large"))["metadata"]["resourceVersion"]
    for count in range(70):
        last = fake_cluster.request("PUT", f"{path}/large", manifests.config_map("large", text=f"{count:<1000000}"))
    exactly = f"{path}?resourceVersionMatch=Exact&resourceVersion="
    assert fake_cluster.request("GET", f"{exactly}{int(last['metadata']['resourceVersion']) - 20}")["items"]
    with refused(410):
        fake_cluster.request("GET", exactly + first)
