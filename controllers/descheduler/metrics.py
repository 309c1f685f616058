"""Upstream's metrics, each with its deprecated twin."""

import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from fakecp.controllers.descheduler import VERSION

STRATEGY_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100)
LOOP_BUCKETS = (*STRATEGY_BUCKETS, 250, 500)
EVICTION_LABELS = ("result", "strategy", "profile", "namespace", "node")
CONTENT_TYPE = "text/plain; version=0.0.4"


class Metrics:
    def __init__(self, version: str) -> None:
        self._version = version
        self.clear()

    def clear(self) -> None:
        version = self._version
        self._registry, self._twins = CollectorRegistry(), CollectorRegistry()
        about = "Evictions, by result."
        self._evictions = (
            Counter("descheduler_pods_evicted_total", about, EVICTION_LABELS, registry=self._registry),
            # The library would add `_total` to a counter's name, and refuses both names in one registry.
            Gauge("descheduler_pods_evicted", about, EVICTION_LABELS, registry=self._twins),
        )
        self._loops = self._histograms("loop", "Time that a cycle takes.", (), LOOP_BUCKETS)
        self._strategies = self._histograms(
            "strategy", "Time that a plugin takes.", ("strategy", "profile"), STRATEGY_BUCKETS
        )
        build = {"GoVersion": "", "AppVersion": VERSION, "DeschedulerVersion": version, "GitBranch": "", "GitSha1": ""}
        Gauge("descheduler_build_info", "Versions.", build, registry=self._registry).labels(**build).set(1)

    def _histograms(self, of: str, about: str, labels: tuple[str, ...], buckets: tuple[float, ...]) -> list[Histogram]:
        return [
            Histogram(f"{prefix}_{of}_duration_seconds", about, labels, buckets=buckets, registry=self._registry)
            for prefix in ("descheduler", "descheduler_descheduler")
        ]

    def count_eviction(self, result: str, strategy: str, profile: str, namespace: str, node: str) -> None:
        for counter in self._evictions:
            counter.labels(result, strategy, profile, namespace, node).inc()

    def time_loop(self, seconds: float) -> None:
        for histogram in self._loops:
            histogram.observe(seconds)

    def time_strategy(self, strategy: str, profile: str, seconds: float) -> None:
        for histogram in self._strategies:
            histogram.labels(strategy, profile).observe(seconds)

    def text(self) -> bytes:
        return b"".join(map(prometheus_client.generate_latest, (self._registry, self._twins)))
