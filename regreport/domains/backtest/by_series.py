"""The models series by series: who wins each, and which are forecast worst."""

import numpy as np

from regreport.metrics.baseline import Baseline
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.definition import MetricDefinition
from regreport.schema.backtest import Path, SeriesScore, SeriesStanding
from regreport.schema.predictions import Bools, Floats, Forecast, Predictions
from regreport.stats.arrays import divide, sum_by
from regreport.stats.rounding import significant
from regreport.wording import words

MOST_NAMED, MOST_DRAWN = 5, 4
LONGEST_NAME = 80
MOST_TIMES, MOST_CUTOFFS = 200, 8  # of a drawn series: the latest times, and cutoffs spread evenly over them
DIGITS = 7
FENCE = 3  # interquartile ranges above the third quartile of the log scores: Tukey's (1977) "far out"
LEAST_MULTIPLE = 3  # of the median series' score, for one that is far off
FEWEST_SERIES = 5  # for quartiles
TIE = 1e-9  # as a share of the score


def scores_by_series(
    compared: ComparedRows, baseline: Baseline, loss: MetricDefinition, measure: MetricDefinition
) -> dict[str, SeriesStanding]:
    """For each model that has this loss. `measure` is the loss itself, or its mean on the series' scales."""
    data, scale = compared.data, np.ones(baseline.count)
    if measure.scale_free:
        scale = (baseline.root_scale if loss.root else baseline.scale) / (100 if measure.scale == "percent" else 1)

    def by_series(forecast: Forecast, rows: Bools) -> Floats:
        """Each series' score over these rows; NaN if it has none of them."""
        weight, found = data.weight * rows, np.where(rows, loss.values(compared.rows(forecast)), 0)
        means = divide(sum_by(baseline.series, weight * found), sum_by(baseline.series, weight), np.nan)
        return np.sqrt(means) if loss.root else means

    everywhere = np.ones(len(data), dtype=bool)
    scored = [forecast for forecast in data.forecasts if loss.applies_to(forecast)]
    errors = {forecast.name: by_series(forecast, everywhere) for forecast in scored}
    is_best = {name: own <= np.min(list(errors.values()), axis=0) * (1 + TIE) for name, own in errors.items()}
    sharing = np.sum(list(is_best.values()), axis=0)

    rival, known, theirs = baseline.forecast, baseline.known, np.full(baseline.count, np.nan)
    if loss.applies_to(rival) and (
        loss.needs != "point" or np.isfinite(loss.values(compared.rows(rival))[known]).all()
    ):
        theirs = by_series(rival, known)
    has_baseline = np.isfinite(theirs)
    # Beside a score over all of a series' rows, the baseline's is given only if it is over the same.
    comparable = np.where(sum_by(baseline.series, (~known).astype(np.float64)) == 0, theirs / scale, np.nan)
    found = {}
    for forecast in scored:
        won = float(np.mean(divide(is_best[forecast.name] * 1.0, sharing))) if len(scored) > 1 else None
        ahead = None
        if has_baseline.any() and forecast is not rival:
            own = by_series(forecast, known)
            ahead = float(np.mean((own < theirs * (1 - TIE))[has_baseline]))
        scores = errors[forecast.name] / scale
        far = _far_off(scores) if measure.scale_free else np.zeros(baseline.count, dtype=bool)
        median = float(np.median(scores[np.isfinite(scores)])) if np.isfinite(scores).any() else None
        worst = _worst(data, forecast, scores, comparable, far)
        found[forecast.name] = SeriesStanding(won, ahead, median, int(far.sum()), worst)
    return found


def _far_off(scores: Floats) -> Bools:
    """The series whose scores are far above the others'."""
    logs = np.log(scores[np.isfinite(scores) & (scores > 0)])
    if len(logs) < FEWEST_SERIES:
        return np.zeros(len(scores), dtype=bool)
    low, middle, high = np.quantile(logs, [0.25, 0.5, 0.75])
    return np.asarray(scores > np.exp(max(high + FENCE * (high - low), middle + np.log(LEAST_MULTIPLE))))


def _worst(data: Predictions, forecast: Forecast, scores: Floats, baseline: Floats, far: Bools) -> list[SeriesScore]:
    assert data.backtest is not None
    labels, scored = data.backtest.series, np.flatnonzero(np.isfinite(scores))
    worst: list[SeriesScore] = []
    for series in scored[np.argsort(-scores[scored], kind="stable")[:MOST_NAMED]]:
        rows = labels.codes == series
        bias = np.average((data.actual - forecast.centre)[rows], weights=data.weight[rows])
        worst.append(
            SeriesScore(
                words.shorten(labels.names[series], LONGEST_NAME),
                int(rows.sum()),
                float(scores[series]),
                float(baseline[series]) if np.isfinite(baseline[series]) else None,
                float(bias),
                bool(far[series]),
                _path(data, forecast, rows) if len(worst) < MOST_DRAWN else None,
            )
        )
    return worst


def _path(data: Predictions, forecast: Forecast, of_the_series: Bools) -> Path | None:
    """What the figure of one series draws: its latest actuals, and the forecasts from a few cutoffs."""
    backtest, time = data.backtest, data.time
    assert backtest is not None
    if time is None:
        return None
    rows = np.flatnonzero(of_the_series & np.isfinite(time.values))
    times, first = np.unique(time.values[rows], return_index=True)
    if len(times) < 2:
        return None
    times, actuals = times[-MOST_TIMES:], data.actual[rows[first]][-MOST_TIMES:]
    rows = rows[time.values[rows] >= times[0]]
    cutoffs = np.zeros(len(rows), dtype=np.intp)
    if backtest.horizon is not None and np.ptp(backtest.horizon[rows]):
        distinct, cutoffs = np.unique(backtest.step[rows] - backtest.horizon[rows], return_inverse=True)
        drawn = np.isin(cutoffs, np.linspace(0, len(distinct) - 1, MOST_CUTOFFS).round())
        rows, cutoffs = rows[drawn], cutoffs[drawn] + 1
    order = np.lexsort((time.values[rows], cutoffs))
    rows, cutoffs = rows[order], cutoffs[order]
    forecasts = significant(forecast.centre[rows], DIGITS)
    return Path(times.tolist(), significant(actuals, DIGITS), time.values[rows].tolist(), forecasts, cutoffs.tolist())
