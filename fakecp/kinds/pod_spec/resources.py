"""Names and amounts of resources: in containers, in a pod as a whole, and wherever else a resource list appears."""

from collections.abc import Collection

from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values
from fakecp.kinds.pod_spec import defaults

HUGE_PAGES = "hugepages-"
OF_CONTAINERS = frozenset({"cpu", "memory", "ephemeral-storage"})
_COUNTS = frozenset(
    {"pods", "resourcequotas", "services", "replicationcontrollers", "secrets", "configmaps"}
    | {"persistentvolumeclaims", "services.nodeports", "services.loadbalancers"}
)
_STANDARD = (
    OF_CONTAINERS
    | _COUNTS
    | {"storage", "requests.storage"}
    | {f"{side}.{name}" for side in ("requests", "limits") for name in OF_CONTAINERS}
)


def is_native(name: str) -> bool:
    return "/" not in name or "kubernetes.io/" in name


def is_extended(name: str) -> bool:
    return not (is_native(name) or name.startswith("requests.") or names.qualified_name(f"requests.{name}"))


def validate_name(path: str, name: str) -> Errors:
    if problems := names.qualified_name(name):
        yield from field.each_invalid(path, name, problems)
    elif "/" not in name and name not in _STANDARD and not name.startswith((HUGE_PAGES, f"requests.{HUGE_PAGES}")):
        yield field.invalid(path, name, "must be a standard resource type or fully qualified")


def validate_container_name(path: str, name: str) -> Errors:
    if name in OF_CONTAINERS:
        return
    yield from validate_name(path, name)
    if "/" not in name and not name.startswith(HUGE_PAGES):
        yield field.invalid(path, name, "must be a standard resource for containers")
    elif not is_native(name) and not is_extended(name):
        yield field.invalid(path, name, "doesn't follow extended resource name standard")


def validate_amount(path: str, name: str, text: str) -> Errors:
    amount = quantity.parse(text)
    if amount.nanos < 0:
        yield field.invalid(path, text, "must be greater than or equal to 0")
    if amount.milli % 1000 and (name in _COUNTS or is_extended(name)):
        yield field.invalid(path, text, "must be an integer")


def validate_requirements(
    path: str, resources: Object, claims: Collection[str] = (), name_check: checks.Check = validate_container_name
) -> Errors:
    limits, requests = resources.get("limits", {}), resources.get("requests", {})
    for name, text in limits.items():
        at = f"{path}.limits[{name}]"
        yield from name_check(at, name)
        yield from validate_amount(at, name, text)
        yield from _whole_pages(at, name, text)
    for name, text in requests.items():
        at = f"{path}.requests[{name}]"
        yield from name_check(at, name)
        yield from validate_amount(at, name, text)
        yield from _within_limit(path, name, text, limits.get(name))
        yield from _whole_pages(at, name, text)
    declared = limits.keys() | requests.keys()
    if declared.isdisjoint(("cpu", "memory")) and any(name.startswith(HUGE_PAGES) for name in declared):
        yield field.forbidden(path, "HugePages require cpu or memory")
    if "claims" in resources:
        yield from _validate_claim_uses(f"{path}.claims", resources["claims"], claims)


def _within_limit(path: str, name: str, request: str, limit: str | None) -> Errors:
    exact = not is_native(name) or name.startswith(HUGE_PAGES)
    if limit is None:
        if exact:
            yield field.required(f"{path}.limits", "Limit must be set for non overcommitable resources")
        return
    excess = quantity.parse(request).nanos - quantity.parse(limit).nanos
    if excess > 0 or (excess and exact):
        relation = "equal to" if exact else "less than or equal to"
        yield field.invalid(f"{path}.requests", request, f"must be {relation} {name} limit of {limit}")


def _whole_pages(path: str, name: str, text: str) -> Errors:
    if not name.startswith(HUGE_PAGES):
        return
    try:
        page = quantity.parse(name.removeprefix(HUGE_PAGES))
    except ValueError:
        page = quantity.Quantity(0)
    if page.nanos <= 0 or page.milli % 1000 or quantity.parse(text).value % page.value:
        yield field.invalid(path, text, f"{text} is not positive integer multiple of {name}")


def _validate_claim_uses(path: str, uses: list[Object], claims: Collection[str]) -> Errors:
    seen: set[str] = set()
    for at, use in checks.indexed(path, uses):
        name, request = use["name"], use.get("request")
        if not name:
            yield field.required(at)
            continue
        key = f"{name}/{request}" if request else name
        if name in seen or (not request and any(other.startswith(f"{name}/") for other in seen)):
            yield field.duplicate(at, name)
        else:
            yield from checks.syntax(at, use, "request", names.dns_label)
            if key in seen:
                yield field.duplicate(at, key)
            seen.add(key)
        if name not in claims:
            known = f": {', '.join(sorted(claims))}" if claims else " which is empty"
            missing = field.not_found(at, name)
            detail = f"must be one of the names in pod.spec.resourceClaims{known}"
            yield field.FieldError(missing.reason, at, f"{missing.message}: {detail}")


def validate_pod_claims(path: str, claims: list[Object], is_mirror: bool) -> Errors:
    if is_mirror:
        yield field.forbidden(checks.NOWHERE, "static pods do not support resource claims")
        return
    seen: set[str] = set()
    for at, claim in checks.indexed(path, claims):
        if claim["name"] and claim["name"] in seen:
            yield field.duplicate(f"{at}.name", claim["name"])
        else:
            yield from checks.required_syntax(at, claim, "name", names.dns_label)
        seen.add(claim["name"])
        sources = [key for key in ("resourceClaimName", "resourceClaimTemplateName") if key in claim]
        if len(sources) != 1:
            both = "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified"
            neither = "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"
            yield field.invalid(at, go_values.internal("core.v1.PodResourceClaim", claim), both if sources else neither)
        for key in sources:
            yield from checks.syntax(at, claim, key, names.dns_subdomain)


def validate_pod_level(spec_path: str, spec: Object, claims: Collection[str]) -> Errors:
    path, resources = f"{spec_path}.resources", spec["resources"]
    if spec.get("os", {}).get("name") == "windows":
        yield field.forbidden(path, "may not be set for a windows pod")
        return
    if "claims" in resources:
        yield field.forbidden(f"{path}.claims", "claims may not be set for Resources at pod-level")
    yield from validate_requirements(path, resources, claims, _validate_pod_level_name)
    limits = resources.get("limits", {})
    for side in ("requests", "limits"):
        for name, total in defaults.container_totals(spec, side).items():
            own = resources.get(side, {}).get(name)
            if own and (side == "requests" or name.startswith(HUGE_PAGES)) and total.nanos > quantity.parse(own).nanos:
                detail = f"must be greater than or equal to aggregate container {side} of {total}"
                yield field.invalid(f"{path}.{side}[{name}]", own, detail)
    for at, container in checks.each(path, spec, "containers"):
        for name, text in container["resources"].get("limits", {}).items():
            if name in limits and quantity.parse(text).nanos > quantity.parse(limits[name]).nanos:
                detail = f"must be less than or equal to pod limits of {limits[name]}"
                yield field.invalid(f"{at}[{name}].limits", text, detail)


def _validate_pod_level_name(path: str, name: str) -> Errors:
    problems = list(validate_name(path, name))
    yield from problems
    if not problems and not defaults.is_pod_level_resource(name):
        yield field.not_supported(path, name, ("cpu", HUGE_PAGES, "memory"))
