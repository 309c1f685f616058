"""Validation of a pod's volumes. The sources that a storage vendor provides are in `vendor_volumes`."""

from collections.abc import Generator

from fakecp.api import field, meta, names, quantity
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.pod_spec import claim_spec, environment, vendor_volumes

_HOST_PATH_TYPES = ("", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket")
_ONE_TYPE = "may not specify more than 1 volume type"
_MISSPELT_WHEN_EXTRA = {"downwardAPI": "downwarAPI", "cephfs": "cephFS"}


def validate(path: str, volumes: list[Object], pod_name: str) -> Generator[FieldError, None, dict[str, Object]]:
    """Returns the valid volumes by name: a mount of any other is reported as not found. A template has no name."""
    valid: dict[str, Object] = {}
    own_claims = {f"{pod_name}-{volume['name']}" for volume in volumes if pod_name and "ephemeral" in volume}
    for at, volume in checks.indexed(path, volumes):
        problems = [
            *_validate_source(at, volume, pod_name),
            *checks.required_syntax(at, volume, "name", names.dns_label),
        ]
        if volume["name"] in valid:
            problems.append(field.duplicate(f"{at}.name", volume["name"]))
        if not problems:
            valid[volume["name"]] = volume
        yield from problems
        if own_claims and (claim := meta.dig(volume, "persistentVolumeClaim", "claimName")) in own_claims:
            detail = "must not reference a PVC that gets created for an ephemeral volume"
            yield field.invalid(f"{at}.persistentVolumeClaim.claimName", claim, detail)
    return valid


def _validate_source(path: str, volume: Object, pod_name: str) -> Errors:
    kinds = [kind for kind in _SOURCES if kind in volume]
    if not kinds:
        yield field.required(path, "must specify a volume type")
    for kind in kinds:
        if kind != kinds[0]:
            yield field.forbidden(f"{path}.{_MISSPELT_WHEN_EXTRA.get(kind, kind)}", _ONE_TYPE)
        else:
            yield from _SOURCES[kind](
                f"{path}.{'persistentDisk' if kind == 'gcePersistentDisk' else kind}", volume[kind]
            )
        if kind == "iscsi" and "initiatorName" in volume[kind]:
            yield from vendor_volumes.iscsi_name(path, volume["name"], volume[kind])
    if kinds == ["ephemeral"] and pod_name and volume["name"]:
        claim = f"{pod_name}-{volume['name']}"
        for problem in names.dns_subdomain(claim):
            yield field.invalid(f"{path}.name", volume["name"], f"PVC name {field.quote(claim)}: {problem}")


def _empty_dir(path: str, source: Object) -> Errors:
    if quantity.parse(source.get("sizeLimit", "0")).nanos < 0:
        yield field.forbidden(f"{path}.sizeLimit", "SizeLimit field must be a valid resource quantity")


def host_path(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "path")
    if source["path"]:
        yield from checks.no_backsteps(f"{path}.path", source["path"])
        yield from checks.one_of(path, source, "type", _HOST_PATH_TYPES)


def _git_repo(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "repository")
    yield from checks.descending_path(f"{path}.directory", source.get("directory", ""))


def _mode(path: str, holder: Object, key: str) -> Errors:
    if not 0 <= holder.get(key, 0) <= 0o777:
        yield field.invalid(f"{path}.{key}", holder[key], "must be a number between 0 and 0777 (octal), both inclusive")


def _file_name(path: str, holder: Object) -> Errors:
    at, name = f"{path}.path", holder["path"]
    yield from checks.descending_path(at, name)
    if name.startswith("..") and not name.startswith("../"):
        yield field.invalid(at, name, "must not start with '..'")


def _key_to_path(path: str, item: Object) -> Errors:
    yield from checks.present(path, item, "key", "path")
    yield from _file_name(path, item)
    yield from _mode(path, item, "mode")


def _keys_of(name_field: str) -> checks.Check:
    def check(path: str, source: Object) -> Errors:
        yield from checks.present(path, source, name_field)
        yield from _mode(path, source, "defaultMode")
        for at, item in checks.each(path, source, "items"):
            yield from _key_to_path(at, item)

    return check


def _downward_file(path: str, item: Object) -> Errors:
    yield from checks.present(path, item, "path")
    yield from _file_name(path, item)
    if "fieldRef" in item:
        yield from environment.validate_field_reference(f"{path}.fieldRef", item["fieldRef"], environment.VOLUME_FIELDS)
        if "resourceFieldRef" in item:
            yield field.invalid(path, "resource", "fieldRef and resourceFieldRef can not be specified simultaneously")
    elif "resourceFieldRef" in item:
        at = f"{path}.resourceFieldRef"
        yield from environment.validate_resource_reference(at, item["resourceFieldRef"], in_volume=True)
    else:
        yield field.required(path, "one of fieldRef and resourceFieldRef is required")
    yield from _mode(path, item, "mode")


def _downward_api(path: str, source: Object) -> Errors:
    yield from _mode(path, source, "defaultMode")
    for item in source.get("items", ()):
        yield from _downward_file(path, item)


def _projected(path: str, projected: Object) -> Errors:
    yield from _mode(path, projected, "defaultMode")
    taken = set()
    for where, source in checks.each(path, projected, "sources"):
        for kind in (kind for kind in ("secret", "configMap", "downwardAPI") if kind in source):
            at, downward = f"{where}.{kind}", kind == "downwardAPI"
            if not downward:
                yield from checks.present(at, source[kind], "name")
            for item_path, item in checks.indexed(f"{at}.items", source[kind].get("items")):
                yield from _downward_file(at, item) if downward else _key_to_path(item_path, item)
                if item["path"] and item["path"] in taken:
                    culprit = item["path"] if downward else source[kind].get("name", "")
                    yield field.invalid(path, culprit, "conflicting duplicate paths")
                taken.add(item["path"])
        if "serviceAccountToken" in source:
            yield from _token(path, f"{where}.serviceAccountToken", source["serviceAccountToken"])
        if len(source) > 1:
            yield field.forbidden(where, f"{_ONE_TYPE} per source")


def _token(volume_path: str, path: str, token: Object) -> Errors:
    seconds = token["expirationSeconds"]
    if not 600 <= seconds <= 2**32:
        bound = "less than 10 minutes" if seconds < 600 else "larger than 2^32 seconds"
        yield field.invalid(f"{path}.expirationSeconds", seconds, f"may not specify a duration {bound}")
    yield from checks.present(volume_path, token, "path")
    yield from _file_name(volume_path, token)


def _ephemeral(path: str, source: Object) -> Errors:
    at, template = f"{path}.volumeClaimTemplate", source.get("volumeClaimTemplate")
    if template is None:
        yield field.required(at)
        return
    yield from metadata.validate_claim_template(f"{at}.metadata", template)
    yield from claim_spec.validate(f"{at}.spec", template["spec"])


# In upstream's order, which decides which of two sources is the extra one.
_SOURCES: dict[str, checks.Check] = {
    "emptyDir": _empty_dir,
    "hostPath": host_path,
    "gitRepo": _git_repo,
    "gcePersistentDisk": vendor_volumes.partitioned("pdName"),
    "awsElasticBlockStore": vendor_volumes.partitioned("volumeID"),
    "secret": _keys_of("secretName"),
    "nfs": vendor_volumes.nfs,
    "iscsi": vendor_volumes.iscsi,
    "glusterfs": vendor_volumes.needing("endpoints", "path"),
    "flocker": vendor_volumes.flocker,
    "persistentVolumeClaim": vendor_volumes.needing("claimName"),
    "rbd": vendor_volumes.needing("monitors", "image"),
    "cinder": vendor_volumes.cinder,
    "cephfs": vendor_volumes.needing("monitors"),
    "quobyte": vendor_volumes.quobyte,
    "downwardAPI": _downward_api,
    "fc": vendor_volumes.fibre_channel,
    "flexVolume": vendor_volumes.flex,
    "configMap": _keys_of("name"),
    "azureFile": vendor_volumes.needing("secretName", "shareName"),
    "vsphereVolume": vendor_volumes.needing("volumePath"),
    "photonPersistentDisk": vendor_volumes.needing("pdID"),
    "portworxVolume": vendor_volumes.needing("volumeID"),
    "azureDisk": vendor_volumes.azure_disk,
    "storageos": vendor_volumes.storage_os,
    "projected": _projected,
    "scaleIO": vendor_volumes.needing("gateway", "system", "volumeName"),
    "csi": vendor_volumes.csi,
    "ephemeral": _ephemeral,
}
