"""An expression that is ready to run."""

from collections.abc import Mapping
from typing import Any

from fakecp.cel import checker, cost, evaluator, parser, types
from fakecp.cel.syntax import CompileError, Expr
from fakecp.cel.types import Type
from fakecp.cel.values import EvalError
from fakecp.gocompat import patterns

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_MESSAGE_BYTES = 5 * 1024


class InstantiationError(CompileError):
    """The expression is well typed, but a part of it can only fail."""


class Budget:
    """The cost that all expressions of one request may have together."""

    def __init__(self, left: int = 10_000_000) -> None:
        self.left = left

    @property
    def is_spent(self) -> bool:
        return self.left < 0


class Program:
    def __init__(self, text: str, variables: Mapping[str, Type], *, with_bind: bool = False) -> None:
        """Raises CompileError. Only device selectors have `cel.bind`."""
        if len(text) > MAX_LENGTH:
            why = f"expression code point size exceeds limit: size: {len(text)}, limit {MAX_LENGTH}"
            raise CompileError(f"ERROR: <input>:-1:0: {why}")
        try:
            self._tree = parser.parse(text, with_bind=with_bind)
            if problems := checker.check(self._tree, variables):
                raise CompileError.of(text, problems)
            if _depth(self._tree) > MAX_DEPTH:
                raise RecursionError
        except RecursionError:
            raise CompileError(f"ERROR: <input>:-1:0: expression recursion limit exceeded: {MAX_DEPTH}") from None
        self.type = self._tree.type
        self._run = evaluator.build(self._tree)
        try:
            _try_constants(self._tree)
        except (EvalError, ValueError) as error:
            raise InstantiationError(str(error)) from None

    def uses(self, variable: str) -> bool:
        return any(node.kind == "variable" and node.name == variable for node in self._tree.walk())

    def estimated_cost(self, root: Type) -> int:
        return cost.estimate(self._tree, root)

    def run(self, variables: dict[str, Any], budget: Budget) -> Any:
        """Raises EvalError or CostLimitExceeded. What it has cost is taken from the budget in any case."""
        frame = evaluator.Frame(variables)
        try:
            return self._run(frame)
        except RecursionError:
            raise EvalError("the expression or its input is nested too deeply") from None
        finally:
            budget.left -= frame.cost


def _try_constants(node: Expr) -> bool:
    """Whether the node is a constant or a conversion of one, which upstream works out beforehand."""
    constant = [_try_constants(arg) for arg in node.args]
    if node.kind == "method" and node.name in ("find", "findAll") and node.args[1].kind == "literal":
        patterns.compiled(node.args[1].value)
    if node.kind == "call" and node.name in (*types.PRIMITIVES, "duration", "timestamp", "dyn") and all(constant):
        _value(node)
        return True
    if node.name == "_[_]" and constant[1] and isinstance(key := _value(node.args[1]), bytes | None):
        raise EvalError(f"invalid qualifier type: types.{'Null' if key is None else 'Bytes'}")
    return node.kind == "literal"


def _value(constant: Expr) -> Any:
    return evaluator.build(constant)(evaluator.Frame({}))


def _depth(node: Expr) -> int:
    return 1 + max(map(_depth, node.args), default=0)


def as_message(result: Any) -> str:
    """What a messageExpression gave, or nothing if that is unfit to be shown."""
    text = result.strip() if isinstance(result, str) else ""
    return "" if "\n" in text or len(text.encode()) > MAX_MESSAGE_BYTES else text
