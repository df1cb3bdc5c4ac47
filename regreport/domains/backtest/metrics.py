"""Metrics that score each series on its own scale and average the series (Hyndman and Koehler, 2006)."""

import numpy as np

from regreport.metrics.baseline import BySeries, Loss, Yardstick
from regreport.metrics.losses import point_loss, row_losses
from regreport.metrics.model_rows import Sample
from regreport.metrics.point import root
from regreport.metrics.quantile import UNBOUNDED, wis_losses
from regreport.metrics.questions import At, Mean, Ratio, ratio_of
from regreport.schema.predictions import Floats, Forecast
from regreport.stats.estimates import Scores
from regreport.stats.groups import Groups

NO_ERROR = "Undefined: the baseline makes no error."
ON_SQUARES = "On RMSE, since most actuals are 0."
# Each metric's loss, and what its scaled value is multiplied by.
MEASURES: dict[str, tuple[Loss, float]] = {
    "mase": ("mae", 1),
    "rmsse": ("rmse", 1),
    "series_wape": ("mae", 100),
    "series_nrmse": ("rmse", 100),
    "scaled_wis": ("wis", 1),
}


def terms_of(metric: str, by_series: BySeries, actual: Floats, forecast: Forecast) -> Floats:
    loss, factor = MEASURES[metric]
    return factor * by_series.terms(row_losses(loss, actual, forecast), loss)


def mase(s: Sample) -> Scores:
    return _against_history(s, "mase")


def rmsse(s: Sample) -> Scores:
    return _against_history(s, "rmsse")


def series_wape(s: Sample) -> Scores:
    return _averaged(s, "series_wape")


def series_nrmse(s: Sample) -> Scores:
    return _averaged(s, "series_nrmse")


def scaled_wis(s: Sample) -> Scores:
    unbounded = np.isinf(wis_losses(s.actual, s.forecast))
    return _averaged(s, "scaled_wis").undefined(s.groups.tally(unbounded) > 0, UNBOUNDED)


def skill(s: Sample) -> Scores:
    assert s.yardstick
    baseline, everywhere = s.yardstick.baseline, np.ones(s.groups.count, dtype=bool)
    nothing = Scores.bare(np.zeros(s.groups.count))
    if baseline is s.forecast:
        return nothing.noted(everywhere, "It is the baseline.")
    if baseline.point == "none":
        return nothing.undefined(everywhere, "Undefined: the baseline has no point prediction.")
    loss = point_loss(s.actual)
    remarks = [ON_SQUARES] if loss == "rmse" else []
    if s.yardstick.is_backtest:
        scores, groups = relative_skill(s.yardstick, s.groups, loss, _own_loss(s, loss), _baseline_loss(s, loss))
        known = s.groups.tally(np.isfinite(baseline.centre))
        scores = (
            scores.undefined(groups.tally(s.actual != baseline.centre) == 0, NO_ERROR)
            .undefined(groups.rows == 0, "Undefined: no series has a scale here.")
            .undefined(known == 0, "Undefined: the naive forecast is not known; it needs --history.")
            .noted(known < s.groups.rows, " ".join([*remarks, "On the rows whose naive forecast is known."]))
        )
    else:  # one series, and a baseline that is known in every row
        theirs = At(_baseline_loss, loss)
        scores = _share_removed(s.ask(Ratio(At(_own_loss, loss), theirs, rooted=loss == "rmse")).log_interval(), loss)
        scores = scores.undefined(s.ask(Mean(theirs)) == 0, NO_ERROR)
    return scores.noted(everywhere, ON_SQUARES) if remarks else scores


def relative_skill(
    yardstick: Yardstick, groups: Groups, loss: str, own: Floats, others: Floats
) -> tuple[Scores, Groups]:
    """The share of the baseline's scaled loss that the model removes, and the rows that it rests on.

    Squares are averaged over the series before the root is taken. The other way round, as in RMSSE, a series with one
    row at each horizon would score its absolute error there.
    """
    by_series = BySeries.of(yardstick, groups, np.isfinite(yardstick.baseline.centre))
    top, bottom = by_series.scaled(own, loss), by_series.scaled(others, loss)
    ratio = ratio_of(by_series.groups, top, bottom, rooted=loss == "rmse")
    return _share_removed(ratio.log_interval(), loss), by_series.groups


def _share_removed(ratio: Scores, metric: str) -> Scores:
    """From the ratio of two mean losses."""
    return (root(ratio) if metric == "rmse" else ratio).scaled(-1, 1)


def _own_loss(s: Sample, loss: Loss) -> Floats:
    return row_losses(loss, s.actual, s.forecast)


def _baseline_loss(s: Sample, loss: Loss) -> Floats:
    assert s.yardstick
    return row_losses(loss, s.actual, s.yardstick.baseline)


def _against_history(s: Sample, metric: str) -> Scores:
    assert s.yardstick
    if s.yardstick.from_history:
        return _averaged(s, metric)
    reason = "Undefined: it needs --history, with a series that is longer than a season and not flat."
    return Scores.bare(np.zeros(s.groups.count)).undefined(np.ones(s.groups.count, dtype=bool), reason)


def _averaged(s: Sample, metric: str) -> Scores:
    assert s.yardstick
    by_series = BySeries.of(s.yardstick, s.groups)
    scores = by_series.groups.average(terms_of(metric, by_series, s.actual, s.forecast)).log_interval()
    if s.groups.codes is None and (unscaled := int(np.isnan(s.yardstick.scale).sum())):
        why = "a flat or too short history" if s.yardstick.from_history else "no actual but 0"
        note = f"Without {unscaled:,} of the {s.yardstick.count:,} series, for having {why}."
        scores = scores.noted(np.ones(1, dtype=bool), note)
    return scores.undefined(by_series.groups.rows == 0, "Undefined: no series has a scale here.")
