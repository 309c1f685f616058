from collections.abc import Iterable, Iterator
from typing import Any

from fakecp.api import field, labels, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, metadata
from fakecp.kinds.strategy import Strategy, age

_TYPES = ("Ingress", "Egress")


def _rules(spec: Object) -> Iterator[tuple[str, Object, str]]:
    """Each with its path, and the name of its list of peers."""
    for direction, peers in (("ingress", "from"), ("egress", "to")):
        for at, rule in checks.each("spec", spec, direction):
            yield at, rule, peers


def _validate_port(path: str, entry: Object) -> Errors:
    yield from checks.one_of(path, entry, "protocol", ("TCP", "UDP", "SCTP"))
    port, end, at = entry.get("port"), entry.get("endPort"), f"{path}.endPort"
    if port is None:
        if end is not None:
            yield field.invalid(at, end, "may not be specified when `port` is not specified")
    elif isinstance(port, str):
        if end is not None:
            yield field.invalid(at, end, "may not be specified when `port` is non-numeric")
        yield from checks.port(f"{path}.port", port)
    else:
        yield from checks.port(f"{path}.port", port)
        if end is not None:
            if end < port:
                yield field.invalid(at, port, "must be greater than or equal to `port`")
            yield from checks.port(at, end)


def _validate_block(path: str, block: Object) -> Errors:
    if not block["cidr"]:
        yield field.required(f"{path}.cidr")
        return
    yield from addresses.cidr(f"{path}.cidr", block["cidr"])
    if (whole := addresses.parse_cidr(block["cidr"])) is None:
        return
    for at, text in checks.each(path, block, "except"):
        yield from addresses.cidr(at, text)
        part = addresses.parse_cidr(text)
        if part and (part.network_address not in whole or part.prefixlen <= whole.prefixlen):
            yield field.invalid(at, text, "must be a strict subset of `cidr`")


def _validate_peer(path: str, peer: Object) -> Errors:
    for name in ("podSelector", "namespaceSelector"):
        yield from metadata.validate_selector(f"{path}.{name}", peer.get(name))
    if "ipBlock" in peer:
        yield from _validate_block(f"{path}.ipBlock", peer["ipBlock"])
        if len(peer) > 1:
            yield field.forbidden(path, "may not specify both ipBlock and another peer")
    elif not peer:
        yield field.required(path, "must specify a peer")


def _validate_spec(spec: Object) -> Errors:
    yield from metadata.validate_selector("spec.podSelector", spec["podSelector"])
    for path, rule, peers in _rules(spec):
        for at, port in checks.each(path, rule, "ports"):
            yield from _validate_port(at, port)
        for at, peer in checks.each(path, rule, peers):
            yield from _validate_peer(at, peer)
    if len(spec["policyTypes"]) > 2:
        yield field.invalid("spec.policyTypes", spec["policyTypes"], "may not specify more than two policyTypes")
        return
    for at, kind in checks.each("spec", spec, "policyTypes"):
        if kind not in _TYPES:
            yield field.not_supported(at, kind, _TYPES)


class NetworkPolicyStrategy(Strategy):
    generation_follows = ("spec",)
    empty_is_a_change = True

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        spec.setdefault("policyTypes", ["Ingress", "Egress"] if "egress" in spec else ["Ingress"])
        for _, rule, _ in _rules(spec):
            for port in rule.get("ports", ()):
                port.setdefault("protocol", "TCP")

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])

    def create_warnings(self, obj: Object) -> Iterable[str]:
        for path, rule, peers in _rules(obj["spec"]):
            for at, peer in checks.each(path, rule, peers):
                if block := peer.get("ipBlock"):
                    for inner, text in [
                        (f"{at}.ipBlock.cidr", block["cidr"]),
                        *checks.each(f"{at}.ipBlock", block, "except"),
                    ]:
                        yield from addresses.cidr_warnings(inner, text)

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), labels.to_text(obj["spec"]["podSelector"]) or "<none>", age(obj, now)]


STRATEGY = NetworkPolicyStrategy()
