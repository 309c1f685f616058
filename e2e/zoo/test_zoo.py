"""For each bug, one of the runs that find it. `python -m e2e.zoo` explores in full."""

import functools

import pytest

from e2e.zoo import keeper

pytestmark = pytest.mark.fake_cluster(**keeper.CLUSTER)
SLOW_TO_START = {("kopf", "create-is-not-repeatable"), ("kopf", "cleans-up-on-the-event")}


def case(framework, *more):
    return pytest.param(framework, *more, marks=[pytest.mark.needs("go")] * (framework == "go"))


@pytest.mark.parametrize(("framework", "bug"), [case(*each) for each in keeper.BUGS if each not in SLOW_TO_START])
def test_the_bug_is_found(fake_cluster, framework, bug):
    keeper.start(fake_cluster, framework, bug, patience=0.3)
    run = keeper.BUGS[framework, bug]
    found = fake_cluster.explore(functools.partial(keeper.scenario, fake_cluster), replay=run)
    assert [each.perturbation for each in found.findings] == [run], str(found)


@pytest.mark.parametrize("framework", [case("plain"), case("go")])
def test_a_twin_raises_no_alarm_under_one_perturbation_of_each_kind(fake_cluster, framework):
    keeper.start(fake_cluster, framework)
    found = fake_cluster.explore(functools.partial(keeper.scenario, fake_cluster), budget=7)
    assert (found.findings, found.runs, len(found.left_out)) == ([], 7, found.planned - 7), str(found)
