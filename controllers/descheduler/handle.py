"""What a plugin is given for one run: the cluster, its profile's filters, and a way to evict."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.descheduler import system_namespaces
from fakecp.controllers.descheduler.default_evictor import DefaultEvictor
from fakecp.controllers.descheduler.evictor import Cause, Evictor, Outcome
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler.snapshot import Snapshot
from fakecp.domain import pods


class TotalLimitReached(Exception):
    """Ends the plugin that is running."""


@dataclass
class Handle:
    cluster: Snapshot
    log: Log
    evictor: Evictor
    filters: DefaultEvictor
    profile: str
    strategy: str
    protect_system_namespaces: bool
    _exhausted_nodes: set[str] = field(default_factory=set)

    def each_node(self, level: int = 2) -> Iterator[Object]:
        for node in self.cluster.nodes:
            self.log.info(level, "Processing node", node=meta.name(node))
            yield node

    def passes_filter(self, pod: Object, why: str = "") -> bool:
        """If `why` says what the plugin has against the pod, an objection goes into the journal."""
        objections = self.filters.objections(pod, self.cluster)
        if self.protect_system_namespaces and system_namespaces.is_protected(self.cluster.reader, meta.namespace(pod)):
            objections.append("pod is in a protected namespace")
        if objections:
            checks = objections[0] if len(objections) == 1 else f"[{', '.join(objections)}]"
            self.log.info(4, "Pod fails the following checks", pod=meta.key(pod), checks=checks)
            self.spare(pod, why, ", ".join(objections))
        return not objections

    def passes_pre_eviction(self, pod: Object, why: str = "") -> bool:
        objection = self.filters.last_objection(pod, self.cluster)
        if objection:
            self.log.info(0, objection, pod=meta.key(pod))
            self.spare(pod, why, objection)
        return not objection

    def is_eligible(self, pod: Object, why: str = "") -> bool:
        return self.passes_filter(pod, why) and self.passes_pre_eviction(pod, why)

    def spare(self, pod: Object, why: str, objection: str) -> None:
        if why:
            self.evictor.note_spared(pod, Cause(self.profile, self.strategy, why), objection)

    async def evict(self, pod: Object, why: str) -> bool:
        if pods.node_name(pod) in self._exhausted_nodes:
            return False
        outcome = await self.evictor.evict(pod, Cause(self.profile, self.strategy, why))
        if outcome is Outcome.TOTAL_LIMIT:
            raise TotalLimitReached
        if outcome is Outcome.NODE_LIMIT:
            self._exhausted_nodes.add(pods.node_name(pod))
        if outcome is Outcome.EVICTED and self._goes_at_once(pod):
            self.cluster.remove(pod)
        elif outcome is Outcome.EVICTED:
            self.cluster.mark_terminating(pod)
        return outcome is Outcome.EVICTED

    def _goes_at_once(self, pod: Object) -> bool:
        """Upstream's dry run deletes from a copy of the cluster, where there is no grace period."""
        rules = self.evictor.rules
        grace = pod["spec"].get("terminationGracePeriodSeconds") if rules.grace_seconds is None else rules.grace_seconds
        return rules.dry_run or pods.is_finished(pod) or grace == 0

    async def evict_if_eligible(self, pod: Object, why: str) -> bool:
        return self.is_eligible(pod, why) and await self.evict(pod, why)
