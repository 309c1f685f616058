"""Validation of the volume sources that reach a storage system."""

import re

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks

_ISCSI_FORMATS = {"iqn": r"iqn\.\d{4}-\d{2}\.[A-Za-z0-9.-]+:[^,;*&$|\s]+\Z", "eui": r"^eui.[A-Za-z0-9]{16}\Z"}
_ISCSI_FORMATS["naa"] = r"^naa.[A-Za-z0-9]{32}\Z"
_MANAGED_DISK = "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}"
_BLOB_DISK = "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd"


def needing(*keys: str) -> checks.Check:
    return lambda path, source: checks.present(path, source, *keys)


def partitioned(key: str) -> checks.Check:
    def check(path: str, source: Object) -> Errors:
        yield from checks.present(path, source, key)
        yield from checks.between(f"{path}.partition", source.get("partition"), 1, 255)

    return check


def nfs(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "server", "path")
    if not source["path"].startswith("/"):
        yield field.invalid(f"{path}.path", source["path"], "must be an absolute path")


def _iscsi_format(value: str) -> list[str]:
    if value[:3] not in _ISCSI_FORMATS:
        return ["must be valid format starting with iqn, eui, or naa"]
    return [] if re.search(_ISCSI_FORMATS[value[:3]], value) else ["must be valid format"]


def iscsi(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "targetPortal")
    yield from checks.required_syntax(path, source, "iqn", _iscsi_format)
    yield from checks.between(f"{path}.lun", source["lun"], 0, 255)
    if (source.get("chapAuthDiscovery") or source.get("chapAuthSession")) and "secretRef" not in source:
        yield field.required(f"{path}.secretRef")
    if "initiatorName" in source:
        yield from field.each_invalid(
            f"{path}.initiatorname", source["initiatorName"], _iscsi_format(source["initiatorName"])
        )


def iscsi_name(path: str, volume_name: str, source: Object) -> Errors:
    if len(f"{volume_name}:{source['targetPortal']}".encode()) > 64:
        detail = "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters"
        yield field.invalid(f"{path}.name", volume_name, f"{detail} if iscsi.initiatorName is specified.")


def flocker(path: str, source: Object) -> Errors:
    if not source:
        yield field.required(path, "one of datasetName and datasetUUID is required")
    if len(source) > 1:
        yield field.invalid(path, "resource", "datasetName and datasetUUID can not be specified simultaneously")
    if "/" in source.get("datasetName", ""):
        yield field.invalid(f"{path}.datasetName", source["datasetName"], "must not contain '/'")


def _secret_name(path: str, source: Object, key: str = "secretRef") -> Errors:
    if key in source:
        yield from checks.present(f"{path}.{key}", source[key], "name")


def cinder(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "volumeID")
    yield from _secret_name(path, source)


def quobyte(path: str, source: Object) -> Errors:
    pairs = "must be a host:port pair or multiple pairs separated by commas"
    if not source["registry"]:
        yield field.required(f"{path}.registry", pairs)
    elif len(source.get("tenant", "").encode()) > 64:
        yield field.required(f"{path}.tenant", "must be a UUID and may not exceed a length of 64 characters")
    else:
        for address in source["registry"].split(","):
            if not re.fullmatch(r"(\[[^\[\]]*\]|[^:\[\]]*):[^:\[\]]*", address):
                yield field.invalid(f"{path}.registry", source["registry"], pairs)
    yield from checks.present(path, source, "volume")


def fibre_channel(path: str, source: Object) -> Errors:
    at = f"{path}.targetWWNs"
    if "targetWWNs" not in source:
        if "wwids" not in source:
            yield field.required(at, "must specify either targetWWNs or wwids, but not both")
        return
    if "wwids" in source:
        yield field.invalid(at, source["targetWWNs"], "targetWWNs and wwids can not be specified simultaneously")
    if "lun" not in source:
        yield field.required(f"{path}.lun", "lun is required if targetWWNs is specified")
    yield from checks.between(f"{path}.lun", source.get("lun"), 0, 255)


def flex(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "driver")
    for key in source.get("options", ()):
        if f".{key.partition('/')[0].lower()}".endswith((".kubernetes.io", ".k8s.io")):
            yield field.invalid(f"{path}.options[{key}]", key, "kubernetes.io and k8s.io namespaces are reserved")


def azure_disk(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "diskName", "diskURI")
    yield from checks.one_of(path, source, "cachingMode", ("None", "ReadOnly", "ReadWrite"))
    yield from checks.one_of(path, source, "kind", ("Dedicated", "Managed", "Shared"))
    start, shape = ("/subscriptions/", _MANAGED_DISK) if source["kind"] == "Managed" else ("https://", _BLOB_DISK)
    if not source["diskURI"].startswith(start):
        yield field.not_supported(f"{path}.diskURI", source["diskURI"], (shape,))


def storage_os(path: str, source: Object) -> Errors:
    yield from checks.required_syntax(path, source, "volumeName", names.dns_label)
    yield from checks.syntax(path, source, "volumeNamespace", names.dns_label)
    yield from _secret_name(path, source)


def csi(path: str, source: Object) -> Errors:
    yield from checks.driver_name(f"{path}.driver", source["driver"])
    if (secret := source.get("nodePublishSecretRef")) is not None:
        yield from checks.present(f"{path}.nodePublishSecretRef", secret, "name")
        if "name" in secret:
            yield from field.each_invalid(f"{path}.name", secret["name"], names.dns_subdomain(secret["name"]))
