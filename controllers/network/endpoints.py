"""The Endpoints of a Service that has a selector."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ENDPOINTS, SERVICES
from fakecp.controllers.core import reconciling
from fakecp.controllers.network import backends
from fakecp.domain import pods
from fakecp.sdk.controller import Watch

MANAGED_BY = {"endpoints.kubernetes.io/managed-by": "endpoint-controller"}
OVER_CAPACITY = "endpoints.kubernetes.io/over-capacity"
MAX_ADDRESSES = 1000


def subsets(service: Object, members: list[Object]) -> list[Object]:
    """Ports that the same pods offer share a subset."""
    spec = service["spec"]
    offering: dict[tuple[tuple[str, object], ...], list[int]] = {}
    for index, pod in enumerate(members):
        for port in backends.ports_of(service, pod) if "ports" in spec else [{}]:
            offering.setdefault(tuple(port.items()), []).append(index)
    packed: dict[tuple[int, ...], Object] = {}
    for port_fields, indexes in offering.items():
        subset = packed.setdefault(tuple(indexes), {})
        if port_fields:
            subset.setdefault("ports", []).append(dict(port_fields))
    for shared, subset in packed.items():
        for pod in (members[index] for index in shared):
            side = "addresses" if pods.is_ready(pod) or spec.get("publishNotReadyAddresses") else "notReadyAddresses"
            subset.setdefault(side, []).append({"ip": backends.address_of(pod), **backends.identity_of(service, pod)})
    return list(packed.values())


class EndpointsWriter(backends.ServiceFollower):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(ENDPOINTS, lambda old, new: [meta.key(old)] if old and not new else [])

    async def reconcile(self, key: ObjectKey) -> None:
        """The server itself deletes the Endpoints of a deleted Service."""
        service = self.client.find(SERVICES, key)
        if service is None or backends.selector_of(service) is None:
            return
        patient = service["spec"].get("publishNotReadyAddresses")
        members = [pod for pod in self.backends(service) if patient or not meta.is_deleting(pod)]
        kept = sorted(members, key=lambda pod: not pods.is_ready(pod))[:MAX_ADDRESSES]
        wanted = subsets(service, sorted(kept, key=backends.address_of))
        labels = backends.inherited_labels(service) | MANAGED_BY
        existing = self.client.find(ENDPOINTS, key)
        truncated = len(members) > MAX_ADDRESSES
        current = existing or {"metadata": {"namespace": key.namespace, "name": key.name}}
        annotations = meta.annotations(current) | {backends.TRIGGER_TIME: backends.trigger_time(service, members)}
        state = (current.get("subsets", []), meta.labels(current), OVER_CAPACITY in annotations)
        if existing and state == (wanted, labels, truncated):
            return
        meta.put(annotations, OVER_CAPACITY, truncated and "truncated")
        endpoints = meta.with_metadata(current, labels=labels, annotations=annotations) | {"subsets": wanted}
        with backends.unless_terminating():
            await (self.client.update if existing else self.client.create)(ENDPOINTS, endpoints)
        await reconciling.pace(len(members))
