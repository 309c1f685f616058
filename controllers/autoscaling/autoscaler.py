"""Scale a workload by what its pods use.

Upstream makes a pass every 15 seconds. Here passes keep that distance, but one is made only if something has changed
or a window is running out.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from fakecp.api import conditions, labels, meta
from fakecp.api.conditions import Condition
from fakecp.api.errors import Conflict, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import HORIZONTAL_POD_AUTOSCALERS, POD_METRICS, PODS, Resource
from fakecp.controllers.autoscaling import proposal
from fakecp.controllers.autoscaling.damping import MESSAGES, PASS_SECONDS, History
from fakecp.controllers.autoscaling.proposal import NoMetric, Proposal, Sample
from fakecp.controllers.core import selection
from fakecp.controllers.core.reconciling import with_spec, write_status
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

ABLE, ACTIVE, LIMITED = "AbleToScale", "ScalingActive", "ScalingLimited"
CONTROLLER = "the HPA controller was"


@dataclass
class Memory:
    history: History = field(default_factory=History)
    last_pass: float = -math.inf


@dataclass
class Pass:
    hpa: Object
    history: History
    now: str
    status: Object
    again: bool = False
    """Whether the next pass may end differently even if nothing changes."""

    def note(self, name: str, state: bool, reason: str, message: str) -> None:
        condition: Condition = {"type": name, "status": str(state), "reason": reason, "message": message}
        self.status["conditions"] = conditions.updated(self.status.get("conditions", []), condition, self.now)


def by_target(hpa: Object) -> Iterable[str]:
    target = hpa["spec"]["scaleTargetRef"]
    return (f"{meta.namespace(hpa)}/{target['kind']}/{target['name']}",)


class Autoscaler(Controller[ObjectKey]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._memories: dict[ObjectKey, Memory] = {}
        self._selectors = selection.Selectors(lambda hpa: None)
        self._watched: set[Resource] = set()

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(HORIZONTAL_POD_AUTOSCALERS, self._autoscaler_changed)
        yield Watch(PODS, self._selectors.selecting)

    def _autoscaler_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        key = meta.key(new or old or {})
        if new is None:
            self._memories.pop(key, None)
            self._selectors.put(key, None)
            return [key, *self._memories]
        return () if old and old["spec"] == new["spec"] else [key]

    def _target_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        obj = new or old or {}
        name = f"{meta.namespace(obj)}/{obj['kind']}/{meta.name(obj)}"
        return map(meta.key, self.client.indexed(HORIZONTAL_POD_AUTOSCALERS, by_target, name))

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        hpa = self.client.find(HORIZONTAL_POD_AUTOSCALERS, key)
        if hpa is None:
            return None
        memory, now = self._memories.setdefault(key, Memory()), self.clock.now()
        if now < memory.last_pass + PASS_SECONDS:
            return Requeue(at=memory.last_pass + PASS_SECONDS)
        this = Pass(hpa, memory.history, self.clock.timestamp(), dict(hpa.get("status") or {}))
        await self._autoscale(this)
        await write_status(self.client, HORIZONTAL_POD_AUTOSCALERS, hpa, this.status)
        memory.last_pass = now
        # Another server's metrics change without a sign.
        return Requeue(at=now + PASS_SECONDS) if this.again or self.context.environment.foreign else None

    async def _autoscale(self, this: Pass) -> None:
        spec, target = this.hpa["spec"], this.hpa["spec"]["scaleTargetRef"]
        try:
            resource = self._resource_of(this)
            scale = await self.client.get(resource, ObjectKey(meta.namespace(this.hpa), target["name"]), "scale")
        except StatusError as error:
            await self.events.warning(this.hpa, "FailedGetScale", str(error))
            this.note(ABLE, False, "FailedGetScale", f"{CONTROLLER} unable to get the target's current scale: {error}")
            return
        this.note(ABLE, True, "SucceededGetScale", f"{CONTROLLER} able to get the target's current scale")
        current = scale["spec"].get("replicas", 0)
        this.status |= {"currentReplicas": current, "currentMetrics": None}
        desired, why = min(max(current, spec["minReplicas"]), spec["maxReplicas"]), ""
        if not current and spec["minReplicas"]:
            desired = 0
            message = "scaling is disabled since the replica count of the target is zero"
            this.note(ACTIVE, False, "ScalingDisabled", message)
        elif desired != current:
            why = "Current number of replicas " + (
                "above Spec.MaxReplicas" if desired < current else "below Spec.MinReplicas"
            )
        elif best := await self._best_proposal(this, scale, current):
            desired = self._damped(this, current, best.replicas)
            why = f"{best.name} above target" if best.replicas > current else "All metrics below target"
        else:
            return
        if desired == current or await self._rescale(this, resource, scale, desired, why):
            this.status["desiredReplicas"] = desired

    def _resource_of(self, this: Pass) -> Resource:
        target = this.hpa["spec"]["scaleTargetRef"]
        group, kind = target.get("apiVersion", "").rpartition("/")[0], target["kind"]
        resource = next((each for each in self.client.served() if (each.group, each.kind) == (group, kind)), None)
        if resource is None:
            this.again = True
            raise StatusError(f'no matches for kind "{kind}" in group "{group}"')
        if resource not in self._watched:
            self._watched.add(resource)
            self.context.worker.watch(Watch(resource, self._target_changed))
        return resource

    async def _best_proposal(self, this: Pass, scale: Object, current: int) -> Proposal | None:
        """The metric that asks for most. With a metric missing, the others can only scale up."""
        try:
            sample = await self._sample(this, scale, current)
        except NoMetric as error:
            await self.events.warning(this.hpa, "FailedComputeMetricsReplicas", str(error))
            return None
        metrics, proposals, failures = this.hpa["spec"].get("metrics", ()), [], []
        this.status["currentMetrics"] = statuses = []
        for metric in metrics:
            try:
                proposals.append(proposal.propose(metric, sample))
                statuses.append(proposals[-1].status)
            except NoMetric as error:
                failures.append((reason := f"FailedGet{metric['type']}Metric", proposal.subject(metric), error))
                statuses.append({"type": ""})
                await self.events.warning(this.hpa, reason, str(error))
        best = max(proposals, key=lambda each: each.replicas, default=None)
        if failures and (best is None or best.replicas < current):
            reason, subject, first = failures[0]
            this.note(ACTIVE, False, reason, f"the HPA was unable to compute the replica count: {first}")
            tally = f"invalid metrics ({len(failures)} invalid out of {len(metrics)})"
            message = f"{tally}, first error is: failed to get {subject} metric value: {first}"
            await self.events.warning(this.hpa, "FailedComputeMetricsReplicas", message)
            return None
        if best:
            message = f"the HPA was able to successfully calculate a replica count from {best.name}"
            this.note(ACTIVE, True, "ValidMetricFound", message)
        return best

    async def _sample(self, this: Pass, scale: Object, current: int) -> Sample:
        key, text = meta.key(this.hpa), meta.dig(scale, "status", "selector")
        try:
            selector = labels.parse(text) if text else None
        except ValueError as error:
            message = f"couldn't convert selector into a corresponding internal selector object: {error}"
            raise await self._inactive(this, "InvalidSelector", message) from None
        self._selectors.put(key, selector)
        if selector is None:
            this.note(ACTIVE, False, "InvalidSelector", "the HPA target's scale is missing a selector")
            await self.events.warning(this.hpa, "SelectorRequired", "selector is required")
            raise NoMetric("selector is required")
        members = selection.selected(self.client, PODS, key.namespace, selector)
        rivals = sorted({other for pod in members for other in self._selectors.selecting(None, pod)})
        if len(rivals) > 1:
            names = " ".join(f"{{{other.name} {other.namespace}}}" for other in rivals)
            message = f"pods by selector {text} are controlled by multiple HPAs: [{names}]"
            raise await self._inactive(this, "AmbiguousSelector", message)
        try:
            measured = await self.client.fetch_list(POD_METRICS, key.namespace, text)
        except StatusError:
            measured = ()
        sample = Sample(current, members, {meta.name(each): each for each in measured}, self.clock.now())
        this.again |= sample.is_maturing
        return sample

    async def _inactive(self, this: Pass, reason: str, message: str) -> NoMetric:
        this.note(ACTIVE, False, reason, message)
        await self.events.warning(this.hpa, reason, message)
        return NoMetric(message)

    def _damped(self, this: Pass, current: int, wanted: int) -> int:
        spec, now = this.hpa["spec"], self.clock.now()
        replicas, stabilization, limit = this.history.damp(spec, current, wanted, now)
        this.note(ABLE, True, stabilization, MESSAGES[stabilization])
        this.note(LIMITED, limit != "DesiredWithinRange", limit, MESSAGES[limit])
        this.again |= stabilization != "ReadyForNewScale" or this.history.is_cooling_down(spec, now)
        return replicas

    async def _rescale(self, this: Pass, resource: Resource, scale: Object, desired: int, why: str) -> bool:
        this.again, message = True, f"New size: {desired}; reason: {why}"
        try:
            await self.client.update(resource, with_spec(scale, replicas=desired), "scale")
        except Conflict:
            raise
        except StatusError as error:
            await self.events.warning(this.hpa, "FailedRescale", f"{message}; error: {error}")
            this.note(ABLE, False, "FailedUpdateScale", f"{CONTROLLER} unable to update the target scale: {error}")
            return False
        this.note(ABLE, True, "SucceededRescale", f"{CONTROLLER} able to update the target scale to {desired}")
        this.status["lastScaleTime"] = this.now
        this.history.changes.append((self.clock.now(), desired - scale["spec"].get("replicas", 0)))
        await self.events.normal(this.hpa, "SuccessfulRescale", message)
        return True
