"""Whether a webhook, a policy or a binding wants a request, and in which version."""

from collections.abc import Sequence

from fakecp.api import labels, meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, Resource
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import PluginContext


def namespace_name(request: AdmissionRequest) -> str:
    """A namespace counts as being in itself."""
    return request.name if request.resource == NAMESPACES else request.namespace


def namespace(context: PluginContext, name: str) -> Object:
    if found := context.client.find(NAMESPACES, ObjectKey("", name)):
        return found
    raise NotFound.of(NAMESPACES, name)


def by_rules(
    context: PluginContext, request: AdmissionRequest, rules: Sequence[Object], match_policy: str
) -> Resource | None:
    """The requested resource if a rule names it, or else another version of it that one names."""
    rules = [rule for rule in rules if _covers(rule, request)]
    if any(_names(rule, request.resource, request.subresource) for rule in rules):
        return request.resource
    if not rules or match_policy == "Exact":
        return None
    others = context.kinds.equivalents(request.resource, request.subresource)
    return next((other for rule in rules for other in others if _names(rule, other, request.subresource)), None)


def _listed(value: str, entries: Sequence[str]) -> bool:
    return value in entries or "*" in entries


def _covers(rule: Object, request: AdmissionRequest) -> bool:
    return (
        _listed(request.operation.value, rule["operations"])
        and rule["scope"] in ("*", "Namespaced" if request.resource.namespaced else "Cluster")
        and request.name in rule.get("resourceNames", (request.name,))
    )


def _names(rule: Object, resource: Resource, subresource: str) -> bool:
    patterns = (pattern.partition("/") for pattern in rule["resources"])
    return (
        _listed(resource.group, rule["apiGroups"])
        and _listed(resource.version, rule["apiVersions"])
        and any(main in ("*", resource.plural) and below in ("*", subresource) for main, _, below in patterns)
    )


def by_selectors(context: PluginContext, request: AdmissionRequest, criteria: Object) -> bool:
    """Raises NotFound for a namespace that is not there."""
    if criteria["objectSelector"]:
        selector = labels.from_object(criteria["objectSelector"])
        if not any("metadata" in obj and selector.matches(meta.labels(obj)) for obj in (request.object, request.old)):
            return False
    is_namespace = request.resource == NAMESPACES
    if not criteria["namespaceSelector"] or not (is_namespace or request.namespace):
        return True
    is_written = is_namespace and request.object and not request.subresource
    holder = request.object if is_written else namespace(context, namespace_name(request))
    return labels.from_object(criteria["namespaceSelector"]).matches(meta.labels(holder))
