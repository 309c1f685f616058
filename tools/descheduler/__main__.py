"""Run the real descheduler on each seeded case, and compare ours. FAKECP_REAL_DESCHEDULER names its binary."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import fakecp
from fakecp.api import meta
from tools.descheduler import cases, ours, verdicts
from tools.descheduler.cases import Case
from tools.descheduler.verdicts import Eviction

EVICTED = re.compile(r'"Evicted pod" pod="\w+/(.+?)" .*?strategy="(\w+)" node="(\w+)"')


def real_evictions(binary: str, cluster: fakecp.Cluster, case: Case, folder: Path) -> list[Eviction]:
    """From its log, which has to match what happened to the pods."""
    cluster.reset()
    cluster.load([*case.others, *case.nodes, *case.pods])
    (folder / "policy.json").write_text(json.dumps(case.policy))
    flags = [f"--kubeconfig={cluster.kubeconfig}", "--policy-config-file=policy.json", "--secure-port=0", "-v=1"]
    flags += ["--client-connection-qps=1000", "--client-connection-burst=1000"]
    done = subprocess.run(
        [binary, *flags], cwd=folder, env={}, capture_output=True, text=True, timeout=120, check=False
    )
    log = done.stdout + done.stderr
    if done.returncode:
        sys.exit(f"the real descheduler failed:\n{log}")
    pods, nodes = [meta.name(each) for each in case.pods], [meta.name(each) for each in case.nodes]
    logged = [Eviction(pods.index(pod), nodes.index(node), strategy) for pod, strategy, node in EVICTED.findall(log)]
    staying = {meta.name(pod) for pod in cluster.request("GET", "/api/v1/pods")["items"] if not meta.is_deleting(pod)}
    if set(pods) - staying != {pods[each.pod] for each in logged}:
        sys.exit(f"the pods that left are not those in the log:\n{log}")
    return logged


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.descheduler", description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(500), help="default: 0 to 499")
    parser.add_argument("--record", action="store_true", help="keep the cases with the same pods as tests")
    options = parser.parse_args()
    if not (named := os.environ.get("FAKECP_REAL_DESCHEDULER")):
        parser.error("set FAKECP_REAL_DESCHEDULER to the path of the real descheduler")
    binary, agreed = str(Path(named).absolute()), []
    counts: Counter[str] = Counter()
    by_strategy: Counter[str] = Counter()
    with (
        fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none") as cluster,
        tempfile.TemporaryDirectory() as at,
    ):
        for seed in options.seeds:
            case = cases.generate(seed, now := time.time())
            real = real_evictions(binary, cluster, case, Path(at))
            kind, verdict = verdicts.judge(seed, case, real, now)
            own = ours.evictions(case, ours.Order.by_name(case), now)
            if kind == verdicts.DIFFERENT:
                theirs = [f"{meta.name(case.pods[each.pod])} ({each.strategy})" for each in real]
                print(f"seed {seed}: real {theirs}, ours {[meta.name(case.pods[n]) for n in sorted(own)]}", flush=True)
            elif kind in (verdicts.SAME, verdicts.REORDERED):
                agreed.append(verdict)
            counts[f"{kind}, {_detail(kind, len(verdict.evicted), len(own))}"] += 1
            by_strategy.update({each.strategy for each in real})
    for title, count in [*sorted(counts.items()), *((f"evicted by {k}", n) for k, n in sorted(by_strategy.items()))]:
        print(f"{count:4} {title}")
    if options.record:
        said = subprocess.run([binary, "version"], capture_output=True, text=True, check=True).stdout
        verdicts.record(agreed, "".join(re.findall(r"v0\.\d+\.\d+", said)[:1]))
    return int(any(title.startswith(verdicts.DIFFERENT) for title in counts))


def _detail(kind: str, real: int, own: int) -> str:
    if kind == verdicts.SAME:
        return "some pods" if real else "no pod"
    return "as many by name" if real == own else "another number by name"


if __name__ == "__main__":
    sys.exit(main())
