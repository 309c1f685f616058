from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.strategy import Strategy


class RoleStrategy(Strategy):
    name_rule = staticmethod(names.path_segment)
    create_on_update = True

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        for index, rule in enumerate(obj["rules"] or ()):
            yield from _validate_rule(f"rules[{index}]", rule, namespaced=obj["kind"] == "Role")

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from 2 * list(self.validate(new))  # Upstream lists each cause twice.
        yield from metadata.validate_update(new, old)


def _validate_rule(path: str, rule: Object, *, namespaced: bool) -> Errors:
    if not rule["verbs"]:
        yield field.required(f"{path}.verbs", "verbs must contain at least one value")
    if urls := rule.get("nonResourceURLs"):
        if namespaced:
            yield field.invalid(f"{path}.nonResourceURLs", urls, "namespaced rules cannot apply to non-resource URLs")
        if rule.keys() & {"apiGroups", "resources", "resourceNames"}:
            why = "rules cannot apply to both regular resources and non-resource URLs"
            yield field.invalid(f"{path}.nonResourceURLs", urls, why)
        return
    if "apiGroups" not in rule:
        yield field.required(f"{path}.apiGroups", "resource rules must supply at least one api group")
    if "resources" not in rule:
        yield field.required(f"{path}.resources", "resource rules must supply at least one resource")


STRATEGY = RoleStrategy()
