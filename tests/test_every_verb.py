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
    yield {"post": f"{place}?dryRun=All", "body": manifest}
    yield {"post": place, "body": manifest, "set": {"metadata.labels": {"life": "$ns"}}, "save": "made"}
    yield {"get": f"{root}/{entry['name']}?{OURS}"}
    yield {"merge": one, "body": {"metadata": {"labels": {"merged": "yes"}}}}
    yield {"watch": f"{place}?{OURS}&resourceVersion=$made.metadata.resourceVersion", "events": 1}
    yield {"strategic": one, "body": {"metadata": {"labels": {"merged": None}}}}
    yield {"jsonpatch": one, "body": [{"op": "add", "path": "/metadata/labels/added", "value": "yes"}], "save": "now"}
    yield {"put": one, "body": "$now", "set": {"metadata.labels.put": "yes"}}
    yield {"put": one, "body": "$made"}
    yield {"merge": f"{one}?dryRun=All", "body": TOUCHED}
    yield {"delete": f"{one}?dryRun=All"}
    yield {"apply": f"{one}?fieldManager=applier", "body": manifest, "set": {"metadata.labels": {"applied": "yes"}}}
    for each in subresources:
        part = f"{one}/{each['name'].partition('/')[2]}"
        if part.endswith("/scale"):
            yield {"merge": part, "body": {"spec": {"replicas": 7}}, "save": "scale"}
            yield {"put": part, "body": "$scale", "set": {"spec.replicas": 8}}
        elif "patch" in each["verbs"] and not part.endswith("/proxy"):
            yield {"apply": f"{part}?fieldManager=helper", "body": manifest, "unordered": True}
            yield {"merge": part, "body": TOUCHED}
            yield {"get": part, "save": "part"}
            yield {"put": part, "body": "$part", "set": {"metadata.labels": {"life": "$ns", "through": "part"}}}
    yield {"delete": f"{place}?{OURS}"}
    yield {"get": one}
    yield {"merge": one, "body": {"metadata": {"finalizers": None}}}
    yield {"delete": one}


def named(group, kind, **fields):
    return {"apiVersion": f"{group}.k8s.io/v1", "kind": kind, "metadata": {"name": "$ns"}} | fields


RULE = {"apiGroups": ["$ns.example.com"], "resources": ["things"]}
MATCH = [RULE | {"apiVersions": ["v1"], "operations": ["CREATE"]}]
HOOK = {
    "name": "a.example.com",
    "clientConfig": {"service": {"namespace": "$ns", "name": "absent"}},
    "rules": MATCH,
    "sideEffects": "None",
    "admissionReviewVersions": ["v1"],
}
POLICY = {"matchConstraints": {"resourceRules": MATCH}, "validations": [{"expression": "true"}]}
BINDING = {"policyName": "$ns", "validationActions": ["Warn"]}
GRANT = {"roleRef": {"kind": "ClusterRole", "name": "$ns"}, "subjects": [{"kind": "User", "name": "$ns"}]}
MANIFESTS = [
    *mutations.manifests(),
    *(named("rbac.authorization", kind, rules=[RULE | {"verbs": ["get"]}]) for kind in ("Role", "ClusterRole")),
    *(named("rbac.authorization", kind, **GRANT) for kind in ("RoleBinding", "ClusterRoleBinding")),
    named("admissionregistration", "MutatingWebhookConfiguration", webhooks=[HOOK]),
    named("admissionregistration", "ValidatingWebhookConfiguration", webhooks=[HOOK]),
    named("admissionregistration", "ValidatingAdmissionPolicy", spec=POLICY),
    named("admissionregistration", "ValidatingAdmissionPolicyBinding", spec=BINDING),
]
WRITTEN_BY_THE_SERVER = {"APIService", "CustomResourceDefinition", "FlowSchema"}
"""The real server writes their status a moment later, so its answers vary."""
STORED = [each for each in MANIFESTS if each["kind"] not in WRITTEN_BY_THE_SERVER]


def test_no_stored_kind_is_forgotten():
    served = [entry for listed in builtin.table("resources").values() for entry in listed]
    kinds = {entry["kind"] for entry in served if "watch" in entry["verbs"]}
    assert kinds - {each["kind"] for each in STORED} == WRITTEN_BY_THE_SERVER


@pytest.mark.parametrize("manifest", STORED, ids=mutations.title)
def test_an_object_lives_as_on_the_real_server(reference_server, ours, manifest):
    scenario = {"steps": list(life(manifest)), "managedFields": True}
    answers, report = conformance.Play(Compact(reference_server.kubeconfig), {}, scenario).run(None)
    assert not report, report
    assert answers[1]["code"] == 201, answers[1]
    _, report = conformance.Play(ours, {}, scenario).run(answers)
    assert not report, report
