from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.rbac.role import RoleStrategy


class ClusterRoleStrategy(RoleStrategy):
    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        if "aggregationRule" not in obj:
            return
        path, selectors = "aggregationRule.clusterRoleSelectors", obj["aggregationRule"].get("clusterRoleSelectors", ())
        if not selectors:
            yield field.required(path, "at least one clusterRoleSelector required if aggregationRule is non-nil")
        for index, selector in enumerate(selectors):
            if problems := list(metadata.validate_selector(f"{path}[{index}]", selector)):
                yield from problems
                yield field.invalid(f"{path}[{index}]", None, "invalid label selector.")


STRATEGY = ClusterRoleStrategy()
