"""A sample of the bugs, each with one of the runs that find it. `python -m e2e.zoo` explores them all in full."""

import functools
import re

import pytest

from e2e.zoo import keeper
from fakecp.testing import exploring

pytestmark = pytest.mark.fake_cluster(**keeper.CLUSTER)
FOUND_ELSEWHERE = ("first-child-means-done", "stamps-each-pass", "finalizer-goes-first", "reports-before-it-works")
"""e2e/kit finds these or their like. kopf is left out because it takes seconds to start."""
SAMPLE = [(framework, bug) for framework, bug in keeper.BUGS if framework != "kopf" and bug not in FOUND_ELSEWHERE]


def case(framework, *more):
    return pytest.param(framework, *more, marks=[pytest.mark.needs("go")] * (framework == "go"))


@pytest.mark.parametrize(("framework", "bug"), [case(*each) for each in SAMPLE])
def test_the_bug_is_found(fake_cluster, framework, bug):
    keeper.start(fake_cluster, framework, bug, patience=0.3)
    run = keeper.BUGS[framework, bug]
    found = fake_cluster.explore(functools.partial(keeper.scenario, fake_cluster), replay=run)
    names = [each.perturbation for each in found.findings]
    if bug == "counts-in-its-cache":
        # This one is a race, which a busy machine can lose with no help from us. It then has the same effect.
        assert names in ([run], [exploring.UNDISTURBED]), str(found)
        assert re.search(r"ConfigMap default/[ab]-\S+ is (extra|missing)", str(found)), str(found)
    else:
        assert names == [run], str(found)


def test_a_twin_raises_no_alarm_under_one_perturbation_of_each_kind(fake_cluster):
    keeper.start(fake_cluster, "plain", patience=1)
    found = fake_cluster.explore(functools.partial(keeper.scenario, fake_cluster), budget=7)
    assert (found.findings, found.runs, len(found.left_out)) == ([], 7, found.planned - 7), str(found)
