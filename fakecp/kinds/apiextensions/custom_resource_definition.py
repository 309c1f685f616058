from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy


class DefinitionStrategy(Strategy):
    unconditional_update = False
    generation_follows = ("spec",)

    def default(self, obj: Object) -> None:
        names = obj["spec"]["names"]
        names.setdefault("singular", names["kind"].lower())
        names.setdefault("listKind", f"{names['kind']}List")
        obj["spec"].setdefault("conversion", {"strategy": "None"})

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        spec = obj["spec"]
        if meta.name(obj) != f"{spec['names']['plural']}.{spec['group']}":
            yield field.invalid("metadata.name", meta.name(obj), 'must be spec.names.plural+"."+spec.group')
        if sum(version["storage"] for version in spec["versions"] or ()) != 1:
            detail = "must have exactly one version marked as storage version"
            yield field.invalid("spec.versions", spec["versions"], detail)


STRATEGY = DefinitionStrategy()
