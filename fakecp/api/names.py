"""The syntax of names and labels. Each rule returns what is wrong with a value, in upstream's words."""

import functools
import re
from collections.abc import Callable, Sequence

Rule = Callable[[str], Sequence[str]]

DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
DNS_SUBDOMAIN = rf"{DNS_LABEL}(\.{DNS_LABEL})*"
DNS_1035_LABEL = "[a-z]([-a-z0-9]*[a-z0-9])?"
QUALIFIED_NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
LABEL_VALUE = f"({QUALIFIED_NAME})?"
CONFIG_KEY = "[-._a-zA-Z0-9]+"

_ENDS = "must start and end with an alphanumeric character"
_LABEL_CHARACTERS = "alphanumeric characters, '-', '_' or '.'"
_QUALIFIED = f"must consist of {_LABEL_CHARACTERS}, and {_ENDS}"
_remembered = functools.lru_cache(maxsize=4096)


def regex_message(text: str, pattern: str, *examples: str) -> str:
    shown = " or ".join(f"'{example}', " for example in examples)
    return f"{text} (e.g. {shown}regex used for validation is '{pattern}')"


def _length(value: str, limit: int) -> list[str]:
    return [f"must be no more than {limit} characters"] if len(value.encode()) > limit else []


def _syntax(value: str, pattern: str, text: str, *examples: str) -> list[str]:
    return [] if re.fullmatch(pattern, value) else [regex_message(text, pattern, *examples)]


@_remembered
def dns_label(value: str) -> Sequence[str]:
    if "." in value and re.fullmatch(DNS_SUBDOMAIN, value):
        return [*_length(value, 63), "must not contain dots"]
    text = f"a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and {_ENDS}"
    return _length(value, 63) + _syntax(value, DNS_LABEL, text, "my-name", "123-abc")


@_remembered
def dns_subdomain(value: str) -> Sequence[str]:
    text = f"a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and {_ENDS}"
    return _length(value, 253) + _syntax(value, DNS_SUBDOMAIN, text, "example.com")


def dns_1035_label(value: str) -> Sequence[str]:
    text = (
        "a DNS-1035 label must consist of lower case alphanumeric characters or '-', "
        "start with an alphabetic character, and end with an alphanumeric character"
    )
    return _length(value, 63) + _syntax(value, DNS_1035_LABEL, text, "my-name", "abc-123")


@_remembered
def qualified_name(value: str) -> Sequence[str]:
    examples = ("MyName", "my.name", "123-abc")
    *prefix, name = value.split("/")
    if len(prefix) > 1:
        syntax = regex_message(_QUALIFIED, QUALIFIED_NAME, *examples)
        return [f"a qualified name {syntax} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"]
    empty = ["must be non-empty"]
    of_prefix = [problem for part in prefix for problem in (dns_subdomain(part) if part else empty)]
    of_name = (_length(name, 63) if name else empty) + _syntax(name, QUALIFIED_NAME, _QUALIFIED, *examples)
    return [f"prefix part {problem}" for problem in of_prefix] + [f"name part {problem}" for problem in of_name]


@_remembered
def label_value(value: str) -> Sequence[str]:
    text = f"a valid label must be an empty string or consist of {_LABEL_CHARACTERS}, and {_ENDS}"
    return _length(value, 63) + _syntax(value, LABEL_VALUE, text, "MyValue", "my_value", "12345")


def config_key(value: str) -> Sequence[str]:
    text = f"a valid config key must consist of {_LABEL_CHARACTERS}"
    problems = _length(value, 253) + _syntax(value, CONFIG_KEY, text, "key.name", "KEY_NAME", "key-name")
    if value in (".", ".."):
        problems.append(f"must not be '{value}'")
    elif value.startswith(".."):
        problems.append("must not start with '..'")
    return problems


def path_segment(value: str) -> Sequence[str]:
    if value in (".", ".."):
        return [f"may not be '{value}'"]
    return ["may not contain '/'"] * ("/" in value) + ["may not contain '%'"] * ("%" in value)


def port_number(value: int) -> Sequence[str]:
    return [] if 1 <= value <= 65535 else ["must be between 1 and 65535, inclusive"]


@_remembered
def port_name(value: str) -> Sequence[str]:
    checks = (
        (re.fullmatch("[-a-z0-9]+", value), "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)"),
        (re.search("[a-z]", value), "must contain at least one letter (a-z)"),
        ("--" not in value, "must not contain consecutive hyphens"),
        (value == value.strip("-"), "must not begin or end with a hyphen"),
    )
    return _length(value, 15) + [problem for passed, problem in checks if not passed]
