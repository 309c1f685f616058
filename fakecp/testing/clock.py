from datetime import datetime

from fakecp.testing.connection import Connection


class ClusterClock:
    """The cluster's simulated time. It follows real time until it is frozen. A reset takes it back."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def now(self) -> datetime:
        return datetime.fromisoformat(self._connection.control("GET", "clock")["now"].replace("Z", "+00:00"))

    def advance(self, seconds: float = 0, *, minutes: float = 0, hours: float = 0, days: float = 0) -> None:
        """Fire every timer on the way, in order, and return when the controllers are at rest."""
        total = seconds + 60 * minutes + 3600 * hours + 86400 * days
        self._connection.control("POST", "clock/advance", {"seconds": total})

    def freeze(self) -> None:
        self._connection.control("POST", "clock/freeze")

    def resume(self) -> None:
        self._connection.control("POST", "clock/resume")
