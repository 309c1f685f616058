"""The types of expressions, and when one fits another."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Type:
    name: str
    params: tuple[Type, ...] = ()
    fields: Mapping[str, Type] | None = field(default=None, compare=False)
    """Those of an object, by their names in JSON."""
    max_size: int = field(default=0, compare=False)
    """The most bytes, items or entries that a schema lets a value have."""

    @property
    def is_variable(self) -> bool:
        return self.name.startswith("_")

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.params))})" if self.params else self.name


BOOL, INT, STRING, NULL, DYN, ERROR = map(Type, ("bool", "int", "string", "null", "dyn", "!error!"))
PRIMITIVES = ("bool", "bytes", "double", "int", "string", "uint")
OPTIONAL = "optional_type"
PUBLIC_NAMES = {"null": "null_type", "duration": "google.protobuf.Duration", "timestamp": "google.protobuf.Timestamp"}
_SHORT_NAMES = {
    "optional": OPTIONAL,
    "IP": "net.IP",
    "CIDR": "net.CIDR",
    **{name: f"kubernetes.{name}" for name in ("URL", "Quantity", "Semver", "NamedFormat")},
    **{
        name: f"kubernetes.authorization.{name}"
        for name in ("Authorizer", "PathCheck", "GroupCheck", "ResourceCheck", "Decision")
    },
}


def public_name(found: Type) -> str:
    """As messages outside the checker spell it."""
    name = PUBLIC_NAMES.get(found.name, found.name)
    return f"{name}({', '.join(map(public_name, found.params))})" if found.params else name


def list_of(item: Type) -> Type:
    return Type("list", (item,))


def optional_of(value: Type) -> Type:
    return Type(OPTIONAL, (value,))


def parse_all(text: str) -> tuple[Type, ...]:
    """From `int, map(K, list(string))`. A single capital letter is a variable."""
    levels: list[list[Type]] = [[]]
    for token in re.findall(r"\w+|[()]", text):
        if token == "(":
            levels.append([])
        elif token == ")":
            params = tuple(levels.pop())
            levels[-1][-1] = Type(levels[-1][-1].name, params)
        else:
            levels[-1].append(Type(f"_{token}" if len(token) == 1 else _SHORT_NAMES.get(token, token)))
    return tuple(levels[0])


def parse(text: str) -> Type:
    return parse_all(text)[0]


Bindings = dict[str, Type]


def substitute(found: Type, bindings: Bindings, unbound: Type | None = None) -> Type:
    if found.is_variable:
        return substitute(bindings[found.name], bindings, unbound) if found.name in bindings else unbound or found
    return Type(found.name, tuple(substitute(p, bindings, unbound) for p in found.params)) if found.params else found


def renamed(declared: Type, suffix: int) -> Type:
    """With variables of its own, for one use of an overload."""
    if declared.is_variable:
        return Type(f"{declared.name}{suffix}")
    return Type(declared.name, tuple(renamed(p, suffix) for p in declared.params)) if declared.params else declared


def unify(first: Type, second: Type, bindings: Bindings) -> bool:
    """Whether one can stand for the other. Variables are bound on the way, also when the answer is no."""
    if second.is_variable or first.is_variable:
        return _bind(second, first, bindings) if second.is_variable else _bind(first, second, bindings)
    if first in (DYN, ERROR) or second in (DYN, ERROR):
        return True
    if NULL in (first, second):
        return not {first.name, second.name} & {*PRIMITIVES, "list", "map", "type"}
    if first.name != second.name:
        return False
    return first.name == "type" or all(unify(a, b, bindings) for a, b in zip(first.params, second.params, strict=True))


def _bind(variable: Type, found: Type, bindings: Bindings) -> bool:
    if substitute(found, bindings) == substitute(variable, bindings):
        return True
    if (bound := bindings.get(variable.name)) is not None:
        if not unify(found, bound, bindings):
            return False
        found = most_general(substitute(found, bindings), substitute(bound, bindings))
    if _mentions(substitute(found, bindings), variable):
        return False
    bindings[variable.name] = found
    return True


def _mentions(found: Type, variable: Type) -> bool:
    return found == variable or any(_mentions(param, variable) for param in found.params)


def most_general(first: Type, second: Type) -> Type:
    return first if _covers(first, second) else second


def _covers(first: Type, second: Type) -> bool:
    if first == DYN or first.is_variable:
        return True
    return first.name == second.name and all(map(_covers, first.params, second.params))


KEYWORDS = frozenset(
    "true false null in as break const continue else for function if import let loop package namespace return "  # noqa: SIM905
    "var void while".split()
)
_ESCAPES = {"underscores": "__", "dot": ".", "dash": "-", "slash": "/"}


def unescape(name: str) -> str:
    """The JSON name behind a field name such as `max__dash__size` or `__namespace__`."""
    if name.startswith("__") and name.endswith("__") and name[2:-2] in KEYWORDS:
        return name[2:-2]
    return re.sub("__(underscores|dot|dash|slash)__", lambda match: _ESCAPES[match[1]], name)
