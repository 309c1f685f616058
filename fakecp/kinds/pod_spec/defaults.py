"""Defaults of a PodSpec. Those that the schema states, such as a port's protocol, are set while decoding."""

import re

from fakecp.api import meta, quantity
from fakecp.api.meta import Object
from fakecp.domain import pods, resource_lists
from fakecp.schema import releases

CONTAINER_GROUPS = ("initContainers", "containers", "ephemeralContainers")
SIDES = ("limits", "requests")
PROBES = frozenset({"livenessProbe", "readinessProbe", "startupProbe"})

_SPEC = {
    "dnsPolicy": "ClusterFirst",
    "restartPolicy": "Always",
    "terminationGracePeriodSeconds": 30,
    "schedulerName": "default-scheduler",
}
_PROBE = {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}
_HTTP_GET = {"path": "/", "scheme": "HTTP"}
_HOST_PART = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_PATH_PART = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_IMAGE = re.compile(
    rf"(?P<host>(?:{_HOST_PART}(?:\.{_HOST_PART})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?/)?"
    rf"(?P<path>{_PATH_PART}(?:/{_PATH_PART})*)"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?P<digest>@sha(?:256:[0-9a-f]{64}|384:[0-9a-f]{96}|512:[0-9a-f]{128}))?",
    re.ASCII,
)
_IMAGE_ID = re.compile("[0-9a-f]{64}")
_MAX_IMAGE_LENGTH = 600
_MAX_IMAGE_PATH = 255


def fill(target: Object, defaults: Object) -> None:
    for name, value in defaults.items():
        target.setdefault(name, value)


def default_spec(spec: Object) -> None:
    fill(spec, _SPEC)
    spec.setdefault("securityContext", {})
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account
    for group in CONTAINER_GROUPS:
        for container in spec.get(group) or ():
            _default_container(container)
    for volume in spec.get("volumes", ()):
        _default_volume(volume)
    round_up(spec.get("overhead"))
    _round_requirements(spec.get("resources", {}))


def default_pod(spec: Object) -> None:
    """A pod gets more than a template does."""
    default_spec(spec)
    spec.setdefault("enableServiceLinks", True)
    if spec["terminationGracePeriodSeconds"] < 0:
        spec["terminationGracePeriodSeconds"] = 1
    containers = [*spec.get("initContainers", ()), *(spec["containers"] or ())]
    for container in containers:
        if limits := container["resources"].get("limits"):
            fill(container["resources"].setdefault("requests", {}), limits)
        for port in container.get("ports", ()) if spec.get("hostNetwork") else ():
            meta.put(port, "hostPort", port.get("hostPort") or port["containerPort"])
    if spec.get("resources") and releases.enabled("PodLevelResources"):
        _default_pod_level_resources(spec)


def round_up(resource_list: dict[str, str] | None) -> None:
    """Nothing is finer than a thousandth."""
    for name, text in (resource_list or {}).items():
        amount = quantity.parse(text)
        if resource_list and amount.nanos % 10**6:
            resource_list[name] = str(amount._replace(nanos=amount.milli * 10**6))


def default_claim_spec(spec: Object) -> None:
    spec.setdefault("volumeMode", "Filesystem")
    _round_requirements(spec["resources"])


def is_pod_level_resource(name: str) -> bool:
    return name in ("cpu", "memory") or name.startswith("hugepages-")


def container_totals(spec: Object, side: str) -> resource_lists.ResourceList:
    def of(container: Object) -> resource_lists.ResourceList:
        return resource_lists.read(container["resources"].get(side))

    return pods.at_once(spec, of, resource_lists.add, resource_lists.larger)


def _default_pod_level_resources(spec: Object) -> None:
    resources = spec["resources"]
    limits, requests = resources.get("limits", {}), resources.get("requests", {})
    if not limits and not requests:
        return
    for name, total in container_totals(spec, "limits").items():
        if name.startswith("hugepages-") and name not in requests:
            limits.setdefault(name, str(total))
    if limits:
        totals = container_totals(spec, "requests")
        fill(requests, {name: str(total) for name, total in totals.items() if name in ("cpu", "memory")})
        fill(requests, {name: limit for name, limit in limits.items() if is_pod_level_resource(name)})
    meta.put(resources, "limits", limits)
    meta.put(resources, "requests", requests)


def _round_requirements(resources: Object) -> None:
    if resources:
        round_up(resources.get("limits"))
        round_up(resources.get("requests"))


def _path_length(host: str | None, path: str) -> int:
    """A first part that does not look like a host belongs to the path, and a bare name is in `library/`."""
    is_host = host and (host == "localhost/" or re.search("[.:A-Z]", host))
    return len(path if is_host else (host or "library/") + path)


def _pull_policy(image: str) -> str:
    """An image that cannot be parsed has no tag."""
    match = _IMAGE.fullmatch(image) if len(image) <= _MAX_IMAGE_LENGTH and not _IMAGE_ID.fullmatch(image) else None
    if match is None or _path_length(match["host"], match["path"]) > _MAX_IMAGE_PATH:
        return "IfNotPresent"
    latest = match["tag"] == "latest" or not (match["tag"] or match["digest"])
    return "Always" if latest else "IfNotPresent"


def _default_container(container: Object) -> None:
    if "imagePullPolicy" not in container:
        container["imagePullPolicy"] = _pull_policy(container.get("image", ""))
    container.setdefault("terminationMessagePath", "/dev/termination-log")
    container.setdefault("terminationMessagePolicy", "File")
    _round_requirements(container["resources"])
    for variable in container.get("env", ()):
        if source := variable.get("valueFrom"):
            _default_field_reference(source)
            if "fileKeyRef" in source:
                source["fileKeyRef"].setdefault("optional", False)
    for kind in container.keys() & PROBES:
        fill(container[kind], _PROBE)
        _default_handler(container[kind])
    for hook in ("postStart", "preStop") if "lifecycle" in container else ():
        _default_handler(container["lifecycle"].get(hook, {}))


def _default_handler(handler: Object) -> None:
    if "httpGet" in handler:
        fill(handler["httpGet"], _HTTP_GET)
    if "grpc" in handler:
        handler["grpc"]["service"] = handler["grpc"]["service"] or ""


def _default_field_reference(holder: Object) -> None:
    if "fieldRef" in holder:
        holder["fieldRef"].setdefault("apiVersion", "v1")


def _default_volume(volume: Object) -> None:
    if len(volume) == 1:
        volume["emptyDir"] = {}
    for source in volume.keys() & {"secret", "configMap", "downwardAPI", "projected"}:
        volume[source].setdefault("defaultMode", 0o644)
    for holder in (volume, *(meta.dig(volume, "projected", "sources") or ())):
        for item in meta.dig(holder, "downwardAPI", "items") or ():
            _default_field_reference(item)
        if "serviceAccountToken" in holder:
            holder["serviceAccountToken"].setdefault("expirationSeconds", 3600)
    if "hostPath" in volume:
        volume["hostPath"].setdefault("type", "")
    if "azureDisk" in volume:
        volume["azureDisk"].setdefault("readOnly", False)
    if claim := meta.dig(volume, "ephemeral", "volumeClaimTemplate"):
        default_claim_spec(claim["spec"])
