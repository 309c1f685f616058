"""Run the simple conformance cases of a copy of google/cel-spec: `python -m tools.cel_spec FOLDER [-v]`.

A case is left out, and counted, if it needs what kube-apiserver's CEL does not have. The reasons are in `why_left_out`.
With `--real K --fake K` the measure is not the specification but the real server: both are asked about each case that
has no variables, those of the libraries that are left out included.
"""

import argparse
import codecs
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fakecp.cel import types, values
from fakecp.cel.program import Budget, InstantiationError, Program
from fakecp.cel.syntax import CompileError
from tools import cel_asking
from tools.conformance import Server

Message = dict[str, list[Any]]
TOKEN = re.compile(r"""\s+|#[^\n]*|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\[[\w./]+\.[\w./]+\]|[-+\w.]+|.)""")
ABSENT_LIBRARIES = ("bindings_ext", "block_ext", "encoders_ext", "math_ext", "lists_ext", "unknowns")
PROTOBUF = re.compile(r"TestAllTypes|google\.protobuf\.\w+\s*\{|object_value|enum_value|message_type|GlobalEnum")


def parse(tokens: list[str]) -> Message:
    """Protobuf's text format, from its tokens in reverse order. Every field is a list."""
    message: Message = defaultdict(list)
    while (name := tokens.pop()) not in "}>":
        if name in ",;":
            continue
        if tokens[-1] == ":":
            tokens.pop()
        if tokens[-1] != "[":
            message[name].append(_member(tokens))
            continue
        while tokens.pop() != "]":
            if tokens[-1] != "]":
                message[name].append(_member(tokens))
    return message


def _member(tokens: list[str]) -> Any:
    if tokens[-1][0] not in "\"'":
        return parse(tokens) if (word := tokens.pop()) in "{<" else word
    text = b""
    while tokens[-1][0] in "\"'":
        escaped = re.sub(r"\\\\|\\u(\w{4})|\\U(\w{8})|\\\?", _character, tokens.pop()[1:-1])
        text += codecs.escape_decode(escaped.encode())[0]
    return text


def _character(found: re.Match[str]) -> str:
    return chr(int(digits, 16)) if (digits := found[1] or found[2]) else found[0].replace("\\?", "?")


def value_of(message: Message) -> Any:
    ((kind, (given,)),) = message.items()
    if kind == "list_value":
        return [value_of(each) for each in given["values"]]
    if kind == "map_value":
        return {value_of(each["key"][0]): value_of(each["value"][0]) for each in given["entries"]}
    return {
        "null_value": lambda _: None,
        "bool_value": lambda word: word == "true",
        "int64_value": int,
        "uint64_value": values.Uint,
        "double_value": float,
        "string_value": bytes.decode,
        "bytes_value": bytes,
        "type_value": lambda name: values.TypeValue(name.decode()),
    }[kind](given)


def same(got: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return isinstance(got, list) and len(got) == len(wanted) and all(map(same, got, wanted))
    if isinstance(wanted, dict):
        return isinstance(got, dict) and got.keys() == wanted.keys() and all(same(got[k], v) for k, v in wanted.items())
    return type(got) is type(wanted) and (
        got == wanted or (type(got) is float and math.isnan(got) and math.isnan(wanted))
    )


def why_left_out(file: str, case: Message) -> str:
    if file in ABSENT_LIBRARIES:
        return "a library that the server does not load"
    if file in ("proto2", "proto3", "proto2_ext", "enums", "wrappers") or PROTOBUF.search(repr(case)):
        return "protobuf messages"
    if case.get("disable_check") or case.get("check_only") or case.get("disable_macros"):
        return "not checked and then run, as the server's expressions are"
    if case.get("container") or any(b"." in each["key"][0] for each in case.get("bindings", ())):
        return "qualified variables"
    return ""


def outcome(case: Message) -> str:
    """Empty if the case passes."""
    variables = {each["key"][0].decode(): value_of(each["value"][0]["value"][0]) for each in case["bindings"]}
    should_fail = bool(case["eval_error"] or case["any_eval_errors"])
    try:
        got = Program(case["expr"][0].decode(), dict.fromkeys(variables, types.DYN)).run(variables, Budget())
    except (values.EvalError, InstantiationError) as error:
        return "" if should_fail else f"fails with {error}"
    except CompileError as error:
        return f"is refused: {str(error).splitlines()[0]}"
    expected = case["value"] or [result for typed in case["typed_result"] for result in typed["result"]]
    wanted = value_of(expected[0]) if expected else True
    return (
        "" if not should_fail and same(got, wanted) else f"gives {got!r}, not {'an error' if should_fail else wanted!r}"
    )


def cases(folder: Path) -> Iterator[tuple[str, Message]]:
    for file in sorted((folder / "tests/simple/testdata").glob("*.textproto")):
        tokens = [token for token in TOKEN.findall(file.read_text()) if token]
        yield from (
            (file.stem, case) for section in parse(["}", *reversed(tokens)])["section"] for case in section["test"]
        )


def compare(folder: Path, real: Server, fake: Server, *, verbose: bool) -> Counter[str]:
    asked = [(file, case) for file, case in cases(folder) if not case["bindings"] and not PROTOBUF.search(repr(case))]
    texts, counts = [case["expr"][0].decode() for _, case in asked], Counter[str]()
    for (file, _), text, wanted, got in zip(
        asked, texts, *(cel_asking.verdicts(each, texts) for each in (real, fake)), strict=True
    ):
        is_refused = wanted.startswith("refused")
        same_kind = "both refuse, in other words" if is_refused and got.startswith("refused") else "fail"
        counts[verdict := "pass" if got == wanted else same_kind] += 1
        if file in ABSENT_LIBRARIES:
            counts[f"of these, in {file} the real server {'refuses' if is_refused else 'compiles'}"] += 1
        if verbose and verdict != "pass":
            print(f"{file}: {text!r}\n    want {wanted!r}\n    got  {got!r}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-v", action="store_true", help="show each case that fails")
    parser.add_argument("--real", type=Path, metavar="KUBECONFIG")
    parser.add_argument("--fake", type=Path, metavar="KUBECONFIG")
    arguments, counts = parser.parse_args(), Counter[str]()
    if arguments.real:
        counts = compare(arguments.folder, Server(arguments.real), Server(arguments.fake), verbose=arguments.v)
    for file, case in () if arguments.real else cases(arguments.folder):
        if reason := why_left_out(file, case):
            counts[f"left out: {reason}"] += 1
            continue
        problem = outcome(case)
        counts["fail" if problem else "pass"] += 1
        if problem and arguments.v:
            print(f"{file}: {case['expr'][0].decode()!r} {problem}")
    for name, count in counts.most_common():
        print(f"{count:5} {name}")
    return 1 if counts["fail"] or not counts["pass"] else 0


if __name__ == "__main__":
    sys.exit(main())
