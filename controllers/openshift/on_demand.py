"""Controllers that every OpenShift preset has, but that most clusters never need. Each is imported at its first job."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import (
    CONFIG_MAPS,
    CRDS,
    MUTATING_WEBHOOKS,
    SERVICES,
    VALIDATING_WEBHOOKS,
    Resource,
)
from fakecp.openshift import API_SERVICES, FEATURE_GATES, TRUST_LABEL, olm
from fakecp.sdk import modules
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

SERVICE_CA_PREFIXES = ("service.beta.openshift.io/", "service.alpha.openshift.io/")


class OnDemand(Controller[Any]):
    """Stands in for the controller `target` until an object calls for it."""

    target: ClassVar[str]
    triggers: ClassVar[Mapping[Resource, Callable[[Object], bool]]]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._real: Controller[Any] | None = None

    def watches(self) -> list[Watch[Any]]:
        def waking(is_job: Callable[[Object], bool]) -> Callable[[Object | None, Object | None], list[None]]:
            return lambda old, new: [None] if self._real is None and new and is_job(new) else []

        return [Watch(resource, waking(is_job)) for resource, is_job in self.triggers.items()]

    async def reconcile(self, key: Any) -> Requeue | None:
        if self._real is None:
            real: Controller[Any] = modules.resolve(self.target)(self.context)
            self._real = real
            for watch in real.watches():
                self.context.worker.watch(watch)
        return None if key is None else await self._real.reconcile(key)


def _asks_service_ca(obj: Object) -> bool:
    return any(key.startswith(SERVICE_CA_PREFIXES) for key in meta.annotations(obj))


class ServiceCA(OnDemand):
    target = f"{__package__}.service_ca.controller:ServiceCA"
    triggers = dict.fromkeys(
        (SERVICES, CONFIG_MAPS, CRDS, API_SERVICES, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS), _asks_service_ca
    )


class TrustedBundle(OnDemand):
    target = f"{__package__}.trusted_bundle:TrustedBundle"
    triggers = {CONFIG_MAPS: lambda config_map: TRUST_LABEL in meta.labels(config_map)}


def _needs_gates(gate: Object) -> bool:
    """The status is without any in a FeatureGate that was just made, or that an older data file holds."""
    return bool(gate["spec"]) or "enabled" not in str(gate.get("status"))


class FeatureGateStatus(OnDemand):
    target = f"{__package__}.feature_gates:FeatureGateStatus"
    triggers = {FEATURE_GATES: _needs_gates}


class OperatorInstaller(OnDemand):
    target = f"{__package__}.olm.controller:Installer"
    triggers = dict.fromkeys((olm.CSVS, olm.OPERATOR_GROUPS), bool)
