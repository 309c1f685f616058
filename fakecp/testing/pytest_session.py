"""The clusters of one pytest process."""

import re
from collections.abc import Mapping
from typing import Any

import pytest

from fakecp.testing.cluster import Cluster
from fakecp.testing.connection import ClusterError, ControlMissing

KEPT_SERVERS = 6


class Clusters:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._servers: dict[str, Cluster] = {}
        """By their options, the one used last at the end."""
        self._given: Cluster | None = None

    def fresh(self, marked: Mapping[str, Any]) -> Cluster:
        if self._config.getoption("fakecp_kubeconfig"):
            return self._given_cluster(marked)
        options = self._ini_options() | dict(marked)
        identity = repr(sorted(options.items()))
        if (cluster := self._servers.pop(identity, None)) and not _could_reset(cluster):
            cluster.stop()
            cluster = None
        if cluster is None:
            if len(self._servers) >= KEPT_SERVERS:
                self._servers.pop(next(iter(self._servers))).stop()
            try:
                cluster = Cluster(**options)
            except ClusterError as error:
                raise pytest.fail.Exception(str(error), pytrace=False) from None
        self._servers[identity] = cluster
        return cluster

    def stop(self) -> None:
        for cluster in filter(None, (*self._servers.values(), self._given)):
            cluster.stop()

    def skip_if_control_is_missing(self, error: Exception) -> None:
        if isinstance(error, ControlMissing):
            pytest.skip(str(error))

    def fail_on_crash(self, cluster: Cluster) -> None:
        if cluster is self._given:
            return
        for failure in cluster.request("GET", "/fakecp/v1/failures"):
            if failure["crashed"]:
                crash = f"{failure['controller']} crashed on {failure['key']}:\n{failure['message']}"
                pytest.fail(crash, pytrace=False)

    def explain(self, cluster: Cluster, test: str) -> str:
        folder = self._config.getoption("fakecp_report")
        try:
            text = cluster.diagnose()
            if folder and cluster.steerable:
                page = self._config.invocation_params.dir / folder / (re.sub(r"[^\w.-]+", "-", test)[-200:] + ".html")
                page.parent.mkdir(parents=True, exist_ok=True)
                cluster.report(page)
                text += f"Report: {page}\n"
        except (ClusterError, OSError) as error:
            return f"The cluster could not be looked at: {error}\n"
        return text

    def _ini_options(self) -> dict[str, Any]:
        names = ("preset", "nodes", "manifests", "arguments")
        return {name: value for name in names if (value := self._config.getini(f"fakecp_{name}"))}

    def _given_cluster(self, marked: Mapping[str, Any]) -> Cluster:
        if shaping := sorted(marked.keys() - {"manifests"}):
            pytest.skip(f"this test needs a cluster of its own, with {', '.join(shaping)}")
        if self._given is None:
            cluster = Cluster.connect(self._config.invocation_params.dir / self._config.getoption("fakecp_kubeconfig"))
            for path in self._config.getini("fakecp_manifests"):
                cluster.apply(path)
            self._given = cluster
        for path in marked.get("manifests", ()):
            self._given.apply(path)
        return self._given


def _could_reset(cluster: Cluster) -> bool:
    """A test may have left its server stopped, or unable to come to rest. The next one gets a new server."""
    try:
        cluster.reset()
    except ClusterError:
        return False
    return True
