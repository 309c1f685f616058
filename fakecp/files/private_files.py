"""Files that hold credentials or Secrets."""

import os
import tempfile
from pathlib import Path

from fakecp.api.errors import UsageError


def write(path: Path, text: str) -> None:
    """Atomically, and for its owner alone."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fakecp-") as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            draft.write_text(text, encoding="utf-8")
            os.replace(draft, path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
