from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.pod_spec import annotations
from fakecp.registry.request import Request
from fakecp.registry.stored import Stored
from fakecp.schema import releases


class Pods(Stored):
    def prepare_create(self, request: Request, obj: Object) -> None:
        super().prepare_create(request, obj)
        # Here and not in the strategy, because afterwards nothing shows that the warnings were due.
        if meta.annotations(obj):
            request.warnings += annotations.copy_app_armor_to_fields(obj)
        if releases.has("AppArmor fields are copied to annotations"):
            annotations.copy_app_armor_to_annotations(obj)


HANDLER = Pods
