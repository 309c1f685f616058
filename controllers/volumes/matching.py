"""How claims, volumes and classes refer to each other."""

from collections.abc import Iterable

from fakecp.api import labels, meta, quantity
from fakecp.api.meta import Object, ObjectKey

BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
PROVISIONER = "volume.kubernetes.io/storage-provisioner"
SELECTED_NODE = "volume.kubernetes.io/selected-node"


def class_name(obj: Object) -> str:
    return meta.annotations(obj).get("volume.beta.kubernetes.io/storage-class", obj["spec"].get("storageClassName", ""))


def size(volume: Object) -> int:
    return quantity.parse(volume["spec"]["capacity"]["storage"]).value


def request(claim: Object) -> int:
    return quantity.parse(claim["spec"]["resources"]["requests"]["storage"]).value


def claim_key(volume: Object) -> ObjectKey | None:
    reference = volume["spec"].get("claimRef")
    return None if reference is None else ObjectKey(reference.get("namespace", ""), reference.get("name", ""))


def by_claim(volume: Object) -> Iterable[str]:
    """A free volume is found under the empty text."""
    return (str(claim_key(volume) or ""),)


def by_volume(claim: Object) -> Iterable[str]:
    """A claim that still waits is also found under the empty text."""
    waiting = () if BIND_COMPLETED in meta.annotations(claim) else ("",)
    return (claim["spec"].get("volumeName", ""), *waiting)


def is_reserved_for(volume: Object, claim: Object) -> bool:
    return claim_key(volume) == meta.key(claim) and volume["spec"]["claimRef"].get("uid") in (None, meta.uid(claim))


def mismatch(volume: Object, claim: Object) -> str:
    """Why the volume cannot serve the claim, or nothing."""
    offered, wanted = volume["spec"], claim["spec"]
    attributes = "volumeAttributesClassName"
    failures = (
        (meta.is_deleting(volume), f'the volume is marked for deletion "{meta.name(volume)}"'),
        (size(volume) < request(claim), "requested PV is too small"),
        (class_name(volume) != class_name(claim), "storageClassName does not match"),
        (offered.get(attributes, "") != wanted.get(attributes, ""), f"{attributes} does not match"),
        (offered["volumeMode"] != wanted["volumeMode"], "incompatible volumeMode"),
        (not set(wanted["accessModes"]) <= set(offered["accessModes"]), "incompatible accessMode"),
    )
    return next((why for failed, why in failures if failed), "")


def could_hold(volume: Object, claim: Object) -> bool:
    """A reserved volume need not be of the claim's class."""
    same_mode = volume["spec"]["volumeMode"] == claim["spec"]["volumeMode"]
    return same_mode and not meta.is_deleting(volume) and size(volume) >= request(claim)


def suits(volume: Object, claim: Object) -> bool:
    selector = labels.from_object(claim["spec"].get("selector", {}))
    return not mismatch(volume, claim) and selector.matches(meta.labels(volume))


def best_fit(free: Iterable[Object], claim: Object) -> Object | None:
    """The one with the fewest access modes, then the smallest."""
    fitting = [volume for volume in free if suits(volume, claim)]
    return min(fitting, key=lambda volume: (len(volume["spec"]["accessModes"]), size(volume)), default=None)


def claims_by_volume(pod: Object) -> dict[str, ObjectKey]:
    claims = {}
    for volume in pod["spec"].get("volumes", ()):
        if "persistentVolumeClaim" in volume:
            claims[volume["name"]] = ObjectKey(meta.namespace(pod), volume["persistentVolumeClaim"]["claimName"])
        elif "ephemeral" in volume:
            claims[volume["name"]] = ObjectKey(meta.namespace(pod), f"{meta.name(pod)}-{volume['name']}")
    return claims


def claims_of(pod: Object) -> Iterable[ObjectKey]:
    return claims_by_volume(pod).values()


def by_used_claim(pod: Object) -> Iterable[str]:
    return [str(key) for key in claims_of(pod)]
