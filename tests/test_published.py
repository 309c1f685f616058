"""Discovery and OpenAPI, compared with the real server's for every built-in resource."""

import json

import pytest

import fakecp
from fakecp.schema import builtin
from tools import conformance

AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
KIND = "x-kubernetes-group-version-kind"
ROOTS = [f"/apis/{name}" if "/" in name else f"/api/{name}" for name in builtin.table("resources")]
GROUPS = {name.rpartition("/")[0] for name in builtin.table("resources")}


@pytest.fixture(scope="module")
def both(reference_server):
    """Reads a path from the real server and from ours."""

    def read(path, accept="application/json"):
        with server.send("GET", path, {"Accept": accept}, None).getresponse() as response:
            return reference_server.get(path, accept), json.load(response)

    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none") as cluster:
        server = conformance.Server(cluster.kubeconfig)
        read.servers = conformance.Server(reference_server.kubeconfig), server
        yield read


def test_groups_come_in_the_same_order_with_the_same_versions(both):
    real, ours = ([group for group in listed["groups"] if group["name"] in GROUPS] for listed in both("/apis"))
    assert ours == real


@pytest.mark.parametrize("path", ["/api", "/apis"])
def test_aggregated_discovery_is_the_same(both, path):
    real, ours = (
        [group for group in listed["items"] if group["metadata"].get("name", "") in GROUPS]
        for listed in both(path, AGGREGATED)
    )
    assert real
    assert ours == real


@pytest.mark.parametrize("root", ROOTS)
def test_a_group_version_lists_the_same_resources(both, root):
    real, ours = both(root)
    assert ours == real


def facts(schema):
    """Without prose, Go's zero values as defaults, unions, the enums of items, and the two ways to refer."""
    if not isinstance(schema, dict):
        return schema
    kept = {name: value for name, value in schema.items() if name != "description" and (name != "default" or value)}
    kept |= kept.pop("allOf", [{}])[0]
    for name in kept.keys() & {"items", "additionalProperties"}:
        kept[name] = facts(kept[name])
        if isinstance(kept[name], dict):
            kept[name].pop("enum", None)
    kept.pop("x-kubernetes-unions", None)
    if "properties" in kept:
        kept["properties"] = {name: facts(inner) for name, inner in kept["properties"].items()}
    return kept


def operations(document):
    return {
        (path, method): [operation[name] for name in ("x-kubernetes-action", KIND, "operationId")]
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        if "x-kubernetes-action" in operation and "/watch/" not in path and "/proxy" not in path
    }


@pytest.mark.parametrize("root", ROOTS)
def test_openapi_has_the_same_operations_and_schemas(both, root):
    real, ours = both(f"/openapi/v3{root}")
    assert operations(ours) == operations(real)
    real, ours = (document["components"]["schemas"] for document in (real, ours))
    assert {name: facts(schema) for name, schema in ours.items()} == {name: facts(real[name]) for name in ours}
    assert all(name.startswith("io.k8s.apimachinery.") for name in real.keys() - ours.keys())


def test_openapi_v2_has_the_same_operations_and_definitions(both):
    real, ours = both("/openapi/v2")
    ours["paths"] = {path: methods for path, methods in ours["paths"].items() if "metrics.k8s.io" not in path}
    real["paths"] = {path: methods for path, methods in real["paths"].items() if "example.com" not in path}
    assert operations(ours) == operations(real)
    real, ours = (
        {name: facts(each) for name, each in document["definitions"].items() if name.startswith("io.k8s.api")}
        for document in (real, ours)
    )
    assert ours == {name: real[name] for name in ours}
    assert all(name.startswith("io.k8s.apimachinery.") for name in real.keys() - ours.keys())


AWKWARD = {
    "plain": {"type": "string", "default": "a", "enum": ["a", "b"], "maxLength": 3},
    "port": {"x-kubernetes-int-or-string": True},
    "maybe": {"type": "object", "nullable": True, "properties": {"a": {"type": "string"}}},
    "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": True, "properties": {"a": {"type": "string"}}},
    "either": {"type": "integer", "anyOf": [{"minimum": 1}], "allOf": [{"maximum": 9}], "not": {"enum": [5]}},
    "inner": {"type": "object", "x-kubernetes-embedded-resource": True, "properties": {"a": {"type": "string"}}},
    "whole": {"type": "object", "x-kubernetes-embedded-resource": True, "x-kubernetes-preserve-unknown-fields": True},
    "list": {"type": "array", "items": {"type": "string", "nullable": True}},
}


@pytest.mark.parametrize("keeps_unknown", [False, True])
def test_a_crd_is_cut_down_for_openapi_v2_in_the_same_way(both, keeps_unknown):
    word = "open" if keeps_unknown else "closed"
    schema = {"type": "object", "required": ["plain", "maybe"], "properties": AWKWARD}
    schema |= {"x-kubernetes-preserve-unknown-fields": True} if keeps_unknown else {}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    version["selectableFields"] = [{"jsonPath": ".plain"}]
    spec = {"group": f"{word}.example.com", "scope": "Namespaced", "names": {"plural": "things", "kind": "Thing"}}
    definition = {"metadata": {"name": f"things.{word}.example.com"}, "spec": spec | {"versions": [version]}}
    name, found = f"com.example.{word}.v1.Thing", []
    for server in both.servers:
        play = conformance.Play(server, {}, {})
        definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        assert play.request({"post": definitions, "body": definition})["code"] == 201
        play.step({"get": "/openapi/v2", "until": name, "pick": [], "save": "document"})
        play.request({"delete": f"{definitions}/{definition['metadata']['name']}"})
        document = play.variables["document"]
        own = {" ".join(key): each for key, each in operations(document).items() if word in key[0]}
        found.append({"schema": facts(document["definitions"][name]), "operations": own})
    assert "\n".join(conformance.difference(*found)) == ""
