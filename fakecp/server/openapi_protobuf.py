"""An OpenAPI v2 document as the protobuf message of google/gnostic, which is how client-go reads it."""

from collections.abc import Callable, Mapping
from typing import Any

import orjson

from fakecp.api.meta import Object
from fakecp.server.protobuf_writing import double, sized, whole

Content = Callable[[Any], bytes]
Writer = Callable[[int, Any], bytes]


def _scalar(number: int, value: str | int | list[str]) -> bytes:
    if isinstance(value, list):
        return b"".join(_scalar(number, item) for item in value)
    return sized(number, value.encode()) if isinstance(value, str) else whole(number, value)


def _one(content: Content) -> Writer:
    return lambda number, value: sized(number, content(value))


def _each(content: Content) -> Writer:
    return lambda number, values: b"".join(sized(number, content(value)) for value in values)


def _wrapped(number: int, content: Content) -> Content:
    return lambda value: sized(number, content(value))


def _named(number: int, content: Content) -> Content:
    """A mapping is a list of pairs."""
    pairs = _each(lambda pair: _scalar(1, pair[0]) + sized(2, content(pair[1])))
    return lambda mapping: pairs(number, mapping.items())


def _any(value: Any) -> bytes:
    """It holds YAML, and JSON is that."""
    return sized(2, orjson.dumps(value))


def _message(fields: Mapping[str, int | tuple[int, Writer]], extensions: int = 0) -> Content:
    plans = {name: plan if isinstance(plan, tuple) else (plan, _scalar) for name, plan in fields.items()}
    extended = _named(extensions, _any)

    def write(given: Object) -> bytes:
        own = b"".join(plans[name][1](plans[name][0], value) for name, value in given.items() if name in plans)
        return own + extended({name: value for name, value in given.items() if name.startswith("x-")})

    return write


def _schema(given: Object) -> bytes:
    return _SCHEMA(given)


def _parameter(given: Object) -> bytes:
    if given["in"] == "body":
        return sized(1, sized(1, _BODY(given)))
    return sized(1, sized(2, sized(3, _QUERY(given)) if given["in"] == "query" else sized(4, _IN_PATH(given))))


_SCHEMA = _message(
    {
        "$ref": 1,
        "format": 2,
        "title": 3,
        "description": 4,
        "multipleOf": (6, double),
        "maximum": (7, double),
        "exclusiveMaximum": 8,
        "minimum": (9, double),
        "exclusiveMinimum": 10,
        "maxLength": 11,
        "minLength": 12,
        "pattern": 13,
        "maxItems": 14,
        "minItems": 15,
        "uniqueItems": 16,
        "maxProperties": 17,
        "minProperties": 18,
        "required": 19,
        "enum": (20, _each(_any)),
        "additionalProperties": (21, _one(lambda v: sized(1, _schema(v)) if isinstance(v, dict) else whole(2, v))),
        "type": (22, _one(lambda name: _scalar(1, name))),
        "items": (23, _one(_wrapped(1, _schema))),
        "properties": (25, _one(_named(1, _schema))),
        "externalDocs": (29, _one(_message({"description": 1, "url": 2}))),
        "example": (30, _one(_any)),
    },
    extensions=31,
)
_BODY = _message({"name": 2, "in": 3, "required": 4, "schema": (5, _one(_schema))})
_QUERY = _message({"required": 1, "in": 2, "name": 4, "type": 6, "uniqueItems": 20})
_IN_PATH = _message({"required": 1, "in": 2, "name": 4, "type": 5, "uniqueItems": 19})
_RESPONSE = _message({"description": 1, "schema": (2, _one(_wrapped(1, _schema)))})
_OPERATION = _message(
    {
        "operationId": 5,
        "produces": 6,
        "consumes": 7,
        "parameters": (8, _each(_parameter)),
        "responses": (9, _one(_named(1, _wrapped(1, _RESPONSE)))),
        "schemes": 10,
    },
    extensions=13,
)
_METHODS = {"get": 2, "put": 3, "post": 4, "delete": 5, "options": 6, "head": 7, "patch": 8}
_PATH = _message(
    {name: (at, _one(_OPERATION)) for name, at in _METHODS.items()} | {"parameters": (9, _each(_parameter))}
)

encode = _message(
    {
        "swagger": 1,
        "info": (2, _one(_message({"title": 1, "version": 2}))),
        "paths": (8, _one(_named(2, _PATH))),
        "definitions": (9, _one(_named(1, _schema))),
        "security": (12, _each(_named(1, lambda scopes: _scalar(1, scopes)))),
        "securityDefinitions": (13, _one(_named(1, _wrapped(2, _message({"type": 1, "name": 2, "in": 3}))))),
    }
)
