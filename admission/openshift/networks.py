"""Addresses and the networks of the cluster's configuration."""

import contextlib
import ipaddress

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def parse(cidrs: object) -> list[Network]:
    """What is no network is left out."""
    found = []
    for cidr in cidrs if isinstance(cidrs, list) else ():
        with contextlib.suppress(ValueError):
            found.append(ipaddress.ip_network(str(cidr), strict=False))
    return found


def contain(networks: list[Network], address: str) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    return any((getattr(parsed, "ipv4_mapped", None) or parsed) in network for network in networks)
