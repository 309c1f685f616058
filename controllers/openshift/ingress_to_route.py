import base64
import contextlib
from collections.abc import Iterable, Iterator

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ROUTES, SECRETS, SERVICES, Resource
from fakecp.sdk.cache import by_owner
from fakecp.sdk.controller import Controller, Watch, its_controller, itself

INGRESSES = Resource("networking.k8s.io", "v1", "ingresses", "Ingress")
INGRESS_CLASSES = Resource("networking.k8s.io", "v1", "ingressclasses", "IngressClass", namespaced=False)
CONTROLLER = "openshift.io/ingress-to-route"
TERMINATION = "route.openshift.io/termination"
DESTINATION_CA = "route.openshift.io/destination-ca-certificate-secret"
RECONCILE_LABELS = "route.openshift.io/reconcile-labels"


class _Incomplete(Exception):
    """A path gets no Route, for this reason."""


class IngressToRoute(Controller[ObjectKey]):
    """Keep a Route for each host and path of an Ingress that has no class, or one of OpenShift's."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(INGRESSES, itself)
        yield Watch(ROUTES, its_controller(INGRESSES.kind))
        for resource in (SERVICES, SECRETS, INGRESS_CLASSES):
            yield Watch(
                resource, lambda old, new: map(meta.key, self.client.list(INGRESSES, meta.namespace(old or new or {})))
            )

    async def reconcile(self, key: ObjectKey) -> None:
        ingress = self.client.find(INGRESSES, key)
        if ingress is None or meta.is_deleting(ingress) or not self._is_ours(ingress):
            return
        stale, kept, gaps = list(self.client.indexed(ROUTES, by_owner, meta.uid(ingress))), [], list[str]()
        for spec in self._specs(ingress, gaps):
            existing = next((route for route in stale if _address(route["spec"]) == _address(spec)), None)
            if existing is None:
                await self._create(ingress, spec)
                continue
            stale.remove(existing)
            kept.append(existing)
            if (wanted := _updated(existing, ingress, spec)) != existing:
                await self.client.update(ROUTES, wanted)
        for route in stale:
            await self.client.delete(ROUTES, meta.key(route), uid=meta.uid(route))
        shown = {entry.get("hostname", "") for entry in ingress["status"]["loadBalancer"].get("ingress", ())}
        if (routers := shown - _routers(stale) | _routers(kept)) != shown:
            status = {"loadBalancer": {"ingress": [{"hostname": name} for name in sorted(routers)]}}
            await self.client.update(INGRESSES, ingress | {"status": status}, "status")
        if gaps:
            message = f"Incomplete ingress to route rules detected: {'; '.join(gaps)}"
            await self.events.normal(ingress, "IncompleteIngressToRouteRules", message)

    def _is_ours(self, ingress: Object) -> bool:
        name = meta.annotations(ingress).get("kubernetes.io/ingress.class", ingress["spec"].get("ingressClassName"))
        found = None if name is None else self.client.find(INGRESS_CLASSES, ObjectKey("", name))
        return name is None or meta.dig(found, "spec", "controller") == CONTROLLER

    async def _create(self, ingress: Object, spec: Object) -> None:
        metadata = {
            "namespace": meta.namespace(ingress),
            "name": self.context.environment.entropy.name(f"{meta.name(ingress)}-"),
            "labels": meta.labels(ingress),
            "annotations": meta.annotations(ingress),
            "ownerReferences": [meta.owner_reference(ingress, controller=False) | {"controller": True}],
        }
        route = {"apiVersion": ROUTES.api_version, "kind": ROUTES.kind, "metadata": metadata, "spec": spec}
        await self.client.create(ROUTES, route)

    def _specs(self, ingress: Object, gaps: list[str]) -> Iterator[Object]:
        for i, rule in enumerate(ingress["spec"].get("rules", ())):
            if missing := next((name for name in ("http", "host") if name not in rule), None):
                gaps.append(f"Missing {missing} field in rule at index {i}")
                continue
            for j, path in enumerate(rule["http"]["paths"]):
                try:
                    yield self._spec(ingress, rule["host"], path)
                except _Incomplete as why:
                    gaps.append(f"{why} at index {i}, path index {j}")

    def _spec(self, ingress: Object, host: str, path: Object) -> Object:
        backend = path["backend"].get("service")
        if backend is None:
            raise _Incomplete("Missing backend service field in rule")
        if path.get("pathType") == "Exact":
            raise _Incomplete("Unsupported exact path type in rule")
        spec = {
            "host": host.replace("*", "wildcard", 1),
            "path": path.get("path"),
            "to": {"kind": "Service", "name": backend["name"]},
            "port": self._port(ObjectKey(meta.namespace(ingress), backend["name"]), backend["port"]),
            "tls": self._tls(ingress, host),
            "wildcardPolicy": "Subdomain" if host.startswith("*.") else "None",
        }
        return {name: value for name, value in spec.items() if value}

    def _port(self, key: ObjectKey, asked: Object) -> Object | None:
        service = self.client.find(SERVICES, key)
        if service is None:
            raise _Incomplete(f"Backend service {quote(key.name)} not found")
        for port in service["spec"].get("ports", ()):
            if port.get("name") == asked["name"] if "name" in asked else port["port"] == asked.get("number"):
                return {"targetPort": port["name"]} if "name" in port else None
        raise _Incomplete(f"No valid target port for backend service {quote(key.name)}")

    def _tls(self, ingress: Object, host: str) -> Object | None:
        entries, asked = ingress["spec"].get("tls", ()), meta.annotations(ingress).get(TERMINATION)
        own = {}
        if entry := next((each for each in entries if host in each.get("hosts", ())), None):
            data = self._secret(ingress, entry.get("secretName", ""), "kubernetes.io/tls")
            if not data.keys() >= {"tls.crt", "tls.key"}:
                raise _Incomplete(f"Invalid or missing TLS secret for rule host {quote(host)}")
            own = {"certificate": data["tls.crt"], "key": data["tls.key"]}
        if asked not in ("edge", "reencrypt", "passthrough") and not own and {} not in entries:
            return None
        tls = {"termination": asked if asked in ("reencrypt", "passthrough") else "edge"}
        if asked == "reencrypt":
            name = meta.annotations(ingress).get(DESTINATION_CA, "")
            own["destinationCACertificate"] = self._secret(ingress, name, "kubernetes.io/tls", "Opaque").get(
                "tls.crt", ""
            )
        given = {name: text for name, text in own.items() if text and asked != "passthrough"}
        return tls | given | {"insecureEdgeTerminationPolicy": "Redirect"}

    def _secret(self, ingress: Object, name: str, *types: str) -> dict[str, str]:
        secret = self.client.find(SECRETS, ObjectKey(meta.namespace(ingress), name))
        data = secret.get("data", {}) if secret and secret["type"] in types else {}
        return {key: base64.b64decode(value).decode(errors="replace") for key, value in data.items()}


def _address(spec: Object) -> tuple[str, str]:
    return spec.get("host", ""), spec.get("path", "")


def _updated(route: Object, ingress: Object, spec: Object) -> Object:
    """A Route keeps the few settings that an Ingress cannot express."""
    spec, annotations = meta.clone(spec), meta.annotations(ingress)
    meta.carry_over(route["spec"]["to"], spec["to"], "weight")
    with contextlib.suppress(KeyError):
        is_unmanaged = spec["tls"]["termination"] == "reencrypt" and DESTINATION_CA not in annotations
        unmanaged = ["destinationCACertificate"] if is_unmanaged else []
        meta.carry_over(route["spec"]["tls"], spec["tls"], "insecureEdgeTerminationPolicy", *unmanaged)
        if spec["tls"]["termination"] != "passthrough":
            meta.carry_over(route["spec"]["tls"], spec["tls"], "caCertificate")
    follows = annotations.get(RECONCILE_LABELS, "").strip() in ("1", "t", "T", "true", "True", "TRUE")
    labels = meta.labels(ingress if follows else route)
    return meta.with_metadata(route, annotations=annotations or None, labels=labels or None) | {"spec": spec}


def _routers(routes: list[Object]) -> set[str]:
    """The host names of those that have admitted one of the routes."""
    return {
        entry.get("routerCanonicalHostname", "")
        for route in routes
        for entry in meta.dig(route, "status", "ingress") or ()
        if any((c.get("type"), c.get("status")) == ("Admitted", "True") for c in entry.get("conditions", ()))
    }
