from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.resources import ROLES
from fakecp.kinds import metadata, strategy


class BindingStrategy(strategy.Strategy):
    name_rule = staticmethod(names.path_segment)
    create_on_update = True

    def __init__(self, *, namespaced: bool) -> None:
        self._namespaced = namespaced

    def default(self, obj: Object) -> None:
        obj["roleRef"]["apiGroup"] = obj["roleRef"]["apiGroup"] or ROLES.group
        for subject in obj.get("subjects", ()):
            if subject["kind"] in ("User", "Group"):
                subject.setdefault("apiGroup", ROLES.group)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        reference, kinds = obj["roleRef"], ["Role", "ClusterRole"] if self._namespaced else ["ClusterRole"]
        if reference["apiGroup"] != ROLES.group:
            yield field.not_supported("roleRef.apiGroup", reference["apiGroup"], [ROLES.group])
        if reference["kind"] not in kinds:
            yield field.not_supported("roleRef.kind", reference["kind"], kinds)
        if not reference["name"]:
            yield field.required("roleRef.name")
        yield from field.each_invalid("roleRef.name", reference["name"], names.path_segment(reference["name"]))
        for index, subject in enumerate(obj.get("subjects", ())):
            yield from self._validate_subject(f"subjects[{index}]", subject)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from 2 * list(self.validate(new))  # Upstream lists each cause twice.
        yield from metadata.validate_update(new, old)
        if (reference := new["roleRef"]) != old["roleRef"]:
            shown = {"APIGroup": reference["apiGroup"], "Kind": reference["kind"], "Name": reference["name"]}
            yield field.invalid("roleRef", shown, "cannot change roleRef")

    def cells(self, obj: Object, now: float) -> list[Any]:
        named: dict[str, list[str]] = {"User": [], "Group": [], "ServiceAccount": []}
        for subject in obj.get("subjects", ()):
            home = f"{subject.get('namespace', '')}/" if subject["kind"] == "ServiceAccount" else ""
            named[subject["kind"]].append(home + subject["name"])
        role = f"{obj['roleRef']['kind']}/{obj['roleRef']['name']}"
        return [meta.name(obj), role, strategy.age(obj, now), *map(", ".join, named.values())]

    def _validate_subject(self, path: str, subject: Object) -> Errors:
        kind, name, group = subject["kind"], subject["name"], subject.get("apiGroup", "")
        if not name:
            yield field.required(f"{path}.name")
        if kind == "ServiceAccount":
            yield from field.each_invalid(f"{path}.name", name, names.dns_subdomain(name) if name else ())
            if group:
                yield field.not_supported(f"{path}.apiGroup", group, [""])
            if not self._namespaced and "namespace" not in subject:
                yield field.required(f"{path}.namespace")
        elif kind not in ("User", "Group"):
            yield field.not_supported(f"{path}.kind", kind, ["ServiceAccount", "User", "Group"])
        elif group != ROLES.group:
            yield field.not_supported(f"{path}.apiGroup", group, [ROLES.group])


STRATEGY = BindingStrategy(namespaced=True)
