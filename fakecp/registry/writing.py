"""The checks of a write that are the same for every kind, and their refusals."""

import contextlib
import re
from collections.abc import Callable, Iterable

from fakecp.api import field, meta
from fakecp.api.errors import AlreadyExists, Conflict, Invalid, StatusError
from fakecp.api.field import FieldError
from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.schema import empties
from fakecp.storage.record import Record

MODIFIED = "the object has been modified; please apply your changes to the latest version and try again"
VERSION = re.compile("[0-9]{1,19}")
_ETCD_FOLDERS = {
    "endpoints": "services/endpoints",
    "ingresses": "ingress",
    "nodes": "minions",
    "replicationcontrollers": "controllers",
    "services": "services/specs",
}


class Overtaken(Exception):
    """Another write came between reading an object and committing it. The verb starts over."""


def refuse_invalid(request: Request, problems: Iterable[FieldError]) -> None:
    if found := list(problems):
        # A view is named by the group of what it shows.
        group = request.served.collection.partition(".")[2]
        raise Invalid.of(group, request.resource.kind, request.name, found)


def as_stated(
    request: Request, obj: Object, problems: list[FieldError], validate: Callable[[Object], Iterable[FieldError]]
) -> list[FieldError]:
    """The same problems, quoting an empty list or map that the client sent as such, and not as null."""
    stated = obj if request.served.definition else empties.restored(request.served.shape.node, obj, request.stated)
    again: dict[tuple[str, str], list[FieldError]] = {}
    # The rules are written for objects without empty values, so of this second run only the wording counts.
    with contextlib.suppress(LookupError):
        for problem in validate(stated) if stated != obj else ():
            again.setdefault((problem.reason, problem.path), []).append(problem)
    return [worded.pop(0) if (worded := again.get((each.reason, each.path))) else each for each in problems]


def uid_mismatch(request: Request, wanted: str, found: str) -> Conflict:
    return failed_precondition(request, "UID", wanted, found)


def precondition_problem(what: str, wanted: str, found: str) -> str:
    return f"Precondition failed: {what} in precondition: {wanted}, {what} in object meta: {found}"


def failed_precondition(request: Request, what: str, wanted: str, found: str) -> Conflict:
    group, plural = request.resource.group, request.resource.plural
    is_grouped = request.served.definition or group in ("apiextensions.k8s.io", "apiregistration.k8s.io")
    folder = f"{group}/{plural}" if is_grouped else _ETCD_FOLDERS.get(plural, plural)
    where = f"Code: 4, Key: /registry/{folder}/{request.key}, ResourceVersion: 0"
    problem = precondition_problem(what, wanted, found)
    return Conflict.of(
        request.resource, request.name, f"StorageError: invalid object, {where}, AdditionalErrorMsg: {problem}"
    )


def already_exists(request: Request, obj: Object, existing: Record | None) -> AlreadyExists:
    prefix = "object is being deleted: " if existing and meta.is_deleting(existing.object) else ""
    error = AlreadyExists.of(request.resource, request.name, prefix)
    if "generateName" not in obj["metadata"]:
        return error
    message = f"{error.message}, the server was not able to generate a unique name for the object"
    return AlreadyExists(message, (error.details or {}) | {"retryAfterSeconds": 1})


def check_version(request: Request, new: Object, old: Object) -> None:
    given, current = new["metadata"].get("resourceVersion", "0"), old["metadata"]["resourceVersion"]
    if given != current and not VERSION.fullmatch(given):
        raise StatusError(f"strconv.ParseUint: parsing {field.quote(given)}: invalid syntax")
    if given == "0" and not request.served.strategy.unconditional_update:
        problem = field.invalid("metadata.resourceVersion", 0, "must be specified for an update")
        raise Invalid.of(request.resource.group, request.resource.plural, request.name, [problem])
    if given not in ("0", current):
        raise Conflict.of(request.resource, request.name, MODIFIED)
    new["metadata"]["resourceVersion"] = current
