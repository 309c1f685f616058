"""`format.dns1123Label().validate(text)` and its like."""

import functools
from dataclasses import dataclass

from fakecp.api import names
from fakecp.api.field import quote
from fakecp.cel.library.overloads import Library, traversal
from fakecp.cel.values import NONE, Maybe, Opaque
from fakecp.gocompat import formats

LIBRARY = Library()


@dataclass(frozen=True)
class Format(Opaque):
    type_name = "kubernetes.NamedFormat"
    name: str

    def validate(self, text: str) -> Maybe:
        problems = list(_RULES[self.name](text))
        return Maybe(True, problems) if problems else NONE


def _as_prefix(rule: names.Rule) -> names.Rule:
    return lambda text: rule(text[:-2] + "a" if len(text) > 1 and text.endswith("-") else text)


def _of_schema(name: str, complaint: str) -> names.Rule:
    accepts = formats.check_for(name)
    return lambda text: [] if accepts and accepts(text) else [complaint]


_DNS: dict[str, names.Rule] = {
    "dns1123Label": names.dns_label,
    "dns1123Subdomain": names.dns_subdomain,
    "dns1035Label": names.dns_1035_label,
}
_RULES: dict[str, names.Rule] = {
    **_DNS,
    **{f"{name}Prefix": _as_prefix(rule) for name, rule in _DNS.items()},
    "qualifiedName": names.qualified_name,
    "labelValue": names.label_value,
    "uri": lambda text: [f"parse {quote(text)}: {problem}"] if (problem := formats.uri_problem(text)) else [],
    "uuid": _of_schema("uuid", "does not match the UUID format"),
    "byte": _of_schema("byte", "invalid base64"),
    "date": _of_schema("date", "invalid date"),
    "datetime": _of_schema("datetime", "invalid datetime"),
}

for _name in _RULES:
    LIBRARY.function(f"format.{_name}", "-> NamedFormat", functools.partial(Format, _name))
LIBRARY.function(
    "format.named",
    "string -> optional(NamedFormat)",
    lambda name: Maybe(True, Format(name)) if name in _RULES else NONE,
)
LIBRARY.method(
    "validate", "NamedFormat, string -> optional(list(string))", Format.validate, lambda _, size: traversal(size) * 32
)
