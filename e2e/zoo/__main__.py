"""Explore the zoo in full, which takes too long for the test suite. Exits with 1 for a missed bug or a false alarm."""

import argparse
import functools
import sys
import time

import fakecp
from e2e.zoo import keeper

parser = argparse.ArgumentParser(prog="python -m e2e.zoo", description=__doc__)
parser.add_argument("what", choices=("bugs", "twins"))
parser.add_argument("frameworks", nargs="*", default=list(keeper.CHECKS), help=", ".join(keeper.CHECKS))
parser.add_argument("--times", type=int, default=20, help="how often each twin is explored")
arguments = parser.parse_args()

bugs = [each for each in keeper.BUGS if each[0] in arguments.frameworks]
twins = [(framework, keeper.TWIN) for framework in arguments.frameworks for _ in range(arguments.times)]
wrong = 0
with fakecp.Cluster(**keeper.CLUSTER) as cluster:
    for framework, bug in bugs if arguments.what == "bugs" else twins:
        cluster.reset()
        keeper.start(cluster, framework, bug)
        began = time.monotonic()
        found = cluster.explore(
            functools.partial(keeper.scenario, cluster), checks=keeper.CHECKS[framework], max_findings=1
        )
        names = [each.perturbation for each in found.findings]
        counts = f"{found.runs} of {found.planned} runs, {len(found.not_reached)} not reached"
        print(f"{framework} {bug}: {names or 'no finding'} ({counts}, {time.monotonic() - began:.0f} s)", flush=True)
        if bool(names) == (bug == keeper.TWIN):
            wrong += 1
            print(found, flush=True)
sys.exit(bool(wrong))
