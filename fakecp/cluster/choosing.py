"""Which of the extensions' plugins and controllers the options ask for."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from fakecp.admission.kubernetes import ABSENT_PLUGINS
from fakecp.api.errors import UsageError
from fakecp.sdk.controller import ControllerEntry
from fakecp.sdk.extension import Extension
from fakecp.sdk.plugin import PluginEntry


def plugins(extensions: Sequence[Extension], enable: Collection[str], disable: Collection[str]) -> list[PluginEntry]:
    """In the order in which they run."""
    offered = sorted((each for one in extensions for each in one.plugin_entries()), key=lambda each: each.last)
    replacing = {each.name: each for each in offered if each.replaces}
    offered = [replacing.get(each.name, each) for each in offered if not each.replaces]
    known = _distinct("admission plugins", (each.name for each in offered))
    for name in (*enable, *(name for name in disable if name not in ABSENT_PLUGINS)):
        if name not in known:
            raise UsageError(f"admission plugin {name!r} is not implemented; these are: {', '.join(known)}")
    return [each for each in offered if each.name not in disable and (each.on_by_default or each.name in enable)]


def controllers(extensions: Sequence[Extension], selection: Sequence[str]) -> list[ControllerEntry]:
    """As kube-controller-manager reads its flag: `*`, `name`, `-name`; and `none`."""
    offered = [each for one in extensions for each in one.controller_entries()]
    _distinct("controllers", (name for each in offered for name in (each.name, *each.aliases)))
    known = {name: each for each in offered for name in (each.name, *each.aliases)}
    for item in selection:
        if item not in ("*", "none") and item.removeprefix("-") not in known:
            names = ", ".join(each.name for each in offered)
            raise UsageError(f"controller {item.removeprefix('-')!r} is not implemented; these are: {names}")
    wanted = {known[item] for item in selection if item in known}
    wanted |= {each for each in offered if each.on_by_default and "*" in selection}
    wanted -= {known[item[1:]] for item in selection if item.startswith("-")}
    return [each for each in offered if each in wanted]


def _distinct(what: str, names: Iterable[str]) -> list[str]:
    counted = Counter(names)
    if twice := [name for name, count in counted.items() if count > 1]:
        raise UsageError(f"two {what} are called {twice[0]!r}: rename the one in your extension")
    return list(counted)
