from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.routing import BaseRoute

from fakecp.api.errors import NotFound, ServiceUnavailable
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODE_METRICS, POD_METRICS, PODS, Resource
from fakecp.cluster import bootstrap, nodes, progress
from fakecp.cluster.feature import Feature
from fakecp.controllers.kubelet.agent import Agent
from fakecp.controllers.kubelet.kubelet import Kubelet
from fakecp.server import control

if TYPE_CHECKING:
    from fakecp.cluster.plane import ControlPlane

METRICS_READER = "system:aggregated-metrics-reader"


class Kubelets(Feature):
    """The nodes, the way from the API server to their kubelet, and the metrics API that lives off it."""

    def __init__(self, plane: ControlPlane) -> None:
        super().__init__(plane)
        self._agent: Agent | None = None
        self._hosted = any(each.name == "kubelet" for each in plane.controllers)
        if self._hosted:
            plane.catalog.add_builtin(POD_METRICS.api_version, [_entry(NODE_METRICS), _entry(POD_METRICS)])

    async def populate(self) -> None:
        binding = bootstrap.cluster_role_binding("fakecp:nodes", "system:node", bootstrap.group("system:nodes"))
        roles = [binding, _metrics_reader()] if self._hosted else [binding]
        wanted = list(nodes.objects(self.plane.config, self.plane.preset))
        await bootstrap.apply(self.plane, roles)
        await bootstrap.apply(self.plane, progress.counted(wanted, "creating nodes"))

    def start(self) -> None:
        for worker in self.plane.manager.workers:
            if isinstance(worker.controller, Kubelet):
                self.plane.backend.node_agent = self._agent = Agent(worker.controller)

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("GET", "namespaces/{namespace}/pods/{name}/runtime", self._runtime)

    async def _runtime(self, request: Request) -> Object:
        key = ObjectKey(**request.path_params)
        if (pod := self.plane.client.find(PODS, key)) is None:
            raise NotFound.of(PODS, key.name)
        if self._agent is None:
            raise ServiceUnavailable("no kubelet runs in this cluster: see --controllers")
        return self._agent.runtime(pod)


def _entry(resource: Resource) -> Object:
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


def _metrics_reader() -> Object:
    """What installing metrics-server adds, so that whoever may view pods may run `kubectl top`."""
    rule = {"apiGroups": [POD_METRICS.group], "resources": ["pods", "nodes"], "verbs": ["get", "list", "watch"]}
    role = bootstrap.cluster_role(METRICS_READER, [rule])
    role["metadata"]["labels"] = {
        f"rbac.authorization.k8s.io/aggregate-to-{to}": "true" for to in ("admin", "edit", "view")
    }
    return role
