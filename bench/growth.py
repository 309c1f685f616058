"""The cost of each pod in a cluster of the usual size and in larger ones."""

from collections.abc import Callable, Iterator

from bench import comparison, objects, servers
from bench.servers import seconds
from bench.wire import Link
from e2e import manifests

SIZES = ((1_000, 50), (10_000, 500), (5_000, 100), (50_000, 1_000))
"""Pods and nodes. Each second size is ten times the one before it."""
REPLICAS = 100
DESCHEDULERS = f"/apis/operator.openshift.io/v1/namespaces/{manifests.DESCHEDULER_NAMESPACE}/kubedeschedulers"
PROFILES = ["AffinityAndTaints", "TopologyAndDuplicates", "LifecycleAndUtilization"]


def run_pods(link: Link, pods: int) -> None:
    for index in range(pods // REPLICAS):
        link.request("POST", objects.DEPLOYMENTS, objects.deployment(f"web-{index}", REPLICAS))
    link.settle()
    assert sum(each["status"]["readyReplicas"] for each in link.get(objects.DEPLOYMENTS)["items"]) == pods


def collect(link: Link) -> None:
    link.request("DELETE", objects.DEPLOYMENTS)
    link.settle()
    assert not link.get(objects.PODS)["items"]


def best(work: Callable[[], object]) -> float:
    return 1e6 * min(seconds(work) for _ in range(5))


def totals(pods: int, nodes: int) -> Iterator[tuple[str, float]]:
    """Microseconds and kilobytes."""
    with servers.fakecp(*servers.BARE) as server:
        link = server.link()
        comparison.create_pods(link, "warm", 1)
        yield "Create, µs", 1e6 * seconds(lambda: comparison.create_pods(link, "pod", pods))
    with servers.fakecp(f"--nodes={nodes}") as server:
        link = server.link()
        link.control("clock/freeze")
        link.request("POST", DESCHEDULERS, manifests.kube_descheduler(mode="Predictive", profiles=PROFILES))
        link.settle()
        empty = server.megabytes()
        yield "Create, schedule and run, µs", 1e6 * seconds(lambda: run_pods(link, pods))
        yield "Memory, kB", 1e3 * (server.megabytes() - empty)
        yield "First list, µs", 1e6 * seconds(lambda: link.request("GET", objects.PODS))
        yield "Later lists, µs", best(lambda: link.request("GET", objects.PODS))
        yield "Memory after listing, kB", 1e3 * (server.megabytes() - empty)
        yield "Descheduler cycle, µs", best(lambda: link.control("clock/advance", seconds=3600, timeoutSeconds=3600))
        yield "Collect, µs", 1e6 * seconds(lambda: collect(link))


def main() -> None:
    columns = [{work: total / pods for work, total in totals(pods, nodes)} for pods, nodes in SIZES]
    print("| For each pod |", " | ".join(f"{pods:,} on {nodes:,} nodes" for pods, nodes in SIZES), "|")
    print("|---|" + "--:|" * len(SIZES))
    for work in columns[0]:
        print(f"| {work} |", " | ".join(f"{column[work]:,.0f}" for column in columns), "|")
