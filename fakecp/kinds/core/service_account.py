from collections.abc import Iterable
from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy, age

_ENFORCE = "kubernetes.io/enforce-mountable-secrets"
_ADVICE = "deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets"


class ServiceAccountStrategy(Strategy):
    returns_deleted = True

    def prepare_create(self, obj: Object) -> None:
        names_only = [{"name": secret["name"]} if "name" in secret else {} for secret in obj.get("secrets", ())]
        meta.put(obj, "secrets", names_only)

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def create_warnings(self, obj: Object) -> Iterable[str]:
        return [f"metadata.annotations[{_ENFORCE}]: {_ADVICE}"] if _ENFORCE in meta.annotations(obj) else []

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return () if _ENFORCE in meta.annotations(old) else self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), len(obj.get("secrets", ())), age(obj, now)]


STRATEGY = ServiceAccountStrategy()
