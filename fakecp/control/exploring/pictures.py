"""Which objects of a run are compared, and which of their values."""

import functools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.control.operators import fields
from fakecp.control.operators.fields import Leaves, Path

Identity = tuple[str, ObjectKey]
State = Mapping[Identity, Object | None]
"""Each object that has changed since the run began. None has gone."""
Family = tuple[str, str]

HISTORICAL = (
    "Deployment:metadata.annotations.deployment.kubernetes.io/revision",
    "Deployment:status.conditions[*].message",
    "DaemonSet:metadata.annotations.deprecated.daemonset.template.generation",
    "Service:spec.clusterIP*",
    "Service:spec.ports[*].nodePort",
    "Pod:spec.nodeName",
    "Pod:status.hostIP*",
    "Pod:status.podIP*",
    "PersistentVolumeClaim:metadata.annotations.volume.kubernetes.io/selected-node",
    "*:metadata.annotations.kopf.zalando.org/touch-dummy",
)
"""They tell by which way a state was reached, or where the cluster happened to put something."""
REMEMBERED_PATHS = 10_000
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?")


class Item(NamedTuple):
    identity: Identity | None
    """None if its name differs from run to run."""
    collection: str
    kind: str
    title: str
    leaves: Leaves


Picture = list[Item]


def family(collection: str, obj: Object) -> Family:
    return collection, meta.of(obj).get("generateName") or meta.name(obj)


class Camera:
    def __init__(self, ignored: Sequence[str]) -> None:
        """Each is KIND or KIND:PATH, where `*` stands for any text. A path covers what lies below it."""
        patterns = [re.escape(each).replace(r"\*", ".*") for each in (*HISTORICAL, *ignored)]
        self._ignored = re.compile(f"(?:{'|'.join(patterns)})(?:$|[:.[])", re.IGNORECASE)
        self._is_compared = functools.lru_cache(REMEMBERED_PATHS)(self._judge)

    def picture(self, state: State, families: Collection[Family], named: Collection[Identity]) -> Picture:
        return [
            Item(key if key in named else None, key[0], obj["kind"], fields.title(obj), dict(self._leaves(obj)))
            for key, obj in sorted(state.items())
            if obj and family(key[0], obj) in families and not self._ignored.fullmatch(obj["kind"])
        ]

    def _judge(self, kind: str, path: Path) -> bool:
        return path == ("kind",) or not self._ignored.match(f"{kind}:{fields.text(path)}")

    def _leaves(self, obj: Object) -> Iterator[tuple[Path, Any]]:
        for path, value in fields.of(obj).items():
            if self._is_compared(obj["kind"], path):
                if path[-1] == "observedGeneration":
                    yield path, "current" if value == meta.of(obj).get("generation") else "outdated"
                else:
                    yield path, _TIME.sub("(a time)", value) if isinstance(value, str) else value
