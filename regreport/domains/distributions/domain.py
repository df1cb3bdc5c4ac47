"""What an sd or draws change in a review."""

from dataclasses import replace
from functools import cached_property

from regreport.checks.case import Case
from regreport.checks.definition import Checks, Required
from regreport.checks.evidence import Evidence
from regreport.checks.examined import Column
from regreport.checks.result import CheckResult
from regreport.checks.spread import coverage
from regreport.checks.spread import wording as usual_wording
from regreport.domains.distributions import checks, metrics, revision, wording
from regreport.domains.distributions.stated import Stated
from regreport.domains.distributions.summary import summarise
from regreport.domains.interface import Domain, amended
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.calibration import Calibration
from regreport.schema.findings import Finding, Skip
from regreport.schema.results import Model
from regreport.wording.context import Context, Message


class Distributions(Domain):
    """The review's other models keep the usual `coverage` check."""

    @property
    def applies(self) -> bool:
        return self.data is not None and any(forecast.has_distribution for forecast in self.data.forecasts)

    def metrics(self) -> list[MetricDefinition]:
        return metrics.definitions(with_draws=self.data is None or any(f.draws for f in self.data.forecasts))

    def checks(self, usual: Checks) -> Checks:
        return amended(
            usual,
            "coverage",
            columns=self._columns,
            measure=self._measure,
            describe=_describe,
            nothing_found=_nothing_found,
            test=f"{usual['coverage'].test} For a distribution, of its PIT, and also by its stated spread.",
            source=f"{usual['coverage'].source}; Czado, Gneiting and Held (2009)",
            required=Required("a gap in coverage", assurance=wording.ASSURANCE),
        )

    def revise(self, results: list[CheckResult], case: Case, checks: Checks) -> list[CheckResult]:
        if not case.forecast.has_distribution:
            return results
        return revision.revise(case, results, checks, self._prepared(case)[0])

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        return replace(model, calibration=self._prepared(case)[1]) if case.forecast.has_distribution else model

    @cached_property
    def _latest(self) -> dict[str, tuple[Stated, Calibration]]:
        return {}

    def _prepared(self, case: Case) -> tuple[Stated, Calibration]:
        """Models are checked one at a time, so only one's is kept."""
        if case.forecast.name not in self._latest:
            self._latest.clear()
            stated = Stated.of(case)
            self._latest[case.forecast.name] = stated, summarise(case, stated)
        return self._latest[case.forecast.name]

    def _columns(self, case: Case) -> list[Column | None]:
        return self._prepared(case)[0].columns(case) if case.forecast.has_distribution else coverage.columns(case)

    def _measure(self, case: Case, column: Column | None, alpha: float) -> Evidence | Skip:
        if not case.forecast.has_distribution:
            return coverage.measure(case, column, alpha)
        stated, summary = self._prepared(case)
        return checks.measure(case, column, alpha, stated, summary.on_bands)


def _describe(finding: Finding, detail: coverage.Breach, context: Context) -> Message:
    if isinstance(detail, checks.WrongSpread):
        return wording.describe(finding, detail, context)
    return usual_wording.coverage(finding, detail, context)


def _nothing_found(finding: Finding, detail: coverage.Breach | None, context: Context) -> str:
    if isinstance(detail, checks.WrongSpread):
        return wording.nothing_found(finding, detail, context)
    return usual_wording.no_gap_in_coverage(finding, detail, context)
