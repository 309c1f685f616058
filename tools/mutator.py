"""Seeded changes to a manifest, drawn from its schema and from values that validation cares about."""

import copy
import json
import random
from collections.abc import Iterator
from typing import Any

from fakecp.schema import builtin
from fakecp.schema.node import Node
from tools.conformance import Json

TEXTS = (
    *("", "a", "b", "x-1", "A", "a.b", "a_b", "a/b", "-a", " a", "..", "../a", "/a", "a/b/c", "*", "1", "80", "50%"),
    *("150%", "0%", "example.com/a", "kubernetes.io/a", "a" * 64, "a" * 254, "é", "192.0.2.1", "192.0.02.1"),
    *("2001:db8::1", "192.0.2.0/24", "192.0.2.1/24", "Always", "Never", "None", "In", "Exists", "True", "cpu"),
)
NUMBERS = (-1, 0, 1, 2, 3, 80, 101, 512, 3601, 65536, 200_000, 2**31 - 1)
VALUES: dict[str, tuple[Any, ...]] = {
    "string": TEXTS,
    "bool": (True, False),
    "int32": NUMBERS,
    "int64": (*NUMBERS, 2**33),
    "IntOrString": (-1, 0, 1, 80, 70000, "", "0%", "50%", "150%", "1", "http", "A_b"),
    "Quantity": ("-1", "0", "1", "100m", "1500u", "2", "1Ki", "2Mi", "3Mi", "1Gi", "1073741824", "100Gi"),
    "Time": ("2001-01-01T00:00:00Z", "2001-06-01T00:00:00Z"),
    "MicroTime": ("2001-01-01T00:00:00.000001Z",),
    "bytes": ("", "YQ=="),
}
RESOURCE_NAMES = ("cpu", "memory", "storage", "ephemeral-storage", "hugepages-2Mi", "example.com/a", "pods", "a", "a/")
SERVER_OWNED = {
    "apiVersion",
    "kind",
    "managedFields",
    "resourceVersion",
    "uid",
    "selfLink",
    "generateName",
    "namespace",
}

Steps = tuple[str | int, ...]


class Mutator:
    """Changes a manifest in ways that its schema allows, so that validation is reached."""

    def __init__(self, rng: random.Random, manifest: Json, root: Node) -> None:
        self._rng, self._root = rng, root
        self._texts: dict[str | int, list[str]] = {}
        for steps, value, _ in self._places(manifest, root, ()):
            if isinstance(value, str):
                self._texts.setdefault(_field_name(steps), []).append(value)

    def mutate(self, obj: Json, within: tuple[str, ...]) -> str:
        """Make one change in place, under one of these top-level fields, and describe it."""
        places = [place for place in self._places(obj, self._root, ()) if place[0][0] in within]
        steps, value, node = self._rng.choice(places)
        parent = _parent(obj, steps)
        roll = self._rng.random()
        if roll < 0.2 and len(steps) > 1:
            del parent[steps[-1]]
            return f"remove {_spelt(steps)}"
        if node.type == "object" and roll < 0.9 and (names := sorted(node.fields.keys() - _spared(steps, node))):
            parent, steps, node = value, (*steps, name := self._rng.choice(names)), node.child(name)
        elif node.type == "map" and roll < 0.9:
            key = self._rng.choice(RESOURCE_NAMES if node.element.type == "Quantity" else TEXTS)
            parent, steps, node = value, (*steps, key), node.element
        elif node.type == "array" and value and roll < 0.8:
            value.append(copy.deepcopy(self._rng.choice(value)) if roll < 0.6 else self._invent(node.element, steps))
            return f"append {json.dumps(value[-1], sort_keys=True)} to {_spelt(steps)}"
        elif steps == ("metadata",):
            return "nothing"
        parent[steps[-1]] = self._invent(node, steps)
        return f"set {_spelt(steps)} to {json.dumps(parent[steps[-1]])}"

    def drop_empty(self, obj: Json) -> int:
        """Remove the fields that hold an empty list, map or byte string, and count them."""
        places = self._places(obj, self._root, ())
        empty = [steps for steps, value, node in places if not value and node.type in ("array", "map", "bytes")]
        for steps in reversed(empty):
            del _parent(obj, steps)[steps[-1]]
        return len(empty)

    def _places(self, value: Any, node: Node, steps: Steps) -> Iterator[tuple[Steps, Any, Node]]:
        if steps and value is not None and node.type != "any":
            yield steps, value, node
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._places(item, node.element, (*steps, index))
        elif isinstance(value, dict):
            for name in sorted(value.keys() - _spared(steps, node)):
                yield from self._places(value[name], node.child(name), (*steps, name))

    def _invent(self, node: Node, steps: Steps, enum: list[str] | None = None) -> Any:
        rng = self._rng
        if node.type == "object":
            names = sorted(node.fields.keys() - _spared(steps, node))
            chosen = rng.sample(names, min(len(names), rng.randrange(4))) if len(steps) < 12 else []
            return {name: self._invent(node.child(name), (*steps, name), _enum(node, name)) for name in chosen}
        if node.type == "array":
            return [self._invent(node.element, steps, enum) for _ in range(rng.randrange(3))]
        if node.type == "map":
            keys = RESOURCE_NAMES if node.element.type == "Quantity" else TEXTS
            return {rng.choice(keys): self._invent(node.element, steps)}
        likely = enum or self._enum_at(steps) or self._texts.get(_field_name(steps))
        if node.type == "string" and likely and rng.random() < 0.55:
            return rng.choice(likely)
        return rng.choice(VALUES.get(node.type, ({},)))

    def _enum_at(self, steps: Steps) -> list[str] | None:
        holder = node = self._root
        for step in steps:
            holder = node if node.type == "object" else holder
            node = node.element if isinstance(step, int) or node.type == "array" else node.child(step)
        return _enum(holder, str(_field_name(steps)))


def _parent(obj: Any, steps: Steps) -> Any:
    for step in steps[:-1]:
        obj = obj[step]
    return obj


def _spared(steps: Steps, node: Node) -> set[str]:
    if node.name.endswith(".ObjectMeta"):
        return SERVER_OWNED | {"name", "ownerReferences"} if len(steps) == 1 else {"managedFields"}
    return {"apiVersion", "kind"} if "metadata" in node.fields else set()


def _enum(node: Node, name: str) -> list[str] | None:
    return builtin.facts(node.name)["fields"].get(name, {}).get("enum") if node.name else None


def _field_name(steps: Steps) -> str | int:
    return next(step for step in reversed(steps) if isinstance(step, str))


def _spelt(steps: Steps) -> str:
    return ".".join(map(str, steps))
