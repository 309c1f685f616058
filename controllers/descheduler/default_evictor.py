"""DefaultEvictor: which pods are off limits, whatever a plugin thinks of them."""

from collections.abc import Iterator
from functools import cached_property

from pydantic import Field, NonNegativeInt

from fakecp.api import labels, meta
from fakecp.api.errors import StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, PERSISTENT_VOLUME_CLAIMS, POD_DISRUPTION_BUDGETS, PRIORITY_CLASSES
from fakecp.controllers.descheduler.decoding import LabelSelector, PolicyError, Strict
from fakecp.controllers.descheduler.snapshot import Snapshot
from fakecp.controllers.descheduler.system_namespaces import EVICT_ANNOTATION
from fakecp.domain import pods
from fakecp.gocompat import times
from fakecp.sdk.protocols import Client

PREFER_NO_EVICTION = "descheduler.alpha.kubernetes.io/prefer-no-eviction"
DEFAULT_PROTECTIONS = ("PodsWithLocalStorage", "SystemCriticalPods", "FailedBarePods", "DaemonSetPods")
EXTRA_PROTECTIONS = ("PodsWithPVC", "PodsWithoutPDB", "PodsWithResourceClaims")
NO_FIT = "pod does not fit on any other node because of nodeSelector(s), Taint(s), or nodes marked as unschedulable"


class PriorityThreshold(Strict):
    value: int | None = None
    name: str = ""


class StorageClass(Strict):
    name: str = ""


class ClaimProtection(Strict):
    protected_storage_classes: list[StorageClass] = []


class ProtectionConfig(Strict):
    claims: ClaimProtection = Field(default=ClaimProtection(), alias="PodsWithPVC")


class PodProtections(Strict):
    extra_enabled: list[str] = []
    default_disabled: list[str] = []
    config: ProtectionConfig = ProtectionConfig()


class DefaultEvictor(Strict):
    node_selector: str = ""
    evict_local_storage_pods: bool = False
    evict_system_critical_pods: bool = False
    evict_failed_bare_pods: bool = False
    evict_daemon_set_pods: bool = False
    ignore_pvc_pods: bool = False
    ignore_pods_without_pdb: bool = Field(default=False, alias="ignorePodsWithoutPDB")
    pod_protections: PodProtections = PodProtections()
    label_selector: LabelSelector = LabelSelector()
    namespace_label_selector: LabelSelector = LabelSelector()
    priority_threshold: PriorityThreshold = PriorityThreshold()
    node_fit: bool = False
    min_replicas: NonNegativeInt = 0
    min_pod_age: str | None = None
    no_eviction_policy: str = ""

    def problems(self) -> Iterator[str]:
        if self.priority_threshold.value is not None and self.priority_threshold.name:
            yield "priority threshold misconfigured, only one of priorityThreshold fields can be set"
        if self.no_eviction_policy not in ("", "Preferred", "Mandatory"):
            yield 'noEvictionPolicy accepts only ["Preferred" "Mandatory"] values'
        yield from self._protection_problems()
        yield from self.label_selector.problems()
        yield from self.namespace_label_selector.problems()
        try:
            labels.parse(self.node_selector)
            times.parse_duration(self.min_pod_age or "0")
        except ValueError as error:
            yield str(error)

    def _protection_problems(self) -> Iterator[str]:
        extra, disabled = self.pod_protections.extra_enabled, self.pod_protections.default_disabled
        if self._switched and (extra or disabled):
            yield "cannot use Deprecated fields alongside PodProtections.ExtraEnabled or PodProtections.DefaultDisabled"
        lists = (("ExtraEnabled", extra, EXTRA_PROTECTIONS), ("DefaultDisabled", disabled, DEFAULT_PROTECTIONS))
        for title, given, valid in lists:
            for name in given:
                if name not in valid:
                    options = " ".join(valid)
                    yield f"invalid pod protection policy in {title}: {quote(name)}. Valid options are: [{options}]"
            if len(set(given)) < len(given):
                yield f"PodProtections.{title} contains duplicate entries"
        for index, storage_class in enumerate(self.pod_protections.config.claims.protected_storage_classes):
            if "PodsWithPVC" in extra and not storage_class.name:
                yield f"PodProtections.Config.PodsWithPVC.ProtectedStorageClasses[{index}] name cannot be empty"

    @property
    def _switched(self) -> set[str]:
        """The protections that the older flags turn away from their default."""
        flags = {
            "PodsWithLocalStorage": self.evict_local_storage_pods,
            "SystemCriticalPods": self.evict_system_critical_pods,
            "FailedBarePods": self.evict_failed_bare_pods,
            "DaemonSetPods": self.evict_daemon_set_pods,
            "PodsWithPVC": self.ignore_pvc_pods,
            "PodsWithoutPDB": self.ignore_pods_without_pdb,
        }
        return {name for name, on in flags.items() if on}

    @cached_property
    def _protections(self) -> set[str]:
        listed = {*self.pod_protections.extra_enabled, *self.pod_protections.default_disabled}
        return set(DEFAULT_PROTECTIONS) ^ (self._switched | listed)

    @cached_property
    def _selectors(self) -> tuple[labels.Selector, labels.Selector, labels.Selector]:
        return (
            self.label_selector.compiled(),
            self.namespace_label_selector.compiled(),
            labels.parse(self.node_selector),
        )

    async def resolve_threshold(self, client: Client) -> None:
        """Look the priority class up, once. Raises PolicyError."""
        value = self.priority_threshold.value
        if name := self.priority_threshold.name:
            try:
                value = (await client.get(PRIORITY_CLASSES, ObjectKey("", name)))["value"]
            except StatusError as error:
                raise PolicyError(f"unable to get priority value from the priority class: {error}") from None
        if value is not None and value > pods.SYSTEM_CRITICAL_PRIORITY:
            raise PolicyError(f"priority threshold can't be greater than {pods.SYSTEM_CRITICAL_PRIORITY}")
        self.priority_threshold = PriorityThreshold(value=value)

    def objections(self, pod: Object, cluster: Snapshot) -> list[str]:
        """Upstream's Filter: the pod passes if there are none."""
        annotations = meta.annotations(pod)
        if EVICT_ANNOTATION in annotations:
            return []
        if self.no_eviction_policy == "Mandatory" and PREFER_NO_EVICTION in annotations:
            return ["pod prefers no eviction, and noEvictionPolicy is Mandatory"]
        return [*self._by_role(pod), *self._by_attachment(pod, cluster), *self._by_limits(pod, cluster)]

    def last_objection(self, pod: Object, cluster: Snapshot) -> str | None:
        """Upstream's PreEvictionFilter, which no annotation skips."""
        _, namespaces, nodes = self._selectors
        if self.node_fit and not cluster.fits_another(
            pod, (node for node in cluster.ready_nodes if nodes.matches(meta.labels(node)))
        ):
            return NO_FIT
        if namespaces.requirements:
            namespace = cluster.reader.find(NAMESPACES, ObjectKey("", meta.namespace(pod)))
            if namespace is None or not namespaces.matches(meta.labels(namespace)):
                return "pod namespace do not match the namespaceLabelSelector filter in the policy parameter"
        return None

    def _by_role(self, pod: Object) -> Iterator[str]:
        if pods.is_mirror(pod):
            yield "pod is a mirror pod"
        if pods.is_static(pod):
            yield "pod is a static pod"
        if meta.is_deleting(pod):
            yield "pod is terminating"
        if "SystemCriticalPods" in self._protections and (priority := pod["spec"].get("priority")) is not None:
            threshold = self.priority_threshold.value
            if priority >= pods.SYSTEM_CRITICAL_PRIORITY:
                yield "pod has system critical priority and is protected against eviction"
            if priority >= (pods.SYSTEM_CRITICAL_PRIORITY if threshold is None else threshold):
                yield "pod has higher priority than specified priority class threshold"
        if not meta.owners(pod):
            if "FailedBarePods" in self._protections:
                yield "pod does not have any ownerRefs"
            elif pods.phase(pod) != "Failed":
                yield "pod does not have any ownerRefs and is not in failed phase"
        if "DaemonSetPods" in self._protections and any(owner["kind"] == "DaemonSet" for owner in meta.owners(pod)):
            yield "daemonset pods are protected against eviction"

    def _by_attachment(self, pod: Object, cluster: Snapshot) -> Iterator[str]:
        volumes, namespace = pod["spec"].get("volumes") or (), meta.namespace(pod)
        if "PodsWithLocalStorage" in self._protections and any("emptyDir" in v or "hostPath" in v for v in volumes):
            yield "pod has local storage and is protected against eviction"
        if "PodsWithPVC" in self._protections:
            claims = [v["persistentVolumeClaim"]["claimName"] for v in volumes if "persistentVolumeClaim" in v]
            if objection := next(self._by_claims(pod, claims, cluster), None):
                yield objection
        if "PodsWithoutPDB" in self._protections and not any(
            labels.from_object(meta.dig(budget, "spec", "selector")).matches(meta.labels(pod))
            for budget in cluster.reader.list(POD_DISRUPTION_BUDGETS, namespace)
        ):
            yield "pod does not have a PodDisruptionBudget and is protected against eviction"
        if "PodsWithResourceClaims" in self._protections and pod["spec"].get("resourceClaims"):
            yield "pod has ResourceClaims and descheduler is configured to protect ResourceClaims pods"

    def _by_claims(self, pod: Object, claims: list[str], cluster: Snapshot) -> Iterator[str]:
        classes = [each.name for each in self.pod_protections.config.claims.protected_storage_classes]
        for key in (ObjectKey(meta.namespace(pod), name) for name in claims):
            named = f"{quote(key.namespace)}/{quote(key.name)}"
            if not classes:
                yield "pod with PVC is protected against eviction"
            elif (claim := cluster.reader.find(PERSISTENT_VOLUME_CLAIMS, key)) is None:
                absent = f"persistentvolumeclaim {quote(key.name)} not found"
                yield f"failed to get persistent volume claim {named}: {absent}"
            elif not (storage_class := claim["spec"].get("storageClassName")):
                yield f"failed to resolve storage class for pod {named}"
            elif storage_class in classes:
                yield f"pod using protected storage class {quote(storage_class)}"

    def _by_limits(self, pod: Object, cluster: Snapshot) -> Iterator[str]:
        if not self._selectors[0].matches(meta.labels(pod)):
            yield "pod labels do not match the labelSelector filter in the policy parameter"
        if self.min_replicas > 1 and len(owners := meta.owners(pod)) == 1:
            replicas = cluster.pods_per_owner[owners[0]["uid"]]
            if replicas < self.min_replicas:
                yield f"owner has {replicas} replicas which is less than minReplicas of {self.min_replicas}"
        if self.min_pod_age:
            age, started = times.parse_duration(self.min_pod_age), pod["status"].get("startTime")
            if not started or cluster.now - times.parse_timestamp(started) < age:
                yield f"pod age is not older than MinPodAge: {times.duration(age)} seconds"
