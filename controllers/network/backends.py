"""The pods behind a Service, as Endpoints and EndpointSlices both see them."""

import contextlib
from collections.abc import Iterable, Iterator

from fakecp.api import conditions, labels, meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS, SERVICES
from fakecp.controllers.core import reconciling, selection
from fakecp.domain import pods
from fakecp.sdk.controller import Context, Controller, Watch

HEADLESS = "service.kubernetes.io/headless"
TRIGGER_TIME = "endpoints.kubernetes.io/last-change-trigger-time"


def selector_of(service: Object) -> labels.Selector | None:
    spec = service["spec"]
    return labels.from_map(spec["selector"]) if "selector" in spec and spec["type"] != "ExternalName" else None


def inherited_labels(service: Object) -> dict[str, str]:
    own = {key: value for key, value in meta.labels(service).items() if key != HEADLESS}
    return own | {HEADLESS: ""} if service["spec"].get("clusterIP") == "None" else own


def ports_of(service: Object, pod: Object) -> list[Object]:
    """A port whose name the pod does not know is left out."""
    found = []
    for port in service["spec"].get("ports", ()):
        target = port["targetPort"]
        if isinstance(target, str):
            running = [*pod["spec"]["containers"], *filter(pods.is_sidecar, pod["spec"].get("initContainers", ()))]
            offered = {
                (p.get("name"), p["protocol"]): p["containerPort"]
                for c in reversed(running)
                for p in c.get("ports", ())
            }
            target = offered.get((target, port["protocol"]))
        if target:
            found.append(
                {name: port[name] for name in ("name", "protocol", "appProtocol") if name in port} | {"port": target}
            )
    return found


def identity_of(service: Object, pod: Object) -> Object:
    """The fields that an address and an endpoint share."""
    spec = pod["spec"]
    identity: Object = {
        "targetRef": {"kind": "Pod", "namespace": meta.namespace(pod), "name": meta.name(pod), "uid": meta.uid(pod)}
    }
    meta.put(identity, "nodeName", spec.get("nodeName"))
    meta.put(identity, "hostname", spec.get("subdomain") == meta.name(service) and spec.get("hostname"))
    return identity


def trigger_time(service: Object, backends: Iterable[Object]) -> str:
    ready = (conditions.named(pod, "Ready") for pod in backends)
    latest: str = max([service["metadata"]["creationTimestamp"], *(c.get("lastTransitionTime") or "" for c in ready)])
    return latest


@contextlib.contextmanager
def unless_terminating() -> Iterator[None]:
    try:
        yield
    except StatusError as error:
        if not reconciling.is_namespace_terminating(error):
            raise


def address_of(pod: Object) -> str:
    """Services are IPv4 only."""
    first: str = pod["status"].get("podIP", "")
    if ":" not in first:
        return first
    return next((each["ip"] for each in pod["status"].get("podIPs", ()) if ":" not in each["ip"]), "")


def _is_backend(pod: Object) -> bool:
    return bool(address_of(pod)) and not pods.is_finished(pod)


def _visible_state(pod: Object | None) -> object:
    if pod is None or not _is_backend(pod):
        return None
    return address_of(pod), pods.is_ready(pod), meta.is_deleting(pod), meta.labels(pod)


class ServiceFollower(Controller[ObjectKey]):
    """Reconciles a Service when it changes, or one of its pods does in a way that shows."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._selectors = selection.Selectors(selector_of)

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(SERVICES, self._selectors.track)
        yield Watch(PODS, self._services_of)

    def _services_of(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        keys = self._selectors.selecting(old, new)
        return keys if keys and _visible_state(old) != _visible_state(new) else ()

    def backends(self, service: Object) -> list[Object]:
        selector = labels.from_map(service["spec"]["selector"])
        return list(filter(_is_backend, selection.selected(self.client, PODS, meta.namespace(service), selector)))
