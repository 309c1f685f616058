"""The way to the metrics of a hosted operand."""

from fakecp.api import meta
from fakecp.api.errors import BadRequest, NotFound
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import PODS
from fakecp.controllers.descheduler.metrics import CONTENT_TYPE
from fakecp.controllers.descheduler.operand import Operand
from fakecp.sdk.extension import Call, Text


async def scrape(call: Call) -> Text:
    key = ObjectKey(call.parameters["namespace"], call.parameters["name"])
    if (pod := call.host.client.find(PODS, key)) is None:
        raise NotFound.of(PODS, key.name)
    for operand in call.host.running(Operand):
        if operand.host.pod_uid == meta.uid(pod) and not operand.options.disable_metrics:
            return Text(operand.metrics.text(), CONTENT_TYPE)
    raise BadRequest(f"pod {key} runs no descheduler that serves metrics")
