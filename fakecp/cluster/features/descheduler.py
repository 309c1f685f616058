from collections.abc import Iterable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from fakecp.api import meta
from fakecp.api.errors import BadRequest, NotFound
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import PODS
from fakecp.cluster import bootstrap
from fakecp.cluster.feature import Feature
from fakecp.controllers.descheduler_operator import MONITORING_LABEL, NAMESPACE, POLICY_NAMESPACE, rbac
from fakecp.server import control


class Descheduler(Feature):
    """What installing the descheduler operator leaves in a cluster, and the way to its operand's metrics."""

    async def populate(self) -> None:
        if self.plane.preset.openshift:
            homes = ({"name": NAMESPACE, "labels": {MONITORING_LABEL: "true"}}, {"name": POLICY_NAMESPACE})
            await bootstrap.apply(self.plane, [{"apiVersion": "v1", "kind": "Namespace", "metadata": m} for m in homes])
            bootstrap.plant(self.plane, rbac.installation())

    def routes(self) -> Iterable[BaseRoute]:
        return [Route(f"{control.PREFIX}/namespaces/{{namespace}}/pods/{{name}}/metrics", self._metrics)]

    async def _metrics(self, request: Request) -> Response:
        from fakecp.controllers.descheduler.metrics import CONTENT_TYPE
        from fakecp.controllers.descheduler.operand import Operand

        key = ObjectKey(**request.path_params)
        if (pod := self.plane.client.find(PODS, key)) is None:
            raise NotFound.of(PODS, key.name)
        for worker in self.plane.manager.workers:
            operand = worker.controller
            if (
                isinstance(operand, Operand)
                and operand.host.pod_uid == meta.uid(pod)
                and not operand.options.disable_metrics
            ):
                return Response(operand.metrics.text(), media_type=CONTENT_TYPE)
        raise BadRequest(f"pod {key} runs no descheduler that serves metrics")
