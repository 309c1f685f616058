"""The folder that KUBEBUILDER_ASSETS names."""

import hashlib
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import fakecp
from fakecp.api.errors import UsageError
from fakecp.files import private_files

AS_API_SERVER = "--as-api-server-from"
_MAIN = "import sys; sys.path = [folder for folder in sys.path if folder]; import fakecp.__main__"
"""With `-m`, a file such as `operator.py` in the suite's folder would take the place of Python's own."""


def write(options: Sequence[str]) -> Path:
    """The same options give the same folder, so that runs neither disturb each other nor pile up.

    Other options or another version give another, so `go test` does not answer from its cache.
    """
    # A suite runs in the folder of its package, and the options' paths count from here.
    own = ["envtest", f"{AS_API_SERVER}={os.getcwd() if options else '/'}", *options, "--"]
    scripts = {
        "etcd": _script(sys.executable, "-I", "-S", str(Path(__file__).with_name("etcd.py"))),
        "kube-apiserver": _script(sys.executable, "-c", _MAIN, *own),
    }
    if (kubectl := shutil.which("kubectl")) and not Path(kubectl).is_relative_to(_cache()):
        scripts["kubectl"] = f'#!/bin/sh\nexec {shlex.quote(os.path.abspath(kubectl))} "$@"\n'
    folder = _cache() / hashlib.sha256(repr(scripts).encode()).hexdigest()[:16]
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make {folder}: {error.strerror}. XDG_CACHE_HOME names another place") from None
    for name, text in scripts.items():
        private_files.write(folder / name, text, mode=0o700)
    return folder


def _cache() -> Path:
    given = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (given if given.is_absolute() else Path.home() / ".cache") / "fakecp" / "envtest"


def _script(*command: str) -> str:
    """envtest asks for help before each start, and signals the very process that it started."""
    return (
        "#!/bin/sh\n"
        f'if [ "$1" = --help ]; then echo "A stand-in for envtest, made by fakecp {fakecp.__version__}"; exit; fi\n'
        f'exec {shlex.join(command)} "$@"\n'
    )
