from typing import Any

from fakecp.admission.openshift.validator import on_writes
from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import ROUTES
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import Plugin


class DefaultRoute(Plugin):
    rule = on_writes(ROUTES.name)

    def mutate(self, request: AdmissionRequest) -> None:
        route = request.object
        for holder in _objects(route.get("spec"), meta.dig(route, "status", "ingress")):
            holder["wildcardPolicy"] = holder.get("wildcardPolicy") or "None"
        for backend in _objects(meta.dig(route, "spec", "to"), meta.dig(route, "spec", "alternateBackends")):
            backend["kind"] = backend.get("kind") or "Service"
            backend.setdefault("weight", 100)
        for tls in _objects(meta.dig(route, "spec", "tls")):
            if not tls.get("termination") and not tls.get("destinationCACertificate"):
                tls["termination"] = "edge"
            elif tls.get("termination") in ("Edge", "Reencrypt", "Passthrough"):
                tls["termination"] = tls["termination"].lower()


def _objects(*values: Any) -> list[Object]:
    """Whatever has the wrong type is left for the schema to refuse."""
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in flat if isinstance(item, dict)]
