"""The string formats that a CRD's schema can ask for."""

import ipaddress
import re
from collections.abc import Callable
from datetime import date

from fakecp.gocompat import patterns, times

_LETTER = r"a-zA-Z0-9\p{S}\p{L}"
_HOSTNAME = (
    rf"^([{_LETTER}]((-?[{_LETTER}]{{0,62}})?)|"
    rf"([{_LETTER}](([-{_LETTER}]{{0,61}}[{_LETTER}])?)(\.)){{1,}}([a-zA-Z\p{{L}}]){{2,63}})$"
)
_ATOM = r"[-\w!#$%&'*+/=?^`{|}~]+"
_ADDRESS = rf'(?:{_ATOM}(?:\.{_ATOM})*|"[^"]+")@{_ATOM}(?:\.{_ATOM})*'
_CARD = r"4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11}"
_COLOR = r"\s*(0|[1-9]\d?|1\d\d?|2[0-4]\d|25[0-5])\s*"
_TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)", re.ASCII)
_UNITS = (
    ("ns|nano.*", 1e-9),
    ("us|µs|micro.*", 1e-6),
    ("ms|milli.*", 1e-3),
    ("s|sec.*", 1),
    ("m|min.*", times.MINUTE),
    ("h|hr|hour.*", times.HOUR),
    ("d|day.*", times.DAY),
    ("w|wk|week.*", 7 * times.DAY),
)


def parse_nanoseconds(text: str) -> int:
    """Go's syntax, or words such as `3 days`. Raises ValueError."""
    try:
        return times.parse_nanoseconds(text)
    except ValueError:
        found = patterns.compiled(r"(\d{1,18})\s*([A-Za-zµ]+)").findall(text)
    parts = [
        int(count) * round(size * 1e9)
        for count, unit in found
        for words, size in _UNITS
        if re.fullmatch(words, unit.lower())
    ]
    if not parts:
        raise ValueError(f"unable to parse {text} as duration")
    return sum(parts)


def uri_problem(text: str) -> str:
    """Why Go's ParseRequestURI refuses the text, or nothing."""
    match = re.fullmatch(r"(?:([a-zA-Z][-+.a-zA-Z0-9]*):(?://([^/?]*))?)?([^?]*).*", text, re.DOTALL)
    assert match
    scheme, host, path = match[1], (match[2] or "").rpartition("@")[2], match[3]
    if not text:
        return "empty url"
    if re.search(r"[\x00-\x1f\x7f]", text):
        return "net/url: invalid control character in URL"
    if text.startswith(":"):
        return "missing protocol scheme"
    if not scheme and not text.startswith("/") and text != "*":
        return "invalid URI for request"
    if host.startswith("[") and "]" not in host:
        return "missing ']' in host"
    if (port := re.search(r":[^:\]]*$", host)) and not re.fullmatch(r":[0-9]*", port[0]):
        return f'invalid port "{port[0]}" after host'
    if odd := re.search(r"[ \\^`{|}#]", host):
        return f'invalid character "{odd[0]}" in host name'
    if escape := re.search(r"%(?![0-9a-fA-F]{2}).{0,2}", host + path):
        return f'invalid URL escape "{escape[0]}"'
    return ""


def _whole(pattern: str) -> Callable[[str], bool]:
    return lambda text: re.fullmatch(pattern, text, re.ASCII) is not None


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def check(text: str) -> bool:
        try:
            parse(text)
        except ValueError:
            return False
        return True

    return check


def _uuid(version: str, variant: str) -> Callable[[str], bool]:
    digit = "[0-9a-f]"
    return _whole(f"(?i){digit}{{8}}-?{digit}{{4}}-?{version}{digit}{{3}}-?{variant}{digit}{{3}}-?{digit}{{12}}")


def _is_date(text: str) -> bool:
    return _whole(r"\d{4}-\d\d-\d\d")(text) and _parses(date.fromisoformat)(text)


def _is_date_time(text: str) -> bool:
    day, _, rest = text.lower().partition("t")
    return _is_date(day) and _TIME.fullmatch(rest.partition("t")[0]) is not None


def _is_ip(text: str) -> bool:
    """Leading zeros are let through, as Kubernetes always has."""
    return "%" not in text and _parses(ipaddress.ip_address)(re.sub(r"(?<![0-9a-fA-F])0+(?=[0-9])", "", text))


def _is_cidr(text: str) -> bool:
    address, _, bits = text.partition("/")
    return _is_ip(address) and _whole(r"\d{1,4}")(bits) and int(bits) <= (128 if ":" in address else 32)


def _is_hostname(text: str) -> bool:
    short = len(text.encode()) <= 255 and all(len(part.encode()) <= 63 for part in text.split("."))
    return short and patterns.matches(_HOSTNAME, text)


def _is_mac(text: str) -> bool:
    grouped = _whole(r"(?i)[0-9a-f]{2}([-:])([0-9a-f]{2}\1)+[0-9a-f]{2}|([0-9a-f]{4}\.)+[0-9a-f]{4}")(text)
    return grouped and len(re.sub("[-:.]", "", text)) in (12, 16, 40)


def _is_isbn10(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    return _whole(r"\d{9}[\dX]")(digits) and sum(i * "0123456789X".index(d) for i, d in enumerate(digits, 1)) % 11 == 0


def _is_isbn13(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    return _whole(r"\d{13}")(digits) and sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(digits)) % 10 == 0


def _is_card(text: str) -> bool:
    digits = re.sub("[^0-9]", "", text)
    luhn = (sum(divmod(int(digit) * (1 + index % 2), 10)) for index, digit in enumerate(reversed(digits)))
    return _whole(_CARD)(digits) and sum(luhn) % 10 == 0


_CHECKS: dict[str, Callable[[str], bool]] = {
    "bsonobjectid": _whole("[0-9a-fA-F]{24}"),
    "uri": lambda text: not uri_problem(text),
    "email": lambda text: re.fullmatch(rf"{_ADDRESS}|[^<>@]*<{_ADDRESS}>", text.strip()) is not None,
    "hostname": _is_hostname,
    "ipv4": lambda text: "." in text and _is_ip(text),
    "ipv6": lambda text: ":" in text and _is_ip(text),
    "cidr": _is_cidr,
    "mac": _is_mac,
    "uuid": _uuid("[0-9a-f]", "[0-9a-f]"),
    "uuid3": _uuid("3", "[0-9a-f]"),
    "uuid4": _uuid("4", "[89ab]"),
    "uuid5": _uuid("5", "[89ab]"),
    "isbn": lambda text: _is_isbn10(text) or _is_isbn13(text),
    "isbn10": _is_isbn10,
    "isbn13": _is_isbn13,
    "creditcard": _is_card,
    "ssn": _whole(r"\d{3}[- ]\d{2}[- ]\d{4}"),
    "hexcolor": _whole("#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6})"),
    "rgbcolor": _whole(rf"rgb\({_COLOR},{_COLOR},{_COLOR}\)"),
    "byte": lambda text: len(text) % 4 == 0 and _whole("[A-Za-z0-9+/]+={0,2}")(text),
    "password": lambda text: True,
    "date": _is_date,
    "duration": _parses(parse_nanoseconds),
    "datetime": _is_date_time,
}


def check_for(name: str) -> Callable[[str], bool] | None:
    """None for a format that upstream does not know, and so does not check."""
    return _CHECKS.get(name.replace("-", ""))
