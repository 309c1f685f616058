import re
from collections.abc import Iterable
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors, quote
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, metadata
from fakecp.kinds.core import service, service_validation
from fakecp.kinds.strategy import Strategy, age

CLASS_ANNOTATION = "kubernetes.io/ingress.class"
_WILDCARD = rf"\*\.{names.DNS_SUBDOMAIN}"
_PATH_TYPES = ("Exact", "ImplementationSpecific", "Prefix")


def _host(text: str) -> Iterable[str]:
    if "*" not in text:
        return names.dns_subdomain(text)
    rule = (
        "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must consist of "
        "lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character"
    )
    problems = ["must be no more than 253 characters"] if len(text.encode()) > 253 else []
    return problems + ([] if re.fullmatch(_WILDCARD, text) else [names.regex_message(rule, _WILDCARD, "*.example.com")])


def validate_reference(path: str, reference: Object) -> Errors:
    yield from checks.syntax(path, reference, "apiGroup", names.dns_subdomain)
    for name in ("kind", "name"):
        yield from checks.required_syntax(path, reference, name, names.path_segment)


def _validate_backend(path: str, backend: Object) -> Errors:
    if "service" in backend and "resource" in backend:
        yield field.invalid(path, "", "cannot set both resource and service backends")
    elif "resource" in backend:
        yield from validate_reference(f"{path}.resource", backend["resource"])
    elif "service" in backend:
        yield from checks.required_syntax(f"{path}.service", backend["service"], "name", names.dns_1035_label)
        port = backend["service"]["port"]
        if len(port) > 1:
            yield field.invalid(path, "", "cannot set both port name & port number")
        elif not port:
            yield field.required(path, "port name or number is required")
        else:
            ((name, value),) = port.items()
            yield from checks.port(f"{path}.service.port.{name}", value)
    else:
        yield field.invalid(path, "", "resource or service backend is required")


def _validate_path(at: str, entry: Object) -> Errors:
    kind, text = entry["pathType"], entry.get("path", "")
    if kind is None:
        yield field.required(f"{at}.pathType", "pathType must be specified")
        return
    problems = []
    if kind not in _PATH_TYPES:
        yield field.not_supported(f"{at}.pathType", kind, _PATH_TYPES)
    elif not text.startswith("/") and (text or kind != "ImplementationSpecific"):
        problems.append("must be an absolute path")
    if kind in ("Exact", "Prefix"):
        problems += [f"must not contain '{part}'" for part in ("//", "/./", "/../", "%2f", "%2F") if part in text]
        problems += [f"cannot end with '{end}'" for end in ("/..", "/.") if text.endswith(end)]
    yield from field.each_invalid(f"{at}.path", text, problems)
    yield from _validate_backend(f"{at}.backend", entry["backend"])


def _validate_spec(spec: Object) -> Errors:
    if "defaultBackend" in spec:
        yield from _validate_backend("spec.defaultBackend", spec["defaultBackend"])
    elif "rules" not in spec:
        yield field.invalid("spec", None, "either `defaultBackend` or `rules` must be specified")
    for at, rule in checks.each("spec", spec, "rules"):
        if host := rule.get("host"):
            if addresses.parse(host):
                yield field.invalid(f"{at}.host", host, "must be a DNS name, not an IP address")
            yield from field.each_invalid(f"{at}.host", host, _host(host))
        if "http" in rule:
            yield from checks.present(f"{at}.http", rule["http"], "paths")
            for inner, entry in checks.each(f"{at}.http", rule["http"], "paths"):
                yield from _validate_path(inner, entry)
    for at, tls in checks.each("spec", spec, "tls"):
        for inner, host in checks.each(at, tls, "hosts"):
            yield from field.each_invalid(inner, host, _host(host))
        yield from checks.syntax(at, tls, "secretName", names.dns_subdomain)
    yield from checks.syntax("spec", spec, "ingressClassName", names.dns_subdomain)


class IngressStatusRules(service.BalancerStatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        for at, point in checks.each("status.loadBalancer", new["status"]["loadBalancer"], "ingress"):
            if "ip" in point:
                yield from addresses.ip(f"{at}.ip", point["ip"])
            yield from service_validation.balancer_hostname(at, point)


class IngressStrategy(Strategy):
    generation_follows = ("spec",)
    subresources = {"status": IngressStatusRules()}

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])
        annotated = meta.annotations(obj).get(CLASS_ANNOTATION)
        if annotated is not None and obj["spec"].get("ingressClassName", annotated) != annotated:
            detail = "must match `ingressClassName` when both are specified"
            yield field.invalid(f"annotations.{CLASS_ANNOTATION}", annotated, detail)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from super().validate(new)
        yield from _validate_spec(new["spec"])

    def create_warnings(self, obj: Object) -> Iterable[str]:
        if CLASS_ANNOTATION in meta.annotations(obj) and "ingressClassName" not in obj["spec"]:
            yield f"annotation {quote(CLASS_ANNOTATION)} is deprecated, please use 'spec.ingressClassName' instead"

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        rules = spec.get("rules", [])
        named = [index for index, rule in enumerate(rules) if "host" in rule][:3]
        hosts = ",".join(rules[index]["host"] for index in named) or "*"
        if len(named) == 3 and named[-1] < len(rules) - 1:
            hosts += f" + {len(rules) - 3} more..."
        return [
            meta.name(obj),
            spec.get("ingressClassName", "<none>"),
            hosts,
            ",".join(service.balancer_addresses(obj)),
            "80, 443" if "tls" in spec else "80",
            age(obj, now),
        ]


STRATEGY = IngressStrategy()
