from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.registry.stored import Stored

_SINCE = "lastPhaseTransitionTime"


class PersistentVolumes(Stored):
    """The server notes when the phase changed, unless the writer did."""

    def prepare_create(self, request: Request, obj: Object) -> None:
        super().prepare_create(request, obj)
        obj["status"] = {"phase": "Pending", _SINCE: self.backend.clock.timestamp()}

    def prepare_update(self, request: Request, new: Object, old: Object) -> None:
        status, before = new["status"], old["status"]
        if status["phase"] == before["phase"]:
            new["status"] = {name: before[name] for name in (_SINCE,) if name in before} | status
        elif status.get(_SINCE) in (None, before.get(_SINCE)):
            status[_SINCE] = self.backend.clock.timestamp()
        super().prepare_update(request, new, old)


HANDLER = PersistentVolumes
