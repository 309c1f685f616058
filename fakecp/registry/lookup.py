"""Find a built-in resource's strategy and special handlers by the names of their modules."""

import functools
import importlib
import importlib.util
import pkgutil

from fakecp.api import names
from fakecp.api.resources import Resource
from fakecp.kinds.strategy import Strategy
from fakecp.sdk import modules

WITHOUT_RULES = {
    *("Binding", "SelfSubjectReview", "SelfSubjectRulesReview", "TokenReview"),
    *("LocalResourceAccessReview", "ProjectRequest", "ResourceAccessReview"),
}
"""These are never stored, and their handlers check them. Any other kind must have its module."""


class TypeChecksOnly(Strategy):
    name_rule = staticmethod(names.path_segment)


def package_for(pattern: str, resource: Resource) -> str:
    return pattern.format(group=resource.group.partition(".")[0] or "core")


def strategy(package: str, resource: Resource) -> Strategy:
    if resource.kind in WITHOUT_RULES:
        return TypeChecksOnly()
    found: Strategy = modules.resolve(f"{package}.{modules.snake_case(resource.kind)}:STRATEGY")
    return found


@functools.cache
def modules_in(package: str) -> frozenset[str]:
    """Without importing them. A package that does not exist has none."""
    spec = importlib.util.find_spec(package)
    return frozenset(each.name for each in pkgutil.iter_modules(spec.submodule_search_locations if spec else []))
