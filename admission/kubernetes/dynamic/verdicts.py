"""Run one policy's expressions on a request, with one object as their parameters."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from fakecp.admission.kubernetes.dynamic import matching
from fakecp.admission.kubernetes.dynamic.view import View
from fakecp.api.meta import Object
from fakecp.cel import admission, program
from fakecp.cel.admission import Evaluation, OutOfBudget, Scope
from fakecp.cel.program import Budget
from fakecp.cel.values import EvalError
from fakecp.sdk.plugin import PluginContext

MAX_ANNOTATION_LENGTH = 10 * 1024


class Failure(NamedTuple):
    message: str
    reason: str = "Invalid"
    position: int = 0
    """Of its validation."""


@dataclasses.dataclass
class Verdict:
    failures: list[Failure] = dataclasses.field(default_factory=list)
    annotations: dict[str, str | EvalError] = dataclasses.field(default_factory=dict)


def judge(context: PluginContext, spec: Object, view: View, params: Object | None) -> Verdict:
    inputs = view.inputs(context) | ({"params": params} if "paramKind" in spec else {})
    try:
        if not admission.conditions_hold(spec.get("matchConditions", []), inputs):
            return Verdict()
        name = view.request.namespace
        inputs["namespaceObject"] = matching.namespace(context, name) if name else None
        return Verdict(list(_failures(spec, inputs)), dict(_annotations(spec, inputs)))
    except (EvalError, OutOfBudget) as error:
        return Verdict(_unless_ignored(spec, str(error)))


def _unless_ignored(spec: Object, error: str) -> list[Failure]:
    return [Failure(error)] if spec["failurePolicy"] == "Fail" else []


def _evaluation(spec: Object, inputs: dict[str, Any], budget: Budget) -> Evaluation:
    return Evaluation(Scope("paramKind" in spec), inputs, budget, spec.get("variables", ()))


def _without_authorizer(inputs: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in inputs.items() if not name.startswith("authorizer")}


def _failures(spec: Object, inputs: dict[str, Any]) -> Iterator[Failure]:
    validations, budget = spec.get("validations", ()), Budget()
    testing = _evaluation(spec, inputs, budget)
    results = [testing.result(validation["expression"]) for validation in validations]
    for position, (validation, result) in enumerate(zip(validations, results, strict=True)):
        if isinstance(result, EvalError):
            yield from _unless_ignored(spec, str(result))
        elif result is not True:
            try:
                yield Failure(_message(spec, validation, inputs, budget), validation.get("reason", "Invalid"), position)
            except OutOfBudget as error:
                yield from _unless_ignored(spec, f"failed messageExpression: {error}")


def _message(spec: Object, validation: Object, inputs: dict[str, Any], budget: Budget) -> str:
    plain: str = validation.get("message", "").strip() or f"failed expression: {validation['expression'].strip()}"
    if "messageExpression" not in validation:
        return plain
    wording = _evaluation(spec, _without_authorizer(inputs), budget)
    return program.as_message(wording.result(validation["messageExpression"])) or plain


def _annotations(spec: Object, inputs: dict[str, Any]) -> Iterator[tuple[str, str | EvalError]]:
    if "auditAnnotations" in spec:
        evaluation = _evaluation(spec, _without_authorizer(inputs), Budget())
        for annotation in spec["auditAnnotations"]:
            result = evaluation.result(annotation["valueExpression"])
            if value := result.strip()[:MAX_ANNOTATION_LENGTH] if isinstance(result, str) else result:
                yield annotation["key"], value
