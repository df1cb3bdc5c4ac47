"""Every scenario of benchmarks/faults.py, which measures the rates on many more runs."""

import pytest
from faults import regreport_problems
from scenarios import SCENARIOS


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_the_cause_is_found_and_nothing_untrue(scenario):
    def is_right(seed):
        found = regreport_problems(scenario.table(1200, seed), scenario.options)
        return scenario.cause in [None, *found] and not scenario.untrue & {kind for kind, _ in found}

    # A few runs in a hundred go wrong by chance, so one that does gets a second draw.
    assert is_right(0) or is_right(1)
