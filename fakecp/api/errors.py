"""Refusals, each carrying the Status that a client receives.

StatusError
├── BadRequest (400), Unauthorized (401), Forbidden (403), NotFound (404), MethodNotAllowed (405)
├── NotAcceptable (406), Conflict (409), AlreadyExists (409), Expired (410), RequestEntityTooLarge (413)
└── UnsupportedMediaType (415), Invalid (422), TooManyRequests (429), InternalError (500), ServiceUnavailable (503)
"""

from __future__ import annotations

from collections.abc import Sequence

from fakecp.api import field
from fakecp.api.field import FieldError, quote
from fakecp.api.meta import Object
from fakecp.api.resources import Resource


def status(**fields: object) -> Object:
    return {"kind": "Status", "apiVersion": "v1", "metadata": {}, **fields}


def details_of(group: str, kind: str, name: str) -> Object:
    return {key: value for key, value in (("name", name), ("group", group), ("kind", kind)) if value}


class StatusError(Exception):
    """Raised bare, it is upstream's answer to an error that it has no name for: a 500 without a reason."""

    code = 500
    reason = ""

    def __init__(self, message: str, details: Object | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.details = details

    def to_status(self) -> Object:
        optional = {"message": self.message or None, "reason": self.reason or None, "details": self.details}
        present = {key: value for key, value in optional.items() if value is not None}
        return status(status="Failure", **present, code=self.code)

    @staticmethod
    def from_status(received: Object) -> StatusError:
        reason = received.get("reason", "")
        kind = next((known for known in StatusError.__subclasses__() if known.reason == reason), StatusError)
        error = kind(received.get("message", ""), received.get("details"))
        error.code, error.reason = received.get("code", kind.code), reason
        return error


class BadRequest(StatusError):
    code, reason = 400, "BadRequest"


class Unauthorized(StatusError):
    code, reason = 401, "Unauthorized"


class Forbidden(StatusError):
    code, reason = 403, "Forbidden"

    @classmethod
    def of(cls, resource: Resource, name: str, why: object) -> Forbidden:
        subject = f"{resource.name} {quote(name)}" if name else resource.name
        return cls(f"{subject} is forbidden: {why}", details_of(resource.group, resource.plural, name))


class NotFound(StatusError):
    code, reason = 404, "NotFound"

    @classmethod
    def of(cls, resource: Resource, name: str) -> NotFound:
        return cls(f"{resource.name} {quote(name)} not found", details_of(resource.group, resource.plural, name))

    @classmethod
    def route(cls) -> NotFound:
        return cls("the server could not find the requested resource", {})


class MethodNotAllowed(StatusError):
    code, reason = 405, "MethodNotAllowed"

    @classmethod
    def of(cls, resource: Resource, verb: str) -> MethodNotAllowed:
        message = f"{verb} is not supported on resources of kind {quote(resource.name)}"
        return cls(message, details_of(resource.group, resource.plural, ""))

    @classmethod
    def route(cls) -> MethodNotAllowed:
        return cls("the server does not allow this method on the requested resource", {})


class NotAcceptable(StatusError):
    code, reason = 406, "NotAcceptable"


class Conflict(StatusError):
    code, reason = 409, "Conflict"

    @classmethod
    def of(cls, resource: Resource, name: str, why: str) -> Conflict:
        message = f"Operation cannot be fulfilled on {resource.name} {quote(name)}: {why}"
        return cls(message, details_of(resource.group, resource.plural, name))


class AlreadyExists(StatusError):
    code, reason = 409, "AlreadyExists"

    @classmethod
    def of(cls, resource: Resource, name: str, prefix: str = "") -> AlreadyExists:
        message = f"{prefix}{resource.name} {quote(name)} already exists"
        return cls(message, details_of(resource.group, resource.plural, name))


class Expired(StatusError):
    code, reason = 410, "Expired"


class RequestEntityTooLarge(StatusError):
    code, reason = 413, "RequestEntityTooLarge"


class UnsupportedMediaType(StatusError):
    code, reason = 415, "UnsupportedMediaType"


class Invalid(StatusError):
    code, reason = 422, "Invalid"

    @classmethod
    def of(cls, group: str, kind: str, name: str, problems: Sequence[FieldError]) -> Invalid:
        causes = [{"reason": p.reason, "message": p.message, "field": p.path or "<nil>"} for p in problems]
        subject = f"{kind}.{group}" if group else kind
        message = f"{subject} {quote(name)} is invalid: {field.aggregate(problems)}"
        return cls(message, details_of(group, kind, name) | {"causes": causes})


class TooManyRequests(StatusError):
    code, reason = 429, "TooManyRequests"


class InternalError(StatusError):
    code, reason = 500, "InternalError"

    @classmethod
    def of(cls, cause: object) -> InternalError:
        return cls(f"Internal error occurred: {cause}", {"causes": [{"message": str(cause)}]})


class ServiceUnavailable(StatusError):
    code, reason = 503, "ServiceUnavailable"


class UsageError(Exception):
    """A mistake in what the user gave on the command line or in a file. It is shown as one line."""
