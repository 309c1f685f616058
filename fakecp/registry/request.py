"""What goes into the registry and what comes out, free of HTTP."""

import operator
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.api.users import Access, User
from fakecp.calls.connections import Connection
from fakecp.registry.served import Served
from fakecp.sdk.admission import AdmissionRequest, Operation
from fakecp.sdk.protocols import PatchType
from fakecp.storage.record import Record

_OPTIONS = {operation: f"{operation.value.capitalize()}Options" for operation in Operation}


class Source(NamedTuple):
    """What parsing a body has lost."""

    size: int = 0
    keys: Sequence[tuple[str, bool]] = ()
    """Only if a JSON body repeats a key: the path of each key in turn, and whether it is a repeat."""
    repeats: Sequence[str] = ()
    """The complaints about a YAML body that does."""
    start: bytes = b""
    """Of a YAML body, for a complaint that quotes it."""
    error: str = ""
    """Why a patch cannot be parsed. That is said only once its object is found."""


_NO_SOURCE = Source()


@dataclass(slots=True)
class Request:
    user: User
    verb: str
    served: Served
    namespace: str = ""
    name: str = ""
    subresource: str = ""
    query: Mapping[str, str] = field(default_factory=dict)
    body: Any = None
    """Parsed but not yet checked. The registry never changes it."""
    patch_type: PatchType | None = None
    user_agent: str = ""
    rest: str = ""
    """The path below a `proxy` subresource."""
    query_string: str = ""
    """As sent, for a parameter that repeats."""
    epoch: int = 0
    """The store's, when the request began."""
    warnings: list[str] = field(default_factory=list)
    annotations: dict[str, str] = field(default_factory=dict)
    """For the audit log."""
    source: Source = _NO_SOURCE
    patched: Any = None
    """What its patch has made of the object, before decoding."""

    @property
    def stated(self) -> Any:
        """The object as the client has put it, with its empty values."""
        return self.patched or self.body

    @property
    def resource(self) -> Resource:
        return self.served.resource

    @property
    def key(self) -> ObjectKey:
        return ObjectKey(self.namespace, self.name)

    @property
    def dry_run(self) -> bool:
        return "dryRun" in self.query

    def named(self, name: str) -> "Request":
        """As `dataclasses.replace`, which would take a twentieth of a small create."""
        copy = Request(*_FIELDS(self))
        copy.name = name
        return copy

    def access(self, verb: str) -> Access:
        resource = self.resource
        return Access(self.user, verb, resource.group, resource.plural, self.namespace, self.name, self.subresource)

    def for_admission(self, operation: Operation, new: Object, old: Object) -> AdmissionRequest:
        name = "" if self.verb == "deletecollection" else self.name or new.get("metadata", {}).get("name", "")
        where = (self.resource, self.subresource, self.namespace, name)
        options: Object = {"kind": _OPTIONS[operation], "apiVersion": "meta.k8s.io/v1"}
        if self.query:
            options |= {"dryRun": ["All"]} if self.dry_run else {}
            options |= {key: self.query[key] for key in ("fieldManager", "fieldValidation") if self.query.get(key)}
        return AdmissionRequest(
            operation, *where, self.user, new, old, self.dry_run, options, self.warnings, self.annotations
        )


_FIELDS = operator.attrgetter(*(each.name for each in fields(Request)))


@dataclass(slots=True)
class Single:
    object: Object
    code: int = 200
    raw: bytes | None = None
    """Its JSON, where that is at hand."""


@dataclass(slots=True)
class Listing:
    records: Sequence[Record]
    metadata: Object


WatchEvent = tuple[str, Record]


@dataclass(slots=True)
class Events:
    """A watch. Events come in batches, so that a burst goes out in one write."""

    batches: AsyncGenerator[list[WatchEvent], None]


@dataclass(slots=True)
class Stream:
    content_type: str
    chunks: AsyncGenerator[bytes, None]


@dataclass(slots=True)
class Plain:
    content_type: str
    body: bytes
    code: int = 200


Reply = Single | Listing | Events | Stream | Plain | Connection
