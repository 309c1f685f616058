"""Where the port of a pod or a Service leads. No pod's or Service's address is ever dialled: only what a user named."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS, SERVICES
from fakecp.calls import webhooks
from fakecp.calls.webhooks import Address
from fakecp.domain import pods
from fakecp.registry.reaching.choice import PodChoice
from fakecp.sdk.protocols import Reader
from fakecp.sdk.resets import Resets

LOOPBACK = "127.0.0.1"
EVERY_SERVICE = "*"


@dataclass(frozen=True, kw_only=True)
class PortMapping(PodChoice):
    to: int
    """A port of the server's loopback address."""
    port: int = 0
    """That of the pod or the Service; 0 is each of them."""
    service: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 < self.to < 2**16 and 0 <= self.port < 2**16):
            raise ValueError("a port is a number from 1 to 65535")
        if bool(self.service) == bool(self.pod or self.selector or self.image):
            raise ValueError("name either a service, or pods by their name, selector or image")
        if self.service and not self.namespace:
            raise ValueError("a service needs its namespace")


class Destinations:
    def __init__(self, reader: Reader, resets: Resets) -> None:
        self._reader = reader
        self._configured: list[PortMapping] = []
        self._always_skipped: set[str] = set()
        self._mappings: list[PortMapping] = []
        self._skipped: set[str] = set()
        self.of_program: Callable[[Object, int], Address | None] | None = None
        """Where a pod's program has one of the pod's ports, in a cluster that has programs."""
        self.listeners: set[Callable[[], None]] = set()
        """Called when something may lead elsewhere than before."""
        resets.call(self.clear, on_restore=False)

    def configure(self, services: Mapping[str, int | str], skipped: Sequence[str]) -> None:
        """From the server's options, which outlast a reset."""
        named = {tuple(service.split("/")): int(port) for service, port in services.items()}
        self._configured = [PortMapping(namespace=home, service=name, to=port) for (home, name), port in named.items()]
        self._always_skipped = set(skipped)

    def add(self, mapping: PortMapping) -> None:
        self._mappings.insert(0, mapping)
        self.announce()

    def skip(self, service: str) -> None:
        self._skipped.add(service)
        self.announce()

    def clear(self) -> None:
        if self._mappings or self._skipped:
            self._mappings, self._skipped = [], set()
            self.announce()

    def announce(self) -> None:
        for listener in self.listeners:
            listener()

    def is_skipped(self, service: ObjectKey) -> bool:
        return not {str(service), EVERY_SERVICE}.isdisjoint(self._skipped | self._always_skipped)

    def named_for(self, service: ObjectKey, port: int) -> Address | None:
        """The port that was given for the Service itself, which need not exist."""
        for each in (*self._mappings, *self._configured):
            if (each.namespace, each.service) == service and each.port in (0, port):
                return LOOPBACK, each.to
        return None

    def of_service(self, key: ObjectKey, port: int) -> Address | None:
        if named := self.named_for(key, port):
            return named
        if (service := self._reader.find(SERVICES, key)) is None:
            return None
        for pod in sorted(
            self._running_behind(service), key=lambda pod: (meta.is_deleting(pod), not pods.is_ready(pod))
        ):
            for own, target in _ports(service, pod):
                if own == port and (address := self._own(pod, target)):
                    return address
        return None

    def of_pod(self, pod: Object, port: int) -> Address | None:
        """A Service's mapping holds for its pods, because `kubectl port-forward service/NAME` turns to one of them."""
        fronts = self._fronts(pod, port)
        return self._own(pod, port) or next(filter(None, (self.named_for(*front) for front in fronts)), None)

    def lacks_process(self, key: ObjectKey, port: int) -> bool:
        """Whether the Service is meant to have pods, and nothing will answer for them."""
        service = self._reader.find(SERVICES, key)
        if not (service and service["spec"].get("selector")) or self.is_skipped(key) or self.of_service(key, port):
            return False
        return self.of_program is None or any(self._running_behind(service))

    def _own(self, pod: Object, port: int) -> Address | None:
        for each in self._mappings:
            if not each.service and each.port in (0, port) and each.covers(pod):
                return LOOPBACK, each.to
        if self.of_program is None or not (address := self.of_program(pod, port)):
            return None
        # A program shares this machine's ports with everything else on it, so only those of its pod count.
        declared = (each["containerPort"] for _, member in pods.containers(pod) for each in member.get("ports", ()))
        return address if port in declared or any(self._fronts(pod, port)) else None

    def _fronts(self, pod: Object, port: int) -> Iterator[tuple[ObjectKey, int]]:
        """The Services, each with its own port, that lead to this one of the pod."""
        for service in self._reader.list(SERVICES, meta.namespace(pod)):
            if _selects(service, pod):
                yield from ((meta.key(service), own) for own, target in _ports(service, pod) if target == port)

    def _running_behind(self, service: Object) -> Iterator[Object]:
        if service["spec"].get("selector"):
            neighbours = self._reader.list(PODS, meta.namespace(service))
            yield from (pod for pod in neighbours if _selects(service, pod) and pods.phase(pod) == "Running")


def advice(service: ObjectKey) -> str:
    return f"fakecp runs no process behind service {service}: {webhooks.ways_to_serve(service, skipping=True)}"


def advice_for_pod(pod: Object, port: int) -> str:
    mapping = f'cluster.ports.map("pod/{meta.name(pod)}", port={port}, to=PORT)'
    ways = f"use {mapping}, --map-service NS/NAME=PORT, or --program IMAGE=COMMAND with a containerPort"
    return f"fakecp has nothing behind port {port} of pod {meta.key(pod)}: {ways}"


def _selects(service: Object, pod: Object) -> bool:
    selector = service["spec"].get("selector")
    return bool(selector) and selector.items() <= meta.labels(pod).items()


def _ports(service: Object, pod: Object) -> Iterator[tuple[int, int]]:
    for each in service["spec"].get("ports", ()):
        if each["protocol"] == "TCP" and (target := pods.port_number(pod, each["targetPort"])):
            yield each["port"], target
