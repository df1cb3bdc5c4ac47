"""What insurance changes in a review."""

from dataclasses import replace
from typing import Any

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.domains import bands
from regreport.domains.insurance import checks, metrics, wording
from regreport.domains.interface import amended, reworded
from regreport.domains.level_ratios import LevelMeasure, judging_levels
from regreport.domains.metric_set import MetricSet
from regreport.metrics import point
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.checks import Place
from regreport.schema.predictions import Floats, Predictions
from regreport.schema.results import Model, RatioBand, Result
from regreport.stats.bins import bin_column

_SMALLEST_PREDICTION = 1e-100  # that can be divided by


class Insurance(MetricSet):
    name = "insurance"
    ratio = LevelMeasure(
        "actual_to_expected", "expected_gap", checks.excess_claims, "ratio of actual to expected", of_means=True
    )

    def metrics(self) -> list[MetricDefinition]:
        """Absolute errors favour the median, which lies far below the mean claim."""
        misleading = [
            replace(m, misleading=True) for m in point.METRICS if self.applies and m.best_constant == "median"
        ]
        return [*misleading, *self.own(metrics.definitions(self.settings.power))]

    def criteria(self, usual: Criteria) -> Criteria:
        if not self.decides:
            return usual
        return replace(usual, loss_rule=metrics.choose_loss, ranks_by="gini", with_totals=True)

    def extremes(self, part: Predictions) -> list[Floats]:
        """One fraction among all the claims makes them amounts, which have another deviance than counts."""
        return [metrics.distance_from_whole(metrics.claims_of(part))]

    def checks(self, usual: Checks) -> Checks:
        found = reworded(reworded(usual, "bias", wording.bias), "baseline", wording.baseline)
        if not self.decides:
            return found
        overfit, baseline = found["overfit"], found["baseline"]
        found = amended(
            reworded(found, "overfit", wording.overfit),
            "overfit",
            measure=checks.measure_overfit,
            test=f"{overfit.test} Gini likewise.",
            large_from=f"{overfit.large_from}, or a fall in Gini of {{overfit_gini:g}}",
            urgency=2,
        )
        found = amended(found, "baseline", test=f"{baseline.test} A lower loss also passes if Gini is clearly above 0.")
        found = amended(found, "bias", urgency=1)
        found = amended(found, "slope", restates=("overfit",))
        found = amended(found, "curvature", restates=("overfit",))
        return judging_levels(amended(found, "funnel", excuse=wording.FUNNEL_IS_NATURAL), self.ratio)

    def remark(self, place: Place) -> str | None:
        return f"actual to expected {1 / (1 - place.share):.2f}" if place.share and place.share < 1 else None

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        lift = self._bands(rows, rows.predicted, case.criteria, unit=self.settings.unit)
        model = replace(super().extend_model(model, case, rows), lift=lift)
        if mostly_zero(rows.actual):  # a policy has a claim or none, which no margin about its rate describes
            return replace(model, ranges=[], distribution=None)
        if case.slopes or case.exact.all() or not model.metrics["rmse"].value:
            return model
        of_r2 = [caution for caution in model.cautions if caution.metric == "r2"]  # the others recommend MAE or WAPE
        return replace(model, cautions=[wording.absolute_errors_mislead(model.metrics), *of_r2])

    def extend_result(self, result: Result, compared: ComparedRows) -> Result:
        """With the double lift, by the first model's prediction over the second's: who is right where they differ?"""
        points = [forecast for forecast in compared.data.forecasts if forecast.point != "none"][:2]
        if not result.ranking or len(points) < 2 or min(f.centre.min() for f in points) < _SMALLEST_PREDICTION:
            return result
        first, rival = points
        rows = compared.rows(first, compared.everyone)
        double_lift = self._bands(rows, first.centre / rival.centre, compared.criteria, rival=rival)
        return replace(result, ranking=replace(result.ranking, double_lift=double_lift))

    def _bands(self, rows: ModelRows, by: Floats, criteria: Criteria, **more: Any) -> list[RatioBand]:
        bins = bin_column("", by, rows.groups.weight, least=privacy.least_rows(self.settings))
        return bands.along(rows, bins, criteria.metrics[self.ratio.metric], with_totals=True, **more)
