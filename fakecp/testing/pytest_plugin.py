"""The `fake_cluster` fixture. Loading this module must stay cheap, because every pytest run does it."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from fakecp import Cluster
    from fakecp.testing.pytest_session import Clusters

_CLUSTER: pytest.StashKey[Cluster] = pytest.StashKey()
_CLUSTERS: pytest.StashKey[Clusters] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("fakecp").addoption
    option("--fakecp-kubeconfig", type=Path, metavar="FILE", help="use this cluster, and never reset it")
    option("--fakecp-report", type=Path, metavar="FOLDER", help="save a page there for each failed test")
    parser.addini("fakecp_preset", "the preset of fake_cluster")
    parser.addini("fakecp_nodes", "the number of workers of fake_cluster")
    parser.addini("fakecp_manifests", "files and folders that are applied once, before all tests", type="paths")
    parser.addini("fakecp_arguments", "more options of `fakecp up`", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fake_cluster(**options): the arguments of fakecp.Cluster for this test")


@pytest.fixture(scope="session")
def _fakecp_clusters(pytestconfig: pytest.Config) -> Iterator[Clusters]:
    from fakecp.testing.pytest_session import Clusters

    clusters = pytestconfig.stash[_CLUSTERS] = Clusters(pytestconfig)
    yield clusters
    clusters.stop()


@pytest.fixture
def fake_cluster(request: pytest.FixtureRequest, _fakecp_clusters: Clusters) -> Cluster:
    """A cluster in the state in which it became ready. Tests with the same options share one server."""
    marker = request.node.get_closest_marker("fake_cluster")
    if marker and marker.args:
        pytest.fail("the marker fake_cluster takes keywords only, as in preset='sno'", pytrace=False)
    cluster = request.node.stash[_CLUSTER] = _fakecp_clusters.fresh(marker.kwargs if marker else {})
    return cluster


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    return (yield from _skipping_without_control(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield from _skipping_without_control(item)
    if _CLUSTER in item.stash:
        item.config.stash[_CLUSTERS].fail_on_crash(item.stash[_CLUSTER])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    cluster = item.stash.get(_CLUSTER, None) if report.failed and report.when != "teardown" else None
    if cluster and (text := item.config.stash[_CLUSTERS].explain(cluster, item.nodeid)):
        report.sections.append(("fakecp", text))
    return report


def _skipping_without_control(item: pytest.Item) -> Generator[None, Any, None]:
    try:
        yield
    except Exception as error:
        if _CLUSTERS in item.config.stash:
            item.config.stash[_CLUSTERS].skip_if_control_is_missing(error)
        raise
