"""The scale subresource of every kind that has one: an autoscaling/v1 Scale that stands for one field."""

import contextlib
import dataclasses
from typing import Any, NamedTuple

from fakecp.api import field, labels, meta, names
from fakecp.api.errors import BadRequest, Conflict, InternalError, Invalid, StatusError
from fakecp.api.meta import Object
from fakecp.kinds import metadata as metadata_rules
from fakecp.kinds import strategy
from fakecp.registry import bodies, options, patching, stored, writing
from fakecp.registry.managed import entries, ownership
from fakecp.registry.managed.ownership import Ownership
from fakecp.registry.request import Reply, Request, Single
from fakecp.registry.served import Served
from fakecp.schema import decode, patches
from fakecp.schema.ownership import field_sets
from fakecp.sdk.admission import Operation
from fakecp.sdk.protocols import PatchType

COLUMNS = [
    ("Name", "string", "", 0),
    ("Desired", "integer", "", 0),
    ("Available", "integer", "", 0),
    ("Age", "string", "", 0),
]
_NAMES = {"kind": "Scale", "apiVersion": "autoscaling/v1"}
_REPLICAS = field_sets.of(field_sets.named("spec.replicas"))
_UNSET = -(2**31)
"""What a patch finds as the replicas of a custom object that has none."""
_SHOWN = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")


class Paths(NamedTuple):
    wanted: str = "spec.replicas"
    current: str = "status.replicas"
    selector: str = "spec.selector"


class Scaling(stored.Stored):
    async def get(self, request: Request) -> Reply:
        parent, paths = (await self.require(request)).object, _paths(request.served)
        if _read(parent, paths.wanted) is None:
            raise InternalError.of(f'the spec replicas field ".{paths.wanted}" does not exist')
        return Single(_scale(request.served, parent))

    async def update(self, request: Request) -> Reply:
        options.check_write(request)
        bodies.check_name(request, bodies.subresource_body(request))
        return await self._write(request)

    async def patch(self, request: Request) -> Reply:
        options.check_write(request)
        return await self._write(request)

    async def _write(self, request: Request) -> Single:
        while True:
            current = await self.require(request)
            old = _with_owners(request.served, current.object)
            admission = request.for_admission(Operation.UPDATE, self._proposal(request, old), old)
            await self.backend.admission.mutate(admission)
            _validate(request, admission.object, old)
            parent = _resized(request.served, current.object, admission.object)
            self.check_update(dataclasses.replace(request, subresource=""), parent, current.object)
            # Validating admission sees the Scale of what is about to be stored, and nothing else that was sent.
            admission.object, admission.old = (_scale(request.served, each) for each in (parent, current.object))
            await self.backend.admission.validate(admission)
            with contextlib.suppress(writing.Overtaken):
                return Single(_scale(request.served, (await self.commit(request, parent, current)).object))

    def _proposal(self, request: Request, old: Object) -> Object:
        kind, now = bodies.subresource_kind(request), self.backend.clock.timestamp()
        owners = Ownership(kind.shape.node, decode.empty(kind.shape.node) | _NAMES, "scale", lambda fields: fields)
        if request.patch_type is PatchType.APPLY:
            if request.served.definition and not entries.of(old):
                raise _unconvertible("live", _NAMES, "failed to create manager for existing fields: ")
            new = patching.applied(request, kind, owners, old, now)
            if request.served.definition and _changes_values(request.body, new, old):
                raise _unconvertible("new", request.body)
        else:
            new = patching.patched(request, kind, old) if request.patch_type else bodies.subresource_body(request)
            owners.record_update(old, new, options.manager(request), now)
        bodies.place_in_namespace(request, new)
        bodies.check_name(request, new)
        return new


def _unconvertible(which: str, scale: Object, prefix: str = "") -> StatusError:
    """Upstream hands a Scale that an apply has made to the converter of the CRD, so such an apply cannot scale."""
    problem = f"request to convert CR to an invalid group/version: {_NAMES['apiVersion']}"
    subject = f"{which} object ({ownership.describe(scale)})"
    return StatusError(f"{prefix}failed to convert {subject} to proper version: {problem}")


def _changes_values(applied: Object, new: Object, old: Object) -> bool:
    is_zero_stated = meta.dig(applied, "spec", "replicas") == 0  # A Scale leaves a zero out.
    return is_zero_stated or meta.with_metadata(new, managedFields=None) != meta.with_metadata(old, managedFields=None)


def cells(scale: Object, now: float) -> list[Any]:
    return [meta.name(scale), scale["spec"].get("replicas", 0), scale["status"]["replicas"], strategy.age(scale, now)]


def _paths(served: Served) -> Paths:
    if served.definition is None:
        return Paths()
    version = next(v for v in served.definition["spec"]["versions"] if v["name"] == served.resource.version)
    given = version["subresources"]["scale"]
    return Paths(*(given.get(f"{name}Path", "")[1:] for name in ("specReplicas", "statusReplicas", "labelSelector")))


def _read(obj: Object, path: str) -> Any:
    return meta.dig(obj, *path.split("."))


def _scale(served: Served, parent: Object) -> Object:
    paths = _paths(served)
    selector, wanted = _read(parent, paths.selector), _read(parent, paths.wanted)
    if isinstance(selector, dict):
        is_plain = served.resource.kind == "ReplicationController"
        selector = labels.to_text({"matchLabels": selector} if is_plain else selector)
    status = {"replicas": _read(parent, paths.current) or 0} | ({"selector": selector} if selector else {})
    metadata = {name: parent["metadata"][name] for name in _SHOWN if name in parent["metadata"]}
    return _NAMES | {"metadata": metadata, "spec": {"replicas": wanted} if wanted else {}, "status": status}


def _with_owners(served: Served, parent: Object) -> Object:
    """The Scale, in which whoever owns the parent's field owns `spec.replicas`."""
    scale, path = _scale(served, parent), field_sets.named(_paths(served).wanted)
    owners = [
        entry | {"apiVersion": _NAMES["apiVersion"], "fieldsV1": _REPLICAS}
        for entry in entries.of(parent).values()
        if field_sets.has(entry["fieldsV1"], path)
    ]
    if _read(parent, _paths(served).wanted) is None:
        scale["spec"] = {"replicas": _UNSET}
    return meta.with_metadata(scale, managedFields=owners or None)


def _validate(request: Request, scale: Object, old: Object) -> None:
    if meta.uid(scale) not in ("", meta.uid(old)):
        if request.verb == "update":
            raise writing.uid_mismatch(request, meta.uid(scale), meta.uid(old))
        mismatch = f"UID in precondition: {meta.uid(scale)}, UID in object meta: {meta.uid(old)}"
        target = dataclasses.replace(request.resource, plural=f"{request.resource.plural}/scale")
        raise Conflict.of(target, request.name, f"Precondition failed: {mismatch}")
    problems = list(metadata_rules.validate(scale, names.dns_subdomain))
    problems += field.non_negative("spec.replicas", scale["spec"].get("replicas"))
    if problems and request.served.definition is None:
        raise Invalid.of("autoscaling", "Scale", request.name, problems)
    if scale["spec"].get("replicas") == _UNSET:
        raise BadRequest(f'the spec replicas field ".{_paths(request.served).wanted}" cannot be empty')


def _resized(served: Served, parent: Object, scale: Object) -> Object:
    path = _paths(served).wanted
    change: Any = scale["spec"].get("replicas", 0)
    for name in reversed(path.split(".")):
        change = {name: change}
    resized, _ = bodies.normalized(served, patches.merge(parent, change))
    if version := scale["metadata"].get("resourceVersion"):
        resized["metadata"]["resourceVersion"] = version
    _hand_over(served, parent, scale, resized)
    return resized


def _hand_over(served: Served, parent: Object, scale: Object, resized: Object) -> None:
    """Whoever owns the Scale's replicas now owns the parent's field, and nobody else.

    An updater is known by its version, which is another in the Scale. So even one who owned the field before gets it
    back in a second entry, without a time, as upstream.
    """
    scaled = field_sets.of(field_sets.named(_paths(served).wanted))
    before, version = entries.of(parent), served.resource.api_version
    after = entries.release(before, scaled)
    for who, entry in entries.of(scale).items():
        if who in before or field_sets.intersection(entry["fieldsV1"], _REPLICAS):
            after[who] = before.get(who) or entries.make(who[0], who[1], version, who[3], None, scaled)
    entries.attach(resized, after)
