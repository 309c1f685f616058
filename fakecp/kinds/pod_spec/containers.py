"""Validation of regular, init and ephemeral containers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds import checks, go_values
from fakecp.kinds.pod_spec import defaults, environment, mounts, probes, resources, security

_NOT_EPHEMERAL = ("ports", "resources", "resizePolicy", "livenessProbe", "readinessProbe", "startupProbe", "lifecycle")


def every(path: str, spec: Object) -> Iterator[tuple[str, Object]]:
    for group in defaults.CONTAINER_GROUPS:
        if group in spec:
            yield from checks.indexed(f"{path}.{group}", spec[group])


def validate_trimmed_image(path: str, container: Object) -> Errors:
    """Templates are spared, since tools put a blank there to fill in later."""
    if (image := container.get("image", "")) != image.strip():
        yield field.invalid(f"{path}.image", image, "must not have leading or trailing whitespace")


@dataclass(frozen=True, slots=True)
class ContainerRules:
    path: str
    spec: Object
    volumes: Mapping[str, Object]
    """Only those that are valid."""
    claims: Collection[str]

    def validate(self) -> Errors:
        taken: set[str] = set()
        yield from self._regular(taken)
        if "initContainers" in self.spec:
            yield from self._init(taken)
        if "ephemeralContainers" in self.spec:
            yield from self._ephemeral(taken)

    def _regular(self, taken: set[str]) -> Errors:
        path, containers = f"{self.path}.containers", self.spec["containers"] or []
        if not containers:
            yield field.required(path)
        for at, container in checks.indexed(path, containers):
            yield from self._common(at, container)
            yield from _validate_unique(at, container, taken)
            if not container.keys().isdisjoint(probes.FIELDS):
                yield from probes.validate(at, container, self.spec["terminationGracePeriodSeconds"])
            if "restartPolicy" in container:
                yield field.forbidden(f"{at}.restartPolicy", "may not be set for non-init containers")
        yield from _validate_host_ports(path, containers)

    def _init(self, taken: set[str]) -> Errors:
        path = f"{self.path}.initContainers"
        for at, container in checks.indexed(path, self.spec["initContainers"]):
            yield from self._common(at, container)
            if container["name"] or "" in taken:
                yield from _validate_unique(at, container, taken)
            yield from _validate_host_ports(path, [container])
            yield from checks.one_of(at, container, "restartPolicy", ("Always",))
            if pods.is_sidecar(container):
                yield from probes.validate(at, container, self.spec["terminationGracePeriodSeconds"])
                continue
            for name in (name for name in probes.FIELDS if name in container):
                yield field.forbidden(f"{at}.{name}", "may not be set for init containers without restartPolicy=Always")
            if "resizePolicy" in container and any(
                policy["restartPolicy"] == "RestartContainer" for policy in container["resizePolicy"]
            ):
                shown = go_values.internal("core.v1.ContainerResizePolicy", container["resizePolicy"])
                yield field.invalid(f"{at}.resizePolicy", shown, "must not be set for init containers")

    def _ephemeral(self, taken: set[str]) -> Errors:
        targets, refusal = set(taken), "cannot be set for an Ephemeral Container"
        for at, container in checks.indexed(f"{self.path}.ephemeralContainers", self.spec["ephemeralContainers"]):
            yield from self._common(at, container)
            yield from validate_trimmed_image(at, container)
            yield from _validate_unique(at, container, taken)
            if (target := container.get("targetContainerName")) and target not in targets:
                yield field.not_found(f"{at}.targetContainerName", target)
            for name in _NOT_EPHEMERAL:
                if container[name] if name == "resources" else name in container:
                    yield field.forbidden(f"{at}.{name}", refusal)
            for where, mount in checks.each(at, container, "volumeMounts"):
                yield from (
                    field.forbidden(f"{where}.{key}", refusal) for key in ("subPath", "subPathExpr") if key in mount
                )

    def _common(self, path: str, container: Object) -> Errors:
        yield from checks.required_syntax(path, container, "name", names.dns_label)
        yield from checks.present(path, container, "image")
        yield from checks.one_of(path, container, "terminationMessagePolicy", ("File", "FallbackToLogsOnError"))
        if "ports" in container:
            yield from _validate_ports(f"{path}.ports", container["ports"])
        if "env" in container:
            yield from environment.validate_variables(f"{path}.env", container["env"])
        if "envFrom" in container:
            yield from environment.validate_sources(f"{path}.envFrom", container["envFrom"])
        if "volumeMounts" in container:
            yield from mounts.validate_mounts(f"{path}.volumeMounts", container, self.volumes)
        if "volumeDevices" in container:
            yield from mounts.validate_devices(f"{path}.volumeDevices", container, self.volumes)
        yield from checks.one_of(path, container, "imagePullPolicy", ("Always", "IfNotPresent", "Never"))
        if container["resources"]:
            yield from resources.validate_requirements(f"{path}.resources", container["resources"], self.claims)
        if "resizePolicy" in container:
            yield from self._resize_policy(f"{path}.resizePolicy", container["resizePolicy"])
        if "securityContext" in container:
            yield from security.validate_container(f"{path}.securityContext", container["securityContext"], self.spec)

    def _resize_policy(self, path: str, policies: list[Object]) -> Errors:
        seen = set()
        for at, policy in checks.indexed(path, policies):
            name, restart = policy["resourceName"], policy["restartPolicy"]
            if name in seen:
                yield field.duplicate(at, name)
            seen.add(name)
            for value, supported in ((name, ("cpu", "memory")), (restart, ("NotRequired", "RestartContainer"))):
                if value not in supported:
                    yield field.not_supported(path, value, supported) if value else field.required(path)
            if self.spec["restartPolicy"] == "Never" and restart != "NotRequired":
                yield field.invalid(path, restart, "must be 'NotRequired' when `restartPolicy` is 'Never'")


def _validate_unique(path: str, container: Object, taken: set[str]) -> Errors:
    if container["name"] in taken:
        yield field.duplicate(f"{path}.name", container["name"])
    taken.add(container["name"])


def _validate_ports(path: str, ports: list[Object]) -> Errors:
    taken: set[str] = set()
    for at, port in checks.indexed(path, ports):
        if "name" in port:
            yield from list(checks.syntax(at, port, "name", names.port_name)) or _validate_unique(at, port, taken)
        if not port["containerPort"]:
            yield field.required(f"{at}.containerPort")
        for key in ("containerPort", "hostPort"):
            yield from checks.between(f"{at}.{key}", port.get(key) or None, 1, 65535)
        yield from checks.one_of(at, port, "protocol", ("SCTP", "TCP", "UDP"))


def _validate_host_ports(path: str, containers: list[Object]) -> Errors:
    taken = set()
    for index, container in enumerate(containers):
        for position, port in enumerate(container.get("ports", ())):
            if "hostPort" in port:
                address = f"{port['protocol']}/{port.get('hostIP', '')}/{port['hostPort']}"
                if address in taken:
                    yield field.duplicate(f"{path}[{index}].ports[{position}].hostPort", address)
                taken.add(address)
