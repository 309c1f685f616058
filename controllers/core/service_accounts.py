from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES, SERVICE_ACCOUNTS
from fakecp.controllers.runtime.controller import Controller, Watch


class DefaultServiceAccounts(Controller[str]):
    """Keep the account `default` in every namespace."""

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(NAMESPACES, lambda old, new: [meta.name(new)] if new else [])
        yield Watch(SERVICE_ACCOUNTS, lambda old, new: [meta.namespace(old)] if old and not new else [])

    async def reconcile(self, key: str) -> None:
        namespace = self.client.find(NAMESPACES, ObjectKey("", key))
        if (
            namespace
            and not meta.is_deleting(namespace)
            and not self.client.find(SERVICE_ACCOUNTS, ObjectKey(key, "default"))
        ):
            await self.client.create(SERVICE_ACCOUNTS, {"metadata": {"namespace": key, "name": "default"}})
