"""What each field judges a model by. A metric set decides nothing anywhere but through this table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from regreport.domains.insurance import metrics as insurance
from regreport.domains.valuation import metrics as valuation
from regreport.schema.checks import Kind
from regreport.schema.predictions import Forecast, Predictions
from regreport.settings.declared import Settings

Bands = Literal["value", "lift"]


@dataclass(frozen=True)
class MetricSet:
    headline: tuple[str, ...]  # with its loss
    by_level: tuple[str, ...]  # the columns of a segment's table, with its loss
    bands: Bands
    # The metric that decides comparisons, wins, the baseline and overfit, for these rows and these models.
    loss: Callable[[Predictions, Sequence[Forecast], Settings], str | None]
    ratio: str  # the metric by which a level or a band stands out; it is 1 for a right model
    ratio_gap: str  # the threshold for that
    checks: tuple[Kind, ...] = ()  # its own; a model must pass them to be clear
    first: tuple[Kind, ...] = ()  # usual checks whose findings come before all others of the errors
    # Usual checks of the whole model, or along its prediction, and the findings that they only restate.
    restating: dict[Kind, tuple[Kind, ...]] = field(default_factory=dict)
    superseded: tuple[Kind, ...] = ()  # those of them that are at most minor without such a finding
    natural: tuple[Kind, ...] = ()  # usual checks that a right model sets off in this field: at most minor
    misleading: tuple[str, ...] = ()  # metrics that name no winner
    deviances: tuple[str, ...] = ()  # compared too, whichever loss decides
    ranks_by: str | None = None  # the metric of how well a model orders the rows
    with_totals: bool = False  # its tables have exposure and totals, and it has one-way charts


METRIC_SETS = {
    "valuation": MetricSet(
        headline=("median_ratio", "cod", "prd", "prb"),
        by_level=("median_ratio", "cod", "prd", "prb"),
        bands="value",
        loss=valuation.choose_loss,
        ratio="median_ratio",
        ratio_gap="ratio_gap",
        checks=("regressivity", "ratio_level", "uniformity"),
        restating={"bias": ("ratio_level",), "slope": ("regressivity",), "curvature": ("regressivity",)},
        # A fair roll's errors do follow its valuations, and a line that removed that would make it regressive.
        superseded=("bias", "slope"),
    ),
    "insurance": MetricSet(
        headline=("actual_to_expected", "gini", "gini_normalised"),
        by_level=("actual_to_expected",),
        bands="lift",
        loss=insurance.choose_loss,
        ratio="actual_to_expected",
        ratio_gap="expected_gap",
        first=("overfit", "bias"),
        restating={"slope": ("overfit",), "curvature": ("overfit",)},
        natural=("funnel",),  # a larger risk, or a shorter exposure, always scatters more
        misleading=("mae", "scaled_mae"),  # they favour the median, which lies far below the mean claim
        deviances=("tweedie_deviance",),
        ranks_by="gini",
        with_totals=True,
    ),
}


def chosen(settings: Settings) -> list[MetricSet]:
    return [METRIC_SETS[name] for name in dict.fromkeys(settings.metric_sets)]


def leading(settings: Settings) -> MetricSet | None:
    """Of several, the first decides. The others add their metrics and their own checks."""
    return next(iter(chosen(settings)), None)


def own_checks(settings: Settings) -> list[Kind]:
    return [kind for metric_set in chosen(settings) for kind in metric_set.checks]


def has_bands(settings: Settings, bands: Bands) -> bool:
    return any(metric_set.bands == bands for metric_set in chosen(settings))


def misleading(settings: Settings) -> set[str]:
    return {metric for metric_set in chosen(settings) for metric in metric_set.misleading}


def deciding_loss(data: Predictions, forecasts: Sequence[Forecast], settings: Settings) -> str | None:
    """The field's loss for the point predictions among these, or None where the usual losses decide."""
    metric_set, points = leading(settings), [forecast for forecast in forecasts if forecast.point != "none"]
    return metric_set.loss(data, points, settings) if metric_set and points else None
