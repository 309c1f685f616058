"""Read and write objects of any kind, named as kubectl names them. None of this needs the control API."""

import contextlib
import time
import urllib.parse
from collections.abc import Callable, Iterator

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.testing.connection import ClusterError, Connection, escaped, is_absence

POLL_SECONDS = 0.02
READY_SECONDS = 30
"""For a new CRD or namespace to become usable."""
_STRICT = "?fieldManager=fakecp&fieldValidation=Strict"


class Objects:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._last_seen_in: dict[str, str] = {}

    def path(self, reference: str, namespace: str) -> str:
        kind, _, name = reference.partition("/")
        if not name:
            raise ClusterError(f"{reference!r} names no object; write KIND/NAME, as in deployment/web")
        return self._resource_named(kind).path(escaped(namespace), escaped(name))

    def find(self, reference: str, namespace: str) -> Object | None:
        path = self.path(reference, namespace)
        try:
            found: Object = self._connection.request("GET", path)
        except ClusterError as error:
            if is_absence(error):
                return None
            raise
        return found

    def list(self, kind: str, namespace: str | None, labels: str = "", fields: str = "") -> list[Object]:
        resource = self._resource_named(kind)
        query = urllib.parse.urlencode({"labelSelector": labels, "fieldSelector": fields})
        items = self._connection.request("GET", f"{resource.path(escaped(namespace or ''))}?{query}")["items"]
        return [{"apiVersion": resource.api_version, "kind": resource.kind} | item for item in items]

    def apply(self, obj: Object, namespace: str) -> Object:
        resource, metadata = self._resource_of(obj), obj.get("metadata") or {}
        home, name = escaped(metadata.get("namespace") or namespace), escaped(str(metadata.get("name", "")))
        if name:
            # An object that was read and changed can be applied, though the server takes no managedFields there.
            wanted = meta.with_metadata(obj, managedFields=None)
            path = resource.path(home, name) + _STRICT + "&force=true"
            applied: Object = self._connection.request("PATCH", path, wanted, "application/apply-patch+yaml")
        else:
            applied = self._connection.request("POST", resource.path(home) + _STRICT, obj)
        return applied

    def wait_until_usable(self, applied: Object) -> None:
        """On a real cluster, what the next object may need comes a moment later."""
        name = meta.name(applied)
        if applied["kind"] == "CustomResourceDefinition":
            self.wait(f"crd/{name}", "", lambda crd: conditions.is_true(crd, "Established"), READY_SECONDS)
        elif applied["kind"] == "Namespace":
            self.wait("serviceaccount/default", name, bool, READY_SECONDS)

    def wait(self, reference: str, namespace: str, holds: Callable[[Object], object] | None, seconds: float) -> Object:
        """Until the object exists and the condition holds or, without one, until it is gone. Raises Overdue."""
        deadline = time.monotonic() + seconds
        while True:
            found, problem = self.find(reference, namespace), None
            try:
                if (found is None) if holds is None else (found is not None and holds(found)):
                    return found or {}
            except LookupError as error:
                problem = error
            if time.monotonic() >= deadline:
                raise Overdue(found, problem)
            time.sleep(POLL_SECONDS)

    def _resource_of(self, obj: Object) -> Resource:
        for resource, _ in self._served_in(obj["apiVersion"]):
            if resource.kind == obj["kind"]:
                return resource
        raise ClusterError(f'no matches for kind "{obj["kind"]}" in version "{obj["apiVersion"]}"')

    def _resource_named(self, text: str) -> Resource:
        """A plural, a singular, a kind or a short name, with or without `.GROUP`."""
        name, _, group = text.lower().partition(".")
        for api_version in self._api_versions(text):
            for resource, names in self._served_in(api_version):
                if name in names and group in ("", resource.group):
                    self._last_seen_in[text] = api_version
                    return resource
        raise ClusterError(f'the server doesn\'t have a resource type "{text}"')

    def _api_versions(self, text: str) -> Iterator[str]:
        # Only a hint is kept, because a reset may take a CRD away and the next test may define it otherwise.
        yield self._last_seen_in.get(text, "v1")
        for group in self._connection.request("GET", "/apis")["groups"]:
            yield from (each["groupVersion"] for each in (group["preferredVersion"], *group["versions"]))

    def _served_in(self, api_version: str) -> Iterator[tuple[Resource, set[str]]]:
        group, _, version = api_version.rpartition("/")
        entries = []
        with _unless(404, 503):
            entries = self._connection.request("GET", f"/{'apis' if group else 'api'}/{api_version}")["resources"]
        for entry in (entry for entry in entries if "/" not in entry["name"]):
            names = {entry["name"], entry["singularName"], entry["kind"].lower(), *entry.get("shortNames", ())}
            yield Resource(group, version, entry["name"], entry["kind"], entry["namespaced"]), names


class Overdue(ClusterError):
    def __init__(self, last: Object | None, problem: LookupError | None) -> None:
        super().__init__("the cluster did not make a new namespace or CRD usable in time")
        self.last, self.problem = last, problem


@contextlib.contextmanager
def _unless(*codes: int) -> Iterator[None]:
    try:
        yield
    except ClusterError as error:
        if (error.status or {}).get("code") not in codes:
            raise
