"""What a write does to those who own fields in another version of its kind, by the names of that version."""

import functools
import importlib
from collections.abc import Callable

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import HORIZONTAL_POD_AUTOSCALERS
from fakecp.registry.managed.routes import Filter
from fakecp.registry.served import Served
from fakecp.schema import builtin, structural
from fakecp.schema.node import Node
from fakecp.schema.ownership import checking, comparing
from fakecp.schema.ownership.field_sets import FieldSet

Comparer = Callable[[str, Object, Object], tuple[FieldSet, FieldSet] | None]
"""What changes and what goes, in a version. None for a version whose owners upstream forgets."""


class Unconvertible(StatusError):
    """An object does not fit the version of one of its owners. An apply fails, and an update drops all owners."""


class Misfit(Unconvertible):
    def __init__(self, version: str, complaint: str) -> None:
        super().__init__(f"failed to convert new object: {complaint}")
        step = f"failed add back owned items: failed to convert merged object at version {version}"
        self.in_pruning = StatusError(f"failed to prune fields: {step}: {complaint}")


def comparer(served: Served, ownable: Filter) -> Comparer:
    @functools.cache
    def node_in(version: str) -> Node:
        assert served.definition
        for each in served.definition["spec"]["versions"]:
            if f"{served.resource.group}/{each['name']}" == version:
                return structural.CustomShape(meta.dig(each, "schema", "openAPIV3Schema")).node
        raise Unconvertible(f"request to convert CR to an invalid group/version: {version}")

    def custom(version: str, old: Object, new: Object) -> tuple[FieldSet, FieldSet] | None:
        assert served.definition
        node = node_in(version)
        if served.definition["spec"]["conversion"]["strategy"] == "Webhook":
            # Upstream asks the webhook. Here a field counts as the same only under the same name.
            node = served.shape.node
        elif complaint := checking.complaint(node, old, may_repeat=True):
            raise Unconvertible(complaint)
        elif complaint := checking.complaint(node, new, may_repeat=True):
            raise Misfit(version, complaint)
        # Upstream leaves out what a route undoes only in the route's own version.
        return comparing.compare(node, old, new)

    def autoscaler(version: str, old: Object, new: Object) -> tuple[FieldSet, FieldSet] | None:
        if version not in ("autoscaling/v1", "autoscaling/v2"):
            return None
        kind = importlib.import_module("fakecp.kinds.autoscaling.horizontal_pod_autoscaler")
        convert = kind.to_served if version == "autoscaling/v1" else kind.to_stored
        node = builtin.struct(f"io.k8s.api.{version.replace('/', '.')}.HorizontalPodAutoscaler")
        changed, removed = comparing.compare(node, *(convert(served.shape.decode(each)[0]) for each in (old, new)))
        return ownable(changed), ownable(removed)

    if served.definition:
        return custom
    return autoscaler if served.resource.name == HORIZONTAL_POD_AUTOSCALERS.name else forgetful


def forgetful(version: str, old: Object, new: Object) -> None:
    return None
