from collections.abc import Sequence
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.kinds.strategy import Strategy, age, text_at
from fakecp.openshift import TOKEN_PREFIX

FULL_SCOPE = "user:full"


def _token_name(name: str) -> Sequence[str]:
    return names.path_segment(name) if name.startswith(TOKEN_PREFIX) else [f'must start with "{TOKEN_PREFIX}"']


class AccessTokenStrategy(Strategy):
    name_rule = staticmethod(_token_name)
    selectable_fields = {name: text_at(name) for name in ("clientName", "userName", "userUID")}

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from (field.required(name) for name in ("clientName", "userName", "userUID") if name not in obj)
        for name in ("expiresIn", "inactivityTimeoutSeconds"):
            if obj.get(name, 0) < 0:
                yield field.invalid(name, obj[name], "cannot be a negative value")
        for index, scope in enumerate(obj.get("scopes", ())):
            if scope != FULL_SCOPE:
                yield field.invalid(f"scopes[{index}]", scope, f"fakecp implements no scope but {FULL_SCOPE}")

    def cells(self, obj: Object, now: float) -> list[Any]:
        expiry = times.parse_timestamp(obj["metadata"]["creationTimestamp"]) + obj.get("expiresIn", 0)
        expires = times.timestamp(expiry) if "expiresIn" in obj else "never"
        return [meta.name(obj), obj["userName"], obj["clientName"], age(obj, now), expires]


STRATEGY = AccessTokenStrategy()
