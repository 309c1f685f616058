"""The read-only page, put together from its files into one that loads nothing."""

import base64
import hashlib
import string
from pathlib import Path

import orjson

from fakecp.api.meta import Object

PATH = "/fakecp/page"
_SCRIPTS = ("elements.js", "cluster.js", "story.js", "sources.js", "main.js")


def html(saved: Object | None) -> str:
    """With `saved` it is a report. Without, it holds no data and asks the server for it."""
    frame, style, script = _read("page.html"), _read("page.css"), "\n".join(map(_read, _SCRIPTS))
    policy = "default-src 'none'; connect-src 'self'; img-src data:; "
    policy += f"style-src {_digest(style)}; script-src {_digest(script)}"
    # Without a `<`, no text can close the element that it stands in.
    data = orjson.dumps(saved).decode().replace("<", "\\u003c")
    return string.Template(frame).substitute(policy=policy, style=style, script=script, data=data)


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
