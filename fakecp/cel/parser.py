"""From tokens to a tree. It stops at the first syntax error, where upstream's parser tries to go on."""

from collections.abc import Callable
from typing import NoReturn

from fakecp.cel import tokens, types
from fakecp.cel.syntax import CompileError, Expr, Problem
from fakecp.cel.tokens import END, Token
from fakecp.cel.values import MAX_INT, MAX_UINT, MIN_INT, Uint

_BINARY = (("<", "<=", ">=", ">", "==", "!=", "in"), ("+", "-"), ("*", "/", "%"))
_OPERAND = (
    "'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER"
)
_STARTS_OPERAND = ("[", "{", "(", ".", "-", "!", "literal", "name")
# For each macro and number of arguments, how many of those are variables.
_MACROS = {
    **{(name, 2): 1 for name in ("all", "exists", "exists_one", "map", "filter", "optMap", "optFlatMap")},
    ("map", 3): 1,
    **{(name, 3): 2 for name in ("all", "exists", "exists_one", "existsOne")},
    **{(name, count): 2 for name in ("transformList", "transformMap", "transformMapEntry") for count in (3, 4)},
}


def parse(text: str, *, with_bind: bool = False) -> Expr:
    parser = _Parser(text, with_bind)
    tree = parser.expression()
    parser.expect(END)
    if parser.problems:
        raise CompileError.of(text, parser.problems)
    return tree


class _Parser:
    def __init__(self, text: str, with_bind: bool) -> None:
        self._text, self._with_bind = text, with_bind
        self.problems: list[Problem] = []
        self._ahead = list(tokens.scan(text, self.problems))[::-1]

    def _take(self, *kinds: str) -> Token | None:
        return self._ahead.pop() if self._ahead[-1].kind in kinds else None

    def _fail(self, message: str) -> NoReturn:
        raise CompileError.of(self._text, [*self.problems, (self._ahead[-1].at, f"Syntax error: {message}")])

    def _unexpected(self, wanted: str, *kinds: str) -> NoReturn:
        stray = len(self._ahead) > 1 and self._ahead[-2].kind in kinds
        self._fail(f"{'extraneous' if stray else 'mismatched'} input {self._ahead[-1].shown} expecting {wanted}")

    def expect(self, kind: str) -> None:
        if not self._take(kind):
            if kind in (")", "]") and self._ahead[-1].kind == END:
                self._fail(f"missing '{kind}' at '{END}'")
            self._unexpected(kind if kind == END else f"'{kind}'", kind)

    def expression(self) -> Expr:
        condition = self._logic("||")
        if not (mark := self._take("?")):
            return condition
        chosen = self._logic("||")
        self.expect(":")
        return Expr("call", mark.at, "_?_:_", [condition, chosen, self.expression()])

    def _logic(self, symbol: str) -> Expr:
        terms: list[Expr] = []
        at = self._ahead[-1].at
        while not terms or self._take(symbol):
            terms.append(self._logic("&&") if symbol == "||" else self._binary(0))
        return Expr("call", at, f"_{symbol}_", terms) if len(terms) > 1 else terms[0]

    def _binary(self, lowest: int) -> Expr:
        left = self._unary()
        for level in reversed(range(lowest, len(_BINARY))):
            while operator := self._take(*_BINARY[level]):
                name = "@in" if operator.kind == "in" else f"_{operator.kind}_"
                left = Expr("call", operator.at, name, [left, self._binary(level + 1)])
        return left

    def _unary(self) -> Expr:
        first, count = self._ahead[-1], 0
        while first.kind in ("!", "-") and not self._at_signed_number() and self._take(first.kind):
            count += 1
        operand = self._member()
        return Expr("call", first.at, f"{first.kind}_", [operand]) if count % 2 else operand

    def _at_signed_number(self) -> bool:
        return self._ahead[-1].kind == "-" and type(self._ahead[-2].value) in (int, float)

    def _member(self) -> Expr:
        found = self._primary()
        while opening := self._take(".", "["):
            optional = self._take("?") is not None
            if opening.kind == "[":
                found = Expr("call", opening.at, "_[?_]" if optional else "_[_]", [found, self.expression()])
                self.expect("]")
            elif not (name := self._take("name")):
                self._fail(f"no viable alternative at input '.{self._ahead[-1].text.replace(END, '')}'")
            elif not optional and (parenthesis := self._take("(")):
                found = self._method(Expr("method", parenthesis.at, name.text, [found, *self._arguments()]))
            else:
                found = Expr("select", opening.at, name.text, [found], optional=optional)
        return found

    def _primary(self) -> Expr:
        start = self._ahead[-1]
        sign = self._take("-") if self._at_signed_number() else None
        if literal := self._take("literal"):
            return self._literal(start.at, -literal.value if sign else literal.value)
        if self._take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self._take("["):
            return Expr("list", start.at, args=self._sequence("]", lambda: [self._entry()]))
        if self._take("{"):
            return Expr("map", start.at, args=self._sequence("}", self._pair))
        if self._take(".") and self._ahead[-1].kind != "name":
            self._fail(f"no viable alternative at input '.{self._ahead[-1].text.replace(END, '')}'")
        if not (name := self._take("name")):
            self._unexpected(f"{{{_OPERAND}}}", *_STARTS_OPERAND)
        if name.text in types.KEYWORDS:
            self.problems.append((name.at, f"reserved identifier: {name.text}"))
        if parenthesis := self._take("("):
            return self._function(Expr("call", parenthesis.at, name.text, self._arguments()))
        if brace := self._take("{"):
            # A protobuf message, of which the server knows no type.
            self._sequence("}", self._pair)
            return Expr("variable", brace.at, name.text)
        return Expr("variable", name.at, name.text)

    def _literal(self, at: int, value: object) -> Expr:
        if type(value) is int and not MIN_INT <= value <= MAX_INT:
            self.problems.append((at, "invalid int literal"))
        elif type(value) is Uint and value > MAX_UINT:
            self.problems.append((at, "invalid uint literal"))
        return Expr("literal", at, value=value)

    def _sequence(self, closing: str, item: Callable[[], list[Expr]]) -> list[Expr]:
        found: list[Expr] = []
        while self._ahead[-1].kind != closing:
            found += item()
            if not self._take(","):
                break
        if self._ahead[-1].kind != closing:
            self._unexpected(f"{{'{closing}', ','}}", closing)
        self.expect(closing)
        return found

    def _arguments(self) -> list[Expr]:
        found = [] if self._ahead[-1].kind == ")" else [self.expression()]
        while self._take(","):
            found.append(self.expression())
        self.expect(")")
        return found

    def _entry(self) -> Expr:
        if_present = self._take("?") is not None
        entry = self.expression()
        entry.if_present = if_present
        return entry

    def _pair(self) -> list[Expr]:
        if_present = self._take("?") is not None
        key = self.expression()
        self.expect(":")
        value = self.expression()
        value.if_present = if_present
        return [key, value]

    def _function(self, call: Expr) -> Expr:
        if call.name != "has" or len(call.args) != 1:
            return call
        (selection,) = call.args
        if selection.kind != "select" or selection.optional:
            self.problems.append((selection.at, "invalid argument to has() macro"))
        return Expr("has", call.at, selection.name, selection.args)

    def _method(self, call: Expr) -> Expr:
        target, *args = call.args
        if self._with_bind and (target.kind, target.name, call.name, len(args)) == ("variable", "cel", "bind", 3):
            if args[0].kind != "variable":
                self.problems.append((args[0].at, "cel.bind() variable names must be simple identifiers"))
            return Expr("macro", call.at, "bind", args[1:], variables=(args[0].name,))
        if not (count := _MACROS.get((call.name, len(args)))):
            return call
        for variable in args[:count]:
            if variable.kind != "variable":
                plain = count == 1 and call.name in ("map", "filter")
                self.problems.append(
                    (variable.at, "argument is not an identifier" if plain else "argument must be a simple name")
                )
        variables = tuple(variable.name for variable in args[:count])
        if len(set(variables)) < count:
            self.problems.append((args[1].at, f"duplicate variable name: {variables[0]}"))
        name = {"existsOne": "exists_one", "transformList": "map"}.get(call.name, call.name)
        return Expr("macro", call.at, name, [target, *args[count:]], variables=variables)
