"""What a back-test changes in a review."""

from dataclasses import replace
from functools import cached_property

from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.checks.evidence import Evidence
from regreport.checks.model import baseline, rivals
from regreport.domains.backtest import metrics, summary, wording
from regreport.domains.backtest.design import BacktestDesign
from regreport.domains.interface import Domain, amended, reworded
from regreport.metrics.baseline import Baseline
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.findings import Skip
from regreport.schema.predictions import Forecast
from regreport.schema.results import Model, Result


class BacktestDomain(Domain):
    @property
    def applies(self) -> bool:
        return self.baseline is not None

    @cached_property
    def baseline(self) -> Baseline | None:
        data = self.data
        return metrics.baseline_of(data, data.backtest, self.settings) if data and data.backtest else None

    def metrics(self) -> list[MetricDefinition]:
        return metrics.definitions(self.baseline)

    def criteria(self, usual: Criteria) -> Criteria:
        return replace(usual, baseline=self.baseline, design=BacktestDesign)

    def checks(self, usual: Checks) -> Checks:
        return reworded(amended(usual, "baseline", measure=_measure_baseline), "segment", wording.segment)

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        """Its pages give no R², which measures against the mean of all series."""
        return replace(model, cautions=[caution for caution in model.cautions if caution.metric != "r2"])

    def extend_result(self, result: Result, compared: ComparedRows) -> Result:
        return replace(result, backtest=summary.summarise(compared))


def _measure_baseline(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """Against the naive forecast. Without a horizon the model may not have known it, so losing is only a caution."""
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
