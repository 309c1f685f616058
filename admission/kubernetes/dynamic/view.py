"""A request as a webhook or an expression is shown it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from fakecp.admission.kubernetes.dynamic import matching
from fakecp.api import users
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import PluginContext


@dataclass(frozen=True)
class View:
    request: AdmissionRequest
    resource: Resource
    """The version that the rules named. Both objects are in it."""
    object: Object
    old: Object

    @staticmethod
    async def of(context: PluginContext, request: AdmissionRequest, resource: Resource) -> View:
        convert = context.kinds.convert
        new, old = [await convert(obj, request.resource, resource) for obj in (request.object, request.old)]
        return View(request, resource, new, old)

    def attributes(self) -> Object:
        """An AdmissionReview's request, without its UID and its objects."""
        request = self.request
        optional = {
            "subResource": request.subresource,
            "requestSubResource": request.subresource,
            "name": request.name,
            "namespace": matching.namespace_name(request),
        }
        return {
            "kind": _kind(self.object or self.old),
            "resource": _resource(self.resource),
            "requestKind": _kind(request.object or request.old),
            "requestResource": _resource(request.resource),
            **{name: value for name, value in optional.items() if value},
            "operation": request.operation.value,
            "userInfo": users.user_info(request.user),
            "dryRun": request.dry_run,
            "options": request.options or None,
        }

    def objects(self) -> Object:
        return {"object": self.object or None, "oldObject": self.old or None}

    def inputs(self, context: PluginContext) -> dict[str, Any]:
        """The variables of an expression."""
        from fakecp.cel.library import authorizer

        request, judge = self.request, context.authorizer
        where = (matching.namespace_name(request), request.name, request.subresource)
        asked = users.Access(request.user, "", request.resource.group, request.resource.plural, *where)
        return self.objects() | {
            "request": self.attributes(),
            "authorizer": authorizer.Authorizer(judge, users.Access(request.user, "")),
            "authorizer.requestResource": authorizer.ResourceCheck(judge, asked),
        }


def _kind(obj: Object) -> Object:
    group, _, version = obj["apiVersion"].rpartition("/")
    return {"group": group, "version": version, "kind": obj["kind"]}


def _resource(resource: Resource) -> Object:
    return {"group": resource.group, "version": resource.version, "resource": resource.plural}
