"""Files that hold credentials or Secrets."""

import os
import tempfile
from pathlib import Path

from fakecp.api.errors import UsageError


def write(path: Path, text: str, mode: int = 0o600) -> None:
    """Atomically, and for its owner alone."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fakecp-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode)
            draft.write_text(text, encoding="utf-8")
            os.replace(draft, path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
