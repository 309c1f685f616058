"""What the models of several kinds share. Only the fields that plugins read are modelled; the rest is kept as sent."""

from typing import Any, Literal

from pydantic import Field

from fakecp.api.meta import Object
from fakecp.files.models import Model

LogLevel = Literal["", "Normal", "Debug", "Trace", "TraceAll"]


def nullable(**more: Any) -> Any:
    """An optional field whose null is stored instead of dropped."""
    return Field(None, json_schema_extra={"nullable": True}, **more)


def defaulted(value: Any) -> Any:
    """A field with an object or a list as its default."""
    return Field(None, json_schema_extra={"default": value})


def columns(**paths: str) -> Object:
    """Printer columns, from their names to JSONPaths."""
    kinds = {name: "date" if path.endswith("Time") else "string" for name, path in paths.items()}
    return {"additionalPrinterColumns": [{"name": n, "type": kinds[n], "jsonPath": path} for n, path in paths.items()]}


def condition(kind: str, member: str = "status") -> str:
    return f'.status.conditions[?(@.type=="{kind}")].{member}'


class Unmodelled(Model):
    spec: Model
    status: Model | None = None
