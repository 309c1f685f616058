"""Write a volume's files as the kubelet does, so that a reader never sees half of a change."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

CURRENT = "..data"


class File(NamedTuple):
    content: bytes
    mode: int = 0o644


def write_plainly(folder: Path, files: Mapping[str, File]) -> None:
    for name, file in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(file.content)
        path.chmod(file.mode)


def swap_in(folder: Path, files: Mapping[str, File]) -> None:
    """Each entry is a link into `..data`, itself a link to the newest version. File watchers count on that."""
    folder.mkdir(parents=True, exist_ok=True)
    current, following = folder / CURRENT, folder / f"{CURRENT}_tmp"
    outdated = current.resolve() if current.exists() else None
    version = Path(tempfile.mkdtemp(prefix="..", dir=folder))
    write_plainly(version, files)
    following.symlink_to(version.name)
    following.replace(current)
    names = {PurePosixPath(name).parts[0] for name in files}
    for name in names - {entry.name for entry in folder.iterdir()}:
        (folder / name).symlink_to(f"{CURRENT}/{name}")
    if outdated:
        for link in (folder / entry.name for entry in outdated.iterdir() if entry.name not in names):
            if link.is_symlink():
                link.unlink()
        shutil.rmtree(outdated)
