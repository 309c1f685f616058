import math
import zlib
from collections.abc import Iterable

import orjson

from fakecp.api import cache, conditions, entropy, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import DEPLOYMENTS, REPLICA_SETS
from fakecp.controllers.runtime.controller import Controller, Watch, its_controller, itself

HASH_LABEL = "pod-template-hash"
REVISION = "deployment.kubernetes.io/revision"


class DeploymentController(Controller[ObjectKey]):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(DEPLOYMENTS, itself)
        yield Watch(REPLICA_SETS, its_controller("Deployment"))

    async def reconcile(self, key: ObjectKey) -> None:
        deployment = self.client.find(DEPLOYMENTS, key)
        if deployment is None or meta.is_deleting(deployment):
            return
        owned = self.client.indexed(REPLICA_SETS, cache.by_owner, meta.uid(deployment))
        digest = _hash(deployment["spec"]["template"])
        old = [each for each in owned if meta.labels(each).get(HASH_LABEL) != digest]
        new = next((each for each in owned if each not in old), None)
        if new is None:
            new = await self.client.create(REPLICA_SETS, _replica_set(deployment, digest, len(old) + 1))
        await self._roll(deployment, new, old)
        annotations = meta.annotations(deployment) | {REVISION: meta.annotations(new).get(REVISION, "1")}
        updated = meta.with_metadata(deployment, annotations=annotations) | {
            "status": self._status(deployment, new, old)
        }
        if updated != deployment:
            await self.client.update(DEPLOYMENTS, updated, "status")

    async def _roll(self, deployment: Object, new: Object, old: list[Object]) -> None:
        wanted, (surge, unavailable) = deployment["spec"]["replicas"], _limits(deployment)
        in_old = sum(each["spec"]["replicas"] for each in old)
        await self._scale(deployment, new, min(wanted, max(new["spec"]["replicas"], wanted + surge - in_old)))
        spare = in_old + new["status"].get("availableReplicas", 0) - (wanted - unavailable)
        for each in old:
            step = max(min(spare, each["spec"]["replicas"]), 0)
            await self._scale(deployment, each, each["spec"]["replicas"] - step)
            spare -= step

    async def _scale(self, deployment: Object, replica_set: Object, count: int) -> None:
        before = replica_set["spec"]["replicas"]
        if count != before:
            await self.client.update(REPLICA_SETS, replica_set | {"spec": replica_set["spec"] | {"replicas": count}})
            message = f"Scaled {'up' if count > before else 'down'} replica set {meta.name(replica_set)}"
            await self.events.normal(deployment, "ScalingReplicaSet", f"{message} from {before} to {count}")

    def _status(self, deployment: Object, new: Object, old: list[Object]) -> Object:
        wanted = deployment["spec"]["replicas"]
        counted = ("replicas", "readyReplicas", "availableReplicas")
        counts = {name: sum(each["status"].get(name, 0) for each in (new, *old)) for name in counted}
        counts["updatedReplicas"] = new["status"]["replicas"]
        complete = set(counts.values()) == {wanted}
        counts["unavailableReplicas"] = max(wanted - counts["availableReplicas"], 0)
        enough = counts["availableReplicas"] >= wanted - _limits(deployment)[1]
        available = {
            "type": "Available",
            "status": str(enough),
            "reason": "MinimumReplicasAvailable" if enough else "MinimumReplicasUnavailable",
            "message": f"Deployment {'has' if enough else 'does not have'} minimum availability.",
        }
        progress = "has successfully progressed" if complete else "is progressing"
        progressing = {
            "type": "Progressing",
            "status": "True",
            "reason": "NewReplicaSetAvailable" if complete else "ReplicaSetUpdated",
            "message": f'ReplicaSet "{meta.name(new)}" {progress}.',
        }
        stamped = [
            conditions.stamped(conditions.of(deployment), c, self.clock.timestamp()) for c in (available, progressing)
        ]
        return {name: count for name, count in counts.items() if count} | {
            "observedGeneration": deployment["metadata"]["generation"],
            "conditions": [condition | {"lastUpdateTime": condition["lastTransitionTime"]} for condition in stamped],
        }


def _hash(template: Object) -> str:
    digits = str(zlib.crc32(orjson.dumps(template, option=orjson.OPT_SORT_KEYS)))
    return "".join(entropy.NAME_ALPHABET[ord(digit) % len(entropy.NAME_ALPHABET)] for digit in digits)


def _limits(deployment: Object) -> tuple[int, int]:
    """How many pods there may be too many, and too few."""
    wanted, rolling = deployment["spec"]["replicas"], deployment["spec"]["strategy"].get("rollingUpdate")
    if rolling is None:
        return 0, wanted
    surge, unavailable = (
        value if isinstance(value, int) else int(value.rstrip("%")) * wanted / 100
        for value in (rolling["maxSurge"], rolling["maxUnavailable"])
    )
    return math.ceil(surge), math.floor(unavailable)


def _replica_set(deployment: Object, digest: str, revision: int) -> Object:
    template, selector = deployment["spec"]["template"], deployment["spec"]["selector"]
    labels = meta.labels(template) | {HASH_LABEL: digest}
    return {
        "metadata": {
            "name": f"{meta.name(deployment)}-{digest}",
            "namespace": meta.namespace(deployment),
            "labels": labels,
            "annotations": {REVISION: str(revision)},
            "ownerReferences": [meta.owner_reference(deployment)],
        },
        "spec": {
            "replicas": 0,
            "selector": selector | {"matchLabels": selector.get("matchLabels", {}) | {HASH_LABEL: digest}},
            "template": meta.with_metadata(template, labels=labels),
        },
    }
