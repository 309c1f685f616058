from collections.abc import Iterator
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.apps import workload
from fakecp.kinds.pod_spec import claim_spec, defaults, validation, warnings
from fakecp.kinds.strategy import age
from fakecp.schema import equality, releases

_RETENTION = "persistentVolumeClaimRetentionPolicy"
_MUTABLE = ("replicas", "ordinals", "template", "updateStrategy", "revisionHistoryLimit", _RETENTION, "minReadySeconds")


class StatefulSetStrategy(workload.TemplateStrategy):
    name_rule = staticmethod(names.dns_label)
    subresources = {
        "status": workload.CountRules(
            "replicas readyReplicas currentReplicas updatedReplicas availableReplicas observedGeneration "
            "collisionCount",
            workload.parts_of_replicas(
                "readyReplicas", "currentReplicas", "updatedReplicas", ready="status.readyReplicas"
            ),
        )
    }

    def default(self, obj: Object) -> None:
        super().default(obj)
        spec, strategy = obj["spec"], obj["spec"]["updateStrategy"]
        defaults.fill(spec, {"replicas": 1, "podManagementPolicy": "OrderedReady", "revisionHistoryLimit": 10})
        if "type" not in strategy:
            defaults.fill(strategy, {"type": "RollingUpdate", "rollingUpdate": {}})
        if strategy["type"] == "RollingUpdate" and "rollingUpdate" in strategy:
            strategy["rollingUpdate"].setdefault("partition", 0)
        defaults.fill(spec.setdefault(_RETENTION, {}), {"whenDeleted": "Retain", "whenScaled": "Retain"})
        for claim in spec.get("volumeClaimTemplates", ()):
            claim |= {"kind": "PersistentVolumeClaim", "apiVersion": "v1"}
            claim["status"].setdefault("phase", "Pending")
            defaults.default_claim_spec(claim["spec"])

    def drop_disabled(self, obj: Object) -> None:
        super().drop_disabled(obj)
        obj["spec"]["updateStrategy"].get("rollingUpdate", {}).pop("maxUnavailable", None)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"], creating=True)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"], creating=False)
        ignored = dict.fromkeys(_MUTABLE)
        if not equality.same("apps.v1.StatefulSetSpec", new["spec"] | ignored, old["spec"] | ignored):
            listed = f"{', '.join(map(repr, _MUTABLE[:-1]))} and {_MUTABLE[-1]!r}"
            yield field.forbidden("spec", f"updates to statefulset spec for fields other than {listed} are forbidden")

    def spec_warnings(self, obj: Object) -> Iterator[str]:
        yield from super().spec_warnings(obj)
        for at, claim in checks.each("spec", obj["spec"], "volumeClaimTemplates"):
            yield from warnings.for_claim(at, claim["spec"])

    def create_warnings(self, obj: Object) -> Iterator[str]:
        yield from super().create_warnings(obj)
        yield from _history_warnings(obj)

    def update_warnings(self, new: Object, old: Object) -> Iterator[str]:
        yield from super().update_warnings(new, old)
        yield from _history_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        ready = f"{obj['status'].get('readyReplicas', 0)}/{obj['spec']['replicas']}"
        return [meta.name(obj), ready, age(obj, now), *workload.container_cells(obj["spec"]["template"])]


def _history_warnings(obj: Object) -> Iterator[str]:
    if obj["spec"]["revisionHistoryLimit"] < 0:
        advice = "a negative value retains all historical revisions; a value >= 0 is recommended"
        yield f"spec.revisionHistoryLimit: {advice}"


def _validate_spec(spec: Object, *, creating: bool) -> Errors:
    checks_templates = not releases.has("StatefulSet templates are not validated")
    if (policy := spec["podManagementPolicy"]) not in ("OrderedReady", "Parallel"):
        yield field.invalid("spec.podManagementPolicy", policy, "must be 'OrderedReady' or 'Parallel'")
    yield from _validate_strategy(spec["updateStrategy"])
    for event in ("whenDeleted", "whenScaled"):
        yield from checks.one_of(f"spec.{_RETENTION}", spec[_RETENTION], event, ("Retain", "Delete"))
    for at, claim in checks.each("spec", spec, "volumeClaimTemplates") if creating and checks_templates else ():
        yield from claim_spec.validate(f"{at}.spec", claim["spec"])
    yield from checks.non_negative("spec", spec, "replicas", "minReadySeconds")
    yield from checks.non_negative("spec.ordinals", spec.get("ordinals", {}), "start")
    if creating and spec["serviceName"]:
        yield from checks.syntax("spec", spec, "serviceName", names.dns_label)
    yield from workload.validate_selector(spec, "statefulset")
    if workload.is_well_formed(spec["selector"]):
        yield from workload.validate_selected("spec.template", spec["selector"], spec["template"])
        if checks_templates:
            yield from validation.validate_template("spec.template", _as_the_controller_makes_it(spec))
        yield from validation.validate_template_metadata("spec.template", spec["template"])
    else:
        yield field.invalid("spec.selector", go_values.selector(spec["selector"]), "")
    yield from workload.validate_lasting(spec["template"]["spec"], "StatefulSet")


def _as_the_controller_makes_it(spec: Object) -> Object:
    template: Object = spec["template"]
    pod_spec = {key: value for key, value in template["spec"].items() if key not in ("hostname", "subdomain")}
    claims = dict.fromkeys(map(meta.name, spec.get("volumeClaimTemplates", ())))
    claimed = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
    pod_spec["volumes"] = claimed + [volume for volume in pod_spec.get("volumes", ()) if volume["name"] not in claims]
    return template | {"spec": pod_spec}


def _validate_strategy(strategy: Object) -> Errors:
    path, rolling = "spec.updateStrategy", strategy.get("rollingUpdate")
    shown = {"Type": strategy["type"], "RollingUpdate": None}
    if rolling is not None:
        shown["RollingUpdate"] = {"Partition": rolling.get("partition", 0), "MaxUnavailable": None}
    if strategy["type"] == "RollingUpdate":
        yield from checks.non_negative(f"{path}.rollingUpdate", rolling or {}, "partition")
    elif strategy["type"] != "OnDelete":
        yield field.invalid(path, shown, "must be 'RollingUpdate' or 'OnDelete'")
    elif rolling is not None:
        detail = "only allowed for updateStrategy 'RollingUpdate'"
        yield field.invalid(f"{path}.rollingUpdate", shown["RollingUpdate"], detail)


STRATEGY = StatefulSetStrategy()
