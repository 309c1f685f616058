"""What the server makes of a webhook's answer."""

import base64
import socket
import threading

import pytest

from e2e.webhooks.hook_server import add, allow, deny, patch
from e2e.webhooks.stage import MAPS, POD, PODS, rule
from fakecp.auth.credentials import Credentials

DENIED = 'admission webhook "check.example.com" denied the request'
FAILED = 'Internal error occurred: failed calling webhook "check.example.com": '
INVALID = FAILED + "received invalid webhook response: "
CAUSES = {"causes": [{"reason": "FieldValueInvalid", "message": "too big", "field": "data.k"}]}


def answer_to(api, kind, response, **settings):
    api.install(kind, api.hook("check", lambda _: response, **settings))
    return api.create_map()


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (None, {"code": 400, "message": f"{DENIED} without explanation"}),
        ({"code": 200, "status": "Success", "message": "no"}, {"code": 400, "message": f"{DENIED}: no"}),
        ({"code": 403, "reason": "Mine"}, {"code": 403, "reason": "Mine", "message": f"{DENIED}: Mine"}),
        (
            {"code": 422, "reason": "Invalid", "message": "no", "details": CAUSES},
            {"code": 422, "reason": "Invalid", "message": f"{DENIED}: no", "details": CAUSES},
        ),
    ],
)
def test_a_refusal_reaches_the_client_with_its_warnings(api, status, expected):
    answer = answer_to(api, "Validating", {"allowed": False, "status": status, "warnings": ['say "why"']})
    assert answer["body"] == {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"} | expected
    assert (answer["code"], answer["warnings"]) == (expected["code"], ['299 - "say \\"why\\""'])
    assert api(get=f"{MAPS}/a")["code"] == 404


def test_a_warning_cannot_add_a_header(api):
    answer = answer_to(api, "Validating", {"allowed": True, "warnings": ["a\r\nWarning: b", "fine", "fine", ""]})
    assert (answer["code"], answer["warnings"]) == (201, ['299 - "fine"'])


@pytest.mark.parametrize(
    ("kind", "response", "message"),
    [
        ("Validating", (200, {}), INVALID + "webhook response was absent"),
        ("Validating", {"allowed": True, "uid": "other"}, INVALID + "expected response.uid="),
        ("Validating", patch(add("/data/x", "")), INVALID + "validating webhook may not return response.patch"),
        ("Validating", (404, "nothing"), FAILED + "failed to call webhook: the server could not find the requested"),
        ("Validating", (500, "oops"), FAILED + 'failed to call webhook: an error on the server ("oops") has prevented'),
        ("Validating", (200, [1]), FAILED + "failed to call webhook: "),
        ("Validating", {"allowed": "yes"}, FAILED + "failed to call webhook: json: "),
        ("Mutating", patch(add("/data/x", "")) | {"patchType": None}, INVALID + "webhook returned response.patch but"),
        ("Mutating", {"allowed": True, "patchType": "JSONPatch"}, INVALID + "webhook returned response.patchType but"),
        ("Mutating", patch(add("/data/x", "")) | {"patchType": "Merge"}, FAILED + 'unsupported patch type "Merge"'),
        ("Mutating", patch() | {"patch": "e30="}, FAILED + "received undecodable patch in webhook response: "),
        ("Mutating", patch() | {"patch": "[]"}, FAILED + "failed to call webhook: illegal base64 data"),
    ],
)
def test_an_unusable_answer_fails_the_request(api, kind, response, message):
    answer = answer_to(api, kind, response)
    assert (answer["code"], answer["body"]["message"][: len(message)]) == (500, message)


@pytest.mark.parametrize("kind", ["Mutating", "Validating"])
def test_failure_policy_ignore_forgives_a_failure_but_not_a_refusal(api, kind):
    api.install(
        kind,
        api.hook("broken", lambda _: (500, "oops"), failurePolicy="Ignore"),
        api.hook("check", lambda request: {"allowed": request["name"] == "a"}, failurePolicy="Ignore"),
    )
    assert [api.create_map(name)["code"] for name in "ab"] == [201, 400]


@pytest.mark.parametrize(
    ("operation", "why"),
    [
        (
            add("/metadata/labels/a", "b"),
            'add operation does not apply: doc is missing path: "/metadata/labels/a": missing value',
        ),
        (
            {"op": "remove", "path": "/data/x"},
            "error in remove for path: '/data/x': Unable to remove nonexistent key: x: missing value",
        ),
        (
            {"op": "replace", "path": "/a/b", "value": 1},
            "replace operation does not apply: doc is missing path: /a/b: missing value",
        ),
        ({"op": "test", "path": "/data/k", "value": "w"}, "testing value /data/k failed: test failed"),
        ({"op": "swap", "path": "/data"}, "Unexpected kind: swap"),
        (add("/data/k", 1), "json: cannot unmarshal number into Go struct field ConfigMap.data of type string"),
    ],
)
def test_a_patch_that_does_not_apply_fails_whatever_the_policy(api, operation, why):
    answer = answer_to(api, "Mutating", patch(operation), failurePolicy="Ignore")
    assert (answer["code"], answer["body"]["message"]) == (500, f"Internal error occurred: {why}")


def test_a_patched_object_is_pruned_defaulted_and_validated(api):
    def sidecar(request):
        return patch(add("/spec/containers/-", {"name": request["name"], "image": "proxy", "unknown": 1}))

    api.install("Mutating", api.hook("check", sidecar, rule("pods", "CREATE")))
    pod = api.made(PODS, POD)
    assert pod["spec"]["containers"][1]["imagePullPolicy"] == "Always"
    assert "unknown" not in pod["spec"]["containers"][1]
    assert list(pod["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:containers"]) == ['k:{"name":"app"}']
    assert 'Duplicate value: "app"' in api(post=PODS, body=POD, name="app")["body"]["message"]


def test_a_webhook_may_name_an_object_but_not_move_it(api):
    def relabel(request):
        return patch(add(f"/metadata/{request['name']}", "default"))

    api.install("Mutating", api.hook("check", relabel))
    assert api.create_map("name")["body"]["metadata"]["name"] == "default"
    assert api.create_map("uid")["body"]["metadata"]["uid"] != "default"
    assert "does not match the namespace" in api.create_map("namespace")["body"]["message"]


def test_a_delete_cannot_be_patched(api):
    api.install("Mutating", api.hook("check", lambda _: patch(add("/data/x", "")), rule("configmaps", "DELETE")))
    api.create_map()
    assert "attempted to modify the object, which is not supported" in api(delete=f"{MAPS}/a")["body"]["message"]


def test_a_v1beta1_answer_needs_no_uid_and_no_patch_type(api, hooks):
    response = (200, {"response": patch(add("/data/x", "y")) | {"patchType": None}})
    answer = answer_to(api, "Mutating", response, admissionReviewVersions=["v2", "v1beta1", "v1"])
    assert answer["body"]["data"] == {"k": "v", "x": "y"}
    assert hooks.calls[-1][1]["apiVersion"] == "admission.k8s.io/v1beta1"


def test_a_slow_webhook_times_out_while_other_requests_go_on(api):
    released = threading.Event()
    meanwhile = []

    def slow(request):
        meanwhile.append(api(post=PODS, body=POD)["code"])
        released.wait(10)
        return allow(request)

    api.install("Validating", api.hook("check", slow, timeoutSeconds=1))
    message = api.create_map()["body"]["message"]
    released.set()
    assert message.startswith(FAILED)
    assert "/check?timeout=1s" in message
    assert meanwhile == [201]


def test_a_webhook_that_is_down_or_not_trusted_says_so(api):
    stranger = base64.b64encode(Credentials.generate().authority.encode()).decode()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        down, untrusted = api.hook("down", deny), api.hook("untrusted", deny, rule("pods"))
        down["clientConfig"]["url"], untrusted["clientConfig"]["caBundle"] = f"https://{address}", stranger
        api.install("Validating", down, untrusted)
        assert api.create_map()["body"]["message"].endswith(f"dial tcp {address}: connect: connection refused")
    assert "tls: failed to verify certificate: x509: " in api(post=PODS, body=POD)["body"]["message"]
