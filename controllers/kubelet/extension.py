"""The kubelet, and the metrics API that lives off it."""

from fakecp.api.errors import NotFound, ServiceUnavailable
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODE_METRICS, POD_METRICS, PODS, Resource
from fakecp.api.users import AUTHENTICATED, User
from fakecp.domain import roles
from fakecp.sdk.controller import ControllerEntry
from fakecp.sdk.extension import BuiltInKinds, Call, Extension, Route, Seeder
from fakecp.sdk.plugin import PluginEntry

NAME = "kubelet"
METRICS_READER = "system:aggregated-metrics-reader"


async def _bind_nodes(seeder: Seeder) -> None:
    await seeder.apply([roles.cluster_role_binding("fakecp:nodes", "system:node", roles.group("system:nodes"))])


async def _runtime(call: Call) -> Object:
    key = ObjectKey(call.parameters["namespace"], call.parameters["name"])
    if (pod := call.host.client.find(PODS, key)) is None:
        raise NotFound.of(PODS, key.name)
    if call.host.node_agent is None:
        raise ServiceUnavailable("no kubelet runs in this cluster: see --controllers")
    return call.host.node_agent.runtime(pod)


def _metrics_entry(resource: Resource) -> Object:
    quantities = [[name, "string", "quantity", 0] for name in ("cpu", "memory")]
    return {
        "name": resource.plural,
        "singularName": "",
        "namespaced": resource.namespaced,
        "kind": resource.kind,
        "verbs": ["get", "list"],
        "type": f"io.k8s.metrics.pkg.apis.metrics.v1beta1.{resource.kind}",
        "columns": [["Name", "string", "name", 0], *quantities, ["Window", "string", "duration", 0]],
    }


async def _let_viewers_read_metrics(seeder: Seeder) -> None:
    """As installing metrics-server does, so that whoever may view pods may run `kubectl top`."""
    rule = {"apiGroups": [POD_METRICS.group], "resources": ["pods", "nodes"], "verbs": ["get", "list", "watch"]}
    role = roles.cluster_role(METRICS_READER, [rule])
    role["metadata"]["labels"] = {
        f"rbac.authorization.k8s.io/aggregate-to-{to}": "true" for to in ("admin", "edit", "view")
    }
    await seeder.apply([role])


KUBELET = Extension(
    NAME,
    plugins=[PluginEntry("fakecp.test/ControlAnnotations", f"{__package__}.annotation_check:ControlAnnotations")],
    controllers=[
        ControllerEntry(
            NAME,
            f"{__package__}.kubelet:Kubelet",
            User(NAME, ("system:nodes", AUTHENTICATED)),
            NAME,
            # A real one polls for claims and volumes, which it may not watch.
            shares_cache=True,
        )
    ],
    seed=_bind_nodes,
    routes=[
        Route("GET", "namespaces/{namespace}/pods/{name}/runtime", _runtime),
        Route("POST", "behaviours", f"{__package__}.behaviour_routes:add"),
        Route("GET", "behaviours", f"{__package__}.behaviour_routes:show"),
        Route("DELETE", "behaviours", f"{__package__}.behaviour_routes:clear"),
        Route("DELETE", "behaviours/{id}", f"{__package__}.behaviour_routes:remove"),
    ],
)
METRICS = Extension(
    "metrics-server",
    seed=_let_viewers_read_metrics,
    kinds=[BuiltInKinds({POD_METRICS.api_version: [_metrics_entry(NODE_METRICS), _metrics_entry(POD_METRICS)]})],
    needs=NAME,
)
