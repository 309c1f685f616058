import ipaddress
from collections.abc import Callable, Iterable


class AddressPool:
    """Hands out addresses in turn. It asks which are taken at its first use, and whenever it starts over."""

    def __init__(self, network: str, taken: Callable[[], Iterable[str]]) -> None:
        self._network, self._find_taken = ipaddress.IPv4Network(network), taken
        self.resync()

    def resync(self) -> None:
        self._free: Iterable[str] = ()

    def take(self) -> str:
        if address := next(iter(self._free), None):
            return address
        taken = set(self._find_taken())
        self._free = (text for text in map(str, self._network.hosts()) if text not in taken and not text.endswith(".1"))
        return next(iter(self._free))
