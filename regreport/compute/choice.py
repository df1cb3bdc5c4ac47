"""Ranks several models: which leads on each metric, which to choose, and why MAE and RMSE may disagree."""

from collections import Counter
from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.checks.definition import Checks
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.comparison import ComparedRows, compare, points_first
from regreport.metrics.wins import find_wins
from regreport.schema.checks import CheckRef
from regreport.schema.conclusions import Choice, Flip
from regreport.schema.predictions import Predictions
from regreport.schema.results import Comparison, Model, Ranking
from regreport.settings.declared import Settings
from regreport.wording import comparison as wording
from regreport.wording.context import sentences

MOST_FLIPS = 5
MOST_EXAMPLES = 5


def _order(comparisons: list[Comparison], compared: ComparedRows) -> list[str]:
    """The metrics that can name a winner: the declared loss first, and the interval scores last, widest first."""
    names = {c.metric for c in comparisons}
    metrics = [
        m
        for m in compared.criteria.metrics.values()
        if m is compared.loss or (m.name in names and m.has_leader and not m.misleading)
    ]
    metrics.sort(
        key=lambda m: (m is not compared.loss, not m.scale_free, not m.decides, points_first(m), -(m.level or 0))
    )
    return [metric.name for metric in metrics]


def find_leaders(comparisons: list[Comparison], models: dict[str, Model], compared: ComparedRows) -> dict[str, str]:
    """The model with the lowest score on each metric that was compared. The differences settle rounded ties."""
    found = {}
    for metric in _order(comparisons, compared):
        pairs = [c for c in comparisons if c.metric == metric]
        present = {name for c in pairs for name in (c.a, c.b)}
        behind = Counter(c.a if c.difference > 0 else c.b for c in pairs if c.difference)
        scores = {name: (m.metrics[metric].value or 0, behind[name]) for name, m in models.items() if name in present}
        if scores:
            found[metric] = min(scores, key=scores.__getitem__)
    return found


def choose(comparisons: list[Comparison], models: dict[str, Model], compared: ComparedRows, checks: Checks) -> Choice:
    """Whether a model beats the named baseline is for its own check to say, so that the two cannot disagree."""
    baseline, of_all = compared.settings.baseline, _best(comparisons, models, compared, checks)
    if baseline is None or not comparisons:
        return of_all
    reviewed = {name: model for name, model in models.items() if name != baseline}
    statuses = {name: check.status for name in reviewed for check in models[name].checks if check.kind == "baseline"}
    ahead = [name for name, status in statuses.items() if status == "pass"]
    among_them = _best([c for c in comparisons if baseline not in (c.a, c.b)], reviewed, compared, checks)
    best = among_them.model if len(reviewed) > 1 else next(iter(reviewed))
    chosen = best if best in ahead else None
    if set(statuses.values()) == {"problem"}:
        chosen = baseline
    choice = Choice(chosen, among_them.metrics or of_all.metrics, of_all.barred, baseline, list(reviewed), ahead)
    return replace(choice, model=None) if chosen in choice.barred else choice


def _best(comparisons: list[Comparison], models: dict[str, Model], compared: ComparedRows, checks: Checks) -> Choice:
    """A model is chosen if it beats every sound rival on some metric, and none of them beats it on any."""
    comparisons = _deciding(comparisons, compared)
    order = _order(comparisons, compared)
    barred = _barred(models, checks, compared.settings)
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


def _deciding(comparisons: list[Comparison], compared: ComparedRows) -> list[Comparison]:
    """Those on the declared loss or, lest the largest series decide, on the scale-free metrics; or else all.

    Scores of quantiles and intervals also decide between two models that the former cannot tell apart.
    """
    metrics = compared.criteria.metrics
    if whole := _on_whole_distributions(comparisons, compared):
        return whole
    chosen = [
        c for c in comparisons if metrics[c.metric] is compared.loss or metrics[c.metric].scale_free
    ] or comparisons
    if not compared.loss and mostly_zero(compared.data.actual):
        chosen = [c for c in chosen if metrics[c.metric].best_constant != "median"]
    names, settled = {c.metric for c in chosen}, {(c.a, c.b) for c in chosen if c.better}
    return [
        c
        for c in comparisons
        if c.metric in names or (metrics[c.metric].needs != "point" and (c.a, c.b) not in settled)
    ]


def _on_whole_distributions(comparisons: list[Comparison], compared: ComparedRows) -> list[Comparison]:
    """Those on a metric that `decides`, if every pair has it. One that is scale-free comes first."""
    metrics = compared.criteria.metrics
    found = [c for c in comparisons if metrics[c.metric].decides and not compared.loss]
    found = [c for c in found if metrics[c.metric].scale_free] or found
    return found if {(c.a, c.b) for c in found} == {(c.a, c.b) for c in comparisons} else []


def _barred(models: dict[str, Model], checks: Checks, settings: Settings) -> dict[str, CheckRef]:
    """The models with a fault that no score makes up for, each with the first such fault."""
    found: dict[str, CheckRef] = {}
    for name, model in models.items():
        for check in model.checks:
            disqualifies = checks[check.kind].disqualifies
            if check.status == "problem" and disqualifies and disqualifies(check, settings):
                found.setdefault(name, check.ref)
    return found


def find_flips(comparisons: list[Comparison], models: dict[str, Model], compared: ComparedRows) -> list[Flip]:
    """Pairs that MAE and RMSE rank differently, with one difference more than noise. The best models come first."""
    if compared.loss or any(compared.criteria.metrics[c.metric].scale_free for c in comparisons):
        return []  # neither decides the choice then
    if _on_whole_distributions(comparisons, compared):
        return []
    by_mae, by_rmse = ([c for c in comparisons if c.metric == metric] for metric in ("mae", "rmse"))
    pairs = zip(by_mae, by_rmse, strict=True)
    split = [(mae, rmse) for mae, rmse in pairs if mae.difference * rmse.difference < 0 and (mae.better or rmse.better)]
    split.sort(key=lambda pair: sum(models[name].metrics["mae"].value or 0 for name in (pair[0].a, pair[0].b)))
    return [_flip(compared.data, mae, rmse) for mae, rmse in split[:MOST_FLIPS]]


def _flip(data: Predictions, mae: Comparison, rmse: Comparison) -> Flip:
    typical, steady = (mae.a, mae.b) if mae.difference < 0 else (mae.b, mae.a)
    squares = {f.name: (data.actual - f.centre) ** 2 for f in data.forecasts if f.name in (typical, steady)}
    excess = data.weight * (squares[typical] - squares[steady])
    order = np.argsort(-excess, kind="stable")
    rows = order[: int(np.argmax(np.cumsum(excess[order]) > excess.sum())) + 1]
    if data.full_data:  # a sample cannot tell which rows are the cause
        rows = rows[:0]
    within_noise = next((c.metric for c in (mae, rmse) if not c.better), None)
    examples = data.row_numbers[rows[:MOST_EXAMPLES]].tolist()
    return Flip(typical, steady, within_noise, mostly_zero(data.actual), len(rows), examples)


def rank(compared: ComparedRows, models: dict[str, Model], checks: Checks) -> tuple[list[Comparison], Ranking, str]:
    """The paired differences, what they add up to, and a sentence on that for the verdict."""
    settings, metrics, comparisons = compared.settings, compared.criteria.metrics, compare(compared)
    leaders, choice = find_leaders(comparisons, models, compared), choose(comparisons, models, compared, checks)
    flips = [privacy.redact_flip(flip, settings) for flip in find_flips(comparisons, models, compared)]
    conclusion = wording.conclusion(metrics, choice, comparisons, leaders)
    reasons = wording.reasons(metrics, choice, comparisons, leaders, models)
    ranking = Ranking(
        wording.summary(metrics, comparisons, leaders, settings.unit),
        [wording.disagreement(flip, len(models), choice.barred) for flip in flips],
        find_wins(compared, privacy.least_rows(settings)),
        [],
        leaders,
        choice.model,
        sentences(conclusion, reasons),
        reasons,
        compared.point_loss.name,
    )
    private = [name for name, metric in metrics.items() if metric.privacy != "shown" and settings.aggregate_only]
    return privacy.redact_comparisons(comparisons, models.values(), private), ranking, conclusion
