"""One object's story: what is wrong and why, what it owns, and what has happened to it."""

from collections.abc import Iterator
from functools import cached_property

from fakecp.api import meta
from fakecp.api.errors import BadRequest, NotFound
from fakecp.api.meta import Object
from fakecp.api.resources import EVENTS, NAMESPACES, PODS, PROJECTS
from fakecp.control.explain import entries, evictions, naming, refusals, requests, symptoms, writes
from fakecp.control.explain.causes import MAX_DEPTH, Causes
from fakecp.control.explain.discretion import Discretion
from fakecp.control.explain.naming import LATEST, Ref
from fakecp.control.explain.view import count_of, is_warning, time_of
from fakecp.domain import confidential, differences, pods
from fakecp.registry.served import Served
from fakecp.sdk.journal import Decision

OTHER_CAUSES = 5
_HEALTH_ORDER = ("failing", "waiting", "healthy")


class Stories:
    def __init__(self, causes: Causes, discretion: Discretion) -> None:
        self._causes, self._view, self._discretion = causes, causes.view, discretion

    def by_reference(self, reference: str, namespace: str) -> Object:
        """KIND/NAME, with the kind spelt in any way that kubectl takes. A bare name is a pod's."""
        kind, name = reference.split("/", 1) if "/" in reference else ("pods", reference)
        served = next((each for each in self._view.kinds.values() if _answers_to(each, kind)), None)
        if served is None:
            raise NotFound(f'the server doesn\'t have a resource type "{kind}"')
        if served.resource == PROJECTS:
            served = self._view.kinds[NAMESPACES.name]
        if served.collection == EVENTS.name:
            raise BadRequest("an event is part of its object's story: ask about that object")
        return self._find(Ref(served.resource.kind, namespace * served.resource.namespaced, name, LATEST), [served])

    def by_id(self, identifier: str) -> Object:
        ref = Ref.parse(identifier)
        return self._find(ref, [each for each in self._view.kinds.values() if each.resource.kind == ref.kind])

    def _find(self, wanted: Ref, kinds: list[Served]) -> Object:
        view = self._view
        history = writes.of_name(view.plane, [each.collection for each in kinds], wanted)
        present = (view.find(each.resource, *wanted.key) for each in kinds)
        journalled = map(Ref.about, view.named_decisions.get(wanted[:3], ()))
        known = [*history, *journalled, *(Ref.to(each) for each in present if each and Ref.to(each) in view.objects)]
        ref = known[-1] if known and wanted.uid == LATEST else wanted
        if ref not in known:
            raise NotFound(f"{wanted} does not exist, and the journal has nothing on it")
        return self.tell(ref, history.get(ref, []))

    def tell(self, ref: Ref, versions: list[writes.Version]) -> Object:
        view = self._view
        obj = view.objects.get(ref)
        written = writes.told(view.plane, versions, self._discretion.blank)
        last = obj or writes.last_state(versions)
        return {
            **ref._asdict(),
            **self.brief(ref),
            **self._verdict(ref, obj, written["writes"]),
            "node": pods.node_name(obj) if obj and self._is_built_in(ref, "Pod") else "",
            "links": list(self._links(ref, last)),
            "tree": self._tree(ref, {ref}, 0),
            "labels": meta.labels(obj) if obj else {},
            "annotations": _annotations(obj) if obj else {},
            "conditions": [each | {"alarming": symptoms.is_bad(each)} for each in symptoms.conditions_of(obj or {})],
            "decisions": sorted(self._decisions(ref), key=lambda entry: entry["time"]),
            "events": [_event(each) for each in view.events(ref)],
            "refusedWrites": self._refused_writes.get(ref._replace(uid=LATEST), []),
            "writes": written["writes"],
            "earlierWrites": bool(ref.uid) and written["earlierWrites"],
        }

    def brief(self, ref: Ref) -> Object:
        """For a list or a tree."""
        if (obj := self._view.objects.get(ref)) is None:
            state, health = ("Deleted", "gone") if ref.uid else ("Refused", "failing")
            return {"id": ref.id, "state": state, "health": health, "trouble": ""}
        state, trouble = symptoms.state(obj, custom=self._view.is_custom(ref)), self._causes.of(obj)
        health = trouble.health if trouble else "healthy"
        return {"id": ref.id, "state": state, "health": health, "trouble": str(trouble or "")}

    def _is_built_in(self, ref: Ref, kind: str) -> bool:
        return ref.kind == kind and not (ref in self._view.objects and self._view.is_custom(ref))

    def _verdict(self, ref: Ref, obj: Object | None, written: list[Object]) -> Object:
        if obj is None:
            return {"cause": f"{ref} {self._end(ref, written)}", "culprit": "", "otherCauses": []}
        if trouble := self._causes.of(obj):
            first, *others = trouble.causes
            texts = [each for each in dict.fromkeys(cause.text for cause in others) if each != first.text]
            more = [f"and {len(texts) - OTHER_CAUSES} more"] if len(texts) > OTHER_CAUSES else []
            culprit = first.culprit.id if first.culprit else ""
            return {"cause": f"{ref} {trouble}", "culprit": culprit, "otherCauses": texts[:OTHER_CAUSES] + more}
        where = f" on {pods.node_name(obj)}" if self._is_built_in(ref, "Pod") else ""
        state = self.brief(ref)["state"] or "nothing is known to be wrong"
        return {"cause": f"{ref}: {state}{where}", "culprit": "", "otherCauses": []}

    def _end(self, ref: Ref, written: list[Object]) -> str:
        decisions = self._view.decisions(ref)
        if not ref.uid:
            refusal = next((each for each in reversed(decisions) if "plugin" in each.details), None)
            return f"was refused {refusals.by_whom(refusal)}" if refusal else "was never stored"
        endings = [each for each in decisions if each.action in ("evicted", "preempted", "deleted")]
        # The Eviction API only carries out what another has decided.
        if decisive := min(endings, key=lambda each: each.component == "eviction-api", default=None):
            return f"is gone, {decisive.action} by {decisive.component}: {entries.summary(decisive)}"
        deleter = next((each["user"] for each in written if each["verb"].startswith("delete")), "")
        return f"is gone: {deleter} deleted it" if deleter else "is gone"

    def _links(self, ref: Ref, last: Object) -> Iterator[Object]:
        view = self._view
        refusal = None if ref.uid else view.latest(ref, "refused")
        for uid in refusal.details.get("owners", ()) if refusal else ():
            if uid in view.by_uid:
                yield {"relation": "owner", "id": Ref.to(view.by_uid[uid]).id}
        for owner in meta.owners(last) if last else ():
            known = view.by_uid.get(owner["uid"])
            above = Ref.to(known) if known else Ref(owner["kind"], ref.namespace, owner["name"], owner["uid"])
            yield {"relation": "owner", "id": above.id}
        if self._is_built_in(ref, "Pod") and (node := meta.dig(last, "spec", "nodeName")):
            yield entries.node_link(node)
        for decision in view.decisions(ref):
            yield from (each for each in entries.links(decision) if each["relation"] != "node")

    def _tree(self, ref: Ref, seen: set[Ref], depth: int) -> list[Object]:
        """Unhealthy ones first. A node has its pods."""
        view = self._view
        owned = (
            self._residents.get(ref.name, []) if self._is_built_in(ref, "Node") and not depth else view.children(ref)
        )
        below = [each for each in (*map(Ref.to, owned), *self._causes.refusals.by_owner(ref)) if each not in seen]
        seen.update(below)
        deeper = depth + 1 < MAX_DEPTH
        tree = [self.brief(each) | {"tree": self._tree(each, seen, depth + 1) if deeper else []} for each in below]
        return sorted(tree, key=lambda each: (_HEALTH_ORDER.index(each["health"]), naming.natural(each["id"])))

    def _decisions(self, ref: Ref) -> Iterator[Object]:
        for decision, count in entries.folded([*self._view.decisions(ref), *self._spared.get(ref.uid, ())]):
            if decision.uid == ref.uid:
                yield entries.in_full(decision, count)
            else:
                summary = evictions.spared(decision.details, decision.uid, ref.uid)
                victim = {"relation": "evicted", "id": Ref.about(decision).id}
                spared = {"action": "spared", "alarming": False, "summary": summary, "details": {}, "lines": []}
                yield entries.of(decision) | spared | {"links": [victim]}

    @cached_property
    def _spared(self) -> dict[str, list[Decision]]:
        """By a pod's UID, the pressure evictions of others in which it was ranked."""
        found: dict[str, list[Decision]] = {}
        for decision in filter(entries.is_ranked, self._view.plane.journal.decisions):
            for uid in {each["uid"] for each in decision.details["ranking"]} - {decision.uid}:
                found.setdefault(uid, []).append(decision)
        return found

    @cached_property
    def _residents(self) -> dict[str, list[Object]]:
        found: dict[str, list[Object]] = {}
        for pod in self._view.all(PODS):
            found.setdefault(pods.node_name(pod), []).append(pod)
        return found

    @cached_property
    def _refused_writes(self) -> dict[Ref, list[Object]]:
        return requests.refused_writes(self._view)


def _answers_to(served: Served, text: str) -> bool:
    name, _, group = text.lower().partition(".")
    entry, resource = served.entry, served.resource
    names = (resource.plural, entry.get("singularName"), resource.kind.lower(), *entry.get("shortNames", ()))
    return name in names and group in ("", resource.group, f"{resource.version}.{resource.group}")


def _annotations(obj: Object) -> dict[str, str]:
    shown = {name: value for name, value in meta.annotations(obj).items() if name != differences.LAST_APPLIED}
    return {name: confidential.HIDDEN if confidential.is_copy(value) else value for name, value in shown.items()}


def _event(event: Object) -> Object:
    told = {name: event.get(name, "") for name in ("type", "reason", "message")}
    return told | {"count": count_of(event), "time": time_of(event), "alarming": is_warning(event)}
