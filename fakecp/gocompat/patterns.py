"""Users' regular expressions. RE2 has Go's syntax and takes linear time; it is imported on first use."""

import functools
from typing import Any

_GO_WORDS = {
    "missing ]": "missing closing ]",
    "missing )": "missing closing )",
    "no argument for repetition operator": "missing argument to repetition operator",
    "bad repetition operator": "invalid nested repetition operator",
    "invalid repetition size": "invalid repeat count",
    "invalid perl operator": "invalid or unsupported Perl syntax",
    "invalid named capture group": "invalid named capture",
    "trailing \\": "trailing backslash at end of expression",
}


@functools.lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """Has the methods of `re.Pattern`. Raises ValueError with Go's message."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        (message,) = error.args
        what, _, where = (message.decode(errors="replace") if isinstance(message, bytes) else message).partition(": ")
        raise ValueError(f"error parsing regexp: {_GO_WORDS.get(what, what)}: `{where}`") from None


def matches(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text) is not None
