"""The same work on fakecp and on the reference, each run on new servers."""

import selectors
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from bench import clients, objects, servers
from bench.objects import PODS, WIDGETS
from bench.servers import Server, seconds
from bench.wire import APPLY, MERGE, Link
from fakecp.domain import workers

RUNS = 3
WARM_UP, ALONE, CLIENTS, ALL_PODS = 200, 1600, 8, 5000
WATCHERS, WATCHED_WRITES = 100, 300
REPLICAS, NODES = 1000, 50


class Row(NamedTuple):
    """Less is better in each."""

    title: str
    unit: str
    must_reach: float


START = Row("Start to ready", "ms", 7)
IDLE = Row("Idle memory", "MB", 4.3)
LOADED = Row("Memory with 5,000 pods", "MB", 2)
RESET = Row("Reset after 20 pods, against a restart", "ms", 1000)
CREATE = Row("Pod create, 1 client", "ms", 3)
CREATE_MANY = Row("Pod create, 8 clients", "ms", 2)
CREATE_PYTHON = Row("Pod create, the official Python client", "ms", 1)
CREATE_GO = Row("Pod create, client-go", "ms", 1)
CUSTOM = Row("Apply and status patch of a custom resource", "ms", 1.5)
GET = Row("GET of a pod", "ms", 3.4)
LIST = Row("LIST of 5,000 pods", "ms", 7)
WATCH = Row("A write and its delivery to 100 watchers", "ms", 2.5)
BOUND = Row("1,000 replicas on 50 nodes, until all are bound", "ms", 2)
ROWS = (START, IDLE, LOADED, RESET, CREATE, CREATE_MANY, CREATE_PYTHON, CREATE_GO, CUSTOM, GET, LIST, WATCH, BOUND)
READY = Row("The same, until all are Ready", "ms", 2)
"""On the reference it is our own remote kubelet that takes the time, so this is compared with BOUND."""

Results = Iterator[tuple[Row, float]]


def each_ms(count: int, step: Callable[[int], object]) -> float:
    return 1000 * seconds(lambda: [step(index) for index in range(count)]) / count


def create_pods(link: Link, prefix: str, count: int) -> float:
    return each_ms(count, lambda index: link.request("POST", PODS, objects.pod(f"{prefix}-{index}")))


def requests(server: Server) -> Results:
    link, *links = (clients.Standard(server.kubeconfig) for _ in range(1 + CLIENTS))
    create_pods(link, "warm", WARM_UP)
    yield CREATE, create_pods(link, "alone", ALONE)
    share = (ALL_PODS - WARM_UP - ALONE) // CLIENTS
    with ThreadPoolExecutor(CLIENTS) as pool:
        together = seconds(lambda: list(pool.map(lambda n: create_pods(links[n], f"c{n}", share), range(CLIENTS))))
    yield CREATE_MANY, 1000 * together / (share * CLIENTS)
    yield LOADED, server.megabytes()
    yield GET, each_ms(ALONE, lambda index: link.request("GET", f"{PODS}/alone-{index}"))
    assert len(link.get(PODS)["items"]) == ALL_PODS
    yield LIST, each_ms(5, lambda _: link.request("GET", PODS))
    yield CUSTOM, custom_resource(link)
    yield CREATE_PYTHON, clients.official_python(server)
    yield CREATE_GO, clients.client_go(server)
    yield WATCH, watch_delivery(server, server.link())


def custom_resource(link: Link) -> float:
    def reconcile(index: int) -> None:
        link.request("PATCH", f"{WIDGETS}/w?fieldManager=bench", objects.widget(index), APPLY)
        link.request("PATCH", f"{WIDGETS}/w/status", {"status": {"observed": index, "phase": "Ready"}}, MERGE)

    link.request("POST", objects.CRDS, objects.WIDGET_CRD)
    # The reference holds creates back for the first seconds of a CRD.
    time.sleep(6)
    each_ms(50, reconcile)
    return each_ms(500, reconcile)


def watch_delivery(server: Server, link: Link) -> float:
    """Each write waits until every watcher has the one before, so that no server gains by batching."""
    version = link.get(f"{PODS}?limit=1")["metadata"]["resourceVersion"]
    selector = selectors.DefaultSelector()
    for _ in range(WATCHERS):
        watcher = server.link()
        watcher.send("GET", f"{PODS}?watch=true&resourceVersion={version}")
        watcher.receive()
        selector.register(watcher.socket, selectors.EVENT_READ, watcher)

    def deliver(index: int) -> None:
        link.request("PATCH", f"{PODS}/warm-0", {"metadata": {"annotations": {"step": str(index)}}}, MERGE)
        missing = WATCHERS
        while missing:
            missing -= sum(key.data.receive().count(b"\n") for key, _ in selector.select())

    try:
        return each_ms(WATCHED_WRITES, deliver)
    finally:
        for key in selector.get_map().values():
            key.data.socket.close()


def rollout(server: Server) -> Results:
    link = server.link()
    for index in range(NODES):
        link.request("POST", "/api/v1/nodes", workers.node(f"node-{index}", {}, {}, {"fakecp.test/kubelet": "on"}))
    link.request("POST", objects.DEPLOYMENTS, objects.deployment("warm", 1))
    wait_for_status(link, "warm", "readyReplicas", 1)
    while any("taints" in node["spec"] for node in link.get("/api/v1/nodes")["items"]):
        time.sleep(0.1)
    began = time.perf_counter()
    link.request("POST", objects.DEPLOYMENTS, objects.deployment("web", REPLICAS))
    wait_for_status(link, "web", "replicas", REPLICAS)
    while link.get(f"{PODS}?fieldSelector=spec.nodeName=&resourceVersion=0")["items"]:
        time.sleep(0.2)
    yield BOUND, 1000 * (time.perf_counter() - began)
    wait_for_status(link, "web", "readyReplicas", REPLICAS)
    yield READY, 1000 * (time.perf_counter() - began)


def wait_for_status(link: Link, deployment: str, field: str, value: int) -> None:
    while link.get(f"{objects.DEPLOYMENTS}/{deployment}")["status"].get(field) != value:
        time.sleep(0.02)


def reset_ms(link: Link) -> float:
    create_pods(link, "pod", 20)
    link.settle()
    return 1000 * seconds(lambda: link.control("reset"))


def at_start(server: Server) -> Results:
    yield START, 1000 * server.ready_seconds
    time.sleep(2)
    yield IDLE, server.megabytes()


def ours() -> Results:
    with servers.fakecp() as server:
        yield from at_start(server)
        link = server.link()
        yield RESET, statistics.median(reset_ms(link) for _ in range(9))
    with servers.fakecp(*servers.BARE) as server:
        yield from requests(server)
    with servers.fakecp("--preset=kubernetes", "--nodes=0") as server:
        yield from rollout(server)


def theirs() -> Results:
    with servers.real() as server:
        yield from at_start(server)
        yield RESET, 1000 * server.ready_seconds
        yield from requests(server)
    with servers.real(controllers=True) as server:
        yield from rollout(server)


def main() -> None:
    runs = [(dict(ours()), dict(theirs())) for _ in range(RUNS)]
    print("| Work | fakecp | Reference | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for row in ROWS:
        own, real = (statistics.median(run[side][row] for run in runs) for side in (0, 1))
        figures = " | ".join(f"{value:,.{2 if value < 20 else 0}f} {row.unit}" for value in (own, real))
        print(f"| {row.title} | {figures} | {real / own:,.1f}x | {row.must_reach:g}x |")
    lag = statistics.median(real[READY] / real[BOUND] for _, real in runs)
    print(f"\nBeside the reference, our kubelet has the pods Ready in {lag:.1f} times the time of binding them.")
