"""The controllers that tell where a Service's pods are."""

from fakecp.controllers.core import upstream

CONTROLLERS = (
    upstream(
        "endpoints-controller", "network.endpoints:EndpointsWriter", account="endpoint-controller", alias="endpoint"
    ),
    upstream(
        "endpointslice-controller",
        "network.slices:SliceWriter",
        alias="endpointslice",
        component="endpoint-slice-controller",
    ),
    upstream(
        "endpointslice-mirroring-controller",
        "network.mirroring:SliceMirror",
        account="endpointslicemirroring-controller",
        alias="endpointslicemirroring",
    ),
)
