"""An object of every kind goes through every verb, on both servers, and the whole answers are compared."""

import orjson
import pytest

import fakecp
from fakecp.schema import builtin
from tools import conformance, mutations

OURS = "labelSelector=life=$ns"
TOUCHED = {"metadata": {"annotations": {"touched": "yes"}}}


class Compact(conformance.Server):
    """Sends JSON without spaces, as Go clients do: the real server compares embedded JSON by its bytes."""

    def send(self, method, path, headers, body):
        return super().send(method, path, headers, body and orjson.dumps(orjson.loads(body)))


@pytest.fixture(scope="module")
def ours():
    like_the_reference = ["--disable-admission-plugins=ServiceAccount"]
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none", arguments=like_the_reference) as cluster:
        yield Compact(cluster.kubeconfig)


def entries(manifest):
    """The discovery entry of its kind, and those of the kind's subresources."""
    served = builtin.table("resources")[manifest["apiVersion"]]
    entry = next(each for each in served if each["kind"] == manifest["kind"] and "/" not in each["name"])
    return entry, [each for each in served if each["name"].startswith(f"{entry['name']}/")]


def life(manifest):
    version, (entry, subresources) = manifest["apiVersion"], entries(manifest)
    root = f"/{'apis' if '/' in version else 'api'}/{version}"
    place = f"{root}{'/namespaces/$ns' * entry['namespaced']}/{entry['name']}"
    one = f"{place}/{manifest['metadata']['name']}"
    yield {"post": place, "body": manifest, "set": {"metadata.labels": {"life": "$ns"}}, "save": "made"}
    yield {"get": f"{root}/{entry['name']}?{OURS}"}
    yield {"merge": one, "body": {"metadata": {"labels": {"merged": "yes"}}}}
    yield {"watch": f"{place}?{OURS}&resourceVersion=$made.metadata.resourceVersion", "events": 1}
    yield {"strategic": one, "body": {"metadata": {"labels": {"merged": None}}}}
    yield {"jsonpatch": one, "body": [{"op": "add", "path": "/metadata/labels/added", "value": "yes"}], "save": "now"}
    yield {"put": one, "body": "$now", "set": {"metadata.labels.put": "yes"}}
    yield {"put": one, "body": "$made"}
    for each in subresources:
        part = f"{one}/{each['name'].partition('/')[2]}"
        if part.endswith("/scale"):
            yield {"merge": part, "body": {"spec": {"replicas": 7}}, "save": "scale"}
            yield {"put": part, "body": "$scale", "set": {"spec.replicas": 8}}
        elif "patch" in each["verbs"] and not part.endswith("/proxy"):
            yield {"merge": part, "body": TOUCHED}
            yield {"get": part, "save": "part"}
            yield {"put": part, "body": "$part", "set": {"metadata.labels": {"life": "$ns", "through": "part"}}}
    yield {"delete": f"{place}?{OURS}"}
    yield {"get": one}
    yield {"merge": one, "body": {"metadata": {"finalizers": None}}}
    yield {"delete": one}


WRITTEN_BY_THE_SERVER = {"FlowSchema"}
"""The real server gives it the condition `Dangling` a moment later. docs/compatibility.md lists the difference."""
STORED = [
    each
    for each in mutations.manifests()
    if "watch" in entries(each)[0]["verbs"] and each["kind"] not in WRITTEN_BY_THE_SERVER
]


@pytest.mark.parametrize("manifest", STORED, ids=mutations.title)
def test_an_object_lives_as_on_the_real_server(reference_server, ours, manifest):
    scenario = {"steps": list(life(manifest)), "managedFields": True}
    answers, report = conformance.Play(Compact(reference_server.kubeconfig), {}, scenario).run(None)
    assert not report, report
    assert answers[0]["code"] == 201, answers[0]
    _, report = conformance.Play(ours, {}, scenario).run(answers)
    assert not report, report
