"""Check a KubeDescheduler in upstream's order, and work out its policy."""

from collections.abc import Mapping
from dataclasses import dataclass

from fakecp.api import meta
from fakecp.api.errors import NotFound, UsageError
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS, NAMESPACES, NODES, ROUTES, SCHEDULER_CONFIGS
from fakecp.controllers import descheduler_operator as names
from fakecp.controllers.descheduler import policy, system_namespaces
from fakecp.controllers.descheduler.decoding import PolicyError
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler_operator import profiles, protection, strategies
from fakecp.controllers.descheduler_operator.rejection import Rejection, Stop
from fakecp.domain import placement
from fakecp.files import models, yaml_text
from fakecp.openshift.models.kube_descheduler import CONFLICTS, DUPLICATE_PROFILES, LIFECYCLE_PROFILES, Namespaces, Spec
from fakecp.openshift.models.kube_descheduler import KUBEVIRT_PROFILES as KUBEVIRT
from fakecp.sdk.protocols import Client

POLICY_KEYS = ("policy.cfg", "policy.yaml")
HOT_LOOP = "enabling Descheduler {} with Scheduler {} may cause an eviction/scheduling hot loop"


@dataclass(frozen=True)
class Plan:
    spec: Spec
    text: str
    policy: policy.Policy
    """As the operand will read the text."""
    needs_soft_tainter: bool


@dataclass(frozen=True)
class Planner:
    client: Client
    env: Mapping[str, str]
    log: Log

    async def plan(self, raw_spec: Object) -> Plan:
        """Raises Rejection."""
        spec = _checked(raw_spec)
        chosen = spec.custom.namespaces or Namespaces()
        if chosen.included and chosen.excluded:
            raise Rejection("It is forbidden to combine both included and excluded namespaces")
        protection.refuse_protected(chosen.included or (), self.client)
        document = await self._document(spec, names.policy_key(raw_spec))
        text = yaml_text.dump(document)
        loaded = _loaded(text)
        if chosen.included and "NodeUtilization" in text:
            self.log.info(0, "The utilization plugins cannot be limited to the included namespaces")
        leftovers = any(
            taint["key"].startswith(names.SOFT_TAINT_PREFIX)
            for node in self.client.list(NODES)
            for taint in placement.taints(node)
        )
        return Plan(spec, text, loaded, profiles.uses_kubevirt(spec) or leftovers)

    async def _document(self, spec: Spec, key: ObjectKey | None) -> Object:
        if spec.profiles:
            return self._from_profiles(spec)
        if spec.strategies:
            document = strategies.policy(spec.strategies)
            _loaded(yaml_text.dump(document))
        elif key:
            document = await self._from_config_map(key)
        elif spec.strategies is not None:
            raise Rejection(strategies.NONE_ENABLED)
        else:
            raise Rejection("descheduler should have at least 1 profile enabled")
        return protection.narrowed(document, spec, self.client)

    def _from_profiles(self, spec: Spec) -> Object:
        chosen = spec.profiles or []
        measured = profiles.uses_kubevirt(spec) or spec.custom.dev_actual_utilization_profile
        host = self._prometheus_host() if measured else None
        for name in chosen:
            if name in KUBEVIRT:
                self._check_kubevirt(name)
        document = profiles.Translation(spec, system_namespaces.protected(self.client), host).policy()
        scheduler = meta.dig(self.client.find(SCHEDULER_CONFIGS, ObjectKey("", "cluster")), "spec", "profile")
        if scheduler == "HighNodeUtilization" and any(name in LIFECYCLE_PROFILES for name in chosen):
            raise Stop(HOT_LOOP.format("LowNodeUtilization", scheduler))
        if scheduler == "LowNodeUtilization" and "CompactAndScale" in chosen:
            raise Stop(HOT_LOOP.format("CompactAndScale", scheduler))
        return document

    def _prometheus_host(self) -> str:
        key = names.PROMETHEUS_ROUTE
        if (route := self.client.find(ROUTES, key)) is None:
            raise Stop(f"unable to get {key} route: route.route.openshift.io {quote(key.name)} not found")
        if not (ingress := meta.dig(route, "status", "ingress")):
            raise Stop(f"No ingress found in {key} route")
        host: str = ingress[0].get("host", "")
        if not host:
            raise Stop(f"Host for status.ingress[0] in {key} route is empty")
        home = self.client.find(NAMESPACES, ObjectKey("", names.NAMESPACE))
        if meta.dig(home, "metadata", "labels", names.MONITORING_LABEL) != "true":
            raise Rejection(f"namespace {names.NAMESPACE} is not labeled with {names.MONITORING_LABEL}=true")
        return host

    def _check_kubevirt(self, profile: str) -> None:
        nodes = [node for node in self.client.list(NODES) if meta.labels(node).get(names.KUBEVIRT_LABEL) == "true"]
        if not nodes:
            raise Stop(f"profile {profile} can only be used when KubeVirt is properly deployed")
        unchecked = self.env.get("EXPERIMENTAL_DISABLE_PSI_CHECK", "").lower() in ("1", "t", "true")
        if not unchecked and any(meta.annotations(node).get(names.PSI_ANNOTATION) == "off" for node in nodes):
            raise Stop(f"profile {profile} can only be used when PSI metrics are enabled for the worker nodes")

    async def _from_config_map(self, key: ObjectKey) -> Object:
        if key == names.SINGLETON:
            raise Rejection("cluster is reserved as a policy configmap name")
        try:
            data = (await self.client.get(CONFIG_MAPS, key)).get("data") or {}
        except NotFound as error:
            raise Rejection(f"unable to get policy configmap {key}: {error}") from None
        text = next((data[name] for name in POLICY_KEYS if name in data), None)
        if text is None:
            raise Rejection(f"policy configmap {key} has neither of the keys {' and '.join(POLICY_KEYS)}")
        try:
            policy.build(document := policy.read_document(text))
        except PolicyError as error:
            raise Rejection(f"invalid policy in configmap {key}: {error}") from None
        return document


def _checked(raw_spec: Object) -> Spec:
    """The CRD's rules again: an object can be older than its CRD."""
    try:
        spec = models.parse(Spec, raw_spec)
    except UsageError as error:
        raise Stop(f"validation errors: {error}") from None
    chosen = spec.profiles or []
    if len(set(chosen)) < len(chosen):
        raise Stop(DUPLICATE_PROFILES)
    for pair, message in CONFLICTS.items():
        if all(name in chosen for name in pair):
            raise Stop(message)
    if spec.descheduling_interval_seconds is None:
        if spec.strategies is not None and not chosen:
            raise Rejection("descheduler should have an interval set")
        raise Stop("descheduler should have an interval set and it should be greater than 0")
    return spec


def _loaded(text: str) -> policy.Policy:
    try:
        return policy.build(policy.read_document(text))
    except PolicyError as error:
        raise Rejection(f"invalid policy: {error}") from None
