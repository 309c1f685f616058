"""Narrow a policy that the user shaped, so that it spares the protected namespaces and obeys the spec's limits."""

from collections.abc import Iterable, Iterator

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.descheduler import system_namespaces, v1alpha1
from fakecp.controllers.descheduler.plugins import PLUGINS
from fakecp.controllers.descheduler.plugins.utilization import Utilization
from fakecp.controllers.descheduler.policy import EVICTOR
from fakecp.controllers.descheduler_operator import profiles
from fakecp.controllers.descheduler_operator.rejection import Rejection
from fakecp.openshift.models.kube_descheduler import Namespaces, Spec
from fakecp.sdk.protocols import Reader


def refuse_protected(included: Iterable[str], reader: Reader) -> None:
    for name in included:
        if system_namespaces.is_protected(reader, name):
            listed = " ".join(system_namespaces.protected(reader))
            forbidden = f"It is forbidden to include any of the protected namespaces from [{listed}]"
            raise Rejection(f"Protected namespace {name} included. {forbidden}")


def narrowed(valid_policy: Object, spec: Spec, reader: Reader) -> Object:
    """Raises Rejection."""
    document, chosen = meta.clone(valid_policy), spec.custom.namespaces or Namespaces()
    excluded = [*system_namespaces.protected(reader), *(chosen.excluded or ())]
    for plugin, scope in _scopes(document):
        if own := scope.get("include"):
            refuse_protected(own, reader)
            scope["include"] = [name for name in own if name not in excluded and name in (chosen.included or own)]
            if not scope["include"]:
                raise Rejection(f"profileCustomizations.namespaces rules out every namespace that {plugin} includes")
        elif chosen.included and not issubclass(PLUGINS[plugin], Utilization):
            scope["include"] = [name for name in chosen.included if name not in (scope.get("exclude") or ())]
            scope["exclude"] = None
            if not scope["include"]:
                raise Rejection(f"{plugin} excludes every namespace that profileCustomizations.namespaces includes")
        else:
            scope["exclude"] = list(dict.fromkeys([*excluded, *(scope.get("exclude") or ())]))
    for evictor in _evictors(document) if spec.custom.node_fit else ():
        evictor["nodeFit"] = True
    return document | profiles.limits(spec)


def _scopes(document: Object) -> Iterator[tuple[str, Object]]:
    if v1alpha1.applies_to(document):
        for name, strategy in _enabled_strategies(document):
            yield name, _member(_member(strategy, "params"), "namespaces")
        return
    for profile in document.get("profiles") or ():
        for config in profile.get("pluginConfig") or ():
            if plugin := PLUGINS.get(config["name"]):
                key = "evictableNamespaces" if issubclass(plugin, Utilization) else "namespaces"
                yield config["name"], _member(_member(config, "args"), key)


def _evictors(document: Object) -> Iterator[Object]:
    if v1alpha1.applies_to(document):
        yield from (_member(strategy, "params") for _, strategy in _enabled_strategies(document))
        return
    for profile in document.get("profiles") or ():
        configs = profile["pluginConfig"] = profile.get("pluginConfig") or []
        if all(config["name"] != EVICTOR for config in configs):
            configs.append({"name": EVICTOR})
        yield from (_member(config, "args") for config in configs if config["name"] == EVICTOR)


def _enabled_strategies(document: Object) -> list[tuple[str, Object]]:
    return [(name, each) for name, each in (document.get("strategies") or {}).items() if meta.dig(each, "enabled")]


def _member(parent: Object, name: str) -> Object:
    """Like setdefault, but null counts as absent."""
    member: Object = parent.get(name) or {}
    parent[name] = member
    return member
