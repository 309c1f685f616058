"""What several undisturbed runs agree on at one step, and how another run's state differs from that.

A value that differs between those runs is free, but stays bound by what held in all of them: that it is there, that it
equals another value, and that it has not changed since the step before. An object whose name differs between them is
paired with the most similar one of its kind.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from fakecp.api.meta import Object
from fakecp.control.exploring.pictures import Item, Picture
from fakecp.control.operators import fields
from fakecp.control.operators.fields import Path

TELLING_LENGTH = 8
"""Shorter values may be equal by chance."""
T = TypeVar("T")


class Bond(NamedTuple):
    """The value is also found at this path: of the object with this identity or, without one, of one of this kind."""

    identity: object
    collection: str
    path: Path
    title: str


@dataclass
class Pattern:
    """One object in all the runs."""

    items: list[Item]
    fixed: dict[Path, Any] = field(default_factory=dict)
    free: dict[Path, list[Any]] = field(default_factory=dict)
    loose: set[Path] = field(default_factory=set)
    """Maps and lists whose keys differ between the runs."""
    bonds: dict[Path, Bond] = field(default_factory=dict)
    constant: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        partial = []
        for path in dict.fromkeys(path for item in self.items for path in item.leaves):
            values = [item.leaves.get(path) for item in self.items]
            if None in values:
                partial.append(path)
            elif all(value == values[0] for value in values):
                self.fixed[path] = values[0]
            else:
                self.free[path] = values
        for path in partial:
            shared = min(max(_shared_length(path, other) for other in item.leaves) for item in self.items)
            self.loose.add(path[: shared if shared > 1 else max(len(path) - 1, 1)])

    def mismatches(self, item: Item) -> list[tuple[Path, str | None, str | None]]:
        def shown(path: Path, value: Any) -> str | None:
            return fields.shown(item.kind, path, value)

        found = item.leaves
        wrong = [(path, shown(path, value)) for path, value in self.fixed.items() if found.get(path) != value]
        wrong += [(path, "any value") for path in self.free if path not in found]
        wrong += [(path, None) for path in found if not self._allows(path)]
        return [(path, expected, shown(path, found.get(path))) for path, expected in wrong]

    def _allows(self, path: Path) -> bool:
        return path in self.fixed or path in self.free or any(path[: len(each)] == each for each in self.loose)


class Expectation:
    def __init__(self, pictures: Sequence[Picture], earlier: Sequence[Picture] | None) -> None:
        """`earlier` are those of the step before."""
        self.disagreements: list[Object] = []
        """Objects that only some of the runs have."""
        rows = [[item] for item in pictures[0]]
        for picture in pictures[1:]:
            pairs, missing, extra = _paired(rows, picture, lambda row: row[0], _distance)
            rows = [[*row, item] for row, item in pairs]
            self.disagreements += [_difference(row[0], "missing") for row in missing]
            self.disagreements += [_difference(item, "extra") for item in extra]
        self._patterns = [Pattern(row) for row in rows]
        self._find_bonds()
        if earlier:
            self._find_constants([_by_identity(each) for each in earlier])

    def _telling(self) -> Iterator[tuple[Pattern, Path, tuple[str, ...]]]:
        for pattern in self._patterns:
            for path, values in pattern.free.items():
                if all(isinstance(value, str) and len(value) >= TELLING_LENGTH for value in values):
                    yield pattern, path, tuple(values)

    def _find_bonds(self) -> None:
        alike = defaultdict(list)
        for pattern, path, values in self._telling():
            alike[values].append((pattern, path))
        for members in alike.values():
            # Objects without a fixed name are interchangeable, so they are referred to but bear no bond themselves.
            (anchor, at), *others = sorted(members, key=lambda member: member[0].items[0].identity is not None)
            item = anchor.items[0]
            bond = Bond(item.identity, item.collection, at, item.title if item.identity else f"a {item.kind}")
            for pattern, path in others:
                if pattern.items[0].identity:
                    pattern.bonds[path] = bond

    def _find_constants(self, earlier: Sequence[dict[object, Item]]) -> None:
        for pattern, path, values in self._telling():
            olds = [each.get(pattern.items[0].identity) for each in earlier]
            # An object may be made anew, as long as it is the same.
            if path[-1] != "uid" and values == tuple(old and old.leaves.get(path) for old in olds):
                pattern.constant.add(path)

    def varying(self) -> Iterator[str]:
        for pattern in self._patterns:
            item = pattern.items[0]
            for path in (*pattern.free, *pattern.loose):
                if path[-1] != "uid":
                    yield f"{item.title if item.identity else item.kind}: {fields.text(path)}"

    def differences(self, picture: Picture, earlier: Picture) -> list[Object]:
        def cost(pattern: Pattern, item: Item) -> int:
            return len(pattern.mismatches(item))

        pairs, missing, extra = _paired(self._patterns, picture, lambda pattern: pattern.items[0], cost)
        before = _by_identity(earlier)
        found = [_difference(each.items[0], "missing") for each in missing]
        found += [_difference(each, "extra") for each in extra]
        for pattern, item in pairs:
            wrong = [*pattern.mismatches(item), *_broken_bonds(pattern, item, picture, before.get(item.identity))]
            if wrong:
                found.append(_difference(item, "changed", wrong))
        return found


def _broken_bonds(
    pattern: Pattern, item: Item, picture: Picture, before: Item | None
) -> Iterator[tuple[Path, str | None, str | None]]:
    for path, value in item.leaves.items():
        if bond := pattern.bonds.get(path):
            others = [each for each in picture if (each.identity, each.collection) == bond[:2]]
            if others and all(each.leaves.get(bond.path) != value for each in others):
                yield path, f"the {fields.text(bond.path)} of {bond.title}", fields.shown(item.kind, path, value)
                continue
        if path in pattern.constant and before and before.leaves.get(path, value) != value:
            yield path, "the value that it had before this step", fields.shown(item.kind, path, value)


def _paired(
    wanted: Sequence[T], picture: Picture, model: Callable[[T], Item], cost: Callable[[T, Item], int]
) -> tuple[list[tuple[T, Item]], list[T], list[Item]]:
    """The pairs, the wanted that found no partner, and the items that found none."""
    groups: defaultdict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate(([model(each) for each in wanted], picture)):
        for index, item in enumerate(items):
            groups[item.identity, item.collection][side].append(index)
    left, right, pairs = dict(enumerate(wanted)), dict(enumerate(picture)), []
    for ours, theirs in groups.values():
        candidates = list(itertools.product(ours, theirs))
        if len(candidates) > 1:
            candidates.sort(key=lambda pair: cost(wanted[pair[0]], picture[pair[1]]))
        for one, other in candidates:
            if one in left and other in right:
                pairs.append((left.pop(one), right.pop(other)))
    return pairs, list(left.values()), list(right.values())


def _distance(row: list[Item], item: Item) -> int:
    return len(row[0].leaves.items() ^ item.leaves.items())


def _shared_length(one: Path, other: Path) -> int:
    return len(list(itertools.takewhile(bool, map(str.__eq__, one, other))))


def _by_identity(picture: Picture) -> dict[object, Item]:
    return {item.identity: item for item in picture if item.identity}


def _difference(item: Item, change: str, wrong: Iterable[tuple[Path, str | None, str | None]] = ()) -> Object:
    described = [{"path": fields.text(path), "expected": expected, "found": found} for path, expected, found in wrong]
    return {"object": item.title, "change": change, "fields": described}
