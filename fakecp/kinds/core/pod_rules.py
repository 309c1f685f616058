"""What holds for a pod, beyond what holds for a template, and the little that an update may change."""

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.pod_spec import annotations, containers, scheduling, validation
from fakecp.kinds.pod_spec.scheduling import REQUIRED
from fakecp.schema import equality

FROZEN_SPEC = (
    "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"
    "`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"
    "`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
)
_GROUPS = ("containers", "initContainers")
_ONLY_ADDITIONS = "only additions are allowed (no mutations or deletions)"


def validate(pod: Object) -> Errors:
    spec = pod["spec"]
    yield from metadata.validate(pod, names.dns_subdomain)
    if noted := meta.annotations(pod):
        yield from annotations.validate("metadata.annotations", noted, spec)
    yield from validation.validate_spec("spec", spec, pod)
    for where, volume in checks.each("spec", spec, "volumes") if "serviceAccountName" not in spec else ():
        for at, source in checks.each(f"{where}.projected", volume.get("projected", {}), "sources"):
            if "serviceAccountToken" in source:
                detail = "must not be specified when serviceAccountName is not set"
                yield field.forbidden(f"{at}.serviceAccountToken", detail)
    for group in _GROUPS:
        for at, container in checks.each("spec", spec, group):
            yield from containers.validate_trimmed_image(at, container)


def validate_spec_update(new: Object, old: Object) -> Errors:
    for group in _GROUPS:
        if len(new.get(group) or ()) != len(old.get(group, ())):
            yield field.forbidden(f"spec.{group}", "pod updates may not add or remove containers")
            return
        for at, container in checks.each("spec", new, group):
            yield from checks.present(at, container, "image")
            yield from containers.validate_trimmed_image(at, container)
    at, deadline, before = "spec.activeDeadlineSeconds", *(spec.get("activeDeadlineSeconds") for spec in (new, old))
    if problems := list(checks.between(at, deadline, 0, checks.MAX_INT32)):
        yield from problems
        return
    if before is not None and deadline is None:
        yield field.invalid(at, None, "must not update from a positive integer to nil value")
    elif before is not None and deadline is not None and deadline > before:
        yield field.invalid(at, deadline, "must be less than or equal to previous value")
        return
    yield from _validate_tolerations_and_gates(new, old)
    if new != old:
        yield from _validate_frozen_part(new, old)


def _validate_tolerations_and_gates(new: Object, old: Object) -> Errors:
    timeless = {"tolerationSeconds": None}
    kept = [toleration | timeless for toleration in new.get("tolerations", ())]
    if any(toleration | timeless not in kept for toleration in old.get("tolerations", ())):
        yield field.forbidden(
            "spec.tolerations", "existing toleration can not be modified except its tolerationSeconds"
        )
    else:
        yield from scheduling.validate_tolerations("spec.tolerations", new.get("tolerations"))
    for name, at in {gate["name"]: at for at, gate in checks.each("spec", new, "schedulingGates")}.items():
        if {"name": name} not in old.get("schedulingGates", ()):
            yield field.forbidden(f"{at}.name", f"only deletion is allowed, but found new scheduling gate '{name}'")


def _validate_frozen_part(new: Object, old: Object) -> Errors:
    frozen = dict(new)
    meta.carry_over(old, frozen, "activeDeadlineSeconds", "schedulingGates", "tolerations")
    for group in _GROUPS:
        if group in new:
            frozen[group] = [one | {"image": was["image"]} for one, was in zip(new[group], old[group], strict=True)]
    if "schedulingGates" in old:
        yield from _validate_narrowing(new, old)
        meta.carry_over(old, frozen, "nodeSelector")
        allow_node_affinity(frozen, old)
    if not equality.same("core.v1.PodSpec", frozen, old):
        yield field.forbidden("spec", f"{FROZEN_SPEC}\n{go_values.difference('core.v1.PodSpec', old, frozen)}")


def allow_node_affinity(spec: Object, other: Object) -> None:
    """Give a shallow copy of a spec the node affinity of another, so that comparing them ignores it."""
    affinity, wanted = dict(spec.get("affinity", {})), other.get("affinity", {})
    if affinity.get("nodeAffinity") != wanted.get("nodeAffinity"):
        meta.carry_over(wanted, affinity, "nodeAffinity")
        spec["affinity"] = affinity
        if not affinity and "affinity" not in other:
            del spec["affinity"]


def _validate_narrowing(new: Object, old: Object) -> Errors:
    """While a pod is gated, the nodes that it may go to can become fewer."""
    selector = new.get("nodeSelector")
    if not old.get("nodeSelector", {}).items() <= (selector or {}).items():
        detail = "only additions to spec.nodeSelector are allowed (no mutations or deletions)"
        yield field.invalid("spec.nodeSelector", selector and dict(sorted(selector.items())), detail)
    steps = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")
    path, terms, before = ".".join(("spec", *steps)), meta.dig(new, *steps), meta.dig(old, *steps)
    if not before:
        return
    if len(terms or ()) != len(before):
        detail = "no additions/deletions to non-empty NodeSelectorTerms list are allowed"
        yield field.invalid(path, go_values.internal("core.v1.NodeSelectorTerm", terms), detail)
        return
    for (at, term), was in zip(checks.indexed(path, terms), before, strict=True):
        extended = all(term.get(key, [])[: len(requirements)] == requirements for key, requirements in was.items())
        if not extended or (term and not was):
            yield field.invalid(at, go_values.internal("core.v1.NodeSelectorTerm", term), _ONLY_ADDITIONS)
