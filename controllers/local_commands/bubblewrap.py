"""A private view of this machine's files, with a pod's mounts at their paths. It is no sandbox."""

import functools
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT, MACHINE = Path("/"), Path("/.fakecp-machine")
"""Inside the view, all of the machine's files are also below MACHINE."""


class Bind(NamedTuple):
    source: Path
    target: Path
    read_only: bool


@functools.cache
def problem() -> str:
    """Why bubblewrap cannot be used here, if that is so."""
    if (program := shutil.which("bwrap")) is None:
        return "bubblewrap (bwrap) is not installed"
    trial = [program, "--dev-bind", "/", "/", "--unshare-uts", "--", program, "--version"]
    done = subprocess.run(trial, capture_output=True, text=True, check=False)
    return f"bubblewrap does not work here ({done.stderr.strip()})" if done.returncode else ""


def wrapper(binds: Sequence[Bind], needed: Iterable[Path], own: Sequence[Path], hostname: str) -> list[str]:
    """No mount may hide `needed`, files of this machine, or `own`, the pod's folders. The first takes mount points."""
    binds = _resolved(binds)
    targets = [each.target for each in binds]
    outer = [target for target in targets if not any(other in target.parents for other in targets)]
    # No mount point may be made on the machine itself, so the folder that lacks one is replaced by one of links.
    lacking = {next(filter(Path.is_dir, target.parents)) for target in outer if not target.exists()} - {ROOT}
    kept = {form for path in (*needed, *own) if os.path.exists(path) for form in (path, path.resolve())}
    # Read-only, or a program that empties its volume would delete the user's files.
    steps = [Bind(each, each, True) for target in targets for each in _on_the_way(target, kept)]
    steps += [Bind(each, each, False) for each in map(Path.resolve, own) if set(each.parents) & set(targets)]
    for number, folder in enumerate(lacking):
        real = {each for each in _on_the_way(folder, [*kept, *outer, *lacking]) if each.exists()}
        steps += [Bind(each, each, False) for each in real]
        steps.append(Bind(_of_links(folder, own[0] / "view" / str(number), real), folder, False))
    words = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--new-session", *_root()]
    # A volume stays writable until the mount points inside it are made.
    steps += [each._replace(read_only=False) for each in binds]
    for step in sorted(steps, key=lambda each: len(each.target.parts)):
        words += ["--ro-bind" if step.read_only else "--dev-bind", str(step.source), str(step.target)]
    words += [word for each in binds if each.read_only for word in ("--remount-ro", str(each.target))]
    return [*words, "--unshare-uts", "--hostname", hostname]


def _resolved(binds: Sequence[Bind]) -> list[Bind]:
    """Such as from /var/run to /run. Inside another mount, the machine's links do not count."""

    def resolve(target: Path) -> Path:
        outermost = min((each.target for each in binds if target.is_relative_to(each.target)), key=str)
        return outermost.resolve() / target.relative_to(outermost)

    return [each._replace(target=resolve(each.target)) for each in binds]


def _on_the_way(folder: Path, paths: Iterable[Path]) -> set[Path]:
    return {folder / path.relative_to(folder).parts[0] for path in paths if folder in path.parents}


def _of_links(folder: Path, copy: Path, left_out: set[Path]) -> Path:
    """Links and not mounts, since /tmp may hold thousands of entries."""
    copy.mkdir(parents=True)
    for entry in set(folder.iterdir()) - left_out:
        (copy / entry.name).symlink_to(MACHINE / entry.relative_to(ROOT))
    return copy


def _root() -> Iterator[str]:
    yield from ("--dev-bind", str(ROOT), str(MACHINE))
    for entry in ROOT.iterdir():
        if entry.is_symlink():
            yield from ("--symlink", str(entry.readlink()), str(entry))
        elif entry != MACHINE:
            yield from ("--dev-bind-try", str(entry), str(entry))
