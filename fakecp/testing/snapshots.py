from fakecp.testing.connection import Connection, escaped


class ClusterSnapshots:
    """Named states to come back to. They outlive a reset, but not the server."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def save(self, name: str) -> None:
        self._connection.control("POST", f"snapshots/{escaped(name)}")

    def restore(self, name: str) -> None:
        """Open watches see the difference as ordinary changes. The clock goes back to the snapshot's time."""
        self._connection.control("POST", f"snapshots/{escaped(name)}/restore")

    def delete(self, name: str) -> None:
        self._connection.control("DELETE", f"snapshots/{escaped(name)}")

    def list(self) -> list[str]:
        return list(self._connection.control("GET", "snapshots"))
