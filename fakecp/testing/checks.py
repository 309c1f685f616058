"""What every good operator does, checked on whatever the test has had it build."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator
from typing import Any

from fakecp.api import meta, users
from fakecp.api.meta import Object
from fakecp.testing.connection import ClusterError, Connection, is_told_in_full
from fakecp.testing.objects import POLL_SECONDS, Objects
from fakecp.testing.requests import ClusterRequests

__tracebackhide__ = is_told_in_full

NAMES = (
    "restart_writes_nothing",
    "keeps_others_fields",
    "repairs_children",
    "deletion_leaves_nothing",
    "nothing_denied",
)
MANAGER = "fakecp-check"
MARK = "check.fakecp.test/foreign"
EDITED = "edited-by-fakecp"


class CheckFailed(AssertionError):
    pass


class Checks:
    """A *child* is an object that the operator has created since the last reset. A check that finds nothing to check
    raises ClusterError. `but` names children to pass over, as KIND or KIND/NAME."""

    def __init__(
        self, connection: Connection, name: str, user: str, patience: float, restart: Callable[[], None]
    ) -> None:
        self._connection, self._objects = connection, Objects(connection)
        self._name, self._user, self._patience, self._restart = name, user, patience, restart

    def restart_writes_nothing(self) -> None:
        """Killed and started again, it changes nothing but Events and Leases."""
        self._settle()
        before = len(self._writes())
        if not before:
            raise ClusterError(f"the operator {self._name} has written nothing yet: give it some work first")
        # A timestamp that is written anew differs only in another second.
        time.sleep(1)
        self._restart()
        self._verdict("a restart made the operator write", map(_told, self._writes()[before:]))

    def deletion_leaves_nothing(self, *owners: str, namespace: str = "default", but: Collection[str] = ()) -> None:
        """Deletes the owners: by default every custom object that it watches and has not created.

        They have to go, and with them each child that is younger than they are, unless a living object owns it.
        """
        self._settle()
        self._children(but)
        doomed = [(each, self._get(each, namespace)) for each in owners] or list(self._primaries())
        if not doomed:
            raise ClusterError(f"the operator {self._name} watches no custom object of yours: name the owner")
        record = self._record()
        born = min(record["births"].get(meta.uid(owner), 0) for _, owner in doomed)
        older = {each["uid"] for each in record["writes"] if each["effect"] == "created" and each["revision"] < born}
        for reference, owner in doomed:
            path = self._objects.path(reference, meta.namespace(owner))
            self._connection.request("DELETE", path, {"propagationPolicy": "Background"})

        def left() -> Iterator[str]:
            for reference, owner in doomed:
                if (stuck := self._objects.find(reference, meta.namespace(owner))) and meta.is_deleting(stuck):
                    yield f"{_title(stuck)} is held by {', '.join(meta.finalizers(stuck))}"
            for _, obj in self._children(but, required=False):
                if meta.uid(obj) not in older and not meta.owners(obj):
                    yield f"{_title(obj)} is still there, and has no owner reference"
                elif meta.is_deleting(obj):
                    yield f"{_title(obj)} is held by {', '.join(meta.finalizers(obj)) or 'its grace period'}"

        self._verdict("after the owner's deletion", self._patiently(left))

    def repairs_children(self, *, but: Collection[str] = ()) -> None:
        """Each child in turn is edited, where its kind has a field to edit, and then deleted."""
        self._settle()
        problems = []
        for reference, child in self._children(but):
            if current := self._objects.find(reference, meta.namespace(child)):
                problems += self._try_edit(reference, current)
                problems += self._try_deletion(reference, current)
        self._verdict("the operator did not repair its children", problems)

    def keeps_others_fields(self, *, but: Collection[str] = ()) -> None:
        """It has taken no field from another manager so far, and a foreign label and annotation on each child outlive
        an edit of that child and a restart."""
        self._settle()
        for reference, child in self._children(but):
            marks = {"labels": {MARK: "kept"}, "annotations": {MARK: "kept"}}
            self._patch(reference, child, {"metadata": marks}, "application/merge-patch+json")
            self._settle()
            if (current := self._objects.find(reference, meta.namespace(child))) and (path := _editable(current)):
                self._edit(reference, current, path)
                self._settle()
        self._restart()
        writes = [each for each in self._writes() if not _is_among(each, but)]
        own = {each["manager"] for each in writes}
        lost = (
            f"{write['object']}: {taken['field']}, which {taken['manager']} had set"
            for write in writes
            for taken in write["taken"]
            if taken["manager"] not in own and (taken["manager"] != MANAGER or MARK in taken["field"])
        )
        self._verdict("the operator overwrote the fields of other managers", lost)

    def nothing_denied(self) -> None:
        """None of its logged requests was answered with 403."""
        if not self._user.startswith(users.SERVICE_ACCOUNT_PREFIX):
            raise ClusterError(f"the operator {self._name} may do anything: give it its service account")
        self._settle()
        logged = ClusterRequests(self._connection).list(user=self._user)
        self._verdict("requests of the operator were denied", (str(each) for each in logged if each.code == 403))

    def _try_edit(self, reference: str, child: Object) -> list[str]:
        def unrepaired() -> Iterator[str]:
            found = self._objects.find(reference, meta.namespace(child))
            if found and _at(found, path) == EDITED:
                yield f"{_title(child)}: {'.'.join(map(str, path))} stayed as it was edited"

        if not (path := _editable(child)):
            return []
        self._edit(reference, child, path)
        return self._patiently(unrepaired)

    def _try_deletion(self, reference: str, child: Object) -> list[str]:
        def siblings() -> set[str]:
            return {meta.uid(obj) for _, obj in self._children((), required=False) if obj["kind"] == child["kind"]}

        def unreplaced() -> Iterator[str]:
            if not siblings() - before:
                yield f"{_title(child)} was deleted, and nothing took its place"

        before = siblings()
        if not self._objects.find(reference, meta.namespace(child)):
            return []
        path = self._objects.path(reference, meta.namespace(child))
        self._connection.request("DELETE", path, {"propagationPolicy": "Background"})
        return self._patiently(unreplaced)

    def _edit(self, reference: str, child: Object, path: tuple[str | int, ...]) -> None:
        pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)
        self._patch(
            reference, child, [{"op": "replace", "path": pointer, "value": EDITED}], "application/json-patch+json"
        )

    def _patch(self, reference: str, obj: Object, patch: Any, content_type: str) -> None:
        path = f"{self._objects.path(reference, meta.namespace(obj))}?fieldManager={MANAGER}"
        self._connection.request("PATCH", path, patch, content_type)

    def _get(self, reference: str, namespace: str) -> Object:
        found: Object = self._connection.request("GET", self._objects.path(reference, namespace))
        return found

    def _children(self, but: Collection[str], *, required: bool = True) -> list[tuple[str, Object]]:
        children = []
        for write in self._writes():
            if write["effect"] == "created" and not _is_among(write, but):
                found = self._objects.find(reference := f"{write['resource']}/{write['name']}", write["namespace"])
                if found and meta.uid(found) == write["uid"]:
                    children.append((reference, found))
        if required and not children:
            raise ClusterError(f"no object that the operator {self._name} has created exists: give it some work first")
        return children

    def _primaries(self) -> Iterator[tuple[str, Object]]:
        made = {write["uid"] for write in self._writes() if write["effect"] == "created"}
        for resource in self._record()["watches"]:
            if self._objects.find(f"customresourcedefinitions/{resource}", ""):
                for obj in self._objects.list(resource, None):
                    if meta.uid(obj) not in made:
                        yield f"{resource}/{meta.name(obj)}", obj

    def _record(self) -> Object:
        record: Object = self._connection.control("GET", f"operators/{self._name}/record")
        if record["overflow"]:
            raise ClusterError(
                f"the operator {self._name} has made too many changes since the last reset to check them"
            )
        return record

    def _writes(self) -> list[Object]:
        return list(self._record()["writes"])

    def _settle(self) -> None:
        self._connection.control("POST", "settle")

    def _patiently(self, problems: Callable[[], Iterator[str]]) -> list[str]:
        self._settle()
        deadline = time.monotonic() + self._patience
        while (found := list(problems())) and time.monotonic() < deadline:
            time.sleep(5 * POLL_SECONDS)
            self._settle()
        return found

    def _verdict(self, title: str, problems: Iterator[str] | list[str]) -> None:
        if lines := list(dict.fromkeys(problems)):
            raise CheckFailed(f"{title}:\n" + "\n".join(f"  {line}" for line in lines))


def _editable(obj: Object) -> tuple[str | int, ...]:
    """A field that the operator surely means. A Secret's data may be beyond repair, and other kinds are unknown."""
    if obj["kind"] == "ConfigMap" and obj.get("data") and not obj.get("immutable"):
        return "data", min(obj["data"])
    if obj["kind"] == "Service" and obj["spec"].get("selector"):
        return "spec", "selector", min(obj["spec"]["selector"])
    if obj["kind"] in ("Deployment", "StatefulSet", "DaemonSet"):
        return "spec", "template", "spec", "containers", 0, "image"
    return ()


def _at(value: Any, path: tuple[str | int, ...]) -> Any:
    try:
        for step in path:
            value = value[step]
    except LookupError:
        return None
    return value


def _is_among(write: Object, names: Collection[str]) -> bool:
    kind = write["object"].partition(" ")[0].lower()
    return any(
        name.lower() in (kind, f"{kind}/{write['name']}") for name in ([names] if isinstance(names, str) else names)
    )


def _title(obj: Object) -> str:
    return f"{obj['kind']} {meta.key(obj)}"


def _told(write: Object) -> str:
    return f"it {write['effect']} {write['object']}" + (f": {', '.join(write['fields'])}" if write["fields"] else "")
