"""Load the extensions that `--extension` names. Nothing but the server's own options can name one."""

import contextlib
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from fakecp.api.errors import UsageError
from fakecp.sdk import Controller, Extension, Plugin, Program, Rule

SEARCH_PATH = "FAKECP_EXTENSION_PATH"


def extension(reference: str) -> Extension:
    source, _, name = reference.rpartition(":")
    if not (source and name):
        raise UsageError(f"an extension is named MODULE:NAME or FILE.py:NAME, not {reference!r}")
    with blamed(f"the extension {reference}"):
        found = getattr(_module(source), name)
        _check(found)
    assert isinstance(found, Extension)
    return found


@contextlib.contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """Turns a failure into one line, which names the place in the user's code if there is one."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{culprit} failed to load: {error}") from None
    except (Exception, SystemExit) as error:
        others = (str(Path(__file__).parents[1]), os.path.dirname(importlib.__file__), "<")
        frames = [
            each for each in traceback.extract_tb(error.__traceback__)[1:] if not each.filename.startswith(others)
        ]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise UsageError(f"{culprit} failed to load: {type(error).__name__}: {error}{place}") from None


def _module(source: str) -> ModuleType:
    file = Path(source).absolute() if source.endswith(".py") else None
    # At the end, so that no file of the user's takes the place of a module of the server.
    folders = [str(file.parent)] if file else [os.getcwd(), *os.environ.get(SEARCH_PATH, "").split(os.pathsep)]
    sys.path += [folder for folder in folders if folder and folder not in sys.path]
    if file is None:
        return importlib.import_module(source)
    spec = importlib.util.spec_from_file_location(f"fakecp_extension_{file.stem}", file)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _check(found: object) -> None:
    if not isinstance(found, Extension):
        raise UsageError(f"it is a {type(found).__name__}, and not a fakecp.sdk.Extension")
    for plugin in found.plugins:
        if not (isinstance(plugin, type) and issubclass(plugin, Plugin)):
            raise UsageError(f"{plugin!r} is no subclass of Plugin")
        if not isinstance(getattr(plugin, "rule", None), Rule):
            raise UsageError(f"the plugin {plugin.__name__} has no `rule`")
    for controller in found.controllers:
        if not (isinstance(controller, type) and issubclass(controller, Controller)):
            raise UsageError(f"{controller!r} is no subclass of Controller")
    for program in found.programs:
        if not isinstance(program, Program):
            raise UsageError(f"{program!r} is no Program")
    if isinstance(found.objects, str | dict):
        raise UsageError("its `objects` must be a list")
