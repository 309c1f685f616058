"""The Warning headers for a pod or a pod template: what is valid, but deprecated or probably a slip."""

from collections.abc import Iterator

from fakecp.api import meta, names, quantity
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks
from fakecp.kinds.pod_spec import annotations, containers, node_selector, scheduling
from fakecp.kinds.pod_spec.scheduling import PREFERRED, REQUIRED

_NO_SELECTOR = "a null labelSelector results in matching no pod"
_NO_SECCOMP = 'non-functional in v1.27+; use the "seccompProfile" field instead'
_DEAD_ANNOTATIONS = {
    "scheduler.alpha.kubernetes.io/critical-pod": 'non-functional in v1.16+; use the "priorityClassName" field instead',
    "security.alpha.kubernetes.io/sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
    "security.alpha.kubernetes.io/unsafe-sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
}
_DEAD_VOLUMES = {
    "photonPersistentDisk": "deprecated in v1.11, non-functional in v1.16+",
    "gitRepo": "deprecated in v1.11, and disabled by default in v1.33+",
    "scaleIO": "deprecated in v1.16, non-functional in v1.22+",
    "flocker": "deprecated in v1.22, non-functional in v1.25+",
    "storageos": "deprecated in v1.22, non-functional in v1.25+",
    "quobyte": "deprecated in v1.22, non-functional in v1.25+",
    "glusterfs": "deprecated in v1.25, non-functional in v1.26+",
    "cephfs": "deprecated in v1.28, non-functional in v1.31+",
    "rbd": "deprecated in v1.28, non-functional in v1.31+",
}


def for_name(obj: Object, used_in: str = "Pod names and hostnames") -> Iterator[str]:
    if problems := names.dns_label(meta.name(obj)):
        advice = f"a DNS label is recommended: [{' '.join(problems)}]"
        yield f"metadata.name: this is used in {used_in}, which can result in surprising behavior; {advice}"


def for_pod(prefix: str, pod: Object) -> Iterator[str]:
    """The prefix is empty for a pod, and ends in a dot for a template."""
    path, spec, noted = f"{prefix}spec", pod["spec"], meta.annotations(pod)
    yield from _node_labels(path, spec)
    for key in (key for key in _DEAD_ANNOTATIONS if key in noted):
        yield f"{prefix}metadata.annotations[{key}]: {_DEAD_ANNOTATIONS[key]}"
    if "volumes" in spec:
        yield from _volumes(f"{path}.volumes", spec["volumes"])
    yield from _repeats(path, spec)
    if "overhead" in spec:
        yield from _fractional(f"{path}.overhead", spec["overhead"], "memory", "ephemeral-storage")
    if annotations.POD_SECCOMP in noted and "seccompProfile" not in spec["securityContext"]:
        yield f"{prefix}metadata.annotations[{annotations.POD_SECCOMP}]: {_NO_SECCOMP}"
    every = list(containers.every(path, spec))
    for at, container in every:
        if noted:
            yield from _container_annotations(prefix, pod, container)
        yield from _container(at, container)
    if ports := [port for at, one in every if "ports" in one for port in checks.each(at, one, "ports")]:
        yield from _ports(ports)
    if spec["terminationGracePeriodSeconds"] < 0:
        detail = "must be >= 0; negative values are invalid and will be treated as 1"
        yield f"{path}.terminationGracePeriodSeconds: {detail}"
    if "affinity" in spec:
        terms = scheduling.pod_affinity_terms(f"{path}.affinity", spec["affinity"])
        yield from (f"{at}.labelSelector: {_NO_SELECTOR}" for at, term, _ in terms if "labelSelector" not in term)
    for index, server in enumerate(meta.dig(spec, "dnsConfig", "nameservers") or ()):
        yield from addresses.ip_warnings(f"{path}.dnsConfig.nameservers[{index}]", server)
    for index, alias in enumerate(spec.get("hostAliases", ())):
        yield from addresses.ip_warnings(f"{path}.hostAliases[{index}].ip", alias["ip"])


def _node_labels(path: str, spec: Object) -> Iterator[str]:
    for key in spec.get("nodeSelector", ()):
        if advice := node_selector.DEPRECATED_LABELS.get(key):
            yield f"{path}.nodeSelector[{key}]: {advice}"
    if affinity := meta.dig(spec, "affinity", "nodeAffinity"):
        where, required = f"{path}.affinity.nodeAffinity", meta.dig(affinity, REQUIRED, "nodeSelectorTerms")
        for at, term in checks.indexed(f"{where}.{REQUIRED}.nodeSelectorTerms", required):
            yield from node_selector.term_warnings(at, term)
        for at, term in checks.indexed(f"{where}.{PREFERRED}", affinity.get(PREFERRED)):
            yield from node_selector.term_warnings(f"{at}.preference", term["preference"], check_values=True)
    for index, constraint in enumerate(spec.get("topologySpreadConstraints", ())):
        at, key = f"{path}.topologySpreadConstraints[{index}]", constraint["topologyKey"]
        if advice := node_selector.DEPRECATED_LABELS.get(key):
            yield f"{at}.topologyKey: {key} is {advice}"
        if "labelSelector" not in constraint:
            yield f"{at}.labelSelector: {_NO_SELECTOR}"


def for_claim(path: str, spec: Object) -> Iterator[str]:
    for side in ("requests", "limits"):
        yield from _fractional(f"{path}.resources.{side}", spec["resources"].get(side, {}), "storage")


def _volumes(path: str, volumes: list[Object]) -> Iterator[str]:
    for at, volume in checks.indexed(path, volumes):
        for kind in volume.keys() & _DEAD_VOLUMES:
            yield f"{at}.{kind.replace('storageos', 'storageOS')}: {_DEAD_VOLUMES[kind]}"
        if claim := meta.dig(volume, "ephemeral", "volumeClaimTemplate", "spec"):
            yield from for_claim(f"{at}.ephemeral.volumeClaimTemplate.spec", claim)
    for volume in volumes:
        for kind in volume.keys() & {"configMap", "secret", "downwardAPI"}:
            files = [(item["path"], "") for item in volume[kind].get("items", ())]
            yield from _overlaps(volume, _source_name(kind, volume[kind]), files)
        if "projected" in volume:
            yield from _projected(volume)


def _source_name(kind: str, source: Object) -> str:
    title = kind[0].upper() + kind[1:]
    if kind in ("configMap", "secret"):
        return f"{title} {quote(source.get('name') or source.get('secretName', ''))}"
    return title


def _projected(volume: Object) -> Iterator[str]:
    files: list[tuple[str, str]] = []
    for source in volume["projected"]["sources"] or ():
        if not source:
            yield f"volume {quote(volume['name'])} (Projected) has no sources provided"
        for kind, content in source.items():
            items = [content] if kind == "serviceAccountToken" else content.get("items", ())
            files += [(item["path"], _source_name(kind, content)) for item in items]
    yield from _overlaps(volume, "Projected", files)


def _overlaps(volume: Object, source: str, files: list[tuple[str, str]]) -> Iterator[str]:
    earlier: list[tuple[str, str, str]] = []
    for name, origin in files:
        folder = name.rstrip("/") + "/"
        for other_folder, other_name, other_origin in earlier:
            if folder.startswith(other_folder) or other_folder.startswith(folder):
                pair = ((folder[:-1], origin), (other_name, other_origin))
                clash = " with ".join(quote(path) + (f" ({owner})" if owner else "") for path, owner in pair)
                yield f"volume {quote(volume['name'])} ({source}): overlapping paths: {clash}"
        earlier.append((folder, folder[:-1], origin))


def _repeats(path: str, spec: Object) -> Iterator[str]:
    for group, key in (("hostAliases", "ip"), ("imagePullSecrets", "name")):
        seen = set()
        for index, item in enumerate(spec.get(group, ())):
            if (value := item.get(key, "")) in seen:
                yield f"{path}.{group}[{index}].{key}: duplicate {key} {quote(value)}"
            seen.add(value)
    for index, secret in enumerate(spec.get("imagePullSecrets", ())):
        if not secret:
            yield f'{path}.imagePullSecrets[{index}].name: invalid empty name ""'


def _fractional(path: str, amounts: dict[str, str], *resources: str) -> Iterator[str]:
    for name in resources:
        if name in amounts and quantity.parse(amounts[name]).milli % 1000:
            yield f"{path}[{name}]: fractional byte value {quote(amounts[name])} is invalid, must be an integer"


def _container_annotations(prefix: str, pod: Object, container: Object) -> Iterator[str]:
    context, noted = container.get("securityContext", {}), meta.annotations(pod)
    if (key := annotations.CONTAINER_SECCOMP + container["name"]) in noted and "seccompProfile" not in context:
        yield f"{prefix}metadata.annotations[{key}]: {_NO_SECCOMP}"
    if prefix:
        yield from annotations.app_armor_warnings(prefix, pod, container)


def _container(path: str, container: Object) -> Iterator[str]:
    for name in ("memory", "ephemeral-storage") if container["resources"] else ():
        for side in ("limits", "requests"):
            yield from _fractional(f"{path}.resources.{side}", container["resources"].get(side, {}), name)
    seen = set()
    for index, variable in enumerate(container.get("env", ())):
        name, value = variable["name"], variable.get("value", "")
        if name in seen and (value == f"$({name})" or f"$({name})" not in value):
            hidden = f"hides previous definition of {quote(name)}, which may be dropped when using apply"
            yield f"{path}.env[{index}]: {hidden}"
        seen.add(name)


def _ports(ports: list[tuple[str, Object]]) -> Iterator[str]:
    by_number: dict[tuple[int, str], list[tuple[str, Object]]] = {}
    for at, port in ports:
        if "hostIP" in port and "hostPort" not in port:
            shown = f"Name:{port.get('name', '')} HostPort:0 ContainerPort:{port['containerPort']}"
            yield f"{at}: hostIP set without hostPort: {{{shown} Protocol:{port['protocol']} HostIP:{port['hostIP']}}}"
        others = by_number.setdefault((port["containerPort"], port["protocol"]), [])
        for other_path, other in others:
            if clash := _port_clash(port, other):
                yield f"{at}: {clash} port definition with {other_path}"
        others.append((at, port))
    by_name: dict[str, str] = {}
    for at, port in ports:
        if "name" in port and (first := by_name.setdefault(port["name"], at)) != at:
            winner = f"services and probes that select ports by name will use {first}"
            yield f"{at}: duplicate port name {quote(port['name'])} with {first}, {winner}"


def _port_clash(port: Object, other: Object) -> str | None:
    same_host_port = port.get("hostPort") == other.get("hostPort")
    if same_host_port and port.get("hostIP") == other.get("hostIP"):
        return "duplicate"
    if "hostPort" not in port or "hostPort" not in other:
        return "overlapping"
    return "dangerously ambiguous" if same_host_port and ("hostIP" in port) != ("hostIP" in other) else None
