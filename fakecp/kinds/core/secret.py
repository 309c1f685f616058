import base64
import json
from collections.abc import Iterable
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import json_errors
from fakecp.kinds import metadata
from fakecp.kinds.core import config_map
from fakecp.kinds.strategy import Strategy, age, text_at

_ACCOUNT_NAME = "kubernetes.io/service-account.name"
_JSON_KEYS = {"kubernetes.io/dockercfg": ".dockercfg", "kubernetes.io/dockerconfigjson": ".dockerconfigjson"}


def _validate_typed(secret: Object, data: Object) -> Errors:
    missing: list[str] = []
    if secret["type"] == "kubernetes.io/service-account-token":
        if not meta.annotations(secret).get(_ACCOUNT_NAME):
            yield field.required(f"metadata.annotations[{_ACCOUNT_NAME}]")
    elif key := _JSON_KEYS.get(secret["type"]):
        if key not in data:
            missing = [key]
        elif problem := _json_problem(base64.b64decode(data[key])):
            yield field.invalid(f"data[{key}]", "<secret contents redacted>", problem)
    elif secret["type"] == "kubernetes.io/basic-auth" and not data.keys() & {"username", "password"}:
        missing = ["username", "password"]
    elif secret["type"] == "kubernetes.io/ssh-auth" and not data.get("ssh-privatekey"):
        missing = ["ssh-privatekey"]
    elif secret["type"] == "kubernetes.io/tls":
        missing = [key for key in ("tls.crt", "tls.key") if key not in data]
    for key in missing:
        yield field.required(f"data[{key}]")


def _json_problem(content: bytes) -> str:
    try:
        value = json.JSONDecoder(parse_int=float).decode(content.decode(errors="replace"))
    except json.JSONDecodeError as error:
        return json_errors.as_go_says(error)
    except RecursionError:
        return "exceeded max depth"
    found = {list: "array", str: "string", bool: "bool"}.get(type(value), "number")
    wrong_type = f"json: cannot unmarshal {found} into Go value of type map[string]interface {{}}"
    return "" if value is None or isinstance(value, dict) else wrong_type


class SecretStrategy(Strategy):
    selectable_fields = {"type": text_at("type")}

    def default(self, obj: Object) -> None:
        obj.setdefault("type", "Opaque")
        for key, text in obj.pop("stringData", {}).items():
            obj.setdefault("data", {})[key] = base64.b64encode(text.encode()).decode()

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        data = obj.get("data", {})
        for key in data:
            yield from field.each_invalid(f"data[{key}]", key, names.config_key(key))
        if sum(config_map.decoded_size(value) for value in data.values()) > config_map.MAX_BYTES:
            yield field.too_long("data", config_map.MAX_BYTES)
        yield from _validate_typed(obj, data)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from field.immutable("type", new["type"], old["type"])
        yield from config_map.frozen(new, old, "data")
        yield from self.validate(new)

    def create_warnings(self, obj: Object) -> Iterable[str]:
        if obj["type"] != "kubernetes.io/tls":
            return ()
        from fakecp.kinds import pem

        problem = pem.key_pair_problem(*(base64.b64decode(obj["data"][key]) for key in ("tls.crt", "tls.key")))
        return [problem] if problem else []

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["type"], len(obj.get("data", ())), age(obj, now)]


STRATEGY = SecretStrategy()
