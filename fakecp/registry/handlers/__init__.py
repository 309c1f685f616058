"""Resources and subresources that need more than the generic verbs.

Each is the `HANDLER` of the module `<group>/<plural>.py` or `<group>/<plural>_<subresource>.py`.
"""

import functools

from fakecp.api import modules
from fakecp.registry.handler import Handler
from fakecp.registry.handlers.apiextensions.custom_objects import CustomObjects
from fakecp.registry.scaling import Scaling
from fakecp.registry.served import Served
from fakecp.registry.stored import Stored


def choose(served: Served, subresource: str) -> type[Handler]:
    group, plural = served.resource.group, served.resource.plural
    builtin = served.definition is None
    if builtin and subresource and (special := _special(group, f"{plural}_{subresource}")):
        return special
    if subresource == "scale":
        return Scaling
    if subresource and subresource not in served.strategy.subresources:
        return Handler
    if builtin and (special := _special(group, plural)):
        return special
    if not builtin:
        return CustomObjects
    return Stored if "watch" in served.verbs() else Handler


@functools.cache
def _special(group: str, name: str) -> type[Handler] | None:
    module = modules.for_group(__name__, group, name)
    return module.HANDLER if module else None
