"""What is special about each built-in kind: defaults, validation and table columns, without I/O.

A kind's rules are the `STRATEGY` of the module `<group>/<kind in snake case>.py`, such as `apps/replica_set.py`.
"""

from fakecp.api import modules, names
from fakecp.api.resources import Resource
from fakecp.kinds.strategy import Strategy


class TypeChecksOnly(Strategy):
    """For a kind without rules of its own."""

    name_rule = staticmethod(names.path_segment)


def strategy_for(resource: Resource) -> Strategy:
    module = modules.for_group(__name__, resource.group, modules.snake_case(resource.kind))
    return module.STRATEGY if module else TypeChecksOnly()
