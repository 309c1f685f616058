from collections.abc import Iterable

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.api.resources import CLUSTER_ROLES
from fakecp.sdk.controller import Controller, Watch

ALL_ROLES = "all roles"


class RoleAggregator(Controller[str]):
    """Give each ClusterRole with an aggregationRule the rules of the roles that it selects."""

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(CLUSTER_ROLES, lambda old, new: [ALL_ROLES])

    async def reconcile(self, key: str) -> None:
        # Backwards, `view` comes before `edit` and that before `admin`, so a new cluster writes each once.
        for role in reversed(self.client.list(CLUSTER_ROLES)):
            if "aggregationRule" in role and (rules := self._gathered(role)) != (role.get("rules") or []):
                await self.client.update(CLUSTER_ROLES, role | {"rules": rules})

    def _gathered(self, role: Object) -> list[Object]:
        rules: list[Object] = []
        others = [other for other in self.client.list(CLUSTER_ROLES) if meta.name(other) != meta.name(role)]
        for selector in map(labels.from_object, role["aggregationRule"].get("clusterRoleSelectors", ())):
            for other in others:
                if selector.matches(meta.labels(other)):
                    rules += (rule for rule in other.get("rules") or () if rule not in rules)
        return rules
