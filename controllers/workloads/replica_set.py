from collections.abc import Iterable

from fakecp.api import cache, meta, pods
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS, REPLICA_SETS
from fakecp.controllers.runtime.controller import Controller, Watch, its_controller, itself


class ReplicaSetController(Controller[ObjectKey]):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(REPLICA_SETS, itself)
        yield Watch(PODS, its_controller("ReplicaSet"))

    async def reconcile(self, key: ObjectKey) -> None:
        replica_set = self.client.find(REPLICA_SETS, key)
        if replica_set is None or meta.is_deleting(replica_set):
            return
        active = [
            pod for pod in self.client.indexed(PODS, cache.by_owner, meta.uid(replica_set)) if pods.is_active(pod)
        ]
        wanted = replica_set["spec"]["replicas"]
        for _ in range(wanted - len(active)):
            await self._create_pod(replica_set)
        for pod in sorted(active, key=_worth_keeping, reverse=True)[wanted:]:
            await self.client.delete(PODS, meta.key(pod), uid=meta.uid(pod))
            await self.events.normal(replica_set, "SuccessfulDelete", f"Deleted pod: {meta.name(pod)}")
        ready = sum(map(pods.is_ready, active))
        counts = {"fullyLabeledReplicas": len(active), "readyReplicas": ready, "availableReplicas": ready}
        status = {"replicas": len(active), "observedGeneration": replica_set["metadata"]["generation"]}
        status |= {name: count for name, count in counts.items() if count}
        if status != replica_set["status"]:
            await self.client.update(REPLICA_SETS, replica_set | {"status": status}, "status")

    async def _create_pod(self, owner: Object) -> None:
        template = owner["spec"]["template"]
        metadata = template["metadata"] | {
            "name": None,
            "generateName": f"{meta.name(owner)}-",
            "namespace": meta.namespace(owner),
            "ownerReferences": [meta.owner_reference(owner)],
        }
        try:
            pod = await self.client.create(PODS, {"metadata": metadata, "spec": template["spec"]})
        except StatusError as error:
            await self.events.warning(owner, "FailedCreate", f"Error creating: {error}")
            raise
        await self.events.normal(owner, "SuccessfulCreate", f"Created pod: {meta.name(pod)}")


def _worth_keeping(pod: Object) -> tuple[bool, bool]:
    return bool(pods.node_name(pod)), pods.is_ready(pod)
