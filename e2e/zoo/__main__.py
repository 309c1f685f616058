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
parser.add_argument("--first", type=int, default=0, help="the number of the first time, to go on from an earlier call")
parser.add_argument("--share", type=int, default=1, metavar="N", help="each time takes its own Nth of a twin's runs")
parser.add_argument("--patience", type=float, default=3)
arguments = parser.parse_args()


def explore(framework, bug, **options):
    cluster.reset()
    keeper.start(cluster, framework, bug, patience=arguments.patience)
    return cluster.explore(functools.partial(keeper.scenario, cluster), max_findings=1, **options)


def is_right(framework, bug, **options):
    began = time.monotonic()
    found = explore(framework, bug, **options)
    names = [each.perturbation for each in found.findings]
    counts = f"{found.runs} runs, {len(found.not_reached)} not reached, {len(found.checks)} checks"
    print(f"{framework} {bug}: {names or 'no finding'} ({counts}, {time.monotonic() - began:.0f} s)", flush=True)
    if names and bug == keeper.TWIN:
        print(found, flush=True)
    return bool(names) != (bug == keeper.TWIN)


def verdicts(framework):
    checks, share = keeper.CHECKS[framework], arguments.share
    if arguments.what == "bugs":
        yield from (is_right(*each, checks=checks) for each in keeper.BUGS if each[0] == framework)
        return
    runs = sorted(explore(framework, keeper.TWIN, budget=0).left_out) if share > 1 else []
    for turn in range(arguments.first, arguments.first + arguments.times):
        part = {"only": runs[turn % share :: share], "checks": checks[turn % share :: share]}
        yield is_right(framework, keeper.TWIN, **(part if share > 1 else {"checks": checks}))


with fakecp.Cluster(**keeper.CLUSTER) as cluster:
    wrong = [each for framework in arguments.frameworks for each in verdicts(framework) if not each]
sys.exit(bool(wrong))
