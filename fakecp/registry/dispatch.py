"""Which handler serves a resource or a subresource."""

import functools

from fakecp.registry import lookup
from fakecp.registry.handler import Handler
from fakecp.registry.handlers.apiextensions.custom_objects import CustomObjects
from fakecp.registry.scaling import Scaling
from fakecp.registry.served import Served
from fakecp.registry.stored import Stored
from fakecp.sdk import modules


def choose(served: Served, subresource: str) -> type[Handler]:
    plural = served.resource.plural
    builtin = served.definition is None
    if builtin and subresource and (special := _special(served.handlers, f"{plural}_{subresource}")):
        return special
    if subresource == "scale":
        return Scaling
    if subresource and subresource not in served.strategy.subresources:
        return Handler
    if builtin and (special := _special(served.handlers, plural)):
        return special
    if not builtin:
        return CustomObjects
    return Stored if "watch" in served.verbs() else Handler


@functools.cache
def _special(package: str, name: str) -> type[Handler] | None:
    return modules.resolve(f"{package}.{name}:HANDLER") if name in lookup.modules_in(package) else None
