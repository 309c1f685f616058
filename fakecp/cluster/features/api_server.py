from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import CONFIG_MAPS, ENDPOINT_SLICES, ENDPOINTS, Resource
from fakecp.cluster import bootstrap
from fakecp.cluster.feature import Feature
from fakecp.controllers import volumes

ADDRESS, PORT = "192.0.2.1", 6443
"""Where the `kubernetes` Service says that the server is. Endpoints may not name the loopback address."""


def _object(resource: Resource, metadata: Object, **fields: object) -> Object:
    return {"kind": resource.kind, "apiVersion": resource.api_version, "metadata": metadata, **fields}


def _own_endpoints() -> list[Object]:
    named, ports = {"name": "kubernetes", "namespace": "default"}, [{"name": "https", "port": PORT, "protocol": "TCP"}]
    return [
        _object(
            ENDPOINTS,
            named | {"labels": {"endpointslice.kubernetes.io/skip-mirror": "true"}},
            subsets=[{"addresses": [{"ip": ADDRESS}], "ports": ports}],
        ),
        _object(
            ENDPOINT_SLICES,
            named | {"generation": 1, "labels": {"kubernetes.io/service-name": "kubernetes"}},
            addressType="IPv4",
            endpoints=[{"addresses": [ADDRESS], "conditions": {"ready": True}}],
            ports=ports,
        ),
    ]


class ApiServer(Feature):
    """What kube-apiserver does by itself, without any controller, and the class of the hosted provisioner."""

    async def populate(self) -> None:
        objects = bootstrap.upstream_objects()
        for service in (obj for obj in objects if obj["kind"] == "Service"):
            service["spec"]["ports"][0]["targetPort"] = PORT
        tracking = {"name": "kube-apiserver-legacy-service-account-token-tracking", "namespace": "kube-system"}
        objects += [
            *_own_endpoints(),
            _object(CONFIG_MAPS, tracking, data={"since": self.plane.clock.timestamp()[:10]}),
        ]
        if volumes.PROVISIONER in self.plane.controllers:
            objects.append(meta.clone(volumes.DEFAULT_CLASS))
        bootstrap.plant(self.plane, objects)
