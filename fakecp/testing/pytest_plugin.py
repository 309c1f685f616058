"""The `fake_cluster` fixture. Loading this module must stay cheap, because every pytest run does it."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from fakecp import Cluster
    from fakecp.testing.findings import Exploration
    from fakecp.testing.pytest_session import Clusters

_CLUSTER: pytest.StashKey[Cluster] = pytest.StashKey()
_CLUSTERS: pytest.StashKey[Clusters] = pytest.StashKey()
_EXPLORATION: pytest.StashKey[Exploration] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("fakecp").addoption
    option("--fakecp-kubeconfig", type=Path, metavar="FILE", help="use this cluster, and never reset it")
    option("--fakecp-report", type=Path, metavar="FOLDER", help="save a page there for each failed test")
    option("--fakecp-replay", default="", metavar="NAME", help="explore only this perturbation, as a finding names it")
    option("--fakecp-no-explore", action="store_true", help="run the tests with the marker `explore` once, as others")
    parser.addini("fakecp_preset", "the preset of fake_cluster")
    parser.addini("fakecp_nodes", "the number of workers of fake_cluster")
    parser.addini("fakecp_manifests", "files and folders that are applied once, before all tests", type="paths")
    parser.addini("fakecp_arguments", "more options of `fakecp up`", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fake_cluster(**options): the arguments of fakecp.Cluster for this test")
    config.addinivalue_line("markers", "explore(**options): run it once for each perturbation of its operators")


@pytest.fixture(scope="session")
def _fakecp_clusters(pytestconfig: pytest.Config) -> Iterator[Clusters]:
    from fakecp.testing.pytest_session import Clusters

    clusters = pytestconfig.stash[_CLUSTERS] = Clusters(pytestconfig)
    yield clusters
    clusters.stop()


@pytest.fixture
def fake_cluster(request: pytest.FixtureRequest, _fakecp_clusters: Clusters) -> Iterator[Cluster]:
    """A cluster in the state in which it became ready. Tests with the same options share one server."""
    marker = request.node.get_closest_marker("fake_cluster")
    if marker and marker.args:
        pytest.fail("the marker fake_cluster takes keywords only, as in preset='sno'", pytrace=False)
    cluster = request.node.stash[_CLUSTER] = _fakecp_clusters.fresh(marker.kwargs if marker else {})
    yield cluster
    cluster.operators.remove(*cluster.operators)


@pytest.fixture
def async_fake_cluster(fake_cluster: Cluster) -> Any:
    """`fake_cluster`, with methods to await. It serves under any plugin for async tests."""
    return fake_cluster.aio


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, None, None]:
    return (yield from _skipping_without_control(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    marker = item.get_closest_marker("explore")
    if marker and _CLUSTER in item.stash and not item.config.getoption("fakecp_no_explore"):
        item.runtest = functools.partial(_explore, item, item.runtest, marker)  # type: ignore[method-assign]
    try:
        yield from _skipping_without_control(item)
    finally:
        vars(item).pop("runtest", None)
    if _CLUSTER in item.stash:
        item.config.stash[_CLUSTERS].fail_on_crash(item.stash[_CLUSTER])


def _explore(item: pytest.Item, test: Callable[[], None], marker: pytest.Mark) -> None:
    from fakecp.testing import pytest_exploring

    if marker.args:
        pytest.fail("the marker explore takes keywords only, as in budget=50", pytrace=False)
    replay = item.config.getoption("fakecp_replay")
    name = "::".join([os.path.relpath(item.path), *item.nodeid.split("::")[1:]])
    result = item.stash[_EXPLORATION] = pytest_exploring.explore(
        item.stash[_CLUSTER], name, test, marker.kwargs, replay
    )
    if result.findings:
        pytest.fail(str(result), pytrace=False)
    item.add_report_section("call", "exploration", result.summary())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    cluster = item.stash.get(_CLUSTER, None) if report.failed and report.when != "teardown" else None
    if cluster:
        report.sections += item.config.stash[_CLUSTERS].explain(cluster, report, item.stash.get(_EXPLORATION, None))
    return report


def _skipping_without_control(item: pytest.Item) -> Generator[None, Any, None]:
    try:
        yield
    except Exception as error:
        if _CLUSTERS in item.config.stash:
            item.config.stash[_CLUSTERS].skip_if_control_is_missing(error)
        raise
