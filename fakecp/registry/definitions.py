"""Serve the resources that CRDs define."""

import base64
import functools
import hashlib

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.api.resources import CRDS, Resource
from fakecp.calls.webhooks import Webhooks
from fakecp.kinds.apiextensions import custom_object
from fakecp.registry.catalog import Catalog, version_rank
from fakecp.registry.custom_conversion import CustomConversion
from fakecp.registry.served import Served
from fakecp.schema import builtin
from fakecp.schema.structural import CustomShape
from fakecp.storage.record import Record
from fakecp.storage.store import Change, Store

VERBS = ["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"]


class Definitions:
    """Follows the stored CRDs, so that a resource is served from the moment at which its CRD is established."""

    def __init__(self, store: Store, catalog: Catalog, webhooks: Webhooks) -> None:
        self._catalog, self._webhooks = catalog, webhooks
        self._served: dict[str, list[Served]] = {}
        for record in store.collection(CRDS.name).list():
            self._serve(record, deleted=False)
        store.subscribe(CRDS.name, self._follow)

    def _follow(self, change: Change) -> None:
        crd = change.record.object
        if change.deleted or change.previous is None or _essence(change.previous.object) != _essence(crd):
            self._serve(change.record, deleted=change.deleted)
        for served in self._served.get(meta.name(crd), ()):
            served.definition = crd

    def _serve(self, record: Record, *, deleted: bool) -> None:
        crd, added = record.object, []
        before = self._served.pop(meta.name(crd), [])
        if not deleted and conditions.is_true(crd, "Established") and not is_built_in(self._catalog, crd):
            versions = [version for version in crd["spec"]["versions"] if version["served"]]
            added = self._served[meta.name(crd)] = [serve(record, version, self._webhooks) for version in versions]
        self._catalog.replace(before, added)


def _essence(crd: Object) -> object:
    return crd["spec"], crd["status"]["acceptedNames"], conditions.is_true(crd, "Established")


def is_built_in(catalog: Catalog, crd: Object) -> bool:
    """A CRD in one of kube-apiserver's own groups, or for a resource that is built in, is accepted but never served."""
    group, plural = crd["spec"]["group"], crd["spec"]["names"]["plural"]
    if any(f"{group}/{version}" in builtin.table("resources") for version in catalog.groups().get(group, ())):
        return True
    return any(served.definition is None and served.resource.group == group for served in catalog.named(plural))


def serve(record: Record, version: Object, webhooks: Webhooks) -> Served:
    crd = record.object
    names, namespaced = crd["status"]["acceptedNames"], crd["spec"]["scope"] == "Namespaced"
    resource = Resource(crd["spec"]["group"], version["name"], names["plural"], names["kind"], namespaced)
    common = {"singularName": "", "namespaced": namespaced, "kind": resource.kind, "verbs": ["get", "patch", "update"]}
    entry = common | {"name": resource.plural, "singularName": names.get("singular", ""), "verbs": VERBS}
    meta.carry_over(names, entry, "shortNames", "categories")
    stored_as = next(each["name"] for each in crd["spec"]["versions"] if each["storage"])
    digest = hashlib.sha256(f"{resource.group}/{stored_as}/{resource.kind}".encode()).digest()
    entry["storageVersionHash"] = base64.b64encode(digest[:8]).decode()
    entry["columns"] = [["Name", "string", "name", 0]] + [
        [column["name"], column["type"], column.get("format", ""), column.get("priority", 0), _description(column)]
        for column, _ in custom_object.printer_columns(version)
    ]
    possible: dict[str, Object] = {"status": {}, "scale": {"group": "autoscaling", "version": "v1", "kind": "Scale"}}
    offered = [name for name in possible if name in version.get("subresources", {})]
    return Served(
        resource,
        entry,
        subresources={name: common | {"name": f"{resource.plural}/{name}"} | possible[name] for name in offered},
        collection=resource.name,
        load_shape=functools.partial(CustomShape, custom_object.schema_of(version)),
        load_strategy=functools.partial(custom_object.CustomStrategy, version, _deprecation(crd, version)),
        conversion=CustomConversion(crd["spec"], version["name"], record.revision, webhooks),
        definition=crd,
    )


def _description(column: Object) -> str:
    return column.get("description") or f"Custom resource definition column (in JSONPath format): {column['jsonPath']}"


def _deprecation(crd: Object, version: Object) -> str:
    if not version.get("deprecated"):
        return ""
    group, kind, name = crd["spec"]["group"], crd["spec"]["names"]["kind"], version["name"]
    current = [each["name"] for each in crd["spec"]["versions"] if each["served"] and not each.get("deprecated")]
    newest = min([name, *current], key=version_rank)
    advice = "" if newest == name else f"; use {group}/{newest} {kind}"
    warning: str = version.get("deprecationWarning", f"{group}/{name} {kind} is deprecated{advice}")
    return warning
