"""What valuation changes in a review."""

from dataclasses import replace
from functools import partial

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.checks.definition import CheckDefinition, Checks, Required, every_problem, with_a_point
from regreport.compute import scoring
from regreport.domains.interface import amended, reworded
from regreport.domains.level_ratios import LevelMeasure, judging_levels
from regreport.domains.metric_set import MetricSet
from regreport.domains.valuation import checks, metrics, wording
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.results import Model

_WITHIN_RANGES = "its median ratio, COD and PRB are within their ranges"
_BY_RATIOS = "Valuations are judged by their ratios, so the checks of the ratio study decide whether this matters."
_ratio_check = partial(
    CheckDefinition,
    columns=with_a_point,
    section="field",
    source="IAAO, Standard on Ratio Studies",
    form="number",
    budget=None,
)
CHECKS = (
    _ratio_check(
        "regressivity",
        measure=checks.measure_regressivity,
        describe=wording.regressivity,
        nothing_found=partial(wording.nothing_found, "prb"),
        test="Whether the 95% interval of PRB, or of the slope between the outer bands' medians, is out of range.",
        size="PRB",
        large_from="outside {prb_low:g} to {prb_high:g}; for PRD, {prd_low:g} to {prd_high:g}",
        unitless=True,
        required=Required("a tilt between cheap and dear properties"),
    ),
    _ratio_check(
        "ratio_level",
        measure=partial(checks.measure_range, ("median_ratio",)),
        describe=wording.ratio_level,
        nothing_found=partial(wording.nothing_found, "median_ratio"),
        test="Whether the 95% interval of the median ratio lies outside its range.",
        size="median ratio",
        large_from="outside {median_ratio_low:g} to {median_ratio_high:g}",
        required=Required("an error in the level of assessment", assurance=_WITHIN_RANGES),
        disqualifies=every_problem,
    ),
    _ratio_check(
        "uniformity",
        measure=partial(checks.measure_range, ("cod", "ppe10")),
        describe=wording.uniformity,
        nothing_found=partial(wording.nothing_found, "cod"),
        test="Whether the 95% interval of COD lies outside its range.",
        size="COD",
        large_from="outside {cod_low:g} to {cod_high:g}",
        unitless=True,
        required=Required("a lack of uniformity"),
    ),
)


class Valuation(MetricSet):
    name = "valuation"
    ratio = LevelMeasure("median_ratio", "ratio_gap", checks.side_of_the_typical, "median ratio", "valued")
    headline = by_level = ("median_ratio", "cod", "prd", "prb")

    def metrics(self) -> list[MetricDefinition]:
        return self.own(metrics.METRICS)

    def criteria(self, usual: Criteria) -> Criteria:
        return replace(usual, loss_rule=metrics.choose_loss) if self.decides else usual

    def checks(self, usual: Checks) -> Checks:
        listed, after = list(usual.values()), list(usual).index("baseline") + 1
        found = {check.kind: check for check in (*listed[:after], *CHECKS, *listed[after:])}
        found = reworded(found, "leakage", wording.sales_chasing)
        if not self.decides:
            return found
        # A fair roll's errors do follow its valuations, and a line that removed that would make it regressive.
        own = tuple(check.kind for check in CHECKS)
        found = amended(found, "bias", restates=("ratio_level",), excuse=_BY_RATIOS, excused_by=own)
        found = amended(found, "slope", restates=("regressivity",), excuse=_BY_RATIOS, excused_by=own)
        return judging_levels(amended(found, "curvature", restates=("regressivity",)), self.ratio)

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        model = replace(super().extend_model(model, case, rows), value_bands=checks.value_bands(rows))
        if not case.untrimmed or not privacy.may_show_untrimmed(len(case.untrimmed) - len(case.data), self.settings):
            return model
        every_sale = case.criteria.rows_with_errors(case.untrimmed, case.forecast.name)
        (untrimmed,) = scoring.score(every_sale, [metrics.BY_NAME[name] for name in self.headline])
        return replace(model, untrimmed=untrimmed)
