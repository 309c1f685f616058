from __future__ import annotations

import datetime
import json
from collections.abc import Mapping

from fakecp.api.meta import Object
from fakecp.testing.connection import Connection


class Behaviour:
    """One rule that is in force. As a context manager it is cleared at the end of the block."""

    def __init__(self, connection: Connection, identifier: int) -> None:
        self._connection, self.id = connection, identifier
        self._pods = 0

    def __enter__(self) -> Behaviour:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    @property
    def pods(self) -> int:
        """How many pods it has steered."""
        self._refresh()
        return self._pods

    def clear(self) -> None:
        if self._refresh():
            self._connection.control("DELETE", f"behaviours/{self.id}")
            self._connection.control("POST", "settle")

    def _refresh(self) -> bool:
        for rule in self._connection.control("GET", "behaviours"):
            if rule["id"] == self.id:
                self._pods = rule["pods"]
                return True
        return False


class ClusterBehaviours:
    """Steer pods by image or labels, without editing the manifests that make them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(
        self, *, image: str = "", selector: str = "", namespace: str = "", container: str = "", **settings: object
    ) -> Behaviour:
        """The settings are the kubelet's annotations: `run_for="30s"` stands for `fakecp.test/run-for: 30s`."""
        texts = {_name(keyword): _text(value) for keyword, value in settings.items()}
        match = {"image": image, "selector": selector, "namespace": namespace, "container": container}
        added = self._connection.control("POST", "behaviours", match | {"settings": texts})
        self._connection.control("POST", "settle")
        return Behaviour(self._connection, added["id"])

    def list(self) -> list[Object]:
        rules: list[Object] = self._connection.control("GET", "behaviours")
        return rules

    def clear(self) -> None:
        self._connection.control("DELETE", "behaviours")
        self._connection.control("POST", "settle")


def _name(keyword: str) -> str:
    return keyword.replace("_", "-")


def _text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():f}s"
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return json.dumps(value) if isinstance(value, bool | Mapping) else str(value)
