"""What the comparisons add up to: who leads, whom to choose, and why MAE and RMSE may disagree."""

from collections import Counter
from dataclasses import replace

import numpy as np

from regreport.domains import metric_set as fields
from regreport.domains.backtest.metrics import MEASURES
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.losses import is_of_spread, point_loss
from regreport.metrics.quantile import scored_level
from regreport.schema.checks import Check, CheckRef
from regreport.schema.findings import Choice, Flip
from regreport.schema.predictions import Predictions
from regreport.schema.results import Comparison, Model

ORDER = (*MEASURES, "mae", "rmse", "scaled_mae", "wis")
OF_ABSOLUTE_ERRORS = ("mae", "scaled_mae", "mase", "series_wape")
GROSS_BIAS = 0.1  # of the mean actual
MOST_FLIPS = 5
MOST_EXAMPLES = 5


def _order(comparisons: list[Comparison], field: ComparedRows) -> list[str]:
    """The metrics that can name a winner: the field's own first, and the interval scores last, widest first."""
    usual = [metric for metric in ORDER if metric not in fields.misleading(field.settings)]
    levels = {level: c.metric for c in comparisons if (level := scored_level(c.metric))}
    of_intervals = [levels[level] for level in sorted(levels, reverse=True)]
    return list(dict.fromkeys(filter(None, [field.loss, *usual, *of_intervals])))


def leaders(comparisons: list[Comparison], models: dict[str, Model], field: ComparedRows) -> dict[str, str]:
    """The model with the lowest score on each metric that was compared. The differences settle rounded ties."""
    found = {}
    for metric in _order(comparisons, field):
        contests = [c for c in comparisons if c.metric == metric]
        compared = {name for c in contests for name in (c.a, c.b)}
        behind = Counter(c.a if c.difference > 0 else c.b for c in contests if c.difference)
        scores = {name: (m.metrics[metric].value or 0, behind[name]) for name, m in models.items() if name in compared}
        if scores:
            found[metric] = min(scores, key=scores.__getitem__)
    return found


def choose(comparisons: list[Comparison], models: dict[str, Model], field: ComparedRows) -> Choice:
    """Whether a model beats the named baseline is for its own check to say, so that the two cannot disagree."""
    baseline, of_all = field.settings.baseline, _best(comparisons, models, field)
    if baseline is None or not comparisons:
        return of_all
    reviewed = {name: model for name, model in models.items() if name != baseline}
    statuses = {name: check.status for name in reviewed for check in models[name].checks if check.kind == "baseline"}
    ahead = [name for name, status in statuses.items() if status == "pass"]
    among_them = _best([c for c in comparisons if baseline not in (c.a, c.b)], reviewed, field)
    best = among_them.model if len(reviewed) > 1 else next(iter(reviewed))
    chosen = best if best in ahead else None
    if set(statuses.values()) == {"problem"}:
        chosen = baseline
    choice = Choice(chosen, among_them.metrics or of_all.metrics, of_all.barred, baseline, list(reviewed), ahead)
    return replace(choice, model=None) if chosen in choice.barred else choice


def _best(comparisons: list[Comparison], models: dict[str, Model], field: ComparedRows) -> Choice:
    """A model is chosen if it beats every sound rival on some metric, and none of them beats it on any."""
    comparisons = _deciding(comparisons, field)
    order = _order(comparisons, field)
    # Against a named baseline, that check decides the choice itself.
    grave = ("units", "leakage") if field.settings.baseline else ("units", "leakage", "baseline")
    barred = {name: fault for name, model in models.items() if (fault := _bar(model, grave))}
    wins = [(c.better, c.b if c.better == c.a else c.a, c.metric) for c in comparisons if c.better]
    sound = [name for name in models if name not in barred]
    for name in sound:
        beaten = {loser for winner, loser, _ in wins if winner == name}
        unbeaten = not any(loser == name and winner in sound for winner, loser, _ in wins)
        if beaten and unbeaten and beaten >= set(sound) - {name}:
            metrics = {
                metric for winner, loser, metric in wins if winner == name and (loser in sound or len(sound) == 1)
            }
            return Choice(name, [metric for metric in order if metric in metrics], barred)
    return Choice(None, [metric for metric in order if any(c.metric == metric for c in comparisons)], barred)


def _deciding(comparisons: list[Comparison], field: ComparedRows) -> list[Comparison]:
    """Those on a field's loss or, lest the largest series decide, on the scaled metrics; or else all.

    Scores of quantiles and intervals also decide between two models that the former cannot tell apart.
    """
    first = [field.loss] if field.loss else MEASURES
    chosen = [c for c in comparisons if c.metric in first] or comparisons
    if point_loss(field.data.actual) == "rmse":
        chosen = [c for c in chosen if c.metric not in OF_ABSOLUTE_ERRORS]
    metrics, settled = {c.metric for c in chosen}, {(c.a, c.b) for c in chosen if c.better}
    return [c for c in comparisons if c.metric in metrics or (is_of_spread(c.metric) and (c.a, c.b) not in settled)]


def _bar(model: Model, grave: tuple[str, ...]) -> CheckRef | None:
    problems = (check for check in model.checks if check.status == "problem")
    return next((c.ref for c in problems if c.kind in grave or _is_gross_bias(c)), None)


def _is_gross_bias(check: Check) -> bool:
    if check.kind == "ratio_level":
        return True
    if check.kind != "bias" or not check.places:
        return False
    share = check.places[0].scaled_share
    return abs(share) >= GROSS_BIAS if share is not None else (check.effect or 0) >= GROSS_BIAS


def flips(data: Predictions, comparisons: list[Comparison], models: dict[str, Model]) -> list[Flip]:
    """Pairs that MAE and RMSE rank differently, with one difference more than noise. The best models come first."""
    if any(c.metric in MEASURES for c in comparisons):  # neither decides the choice then
        return []
    by_mae, by_rmse = ([c for c in comparisons if c.metric == metric] for metric in ("mae", "rmse"))
    pairs = zip(by_mae, by_rmse, strict=True)
    split = [(mae, rmse) for mae, rmse in pairs if mae.difference * rmse.difference < 0 and (mae.better or rmse.better)]
    split.sort(key=lambda pair: sum(models[name].metrics["mae"].value or 0 for name in (pair[0].a, pair[0].b)))
    return [_flip(data, mae, rmse) for mae, rmse in split[:MOST_FLIPS]]


def _flip(data: Predictions, mae: Comparison, rmse: Comparison) -> Flip:
    typical, steady = (mae.a, mae.b) if mae.difference < 0 else (mae.b, mae.a)
    squares = {f.name: (data.actual - f.centre) ** 2 for f in data.forecasts if f.name in (typical, steady)}
    excess = data.weight * (squares[typical] - squares[steady])
    order = np.argsort(-excess, kind="stable")
    rows = order[: int(np.argmax(np.cumsum(excess[order]) > excess.sum())) + 1]
    if data.whole:  # a sample cannot tell which rows are the cause
        rows = rows[:0]
    within_noise = next((c.metric for c in (mae, rmse) if not c.better), None)
    examples = data.row_numbers[rows[:MOST_EXAMPLES]].tolist()
    return Flip(typical, steady, within_noise, mostly_zero(data.actual), len(rows), examples)
