"""Our descheduler evicts what the real one did. `python -m tools.descheduler` makes the record."""

import pytest

from tools.descheduler import cases, ours, verdicts

NOW = 1_800_000_000


@pytest.mark.parametrize("strategy", cases.STRATEGIES)
def test_it_evicts_the_same_pods_as_the_real_one(strategy):
    recorded = [each for each in verdicts.recorded() if cases.STRATEGIES[each.seed % len(cases.STRATEGIES)] == strategy]
    assert any(verdict.evicted for verdict in recorded)
    for verdict in recorded:
        assert verdicts.digest(verdict.seed) == verdict.digest, "the generator has changed: record the cases again"
        case = cases.generate(verdict.seed, NOW)
        evicted = ours.evictions(case, verdict.order or ours.Order.by_name(case), NOW)
        assert evicted == verdict.evicted, f"seed {verdict.seed}"
