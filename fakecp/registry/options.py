"""The options of each verb, read from the query and checked as upstream checks them."""

import functools
import re
import urllib.parse
from collections.abc import Mapping
from dataclasses import dataclass

from fakecp.api import field
from fakecp.api.errors import BadRequest, Invalid, StatusError
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.kinds import metadata
from fakecp.registry.request import Request
from fakecp.schema import builtin, decode, releases
from fakecp.sdk.protocols import PatchType, Propagation

Query = Mapping[str, str]
FIELD_VALIDATION = ("", "Ignore", "Strict", "Warn")
PROPAGATION = [policy.value for policy in Propagation]


def flag(query: Query, name: str) -> bool | None:
    return query[name].lower() not in ("0", "false") if name in query else None


def integer(query: Query, name: str) -> int | None:
    if (text := query.get(name)) is None:
        return None
    is_number = re.fullmatch("[+-]?[0-9]+", text)
    if not is_number or len(text) > 100 or not -(2**63) <= int(text) < 2**63:
        problem = "value out of range" if is_number else "invalid syntax"
        raise BadRequest(f"strconv.ParseInt: parsing {field.quote(text)}: {problem}")
    return int(text)


def refuse_if_any(kind: str, problems: Errors) -> None:
    if found := list(problems):
        raise Invalid.of("meta.k8s.io", kind, "", found)


def check_common(verb: str, query: Query) -> None:
    if verb != "watch" and query.get("timeout"):
        try:
            times.parse_duration(query["timeout"])
        except ValueError as error:
            raise BadRequest(f"invalid timeout specified in the request URL - {error}") from None
    if verb == "get" and flag(query, "export"):
        raise BadRequest("the export parameter, deprecated since v1.14, is no longer supported")


def check_write(request: Request) -> None:
    if request.query or request.patch_type is PatchType.APPLY:
        refuse_if_any(f"{request.verb.capitalize()}Options", _write_problems(request))


def manager(request: Request) -> str:
    """Who owns the fields that a request sets."""
    return request.query.get("fieldManager") or _manager_from_agent(request.user_agent)


@functools.lru_cache(maxsize=256)
def _manager_from_agent(user_agent: str) -> str:
    product = "".join(filter(str.isprintable, user_agent.partition("/")[0]))
    return product.encode()[: metadata.MAX_MANAGER_BYTES].decode(errors="ignore") or "unknown"


def _write_problems(request: Request) -> Errors:
    query, patch_type = request.query, request.patch_type
    if patch_type is PatchType.APPLY and not query.get("fieldManager"):
        yield field.required("fieldManager", "is required for apply patch")
    if patch_type not in (None, PatchType.APPLY) and "force" in query:
        yield field.forbidden("force", "may not be specified for non-apply patch")
    yield from metadata.validate_manager("fieldManager", query.get("fieldManager", ""))
    yield from _dry_run_problems(_dry_runs(request))
    if query.get("fieldValidation", "") not in FIELD_VALIDATION:
        yield field.not_supported("fieldValidation", query["fieldValidation"], FIELD_VALIDATION)


def _dry_runs(request: Request) -> list[str]:
    if "dryRun" not in request.query:
        return []
    return urllib.parse.parse_qs(request.query_string, keep_blank_values=True).get("dryRun", [request.query["dryRun"]])


def _dry_run_problems(values: list[str]) -> Errors:
    if set(values) - {"All"}:
        yield field.not_supported("dryRun", values, ["All"])


def check_list(request: Request) -> None:
    integer(request.query, "timeoutSeconds")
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
    if "sendInitialEvents" in query and not releases.enabled("WatchList"):
        why = "sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled"
        yield field.forbidden("sendInitialEvents", why)
    if match and "sendInitialEvents" not in query:
        yield field.forbidden(path, "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided")
    if match and match != "NotOlderThan":
        yield field.not_supported(path, match, ["NotOlderThan"])
    if match and query.get("continue"):
        yield field.forbidden(path, "resourceVersionMatch is forbidden when continue is provided")


@dataclass(frozen=True, slots=True)
class DeleteOptions:
    grace_seconds: int | None = None
    propagation: Propagation | None = None
    uid: str | None = None
    resource_version: str | None = None
    dry_run: bool = False
    given: Object | None = None
    """As the client sent them."""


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
            "dryRun": _dry_runs(request),
            "preconditions": {name: query[name] for name in ("uid", "resourceVersion") if name in query} or None,
        }
    )


def delete_options(given: Object) -> DeleteOptions:
    try:
        options, _ = decode.decode(builtin.struct(f"{builtin.META}.DeleteOptions"), given)
    except decode.DecodeError as error:
        raise StatusError(str(error)) from None
    if (kind := options.get("kind", "DeleteOptions")) != "DeleteOptions":
        version = field.quote(options.get("apiVersion", "meta.k8s.io/v1"))
        scheme = "pkg/apis/meta/internalversion/scheme/register.go:27"
        raise StatusError(f'no kind {field.quote(kind)} is registered for version {version} in scheme "{scheme}"')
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
        options,
    )


def _delete_problems(options: Object) -> Errors:
    policy = options.get("propagationPolicy")
    if policy is not None and "orphanDependents" in options:
        yield field.invalid("propagationPolicy", policy, "orphanDependents and deletionPropagation cannot be both set")
    if policy is not None and policy not in PROPAGATION:
        yield field.not_supported("propagationPolicy", policy, [*PROPAGATION, "nil"])
    yield from _dry_run_problems(options.get("dryRun", []))
