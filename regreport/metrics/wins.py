"""Where each model does best: by range of the predictions and by segment."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.shared_scale import consensus_of
from regreport.schema.predictions import Floats
from regreport.schema.results import Win
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.bins import bin_column
from regreport.stats.confidence import ALPHA
from regreport.stats.groups import Groups
from regreport.wording.conditions import values_of

RANGES = 5
MOST_LEVELS = 12
MOST_SEGMENTS = 6


def find_wins(compared: ComparedRows, least: int) -> list[Win]:
    """Ranges are of the models' mean prediction, which favours none of them."""
    data, everyone, metric = compared.data, compared.everyone, compared.point_loss
    forecasts = [forecast for forecast in data.forecasts if forecast.point != "none"]
    if len(forecasts) < 2:
        return []
    errors = {forecast.name: np.abs(data.actual - forecast.centre) for forecast in forecasts}
    losses = {forecast.name: metric.values(compared.rows(forecast)) for forecast in forecasts}
    bins = bin_column("", consensus_of(forecasts), data.weight, least=least)
    bands = privacy.publishable(bins.bands(RANGES, least=MIN_LEVEL_ROWS), bins, everyone, least)
    splits: list[tuple[str | None, list[str], Groups]] = []
    if len(bands) > 1:
        labels = [values_of(bins.side(band), compared.settings.unit) for band in bands]
        splits.append((None, labels, everyone.by(bins.band_of_bin(bands)[bins.codes], len(bands))))
    for name, segment in sorted(data.segments.items(), key=lambda item: len(item[1].names))[:MOST_SEGMENTS]:
        splits.append((name, segment.names, everyone.by(segment.codes, len(segment.names))))
    shown = [
        [i for i in np.sort(np.argsort(-groups.rows, kind="stable")[:MOST_LEVELS]) if groups.rows[i] >= MIN_LEVEL_ROWS]
        for _, _, groups in splits
    ]
    # The leader of a cell must beat every rival, and any of the models could have been the leader.
    alpha = ALPHA / max(1, sum(map(len, shown))) / (len(forecasts) / 2)
    wins = []
    dominated = [privacy.dominated(groups.total, groups.weights.squares, least) for _, _, groups in splits]
    # The other places' totals would give a withheld one away.
    with_totals = compared.criteria.with_totals and not any(marks.any() for marks in dominated)
    for (on, labels, groups), cells, withheld in zip(splits, shown, dominated, strict=True):
        maes = {name: groups.mean(error) for name, error in errors.items()}
        scores = {name: groups.mean(loss) ** (0.5 if metric.root else 1) for name, loss in losses.items()}
        better = _clear_leaders(groups, losses, scores, alpha)
        sums = compared.rows(forecasts[0], groups).totals() if with_totals else None
        if least > 1 and metric.privacy != "shown":  # as the metric itself is in these places
            own = [_shown(metric, compared.rows(forecast, groups)) for forecast in forecasts]
            withheld = withheld | np.isnan(np.array(own)).any(axis=0)
            scores = dict(zip(scores, own, strict=True))
        for i in (cell for cell in cells if not withheld[cell]):
            own_maes, own_scores = ({name: means[i] for name, means in table.items()} for table in (maes, scores))
            shared = replace(sums[i], expected=None) if sums else None
            wins.append(Win(on, labels[i], groups.rows[i], own_maes, better[i], own_scores, shared))
    return wins


def _shown(metric: MetricDefinition, rows: ModelRows) -> Floats:
    """NaN where it is withheld."""
    counts = rows.groups.tally(metric.rests_on(rows)) if metric.rests_on else None
    values = privacy.redact_metric(metric.score(rows).metrics(), metric.privacy, counts)
    return np.array([value.value for value in values], dtype=np.float64)


def _clear_leaders(
    groups: Groups, errors: dict[str, Floats], scores: dict[str, Floats], alpha: float
) -> list[str | None]:
    """In each group, the model with the lowest score, if it beats every other by more than chance."""
    names = list(errors)
    leaders = np.argmin(list(scores.values()), axis=0)
    best = np.zeros(len(groups.weight))
    for i, name in enumerate(names):
        best += errors[name] * groups.per_row((leaders == i).astype(np.float64))
    beaten = np.sum([groups.average(error - best).p_value() < alpha for error in errors.values()], axis=0)
    return [names[leader] if count == len(names) - 1 else None for leader, count in zip(leaders, beaten, strict=True)]
