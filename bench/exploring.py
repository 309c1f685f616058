"""What a perturbed run costs beyond the operator's own start and work."""

import os
import statistics
import time
from collections import defaultdict

import psutil

import fakecp
from e2e.zoo import keeper
from fakecp.testing import exploring


class Timed(exploring.Scenario):
    """Notes the clocks at the beginning of each run."""

    def __init__(self, cluster: fakecp.Cluster) -> None:
        super().__init__(lambda: keeper.scenario(cluster))
        (self._server,) = psutil.Process().children()
        self.marks: list[tuple[str, float, float, float]] = []

    def show_progress(self, done: int, total: int, doing: str) -> None:
        ours = time.process_time() + sum(self._server.cpu_times()[:2])
        operator = sum(os.times()[2:4]) + sum(
            sum(each.cpu_times()[:2]) for each in psutil.Process().children() if each != self._server
        )
        self.marks.append((doing.partition(":")[0], time.monotonic(), ours, operator))


def main() -> None:
    with fakecp.Cluster(**keeper.CLUSTER) as cluster:
        scenario = Timed(cluster)
        keeper.start(cluster, "plain")
        found = cluster.explore(scenario, budget=35)
        scenario.show_progress(0, 0, "")
    assert not found.findings, found
    costs = defaultdict(list)
    for (kind, *before), (_, *after) in zip(scenario.marks, scenario.marks[1:], strict=False):
        wall, ours, operator = (end - start for start, end in zip(before, after, strict=True))
        for row in (kind, "all") if kind in exploring.KINDS else ():
            costs[row].append((wall - operator, ours, operator))
    print("| Perturbation | Runs | Time beyond the operator's CPU | CPU of fakecp | CPU of the operator |")
    print("|---|--:|--:|--:|--:|")
    for kind in (*exploring.KINDS, "all"):
        medians = (f"{statistics.median(each):.2f} s" for each in zip(*costs[kind], strict=True))
        print(f"| {kind} | {len(costs[kind])} | {' | '.join(medians)} |")
    print(f"\nLoad average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
