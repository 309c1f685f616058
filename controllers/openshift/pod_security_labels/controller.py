from collections.abc import Iterable, Iterator

from fakecp.api import meta, users
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import (
    CLUSTER_ROLE_BINDINGS,
    CLUSTER_ROLES,
    NAMESPACES,
    ROLE_BINDINGS,
    ROLES,
    SCCS,
    SERVICE_ACCOUNTS,
)
from fakecp.controllers.openshift.pod_security_labels import levels
from fakecp.openshift import FEATURE_GATES, LABEL_SYNCER, UID_RANGE, enforces_pod_security
from fakecp.sdk.controller import Controller, Watch

PREFIX = "pod-security.kubernetes.io/"
MODES = ("enforce", "audit", "warn")
SWITCH = "security.openshift.io/scc.podSecurityLabelSync"
SUFFICIENT = "security.openshift.io/MinimallySufficientPodSecurityStandard"
PRIVILEGED_NAMESPACES = ("default", "kube-system", "kube-public")
EXEMPT_NAMESPACES = ("kube-node-lease", "openshift")


class PodSecurityLabels(Controller[str]):
    """A label that somebody else has set is left alone, unless the namespace asks for it to be kept in step."""

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(NAMESPACES, lambda old, new: [meta.name(new)] if new else [])
        yield Watch(SERVICE_ACCOUNTS, lambda old, new: [] if old and new else self._around(old, new))
        for resource in (SCCS, FEATURE_GATES):
            yield Watch(resource, self._around)
        for resource in (ROLES, CLUSTER_ROLES):
            yield Watch(resource, lambda old, new: self._around(*filter(_usable_names, (old, new))))
        for resource in (ROLE_BINDINGS, CLUSTER_ROLE_BINDINGS):
            yield Watch(resource, lambda old, new: self._around(*filter(self._granted_by, (old, new))))

    def _around(self, *states: Object | None) -> list[str]:
        for state in filter(None, states):
            return [meta.namespace(state)] if meta.namespace(state) else [*map(meta.name, self.client.list(NAMESPACES))]
        return []

    async def reconcile(self, key: str) -> None:
        namespace = self.client.find(NAMESPACES, ObjectKey("", key))
        if namespace is None or meta.is_deleting(namespace):
            return
        labels, annotations = {}, {}
        if key in PRIVILEGED_NAMESPACES:
            labels = {PREFIX + mode: "privileged" for mode in MODES}
        elif (free := _free_labels(namespace)) and (level := self._level(namespace)):
            for mode in MODES if enforces_pod_security(self.client) else MODES[1:]:
                labels |= {PREFIX + mode: level, f"{PREFIX}{mode}-version": "latest"}
            labels, annotations = {name: labels[name] for name in labels if name in free}, {SUFFICIENT: level}
        if labels.items() - meta.labels(namespace).items() or annotations.items() - meta.annotations(namespace).items():
            metadata = {
                "labels": labels,
                "annotations": annotations,
                "resourceVersion": meta.of(namespace)["resourceVersion"],
            }
            await self.client.patch(NAMESPACES, ObjectKey("", key), {"metadata": metadata})

    def _level(self, namespace: Object) -> str | None:
        name, uids = meta.name(namespace), meta.annotations(namespace).get(UID_RANGE)
        accounts = [users.service_account(name, meta.name(each)) for each in self.client.list(SERVICE_ACCOUNTS, name)]
        if not uids or not accounts:
            return None
        subjects = {*(("User", each.name) for each in accounts), *(("Group", group) for group in accounts[0].groups)}
        granted: set[str] = set()
        for binding in (*self.client.list(CLUSTER_ROLE_BINDINGS), *self.client.list(ROLE_BINDINGS, name)):
            if not subjects.isdisjoint(_subjects(binding)):
                granted |= self._granted_by(binding)
        usable = [
            scc
            for scc in self.client.list(SCCS)
            if granted & {"*", meta.name(scc)}
            or any(subject in (scc.get(f"{kind.lower()}s") or ()) for kind, subject in subjects)
        ]
        return max((levels.of(scc, uids) for scc in usable), key=levels.BY_LENIENCE.index, default=None)

    def _granted_by(self, binding: Object | None) -> set[str]:
        if binding is None:
            return set()
        name = binding["roleRef"]["name"]
        if binding["roleRef"]["kind"] == "Role":
            return _usable_names(self.client.find(ROLES, ObjectKey(meta.namespace(binding), name)))
        return _usable_names(self.client.find(CLUSTER_ROLES, ObjectKey("", name)))


def _usable_names(role: Object | None) -> set[str]:
    """The SCCs that a role lets one use. `*` is all of them."""
    needed = {"verbs": "use", "apiGroups": SCCS.group, "resources": SCCS.plural}
    return {
        name
        for rule in (role or {}).get("rules") or ()
        if all({"*", value}.intersection(rule.get(field) or ()) for field, value in needed.items())
        for name in rule.get("resourceNames") or ["*"]
    }


def _subjects(binding: Object) -> Iterator[tuple[str, str]]:
    for subject in binding.get("subjects", ()):
        if subject["kind"] == "ServiceAccount":
            yield "User", users.service_account(subject.get("namespace", meta.namespace(binding)), subject["name"]).name
        else:
            yield subject["kind"], subject["name"]


def _free_labels(namespace: Object) -> set[str]:
    """Those that this controller may set."""
    name, switch = meta.name(namespace), meta.labels(namespace).get(SWITCH)
    every = {PREFIX + mode + suffix for mode in MODES for suffix in ("", "-version")}
    if name in EXEMPT_NAMESPACES or switch == "false" or (name.startswith("openshift-") and switch != "true"):
        return set()
    others = (entry for entry in meta.of(namespace).get("managedFields", ()) if entry.get("manager") != LABEL_SYNCER)
    taken = {key[2:] for entry in others for key in meta.dig(entry, "fieldsV1", "f:metadata", "f:labels") or ()}
    return every if switch == "true" else every - taken
