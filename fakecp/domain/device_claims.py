"""Which ResourceClaims a pod uses. The claim controller, the scheduler and the kubelet all ask here."""

from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey

FINALIZER = "resource.kubernetes.io/delete-protection"
"""On a claim that the scheduler has allocated."""


def of(pod: Object) -> Iterator[tuple[Object, ObjectKey | None]]:
    """Each entry of the spec with its claim, or with None while that has yet to be made from a template."""
    made = {each["name"]: each.get("resourceClaimName") for each in pod["status"].get("resourceClaimStatuses", ())}
    for entry in pod["spec"].get("resourceClaims", ()):
        if name := entry.get("resourceClaimName") or made.get(entry["name"]):
            yield entry, ObjectKey(meta.namespace(pod), name)
        elif entry["name"] not in made:
            yield entry, None


def by_claim(pod: Object) -> list[str]:
    """An index of pods."""
    return [str(key) for _, key in of(pod) if key] if "resourceClaims" in pod["spec"] else []


def consumers(claim: Object) -> list[Object]:
    return meta.dig(claim, "status", "reservedFor") or []


def is_reserved_for(claim: Object, pod: Object) -> bool:
    return any(each["uid"] == meta.uid(pod) for each in consumers(claim))


def reserved_for(claim: Object, pod: Object, **status: Object) -> Object:
    """A copy of the claim."""
    consumer = {"resource": "pods", "name": meta.name(pod), "uid": meta.uid(pod)}
    return claim | {"status": claim["status"] | status | {"reservedFor": [*consumers(claim), consumer]}}
