"""Check the CEL in webhook configurations and policies."""

from fakecp.api import field, names
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.cel import admission
from fakecp.cel.admission import Scope
from fakecp.cel.program import InstantiationError
from fakecp.cel.syntax import CompileError
from fakecp.kinds import checks

MAX_CONDITIONS = 64


def validate(path: str, text: str, scope: Scope, *results: str, shown: str = "") -> Errors:
    try:
        admission.compiled(text, scope, *results)
    except InstantiationError as error:
        yield FieldError("InternalError", path, f"Internal error: {error}")
    except CompileError as error:
        yield field.invalid(path, shown or text, str(error))


def validate_conditions(path: str, parent: Object, *, has_params: bool) -> Errors:
    if (count := len(parent.get("matchConditions", ()))) > MAX_CONDITIONS:
        yield field.too_many(f"{path}.matchConditions", count, MAX_CONDITIONS)
    seen: set[str] = set()
    for at, condition in checks.each(path, parent, "matchConditions"):
        if text := condition["expression"].strip():
            yield from validate(f"{at}.expression", text, Scope(has_params), "bool")
        else:
            yield field.required(f"{at}.expression")
        yield from checks.required_syntax(at, condition, "name", names.qualified_name)
        if condition["name"]:
            yield from checks.repeated(f"{at}.name", condition["name"], seen)
