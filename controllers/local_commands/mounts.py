"""A container's mounts, kept in a folder of this machine under the paths that they have in the pod."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS, SECRETS, SERVICE_ACCOUNTS
from fakecp.controllers.local_commands import volume_files
from fakecp.controllers.local_commands.bubblewrap import Bind
from fakecp.controllers.local_commands.volume_files import File
from fakecp.sdk.process import Process
from fakecp.sdk.protocols import Client

TOKEN_SECONDS = 365 * 86_400
"""Tokens are not renewed, so they have to outlast the process."""
FILLED = ("configMap", "secret", "downwardAPI", "projected")
WRITABLE = ("emptyDir", "persistentVolumeClaim", "ephemeral")


class Mounts:
    def __init__(self, process: Process, client: Client, root: Path, shared: Path, authority: str) -> None:
        self._process, self._client, self._root, self._shared = process, client, root, shared
        self._authority = authority
        self._volumes = {each["name"]: each for each in process.pod["spec"].get("volumes", ())}
        # Normalized from the root, so that no `..` in a mount path leads out of the folder.
        listed = process.container.get("volumeMounts", ())
        self._mounts = dict(sorted(((_absolute(each["mountPath"]), each) for each in listed), key=lambda one: one[0]))
        self._tokens: dict[str, str] = {}
        self._written: dict[Path, dict[str, File]] = {}

    async def token(self, audience: str = "") -> str:
        """Bound to the pod, so it is void once that is gone."""
        if audience not in self._tokens:
            pod = self._process.pod
            account = {"namespace": meta.namespace(pod), "name": pod["spec"].get("serviceAccountName", "default")}
            spec: Object = {"expirationSeconds": TOKEN_SECONDS, "audiences": [audience] if audience else []}
            if "serviceAccountName" in pod["spec"]:
                spec["boundObjectRef"] = {"apiVersion": "v1", "kind": "Pod", "name": meta.name(pod)}
            answer = await self._client.create(SERVICE_ACCOUNTS, {"metadata": account, "spec": spec}, "token")
            self._tokens[audience] = answer["status"]["token"]
        return self._tokens[audience]

    def left_out(self) -> Iterator[str]:
        """A sentence on each mount that cannot be had."""
        for path, mount in self._mounts.items():
            if (kind := _kind(self._volumes[mount["name"]])) not in (*FILLED, *WRITABLE):
                yield f"Nothing is mounted at {path}: fakecp gives programs no {kind} volume ({quote(mount['name'])})"

    def concerns(self, obj: Object) -> bool:
        """Whether a change of this ConfigMap, Secret or pod may change a file."""
        pod = self._process.pod
        if obj["kind"] == "Pod" or meta.namespace(obj) != meta.namespace(pod):
            return meta.uid(obj) == meta.uid(pod)
        parts = (part for mount in self._mounts.values() for part in _parts(self._volumes[mount["name"]]))
        return any(meta.name(obj) == _source_name(source) for _, source in parts)

    async def set_up(self) -> list[Bind]:
        self._root.mkdir()
        binds = []
        for path, mount in self._mounts.items():
            kind = _kind(self._volumes[mount["name"]])
            if kind in FILLED:
                await self._fill(path, mount)
                binds.append(Bind(self._below_root(path), path, read_only=True))
            elif kind in WRITABLE:
                binds.append(Bind(self._share(path, mount), path, bool(mount.get("readOnly"))))
        return binds

    async def refresh(self) -> None:
        """As in a pod, a mount of a subPath keeps what it had, and so does one whose source is gone."""
        for path in self._written:
            if not self._lacks_source(self._volumes[self._mounts[path]["name"]]):
                await self._fill(path, self._mounts[path])

    def _below_root(self, path: Path) -> Path:
        return self._root.joinpath(*path.parts[1:])

    def _sub_path(self, mount: Object) -> PurePosixPath:
        return PurePosixPath(*_absolute(mount.get("subPath", "")).parts[1:])

    def _share(self, path: Path, mount: Object) -> Path:
        source: Path = self._shared / mount["name"] / self._sub_path(mount)
        if not source.exists():
            source.mkdir(parents=True)
        if not any(path in other.parents for other in self._mounts):
            self._below_root(path).parent.mkdir(parents=True, exist_ok=True)
            self._below_root(path).symlink_to(source)
        return source

    async def _fill(self, path: Path, mount: Object) -> None:
        files, folder = await self._files(self._volumes[mount["name"]]), self._below_root(path)
        if (below := self._sub_path(mount)).parts:
            chosen = {name: file for name, file in files.items() if PurePosixPath(name).is_relative_to(below)}
            volume_files.write_plainly(folder, {os.path.relpath(name, below): file for name, file in chosen.items()})
            if not chosen:
                folder.mkdir(parents=True, exist_ok=True)
        elif files != self._written.get(path):
            volume_files.swap_in(folder, files)
            self._written[path] = files

    async def _files(self, volume: Object) -> dict[str, File]:
        contents = dict(self._process.read_volume(volume["name"]))
        modes: dict[str, int] = {}
        for kind, source in _parts(volume):
            modes |= {item["path"]: item["mode"] for item in source.get("items", ()) if "mode" in item}
            if kind == "serviceAccountToken":
                contents[source["path"]] = (await self.token(source.get("audience", ""))).encode()
            elif kind == "configMap" and source.get("name") == "kube-root-ca.crt":
                # The controller that publishes it may be off.
                for item in source.get("items") or [{"path": "ca.crt"}]:
                    contents.setdefault(item["path"], self._authority.encode())
        usual = volume[_kind(volume)].get("defaultMode", 0o644)
        return {name: File(content, modes.get(name, usual) | 0o400) for name, content in contents.items()}

    def _lacks_source(self, volume: Object) -> bool:
        namespace = meta.namespace(self._process.pod)
        resources = {"configMap": CONFIG_MAPS, "secret": SECRETS}
        return any(
            self._client.find(resources[kind], ObjectKey(namespace, _source_name(source))) is None
            for kind, source in _parts(volume)
            if kind in resources and not source.get("optional")
        )


def _absolute(path: str) -> Path:
    return Path(os.path.normpath(f"/{path.lstrip('/')}"))


def _kind(volume: Object) -> str:
    return next(key for key in volume if key != "name")


def _parts(volume: Object) -> list[tuple[str, Object]]:
    parts = meta.dig(volume, "projected", "sources") or [volume]
    return [(kind, source) for part in parts for kind, source in part.items() if kind != "name"]


def _source_name(source: Object) -> str:
    return str(source.get("secretName") or source.get("name") or "")
