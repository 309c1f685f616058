"""Workload partitioning: a management pod's CPU requests become an extended resource.

The pod then takes nothing from the node's ordinary CPU budget, and runs on the reserved CPUs.
"""

import json

from fakecp.admission.plugin import Plugin
from fakecp.api import field, meta, pods, quantity
from fakecp.api.admission import AdmissionRequest, Operation, Rule
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import INFRASTRUCTURES, NAMESPACES, NODES

NAME = "autoscaling.openshift.io/ManagementCPUsOverride"
TARGET_PREFIX = "target.workload.openshift.io/"
SHORT_TARGET = "workload.openshift.io/management"
RESOURCE_PREFIX = "resources.workload.openshift.io/"
WARNING = "workload.openshift.io/warning"
ALLOWED = "workload.openshift.io/allowed"
CORES_SUFFIX = "workload.openshift.io/cores"
EFFECT = "PreferredDuringScheduling"
SKIP = "skip pod CPUs requests modifications because"


class ManagementCPUsOverride(Plugin):
    rule = Rule({"pods"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        pod, submitted = request.object, meta.annotations(request.object)
        if not submitted or pods.is_static(pod):
            return
        targets = _targets(submitted)
        kept = {k: v for k, v in submitted.items() if k not in targets and not k.startswith(RESOURCE_PREFIX)}
        meta.put(pod["metadata"], "annotations", kept)
        workload = _workload_type(request, targets, submitted)
        if workload is None or not self._partitioning_is_on(request):
            return
        resource = f"{workload}.{CORES_SUFFIX}"
        warning = self._node_lacking(request, resource)
        if warning is None:
            self._check_namespace(request, workload)
            _check_effect(request, submitted.get(TARGET_PREFIX + workload, submitted.get(SHORT_TARGET, "")), submitted)
            warning = _rewrite(request, resource)
        added = {WARNING: warning} if warning else dict.fromkeys(targets, f'{{"effect":"{EFFECT}"}}')
        request.object["metadata"].setdefault("annotations", {}).update(added)

    def validate(self, request: AdmissionRequest) -> None:
        if pods.is_static(request.object) or _targets(meta.annotations(request.object)):
            return
        requested = {
            name for _, container in pods.containers(request.object) for name in pods.declared(container, "requests")
        }
        text = "the pod without workload annotations can not have containers with workload resources"
        problems = [
            field.invalid("spec.containers.resources.requests", name, f'{text} "{name}"')
            for name in sorted(requested)
            if name.endswith(CORES_SUFFIX)
        ]
        if problems:
            raise request.invalid(*problems)

    def _partitioning_is_on(self, request: AdmissionRequest) -> bool:
        infrastructure = self.context.client.find(INFRASTRUCTURES, ObjectKey("", "cluster"))
        if infrastructure is None:
            raise request.forbidden('infrastructure.config.openshift.io "cluster" not found')
        status = infrastructure.get("status") or {}
        if not any(status.values()):
            raise request.forbidden(f"{NAME} infrastructure resource has empty status")
        topologies = {status.get("controlPlaneTopology"), status.get("infrastructureTopology")}
        return any(topologies) and (status.get("cpuPartitioning") == "AllNodes" or topologies == {"SingleReplica"})

    def _node_lacking(self, request: AdmissionRequest, resource: str) -> str | None:
        nodes = self.context.client.list(NODES)
        if not nodes:
            raise request.forbidden(f"{NAME} the cluster does not have any nodes")
        for node in nodes:
            if not quantity.amounts(node["status"].get("allocatable")).get(resource):
                return f'the node "{meta.name(node)}" does not have resource "{resource}"'
        return None

    def _check_namespace(self, request: AdmissionRequest, workload: str) -> None:
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        if namespace is None:
            raise NotFound.of(NAMESPACES, request.namespace)
        if workload not in meta.annotations(namespace).get(ALLOWED, "").split(","):
            text = f'the pod namespace "{request.namespace}" does not allow the workload type {workload}'
            raise request.forbidden(f"{NAME} {text}")


def _targets(annotations: dict[str, str]) -> list[str]:
    return [key for key in annotations if key.startswith(TARGET_PREFIX) or key == SHORT_TARGET]


def _refuse(request: AdmissionRequest, submitted: dict[str, str], text: str) -> Exception:
    return request.invalid(field.invalid("metadata.Annotations", submitted, text))


def _workload_type(request: AdmissionRequest, targets: list[str], submitted: dict[str, str]) -> str | None:
    types = {key.partition("/")[2] for key in targets}
    if len(types) > 1:
        raise _refuse(request, submitted, "the pod can not have more than one workload annotations")
    if "" in types:
        text = f"should have format {TARGET_PREFIX}<workload_type>, when <workload_type> is non empty string"
        raise _refuse(request, submitted, f"the workload annotation key {text}")
    return next(iter(types), None)


def _check_effect(request: AdmissionRequest, value: str, submitted: dict[str, str]) -> None:
    try:
        effect = json.loads(value)["effect"]
    except (ValueError, TypeError, KeyError):
        text = f"failed to get workload annotation effect: failed to parse {field.quote(value)} annotation value"
        raise _refuse(request, submitted, text) from None
    if effect != EFFECT:
        raise _refuse(request, submitted, f'only "{EFFECT}" effect is supported')


def _rewrite(request: AdmissionRequest, resource: str) -> str | None:
    """Replace the request's pod by the rewritten one, or say why it stays as it is."""
    before = pods.qos_class(request.object)
    if before == "Guaranteed":
        return f"{SKIP} it has guaranteed QoS class"
    if any("cpu" in pods.declared(container, "limits") for _, container in pods.containers(request.object)):
        return f"{SKIP} pod container has both CPU limit and request"
    pod = meta.clone(request.object)
    for _, container in pods.containers(pod):
        if (shares := 2 if before == "BestEffort" else _move_cpu(container, resource)) is not None:
            annotations = pod["metadata"].setdefault("annotations", {})
            annotations[RESOURCE_PREFIX + container["name"]] = f'{{"cpushares": {shares}}}'
    if (after := pods.qos_class(pod)) != before:
        return f"{SKIP} it will change the pod QoS class from {before} to {after}"
    request.object = pod
    return None


def _move_cpu(container: Object, resource: str) -> int | None:
    resources = container["resources"]
    if "cpu" not in resources.get("requests", {}):
        return None
    millicores = quantity.parse(resources["requests"].pop("cpu")).milli
    for side in ("requests", "limits"):
        resources.setdefault(side, {})[resource] = str(quantity.of_units(millicores))
    return min(max(millicores * 1024 // 1000, 2), 262144)
