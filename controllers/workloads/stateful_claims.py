"""The claims of a StatefulSet's pods, and the owners that its retention policy gives them."""

from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.meta import Object, OwnerReference


def claims_for(owner: Object, pod_name: str) -> Iterator[tuple[str, Object]]:
    """Each claim as it would be created, with the name of its volume."""
    selected = owner["spec"]["selector"].get("matchLabels", {})
    for template in owner["spec"].get("volumeClaimTemplates", ()):
        name, labels = f"{meta.name(template)}-{pod_name}", meta.labels(template) | selected
        claim = meta.with_metadata(template, name=name, namespace=meta.namespace(owner), labels=labels)
        yield meta.name(template), {"metadata": claim["metadata"], "spec": claim["spec"]}


def owners_of(claim: Object, owner: Object, pod: Object, *, condemned: bool) -> list[OwnerReference]:
    """The garbage collector deletes a claim with its pod after a scale-down, or with its set."""
    policy = owner["spec"].get("persistentVolumeClaimRetentionPolicy", {})
    others = _other_owners(claim, owner, pod)
    if any(each.get("controller") for each in others):
        return others
    if condemned and policy.get("whenScaled") == "Delete":
        return [*others, meta.owner_reference(pod)]
    return [*others, meta.owner_reference(owner)] if policy.get("whenDeleted") == "Delete" else others


def escapes_policy(claim: Object, owner: Object, pod: Object) -> bool:
    """Whether the policy would delete the claim, if another controller did not have it."""
    deletes = "Delete" in owner["spec"].get("persistentVolumeClaimRetentionPolicy", {}).values()
    return deletes and any(each.get("controller") for each in _other_owners(claim, owner, pod))


def _other_owners(claim: Object, owner: Object, pod: Object) -> list[OwnerReference]:
    ours = {(each["kind"], meta.name(each)) for each in (owner, pod)}
    return [each for each in meta.owners(claim) if (each["kind"], each["name"]) not in ours]


def belongs_to_earlier_pod(claim: Object, pod_name: str) -> bool:
    """Such a claim is about to be collected, so a new pod of that name has to wait."""
    return any((each["kind"], each["name"]) == ("Pod", pod_name) for each in meta.owners(claim))
