"""What is wrong with an object, and the likeliest cause: its own, or the deepest one among what it owns."""

from collections.abc import Iterator

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.api.resources import PODS, STORAGE_CLASSES
from fakecp.control.explain import naming, pod_causes, symptoms
from fakecp.control.explain.naming import Ref
from fakecp.control.explain.refusals import Refusals
from fakecp.control.explain.symptoms import Symptom, said
from fakecp.control.explain.trouble import Cause, Trouble
from fakecp.control.explain.view import View, is_warning
from fakecp.domain import pods

MAX_DEPTH = 20
_SELECTED_NODE = "volume.kubernetes.io/selected-node"
_PASSES_NOTHING_UP = ("Service", "HorizontalPodAutoscaler", "PodDisruptionBudget")
"""These are in trouble because of a workload, which speaks for itself."""


class Causes:
    def __init__(self, view: View) -> None:
        self.view, self.refusals = view, Refusals(view)
        self._found: dict[Ref, Trouble | None] = {}
        self._depth = 0

    def of(self, obj: Object) -> Trouble | None:
        ref = Ref.to(obj)
        if ref not in self._found and self._depth < MAX_DEPTH:
            # Owners may form a circle.
            self._found[ref] = None
            self._depth += 1
            self._found[ref] = self._examine(ref, obj)
            self._depth -= 1
        return self._found.get(ref)

    def unhealthy(self) -> list[tuple[Ref, Trouble]]:
        """The troubles of objects without an owner: failing before waiting, and a test's own before the preset's."""
        view = self.view
        found = [(ref, trouble) for ref, obj in view.objects.items() if view.is_top(obj) and (trouble := self.of(obj))]
        named_above = {trouble.causes[0].culprit for _, trouble in found}

        def rank(each: tuple[Ref, Trouble]) -> tuple[object, ...]:
            ref, trouble = each
            return not view.is_new(ref), trouble.health, ref in named_above, naming.natural(str(ref.key))

        return sorted(found, key=rank)

    def _examine(self, ref: Ref, obj: Object) -> Trouble | None:
        custom = self.view.is_custom(ref)
        if meta.is_deleting(obj):
            return Trouble("is still being deleted", list(self._of_deletion(ref, obj)))
        if ref.kind == "Pod" and not custom:
            trouble = pod_causes.of(obj, self.view, self.of)
            has_run = trouble and pods.phase(obj) != "Pending"
            return trouble and trouble._replace(
                causes=[*trouble.causes, *(self.refusals.of_account(obj) if has_run else ())]
            )
        if ref.kind == "Service" and not custom:
            return self._of_service(ref, obj)
        symptom = symptoms.of(obj, custom=custom)
        if symptom is None:
            return None if ref.kind in symptoms.REPLICATED and not custom else self._unreported(ref, obj)
        causes = [*self._of_pause(ref, obj), *self._blocking(ref), *self._below(ref), *self._told(ref, symptom)]
        if ref.kind == "PersistentVolumeClaim" and not custom and not causes:
            return self._of_unbound_claim(ref, obj, symptom)
        causes.sort(key=lambda cause: cause.waiting)
        return Trouble(symptom.complaint, causes or [Cause("nothing says why", waiting=symptom.waiting)])

    def _unreported(self, ref: Ref, obj: Object) -> Trouble | None:
        """Its own status shows nothing wrong."""
        custom, ready = self.view.is_custom(ref), symptoms.says_ready(obj)
        if ref.kind in ("Node", "Job") and not custom:
            return None
        if causes := [*(() if ready else self._blocking(ref)), *self._below(ref)]:
            return Trouble("says that it is ready, but is not" if ready else "is not healthy", causes)
        if not custom or ready:
            return None
        # A later Normal event is how many operators say that the error has passed.
        if (events := self.view.events(ref)) and is_warning(events[-1]):
            return Trouble("has a warning", [Cause(said(events[-1]))])
        writers = {entry.get("manager") for entry in obj["metadata"].get("managedFields", ())}
        untouched = not obj.get("status") and len(writers) < 2 and not self.view.children(ref) and not events
        if untouched and "status" in self.view.served[ref].subresources and self.view.is_new(ref):
            silence = (
                "its operator has written nothing" if self.refusals.has_operator(ref) else "no operator has touched it"
            )
            return Trouble("has no status", [*self._of_hosted(ref), Cause(silence, waiting=True)])
        return None

    def _of_pause(self, ref: Ref, obj: Object) -> Iterator[Cause]:
        for field, word in (("paused", "paused"), ("suspend", "suspended")):
            if meta.dig(obj, "spec", field) is True:
                what = "its rollout" if ref.kind == "Deployment" else "it"
                yield Cause(f"{what} is {word} (spec.{field}{_set_by(obj, 'f:spec', f'f:{field}')})")

    def _blocking(self, ref: Ref) -> Iterator[Cause]:
        yield from self.refusals.of_children(ref)
        if self.view.is_custom(ref):
            yield from self.refusals.of_operators(ref, blocking=True)

    def _below(self, ref: Ref) -> Iterator[Cause]:
        children = [each for each in self.view.children(ref) if each["kind"] not in _PASSES_NOTHING_UP]
        children.sort(key=lambda child: child["metadata"].get("creationTimestamp", ""), reverse=True)
        # A pod that has ended was replaced, so it comes after those that still could run.
        children.sort(key=lambda child: child["kind"] == "Pod" and meta.dig(child, "status", "phase") == "Failed")
        candidates = children[:1] if ref.kind == "CronJob" else children
        troubled = [(Ref.to(child), trouble) for child in candidates if (trouble := self.of(child))]
        alike: dict[tuple[str, str], list[tuple[Ref, Trouble]]] = {}
        for child, trouble in troubled:
            alike.setdefault((child.kind, str(trouble).replace(child.name, "")), []).append((child, trouble))
        for (child, trouble), *others in alike.values():
            # A ReplicaSet is a part of its Deployment to those who ask.
            cause = trouble.causes[0] if child.kind == "ReplicaSet" else trouble.seen_from_above(child)
            more = f" (likewise {naming.counted(len(others), f'other {child.kind.lower()}')})" if others else ""
            yield cause._replace(text=cause.text + more)

    def _told(self, ref: Ref, symptom: Symptom) -> Iterator[Cause]:
        if symptom.said:
            yield Cause(symptom.said, waiting=symptom.waiting)
        custom = self.view.is_custom(ref)
        # A workload's warnings outlast their causes, and the journal has those that still stand.
        if (warning := self.view.warning(ref)) and (custom or ref.kind not in (*symptoms.WORKLOADS, "Node")):
            yield Cause(said(warning))
        if custom:
            yield from self._of_hosted(ref)
            yield from self.refusals.of_operators(ref, blocking=False)
        elif ref.kind in symptoms.WORKLOADS and not self.view.children(ref) and not self.refusals.by_owner(ref):
            yield Cause(said(warning)) if warning else Cause("no controller has made its pods", waiting=True)

    def _of_hosted(self, ref: Ref) -> Iterator[Cause]:
        if failures := [each for each in self.view.plane.manager.failures if each.key == str(ref.key)]:
            last_line = failures[-1].message.strip().rpartition("\n")[2]
            yield Cause(f"the controller {failures[-1].controller} failed on this name: {last_line}")

    def _of_unbound_claim(self, ref: Ref, claim: Object, symptom: Symptom) -> Trouble | None:
        """Without a warning, which may have expired."""
        name = claim["spec"].get("storageClassName")
        storage_class = self.view.find(STORAGE_CLASSES, "", name or "")
        if name and not storage_class:
            return Trouble(symptom.complaint, [Cause(f"its storage class {name} does not exist")])
        waits_for_a_pod = meta.dig(storage_class, "volumeBindingMode") == "WaitForFirstConsumer"
        if waits_for_a_pod and _SELECTED_NODE not in meta.annotations(claim):
            return None
        events = self.view.events(ref)
        return Trouble(symptom.complaint, [Cause(said(events[-1]) if events else "no volume matches it")])

    def _of_service(self, ref: Ref, service: Object) -> Trouble | None:
        slices = [each for each in self.view.children(ref) if each["kind"] == "EndpointSlice"]
        endpoints = [endpoint for each in slices for endpoint in each.get("endpoints") or ()]
        if not slices or any(meta.dig(each, "conditions", "ready") for each in endpoints):
            return None
        wanted = service["spec"].get("selector") or {}
        selector = labels.from_map(wanted)
        matching = (pod for pod in self.view.all(PODS, ref.namespace) if selector.matches(meta.labels(pod)))
        causes = (trouble.seen_from_above(Ref.to(pod)) for pod in matching if (trouble := self.of(pod)))
        nobody = Cause(f"no running pod matches {labels.to_text({'matchLabels': wanted})}", waiting=True)
        return Trouble("has no ready endpoint", [next(causes, nobody)._replace(waiting=True)])

    def _of_deletion(self, ref: Ref, obj: Object) -> Iterator[Cause]:
        finalizers = meta.finalizers(obj)
        for finalizer in finalizers:
            if finalizer == "foregroundDeletion":
                yield from self._below(ref)
            adder = _set_by(obj, "f:metadata", "f:finalizers", f'v:"{finalizer}"')
            hindrance = next(self._of_finalizer(ref, finalizer), None)
            waits = f"it waits for the finalizer {finalizer}{adder}"
            yield hindrance._replace(text=f"{waits}: {hindrance.text}") if hindrance else Cause(waits)
        if ref.kind == "Namespace":
            left = (each for each in self.view.objects.items() if each[0].namespace == ref.name)
            held = next(((inner, trouble) for inner, each in left if (trouble := self.of(each))), None)
            yield held[1].seen_from_above(held[0]) if held else Cause("its contents are being deleted", waiting=True)
        elif ref.kind == "Pod" and not self.view.is_custom(ref) and not finalizers:
            yield from pod_causes.of_node(obj, self.view, self.of)
            yield Cause(f"its containers have until {obj['metadata']['deletionTimestamp']} to stop", waiting=True)
        elif not finalizers:
            yield Cause("nothing holds it", waiting=True)

    def _of_finalizer(self, ref: Ref, finalizer: str) -> Iterator[Cause]:
        if finalizer == "kubernetes.io/pvc-protection":
            users = (pod for pod in self.view.all(PODS, ref.namespace) if ref.name in pod_causes.claims(pod))
            yield from (Cause(f"pod {meta.name(pod)} uses it", Ref.to(pod)) for pod in users)
        elif self.view.is_custom(ref):
            yield from self.refusals.of_operators(ref, blocking=True)
            if (events := self.view.events(ref)) and is_warning(events[-1]):
                yield Cause(said(events[-1]))


def _set_by(obj: Object, *path: str) -> str:
    entries = obj["metadata"].get("managedFields", ())
    managers = [entry.get("manager", "") for entry in entries if meta.dig(entry, "fieldsV1", *path) is not None]
    return f", set by {' and '.join(managers)}" if managers else ""
