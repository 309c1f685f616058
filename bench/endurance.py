"""Doing nothing, doing one thing a million times, and holding very much."""

import time

from bench import growth, servers
from bench.servers import seconds
from bench.wire import MERGE

IDLE_SECONDS = 60
UPDATES, SAMPLES = 1_000_000, 4
NODES, PODS = 1_000, 100_000
CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"


def idle_percent(server: servers.Server) -> float:
    before = server.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return 100 * (server.cpu_seconds() - before) / IDLE_SECONDS


def main() -> None:
    print("| Work | Result |\n|---|---|")
    with servers.fakecp() as server:
        print(f"| An idle default cluster | {idle_percent(server):.2f}% of a core |", flush=True)
        link, sizes = server.link(), []
        link.request("POST", CONFIG_MAPS, {"metadata": {"name": "counter"}})
        for count in range(1, UPDATES + 1):
            link.request("PATCH", f"{CONFIG_MAPS}/counter", {"data": {"count": str(count)}}, MERGE)
            if count % (UPDATES // SAMPLES) == 0:
                sizes.append(f"{server.megabytes():.0f}")
        print(f"| Memory after each quarter of {UPDATES:,} updates of one object | {', '.join(sizes)} MB |", flush=True)
    with servers.fakecp(f"--nodes={NODES}") as server:
        took = seconds(lambda: growth.run_pods(server.link(), PODS))
        built = f"{server.ready_seconds:.1f} s to start, {took:.0f} s until Ready, {server.megabytes():,.0f} MB"
        print(f"| {PODS:,} pods on {NODES:,} nodes | {built}, then {idle_percent(server):.2f}% of a core |")
