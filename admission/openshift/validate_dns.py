from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.domain import tolerations
from fakecp.sdk.admission import AdmissionRequest

TRANSPORTS = ("", "Cleartext", "TLS")


class ValidateDNS(Validator):
    rule = on_writes("dnses.operator.openshift.io")
    singleton = False

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        placement = spec.get("nodePlacement", {})
        for key, value in placement.get("nodeSelector", {}).items():
            yield from field.each_invalid("spec.nodePlacement.nodeSelector", key, names.qualified_name(key))
            yield from field.each_invalid("spec.nodePlacement.nodeSelector", value, names.label_value(value))
        yield from tolerations.validate("spec.nodePlacement.tolerations", placement.get("tolerations", []))
        yield from _check_resolvers(spec.get("upstreamResolvers", {}), old)
        yield from _check_servers(spec.get("servers", []), old)


def _check_resolvers(resolvers: Object, old: Object | None) -> Errors:
    config = resolvers.get("transportConfig", {})
    unchanged = old is not None and config == (meta.dig(old, "upstreamResolvers", "transportConfig") or {})
    if unchanged and config.get("transport", "") not in TRANSPORTS:
        return
    yield from _check_transport("spec.upstreamResolvers.transportConfig", config)
    for index, upstream in enumerate(resolvers.get("upstreams", ()) if config.get("transport") == "TLS" else ()):
        if upstream.get("type") == "SystemResolvConf":
            detail = "SystemResolvConf is not allowed when TLS is configured as the transport"
            yield field.invalid(f"spec.upstreamResolvers.upstreams[{index}].type", upstream["type"], detail)


def _check_servers(servers: list[Object], old: Object | None) -> Errors:
    checked = [(index, _server_transport(server)) for index, server in enumerate(servers)]
    if old is not None:
        # As upstream: a new server goes unchecked, and of the changed ones only the last is reported.
        before = {server.get("name"): _server_transport(server) for server in old.get("servers", ())}
        checked = [(at, config) for at, config in checked if before.get(servers[at].get("name"), config) != config][-1:]
    for index, config in checked:
        yield from _check_transport(f"spec.servers[{index}].forwardPlugin.transportConfig", config)


def _server_transport(server: Object) -> Object:
    return meta.dig(server, "forwardPlugin", "transportConfig") or {}


def _check_transport(path: str, config: Object) -> Errors:
    transport = config.get("transport", "")
    if transport not in TRANSPORTS:
        yield field.invalid(f"{path}.transport", transport, "unknown transport")
    elif transport != "TLS" and "tls" in config:
        detail = "TLS must not be configured when using an empty or cleartext transport"
        yield field.invalid(f"{path}.tls", config["tls"], detail)
    elif transport == "TLS" and not meta.dig(config, "tls", "serverName"):
        yield field.required(f"{path}.tls.serverName", "transportConfig requires a serverName when transport is TLS")
