"""VolumeBinding and VolumeRestrictions: a pod goes only where its claims can be had."""

from collections.abc import Iterator

from fakecp.api import labels, meta, quantity
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS, PERSISTENT_VOLUMES, STORAGE_CLASSES
from fakecp.controllers.scheduler.refusal import NoNodeCanFit, Refusal
from fakecp.controllers.scheduler.state import ClusterState, NodeInfo, PodInfo
from fakecp.domain import placement
from fakecp.sdk.events import reference
from fakecp.sdk.protocols import Client

SELECTED_NODE = "volume.kubernetes.io/selected-node"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)


def claim_names(pod: Object) -> Iterator[str]:
    for volume in pod["spec"].get("volumes", ()):
        if "persistentVolumeClaim" in volume:
            yield volume["persistentVolumeClaim"]["claimName"]
        elif "ephemeral" in volume:
            yield f"{meta.name(pod)}-{volume['name']}"


class Volumes:
    def __init__(self, pod: PodInfo, state: ClusterState, client: Client) -> None:
        self._client = client
        claims = [self._claim(pod, name) for name in claim_names(pod.pod)]
        self._bound = [claim for claim in claims if claim["status"].get("phase") == "Bound"]
        self.waiting = [claim for claim in claims if claim not in self._bound]
        """Claims that get a volume only once the pod has a node."""
        if any(self._class_of(claim).get("volumeBindingMode") != "WaitForFirstConsumer" for claim in self.waiting):
            raise NoNodeCanFit("pod has unbound immediate PersistentVolumeClaims")
        exclusive = {meta.name(claim) for claim in claims if "ReadWriteOncePod" in claim["spec"]["accessModes"]}
        self._in_use = bool(exclusive) and any(
            other.key.namespace == pod.key.namespace and not exclusive.isdisjoint(claim_names(other.pod))
            for other, _ in state.placed.values()
        )
        self.may_refuse = bool(claims)

    def refusal(self, node: NodeInfo) -> Refusal | None:
        if self._in_use:
            return Refusal((IN_USE,), resolvable=True)
        for claim in self._bound:
            volume = self._client.find(PERSISTENT_VOLUMES, ObjectKey("", claim["spec"].get("volumeName", "")))
            if volume is None:
                return Refusal(("node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)",))
            if not _reachable(volume, node):
                return Refusal(("node(s) didn't match PersistentVolume's node affinity",))
        if self.waiting and self._plan(node) is None:
            return Refusal(("node(s) didn't find available persistent volumes to bind",))
        return None

    async def request(self, node: NodeInfo) -> None:
        """Reserve a volume for each waiting claim, or ask for one to be made. The volume controller does the rest."""
        for claim, volume in self._plan(node) or ():
            if volume is None and SELECTED_NODE not in meta.annotations(claim):
                patch = {"metadata": {"annotations": {SELECTED_NODE: node.name}}}
                await self._client.patch(PERSISTENT_VOLUME_CLAIMS, meta.key(claim), patch)
            elif volume and "claimRef" not in volume["spec"]:
                annotations = meta.annotations(volume) | {"pv.kubernetes.io/bound-by-controller": "yes"}
                reserved = volume | {"spec": volume["spec"] | {"claimRef": reference(claim)}}
                await self._client.update(PERSISTENT_VOLUMES, meta.with_metadata(reserved, annotations=annotations))

    def _claim(self, pod: PodInfo, name: str) -> Object:
        claim = self._client.find(PERSISTENT_VOLUME_CLAIMS, ObjectKey(pod.key.namespace, name))
        if claim is None:
            raise NoNodeCanFit(f'persistentvolumeclaim "{name}" not found')
        if meta.is_deleting(claim):
            raise NoNodeCanFit(f'persistentvolumeclaim "{name}" is being deleted')
        return claim

    def _class_of(self, claim: Object) -> Object:
        return self._client.find(STORAGE_CLASSES, ObjectKey("", claim["spec"].get("storageClassName", ""))) or {}

    def _plan(self, node: NodeInfo) -> list[tuple[Object, Object | None]] | None:
        """Each waiting claim with an existing volume, or with None for a new one."""
        plan: list[tuple[Object, Object | None]] = []
        free = list(self._client.list(PERSISTENT_VOLUMES))
        for claim in self.waiting:
            reserved = [volume for volume in free if meta.dig(volume, "spec", "claimRef", "uid") == meta.uid(claim)]
            fitting = [
                each for each in reserved or free if (reserved or _suits(each, claim)) and _reachable(each, node)
            ]
            if fitting:
                plan.append((claim, smallest := min(fitting, key=_size)))
                free.remove(smallest)
            elif not reserved and self._can_provision(claim, node):
                plan.append((claim, None))
            else:
                return None
        return plan

    def _can_provision(self, claim: Object, node: NodeInfo) -> bool:
        storage_class = self._class_of(claim)
        return (
            storage_class["provisioner"] != NO_PROVISIONER
            and meta.annotations(claim).get(SELECTED_NODE, node.name) == node.name
            and any(
                all(node.labels.get(rule["key"]) in rule["values"] for rule in term.get("matchLabelExpressions", ()))
                for term in storage_class.get("allowedTopologies", [{}])
            )
        )


def _size(volume: Object) -> int:
    return quantity.parse(volume["spec"]["capacity"]["storage"]).value


def _reachable(volume: Object, node: NodeInfo) -> bool:
    terms = meta.dig(volume, "spec", "nodeAffinity", "required", "nodeSelectorTerms")
    return terms is None or any(placement.term_matches(term, node.node) for term in terms)


def _suits(volume: Object, claim: Object) -> bool:
    offered, wanted = volume["spec"], claim["spec"]
    return (
        "claimRef" not in offered
        and not meta.is_deleting(volume)
        and all(offered.get(name) == wanted.get(name) for name in ("storageClassName", "volumeMode"))
        and set(wanted["accessModes"]) <= set(offered["accessModes"])
        and _size(volume) >= quantity.parse(wanted["resources"]["requests"]["storage"]).value
        and labels.from_object(wanted.get("selector", {})).matches(meta.labels(volume))
    )
