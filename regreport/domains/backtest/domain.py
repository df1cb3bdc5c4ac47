"""What a back-test changes in a review."""

from dataclasses import replace
from functools import cached_property

from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.domains.backtest import checks, metrics, summary, wording
from regreport.domains.backtest.design import BacktestDesign
from regreport.domains.interface import Domain, amended, reworded
from regreport.metrics.baseline import Baseline
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.results import Model, Result


class BacktestDomain(Domain):
    @property
    def applies(self) -> bool:
        return self.baseline is not None

    @cached_property
    def baseline(self) -> Baseline | None:
        data = self.data
        return (
            None if data is None or data.backtest is None else metrics.baseline_of(data, data.backtest, self.settings)
        )

    def metrics(self) -> list[MetricDefinition]:
        return metrics.definitions(self.baseline)

    def criteria(self, usual: Criteria) -> Criteria:
        return replace(usual, baseline=self.baseline, design=BacktestDesign)

    def checks(self, usual: Checks) -> Checks:
        return reworded(amended(usual, "baseline", measure=checks.measure_baseline), "segment", wording.segment)

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        """Its pages give no R², which measures against the mean of all series."""
        return replace(model, cautions=[caution for caution in model.cautions if caution.metric != "r2"])

    def extend_result(self, result: Result, compared: ComparedRows) -> Result:
        return replace(result, backtest=summary.summarise(compared))
