"""What a write through a route cannot come to own, because the route undoes changes to it."""

import functools
from collections.abc import Callable

from fakecp.registry.served import Served
from fakecp.schema.ownership import field_sets
from fakecp.schema.ownership.field_sets import FieldSet

Filter = Callable[[FieldSet], FieldSet]

_ONLY_STATUS: tuple[str, ...] = ("metadata", "spec")
_UNDONE = {
    ("pods", "status"): ("spec", "metadata.deletionTimestamp", "metadata.ownerReferences"),
    ("pods", "resize"): (),
    ("pods", "ephemeralcontainers"): (),
    ("deployments.apps", "status"): ("spec", "metadata.labels"),
    ("apiservices.apiregistration.k8s.io", "status"): _ONLY_STATUS,
    ("customresourcedefinitions.apiextensions.k8s.io", "status"): _ONLY_STATUS,
    ("flowschemas.flowcontrol.apiserver.k8s.io", "status"): _ONLY_STATUS,
    ("prioritylevelconfigurations.flowcontrol.apiserver.k8s.io", "status"): _ONLY_STATUS,
    ("validatingadmissionpolicies.admissionregistration.k8s.io", "status"): _ONLY_STATUS,
    ("servicecidrs.networking.k8s.io", "status"): (),
    ("volumeattachments.storage.k8s.io", "status"): _ONLY_STATUS,
    ("certificatesigningrequests.certificates.k8s.io", ""): ("spec", "status"),
    ("certificatesigningrequests.certificates.k8s.io", "status"): ("spec", "status.conditions"),
    ("certificatesigningrequests.certificates.k8s.io", "approval"): ("spec", "status.certificate"),
}


def ownable(served: Served, subresource: str) -> Filter:
    route = (served.resource.name, subresource)
    if subresource == "status":
        usual: tuple[str, ...] = ("spec",)
    else:
        usual = ("status",) if "status" in served.subresources else ()
    undone = field_sets.of(*map(field_sets.named, _UNDONE.get(route, usual)))
    return functools.partial(field_sets.without_subtrees, roots=undone)
