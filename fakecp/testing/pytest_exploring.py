"""A test with the marker `explore` is the scenario of an exploration. Its fixtures are set up once."""

import shlex
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import pytest

from fakecp.testing import exploring
from fakecp.testing.cluster import Cluster
from fakecp.testing.connection import ClusterError
from fakecp.testing.findings import Exploration


class _Test(exploring.Scenario):
    failures = (Exception, pytest.fail.Exception)

    def __init__(self, name: str, test: Callable[[], None]) -> None:
        super().__init__(test)
        self._name = name

    def replay_hint(self, perturbation: str) -> str:
        return shlex.join(["pytest", self._name, "--fakecp-replay", perturbation])


def explore(
    cluster: Cluster, name: str, test: Callable[[], None], options: Mapping[str, Any], replay: str
) -> Exploration:
    try:
        result = cluster.explore(_Test(name, test), **{**options, **({"replay": replay} if replay else {})})
    except ClusterError as error:
        if not cluster.steerable:
            raise
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    if not result.findings and (result.left_out or result.not_reached):
        warnings.warn(pytest.PytestWarning(result.summary()), stacklevel=1)
    return result
