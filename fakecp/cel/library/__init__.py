"""The functions that an expression can call: CEL's own, the extensions that Kubernetes turns on, and Kubernetes'."""

from fakecp.cel.library import (
    authorizer,
    collections,
    conversions,
    formats,
    network,
    operators,
    quantities,
    strings,
    times,
)
from fakecp.cel.library.overloads import Overload

FUNCTIONS: dict[str, list[Overload]] = {}
for _module in (operators, conversions, times, strings, collections, network, quantities, formats, authorizer):
    for _overload in _module.LIBRARY.overloads:
        FUNCTIONS.setdefault(_overload.name, []).append(_overload)
