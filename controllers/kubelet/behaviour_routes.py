"""The control API's routes for behaviours."""

from fakecp.api.errors import BadRequest, NotFound, ServiceUnavailable, UsageError
from fakecp.api.meta import Object
from fakecp.controllers.kubelet.behaviours import Behaviour
from fakecp.controllers.kubelet.fleet import Fleet
from fakecp.controllers.kubelet.kubelet import Kubelet
from fakecp.files import models
from fakecp.sdk.extension import Call


async def add(call: Call) -> Object:
    fleet = _fleet(call)
    try:
        rule = fleet.behaviours.add(models.parse_json(Behaviour, call.body or b"{}"))
    except (UsageError, ValueError) as error:
        raise BadRequest(str(error)) from None
    fleet.steer_anew()
    return rule.describe()


async def show(call: Call) -> list[Object]:
    return [rule.describe() for rule in _fleet(call).behaviours.rules.values()]


async def clear(call: Call) -> None:
    _fleet(call).clear_behaviours()


async def remove(call: Call) -> Object:
    fleet, identifier = _fleet(call), call.parameters["id"]
    rule = next((each for each in fleet.behaviours.rules.values() if str(each.id) == identifier), None)
    if rule is None:
        raise NotFound(f"there is no behaviour {identifier}")
    del fleet.behaviours.rules[rule.id]
    fleet.steer_anew()
    return rule.describe()


def _fleet(call: Call) -> Fleet:
    for kubelet in call.host.running(Kubelet):
        return kubelet.fleet
    raise ServiceUnavailable("no kubelet runs in this cluster: see --controllers")
