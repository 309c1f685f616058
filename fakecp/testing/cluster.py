from __future__ import annotations

import functools
import os
import subprocess
import urllib.parse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fakecp import manifests as manifest_files
from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.testing.clock import ClusterClock
from fakecp.testing.connection import ClusterError, Connection
from fakecp.testing.process import ServerProcess

if TYPE_CHECKING:
    from kubernetes.client import ApiClient

__all__ = ["Cluster", "ClusterError"]

PathLike = str | os.PathLike[str]


class Cluster:
    """A running cluster. The arguments are the options of `fakecp up`; `arguments` takes any others as typed."""

    def __init__(
        self,
        *,
        preset: str | None = None,
        nodes: int | None = None,
        controllers: str | None = None,
        manifests: Sequence[PathLike] = (),
        config: PathLike | None = None,
        data: PathLike | None = None,
        seed: int | None = None,
        arguments: Sequence[str] = (),
    ) -> None:
        named = {
            "preset": preset,
            "nodes": nodes,
            "controllers": controllers,
            "config": config,
            "data": data,
            "seed": seed,
        }
        options = [f"--{name}={value}" for name, value in named.items() if value is not None]
        self._server = ServerProcess([*options, *(f"--filename={path}" for path in manifests), *arguments])
        self._connection = Connection(self._server.kubeconfig)
        self.clock = ClusterClock(self._connection)

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._connection.close()
        self._server.stop()

    @property
    def kubeconfig(self) -> Path:
        return self._server.kubeconfig

    @functools.cached_property
    def api_client(self) -> ApiClient:
        """The official client, as the admin."""
        from kubernetes import config

        return config.new_client_from_config(str(self.kubeconfig), persist_config=False)

    def settle(self) -> None:
        """Return when the hosted controllers are at rest."""
        self._connection.control("POST", "settle")

    def reset(self) -> None:
        """Go back to the state in which the cluster became ready."""
        self._connection.control("POST", "reset")

    def apply(self, source: manifest_files.Source, *, namespace: str = "default") -> list[Object]:
        """Create or update the objects of a path, YAML text, a dict or a list of dicts, and settle."""
        try:
            objects = manifest_files.in_order(manifest_files.load(source))
        except UsageError as error:
            raise ClusterError(str(error)) from None
        applied = [self._apply(obj, namespace) for obj in objects]
        self.settle()
        return applied

    def request(self, method: str, path: str, body: Any = None, *, content_type: str = "application/json") -> Any:
        """Send JSON to any route as the admin, and return the JSON of the answer."""
        return self._connection.request(method, path, body, content_type)

    def kubectl(self, *arguments: str, stdin: str | None = None) -> str:
        """What kubectl prints. If it fails, ClusterError carries its complaint."""
        command = ["kubectl", f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.kubeconfig.parent}", *arguments]
        done = subprocess.run(command, input=stdin or "", capture_output=True, text=True, check=False)
        if done.returncode:
            raise ClusterError(done.stderr.strip() or done.stdout.strip())
        return done.stdout

    def _apply(self, obj: Object, namespace: str) -> Any:
        resource, metadata = self._resource_of(obj), obj.get("metadata") or {}
        where = [
            urllib.parse.quote(part, safe="")
            for part in (metadata.get("namespace") or namespace, metadata.get("name", ""))
        ]
        try:
            created = self.request("POST", resource.path(where[0]), obj)
        except ClusterError as error:
            if (error.status or {}).get("reason") != "AlreadyExists":
                raise
            return self.request("PATCH", resource.path(*where), obj, content_type="application/merge-patch+json")
        if obj["kind"] == "Namespace":
            self.settle()
        return created

    def _resource_of(self, obj: Object) -> Resource:
        group, _, version = obj["apiVersion"].rpartition("/")
        for entry in self.request("GET", f"/apis/{group}/{version}" if group else f"/api/{version}")["resources"]:
            if entry["kind"] == obj["kind"] and "/" not in entry["name"]:
                return Resource(group, version, entry["name"], entry["kind"], entry["namespaced"])
        raise ClusterError(f'no matches for kind "{obj["kind"]}" in version "{obj["apiVersion"]}"')
