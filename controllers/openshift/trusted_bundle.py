from collections.abc import Iterable

import certifi

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS
from fakecp.openshift import PROXIES, TRUST_LABEL
from fakecp.sdk.controller import Controller, Watch

CONFIG_NAMESPACE, KEY = "openshift-config", "ca-bundle.crt"
OWNER = {"openshift.io/owning-component": "Networking / cluster-network-operator"}


def by_request(config_map: Object) -> Iterable[str]:
    return ("true",) if meta.labels(config_map).get(TRUST_LABEL) == "true" else ()


class TrustedBundle(Controller[ObjectKey]):
    """Fill each ConfigMap that asks with the authorities that the Proxy names, followed by the public ones."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(CONFIG_MAPS, self._affected)
        yield Watch(PROXIES, lambda old, new: self._all())

    def _affected(self, old: Object | None, new: Object | None) -> list[ObjectKey]:
        if any(state and meta.namespace(state) == CONFIG_NAMESPACE for state in (old, new)):
            return self._all()
        return [meta.key(new)] if new and by_request(new) else []

    def _all(self) -> list[ObjectKey]:
        return [meta.key(each) for each in self.client.indexed(CONFIG_MAPS, by_request, "true")]

    async def reconcile(self, key: ObjectKey) -> None:
        config_map = self.client.find(CONFIG_MAPS, key)
        if config_map is None or not by_request(config_map):
            return
        source = meta.dig(self.client.find(PROXIES, ObjectKey("", "cluster")), "spec", "trustedCA", "name")
        if key == (CONFIG_NAMESPACE, source):
            return  # It would grow by its own content at each pass.
        own = meta.dig(self.client.find(CONFIG_MAPS, ObjectKey(CONFIG_NAMESPACE, str(source or ""))), "data", KEY)
        bundle = f"{own}\n{certifi.contents()}" if own else certifi.contents()
        if meta.dig(config_map, "data", KEY) != bundle:
            await self.client.patch(CONFIG_MAPS, key, {"metadata": {"annotations": OWNER}, "data": {KEY: bundle}})
