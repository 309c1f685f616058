"""What every namespace holds.

These workers run as soon as a namespace is committed, so they are done before the server reads another request.
"""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS, NAMESPACES, SERVICE_ACCOUNTS, Resource
from fakecp.controllers.core.reconciling import with_annotations
from fakecp.sdk.controller import Controller, Watch

DESCRIPTION = "kubernetes.io/description"
ROOT_CA_DESCRIPTION = (
    "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints such as the "
    "internal service IP or kubernetes.default.svc. No other usage is guaranteed across distributions of Kubernetes "
    "clusters."
)


class InEveryNamespace(Controller[str]):
    resource: Resource
    name: str

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(NAMESPACES, lambda old, new: [meta.name(new)] if new else [])
        yield Watch(
            self.resource, lambda old, new: [meta.namespace(old)] if old and meta.name(old) == self.name else []
        )

    async def reconcile(self, key: str) -> None:
        namespace = self.client.find(NAMESPACES, ObjectKey("", key))
        if namespace is None or meta.is_deleting(namespace):
            return
        existing = self.client.find(self.resource, ObjectKey(key, self.name))
        if existing is None:
            await self.client.create(self.resource, self.mended({"metadata": {"namespace": key, "name": self.name}}))
        elif (wanted := self.mended(existing)) != existing:
            await self.client.update(self.resource, wanted)

    def mended(self, obj: Object) -> Object:
        return obj


class DefaultServiceAccounts(InEveryNamespace):
    resource, name = SERVICE_ACCOUNTS, "default"


class RootCAPublisher(InEveryNamespace):
    resource, name = CONFIG_MAPS, "kube-root-ca.crt"

    def mended(self, obj: Object) -> Object:
        description = meta.annotations(obj).get(DESCRIPTION) or ROOT_CA_DESCRIPTION
        data = {"ca.crt": self.context.environment.root_ca}
        return with_annotations(obj, {DESCRIPTION: description}) | {"data": data}
