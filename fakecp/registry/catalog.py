"""Everything that is served right now: the built-in resources and those of CRDs."""

import functools
import re
from collections.abc import Callable, Iterable

from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.registry import lookup
from fakecp.registry.served import Conversion, Served
from fakecp.registry.views import VIEWS
from fakecp.schema.shape import BuiltinShape
from fakecp.sdk.extension import BuiltInKinds


class Catalog:
    def __init__(self) -> None:
        self._served: dict[tuple[str, str], dict[str, Served]] = {}
        self.builtin_groups: set[str] = set()
        self.listeners: set[Callable[[], None]] = set()
        """Called after each change."""

    def add_builtin(self, kinds: BuiltInKinds) -> None:
        for group_version, entries in kinds.by_group_version.items():
            self.builtin_groups.add(group_version.rpartition("/")[0])
            self.replace((), [_builtin(kinds, group_version, entry) for entry in entries if "/" not in entry["name"]])

    def replace(self, removed: Iterable[Served], added: Iterable[Served]) -> None:
        for served in removed:
            group_version = (served.resource.group, served.resource.version)
            del self._served[group_version][served.resource.plural]
            if not self._served[group_version]:
                del self._served[group_version]
        for served in added:
            resource = served.resource
            self._served.setdefault((resource.group, resource.version), {})[resource.plural] = served
        for listener in self.listeners:
            listener()

    def find(self, group: str, version: str, plural: str) -> Served | None:
        return self._served.get((group, version), {}).get(plural)

    def lookup(self, resource: Resource) -> Served | None:
        return self.find(resource.group, resource.version, resource.plural)

    def find_kind(self, api_version: str, kind: str) -> Served | None:
        group, _, version = api_version.rpartition("/")
        return next((served for served in self.in_version(group, version) if served.resource.kind == kind), None)

    def named(self, plural: str) -> list[Served]:
        """In every group and version."""
        return [resources[plural] for resources in self._served.values() if plural in resources]

    def in_version(self, group: str, version: str) -> list[Served]:
        return list(self._served.get((group, version), {}).values())

    def groups(self) -> dict[str, list[str]]:
        """Each group's versions, the preferred one first. Custom groups follow the built-in ones, by name."""
        versions: dict[str, list[str]] = {}
        for group, version in self._served:
            versions.setdefault(group, []).append(version)
        ordered = sorted(versions, key=lambda group: "" if group in self.builtin_groups else group)
        return {group: sorted(versions[group], key=version_rank) for group in ordered}

    def stored(self) -> list[Served]:
        """One for each collection, in its preferred version."""
        by_collection: dict[str, Served] = {}
        for group, versions in self.groups().items():
            for served in (served for version in versions for served in self.in_version(group, version)):
                if {"list", "watch", "delete"} <= set(served.verbs()):
                    by_collection.setdefault(served.collection, served)
        return list(by_collection.values())


def version_rank(version: str) -> tuple[int, int, int, str]:
    """Stable before beta before alpha, newer first; other names last."""
    match = re.fullmatch(r"v(\d+)(?:(alpha|beta)(\d+))?", version)
    if match is None:
        return (3, 0, 0, version)
    return ((None, "beta", "alpha").index(match[2]), -int(match[1]), -int(match[3] or 0), version)


def _builtin(kinds: BuiltInKinds, group_version: str, entry: Object) -> Served:
    group, _, version = group_version.rpartition("/")
    siblings = kinds.by_group_version[group_version]
    resource = Resource(group, version, entry["name"], entry["kind"], entry["namespaced"])
    prefix, view = f"{resource.plural}/", VIEWS.get(resource)
    return Served(
        resource,
        entry,
        subresources={s["name"].removeprefix(prefix): s for s in siblings if s["name"].startswith(prefix)},
        collection=(view.stored if view else resource).name,
        conversion=view or Conversion(),
        load_shape=functools.partial(BuiltinShape, entry["type"]),
        load_strategy=functools.partial(lookup.strategy, lookup.package_for(kinds.strategies, resource), resource),
        handlers=lookup.package_for(kinds.handlers, resource),
    )
