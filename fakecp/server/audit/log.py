"""Write the audit log: of requests over HTTP, and of those that the hosted controllers make within the process."""

import contextlib
import dataclasses
import ipaddress
import logging
import os
import sys
import urllib.parse
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import orjson
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fakecp.api.errors import StatusError, UsageError
from fakecp.api.users import Access, User
from fakecp.gocompat import go_json
from fakecp.registry.registry import Registry
from fakecp.registry.request import Reply, Request, Single
from fakecp.server import control, page, paths, resources
from fakecp.server.audit import policy
from fakecp.server.audit.entry import Entry
from fakecp.server.audit.policy import Policy, Stage

logger = logging.getLogger(__name__)

_LONG_RUNNING = ("attach", "exec", "proxy", "log", "portforward")
_NOBODY = User("", ())
_CODES = {"websocket.accept": 101, "websocket.close": 403}


@contextlib.contextmanager
def audited(app: ASGIApp, registry: Registry, path: Path, policy_file: Path | None) -> Iterator[ASGIApp]:
    """The path `-` is standard output."""
    rules = policy.read(policy_file)
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        descriptor = os.dup(sys.stdout.fileno()) if str(path) == "-" else os.open(path, flags, 0o600)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    with open(descriptor, "wb") as file:
        log = AuditLog(app, registry, rules, file)
        registry.audited = log.carry_out
        try:
            yield log
        finally:
            registry.audited = None


class AuditLog:
    def __init__(self, app: ASGIApp, registry: Registry, rules: Policy, file: BinaryIO) -> None:
        self._app, self._registry, self._policy, self._file = app, registry, rules, file
        self._clock, self._authorizer = registry.backend.clock, registry.backend.authorizer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The application leaves in the scope what it has found out. The log is written before the answer is sent."""
        path, received = scope["path"], self._clock.now()
        if f"{path}/".startswith((f"{control.PREFIX}/", f"{page.PATH}/")):
            return await self._app(scope, receive, send)
        running: list[Entry] = []
        is_answered = False

        async def send_logged(message: Message) -> None:
            nonlocal is_answered
            if not is_answered:
                is_answered = True
                entry = self._entry(scope, path, received, message)
                if "caller" not in scope:
                    self._write(entry, "ResponseStarted")
                elif entry.access.verb == "watch" or entry.access.subresource in _LONG_RUNNING:
                    self._write(entry, "RequestReceived", "ResponseStarted")
                    running.append(entry)
                else:
                    self._write(entry, "RequestReceived", "ResponseComplete")
            await send(message)

        try:
            await self._app(scope, receive, send_logged)
        finally:
            for entry in running:
                self._write(entry, "ResponseComplete")
            if not is_answered and "caller" in scope:
                entry = self._entry(scope, path, received, {"type": "", "status": 200})
                closed = {
                    "kind": "Status",
                    "apiVersion": "v1",
                    "status": "Success",
                    "message": "Connection closed early",
                }
                entry.outcome = Single(closed)
                self._write(entry, "RequestReceived", "ResponseComplete")

    async def carry_out(self, request: Request) -> Reply:
        """A controller's request."""
        access, resource = request.access(request.verb), request.resource
        uri = "/".join(filter(None, (resource.path(request.namespace, request.name), request.subresource)))
        query = urllib.parse.urlencode({name: value for name, value in request.query.items() if value})
        where = (uri + (query and f"?{query}"), access, resource.version)
        entry = Entry(str(uuid.uuid4()), self._clock.now(), *where, request.user_agent, ["127.0.0.1"], request=request)
        decision = self._decision(access)
        try:
            self._registry.authorize(access)
            entry.outcome = reply = await self._registry.execute(request)
            entry.code = reply.code if isinstance(reply, Single) else 200
            return reply
        except StatusError as error:
            entry.outcome, entry.code = error, error.code
            raise
        finally:
            if entry.code:
                entry.annotations = decision | request.annotations
                self._write(entry, "RequestReceived", "ResponseComplete")

    def _entry(self, scope: Scope, path: str, received: float, first: Message) -> Entry:
        headers, method, query = (
            Headers(scope=scope),
            scope.get("method", "GET"),
            scope["query_string"].decode("latin-1"),
        )
        caller, target = scope.get("caller", _NOBODY), paths.parse(path.rstrip("/") or "/")
        if target:
            access = resources.access_of(caller, target, method, paths.parse_query(query))
        else:
            access = Access(caller, method.lower(), path=path)
        audit_id = dict(first.get("headers", ())).get(b"audit-id", b"").decode("latin-1") or str(uuid.uuid4())
        uri = scope["raw_path"].decode("latin-1") + (query and f"?{query}")
        agent, version = headers.get("user-agent", ""), target.version if target else ""
        entry = Entry(audit_id, received, uri, access, version, agent, _source_ips(headers, scope))
        entry.request, entry.outcome = scope.get("request"), scope.get("outcome")
        entry.code = _CODES.get(first["type"]) or first["status"]
        if user := scope.get("user"):
            entry.impersonated = user if "impersonate-user" in headers else None
            # One that has taken its own rights away was allowed all the same.
            decision = self._decision(dataclasses.replace(access, user=user), is_allowed=entry.request is not None)
            entry.annotations = decision | (entry.request.annotations if entry.request else {})
        return entry

    def _decision(self, access: Access, *, is_allowed: bool = False) -> dict[str, str]:
        verdict = "allow" if is_allowed or self._authorizer.allows(access) else "forbid"
        return {
            "authorization.k8s.io/decision": verdict,
            "authorization.k8s.io/reason": self._authorizer.reason(access),
        }

    def _write(self, entry: Entry, *stages: Stage) -> None:
        treatment, now = self._policy.treatment(entry.access), self._clock.now()
        if treatment.level == "None" or self._file.closed:
            return
        events = (entry.event(stage, now, treatment) for stage in stages if stage not in treatment.omitted_stages)
        try:
            self._file.write(b"".join(go_json.escaped(orjson.dumps(event)) + b"\n" for event in events))
            self._file.flush()
        except OSError as error:
            logger.error("cannot write the audit log: %s", error.strerror)


def _source_ips(headers: Headers, scope: Scope) -> list[str]:
    found = []
    for text in (*headers.get("x-forwarded-for", "").split(","), headers.get("x-real-ip", ""), scope["client"][0]):
        with contextlib.suppress(ValueError):
            found.append(str(ipaddress.ip_address(text.strip())))
    return list(dict.fromkeys(found))
