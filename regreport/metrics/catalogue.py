"""The one table of metrics: how each is computed, shown and chosen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.domains import log_target as logs
from regreport.domains.backtest import metrics as series
from regreport.domains.insurance import metrics as insurance
from regreport.domains.valuation import metrics as valuation
from regreport.metrics import point, quantile
from regreport.metrics.baseline import Yardstick, measures
from regreport.metrics.losses import is_paired
from regreport.metrics.model_rows import Sample
from regreport.schema.checks import Metric
from regreport.schema.metrics import MetricDescription
from regreport.schema.predictions import Forecast
from regreport.settings.declared import Settings
from regreport.settings.thresholds import Thresholds
from regreport.stats.estimates import Scores
from regreport.wording import metric_values, words

Scale = Literal["target", "squared", "percent", "r2", "number"]


@dataclass(frozen=True)
class Definition:
    compute: Callable[[Sample], Scores]
    label: str
    scale: Scale
    formula: str
    family: Literal["point", "quantile", "interval", "series", "logs", "valuation", "insurance"] = "point"
    outliers: str = ""  # this and `use` make up the guide to choosing
    use: str = ""
    customary: tuple[float, float] | None = None  # its default range


# Each is a metric for every level of interval, which follows its name in percent: coverage_90.
OF_AN_INTERVAL: dict[str, tuple[Callable[[Sample, float], Scores], str, Scale, str]] = {
    "coverage": (quantile.coverage, "{} coverage", "percent", "100 · share of rows with low ≤ y ≤ high"),
    "width": (quantile.width, "{} width", "target", "mean (high − low)"),
    "interval_score": (
        quantile.interval_score,
        "{} interval score",
        "target",
        "mean (high − low + 2 d / (1 − level)), with d the distance by which y is outside",
    ),
}


class Catalogue(dict[str, Definition]):
    """It lists the metrics that have a fixed name, and also looks up those of an interval."""

    def __missing__(self, name: str) -> Definition:
        if (found := quantile.read_name(name)) is None:
            raise KeyError(name)
        stem, level = found
        function, label, scale, formula = OF_AN_INTERVAL[stem]
        return Definition(lambda s: function(s, level), label.format(words.level(level)), scale, formula, "interval")


_RANGES = Thresholds().ranges

# In formulas, y is the actual, p the prediction, e = y − p, and means are weighted.
_FIXED = {
    "mae": Definition(
        point.mae,
        "MAE",
        "target",
        "mean |e|",
        outliers="moderate",
        use="Cost grows in step with the miss. The plainest figure to quote.",
    ),
    "mse": Definition(
        point.mse,
        "MSE",
        "squared",
        "mean e²",
        outliers="very high",
        use="For fitting and for splitting error into parts. Quote RMSE instead.",
    ),
    "rmse": Definition(
        point.rmse, "RMSE", "target", "√MSE", outliers="high", use="One large miss costs more than several small ones."
    ),
    "rmsle": Definition(
        point.rmsle,
        "RMSLE",
        "number",
        "√mean (ln(1 + y) − ln(1 + p))²",
        outliers="low",
        use="Ratios matter, and some actuals may be 0. It depends on the unit, and favours low predictions.",
    ),
    "r2": Definition(
        point.r2,
        "R²",
        "r2",
        "1 − MSE / mean (y − ȳ)²",
        outliers="high",
        use="To compare with predicting the mean, on the same rows only.",
    ),
    "adjusted_r2": Definition(
        point.adjusted_r2,
        "Adjusted R²",
        "r2",
        "1 − (1 − R²)(n − 1) / (n − k − 1), for k model features",
        outliers="high",
        use="To compare linear models of different sizes on their training rows.",
    ),
    "mape": Definition(
        point.mape,
        "MAPE",
        "percent",
        "100 · mean |e / y|",
        outliers="very high near 0",
        use="Relative error matters and actuals stay well above 0. It favours low predictions.",
    ),
    "mape_nonzero": Definition(
        point.mape_nonzero, "MAPE, non-zero actuals", "percent", "MAPE over the rows with y ≠ 0"
    ),
    "smape": Definition(
        point.smape,
        "SMAPE",
        "percent",
        "100 · mean 2|e| / (|y| + |p|), with 0/0 as 0",
        outliers="low, but erratic near 0",
        use="A convention requires it. It runs from 0 to 200%.",
    ),
    "wape": Definition(
        point.wape,
        "WAPE",
        "percent",
        "100 · mean |e| / mean |y|",
        outliers="moderate",
        use="A percentage is wanted and some actuals are 0 or small.",
    ),
    "median_ae": Definition(
        point.median_ae,
        "Median absolute error",
        "target",
        "median |e|",
        outliers="none",
        use="To describe the typical row. It says nothing of the worse half.",
    ),
    "max_error": Definition(
        point.max_error,
        "Maximum absolute error",
        "target",
        "max |e|",
        outliers="total",
        use="A hard tolerance applies. It grows with the number of rows.",
    ),
    "bias": Definition(
        point.bias,
        "Bias",
        "target",
        "mean e",
        outliers="moderate",
        use="Totals matter. Misses in opposite directions cancel.",
    ),
    "scaled_mae": Definition(
        point.scaled_mae,
        "Scaled MAE",
        "target",
        "mean |e| / s, with s the error scale that the models share, divided by its mean",
        outliers="moderate",
        use="Rows or series differ much in size, and each should count alike.",
    ),
    "smearing": Definition(logs.smearing, "Smearing factor", "number", "mean y / p, row by row", "logs"),
    "wis": Definition(
        quantile.wis,
        "WIS",
        "target",
        "2 · the mean over levels of the pinball loss",
        "quantile",
        "moderate",
        "To rank quantile forecasts that have the same levels.",
    ),
    "mase": Definition(
        series.mase,
        "MASE",
        "number",
        "mean over series of MAE / that of the (seasonal) naive forecast one step ahead in the history",
        "series",
        "moderate",
        "Each series should count alike. Several steps ahead, a good forecast can score above 1.",
    ),
    "rmsse": Definition(
        series.rmsse,
        "RMSSE",
        "number",
        "mean over series of RMSE / that of the (seasonal) naive forecast one step ahead in the history",
        "series",
        "high",
        "As MASE, where large misses matter or most actuals are 0.",
    ),
    "series_wape": Definition(
        series.series_wape,
        "Mean WAPE",
        "percent",
        "100 · mean over series of MAE / mean |y|",
        "series",
        "moderate",
        "Each series should count alike, and there is no history for MASE.",
    ),
    "series_nrmse": Definition(
        series.series_nrmse,
        "Mean NRMSE",
        "percent",
        "100 · mean over series of RMSE / √mean y²",
        "series",
        "high",
        "As mean WAPE, where large misses matter or most actuals are 0.",
    ),
    "scaled_wis": Definition(
        series.scaled_wis,
        "Scaled WIS",
        "number",
        "mean over series of WIS / the scale of MASE or, without a history, mean |y|",
        "series",
        "moderate",
        "To rank quantile forecasts of series that differ in size.",
    ),
    "skill": Definition(
        series.skill,
        "Skill",
        "number",
        "1 − MAE / the baseline’s, or RMSE where most actuals are 0; each series is first put on its own scale",
        "series",
        "moderate",
        "To say what the model adds: 0.2 is a fifth less error than the baseline, and below 0 is more.",
    ),
    "median_ratio": Definition(
        valuation.median_ratio,
        "Median ratio",
        "number",
        "m = median r, with r = p / y",
        "valuation",
        customary=_RANGES["median_ratio"],
    ),
    "cod": Definition(valuation.cod, "COD", "percent", "100 · mean |r − m| / m", "valuation", customary=_RANGES["cod"]),
    "prd": Definition(
        valuation.prd, "PRD", "number", "mean r / (mean p / mean y)", "valuation", customary=_RANGES["prd"]
    ),
    "prb": Definition(
        valuation.prb,
        "PRB",
        "number",
        "slope of (r − m) / m on log₂((y + p / m) / 2)",
        "valuation",
        customary=_RANGES["prb"],
    ),
    "ppe10": Definition(valuation.ppe10, "PPE10", "percent", "100 · share of rows with |r − 1| ≤ 0.1", "valuation"),
    "log_ratio_error": Definition(
        valuation.log_ratio_error, "Log-ratio error", "percent", "100 · mean |ln r|", "valuation"
    ),
    "actual_to_expected": Definition(
        insurance.actual_to_expected, "Actual to expected", "number", "mean y / mean p", "insurance"
    ),
    "poisson_deviance": Definition(
        insurance.poisson_deviance, "Poisson deviance", "number", "2 · mean (y ln(y / p) − y + p)", "insurance"
    ),
    "gamma_deviance": Definition(
        insurance.gamma_deviance, "Gamma deviance", "number", "2 · mean (ln(p / y) + y / p − 1)", "insurance"
    ),
    "tweedie_deviance": Definition(
        insurance.tweedie_deviance,
        "Tweedie deviance",
        "number",
        "2 · mean (y^(2−q) / ((1−q)(2−q)) − y p^(1−q) / (1−q) + p^(2−q) / (2−q)), for power q",
        "insurance",
    ),
    "gini": Definition(
        insurance.gini, "Gini", "number", "2 · mean (y F) / mean y − 1, with F the weighted mid-rank of p", "insurance"
    ),
    "gini_normalised": Definition(
        insurance.gini_normalised, "Normalised Gini", "number", "Gini / the Gini of y ranked by itself", "insurance"
    ),
}
METRICS = Catalogue(_FIXED)

BY_LEVEL = ("mae", "rmse", "r2", "mape", "wape", "bias")  # with those of every other family, and any that a rule names


def is_metric(name: str) -> bool:
    return name in METRICS or quantile.read_name(name) is not None


def applicable(forecast: Forecast, settings: Settings, yardstick: Yardstick | None = None) -> list[str]:
    families: list[str] = []
    if forecast.point != "none":
        families += ["point", *settings.metric_sets]
    if forecast.point != "none" and settings.log_target:
        families.append("logs")
    if forecast.quantiles:
        families.append("quantile")
    names = [name for name, definition in METRICS.items() if definition.family in families]
    names += [quantile.name_at(stem, level) for level in quantile.all_intervals(forecast) for stem in OF_AN_INTERVAL]
    return names + _of_series(forecast, yardstick) if yardstick else names


def _of_series(forecast: Forecast, yardstick: Yardstick) -> list[str]:
    scaled, names = measures(yardstick), []
    if forecast.point != "none":
        names += ["mase", "rmsse"] if yardstick.is_backtest else []  # without a history, they say that they need one
        names += [*(name for loss, name in scaled.items() if loss != "wis"), "skill"]
    if forecast.quantiles and scaled:
        names.append(scaled["wis"])
    return list(dict.fromkeys(names))


def compute(sample: Sample, names: Iterable[str]) -> list[dict[str, Metric]]:
    """The named metrics for each of the sample's groups."""
    groups: list[dict[str, Metric]] = [{} for _ in range(sample.groups.count)]
    for name in names:
        if name == "mape_nonzero" and sample.actual.all():
            continue
        with np.errstate(over="ignore", invalid="ignore"):  # a ratio to a tiny actual; reported as undefined
            metrics = METRICS[name].compute(sample).metrics()
        for group, metric in zip(groups, metrics, strict=True):
            group[name] = metric
    return groups


def describe(name: str) -> MetricDescription:
    own = METRICS[name]
    better: Literal["lower"] | None = "lower" if is_paired(name) else None
    return MetricDescription(
        own.label, own.scale, own.formula, own.family, better, own.outliers, own.use, own.customary
    )


def in_a_sentence(name: str) -> str:
    return metric_values.in_a_sentence(describe(name))


def show(name: str, value: float | None, unit: str | None = None, limits: Sequence[float] = (), least: int = 3) -> str:
    return metric_values.show(describe(name), value, unit, limits, least)


def show_interval(name: str, metric: Metric, unit: str | None = None, limits: Sequence[float] = ()) -> str:
    return metric_values.show_interval(describe(name), metric, unit, limits)
