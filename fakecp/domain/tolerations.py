"""Validation of tolerations, for pods and for whatever else holds them."""

from collections.abc import Iterable

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object

EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


def validate(path: str, tolerations: Iterable[Object]) -> Errors:
    for index, toleration in enumerate(tolerations):
        at = f"{path}[{index}]"
        key, operator, value, effect = (toleration.get(name, "") for name in ("key", "operator", "value", "effect"))
        if key:
            yield from field.each_invalid(f"{at}.key", key, names.qualified_name(key))
        elif operator != "Exists":
            detail = 'operator must be Exists when `key` is empty, which means "match all values and all keys"'
            yield field.invalid(f"{at}.operator", operator, detail)
        if "tolerationSeconds" in toleration and effect != "NoExecute":
            yield field.invalid(f"{at}.effect", effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
        if operator not in ("", "Equal", "Exists"):
            yield field.not_supported(f"{at}.operator", operator, ["Equal", "Exists"])
        elif operator == "Exists" and value:
            yield field.invalid(f"{at}.operator", value, "value must be empty when `operator` is 'Exists'")
        elif value and (problems := names.label_value(value)):
            yield field.invalid(f"{at}.operator", value, ";".join(problems))
        if effect and effect not in EFFECTS:
            yield field.not_supported(f"{at}.effect", effect, EFFECTS)
