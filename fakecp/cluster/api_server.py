"""What kube-apiserver is by itself: its kinds, its admission plugins and the objects that it makes."""

import functools
from collections.abc import Mapping, Sequence

from fakecp.admission import kubernetes
from fakecp.api.meta import Object
from fakecp.api.resources import CONFIG_MAPS, ENDPOINT_SLICES, ENDPOINTS, Resource
from fakecp.cluster import runtime_config
from fakecp.schema import releases
from fakecp.sdk.extension import BuiltInKinds, Extension, Seeder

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


def _is_served(obj: Object, resources: Mapping[str, list[Object]]) -> bool:
    if obj["kind"] == "APIService":
        return "/".join(filter(None, (obj["spec"].get("group"), obj["spec"]["version"]))) in resources
    return any(entry["kind"] == obj["kind"] for entry in resources.get(obj["apiVersion"], ()))


async def _seed(resources: Mapping[str, list[Object]], seeder: Seeder) -> None:
    objects = [obj for each in releases.read_table("bootstrap").values() for obj in each if _is_served(obj, resources)]
    first = str(seeder.service_range[1])
    for service in (obj for obj in objects if obj["kind"] == "Service"):
        service["spec"]["ports"][0]["targetPort"] = PORT
        service["spec"] |= {"clusterIP": first, "clusterIPs": [first]}
    for address in (obj for obj in objects if obj["kind"] == "IPAddress"):
        address["metadata"]["name"] = first
    for cidr in (obj for obj in objects if obj["kind"] == "ServiceCIDR"):
        cidr["spec"]["cidrs"] = [str(seeder.service_range)]
    tracking = {"name": "kube-apiserver-legacy-service-account-token-tracking", "namespace": "kube-system"}
    since = {"since": seeder.clock.timestamp()[:10]}
    seeder.plant([*objects, *_own_endpoints(), _object(CONFIG_MAPS, tracking, data=since)])


def api_server(switches: Sequence[str] = ()) -> Extension:
    resources = runtime_config.resources(switches)
    seed = functools.partial(_seed, resources)
    return Extension("api-server", kubernetes.PLUGINS, seed=seed, kinds=[BuiltInKinds(resources)])
