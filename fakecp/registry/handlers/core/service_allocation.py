"""Cluster IPs and node ports. What is taken is read from the store, so a refusal or a reset leaves nothing to undo."""

import collections
import ipaddress
from collections.abc import Callable, Iterable, Sequence

from fakecp.api import conditions, field, meta
from fakecp.api.errors import InternalError, Invalid, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import IP_ADDRESSES, SERVICE_CIDRS, SERVICES
from fakecp.kinds import addresses
from fakecp.kinds.core import service_spec
from fakecp.sdk.entropy import Entropy
from fakecp.storage.store import Store

NODE_PORTS = range(30000, 32768)
RESERVED_PORTS = 86
"""The lowest ports go last, which keeps them free for Services that ask for one."""
RECENT_PICKS = 64


def by_node_port(service: Object) -> Iterable[str]:
    spec = service["spec"]
    return [str(port) for port in service_spec.node_ports(spec) | {spec.get("healthCheckNodePort")} if port]


def cluster_ip(spec: Object) -> str:
    """In canonical form; empty for a Service without one."""
    return str(addresses.parse(spec.get("clusterIP", "")) or "")


def _refusal(service: Object, path: str, value: object, detail: str) -> Invalid:
    return Invalid.of("", "Service", meta.name(service), [field.invalid(path, value, detail)])


class Allocator:
    def __init__(self, store: Store, entropy: Entropy) -> None:
        self._store, self._random = store, entropy.stream("services")
        # A write that waits for a webhook has not stored its pick yet.
        self._recent: collections.deque[int] = collections.deque(maxlen=RECENT_PICKS)

    def assign(self, service: Object, old: Object, *, dry_run: bool) -> None:
        """Give the Service what it lacks, and refuse what it cannot have. `old` is its former spec, or empty."""
        spec, self._dry_run = service["spec"], dry_run
        if service_spec.has_cluster_ip(spec) and "clusterIP" not in old and spec.get("clusterIP") != "None":
            self._assign_ip(service)
        taken: set[int] = set()
        if service_spec.may_have_node_ports(spec):
            if old:
                self._update_ports(service, old, taken)
            else:
                self._assign_ports(service, taken)
        if service_spec.needs_health_check(spec) and not (old and service_spec.needs_health_check(old)):
            port = spec.get("healthCheckNodePort")
            if port and (problem := self._port_problem(port, taken)):
                raise InternalError.of(f"failed to allocate requested HealthCheck NodePort {port}: {problem}")
            spec["healthCheckNodePort"] = port or self._free_port(taken)

    def is_free(self, service: Object, old: Object | None) -> bool:
        """Whether nobody has taken its new ports or address meanwhile."""
        ports = set(by_node_port(service)) - set(by_node_port(old) if old else ())
        ip = cluster_ip(service["spec"])
        is_new = ip and not (old and cluster_ip(old["spec"]) == ip)
        return not any(self._port_taken(int(port)) for port in ports) and not (is_new and self._ip_taken(ip))

    def _assign_ip(self, service: Object) -> None:
        spec, networks = service["spec"], self._networks()
        if ip := cluster_ip(spec):
            address = ipaddress.ip_address(ip)
            if not any(address in net and address not in (net[0], net[-1]) for net in networks):
                problem = "the provided network does not match the current range"
                if self._dry_run and networks:
                    problem = (
                        f"the provided IP ({ip}) is not in the valid range. The range of valid IPs is {networks[0]}"
                    )
            elif self._ip_taken(ip) and not self._dry_run:
                problem = "provided IP is already allocated"
            else:
                return
            detail = f"failed to allocate IP {spec['clusterIP']}: {problem}"
            raise _refusal(service, "spec.clusterIPs", spec["clusterIPs"], detail)
        # A dry run gets an address, and ports, that no Service can have.
        spec["clusterIP"] = str(networks[0][0]) if self._dry_run and networks else self._free_ip(networks)
        spec["clusterIPs"] = [spec["clusterIP"]]

    def _free_ip(self, networks: list[addresses.Network]) -> str:
        for network in networks:
            hosts = range(int(network[0]) + 1, int(network[-1]))
            reserved = min(max(16, network.num_addresses // 16), 256)
            if picked := self._pick(hosts, reserved, lambda host: self._ip_taken(str(ipaddress.IPv4Address(host)))):
                return str(ipaddress.IPv4Address(picked))
        raise InternalError.of("failed to allocate a serviceIP: range is full")

    def _networks(self) -> list[addresses.Network]:
        ranges = [record.object for record in self._store.collection(SERVICE_CIDRS.name).list()]
        ranges.sort(key=lambda obj: meta.name(obj) != "kubernetes")
        ready = [
            obj
            for obj in ranges
            if not meta.is_deleting(obj)
            and all(c["status"] == "True" for c in conditions.of(obj) if c["type"] == "Ready")
        ]
        parsed = [addresses.parse_cidr(text) for obj in ready for text in obj["spec"]["cidrs"]]
        return [network for network in parsed if network and network.version == 4]

    def _assign_ports(self, service: Object, taken: set[int]) -> None:
        """Ports of one number, such as 53/TCP and 53/UDP, share a node port unless each names its own."""
        spec, shared = service["spec"], dict[int, int]()
        for index, port in enumerate(spec.get("ports", ())):
            if "nodePort" not in port and not service_spec.gets_node_ports(spec):
                continue
            if port["port"] not in shared:
                asked = next((p["nodePort"] for p in spec["ports"] if p["port"] == port["port"] and "nodePort" in p), 0)
                port["nodePort"] = self._claim_port(service, index, asked, taken) if asked else self._free_port(taken)
                shared[port["port"]] = port["nodePort"]
            elif port.setdefault("nodePort", shared[port["port"]]) != shared[port["port"]]:
                self._claim_port(service, index, port["nodePort"], taken)

    def _update_ports(self, service: Object, old: Object, taken: set[int]) -> None:
        spec, held, seen = service["spec"], service_spec.node_ports(old), set()
        for index, port in enumerate(spec.get("ports", ())):
            if "nodePort" not in port:
                if not service_spec.gets_node_ports(spec):
                    continue
                port["nodePort"] = self._free_port(taken)
            elif port["nodePort"] not in held:
                held.add(self._claim_port(service, index, port["nodePort"], taken))
            if (port["protocol"], port["nodePort"]) in seen:
                raise StatusError(f"duplicate nodePort: {{{port['protocol']} {port['nodePort']}}}")
            seen.add((port["protocol"], port["nodePort"]))

    def _claim_port(self, service: Object, index: int, port: int, taken: set[int]) -> int:
        if problem := self._port_problem(port, taken):
            raise _refusal(service, f"spec.ports[{index}].nodePort", port, problem)
        taken.add(port)
        return port

    def _port_problem(self, port: int, taken: set[int]) -> str:
        # Upstream does not look at the range in a dry run.
        if port not in NODE_PORTS and not self._dry_run:
            valid = f"{NODE_PORTS[0]}-{NODE_PORTS[-1]}"
            return f"provided port is not in the valid range. The range of valid ports is {valid}"
        return "provided port is already allocated" if port in taken or self._port_taken(port) else ""

    def _free_port(self, taken: set[int]) -> int:
        port: int | None = max(taken, default=NODE_PORTS.stop) + 1
        if not self._dry_run:
            port = self._pick(NODE_PORTS, RESERVED_PORTS, lambda number: number in taken or self._port_taken(number))
        if port is None:
            raise InternalError.of("failed to allocate a nodePort: range is full")
        taken.add(port)
        return port

    def _pick(self, numbers: Sequence[int], reserved: int, is_taken: Callable[[int], bool]) -> int | None:
        fallback = None
        for band in filter(None, (numbers[reserved:], numbers[:reserved])):
            start = self._random.randrange(len(band))
            for offset in range(len(band)):
                if not is_taken(number := band[(start + offset) % len(band)]):
                    if number not in self._recent:
                        self._recent.append(number)
                        return number
                    fallback = number
        return fallback

    def _port_taken(self, port: int) -> bool:
        return bool(self._store.collection(SERVICES.name).indexed(by_node_port, str(port)))

    def _ip_taken(self, ip: str) -> bool:
        return self._store.collection(IP_ADDRESSES.name).get(ObjectKey("", ip)) is not None
