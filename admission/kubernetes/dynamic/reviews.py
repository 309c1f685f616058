"""One AdmissionReview, from the question to the checked answer."""

import base64
import uuid
from typing import Any

import orjson

from fakecp.admission.kubernetes.dynamic.view import View
from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.calls import webhooks
from fakecp.calls.webhooks import CallError

_GROUP = "admission.k8s.io"
_RESPONSE = {"uid": str, "allowed": bool, "status": dict, "patch": str, "patchType": str, "warnings": list}
_RESPONSE |= {"auditAnnotations": dict}
_STATUS = {"status": str, "message": str, "reason": str, "code": int, "details": dict}


async def ask(caller: webhooks.Webhooks, hook: Object, view: View, *, mutating: bool) -> list[Object]:
    """The operations of the webhook's patch. Raises its refusal, or CallError."""
    if not webhooks.is_usable_bundle(hook["clientConfig"].get("caBundle", "")):
        raise CallError(f"could not get REST client: {webhooks.UNUSABLE_BUNDLE}")
    version = next(each for each in hook["admissionReviewVersions"] if each in webhooks.REVIEW_VERSIONS)
    uid = str(uuid.uuid4())
    question = {"uid": uid} | view.attributes() | view.objects()
    review = {"kind": "AdmissionReview", "apiVersion": f"{_GROUP}/{version}", "request": question}
    try:
        answer = await caller.call(hook["clientConfig"], review, hook["timeoutSeconds"])
        response = _typed("AdmissionReview", answer, {"response": dict, "apiVersion": str, "kind": str}).get("response")
        if response is not None:
            response = _decoded(response)
    except CallError as error:
        raise type(error)(f"failed to call webhook: {error}") from None
    if response is None:
        raise CallError("received invalid webhook response: webhook response was absent")
    if version == "v1" and (problem := _problem(answer, response, uid, mutating)):
        raise CallError(f"received invalid webhook response: {problem}")
    view.request.warnings += filter(None, response.get("warnings", ()))
    for key, value in response.get("auditAnnotations", {}).items():
        view.request.audit_annotations.setdefault(f"{hook['name']}/{key}", str(value))
    if not response.get("allowed"):
        raise _refusal(hook["name"], response["status"])
    if not (mutating and response["patch"]):
        return []
    operations = _operations(response["patch"])
    if operations and version == "v1" and response["patchType"] != "JSONPatch":
        raise CallError(f"unsupported patch type {quote(response['patchType'])}")
    return operations


def _typed(path: str, value: Any, fields: dict[str, type]) -> Object:
    """Those of the fields that are not null."""
    if not isinstance(value, dict):
        raise CallError(f"json: {path} is not an object")
    present = {name: value[name] for name in fields if value.get(name) is not None}
    for name, item in present.items():
        if type(item) is not fields[name]:
            raise CallError(f"json: {path}.{name} cannot be {orjson.dumps(item)[:100].decode(errors='ignore')}")
    return present


def _decoded(given: Object) -> Object:
    response = _typed("response", given, _RESPONSE)
    if not all(isinstance(warning, str | None) for warning in response.get("warnings", ())):
        raise CallError("json: response.warnings must hold strings")
    try:
        patch = base64.b64decode(response.get("patch", "").replace("\n", "").replace("\r", ""), validate=True)
    except ValueError:
        raise CallError("illegal base64 data in response.patch") from None
    return response | {"patch": patch, "status": _typed("response.status", response.get("status", {}), _STATUS)}


def _problem(answer: Object, response: Object, uid: str, mutating: bool) -> str:
    has_patch, has_type = bool(response["patch"]), "patchType" in response
    if response.get("uid") != uid:
        return f"expected response.uid={quote(uid)}, got {quote(response.get('uid', ''))}"
    if problem := webhooks.wrong_kind(answer, f"{_GROUP}/v1", "AdmissionReview"):
        return problem
    if not mutating and (has_patch or has_type):
        return f"validating webhook may not return response.{'patch' if has_patch else 'patchType'}"
    if has_patch != has_type:
        present, absent = ("patch", "patchType") if has_patch else ("patchType", "patch")
        return f"webhook returned response.{present} but not response.{absent}"
    return 'webhook returned invalid response.patchType of ""' if response.get("patchType") == "" else ""


def _operations(patch: bytes) -> list[Object]:
    try:
        operations = orjson.loads(patch)
        if not isinstance(operations, list | None) or not all(isinstance(each, dict) for each in operations or ()):
            raise ValueError("a JSON patch is a list of objects")
    except ValueError as error:
        raise CallError(f"received undecodable patch in webhook response: {error}") from None
    return operations or []


def _refusal(name: str, status: Object) -> StatusError:
    why = status.get("message") or status.get("reason")
    message = f"admission webhook {quote(name)} denied the request{f': {why}' if why else ' without explanation'}"
    code = status.get("code", 0)
    refusal = {"message": message, "code": code if 400 <= code <= 599 else 400}
    meta.carry_over(status, refusal, "reason", "details")
    return StatusError.from_status(refusal)
