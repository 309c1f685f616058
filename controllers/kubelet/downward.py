"""What the downward API tells a container of its pod."""

from fakecp.api import meta, quantity
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.domain import pods


def files(volume: Object, pod: Object, node: Object) -> dict[str, bytes]:
    parts = meta.dig(volume, "projected", "sources") or [volume]
    items = (item for part in parts for item in meta.dig(part, "downwardAPI", "items") or ())
    return {item["path"]: _text(item, pod, node).encode() for item in items}


def resource(selector: Object, container: Object, node: Object) -> str:
    """In units of the divisor, rounded up. A limit that is not set is all that the node has to give."""
    side, _, name = selector["resource"].partition(".")
    amount = pods.declared(container, side).get(name, 0)
    if not amount and side == "limits":
        amount = quantity.amounts(meta.dig(node, "status", "allocatable")).get(name, 0)
    divisor = quantity.amounts({name: selector.get("divisor", "0")})[name] or quantity.amounts({name: "1"})[name]
    return str(-(-amount // divisor))


def _text(item: Object, pod: Object, node: Object) -> str:
    if selector := item.get("resourceFieldRef"):
        named = (each for _, each in pods.containers(pod) if each["name"] == selector["containerName"])
        return resource(selector, next(named, {}), node)
    name, _, key = item["fieldRef"]["fieldPath"].removeprefix("metadata.").partition("['")
    value = pod["metadata"].get(name, {})
    if key:
        return str(value.get(key.removesuffix("']"), ""))
    return value if isinstance(value, str) else "\n".join(f"{each}={quote(value[each])}" for each in sorted(value))
