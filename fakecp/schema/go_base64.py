"""Base64 as Go reads it."""

import base64
import re

_LETTERS = re.compile("[A-Za-z0-9+/]*")


def decode(text: str) -> bytes:
    """Line breaks are passed over. Raises ValueError with Go's message."""
    plain = text.replace("\n", "").replace("\r", "")
    tail = _LETTERS.sub("", plain, count=1)
    letters = len(plain) - len(tail)
    padding = ("", None, "==", "=")[letters % 4]
    if tail == padding:
        return base64.b64decode(plain)
    if not tail:
        at = letters - letters % 4
    elif padding and (tail.startswith(padding) or padding.startswith(tail)):
        at = letters + min(len(padding), len(tail))
    else:
        at = letters
    raise ValueError(f"illegal base64 data at input byte {at}")
