"""The options of each verb, read from the query and checked as upstream checks them."""

from collections.abc import Mapping
from dataclasses import dataclass

from fakecp.api import field
from fakecp.api.errors import BadRequest, Invalid
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.protocols import Propagation
from fakecp.registry.request import Request
from fakecp.schema import builtin, decode

Query = Mapping[str, str]
FIELD_VALIDATION = ("", "Ignore", "Strict", "Warn")
PROPAGATION = [policy.value for policy in Propagation]


def flag(query: Query, name: str) -> bool | None:
    return query[name].lower() not in ("0", "false") if name in query else None


def integer(query: Query, name: str) -> int | None:
    try:
        return int(query[name]) if name in query else None
    except ValueError:
        raise BadRequest(f"strconv.ParseInt: parsing {field.quote(query[name])}: invalid syntax") from None


def refuse_if_any(kind: str, problems: Errors) -> None:
    if found := list(problems):
        raise Invalid.of("meta.k8s.io", kind, "", found)


def check_write(request: Request) -> None:
    if request.query:
        refuse_if_any(f"{request.verb.capitalize()}Options", _write_problems(request.query))


def _write_problems(query: Query) -> Errors:
    yield from _dry_run_problems([query["dryRun"]] if "dryRun" in query else [])
    if query.get("fieldValidation", "") not in FIELD_VALIDATION:
        yield field.not_supported("fieldValidation", query["fieldValidation"], FIELD_VALIDATION)


def _dry_run_problems(values: list[str]) -> Errors:
    if set(values) - {"All"}:
        yield field.not_supported("dryRun", values, ["All"])


def check_list(request: Request) -> None:
    refuse_if_any("ListOptions", (_watch_problems if request.verb == "watch" else _list_problems)(request.query))


def _list_problems(query: Query) -> Errors:
    path, version = "resourceVersionMatch", query.get("resourceVersion", "")
    if match := query.get(path):
        if not version:
            yield field.forbidden(path, "resourceVersionMatch is forbidden unless resourceVersion is provided")
        if query.get("continue"):
            yield field.forbidden(path, "resourceVersionMatch is forbidden when continue is provided")
        if match not in ("Exact", "NotOlderThan"):
            yield field.not_supported(path, match, ["Exact", "NotOlderThan", ""])
        if match == "Exact" and version == "0":
            yield field.forbidden(path, 'resourceVersionMatch "exact" is forbidden for resourceVersion "0"')
    if "sendInitialEvents" in query:
        yield field.forbidden("sendInitialEvents", "sendInitialEvents is forbidden for list")


def _watch_problems(query: Query) -> Errors:
    path, match = "resourceVersionMatch", query.get("resourceVersionMatch")
    if "sendInitialEvents" in query and match != "NotOlderThan":
        yield field.forbidden(path, "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan")
    if match and "sendInitialEvents" not in query:
        yield field.forbidden(path, "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided")
    if match and match != "NotOlderThan":
        yield field.not_supported(path, match, ["NotOlderThan"])


@dataclass(frozen=True, slots=True)
class DeleteOptions:
    grace_seconds: int | None = None
    propagation: Propagation | None = None
    uid: str | None = None
    resource_version: str | None = None
    dry_run: bool = False


def for_delete(request: Request) -> DeleteOptions:
    """A body replaces the query."""
    query = request.query
    if request.body is not None:
        return delete_options(request.body)
    return delete_options(
        {
            "gracePeriodSeconds": integer(query, "gracePeriodSeconds"),
            "orphanDependents": flag(query, "orphanDependents"),
            "propagationPolicy": query.get("propagationPolicy"),
            "dryRun": [query["dryRun"]] if "dryRun" in query else None,
        }
    )


def delete_options(given: Object) -> DeleteOptions:
    try:
        options, _ = decode.decode(builtin.struct(f"{builtin.META}.DeleteOptions"), given)
    except decode.DecodeError as error:
        raise BadRequest(str(error)) from None
    refuse_if_any("DeleteOptions", _delete_problems(options))
    policy = options.get("propagationPolicy")
    if "orphanDependents" in options:
        policy = "Orphan" if options["orphanDependents"] else "Background"
    preconditions = options.get("preconditions", {})
    return DeleteOptions(
        options.get("gracePeriodSeconds"),
        Propagation(policy) if policy else None,
        preconditions.get("uid"),
        preconditions.get("resourceVersion"),
        "dryRun" in options,
    )


def _delete_problems(options: Object) -> Errors:
    policy = options.get("propagationPolicy")
    if policy is not None and "orphanDependents" in options:
        yield field.invalid("propagationPolicy", policy, "orphanDependents and deletionPropagation cannot be both set")
    if policy is not None and policy not in PROPAGATION:
        yield field.not_supported("propagationPolicy", policy, [*PROPAGATION, "nil"])
    yield from _dry_run_problems(options.get("dryRun", []))
