import pytest

from fakecp.cel.program import Budget, Program
from fakecp.cel.syntax import CompileError
from fakecp.cel.values import EvalError


@pytest.mark.parametrize(
    "text",
    [
        "-7 / 2 == -3 && -7 % 2 == -1",
        "1 / 0 == 1 || true",
        "[1, 2, 3].filter(n, n > 1).map(n, n * 2) == [4, 6]",
        "size('é') == 1 && size(b'é') == 2",
        "{'a': 1}.?b.orValue(2) == 2",
        "quantity('1Gi').isGreaterThan(quantity('1G'))",
        "cidr('10.0.0.0/8').containsIP('10.1.2.3')",
        "timestamp(0) + duration('1ns') > timestamp(0)",
    ],
)
def test_what_is_true(text):
    assert Program(text, {}).run({}, Budget()) is True


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("9223372036854775807 + 1", "overflow"), ("[1][1]", "out of bounds"), ("{'a': 1}.b", "no such key: b")],
)
def test_what_fails_as_it_runs(text, complaint):
    with pytest.raises(EvalError, match=complaint):
        Program(text, {}).run({}, Budget())


@pytest.mark.parametrize(
    ("text", "complaint"), [("1 + 1.0", "no matching overload"), ("a", "undeclared reference"), ("1 +", "Syntax error")]
)
def test_what_is_refused(text, complaint):
    with pytest.raises(CompileError, match=complaint):
        Program(text, {})
