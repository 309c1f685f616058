"""URLs, IP addresses and CIDRs."""

import ipaddress
import re
import urllib.parse
from dataclasses import dataclass

from fakecp.api.field import quote
from fakecp.cel.library.overloads import Library, same_size, succeeds, traversal, twice
from fakecp.cel.values import EvalError, Opaque
from fakecp.gocompat import formats

LIBRARY = Library()
_function, _method = LIBRARY.function, LIBRARY.method


@dataclass(frozen=True)
class Url(Opaque):
    type_name = "kubernetes.URL"
    parts: urllib.parse.SplitResult

    @property
    def host(self) -> str:
        return self.parts.netloc.rpartition("@")[2]

    @property
    def hostname(self) -> str:
        return re.sub(":[0-9]*$", "", self.host).strip("[]")

    @property
    def port(self) -> str:
        return "".join(re.findall(":([0-9]*)$", self.host))


@dataclass(frozen=True)
class Ip(Opaque):
    type_name = "net.IP"
    address: ipaddress.IPv4Address | ipaddress.IPv6Address

    def is_link_local_multicast(self) -> bool:
        packed = self.address.packed
        return packed[:3] == b"\xe0\x00\x00" if len(packed) == 4 else packed[0] == 0xFF and packed[1] & 0xF == 2

    def is_global_unicast(self) -> bool:
        address = self.address
        special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
        return not special and str(address) != "255.255.255.255"


@dataclass(frozen=True)
class Cidr(Opaque):
    type_name = "net.CIDR"
    ip: Ip
    bits: int

    @property
    def network(self) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
        return ipaddress.ip_network(str(self), strict=False)

    def contains_ip(self, ip: Ip) -> bool:
        return ip.address in self.network

    def contains(self, other: "Cidr") -> bool:
        return other.bits >= self.bits and self.contains_ip(other.ip)

    def __str__(self) -> str:
        return f"{self.ip.address}/{self.bits}"


def _url(text: str) -> Url:
    try:
        if problem := formats.uri_problem(text):
            raise ValueError(problem)
        return Url(urllib.parse.urlsplit(text))
    except ValueError as error:
        raise EvalError(f"URL parse error during conversion from string: parse {quote(text)}: {error}") from None


def _unparsable(text: str) -> str:
    why, parts = "unable to parse IP", text.split(".")
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})+", text):
        why = "IPv4 address too short" if len(parts) < 4 else "IPv4 address too long"
        for part in reversed(parts[:4]):
            if part != str(int(part)) or int(part) > 255:
                why = "IPv4 field has octet with leading zero" if part[0] == "0" else "IPv4 field has value >255"
    elif ":::" in text:
        rest = text[text.index(":::") + 2 :]
        why = f"each colon-separated field must have at least one digit (at {quote(rest)})"
    return f"ParseAddr({quote(text)}): {why}"


def _ip(text: str) -> Ip:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        why = _unparsable(text)
        raise EvalError(f"IP Address {quote(text)} parse error during conversion from string: {why}") from None
    if "%" in text:
        raise EvalError(f"IP address {quote(text)} with zone value is not allowed")
    if getattr(address, "ipv4_mapped", None):
        raise EvalError(f"IPv4-mapped IPv6 address {quote(text)} is not allowed")
    return Ip(address)


def _cidr(text: str) -> Cidr:
    address, slash, bits = text.rpartition("/")
    prefix = "network address parse error during conversion from string: "
    if not slash:
        why = "no '/'"
    elif "%" in address and succeeds(_ip)(address.partition("%")[0]):
        why = "IPv6 zones cannot be present in a prefix"
    elif re.fullmatch(r"(?i)::ffff:[\d.]+", address) and succeeds(_ip)(address[len("::ffff:") :]):
        raise EvalError(f"{prefix}IPv4-mapped IPv6 address {quote(text)} is not allowed")
    elif not succeeds(_ip)(address):
        why = _unparsable(address)
    elif not re.fullmatch("0|[1-9][0-9]{0,9}", bits):
        why = f"bad bits after slash: {quote(bits)}"
    elif int(bits) > _ip(address).address.max_prefixlen:
        why = "prefix length out of range"
    else:
        return Cidr(_ip(address), int(bits))
    raise EvalError(f"{prefix * 2}netip.ParsePrefix({quote(text)}): {why}")


_function("url", "string -> URL", _url, traversal, same_size)
_function("isURL", "string -> bool", succeeds(_url))
_method("getScheme", "URL -> string", lambda url: url.parts.scheme)
_method("getHost", "URL -> string", lambda url: url.host)
_method("getHostname", "URL -> string", lambda url: url.hostname)
_method("getPort", "URL -> string", lambda url: url.port)
_method("getEscapedPath", "URL -> string", lambda url: urllib.parse.quote(url.parts.path, safe="/%$&+,:;=@!'()*"))
_method("getQuery", "URL -> map(string, list(string))", lambda url: urllib.parse.parse_qs(url.parts.query, True))

_function("ip", "string -> IP", _ip, traversal)
_function("isIP", "string -> bool", succeeds(_ip), traversal)
_function("ip.isCanonical", "string -> bool", lambda text: str(_ip(text).address) == text, twice)
_function("string", "IP -> string", lambda ip: str(ip.address))
_method("family", "IP -> int", lambda ip: ip.address.version)
_method("isUnspecified", "IP -> bool", lambda ip: ip.address.is_unspecified)
_method("isLoopback", "IP -> bool", lambda ip: ip.address.is_loopback)
_method("isLinkLocalUnicast", "IP -> bool", lambda ip: ip.address.is_link_local)
_method("isLinkLocalMulticast", "IP -> bool", Ip.is_link_local_multicast)
_method("isGlobalUnicast", "IP -> bool", Ip.is_global_unicast)

_function("cidr", "string -> CIDR", _cidr, traversal)
_function("isCIDR", "string -> bool", succeeds(_cidr), traversal)
_function("string", "CIDR -> string", str)
_method("ip", "CIDR -> IP", lambda cidr: cidr.ip)
_method("prefixLength", "CIDR -> int", lambda cidr: cidr.bits)
_method("masked", "CIDR -> CIDR", lambda cidr: Cidr(Ip(cidr.network.network_address), cidr.bits))
_method("containsIP", "CIDR, IP -> bool", Cidr.contains_ip, lambda *_: 4)
_method(
    "containsIP", "CIDR, string -> bool", lambda cidr, text: cidr.contains_ip(_ip(text)), lambda _, n: 4 + traversal(n)
)
_method("containsCIDR", "CIDR, CIDR -> bool", Cidr.contains, lambda *_: 7)
_method(
    "containsCIDR", "CIDR, string -> bool", lambda cidr, text: cidr.contains(_cidr(text)), lambda _, n: 7 + traversal(n)
)
