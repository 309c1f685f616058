"""One descheduler cycle with all ten strategies, beside one listing of the same pods with the official client.

    python -m bench.descheduler [--nodes 200] [--pods 5000]

The cycle is the whole of `fakecp descheduler`: starting Python, listing nodes and pods, deciding and evicting.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from kubernetes.client import CoreV1Api

import fakecp
from e2e.descheduler import staging
from fakecp.api.meta import Object
from fakecp.domain.placement import REQUIRED

RUNS, REPLICAS, NAMESPACES, GOAL = 5, 20, 10, 3
STRATEGIES = {
    "PodLifeTime": {"maxPodLifeTimeSeconds": 86400},
    "RemoveFailedPods": {},
    "RemovePodsHavingTooManyRestarts": {"podRestartThreshold": 100},
    "RemovePodsViolatingNodeTaints": {},
    "RemovePodsViolatingNodeAffinity": {"nodeAffinityType": [REQUIRED]},
    "RemovePodsViolatingInterPodAntiAffinity": {},
    "RemoveDuplicates": {},
    "RemovePodsViolatingTopologySpreadConstraint": {},
    "LowNodeUtilization": {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 35}},
    "HighNodeUtilization": {"thresholds": {"cpu": 15}},
}


def objects(nodes: int, pods: int) -> Iterator[Object]:
    """Pods placed by chance, so that every strategy finds some to evict."""
    chance = random.Random(0)
    for index in range(nodes):
        labels = {"zone": f"zone-{index % 3}", "disk": "hdd" if index % 20 == 1 else "ssd"}
        yield staging.node(f"node-{index}", labels, taints=[staging.taint("maintenance")] if index % 100 == 0 else [])
    for index in range(pods):
        app = index // REPLICAS
        labels = {"app": f"app-{app}"}
        wishes = (
            {"topologySpreadConstraints": staging.spreading(labelSelector={"matchLabels": labels})},
            {"affinity": staging.repelling(labels)},
            {"affinity": staging.requiring("disk", "ssd")},
            {},
        )
        restarts = {"containerStatuses": [{"name": "app", "restartCount": 100 if index % 500 == 1 else 0}]}
        yield staging.pod(
            f"team-{app % NAMESPACES}/pod-{index}",
            f"node-{chance.randrange(nodes)}",
            owner=f"ReplicaSet/app-{app}",
            age=90_000 if index % 500 == 2 else 7200,
            requests={"cpu": "100m", "memory": "64Mi"},
            status=restarts | {"phase": "Failed" if index % 500 == 3 else "Running"},
            labels=labels,
            **wishes[app % len(wishes)],
        )


def measure(cluster: fakecp.Cluster, policy: Path) -> tuple[float, float, float, int]:
    """The seconds of a listing, a dry run and a real cycle, and the number of evictions."""
    began = time.perf_counter()
    CoreV1Api(cluster.api_client).list_pod_for_all_namespaces()
    seconds = [time.perf_counter() - began]
    for dry_run in (True, False):
        flags = [f"--kubeconfig={cluster.kubeconfig}", f"--policy-config-file={policy}", f"--dry-run={dry_run}"]
        began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "fakecp", "descheduler", *flags], check=True, capture_output=True, text=True
        )
        seconds.append(time.perf_counter() - began)
        if idle := [name for name in STRATEGIES if f'strategy="{name}"' not in done.stderr]:
            raise SystemExit(f"this cluster gives no work to {', '.join(idle)}")
    return *seconds, len(staging.evicted_in(done.stderr))


def main(nodes: int = 200, pods: int = 5000) -> None:
    profiles = [staging.profile(name, given, {"nodeFit": True}, name) for name, given in STRATEGIES.items()]
    runs = []
    with (
        fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none") as cluster,
        tempfile.TemporaryDirectory() as folder,
    ):
        policy = Path(folder, "policy.json")
        policy.write_text(json.dumps(staging.policy_of(*profiles)))
        for _ in range(RUNS):
            cluster.reset()
            cluster.load(list(objects(nodes, pods)))
            runs.append(measure(cluster, policy))
    listing, dry, real, evictions = map(statistics.median, zip(*runs, strict=True))
    print(f"listing {pods} pods on {nodes} nodes with the official client: {listing:.2f} s")
    for name, seconds in (("dry run", dry), (f"cycle with {evictions} evictions", real)):
        print(f"descheduler {name}: {seconds:.2f} s, {seconds / listing:.1f} times the listing (goal: under {GOAL})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nodes", type=int, default=200)
    parser.add_argument("--pods", type=int, default=5000)
    main(**vars(parser.parse_args()))
