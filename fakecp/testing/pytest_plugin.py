"""The `fake_cluster` fixture. Loading this module must stay cheap, because every pytest run does it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

import fakecp

if TYPE_CHECKING:
    from fakecp import Cluster


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fake_cluster(**options): the arguments of fakecp.Cluster for this test")


@pytest.fixture(scope="session")
def _fakecp_servers() -> Iterator[dict[str, Cluster]]:
    servers: dict[str, Cluster] = {}
    yield servers
    for cluster in servers.values():
        cluster.stop()


@pytest.fixture
def fake_cluster(request: pytest.FixtureRequest, _fakecp_servers: dict[str, Cluster]) -> Iterator[Cluster]:
    """A cluster in the state in which it became ready. Tests with the same options share one server."""
    marker = request.node.get_closest_marker("fake_cluster")
    options = marker.kwargs if marker else {}
    identity = repr(sorted(options.items()))
    if identity in _fakecp_servers:
        _fakecp_servers[identity].reset()
        _fakecp_servers[identity].clock.resume()
    else:
        _fakecp_servers[identity] = fakecp.Cluster(**options)
    cluster = _fakecp_servers[identity]
    yield cluster
    for failure in cluster.request("GET", "/fakecp/v1/failures"):
        if failure["crashed"]:
            pytest.fail(f"{failure['controller']} crashed on {failure['key']}:\n{failure['message']}", pytrace=False)
