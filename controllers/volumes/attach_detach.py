"""Ask for each CSI volume to be attached to the nodes whose pods need it. A key is a volume's unique name."""

from collections.abc import Iterable, Iterator

from fakecp.api import conditions, meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CSI_DRIVERS, NODES, PODS
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.core.reconciling import soonest
from fakecp.controllers.volumes import csi, matching
from fakecp.controllers.volumes.csi import ATTACHMENTS
from fakecp.domain import placement, pods, workers
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

UNMOUNT_SECONDS = 360
"""How long a node that is not ready may hold on to a volume that no pod there needs."""
OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"
_EXCLUSIVE = "Volume is already exclusively attached to one node and can't be attached to another"


class AttachDetach(Controller[str]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._unwanted_since: dict[str, dict[str, float]] = {}
        self._told: dict[str, dict[str, str]] = {}
        """By volume and node: the failure that its pods have heard of."""

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(VOLUMES, lambda old, new: csi.by_unique_name(new or old or {}))
        yield Watch(CLAIMS, lambda old, new: self._behind(new or old))
        yield Watch(PODS, lambda old, new: self._of_pod(new or old or {}))
        yield Watch(NODES, self._after_node)
        yield Watch(ATTACHMENTS, lambda old, new: self._named(*csi.by_volume(new or old or {})))
        yield Watch(CSI_DRIVERS, lambda old, new: [k for v in self.client.list(VOLUMES) for k in csi.by_unique_name(v)])

    def _named(self, name: str) -> Iterable[str]:
        volume = self.client.find(VOLUMES, ObjectKey("", name))
        return csi.by_unique_name(volume) if volume else ()

    def _behind(self, claim: Object | None) -> Iterable[str]:
        return self._named(claim["spec"].get("volumeName", "")) if claim else ()

    def _of_pod(self, pod: Object) -> Iterable[str]:
        return [key for claim in matching.claims_of(pod) for key in self._behind(self.client.find(CLAIMS, claim))]

    def _after_node(self, old: Object | None, new: Object | None) -> Iterator[str]:
        node = new or old or {}
        for state in filter(None, (old, new)):
            yield from (each["name"] for each in state["status"].get("volumesAttached", ()))
        if _is_managed(old) != _is_managed(new) and self.client.list(VOLUMES):
            for pod in self.client.indexed(PODS, cache.by_node, meta.name(node)):
                yield from self._of_pod(pod)

    async def reconcile(self, key: str) -> Requeue | None:
        volumes = self.client.indexed(VOLUMES, csi.by_unique_name, key)
        users: dict[str, list[tuple[Object, Object]]] = {}
        for volume in (each for each in volumes if csi.needs_attaching(self.client, each)):
            for pod in self._users_of(volume):
                users.setdefault(pods.node_name(pod), []).append((pod, volume))
        attachments = {
            each["spec"]["nodeName"]: each
            for volume in volumes
            for each in self.client.indexed(ATTACHMENTS, csi.by_volume, meta.name(volume))
            if meta.name(each) == csi.attachment_name(volume, each["spec"]["nodeName"])
        }
        known, now = self._unwanted_since.pop(key, {}), self.clock.now()
        if unwanted := {node: known.get(node, now) for node in attachments if node not in users}:
            self._unwanted_since[key] = unwanted
        deadlines = [await self._detach(key, attachments[node], since) for node, since in unwanted.items()]
        if told := {node: failure for node, failure in self._told.pop(key, {}).items() if node in users}:
            self._told[key] = told
        for node in users:
            await self._attach(key, node, users, attachments)
        return soonest(deadlines)

    def _users_of(self, volume: Object) -> Iterator[Object]:
        key = matching.claim_key(volume)
        claim = self.client.find(CLAIMS, key) if key else None
        if claim and claim["status"].get("phase") == "Bound" and claim["spec"].get("volumeName") == meta.name(volume):
            for pod in self.client.indexed(PODS, matching.by_used_claim, str(key)):
                if not _has_ended(pod) and _is_managed(self._node(pods.node_name(pod))):
                    yield pod

    def _node(self, name: str) -> Object | None:
        return self.client.find(NODES, ObjectKey("", name))

    async def _detach(self, key: str, attachment: Object, unwanted_since: float) -> float | None:
        """Returns when to lose patience with the node."""
        name = attachment["spec"]["nodeName"]
        node = self._node(name)
        is_mounted = node is None or key in node["status"].get("volumesInUse", ())
        if is_mounted and not (node and any(each["key"] == OUT_OF_SERVICE for each in placement.taints(node))):
            if node and conditions.is_true(node, "Ready"):
                return None
            if self.clock.now() < unwanted_since + UNMOUNT_SECONDS:
                return unwanted_since + UNMOUNT_SECONDS
        await self._report(name, key, attached=False)
        if not meta.is_deleting(attachment):
            await self.client.delete(ATTACHMENTS, meta.key(attachment))
        return None

    async def _attach(
        self, key: str, node: str, users: dict[str, list[tuple[Object, Object]]], attachments: dict[str, Object]
    ) -> None:
        waiting, volume = [pod for pod, _ in users[node]], users[node][0][1]
        name, attachment = quote(meta.name(volume)), attachments.get(node)
        if attachment is None and attachments and not any("Many" in mode for mode in volume["spec"]["accessModes"]):
            holders = [pod for other in attachments for pod, _ in users.get(other, ())]
            messages = [f"Multi-Attach error for volume {name} {_held_by(holders, pod)}" for pod in waiting]
            await self._complain(key, node, "Multi-Attach", waiting, messages)
        elif attachment is None:
            source = {"persistentVolumeName": meta.name(volume)}
            spec = {"attacher": volume["spec"]["csi"]["driver"], "nodeName": node, "source": source}
            metadata = {"name": csi.attachment_name(volume, node)}
            attachments[node] = await self.client.create(ATTACHMENTS, {"metadata": metadata, "spec": spec})
        elif meta.is_deleting(attachment):
            return
        elif attachment["status"].get("attached"):
            if await self._report(node, key, attached=True):
                for pod in waiting:
                    await self.events.normal(
                        pod, "SuccessfulAttachVolume", f"AttachVolume.Attach succeeded for volume {name} "
                    )
        elif cause := meta.dig(attachment, "status", "attachError", "message"):
            message = f"AttachVolume.Attach failed for volume {name} : {cause}"
            await self._complain(key, node, message, waiting, [message] * len(waiting))

    async def _complain(self, key: str, node: str, failure: str, waiting: list[Object], messages: list[str]) -> None:
        told = self._told.setdefault(key, {})
        if told.get(node) != failure:
            told[node] = failure
            for pod, message in zip(waiting, messages, strict=True):
                self.journal.record("attachdetach-controller", "blocked", pod, message, node=node)
                await self.events.warning(pod, "FailedAttachVolume", message)

    async def _report(self, name: str, key: str, *, attached: bool) -> bool:
        """Returns whether the node's status had to change. Its kubelet mounts only what is listed there."""
        node = self._node(name)
        listed = meta.dig(node, "status", "volumesAttached") or []
        others = [each for each in listed if each["name"] != key]
        if node is None or (others != listed) == attached:
            return False
        status = {"volumesAttached": [*others, {"name": key, "devicePath": ""}] if attached else others}
        await self.client.patch(NODES, meta.key(node), {"status": status}, subresource="status")
        return True


def _is_managed(node: Object | None) -> bool:
    return node is not None and workers.MANAGED_ATTACHING in meta.annotations(node)


def _has_ended(pod: Object) -> bool:
    groups = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")
    running = ("running" in each.get("state", {}) for group in groups for each in pod["status"].get(group, ()))
    return pods.is_finished(pod) or (meta.is_deleting(pod) and not any(running))


def _held_by(holders: list[Object], asking: Object) -> str:
    """The names of pods in other namespaces are kept from it."""
    near = [meta.name(pod) for pod in holders if meta.namespace(pod) == meta.namespace(asking)]
    far = f"{len(holders) - len(near)} pod(s) in different namespaces"
    if not near:
        return f"Volume is already used by {far}" if holders else _EXCLUSIVE
    return f"Volume is already used by pod(s) {', '.join(near)}" + (f" and {far}" if len(near) < len(holders) else "")
