"""Validation of a PodSpec, in upstream's order."""

import re

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds import addresses, checks, metadata
from fakecp.kinds.pod_spec import annotations, containers, resources, scheduling, security, volumes, windows

RESTART_POLICIES = ("Always", "OnFailure", "Never")
_DNS_POLICIES = ("ClusterFirstWithHostNet", "ClusterFirst", "Default", "None")
_SEARCH_LABEL = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
_SEARCH = rf"{_SEARCH_LABEL}(\.{_SEARCH_LABEL})*"


def validate_template_metadata(path: str, template: Object) -> Errors:
    yield from metadata.validate_labels(f"{path}.labels", meta.labels(template))
    yield from metadata.validate_annotations(f"{path}.annotations", meta.annotations(template))
    yield from annotations.validate(f"{path}.annotations", meta.annotations(template), template["spec"])


def validate_template(path: str, template: Object) -> Errors:
    yield from validate_template_metadata(path, template)
    yield from validate_spec(f"{path}.spec", template["spec"], None)
    yield from annotations.validate_against_fields(f"{path}.spec", template)
    if "ephemeralContainers" in template["spec"]:
        yield field.forbidden(f"{path}.spec.ephemeralContainers", "ephemeral containers not allowed in pod template")


def validate_spec(path: str, spec: Object, pod: Object | None) -> Errors:
    """The pod is None for the spec of a template."""
    valid_volumes: dict[str, Object] = {}
    if "volumes" in spec:
        valid_volumes = yield from volumes.validate(f"{path}.volumes", spec["volumes"], meta.name(pod) if pod else "")
    claims = {claim["name"] for claim in spec.get("resourceClaims", ()) if claim["name"]}
    if "resourceClaims" in spec:
        is_mirror = pod is not None and pods.is_mirror(pod)
        yield from resources.validate_pod_claims(f"{path}.resourceClaims", spec["resourceClaims"], is_mirror)
    yield from containers.ContainerRules(path, spec, valid_volumes, claims).validate()
    if "resources" in spec:
        yield from resources.validate_pod_level(path, spec, claims)
    if spec.get("hostNetwork"):
        yield from _validate_host_network(path, spec, pod is not None)
    yield from checks.one_of(path, spec, "restartPolicy", RESTART_POLICIES)
    yield from checks.one_of(path, spec, "dnsPolicy", _DNS_POLICIES)
    yield from metadata.validate_labels(f"{path}.nodeSelector", spec.get("nodeSelector"))
    if spec["securityContext"] or "hostPID" in spec:
        yield from security.validate_pod(path, spec)
    yield from _validate_placement_and_dns(path, spec)
    every = list(containers.every(path, spec))
    yield from windows.validate_host_process(path, spec, every)
    if spec.get("hostUsers") is False:
        yield from _validate_own_users(path, spec, every)
    yield from _validate_identity(path, spec)
    if "overhead" in spec:
        yield from resources.validate_requirements(f"{path}.overhead", {"limits": spec["overhead"]})
    if "os" in spec:
        yield from windows.validate_os(path, spec, every)


def _validate_placement_and_dns(path: str, spec: Object) -> Errors:
    if "affinity" in spec:
        yield from scheduling.validate_affinity(f"{path}.affinity", spec["affinity"])
    if "dnsConfig" in spec or spec["dnsPolicy"] == "None":
        yield from _validate_dns(f"{path}.dnsConfig", spec.get("dnsConfig"), spec["dnsPolicy"])
    for index, gate in enumerate(spec.get("readinessGates", ())):
        yield from checks.syntax(f"{path}.readinessGates[{index}]", gate, "conditionType", names.qualified_name)
    if "schedulingGates" in spec:
        yield from scheduling.validate_gates(f"{path}.schedulingGates", spec["schedulingGates"])
    if "topologySpreadConstraints" in spec:
        yield from scheduling.validate_spread(f"{path}.topologySpreadConstraints", spec["topologySpreadConstraints"])


def _validate_identity(path: str, spec: Object) -> Errors:
    yield from checks.syntax(path, spec, "serviceAccountName", names.dns_subdomain)
    yield from checks.syntax(path, spec, "nodeName", names.dns_subdomain)
    yield from checks.between(f"{path}.activeDeadlineSeconds", spec.get("activeDeadlineSeconds"), 1, checks.MAX_INT32)
    yield from checks.syntax(path, spec, "hostname", names.dns_label)
    yield from checks.syntax(path, spec, "subdomain", names.dns_label)
    yield from scheduling.validate_tolerations(f"{path}.tolerations", spec.get("tolerations"))
    for index, alias in enumerate(spec.get("hostAliases", ())):
        yield from addresses.ip(f"{path}.hostAliases[{index}].ip", alias["ip"])
        for at, name in checks.indexed(f"{path}.hostAliases[{index}].hostnames", alias.get("hostnames")):
            yield from field.each_invalid(at, name, names.dns_subdomain(name))
    yield from checks.syntax(path, spec, "priorityClassName", names.dns_subdomain)
    yield from checks.syntax(path, spec, "runtimeClassName", names.dns_subdomain)
    if "preemptionPolicy" in spec:
        yield from checks.required_one_of(path, spec, "preemptionPolicy", ("PreemptLowerPriority", "Never"))


def _validate_host_network(path: str, spec: Object, is_pod: bool) -> Errors:
    for where, container in checks.each(path, spec, "containers"):
        for at, port in checks.each(where, container, "ports"):
            if (is_pod or "hostPort" in port) and port.get("hostPort", 0) != port["containerPort"]:
                detail = "must match `containerPort` when `hostNetwork` is true"
                yield field.invalid(f"{at}.hostPort", port.get("hostPort", 0), detail)


def _validate_own_users(path: str, spec: Object, every: windows.Containers) -> Errors:
    detail = "when `hostUsers` is false"
    for name, shown in (("hostNetwork", "hostNetwork"), ("hostPID", "HostPID"), ("hostIPC", "HostIPC")):
        if name in spec:
            yield field.forbidden(f"{path}.{shown}", detail)
    yield from (field.forbidden(f"{at}.volumeDevices", detail) for at, one in every if "volumeDevices" in one)


def _validate_dns(path: str, config: Object | None, policy: str) -> Errors:
    if config is None:
        yield field.required(path, "must provide `dnsConfig` when `dnsPolicy` is None")
        return
    servers, searches = config.get("nameservers", []), config.get("searches", [])
    if policy == "None" and not servers:
        yield field.required(f"{path}.nameservers", "must provide at least one DNS nameserver when `dnsPolicy` is None")
        return
    if len(servers) > 3:
        yield field.invalid(f"{path}.nameservers", servers, "must not have more than 3 nameservers")
    for at, server in checks.indexed(f"{path}.nameservers", servers):
        yield from addresses.ip(at, server)
    if len(searches) > 32:
        yield field.invalid(f"{path}.searches", searches, "must not have more than 32 search paths")
    if len(" ".join(searches).encode()) > 2048:
        detail = "must not have more than 2048 characters (including spaces) in the search list"
        yield field.invalid(f"{path}.searches", searches, detail)
    for at, search in checks.indexed(f"{path}.searches", searches):
        if search != ".":
            yield from field.each_invalid(at, search.removesuffix("."), _search_domain(search.removesuffix(".")))
    for at, option in checks.each(path, config, "options"):
        if "name" not in option:
            yield field.required(at, "must not be empty")


def _search_domain(value: str) -> list[str]:
    problems = ["must be no more than 253 characters"] if len(value.encode()) > 253 else []
    if not re.fullmatch(_SEARCH, value):
        text = (
            "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or '.', "
            "and must start and end with an alphanumeric character"
        )
        problems.append(names.regex_message(text, _SEARCH, "example.com"))
    return problems
