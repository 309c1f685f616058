from collections.abc import Iterable, Sequence

from fakecp.api import labels, meta
from fakecp.api.errors import NotFound
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey, OwnerReference
from fakecp.api.resources import (
    DEPLOYMENTS,
    POD_DISRUPTION_BUDGETS,
    PODS,
    REPLICA_SETS,
    REPLICATION_CONTROLLERS,
    STATEFUL_SETS,
)
from fakecp.controllers.core import reconciling
from fakecp.domain import budgets, pods
from fakecp.gocompat import times
from fakecp.sdk.controller import Controller, Requeue, Watch, itself

DELETION_TIMEOUT_SECONDS = 120
"""How long a pod whose eviction was allowed counts as gone, though it has not been deleted."""
WORKLOADS = {(r.group, r.kind): r for r in (REPLICATION_CONTROLLERS, DEPLOYMENTS, REPLICA_SETS, STATEFUL_SETS)}
_UNMANAGED = (
    "Pods selected by this PodDisruptionBudget (selector: {}) were found to be unmanaged. As a result, the status of "
    "the PDB cannot be calculated correctly, which may result in undefined behavior. To account for these pods please "
    'set ".spec.minAvailable" field of the PDB to an integer value.'
)


class UnknownScale(Exception):
    """It cannot be told how many pods there should be, so no disruption is allowed."""


class Disruption(Controller[ObjectKey]):
    """Work out how many pods each PodDisruptionBudget can spare."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(POD_DISRUPTION_BUDGETS, itself)
        yield Watch(PODS, self._budgets_of)

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        budget = self.client.find(POD_DISRUPTION_BUDGETS, key)
        if budget is None:
            return None
        selector = labels.from_object(budget["spec"].get("selector"))
        covered = [pod for pod in self.client.list(PODS, key.namespace) if selector.matches(meta.labels(pod))]
        if not covered:
            await self.events.normal(budget, "NoPods", "No matching pods found")
        try:
            expected, desired = await self._expectation(budget, covered)
        except UnknownScale as error:
            message = f"Failed to calculate the number of expected pods: {error}"
            await self.events.warning(budget, "CalculateExpectedPodCountFailed", message)
            await self._write(budget, budget["status"] | {"disruptionsAllowed": 0}, str(error))
            return None
        disrupted = await self._still_disrupted(budget, covered)
        healthy = sum(pods.is_ready(p) and not meta.is_deleting(p) and meta.name(p) not in disrupted for p in covered)
        status = {
            "observedGeneration": budget["metadata"].get("generation"),
            "disruptedPods": disrupted,
            "expectedPods": expected,
            "desiredHealthy": desired,
            "currentHealthy": healthy,
            "disruptionsAllowed": max(healthy - desired, 0) if expected > 0 else 0,
        }
        await self._write(budget, budget["status"] | status)
        await reconciling.pace(len(covered))
        return reconciling.soonest(map(_deadline, disrupted.values()))

    def _budgets_of(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        states = [pod for pod in (old, new) if pod]
        nearby = self.client.list(POD_DISRUPTION_BUDGETS, meta.namespace(states[0]))
        return [meta.key(budget) for budget in nearby if any(budgets.covers(budget, pod) for pod in states)]

    async def _write(self, budget: Object, status: Object, failure: str = "") -> None:
        status = budgets.with_condition(status, self.clock.timestamp(), failure)
        await reconciling.write_status(self.client, POD_DISRUPTION_BUDGETS, budget, status)

    async def _expectation(self, budget: Object, covered: Sequence[Object]) -> tuple[int, int]:
        """How many pods there should be, and how many of them have to stay healthy."""
        most, least = budget["spec"].get("maxUnavailable"), budget["spec"].get("minAvailable")
        if most is None and not isinstance(least, str):
            return (0, 0) if least is None else (len(covered), least)
        owned = {owner["uid"]: pod for pod in covered if (owner := meta.controller_of(pod))}
        expected = sum(dict([await self._scale_behind(pod) for pod in owned.values()]).values())
        if not all(map(meta.controller_of, covered)):
            await self.events.warning(budget, "UnmanagedPods", _UNMANAGED.format(_spelt(budget["spec"]["selector"])))
        if most is None:
            return expected, reconciling.share_of(expected, least, round_up=True)
        return expected, max(expected - reconciling.share_of(expected, most, round_up=True), 0)

    async def _scale_behind(self, pod: Object) -> tuple[str, int]:
        """The UID and the replicas of the pod's workload, which for a Deployment's pod is the Deployment."""
        workload = self._workload_of(pod)
        if workload and meta.dig(meta.controller_of(workload), "kind") == "Deployment":
            workload = self._workload_of(workload)
        workload = workload or await self._custom_scale(pod)
        if workload is None:
            raise UnknownScale(f"found no controllers for pod {quote(meta.name(pod))}")
        return meta.uid(workload), workload["spec"].get("replicas", 0)

    def _workload_of(self, obj: Object) -> Object | None:
        owner = meta.controller_of(obj)
        if owner is None or (resource := WORKLOADS.get(_group_and_kind(owner))) is None:
            return None
        found = self.client.find(resource, ObjectKey(meta.namespace(obj), owner["name"]))
        return found if found and meta.uid(found) == owner["uid"] else None

    async def _custom_scale(self, pod: Object) -> Object | None:
        owner = meta.controller_of(pod)
        if owner is None or _group_and_kind(owner) in WORKLOADS:
            return None
        resource = next((r for r in self.client.served() if (r.group, r.kind) == _group_and_kind(owner)), None)
        if resource is None:
            raise UnknownScale(f"no matches for kind {quote(owner['kind'])} in version {quote(owner['apiVersion'])}")
        key = ObjectKey(meta.namespace(pod) if resource.namespaced else "", owner["name"])
        if meta.dig(self.client.find(resource, key), "metadata", "uid") != owner["uid"]:
            return None
        try:
            return await self.client.get(resource, key, "scale")
        except NotFound:
            raise UnknownScale(f"{resource.name} does not implement the scale subresource") from None

    async def _still_disrupted(self, budget: Object, covered: Sequence[Object]) -> dict[str, str]:
        """The pods whose eviction was allowed and whose deletion is yet to be seen."""
        allowed, waiting = budget["status"].get("disruptedPods", {}), {}
        for pod in covered:
            if (since := allowed.get(meta.name(pod))) is None or meta.is_deleting(pod):
                continue
            if _deadline(since) > self.clock.now():
                waiting[meta.name(pod)] = since
            else:
                message = f"Pod was expected by PDB {meta.key(budget)} to be deleted but it wasn't"
                await self.events.warning(pod, "NotDeleted", message)
        return waiting


def _group_and_kind(owner: OwnerReference) -> tuple[str, str]:
    return owner["apiVersion"].rpartition("/")[0], owner["kind"]


def _deadline(since: str) -> float:
    return times.parse_timestamp(since) + DELETION_TIMEOUT_SECONDS


def _spelt(selector: Object) -> str:
    """As Go prints it."""
    pairs = "".join(f"{key}: {value}," for key, value in sorted(selector.get("matchLabels", {}).items()))
    terms = "".join(
        f"LabelSelectorRequirement{{Key:{key},Operator:{operator},Values:[{' '.join(values)}],}},"
        for key, operator, values in labels.requirements(selector.get("matchExpressions"))
    )
    parts = f"MatchLabels:map[string]string{{{pairs}}},MatchExpressions:[]LabelSelectorRequirement{{{terms}}},"
    return f"&LabelSelector{{{parts}}}"
