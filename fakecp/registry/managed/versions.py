"""What a write does to those who own fields in another version of its kind, by the names of that version."""

import importlib
from collections.abc import Callable

from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import HORIZONTAL_POD_AUTOSCALERS
from fakecp.registry.managed.routes import Filter
from fakecp.registry.served import Served
from fakecp.schema import builtin
from fakecp.schema.ownership import comparing
from fakecp.schema.ownership.field_sets import FieldSet

Comparer = Callable[[str, Object, Object], tuple[FieldSet, FieldSet] | None]
"""What changes and what goes, in a version. None for a version whose owners upstream forgets."""


class RemovedVersion(StatusError):
    """An owner wrote in a version that its CRD no longer lists."""


def comparer(served: Served, ownable: Filter) -> Comparer:
    def custom(version: str, old: Object, new: Object) -> tuple[FieldSet, FieldSet] | None:
        assert served.definition
        if all(f"{served.resource.group}/{each['name']}" != version for each in served.definition["spec"]["versions"]):
            raise RemovedVersion(f"request to convert CR to an invalid group/version: {version}")
        # Upstream leaves out what a route undoes only in the route's own version.
        return comparing.compare(served.shape.node, old, new)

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
