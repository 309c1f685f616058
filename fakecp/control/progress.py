"""Say how far a long start-up has come, in lines that also read well in a CI log."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

WORTH_TELLING = 500
STEPS = 5


def tell(text: str) -> None:
    print(f"fakecp: {text}", file=sys.stderr, flush=True)


def counted(items: Sequence[T], what: str) -> Iterator[T]:
    for done, item in enumerate(items):
        if len(items) >= WORTH_TELLING and done % -(-len(items) // STEPS) == 0:
            tell(f"{what}: {done:,} of {len(items):,}")
        yield item
