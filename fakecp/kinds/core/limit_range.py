from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.pod_spec import defaults, resources
from fakecp.kinds.strategy import Strategy

_RATIO = "maxLimitRequestRatio"
_SECTIONS = ("max", "min", "default", "defaultRequest", _RATIO)
_WORDS = {"min": "min", "max": "max", "default": "default", "defaultRequest": "default request"}
_ORDER = (
    # The smaller, the larger, and which of the two is blamed.
    ("min", "max", "min"),
    ("min", "defaultRequest", "defaultRequest"),
    ("defaultRequest", "max", "defaultRequest"),
    ("defaultRequest", "default", "defaultRequest"),
    ("min", "default", "default"),
    ("default", "max", "default"),
)


def _validate_type(path: str, kind: str) -> Errors:
    yield from field.each_invalid(path, kind, problems := names.qualified_name(kind))
    if not problems and "/" not in kind and kind not in ("Pod", "Container", "PersistentVolumeClaim"):
        yield field.invalid(path, kind, "must be a standard limit type or fully qualified")


def _validate_bounds(path: str, name: str, texts: dict[str, str]) -> Errors:
    nanos = {section: quantity.parse(text).nanos for section, text in texts.items()}
    for low, high, blamed in _ORDER:
        if low in nanos and high in nanos and nanos[low] > nanos[high]:
            larger = "default limit" if (low, high) == ("defaultRequest", "default") else _WORDS[high]
            detail = f"{_WORDS[low]} value {texts[low]} is greater than {larger} value {texts[high]}"
            # For a default out of bounds upstream shows the bound.
            shown = blamed if blamed != "default" else "min" if low == "min" else "max"
            yield field.invalid(f"{path}.{blamed}[{name}]", texts[shown], detail)
    if ratio := texts.get(_RATIO):
        at = f"{path}.{_RATIO}[{name}]"
        if nanos[_RATIO] < quantity.NANO:
            yield field.invalid(at, ratio, f"ratio {ratio} is less than 1")
        if (
            nanos.get("min")
            and "max" in nanos
            and nanos[_RATIO] / quantity.NANO > (spread := nanos["max"] / nanos["min"])
        ):
            yield field.invalid(at, ratio, f"ratio {ratio} is greater than max/min = {spread:f}")
    exact = not resources.is_native(name) or name.startswith(resources.HUGE_PAGES)
    if exact and {"default", "defaultRequest"} <= nanos.keys() and nanos["default"] != nanos["defaultRequest"]:
        detail = (
            f"default value {texts['default']} must equal to defaultRequest value {texts['defaultRequest']} in {name}"
        )
        yield field.invalid(f"{path}.defaultRequest[{name}]", texts["defaultRequest"], detail)


def _validate_item(path: str, item: Object) -> Errors:
    of_pods = item["type"] in ("Pod", "Container")
    bounds: dict[str, dict[str, str]] = {}
    for section in _SECTIONS:
        if item["type"] == "Pod" and section in item and section.startswith("default"):
            yield field.forbidden(f"{path}.{section}", "may not be specified when `type` is 'Pod'")
            continue
        if (
            section == _RATIO
            and item["type"] == "PersistentVolumeClaim"
            and not bounds.get("storage", {}).keys() & {"min", "max"}
        ):
            yield field.required(
                f"{path}.limits", "either minimum or maximum storage value is required, but neither was provided"
            )
        for name, text in item.get(section, {}).items():
            check = resources.validate_container_name if of_pods else resources.validate_name
            yield from check(f"{path}.{section}[{name}]", name)
            bounds.setdefault(name, {})[section] = text
    for name, texts in bounds.items():
        yield from _validate_bounds(path, name, texts)


class LimitRangeStrategy(Strategy):
    create_on_update = True

    def default(self, obj: Object) -> None:
        for item in obj["spec"]["limits"] or ():
            if item["type"] == "Container":
                for target, source in (("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")):
                    if source in item:
                        item[target] = item[source] | item.get(target, {})
            for section in _SECTIONS:
                defaults.round_up(item.get(section))

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        seen: set[str] = set()
        for at, item in checks.each("spec", obj["spec"], "limits"):
            yield from _validate_type(f"{at}.type", item["type"])
            yield from checks.repeated(f"{at}.type", item["type"], seen)
            yield from _validate_item(at, item)

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)


STRATEGY = LimitRangeStrategy()
