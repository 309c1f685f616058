"""Forward the requests of an APIService to its server, and list what that serves in discovery."""

import asyncio
import contextlib
import functools
import ssl
import sys
import tempfile
import urllib.parse
from collections.abc import Callable
from typing import Any

import httpx
import orjson
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope

from fakecp.api import conditions, meta, users
from fakecp.api.errors import ServiceUnavailable
from fakecp.api.meta import Object
from fakecp.api.users import User
from fakecp.calls import webhooks
from fakecp.calls.webhooks import Address
from fakecp.registry.catalog import version_rank
from fakecp.registry.reaching import api_services
from fakecp.registry.reaching.api_services import API_SERVICES, ApiServices
from fakecp.server import responses
from fakecp.server.reaching import relaying

AGGREGATOR = User("system:kube-aggregator", (users.MASTERS,))
ANSWER_SECONDS = 5
CUSTOM_PRIORITY, CUSTOM_VERSION_PRIORITY = 1000, 100
"""Those of a CRD's group and version."""
_IN_HEADER_NAMES = "!#$&'*+^`|"


async def forward(apis: ApiServices, api: Object, scope: Scope, receive: Receive) -> Response:
    if (address := apis.address(api)) is None or not conditions.is_true(api, "Available"):
        why = "" if address else f": {api_services.advice(api)}"
        return responses.plain(f"service unavailable{why}\n", 503)
    try:
        upstream = _upstream(apis, api, address)
    except ValueError as error:
        return responses.plain(f"{error}\n", 500)
    host, uri = Headers(scope=scope).get("host", ""), scope["raw_path"].decode("latin-1")
    forwarded = [("X-Forwarded-Uri", uri), ("X-Forwarded-Host", host), ("X-Forwarded-Proto", "https")]
    try:
        return await relaying.relay(upstream, scope["raw_path"], _identity(scope["user"]) + forwarded, scope, receive)
    except ServiceUnavailable:
        apis.destinations.announce()
        raise


async def check(apis: ApiServices, api: Object, address: Address) -> str:
    """Why the server does not count as available, if it does not. As upstream, any certificate passes."""
    path, server = _path(api), relaying.Upstream(address, _tls(apis.client_pem, None), _name(api))
    url = f"https://{address[0]}:{address[1]}{path}"
    try:
        code, _ = await _get(server, path)
    except ValueError as error:
        return f'failing or missing response from {url}: Get "{url}": {error}'
    return "" if 200 <= code < 300 else f"failing or missing response from {url}: bad status from {url}: {code}"


def with_remote_groups(apis: ApiServices, groups: dict[str, list[str]]) -> dict[str, list[str]]:
    """Each group's versions, both in the order of their priorities. The core group is never among them."""
    merged = {group: list(versions) for group, versions in groups.items()}
    for group, version in apis.remote:
        if group and apis.forwarded(group, version) and version not in merged.setdefault(group, []):
            merged[group].append(version)
    specs = {api_services.group_version(api): api["spec"] for api in apis.reader.list(API_SERVICES)}

    def priority(name: str, group: str, version: str, usual: int) -> int:
        return int(specs.get((group, version), {}).get(name, usual))

    for group, versions in merged.items():
        versions.sort(key=lambda v: (-priority("versionPriority", group, v, CUSTOM_VERSION_PRIORITY), version_rank(v)))
    ranks = {g: max(priority("groupPriorityMinimum", g, v, CUSTOM_PRIORITY) for v in merged[g]) for g in merged}
    # The aggregator's own group has no APIService, and comes first.
    ranks |= {group: sys.maxsize for group in merged if group == API_SERVICES.group}
    return {group: merged[group] for group in sorted(merged, key=lambda g: (-ranks[g], f"{merged[g][0]}.{g}"))}


async def described_versions(apis: ApiServices) -> dict[tuple[str, str], Object]:
    """The entry of each forwarded version in aggregated discovery."""

    async def describe(api: Object) -> Object:
        entry: Object = {"version": api["spec"]["version"]}
        try:
            meta.put(entry, "resources", _resources((await _document(apis, api, _path(api)))["resources"] or []))
        except (ValueError, LookupError, TypeError, AttributeError):
            return entry | {"freshness": "Stale"}
        return entry | {"freshness": "Current"}

    forwarded = {key: api for key, api in apis.remote.items() if apis.forwarded(*key)}
    return dict(zip(forwarded, await asyncio.gather(*map(describe, forwarded.values())), strict=True))


async def openapi_paths(apis: ApiServices) -> Object:
    """What the servers add to the index of OpenAPI v3."""

    async def entry(api: Object) -> Object:
        name = _path(api).lstrip("/")
        try:
            return {name: (await _document(apis, api, "/openapi/v3"))["paths"][name]}
        except (ValueError, LookupError, TypeError):
            return {}

    entries = await asyncio.gather(*(entry(api) for key, api in apis.remote.items() if apis.forwarded(*key)))
    return {name: value for each in entries for name, value in each.items()}


def _resources(listed: list[Object]) -> list[Object]:
    """From the flat form of plain discovery."""
    found: dict[str, Object] = {}
    for each in sorted(listed, key=lambda each: "/" in each["name"]):
        name, _, subresource = each["name"].partition("/")
        kind = {part: each.get(part, "") for part in ("group", "version", "kind")}
        facts = {"responseKind": kind, "verbs": each.get("verbs")}
        scope = "Namespaced" if each.get("namespaced") else "Cluster"
        blank = {"responseKind": dict.fromkeys(kind, ""), "singularResource": "", "verbs": None}
        parent = found.setdefault(name, {"resource": name, "scope": scope} | blank)
        if subresource:
            parent.setdefault("subresources", []).append({"subresource": subresource} | facts)
        else:
            parent |= facts | {"singularResource": each.get("singularName", "")}
            meta.carry_over(each, parent, "shortNames", "categories")
    return list(found.values())


async def _document(apis: ApiServices, api: Object, path: str) -> Any:
    """Raises ValueError."""
    if (address := apis.address(api)) is None or not conditions.is_true(api, "Available"):
        raise ValueError("service unavailable")
    try:
        code, body = await _get(_upstream(apis, api, address), path)
    except ValueError:
        apis.destinations.announce()
        raise
    return orjson.loads(body if code == 200 else b"")


async def _get(server: relaying.Upstream, path: str) -> tuple[int, bytes]:
    async def exchange() -> tuple[int, bytes]:
        headers = [(n.encode(), v.encode()) for n, v in (*_identity(AGGREGATOR), ("Accept", "application/json"))]
        async with contextlib.aclosing(await server.ask("GET", path.encode(), headers)) as answer:
            return answer.status_code, await answer.aread()

    try:
        return await asyncio.wait_for(exchange(), ANSWER_SECONDS)
    except (asyncio.TimeoutError, httpx.HTTPError) as error:
        raise ValueError(str(error) or "context deadline exceeded") from None


def _identity(user: User) -> list[tuple[str, str]]:
    extra = [
        (f"X-Remote-Extra-{urllib.parse.quote(key, safe=_IN_HEADER_NAMES)}", value)
        for key, values in user.extra.items()
        for value in values
    ]
    uid = [("X-Remote-Uid", user.uid)] if user.uid else []
    return [("X-Remote-User", user.name), *uid, *(("X-Remote-Group", group) for group in user.groups), *extra]


def _path(api: Object) -> str:
    group, version = api_services.group_version(api)
    return f"/apis/{group}/{version}" if group else f"/api/{version}"


def _name(api: Object) -> str:
    return "{name}.{namespace}.svc".format_map(api["spec"]["service"])


def _upstream(apis: ApiServices, api: Object, address: Address) -> relaying.Upstream:
    bundle = None if api["spec"].get("insecureSkipTLSVerify") else api["spec"].get("caBundle", "")
    return relaying.Upstream(address, _tls(apis.client_pem, bundle), _name(api))


@functools.lru_cache(maxsize=64)
def _tls(client_pem: Callable[[], str], bundle: str | None) -> ssl.SSLContext:
    """Raises ValueError."""
    context = relaying.unchecked() if bundle is None else webhooks.trusting(bundle)
    with tempfile.NamedTemporaryFile("w") as pem:
        pem.write(client_pem())
        pem.flush()
        context.load_cert_chain(pem.name)
    return context
