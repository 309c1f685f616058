"""The clusters of one pytest process."""

import re
from collections.abc import Mapping
from typing import Any

import pytest

from fakecp.testing.cluster import Cluster
from fakecp.testing.connection import ClusterError, ControlMissing
from fakecp.testing.findings import Exploration, Finding
from fakecp.testing.handles import SHOWN_LINES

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
        if crashes := cluster.operators.crashes():
            pytest.fail("\n".join(crashes), pytrace=False)
        if cluster is self._given:
            return
        for failure in cluster.request("GET", "/fakecp/v1/failures"):
            if failure["crashed"]:
                crash = f"{failure['controller']} crashed on {failure['key']}:\n{failure['message']}"
                pytest.fail(crash, pytrace=False)

    def explain(
        self, cluster: Cluster, report: pytest.TestReport, explored: Exploration | None
    ) -> list[tuple[str, str]]:
        """Sections for a failed test. A finding tells of its own run, and the cluster only of the last one."""
        folder, test = self._config.getoption("fakecp_report"), report.nodeid
        try:
            text, logs = "" if explored else cluster.diagnose(), cluster.operators.outputs()
            if folder and cluster.steerable:
                page = self._config.invocation_params.dir / folder / (re.sub(r"[^\w.-]+", "-", test)[-200:] + ".html")
                page.parent.mkdir(parents=True, exist_ok=True)
                findings = [_for_page(each) for each in explored.findings] if explored else []
                cluster.report(page, test=test, failure=report.longreprtext, logs=logs, findings=findings)
                text += f"Report: {page}\n"
        except (ClusterError, OSError) as error:
            return [("fakecp", f"The cluster could not be looked at: {error}\n")]
        tails = {
            f"fakecp: output of {name}": "".join(log.splitlines(True)[-SHOWN_LINES:]) for name, log in logs.items()
        }
        return [section for section in {"fakecp": text, **({} if explored else tails)}.items() if section[1]]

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


def _for_page(finding: Finding) -> dict[str, Any]:
    titles = (each["object"].partition(" ") for each in finding.differences)
    objects = [f"{kind}/{key if '/' in key else '/' + key}" for kind, _, key in titles]
    return {"title": f"When {finding.description}", "text": finding.details(), "objects": objects}


def _could_reset(cluster: Cluster) -> bool:
    """A test may have left its server stopped, or unable to come to rest. The next one gets a new server."""
    try:
        cluster.reset()
    except ClusterError:
        return False
    return True
