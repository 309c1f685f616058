"""Serve the resources that CRDs define."""

import functools

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import CRDS, Resource
from fakecp.kinds.apiextensions.custom_object import CustomStrategy
from fakecp.registry.catalog import Catalog
from fakecp.registry.served import Served
from fakecp.schema.structural import CustomShape
from fakecp.storage.store import Change, Store

VERBS = ["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"]


class Definitions:
    """Follows the stored CRDs, so that a resource is served from the moment of its CRD's commit."""

    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._catalog = catalog
        self._served: dict[str, list[Served]] = {}
        for record in store.collection(CRDS.name).list():
            self._serve(record.object, deleted=False)
        store.subscribe(CRDS.name, self._follow)

    def _follow(self, change: Change) -> None:
        self._serve(change.record.object, deleted=change.deleted)

    def _serve(self, crd: Object, *, deleted: bool) -> None:
        before = self._served.pop(meta.name(crd), [])
        if not deleted:
            self._served[meta.name(crd)] = [_served(crd, v) for v in crd["spec"]["versions"] if v["served"]]
        self._catalog.replace(before, self._served.get(meta.name(crd), []))


def _served(crd: Object, version: Object) -> Served:
    names, namespaced = crd["spec"]["names"], crd["spec"]["scope"] == "Namespaced"
    resource = Resource(crd["spec"]["group"], version["name"], names["plural"], names["kind"], namespaced)
    schema = meta.dig(version, "schema", "openAPIV3Schema") or {}
    common = {"singularName": "", "namespaced": namespaced, "kind": resource.kind}
    entry = common | {"name": resource.plural, "singularName": names["singular"], "verbs": VERBS}
    meta.carry_over(names, entry, "shortNames", "categories")
    status = common | {"name": f"{resource.plural}/status", "verbs": ["get", "patch", "update"]}
    return Served(
        resource,
        entry | {"columns": [["Name", "string", "name", 0], ["Age", "date", "", 0]]},
        subresources={"status": status} if "status" in version.get("subresources", {}) else {},
        collection=resource.name,
        load_shape=functools.partial(CustomShape, schema),
        load_strategy=functools.partial(CustomStrategy, schema),
        definition=crd,
    )
