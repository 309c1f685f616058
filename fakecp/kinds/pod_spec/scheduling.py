"""Validation of what tells the scheduler where a pod may go: tolerations, affinity, spreading and gates."""

from collections.abc import Iterator

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.pod_spec import node_selector
from fakecp.schema import releases

TAINT_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"

_MERGING = "MatchLabelKeysInPodTopologySpreadSelectorMerge"


def validate_tolerations(path: str, tolerations: list[Object] | None) -> Errors:
    for at, toleration in checks.indexed(path, tolerations):
        operator, value, effect = (toleration.get(key, "") for key in ("operator", "value", "effect"))
        yield from checks.syntax(at, toleration, "key", names.qualified_name)
        if "key" not in toleration and operator != "Exists":
            detail = 'operator must be Exists when `key` is empty, which means "match all values and all keys"'
            yield field.invalid(f"{at}.operator", operator, detail)
        if "tolerationSeconds" in toleration and effect != "NoExecute":
            yield field.invalid(f"{at}.effect", effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
        if operator == "Exists":
            if value:
                yield field.invalid(f"{at}.operator", value, "value must be empty when `operator` is 'Exists'")
        elif operator not in ("", "Equal"):
            yield field.not_supported(f"{at}.operator", operator, ("Equal", "Exists"))
        elif problems := names.label_value(value):
            yield field.invalid(f"{at}.operator", value, ";".join(problems))
        if effect and effect not in TAINT_EFFECTS:
            yield field.not_supported(f"{at}.effect", effect, TAINT_EFFECTS)


def validate_gates(path: str, gates: list[Object]) -> Errors:
    seen = set()
    for at, gate in checks.indexed(path, gates):
        yield from field.each_invalid(at, gate["name"], names.qualified_name(gate["name"]))
        if gate["name"] in seen:
            yield field.duplicate(at, gate["name"])
        seen.add(gate["name"])


def pod_affinity_terms(path: str, affinity: Object) -> Iterator[tuple[str, Object, Object | None]]:
    """Each term with its path, and the weighted entry that holds it if it is only preferred."""
    for kind in ("podAffinity", "podAntiAffinity"):
        for at, term in checks.indexed(f"{path}.{kind}.{REQUIRED}", meta.dig(affinity, kind, REQUIRED)):
            yield at, term, None
        for at, weighted in checks.indexed(f"{path}.{kind}.{PREFERRED}", meta.dig(affinity, kind, PREFERRED)):
            yield f"{at}.podAffinityTerm", weighted["podAffinityTerm"], weighted


def validate_affinity(path: str, affinity: Object) -> Errors:
    of_nodes = affinity.get("nodeAffinity", {})
    if REQUIRED in of_nodes:
        yield from node_selector.validate(f"{path}.nodeAffinity.{REQUIRED}", of_nodes[REQUIRED])
    for at, preferred in checks.indexed(f"{path}.nodeAffinity.{PREFERRED}", of_nodes.get(PREFERRED)):
        yield from _validate_weight(at, preferred)
        yield from node_selector.validate_term(f"{at}.preference", preferred["preference"], any_value=True)
    for at, term, weighted in pod_affinity_terms(path, affinity):
        if weighted:
            yield from _validate_weight(at.removesuffix(".podAffinityTerm"), weighted)
        for key in ("labelSelector", "namespaceSelector"):
            yield from metadata.validate_selector(f"{at}.{key}", term.get(key))
        for namespace in term.get("namespaces", ()):
            yield from field.each_invalid(f"{at}.namespace", namespace, names.dns_label(namespace))
        yield from _validate_label_keys(at, term)
        yield from checks.present(at, term, "topologyKey", detail="can not be empty")
        yield from checks.syntax(at, term, "topologyKey", names.qualified_name)


def _validate_weight(path: str, weighted: Object) -> Errors:
    if not 1 <= weighted["weight"] <= 100:
        yield field.invalid(f"{path}.weight", weighted["weight"], "must be in the range 1-100")


def _validate_label_keys(path: str, term: Object) -> Errors:
    selector, matching = term.get("labelSelector"), term.get("matchLabelKeys", [])
    for kind in ("matchLabelKeys", "mismatchLabelKeys"):
        if kind in term and selector is None:
            yield field.forbidden(f"{path}.{kind}", "must not be specified when labelSelector is not set")
            continue
        for at, key in checks.indexed(f"{path}.{kind}", term.get(kind)):
            yield from field.each_invalid(at, key, names.qualified_name(key))
    # A pod's keys are in its selector once already, by merge_label_keys: only a second use is a conflict.
    positions = {key: index for index, key in enumerate(matching)}
    used = set(meta.dig(selector, "matchLabels") or ())
    for key in (expression["key"] for expression in meta.dig(selector, "matchExpressions") or ()):
        if key in positions and key in used:
            yield field.invalid(f"{path}[{positions[key]}]", key, "exists in both matchLabelKeys and labelSelector")
        used.add(key)
    for at, key in checks.indexed(f"{path}.matchLabelKeys", matching):
        if key in term.get("mismatchLabelKeys", ()):
            yield field.invalid(at, key, "exists in both matchLabelKeys and mismatchLabelKeys")


def _validate_unmerged_keys(path: str, constraint: Object) -> Errors:
    selector = constraint.get("labelSelector")
    if "matchLabelKeys" in constraint and selector is None:
        yield field.forbidden(f"{path}.matchLabelKeys", "must not be specified when labelSelector is not set")
    used = {
        *(meta.dig(selector, "matchLabels") or ()),
        *(each["key"] for each in meta.dig(selector, "matchExpressions") or ()),
    }
    for at, key in checks.each(path, constraint, "matchLabelKeys"):
        yield from field.each_invalid(at, key, names.qualified_name(key))
        if key in used:
            yield field.invalid(at, key, "exists in both matchLabelKeys and labelSelector")


def validate_spread(path: str, constraints: list[Object]) -> Errors:
    pairs = [(constraint["topologyKey"], constraint["whenUnsatisfiable"]) for constraint in constraints]
    last = {pair: index for index, pair in enumerate(pairs)}
    for index, (constraint, (key, action)) in enumerate(zip(constraints, pairs, strict=True)):
        at = f"{path}[{index}]"
        if constraint["maxSkew"] <= 0:
            yield field.invalid(f"{at}.maxSkew", constraint["maxSkew"], "must be greater than zero")
        yield from checks.present(at, constraint, "topologyKey", detail="can not be empty")
        yield from checks.one_of(at, constraint, "whenUnsatisfiable", ("DoNotSchedule", "ScheduleAnyway"))
        if last[key, action] > index:
            yield field.duplicate(f"{at}.{{topologyKey, whenUnsatisfiable}}", f"{{{key}, {action}}}")
        if (domains := constraint.get("minDomains")) is not None:
            if domains <= 0:
                yield field.invalid(f"{at}.minDomains", domains, "must be greater than zero")
            if action != "DoNotSchedule":
                detail = f"can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}"
                yield field.invalid(f"{at}.minDomains", domains, detail)
        for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            yield from checks.one_of(at, constraint, policy, ("Honor", "Ignore"))
        yield from (_validate_label_keys if releases.enabled(_MERGING) else _validate_unmerged_keys)(at, constraint)
        yield from metadata.validate_selector(f"{at}.labelSelector", constraint.get("labelSelector"))


def merge_label_keys(pod: Object) -> None:
    """Put the pod's own values for matchLabelKeys and mismatchLabelKeys into the selectors beside them."""
    spec, labels = pod["spec"], meta.labels(pod)
    terms = [term for _, term, _ in pod_affinity_terms("", spec["affinity"])] if "affinity" in spec else []
    for term in (*terms, *(spec.get("topologySpreadConstraints", ()) if releases.enabled(_MERGING) else ())):
        for kind, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")):
            for key in term.get(kind, ()):
                if key in labels and "labelSelector" in term:
                    expression = {"key": key, "operator": operator, "values": [labels[key]]}
                    term["labelSelector"].setdefault("matchExpressions", []).append(expression)
