"""The audit log, beside that of a real kube-apiserver with the same policy."""

import json
import re
import time

import pytest

import fakecp
from fakecp.api.errors import UsageError
from fakecp.server.audit import policy
from tools import conformance, reference

POLICY = """
apiVersion: audit.k8s.io/v1
kind: Policy
omitManagedFields: true
rules:
- {level: None, users: ["system:apiserver"]}
- {level: None, nonResourceURLs: ["/healthz*"]}
- {level: Metadata, resources: [{resources: [secrets]}], omitStages: [RequestReceived]}
- {level: Request, resources: [{resources: ["*/status"]}, {resources: [configmaps], resourceNames: [quiet]}]}
- {level: RequestResponse, resources: [{resources: [configmaps, pods]}]}
- {level: Metadata}
"""
HERE = "/api/v1/namespaces/$ns"
MAPS, ADMISSION = f"{HERE}/configmaps", "/apis/admissionregistration.k8s.io/v1"
POD = {"metadata": {"name": "p"}, "spec": {"hostPID": True, "containers": [{"name": "c", "image": "i"}]}}
RULE = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["serviceaccounts"]}
JUDGE = {
    "matchConstraints": {"resourceRules": [RULE]},
    "validations": [{"expression": "true"}, {"expression": "false", "message": "no"}],
    "auditAnnotations": [{"key": "seen", "valueExpression": "'name ' + object.metadata.name"}],
}
SET_UP = [
    {
        "post": "/api/v1/namespaces",
        "body": {"metadata": {"name": "$ns", "labels": {"pod-security.kubernetes.io/audit": "baseline"}}},
    },
    {"post": f"{ADMISSION}/validatingadmissionpolicies", "body": {"metadata": {"name": "judge"}, "spec": JUDGE}},
    {
        "post": f"{ADMISSION}/validatingadmissionpolicybindings",
        "body": {"metadata": {"name": "all"}, "spec": {"policyName": "judge", "validationActions": ["Warn", "Audit"]}},
    },
    {"post": f"{HERE}/serviceaccounts?dryRun=All", "body": {"metadata": {"name": "a"}}, "until": "Validation failed"},
]
REQUESTS = {
    "create": {"post": MAPS, "body": {"metadata": {"name": "m"}, "data": {"a": "<1>"}}},
    "exists": {"post": MAPS, "body": {"metadata": {"name": "m"}}},
    "get": {"get": f"{MAPS}/m"},
    "list": {"get": f"{MAPS}?limit=5"},
    "update": {"put": f"{MAPS}/m", "body": {"metadata": {"name": "m"}}},
    "patch": {"merge": f"{MAPS}/m", "body": {"data": {"b": "2"}}},
    "watch": {"watch": f"{MAPS}?resourceVersion=0"},
    "delete": {"delete": f"{MAPS}/m", "body": {"gracePeriodSeconds": 0}},
    "by name": {"get": f"{MAPS}/quiet"},
    "secret": {"post": f"{HERE}/secrets", "body": {"metadata": {"name": "s"}, "stringData": {"a": "hidden"}}},
    "pod security": {"post": f"{HERE}/pods", "body": POD},
    "subresource": {"merge": f"{HERE}/pods/p/status", "body": {"status": {"message": "m"}}},
    "admission policy": {"post": f"{HERE}/serviceaccounts", "body": {"metadata": {"name": "a"}}},
    "forbidden": {"get": MAPS, "as": "nobody"},
    "allowed by a binding": {"get": "/apis", "as": "nobody", "headers": {"X-Forwarded-For": "192.0.2.7"}},
    "unauthorized": {"get": MAPS, "headers": {"Authorization": "Bearer wrong"}},
    "no route": {"get": "/apis/nothing.example.com/v1/things"},
    "left out": {"get": "/healthz/ping"},
}
VARYING = re.compile(r"(apiserver|mutation\.webhook)\.latency\.k8s\.io/|authentication\.kubernetes\.io/credential-id")
"""Upstream notes where the time went if a request was slow, and a hash of the credential."""


def logged(kubeconfig, file):
    play = conformance.Play(conformance.Server(kubeconfig), {}, {})
    for step in SET_UP:
        assert play.step(step)["code"] == 201
    for name, step in REQUESTS.items():
        play.request(step | {"headers": {"Audit-ID": name} | step.get("headers", {})})
    play.request({"get": "/version", "headers": {"Audit-ID": "last"}})
    deadline = time.monotonic() + conformance.PATIENCE_S
    while '"auditID":"last","stage":"ResponseComplete"' not in (text := file.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    found = {name: [] for name in REQUESTS}
    for event in map(json.loads, text.split("\n")[:-1]):
        if event["auditID"] in found:
            notes = event.get("annotations", {})
            event["annotations"] = {key: value for key, value in notes.items() if not VARYING.match(key)}
            assert "managedFields" not in json.dumps(event)
            masked = re.sub(r"<(rv|uid):[\w-]+>", r"<\1>", json.dumps(play.mask(event)))
            found[event["auditID"]].append(json.loads(masked))
    return found


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    (folder / "policy.yaml").write_text(POLICY)

    def flags(name):
        return [f"--audit-policy-file={folder}/policy.yaml", f"--audit-log-path={folder}/{name}"]

    like_the_reference = ["--disable-admission-plugins=ServiceAccount", *flags("ours")]
    with (
        reference.running(folder, flags=flags("real")) as real,
        fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none", arguments=like_the_reference) as ours,
    ):
        return logged(real.kubeconfig, folder / "real"), logged(ours.kubeconfig, folder / "ours")


@pytest.mark.needs("kube-apiserver", "etcd")
@pytest.mark.parametrize("name", REQUESTS)
def test_the_events_of_a_request_are_the_real_servers(both, name):
    real, ours = (side[name] for side in both)
    assert bool(real) == (name != "left out")
    assert not (lines := conformance.difference({"events": real}, {"events": ours})), "\n".join(lines)


def test_the_writes_of_controllers_are_logged_under_their_accounts(tmp_path):
    log = tmp_path / "audit.log"
    with fakecp.Cluster(preset="kubernetes", nodes=0, arguments=[f"--audit-log-path={log}"]) as cluster:
        cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "new"}})
        cluster.settle()
    events = [json.loads(line) for line in log.read_text().splitlines()]
    (made,) = [e for e in events if e["requestURI"].endswith("/new/serviceaccounts") and "responseStatus" in e]
    assert made["user"]["username"] == "system:serviceaccount:kube-system:service-account-controller"
    assert (made["objectRef"]["name"], made["responseStatus"]["code"], made["level"]) == ("default", 201, "Metadata")
    assert log.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ("[]", "rules: List should have at least 1 item"),
        ("[{level: All}]", r"rules\[0\].level"),
        ("[{level: None, user: [a]}]", r"rules\[0\].user"),
        ("[{level: None, namespaces: [a], nonResourceURLs: [/b]}]", "cannot apply to both"),
    ],
)
def test_a_wrong_policy_is_refused(tmp_path, rules, complaint):
    (tmp_path / "policy").write_text(f"apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: {rules}")
    with pytest.raises(UsageError, match=complaint):
        policy.read(tmp_path / "policy")
