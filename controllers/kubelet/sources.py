"""The files and the environment that a pod takes from ConfigMaps, Secrets and its own fields."""

import base64
import re
from pathlib import PurePosixPath

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS, SECRETS, Resource
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.sdk.protocols import Reader

ROOT_CA = "kube-root-ca.crt"
"""Every pod mounts it, but only a controller publishes it, and that one may not be running."""
_REFERENCE = r"\$\$|\$\(([^)]*)\)"


class Missing(Exception):
    """Its text is the kubelet's."""


class Sources:
    """What is looked for in vain is noted in the pod's state, so that its arrival wakes the pod."""

    def __init__(self, reader: Reader, state: PodState, *, lenient: bool = False) -> None:
        self.reader, self._state, self.lenient = reader, state, lenient

    def volumes(self) -> dict[str, dict[str, bytes]]:
        """The files of each volume that a container uses; no other is set up. Raises Missing."""
        found = {}
        for volume in self._state.used_volumes():
            try:
                parts = meta.dig(volume, "projected", "sources") or [volume]
                found[volume["name"]] = {path: data for part in parts for path, data in self._files(part).items()}
            except Missing as error:
                raise Missing(f"MountVolume.SetUp failed for volume {quote(volume['name'])} : {error}") from None
        return found

    def files(self, container: Object) -> dict[str, bytes]:
        """By absolute path."""
        volumes, found = self.volumes(), {}
        for mount in container.get("volumeMounts", ()):
            below = PurePosixPath(mount.get("subPath", ""))
            for name, data in volumes.get(mount["name"], {}).items():
                if (path := PurePosixPath(name)).is_relative_to(below):
                    found[str(PurePosixPath(mount["mountPath"], path.relative_to(below)))] = data
        return found

    def check(self, container: Object) -> None:
        """Raises Missing if the container's variables or mounts cannot be made."""
        env = self.environment(container)
        for mount in container.get("volumeMounts", ()):
            if "subPathExpr" in mount and not self.lenient:
                _check_sub_path(mount["subPathExpr"], env | _known_at_start(container))

    def environment(self, container: Object) -> dict[str, str]:
        """Raises Missing."""
        env: dict[str, str] = {}
        for source in container.get("envFrom", ()):
            for resource, member in ((CONFIG_MAPS, "configMapRef"), (SECRETS, "secretRef")):
                data = self._data(resource, source[member]) if member in source else {}
                env |= {source.get("prefix", "") + key: value.decode(errors="replace") for key, value in data.items()}
        for variable in container.get("env", ()):
            value = (
                self._value(variable["valueFrom"])
                if "valueFrom" in variable
                else expand(variable.get("value", ""), env)
            )
            if value is not None:
                env[variable["name"]] = value
        return env

    def _value(self, source: Object) -> str | None:
        if "fieldRef" in source:
            return self._field(source["fieldRef"]["fieldPath"])
        for resource, member in ((CONFIG_MAPS, "configMapKeyRef"), (SECRETS, "secretKeyRef")):
            if reference := source.get(member):
                if (value := self._data(resource, reference).get(reference["key"])) is not None:
                    return value.decode(errors="replace")
                where = f"{resource.kind} {self._state.key.namespace}/{reference.get('name', '')}"
                self._miss(resource, reference, f"couldn't find key {reference['key']} in {where}")
        return None

    def _field(self, path: str) -> str:
        if subscript := re.fullmatch(r"metadata\.(\w+)\['(.*)'\]", path):
            return meta.dig(self._state.pod, "metadata", *subscript.groups()) or ""
        return str(meta.dig(self._state.pod, *path.removesuffix("s" if path.endswith("IPs") else "").split(".")) or "")

    def _files(self, part: Object) -> dict[str, bytes]:
        resource, source = (SECRETS, part["secret"]) if "secret" in part else (CONFIG_MAPS, part.get("configMap"))
        if source is None:
            return {}
        reference = {"name": source.get("secretName")} | source
        data = self._data(resource, reference)
        for item in source.get("items", ()):
            if item["key"] not in data:
                what = "configmap references non-existent config key"
                what = "references non-existent secret key" if resource is SECRETS else what
                self._miss(resource, reference, f"{what}: {item['key']}")
        return {i["path"]: data[i["key"]] for i in source["items"] if i["key"] in data} if "items" in source else data

    def _data(self, resource: Resource, reference: Object) -> dict[str, bytes]:
        name = reference.get("name") or ""
        found = self.reader.find(resource, ObjectKey(self._state.key.namespace, name))
        if found is None:
            self._miss(resource, reference, f"{resource.kind.lower()} {quote(name)} not found")
            return {}
        plain, encoded = ({}, "data") if resource is SECRETS else (found.get("data", {}), "binaryData")
        decoded = {key: base64.b64decode(text or "") for key, text in found.get(encoded, {}).items()}
        return {key: text.encode() for key, text in plain.items()} | decoded

    def _miss(self, resource: Resource, reference: Object, message: str) -> None:
        name = reference.get("name") or ""
        if not (self.lenient or reference.get("optional") or name == ROOT_CA):
            self._state.missing += ((resource.kind, ObjectKey(self._state.key.namespace, name)),)
            raise Missing(message)


def _known_at_start(container: Object) -> dict[str, str]:
    """Stand-ins for addresses and resources, which always have a value by then."""
    return {
        variable["name"]: "0"
        for variable in container.get("env", ())
        if meta.dig(variable, "valueFrom", "resourceFieldRef")
        or (meta.dig(variable, "valueFrom", "fieldRef", "fieldPath") or "").startswith("status.")
    }


def _check_sub_path(expression: str, env: dict[str, str]) -> None:
    if lacking := {name for name in re.findall(_REFERENCE, expression) if name and not env.get(name)}:
        raise Missing(f"missing value for {', '.join(sorted(lacking))}")
    if (path := expand(expression, env)).startswith("/"):
        raise Missing(f"error SubPath `{path}` must not be an absolute path")
    if ".." in path.split("/"):
        raise Missing(f"unable to provision SubPath `{path}`: must not contain '..'")


def expand(text: str, env: dict[str, str]) -> str:
    """`$(NAME)` stands for an earlier variable, and `$$` for `$`."""
    return re.sub(_REFERENCE, lambda match: "$" if match[1] is None else env.get(match[1], match[0]), text)
