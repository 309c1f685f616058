"""IP addresses and CIDRs. Older fields take leading zeros and IPv4-mapped forms with a warning; newer ones do not."""

import functools
import ipaddress
import re
from collections.abc import Iterator

from fakecp.api import field
from fakecp.api.field import Errors, quote

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network

_LEADING_ZEROS = re.compile(r"(?<![0-9a-fA-F])0+(?=[0-9]+(\.|$))")
_FUTURE = "will be considered invalid in a future Kubernetes release"


@functools.lru_cache(maxsize=1024)
def _exact(text: str) -> Address | None:
    try:
        return None if "%" in text else ipaddress.ip_address(text)
    except ValueError:
        return None


def _is_mapped(address: Address | None) -> bool:
    return isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped is not None


def parse(text: str) -> Address | None:
    address = _exact(_LEADING_ZEROS.sub("", text))
    return getattr(address, "ipv4_mapped", None) or address


def parse_cidr(text: str) -> Network | None:
    host, _, length = text.partition("/")
    address = parse(host)
    if address is None or not re.fullmatch("0*[0-9]{1,3}", length):
        return None
    bits = int(length.lstrip("0") or 0) - (96 if address.version == 4 and ":" in host else 0)
    return ipaddress.ip_network((address, bits), strict=False) if 0 <= bits <= address.max_prefixlen else None


def family(text: str) -> str:
    """`IPv4`, `IPv6`, or nothing for what is no address."""
    address = parse(text)
    return f"IPv{address.version}" if address else ""


def ip(path: str, text: str) -> Errors:
    if parse(text) is None:
        yield field.invalid(path, text, "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)")


def cidr(path: str, text: str) -> Errors:
    if parse_cidr(text) is None:
        yield field.invalid(path, text, "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)")


def strict_ip(path: str, text: str) -> Errors:
    if (address := parse(text)) is None:
        yield from ip(path, text)
    elif _exact(text) is None:
        yield field.invalid(path, text, "must not have leading 0s")
    elif _is_mapped(_exact(text)):
        yield field.invalid(path, text, "must not be an IPv4-mapped IPv6 address")
    elif text != str(address):
        yield field.invalid(path, text, f"must be in canonical form ({quote(str(address))})")


def strict_cidr(path: str, text: str) -> Errors:
    host, _, length = text.partition("/")
    if (network := parse_cidr(text)) is None:
        yield from cidr(path, text)
    elif _exact(host) is None or re.match("0.", length):
        yield field.invalid(path, text, "must not have leading 0s in IP or prefix length")
    elif _is_mapped(_exact(host)):
        yield field.invalid(path, text, "must not have an IPv4-mapped IPv6 address")
    elif parse(host) != network.network_address:
        yield field.invalid(path, text, "must not have bits set beyond the prefix length")
    elif text != str(network):
        yield field.invalid(path, text, f"must be in canonical form ({quote(str(network))})")


def interface_address(path: str, text: str) -> Errors:
    """An address with the length of its network."""
    host, _, length = text.partition("/")
    address = _exact(host)
    if address is None or not re.fullmatch("0|[1-9][0-9]{0,2}", length) or int(length) > address.max_prefixlen:
        yield field.invalid(path, text, "must be a valid address in CIDR form, (e.g. 10.9.8.7/24 or 2001:db8::1/64)")
    elif host != str(address):
        yield field.invalid(path, text, f'must be in canonical form ("{address}/{length}")')


def endpoint_ip(path: str, text: str) -> Errors:
    """An address that means the same from every node."""
    address = parse(text)
    if address is None:
        yield field.invalid(path, text, "must be a valid IP address")
        return
    if address.is_unspecified:
        yield field.invalid(path, text, f"may not be unspecified ({text})")
    if address.is_loopback:
        yield field.invalid(path, text, "may not be in the loopback range (127.0.0.0/8, ::1/128)")
    if address.is_link_local:
        yield field.invalid(path, text, "may not be in the link-local range (169.254.0.0/16, fe80::/10)")
    octets = address.packed
    if octets[:3] == b"\xe0\0\0" if address.version == 4 else (octets[0], octets[1] & 15) == (255, 2):
        yield field.invalid(path, text, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)")


def ip_warnings(path: str, text: str) -> Iterator[str]:
    address = parse(text)
    if address is None or text == str(address):
        return
    if _exact(text) == address:
        yield f"{path}: IPv6 address {quote(text)} should be in RFC 5952 canonical format ({quote(str(address))})"
    else:
        yield f"{path}: non-standard IP address {quote(text)} {_FUTURE}: use {quote(str(address))}"


def cidr_warnings(path: str, text: str) -> Iterator[str]:
    network = parse_cidr(text)
    if network is None or text == str(network):
        return
    host, _, length = text.partition("/")
    address, proper = parse(host), quote(str(network))
    if ambiguous := address != network.network_address:
        choices = f'{proper} or "{address}/{network.max_prefixlen}"'
        yield f"{path}: CIDR value {quote(text)} is ambiguous in this context (should be {choices}?)"
    if _exact(host) != address or re.match("0.", length):
        yield f"{path}: non-standard CIDR value {quote(text)} {_FUTURE}: use {proper}"
    elif not ambiguous:
        yield f"{path}: IPv6 CIDR value {quote(text)} should be in RFC 5952 canonical format ({proper})"
