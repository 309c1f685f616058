import contextlib
import dataclasses

from fakecp.api import conditions, errors, meta, users
from fakecp.api.conditions import Condition
from fakecp.api.errors import BadRequest, Conflict, Forbidden, StatusError, TooManyRequests
from fakecp.api.meta import Object
from fakecp.api.resources import POD_DISRUPTION_BUDGETS
from fakecp.domain import budgets, pods
from fakecp.registry import bodies, deleting, options, stored
from fakecp.registry.options import DeleteOptions
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Reply, Request, Single
from fakecp.registry.writing import Overtaken
from fakecp.sdk.admission import Operation

DISRUPTED: Condition = {
    "type": "DisruptionTarget",
    "status": "True",
    "reason": "EvictionByEvictionAPI",
    "message": "Eviction API: evicting",
    "lastProbeTime": None,
}
MAX_DISRUPTED_PODS = 2000
IN_MESSAGES = dataclasses.replace(POD_DISRUPTION_BUDGETS, plural="poddisruptionbudget")


class Eviction(stored.Stored):
    """Delete a pod, if its disruption budget can spare it."""

    async def create(self, request: Request) -> Reply:
        options.check_write(request)
        if meta.dig(request.body, "apiVersion") == "policy/v1beta1":
            request.body = request.body | {"apiVersion": "policy/v1"}
        admission = request.for_admission(Operation.CREATE, bodies.subresource_body(request), {})
        await self.backend.admission.mutate(admission)
        if meta.name(admission.object) != request.name:
            raise BadRequest("name in URL does not match name in Eviction object")
        how = _with_dry_run(request, admission.object.get("deleteOptions", {}))
        await self.backend.admission.validate(admission)
        if "dryRun" in how:
            request = dataclasses.replace(request, query={"dryRun": "All"})
        pod = (await self.require(request)).object
        try:
            await self._charge_budget(request, pod)
        except TooManyRequests as error:
            cause = (error.details or {})["causes"][0]["message"]
            self._record(request, "refused", pod, f"{request.user.name} could not evict it: {cause}")
            raise
        await self._mark_and_remove(request, how)
        self._record(request, "evicted", pod, f"{request.user.name} evicted it through the Eviction API.")
        return Single(errors.status(status="Success", code=201), 201)

    async def _charge_budget(self, request: Request, pod: Object) -> None:
        served = self.backend.catalog.lookup(POD_DISRUPTION_BUDGETS)
        assert served is not None
        while budget := self._budget_to_charge(pod):
            _require_room(budget)
            if request.dry_run:
                return
            body = budget | {"status": _charged(budget["status"], request.name, self.backend.clock.timestamp())}
            write = Request(users.API_SERVER, "update", served, *meta.key(budget), "status", body=body)
            write.user_agent, write.epoch = "kube-apiserver", request.epoch
            try:
                await stored.Stored(self.backend).update(write)
                return
            except Conflict:
                if request.epoch != self.backend.store.epoch:
                    raise

    def _budget_to_charge(self, pod: Object) -> Object | None:
        if not pods.is_active(pod) or pods.phase(pod) == "Pending":
            return None
        nearby = StoreReader(self.backend.store).list(POD_DISRUPTION_BUDGETS, meta.namespace(pod))
        covering = [budget for budget in nearby if budgets.covers(budget, pod)]
        if len(covering) > 1:
            unsupported = "which the eviction subresource does not support"
            raise StatusError(f"This pod has more than one PodDisruptionBudget, {unsupported}.")
        return covering[0] if covering and (pods.is_ready(pod) or not _lets_unready_go(covering[0])) else None

    async def _mark_and_remove(self, request: Request, how: Object) -> None:
        """Upstream checks the options last, so an eviction with bad ones leaves the pod marked."""
        wanted = how.get("preconditions", {})
        preconditions = DeleteOptions(uid=wanted.get("uid"), resource_version=wanted.get("resourceVersion"))
        while True:
            current = await self.require(request)
            pod = current.object
            deleting.check_preconditions(request, pod, preconditions)
            marked = conditions.updated(conditions.of(pod), DISRUPTED, self.backend.clock.timestamp())
            with contextlib.suppress(Overtaken):
                await self.commit(request, pod | {"status": pod["status"] | {"conditions": marked}}, current)
                await self.remove_admitted(request, await self.require(request), options.delete_options(how))
                return

    def _record(self, request: Request, action: str, pod: Object, summary: str) -> None:
        if not request.dry_run:
            self.backend.journal.record("eviction-api", action, pod, summary, user=request.user.name)


def _with_dry_run(request: Request, how: Object) -> Object:
    if not request.dry_run:
        return how
    if how.get("dryRun", ["All"]) != ["All"]:
        raise StatusError(f"Non-matching dry-run options in request and content: [All] and [{' '.join(how['dryRun'])}]")
    return how | {"dryRun": ["All"]}


def _lets_unready_go(budget: Object) -> bool:
    status, always = budget["status"], budget["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow"
    return always or bool(status["currentHealthy"] >= status["desiredHealthy"] > 0)


def _require_room(budget: Object) -> None:
    name, status = meta.name(budget), budget["status"]
    if status.get("observedGeneration", 0) < budget["metadata"].get("generation", 0):
        raise _violation(f"The disruption budget {name} is still being processed by the server.", retryAfterSeconds=10)
    if status["disruptionsAllowed"] < 0:
        raise Forbidden.of(IN_MESSAGES, name, "pdb disruptions allowed is negative")
    if len(status.get("disruptedPods", ())) > MAX_DISRUPTED_PODS:
        why = "DisruptedPods map too big - too many evictions not confirmed by PDB controller"
        raise Forbidden.of(IN_MESSAGES, name, why)
    if status["disruptionsAllowed"] == 0:
        needs = f"needs {status['desiredHealthy']} healthy pods and has {status['currentHealthy']} currently"
        raise _violation(f"The disruption budget {name} {needs}")


def _violation(cause: str, **details: int) -> TooManyRequests:
    message = "Cannot evict pod as it would violate the pod's disruption budget."
    return TooManyRequests(message, {"causes": [{"reason": "DisruptionBudget", "message": cause}], **details})


def _charged(status: Object, pod: str, now: str) -> Object:
    left = status["disruptionsAllowed"] - 1
    status = status | {"disruptionsAllowed": left, "disruptedPods": status.get("disruptedPods", {}) | {pod: now}}
    return status if left else budgets.with_condition(status, now)


HANDLER = Eviction
