"""What the comparisons add up to: who leads, whom to choose, and why MAE and RMSE may disagree."""

from dataclasses import replace

import numpy as np

from regreport.metrics import fields
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.comparison import Field
from regreport.metrics.series import MEASURES
from regreport.schema.details import Choice, Flip
from regreport.schema.finding import Check, CheckRef
from regreport.schema.predictions import Predictions
from regreport.schema.results import Comparison, Model

ORDER = (*MEASURES, "mae", "rmse", "scaled_mae", "wis")
OF_ABSOLUTE_ERRORS = ("mae", "scaled_mae", "mase", "series_wape")
GROSS_BIAS = 0.1  # of the mean actual
MOST_FLIPS = 5
MOST_EXAMPLES = 5


def _order(field: Field) -> list[str]:
    """The metrics that can name a winner, the field's own first."""
    usual = [metric for metric in ORDER if metric not in fields.misleading(field.settings)]
    return list(dict.fromkeys(filter(None, [field.loss, *usual])))


def leaders(comparisons: list[Comparison], models: dict[str, Model], field: Field) -> dict[str, str]:
    """The model with the lowest score on each metric that was compared."""
    found = {}
    for metric in _order(field):
        compared = {name for c in comparisons if c.metric == metric for name in (c.a, c.b)}
        scores = {name: model.metrics[metric].value or 0 for name, model in models.items() if name in compared}
        if scores:
            found[metric] = min(scores, key=scores.__getitem__)
    return found


def choose(comparisons: list[Comparison], models: dict[str, Model], field: Field) -> Choice:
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


def _best(comparisons: list[Comparison], models: dict[str, Model], field: Field) -> Choice:
    """A model is chosen if it beats every sound rival on some metric, and none of them beats it on any."""
    # Pooled errors would leave the choice to the largest series.
    deciding = [field.loss] if field.loss else MEASURES
    comparisons = [c for c in comparisons if c.metric in deciding] or comparisons
    if mostly_zero(field.data.actual):  # there, absolute errors reward predicting too low
        comparisons = [c for c in comparisons if c.metric not in OF_ABSOLUTE_ERRORS]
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
            return Choice(name, [metric for metric in _order(field) if metric in metrics], barred)
    return Choice(None, [metric for metric in _order(field) if any(c.metric == metric for c in comparisons)], barred)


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
