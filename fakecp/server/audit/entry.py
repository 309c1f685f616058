"""What the audit log says of one request."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

from fakecp.api import meta, users
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.users import Access, User
from fakecp.gocompat import times
from fakecp.registry import bodies
from fakecp.registry.request import Listing, Reply, Request, Single
from fakecp.schema.decode import DecodeError
from fakecp.server.audit.policy import Stage, Treatment
from fakecp.server.responses import NoPage

MAX_AGENT_LENGTH = 1024


@dataclass
class Entry:
    audit_id: str
    received: float
    uri: str
    access: Access
    """As the URL has it, and by the user who was authenticated."""
    version: str
    user_agent: str
    source_ips: list[str]
    impersonated: User | None = None
    request: Request | None = None
    outcome: Reply | StatusError | None = None
    code: int = 0
    annotations: dict[str, str] = field(default_factory=dict)

    def event(self, stage: Stage, now: float, treatment: Treatment) -> Object:
        access, agent = self.access, self.user_agent
        event = {
            "kind": "Event",
            "apiVersion": "audit.k8s.io/v1",
            "level": treatment.level,
            "auditID": self.audit_id,
            "stage": stage,
            "requestURI": self.uri,
            "verb": access.verb,
            "user": users.user_info(access.user),
        }
        meta.put(event, "sourceIPs", self.source_ips)
        meta.put(event, "userAgent", agent[:MAX_AGENT_LENGTH] + "...TRUNCATED" * (len(agent) > MAX_AGENT_LENGTH))
        if access.resource:
            names = {"resource": access.resource, "namespace": access.namespace, "name": access.name}
            names |= {"apiGroup": access.group, "apiVersion": self.version, "subresource": access.subresource}
            event["objectRef"] = {name: value for name, value in names.items() if value}
        if stage != "RequestReceived":
            self._add_results(event, treatment)
        event["requestReceivedTimestamp"] = times.micro_timestamp(self.received)
        event["stageTimestamp"] = times.micro_timestamp(self.received if stage == "RequestReceived" else now)
        if stage != "RequestReceived":
            meta.put(event, "annotations", dict(sorted(self.annotations.items())))
        return event

    def _add_results(self, event: Object, treatment: Treatment) -> None:
        asked, answer = self._asked(), self._answer()
        if self.impersonated:
            event["impersonatedUser"] = users.user_info(self.impersonated)
        if asked and self.access.verb in ("create", "update"):
            metadata = asked.get("metadata") or {}
            named = {key: metadata[key] for key in ("namespace", "name", "uid", "resourceVersion") if key in metadata}
            event["objectRef"] = named | event["objectRef"]
        status = answer if answer and (answer["kind"], answer["apiVersion"]) == ("Status", "v1") else {}
        told = {key: status[key] for key in ("status", "message", "reason", "details") if key in status}
        event["responseStatus"] = {"metadata": {}, **told, "code": self.code}
        trimmed = _without_managed_fields if treatment.omits_managed_fields else lambda obj: obj
        if asked is not None and treatment.level != "Metadata":
            event["requestObject"] = asked if self.access.verb == "patch" else trimmed(asked)
        if answer and treatment.level == "RequestResponse":
            event["responseObject"] = trimmed(answer)

    def _asked(self) -> Any:
        """A patch as it came, and an object as it was decoded, with its defaults."""
        request = self.request
        if request is None or request.body is None:
            return None
        if request.verb == "patch":
            return request.body
        if request.verb.startswith("delete"):
            stated = request.body if isinstance(request.body, dict) else {}
            return {"kind": "DeleteOptions", "apiVersion": "meta.k8s.io/__internal"} | stated
        is_own_kind = (
            request.served.subresources.get(request.subresource, request.served.entry)["kind"] == request.resource.kind
        )
        with contextlib.suppress(DecodeError):
            kind = bodies.kind_of(request.served) if is_own_kind else bodies.subresource_kind(request)
            return kind.decode(request.body)[0]
        return None

    def _answer(self) -> Object | None:
        outcome = self.outcome
        if isinstance(outcome, StatusError) and not isinstance(outcome, NoPage):
            return outcome.to_status()
        if isinstance(outcome, Single):
            return outcome.object
        if not (isinstance(outcome, Listing) and self.request):
            return None
        served = self.request.served
        bare = () if served.definition else ("kind", "apiVersion")
        items = [{key: value for key, value in each.object.items() if key not in bare} for each in outcome.records]
        header = {"kind": served.list_kind, "apiVersion": served.resource.api_version}
        return header | {"metadata": outcome.metadata, "items": items}


def _without_managed_fields(obj: Object) -> Object:
    trimmed = dict(obj)
    if "managedFields" in (obj.get("metadata") or ()):
        trimmed["metadata"] = {key: value for key, value in obj["metadata"].items() if key != "managedFields"}
    if obj.get("kind", "").endswith("List") and isinstance(obj.get("items"), list):
        trimmed["items"] = [_without_managed_fields(each) if isinstance(each, dict) else each for each in obj["items"]]
    return trimmed
