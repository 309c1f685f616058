"""Choose devices for claims on one node: the first assignment that fits, found by backtracking as upstream does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.scheduler.refusal import SchedulingError
from fakecp.domain import placement

MAX_DEVICES = 32
"""Of one claim."""
MAX_STEPS = 200_000
"""Upstream gives up on a node after ten seconds. Counting steps keeps seeded runs repeatable."""

DeviceId = tuple[str, str, str]


class Device(NamedTuple):
    id: DeviceId
    """Driver, pool and name."""
    spec: Object
    slice: Object


class Request(NamedTuple):
    claim: Object
    name: str
    """`request`, or `request/subrequest`."""
    spec: Object


Pick = tuple[Request, Device]


def id_of(result: Object) -> DeviceId:
    return result["driver"], result["pool"], result["device"]


def alternatives(claim: Object) -> Iterator[list[Request]]:
    """For each request, the ways to meet it, the preferred one first."""
    for request in claim["spec"]["devices"].get("requests", ()):
        if "exactly" in request:
            yield [Request(claim, request["name"], request["exactly"])]
        else:
            yield [Request(claim, f"{request['name']}/{each['name']}", each) for each in request["firstAvailable"]]


class Allocator:
    def __init__(self, node: Object, slices: Sequence[Object], classes: Mapping[str, Object], used: Set[DeviceId]):
        self._classes, self._used, self._steps = classes, used, 0
        self._candidates: dict[tuple[str, str], list[Device]] = {}
        pools: defaultdict[tuple[str, str], list[Object]] = defaultdict(list)
        for each in slices:
            pools[each["spec"]["driver"], each["spec"]["pool"]["name"]].append(each["spec"])
        self._devices: list[Device] = []
        self._incomplete: list[str] = []
        for pool, specs in pools.items():
            newest = max(spec["pool"]["generation"] for spec in specs)
            current = [spec for spec in specs if spec["pool"]["generation"] == newest]
            here = [spec for spec in current if _reaches(spec, node)]
            self._devices += [Device((*pool, d["name"]), d, spec) for spec in here for d in spec.get("devices", ())]
            if here and len(current) != current[0]["pool"]["resourceSliceCount"]:
                self._incomplete.append("/".join(pool))

    def allocate(self, claims: Sequence[Object]) -> list[Object] | None:
        """The `allocation` of each claim. Raises SchedulingError."""
        picks = self._meet([ways for claim in claims for ways in alternatives(claim)], [])
        if picks is None:
            return None
        return [self._allocation(claim, [pick for pick in picks if pick[0].claim is claim]) for claim in claims]

    def _meet(self, open_requests: Sequence[list[Request]], picks: list[Pick]) -> list[Pick] | None:
        if not open_requests:
            return picks
        for request in open_requests[0]:
            candidates = self._selected(request)
            count = len(candidates) if request.spec["allocationMode"] == "All" else request.spec["count"]
            if 0 < count <= MAX_DEVICES - sum(other.claim is request.claim for other, _ in picks):
                for more in self._ways(request, candidates, count, picks):
                    if (done := self._meet(open_requests[1:], more)) is not None:
                        return done
        return None

    def _ways(self, request: Request, devices: Sequence[Device], count: int, picks: list[Pick]) -> Iterator[list[Pick]]:
        if not count:
            yield picks
            return
        self._steps += 1
        free = [device for device in devices if self._may_take(request, device, picks)]
        for index in range(len(free) - count + 1 if self._steps < MAX_STEPS else 0):
            yield from self._ways(request, free[index + 1 :], count - 1, [*picks, (request, free[index])])

    def _may_take(self, request: Request, device: Device, picks: list[Pick]) -> bool:
        own = [pick for pick in picks if pick[0].claim is request.claim]
        if request.spec.get("adminAccess"):
            taken = any(other.id == device.id for _, other in own)
        else:
            taken = device.id in self._used or any(other.id == device.id for _, other in picks)
        constraints = request.claim["spec"]["devices"].get("constraints", ())
        return not taken and all(_holds(each, [*own, (request, device)]) for each in constraints)

    def _selected(self, request: Request) -> list[Device]:
        key = (meta.name(request.claim), request.name)
        if key not in self._candidates:
            where = f"claim {meta.key(request.claim)}"
            if request.spec["allocationMode"] == "All" and self._incomplete:
                updating = f"resource pool {self._incomplete[0]} is currently being updated"
                raise SchedulingError(f"{where}, request {request.name}: asks for all devices, but {updating}")
            name = request.spec["deviceClassName"]
            self._candidates[key] = [
                device
                for device in self._devices
                if _passes(f"class {name}", self._classes[name]["spec"], device)
                and _passes(where, request.spec, device)
            ]
        return self._candidates[key]

    def _allocation(self, claim: Object, picks: list[Pick]) -> Object:
        chosen = {request.name: request for request, _ in picks}.values()
        results = [
            {"request": request.name, "adminAccess": request.spec.get("adminAccess") or None}
            | dict(zip(("driver", "pool", "device"), device.id, strict=True))
            for request, device in picks
        ]
        by_class: defaultdict[str, list[str]] = defaultdict(list)
        for request in chosen:
            by_class[request.spec["deviceClassName"]].append(request.name)
        of_classes = [
            {"source": "FromClass", "requests": names, **config}
            for name, names in by_class.items()
            for config in self._classes[name]["spec"].get("config", ())
        ]
        of_claim = [
            {"source": "FromClaim", **config}
            for config in claim["spec"]["devices"].get("config", ())
            if "requests" not in config or any(_concerns(config, request) for request in chosen)
        ]
        devices = {"results": results, "config": of_classes + of_claim}
        return {"devices": devices, "nodeSelector": _node_selector([device.slice for _, device in picks])}


def _reaches(slice_spec: Object, node: Object) -> bool:
    if "nodeSelector" in slice_spec:
        return any(placement.term_matches(term, node) for term in slice_spec["nodeSelector"]["nodeSelectorTerms"])
    return bool(slice_spec.get("allNodes")) or slice_spec.get("nodeName") == meta.name(node)


def _passes(where: str, holder: Object, device: Device) -> bool:
    from fakecp.cel import devices, values

    for index, selector in enumerate(holder.get("selectors", ())):
        try:
            if not devices.matches(selector["cel"]["expression"], device.id[0], device.spec):
                return False
        except (values.EvalError, values.CostLimitExceeded) as error:
            raise SchedulingError(f"{where}: selector #{index}: CEL runtime error: {error}") from None
    return True


def _concerns(rule: Object, request: Request) -> bool:
    return "requests" not in rule or not {request.name, request.name.partition("/")[0]}.isdisjoint(rule["requests"])


def _holds(constraint: Object, picks: list[Pick]) -> bool:
    domain, _, name = constraint["matchAttribute"].partition("/")

    def value(device: Device) -> object:
        attributes = device.spec.get("attributes", {})
        return attributes.get(f"{domain}/{name}") or (attributes.get(name) if domain == device.id[0] else None)

    found = [value(device) for request, device in picks if _concerns(constraint, request)]
    return all(each is not None and each == found[0] for each in found)


def _node_selector(slices: Sequence[Object]) -> Object | None:
    if name := next((each["nodeName"] for each in slices if "nodeName" in each), None):
        return {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [name]}]}]}
    joined: defaultdict[str, list[Object]] = defaultdict(list)
    for term in (each["nodeSelector"]["nodeSelectorTerms"][0] for each in slices if "nodeSelector" in each):
        for part, requirements in term.items():
            joined[part] += [each for each in requirements if each not in joined[part]]
    return {"nodeSelectorTerms": [dict(joined)]} if joined else None
