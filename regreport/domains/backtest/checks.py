"""`baseline` in a back-test: the rival is the naive forecast."""

from dataclasses import replace

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.model import baseline, rivals
from regreport.schema.findings import Skip
from regreport.schema.predictions import Forecast


def measure_baseline(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """Without a horizon the model may not have known the last actual, so losing to it is only a caution."""
    if case.obstacle or case.settings.baseline not in (None, case.forecast.name):
        return baseline.measure(case, column, alpha)
    backtest, scales = case.data.backtest, case.criteria.baseline
    assert backtest and scales
    rival = replace(scales, forecast=Forecast("", "mean", backtest.naive))
    # Under a declared loss a model need only beat a constant, as it must without a time.
    declared = case.criteria.declared_loss(case.data, [case.forecast])
    if backtest.horizon is not None:
        naive = rivals.against(case, rival, "naive")
        return baseline.against_a_constant(case) if declared and isinstance(naive, Skip) else naive
    constant = baseline.against_a_constant(case)
    if baseline.loses(constant, alpha):
        return constant
    last = rivals.against(case, rival, "last")
    return last if baseline.loses(last, alpha) or not declared else constant
