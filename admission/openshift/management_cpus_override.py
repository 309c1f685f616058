"""Workload partitioning: a management pod's CPU requests become an extended resource.

The pod then takes nothing from the node's ordinary CPU budget, and runs on the reserved CPUs.
"""

import contextlib
from collections.abc import Iterator

import orjson

from fakecp.admission.openshift import cluster_config
from fakecp.admission.openshift import workload_annotations as notes
from fakecp.api import field, meta, quantity
from fakecp.api.errors import NotFound
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, NODES
from fakecp.domain import pods
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

NAME = "autoscaling.openshift.io/ManagementCPUsOverride"
NO_NODES = f"{NAME} the cluster does not have any nodes"
ANNOTATIONS_PATH = "metadata.Annotations"
SKIP = "skip pod CPUs requests modifications because"
DEBUG_SOURCE = "debug.openshift.io/source-resource"
DEBUG_WARNING = (
    "You must pass --keep-annotations parameter to the debug command or upgrade the oc tool to the latest version "
    "when trying to debug a pod with workload partitioning resources."
)


class _Skip(Exception):
    """The pod is admitted with its resources untouched, and with this warning."""


class ManagementCPUsOverride(Plugin):
    """The validating half runs after the webhooks, which may have undone what the mutating half made sure of."""

    rule = Rule({"pods"}, {Operation.CREATE})

    @property
    def _current(self) -> bool:
        return self.context.openshift_rules == "current"

    def mutate(self, request: AdmissionRequest) -> None:
        pod, submitted = request.object, meta.annotations(request.object)
        if not submitted or pods.is_static(pod):
            return
        targets = notes.target_keys(submitted, self.context.openshift_rules)
        kept = {k: v for k, v in submitted.items() if k not in targets and not k.startswith(notes.RESOURCE_PREFIX)}
        meta.put(pod["metadata"], "annotations", kept)
        with _invalid_annotations(request, submitted):
            workload = notes.workload_type(targets)
        resource = f"{workload}.{notes.CORES}"
        if workload is None or not self._partitioning_is_on(request, resource):
            return
        try:
            self._check_nodes(request, resource)
            self._check_namespace(request, workload)
            with _invalid_annotations(request, submitted):
                notes.check_effect(submitted[targets[0]])
            request.object = self._rewritten(pod, resource)
            added = dict.fromkeys(targets, f'{{"effect":"{notes.EFFECT}"}}')
        except _Skip as skip:
            added = {notes.WARNING: str(skip)}
        request.object["metadata"].setdefault("annotations", {}).update(added)

    def _partitioning_is_on(self, request: AdmissionRequest, resource: str) -> bool:
        nodes = self.context.client.list(NODES)
        if self._current and not nodes:
            raise request.forbidden(NO_NODES)
        status = cluster_config.infrastructure_status(self.context.client, request)
        if not any(status.values()):
            raise request.forbidden(f"{NAME} infrastructure resource has empty status")
        topologies = {status.get("controlPlaneTopology"), status.get("infrastructureTopology")}
        single_node = topologies == {"SingleReplica"}
        if self._current:
            is_offered = any(resource in node["status"].get("allocatable", ()) for node in nodes)
            single_node = status.get("controlPlaneTopology") == "SingleReplica" and is_offered
        return any(topologies) and (status.get("cpuPartitioning") == "AllNodes" or single_node)

    def _check_nodes(self, request: AdmissionRequest, resource: str) -> None:
        if self._current:
            return
        nodes = self.context.client.list(NODES)
        if not nodes:
            raise request.forbidden(NO_NODES)
        for node in nodes:
            if not quantity.amounts(node["status"].get("allocatable")).get(resource):
                raise _Skip(f'the node "{meta.name(node)}" does not have resource "{resource}"')

    def _allow_list(self, request: AdmissionRequest) -> list[str] | None:
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        if namespace is None:
            raise NotFound.of(NAMESPACES, request.namespace)
        allowed = meta.annotations(namespace).get(notes.ALLOWED)
        return None if allowed is None else allowed.split(",")

    def _check_namespace(self, request: AdmissionRequest, workload: str) -> None:
        allowed = self._allow_list(request)
        if allowed is None and self._current:
            raise _Skip(
                f"skipping pod CPUs requests modifications because the {request.namespace} namespace "
                f"is not annotated with {notes.ALLOWED} to allow workload partitioning"
            )
        if workload not in (allowed or ()):
            text = f'the pod namespace "{request.namespace}" does not allow the workload type {workload}'
            raise request.forbidden(f"{NAME} {text}")

    def _rewritten(self, original: Object, resource: str) -> Object:
        before, pod = qos_class(original), meta.clone(original)
        containers = [container for _, container in pods.containers(pod)]
        if before == "Guaranteed":
            raise _Skip(f"{SKIP} it has guaranteed QoS class")
        if not self._current and any("cpu" in pods.declared(container, "limits") for container in containers):
            raise _Skip(f"{SKIP} pod container has both CPU limit and request")
        for container in containers:
            if note := '{"cpushares": 2}' if before == "BestEffort" else self._move_cpu(container, resource):
                pod["metadata"].setdefault("annotations", {})[notes.RESOURCE_PREFIX + container["name"]] = note
        if (after := qos_class(pod)) != before:
            raise _Skip(f"{SKIP} it will change the pod QoS class from {before} to {after}")
        return pod

    def _move_cpu(self, container: Object, resource: str) -> str | None:
        """Returns the container's resource annotation, if it gets one."""
        resources = container["resources"]
        if "cpu" not in resources.get("requests", ()):
            return None
        asked, most = (quantity.parse(resources.setdefault(s, {}).pop("cpu", "0")) for s in ("requests", "limits"))
        request, limit = asked.milli, most.milli
        cores = asked._replace(nanos=request * quantity.NANO)
        resources["requests"][resource] = resources["limits"][resource] = str(cores)
        shares = min(max(request * 1024 // 1000, 2), 262144)
        if not self._current:
            return f'{{"cpushares": {shares}}}'
        return orjson.dumps({"cpushares": shares} | ({"cpulimit": limit} if limit else {})).decode()

    def validate(self, request: AdmissionRequest) -> None:
        if not pods.is_static(request.object) and (problems := list(self._problems(request))):
            raise request.invalid(*problems)

    def _problems(self, request: AdmissionRequest) -> Errors:
        annotations, workload = meta.annotations(request.object), None
        try:
            workload = notes.workload_type(notes.target_keys(annotations, self.context.openshift_rules))
        except ValueError as error:
            yield _of_annotations(annotations, str(error))
        settings = []
        for value in (value for key, value in annotations.items() if key.startswith(notes.RESOURCE_PREFIX)):
            try:
                settings.append(self._resource_settings(value))
            except ValueError as error:
                yield _of_annotations(annotations, str(error))
        if workload:
            yield from self._workload_problems(request, workload, settings)
        else:
            yield from _plain_pod_problems(request)

    def _resource_settings(self, value: str) -> dict[str, int]:
        settings = notes.json_object(value, int)
        if self._current and (unknown := [key for key in settings if key not in ("cpushares", "cpulimit")]):
            raise ValueError(f"json: unknown field {field.quote(unknown[0])}")
        return settings

    def _workload_problems(self, request: AdmissionRequest, workload: str, settings: list[dict[str, int]]) -> Errors:
        annotations, allowed = meta.annotations(request.object), self._allow_list(request)
        namespace = f'the namespace "{request.namespace}" does not allow'
        if self._current:
            if allowed is not None and workload not in allowed:
                yield _of_annotations(annotations, f"{namespace} the workload type {workload}")
            return
        if workload not in (allowed or ()):
            yield _of_annotations(annotations, f"the pod can not have workload annotation, when {namespace} it")
        for each in settings:
            if each.keys() != {"cpushares"}:
                fault = "can not have more than one key" if len(each) > 1 else "should have only cpushares key"
                yield field.invalid("metadata.annotations", annotations, f"the pod resource annotation value {fault}")


def _of_annotations(annotations: dict[str, str], why: str) -> FieldError:
    return field.invalid(ANNOTATIONS_PATH, dict(sorted(annotations.items())), why)


@contextlib.contextmanager
def _invalid_annotations(request: AdmissionRequest, submitted: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise request.invalid(_of_annotations(submitted, str(error))) from None


def _plain_pod_problems(request: AdmissionRequest) -> Errors:
    annotations = meta.annotations(request.object)
    if any(key.startswith(notes.RESOURCE_PREFIX) for key in annotations):
        text = "the pod without workload annotation can not have resource annotation"
        yield _of_annotations(annotations, text)
    every = [each["resources"].get("requests", {}) for _, each in pods.containers(request.object)]
    last_to_ask = {name: requests for requests in every for name in requests if name.endswith(notes.CORES)}
    for name, requests in sorted(last_to_ask.items()):
        text = f'the pod without workload annotations can not have containers with workload resources "{name}"'
        yield field.invalid("spec.containers.resources.requests", dict(sorted(requests.items())), text)
        if DEBUG_SOURCE in annotations:
            request.warnings.append(DEBUG_WARNING)


def qos_class(pod: Object) -> str:
    """The plugin's own idea of it: unlike in status.qosClass, a CPU request of zero can still be Guaranteed."""
    amounts = [
        (name, pods.declared(container, "requests").get(name), pods.declared(container, "limits").get(name, 0))
        for _, container in pods.containers(pod)
        for name in pods.QOS_RESOURCES
    ]
    if all(limit and (request in (None, limit) or (name, request) == ("cpu", 0)) for name, request, limit in amounts):
        return "Guaranteed"
    return "Burstable" if any(request or limit for _, request, limit in amounts) else "BestEffort"
