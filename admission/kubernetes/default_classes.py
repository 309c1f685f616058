"""Claims and ingresses that name no class get the newest one that is marked as the default."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import STORAGE_CLASSES, Resource
from fakecp.domain import quota
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

INGRESS_CLASSES = Resource("networking.k8s.io", "v1", "ingressclasses", "IngressClass", namespaced=False)


class DefaultStorageClass(Plugin):
    rule = Rule({"persistentvolumeclaims"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        if quota.storage_class_of(request.object) is None:
            domains = ("storageclass.kubernetes.io", "storageclass.beta.kubernetes.io")
            chosen = _default_among(self.context.client.list(STORAGE_CLASSES), *domains)
            meta.put(request.object["spec"], "storageClassName", chosen)


class DefaultIngressClass(Plugin):
    rule = Rule({"ingresses.networking.k8s.io"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        ingress = request.object
        if "ingressClassName" not in ingress["spec"] and "kubernetes.io/ingress.class" not in meta.annotations(ingress):
            chosen = _default_among(self.context.client.list(INGRESS_CLASSES), "ingressclass.kubernetes.io")
            meta.put(ingress["spec"], "ingressClassName", chosen)


def _default_among(classes: Iterable[Object], *domains: str) -> str | None:
    """Of classes that were made in the same second, the first by name."""
    marked = [
        each
        for each in classes
        if any(meta.annotations(each).get(f"{domain}/is-default-class") == "true" for domain in domains)
    ]
    return meta.name(max(marked, key=lambda each: each["metadata"]["creationTimestamp"])) if marked else None
