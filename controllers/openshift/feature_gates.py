from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.openshift import FEATURE_GATES
from fakecp.openshift.seeds import feature_sets
from fakecp.sdk.controller import Controller, Watch


class FeatureGateStatus(Controller[ObjectKey]):
    """List the gates of the chosen feature set. Only a change of the spec does so: a test may stage the status."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(FEATURE_GATES, _if_respecified)

    async def reconcile(self, key: ObjectKey) -> None:
        gate = self.client.find(FEATURE_GATES, key)
        if gate and (status := (gate.get("status") or {}) | feature_sets.status(gate["spec"])) != gate.get("status"):
            await self.client.update(FEATURE_GATES, gate | {"status": status}, "status")


def _if_respecified(old: Object | None, new: Object | None) -> list[ObjectKey]:
    return [meta.key(new)] if new and meta.name(new) == "cluster" and (old or {}).get("spec") != new["spec"] else []
