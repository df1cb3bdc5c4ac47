"""All that is known of a metric, in one definition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from regreport.metrics.intervals import all_intervals
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.questions import Average, Term
from regreport.schema.metrics import MetricDescription, Scale
from regreport.schema.predictions import Floats, Forecast
from regreport.stats.estimates import Scores
from regreport.stats.groups import Groups


@dataclass(frozen=True, kw_only=True)
class MetricDefinition(MetricDescription):
    """A mean over rows needs only a `name`, a description and a `row_value`. With `better`, rules can compare on it."""

    name: str

    # Its value.
    row_value: Term | None = None  # of ModelRows; the metric is its weighted mean, and undefined if one is not finite
    root: bool = False  # the metric is the root of that mean
    nonnegative: bool = False  # no row's value is below 0, so the interval is on the log scale
    why_undefined: str = "Undefined: too large to compute."
    formula_of: Callable[[ModelRows], Scores] | None = None  # computes it, if it is not simply that mean
    regroup: Callable[[ModelRows], Groups] | None = None  # the rows' weights in that mean, if not their own
    needs_all_rows: bool = False  # it is no function of sums, so large data gives it from the sample

    # When and where it is given.
    computed: bool = True  # in this review; a rule on a metric that is not computed cannot be assessed
    needs: Literal["point", "distribution", "density", "quantiles", "interval"] = "point"
    level: float | None = None  # of that interval
    requires: str = "a point prediction"  # for a sentence on why it was not computed
    only_if: Callable[[ModelRows], bool] | None = None
    otherwise: str | None = None  # the metric that it equals where `only_if` fails
    by_level: bool = True
    by_sample: bool = True  # false if it rests on a scale that only the held-out rows have
    for_the_mean: Literal["computed", "zero", "omitted"] = "computed"  # as the score of always predicting the mean
    series_left_out: float = 0.0  # the share of the series that it cannot score

    # As a loss.
    best_constant: Literal["mean", "median"] | None = None  # if it is neither, it is searched for
    compared_if: Callable[[ModelRows], bool] | None = None  # models are compared on it unasked, if both meet this
    has_leader: bool = True  # that comparison says which model leads
    misleading: bool = False  # in this review, so that it names no winner
    scale_free: bool = False  # every series counts alike in it, so it decides before the other metrics
    decides: bool = False  # it alone chooses between models that all have it, unless a loss is declared
    replaces: str | None = None  # the metric that is then not compared

    # Under --aggregate-only. A quantile may be one row's value, and a maximum always is.
    privacy: Literal["shown", "rounded", "withheld"] = "shown"
    rests_on: Term | None = None  # marks its rows, if not all; it is withheld if they are few

    def __post_init__(self) -> None:
        if not self.row_value and not self.formula_of:
            raise ValueError(f"The metric {self.name!r} needs a row_value or a formula_of.")
        if self.compared_if and not self.is_loss:
            raise ValueError(f"The metric {self.name!r} cannot choose between models: it is no loss.")

    @property
    def can_pair(self) -> bool:
        """Whether two models can be set against each other on it, row by row."""
        return self.row_value is not None and self.better is not None

    @property
    def is_loss(self) -> bool:
        return self.can_pair and self.better == "lower"

    @property
    def is_of_one_prediction(self) -> bool:
        """Whether each row's value follows from that row and its point prediction alone."""
        return self.row_value is not None and self.needs == "point" and self.by_sample

    @property
    def description(self) -> MetricDescription:
        return MetricDescription(*(getattr(self, item.name) for item in fields(MetricDescription)))

    def applies_to(self, forecast: Forecast) -> bool:
        if self.needs in ("distribution", "density"):
            return forecast.has_distribution and (self.needs == "distribution" or forecast.draws is None)
        if self.needs == "interval":
            return self.level in all_intervals(forecast)
        return bool(forecast.quantiles) if self.needs == "quantiles" else forecast.point != "none"

    def scored_columns(self, forecast: Forecast) -> Sequence[Floats]:
        if self.level is not None:
            return all_intervals(forecast)[self.level]
        if self.needs == "quantiles":
            return [forecast.quantiles[level] for level in sorted(forecast.quantiles)]
        if self.needs != "point":
            return forecast.columns()
        return [forecast.centre]

    def values(self, rows: ModelRows) -> Floats:
        """Each row's value, before any root is taken."""
        if self.row_value is None:
            raise ValueError(f"The metric {self.name!r} has no value for each row.")
        with np.errstate(all="ignore"):
            return np.asarray(self.row_value(rows), dtype=np.float64)

    def score(self, rows: ModelRows) -> Scores:
        """For each group of the rows, with its interval."""
        with np.errstate(all="ignore"):  # what is not finite is reported as undefined
            if self.formula_of:
                return self.formula_of(rows)
            assert self.row_value
            mean = rows.ask(Average(self.row_value, skewed=not self.nonnegative))
            scores = mean.log_interval() if self.nonnegative else mean.interval()
            return (scores.root() if self.root else scores).undefined(~np.isfinite(mean.value), self.why_undefined)


def loss(name: str, label: str, scale: Scale, formula: str, row_value: Term, **more: Any) -> MetricDefinition:
    """A mean of values that are never negative, and are better lower."""
    return MetricDefinition(
        label, scale, formula, name=name, row_value=row_value, nonnegative=True, better="lower", **more
    )


def always(rows: ModelRows) -> bool:
    return True
