"""A CRD in one of Kubernetes' own groups must say where it was approved."""

import re

from fakecp.api import field, meta
from fakecp.api.conditions import Condition
from fakecp.api.field import Errors, quote
from fakecp.api.meta import Object

ANNOTATION = "api-approved.kubernetes.io"


def condition(crd: Object) -> Condition | None:
    """None for a group that needs no approval."""
    if not f".{crd['spec']['group']}".endswith((".k8s.io", ".kubernetes.io")):
        return None
    text = meta.annotations(crd).get(ANNOTATION, "")
    needed = f"protected groups must have approval annotation {quote(ANNOTATION)}"
    see = "see https://github.com/kubernetes/enhancements/pull/1111"
    if not text:
        reason, message = "Missing", f"{needed}, {see}"
    elif text.startswith("unapproved"):
        reason, message = "Unapproved", f"not approved: {quote(text)}"
    elif re.match(r"[a-zA-Z][-+.a-zA-Z0-9]*://[^/\s]+(/|$)", text):
        reason, message = "Approved", f"approved in {text}"
    else:
        reason, message = "Invalid", f'{needed} with either a URL or a reason starting with "unapproved", {see}'
    return {
        "type": "KubernetesAPIApprovalPolicyConformant",
        "status": str(reason == "Approved"),
        "reason": f"{reason}Annotation",
        "message": message,
    }


def validate(crd: Object) -> Errors:
    found, path = condition(crd), f"metadata.annotations[{ANNOTATION}]"
    if found and found["reason"] == "MissingAnnotation":
        yield field.required(path, found["message"])
    elif found and found["reason"] == "InvalidAnnotation":
        yield field.invalid(path, meta.annotations(crd)[ANNOTATION], found["message"])
