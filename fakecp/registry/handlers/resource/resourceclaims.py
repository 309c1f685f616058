from collections.abc import Iterable

from fakecp.api import field, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.kinds import checks
from fakecp.registry import writing
from fakecp.registry.request import Request
from fakecp.registry.stored import Stored

_LABEL = "resource.kubernetes.io/admin-access"
_REFUSAL = f"admin access to devices requires the `{_LABEL}: true` label on the containing namespace"


class DeviceClaims(Stored):
    """Only a namespace that is labelled for it may ask for, or be given, admin access to devices."""

    def prepare_create(self, request: Request, obj: Object) -> None:
        super().prepare_create(request, obj)
        # A template holds the claim's spec one level down, and is blamed under the claim's path.
        listed = checks.each("spec.devices", obj["spec"].get("spec", obj["spec"])["devices"], "requests")
        asking = [at for at, wanted in listed if meta.dig(wanted, "exactly", "adminAccess")]
        self._require_label(request, asking, request.served.strategy.validate(obj))

    def prepare_update(self, request: Request, new: Object, old: Object) -> None:
        super().prepare_update(request, new, old)
        if request.subresource and "allocation" in new["status"].keys() - old["status"].keys():
            listed = checks.each("status.allocation.devices", new["status"]["allocation"]["devices"], "results")
            others = request.served.strategy.subresources["status"].validate_update(new, old)
            self._require_label(request, [at for at, result in listed if result.get("adminAccess")], others)

    def _require_label(self, request: Request, asking: list[str], others: Iterable[field.FieldError]) -> None:
        namespace = self.backend.store.collection(NAMESPACES.name).get(ObjectKey("", request.namespace))
        if asking and not (namespace and meta.labels(namespace.object).get(_LABEL) == "true"):
            writing.refuse_invalid(request, [field.forbidden(f"{asking[0]}.adminAccess", _REFUSAL), *others])


HANDLER = DeviceClaims
