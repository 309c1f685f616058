"""The selectors of dynamic resource allocation, which see one variable: `device`."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from fakecp.api.meta import Object
from fakecp.cel import types, values
from fakecp.cel.program import Budget, Program

_MEMBERS = {
    "driver": types.STRING,
    "attributes": types.parse("map(string, map(string, dyn))"),
    "capacity": types.parse("map(string, map(string, Quantity))"),
}


class _ByDomain(dict[str, dict[str, Any]]):
    def __missing__(self, domain: str) -> dict[str, Any]:
        return {}


@functools.lru_cache(maxsize=256)
def compiled(text: str) -> Program:
    """Raises CompileError."""
    return Program(text, {"device": types.Type("kubernetes.DRADevice", fields=_MEMBERS)}, with_bind=True)


def matches(text: str, driver: str, device: Object) -> bool:
    """Raises EvalError or CostLimitExceeded."""
    seen = {
        "driver": driver,
        "attributes": _by_domain(driver, device.get("attributes", {}), _attribute),
        "capacity": _by_domain(driver, device.get("capacity", {}), lambda each: _read("quantity", each["value"])),
    }
    result = compiled(text).run({"device": seen}, Budget())
    if not isinstance(result, bool):
        raise values.EvalError(f"CEL result of type {values.type_name(result)} could not be converted to bool")
    return result


def _by_domain(driver: str, entries: Mapping[str, Object], convert: Callable[[Object], Any]) -> _ByDomain:
    domains = _ByDomain()
    for qualified, entry in entries.items():
        domain, _, name = qualified.rpartition("/")
        domains.setdefault(domain or driver, {})[name] = convert(entry)
    return domains


def _attribute(entry: Object) -> Any:
    ((kind, value),) = entry.items()
    return _read("semver", value) if kind == "version" else value


@functools.lru_cache(maxsize=1024)
def _read(function: str, text: str) -> Any:
    return Program(f"{function}(text)", {"text": types.STRING}).run({"text": text}, Budget())
