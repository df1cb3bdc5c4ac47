"""Sentences on how the models compare."""

from collections.abc import Mapping

from regreport.metrics.definition import MetricDefinition
from regreport.schema.checks import CheckRef
from regreport.schema.conclusions import Choice, Flip
from regreport.schema.results import Comparison, Model
from regreport.wording import words
from regreport.wording.context import row_numbers, sentences
from regreport.wording.metric_values import in_a_sentence
from regreport.wording.verdict import clause

Descriptions = Mapping[str, MetricDefinition]
_INCOMPARABLE = "The models cannot be compared: they share no point prediction, quantile levels or interval level."


def _labels(described: Descriptions, metrics: list[str], conjunction: str = "and") -> str:
    return words.listing([in_a_sentence(described[metric]) for metric in metrics], conjunction=conjunction)


def conclusion(described: Descriptions, choice: Choice, comparisons: list[Comparison], leaders: dict[str, str]) -> str:
    """One sentence without scores, for the verdict."""
    if not comparisons:
        return _INCOMPARABLE
    if choice.baseline:
        return _against_the_baseline(described, choice)
    if choice.model:
        return (
            f"Of these models, {choice.model} is the one to choose, for its lower {_labels(described, choice.metrics)}."
        )
    decided = [c for c in comparisons if c.better and c.metric in choice.metrics]
    if not decided:
        return _no_difference(described, choice.metrics)
    best = {leaders[c.metric] for c in decided}
    if best <= choice.barred.keys():
        score, have = ("scores", "has a grave fault") if len(best) == 1 else ("score", "have grave faults")
        return f"No model can be recommended: {words.listing(sorted(best))} {score} lowest, but {have}."
    if len(best) > 1:
        leads = dict.fromkeys(f"{leaders[c.metric]} on {_labels(described, [c.metric])}" for c in decided)
        return f"The choice depends on the metric: the lead goes to {words.listing(list(leads))}."
    return f"No model is shown to beat all the others, though {best.pop()} has the lowest scores."


def _no_difference(described: Descriptions, metrics: list[str]) -> str:
    labels = _labels(described, metrics, "or")
    return f"No model is shown to be better than another: no difference in {labels} is more than noise."


def _against_the_baseline(described: Descriptions, choice: Choice) -> str:
    baseline, several = f"the baseline, {choice.baseline}", len(choice.reviewed) > 1
    if choice.model == choice.baseline:
        return f"No model beats {baseline}, which is the one to choose."
    if choice.model:
        others = f", and the other models on {_labels(described, choice.metrics)}" if several else ""
        return f"Of these models, {choice.model} is the one to choose: it beats {baseline}{others}."
    if not choice.ahead:
        return f"{'No model is' if several else f'{choice.reviewed[0]} is not'} shown to beat {baseline}."
    beat, have = ("beats", "has") if len(choice.ahead) == 1 else ("beat", "have")
    text = f"{words.listing(choice.ahead, 3)} {beat} {baseline}"
    if choice.barred.keys() >= set(choice.ahead):
        return f"{text}, but {have} a grave fault."
    return f"{text}, but no model is shown to beat all the others on {_labels(described, choice.metrics, 'or')}."


def reasons(
    described: Descriptions,
    choice: Choice,
    comparisons: list[Comparison],
    leaders: dict[str, str],
    models: dict[str, Model],
) -> str:
    """What the advice adds to the verdict."""
    parts: list[str | None] = []
    if choice.model:
        parts.append(_margin(described, choice, choice.model, models))
        if findings := [check for check in models[choice.model].checks if check.is_finding]:
            parts.append(f"But {choice.model} still has {words.count(len(findings), 'problem')}.")
    parts.append(_on_spreads(described, choice, comparisons))
    for name, fault in choice.barred.items():
        if led := [metric for metric, leader in leaders.items() if leader == name]:
            check = next(check for check in models[name].checks if check.ref == fault)
            parts.append(f"Though lowest on {_labels(described, led)}, {name} is not recommended: {clause(check)}.")
    return sentences(*parts)


def _on_spreads(described: Descriptions, choice: Choice, comparisons: list[Comparison]) -> str | None:
    """A clear gap in quantiles or intervals that the verdict passes over, since another loss decided it."""
    subject = choice.model or choice.baseline
    for c in comparisons:
        is_passed_over = c.better not in (None, choice.model, *choice.barred)
        if is_passed_over and described[c.metric].needs != "point" and subject in (c.a, c.b):
            return f"On {_labels(described, [c.metric])}, {c.better} is better than {c.b if c.better == c.a else c.a}."
    return None


def _margin(described: Descriptions, choice: Choice, chosen: str, models: dict[str, Model]) -> str | None:
    metric = choice.metrics[0]
    scores = {name: m.metrics[metric].value or 0 for name, m in models.items() if metric in m.metrics}
    own = scores.pop(chosen)
    rivals = {name: score for name, score in scores.items() if name not in choice.barred} or scores
    rival = min(rivals, key=rivals.__getitem__)
    if rivals[rival] <= own or own < 0:  # a gap between scores below 0 is no share of either
        return None
    which = rival if len(rivals) == 1 else f"the next best, {rival}"
    gap = words.percent(1 - own / rivals[rival])
    return f"The {_labels(described, [metric])} of {chosen} is {gap} below that of {which}."


def summary(described: Descriptions, comparisons: list[Comparison], leaders: dict[str, str], unit: str | None) -> str:
    """One sentence for each metric, or one for all where no difference is more than noise."""
    if not any(c.better for c in comparisons):
        return _no_difference(described, list(leaders)) if comparisons else _INCOMPARABLE
    interval = "95% interval" if len(comparisons) == 1 else "corrected 95% interval"
    return " ".join(
        _on_metric(described, [c for c in comparisons if c.metric == m], leader, unit, interval)
        for m, leader in leaders.items()
    )


def _on_metric(
    described: Descriptions, comparisons: list[Comparison], leader: str, unit: str | None, interval: str
) -> str:
    metric = comparisons[0].metric
    opening = f"On {_labels(described, [metric])}, {leader}"
    unit = {"target": unit, "percent": "%"}.get(described[metric].scale)
    rivals = {c.b if c.a == leader else c.a: c for c in comparisons if leader in (c.a, c.b)}
    beaten = [name for name, c in rivals.items() if c.better]
    tied = [name for name, c in rivals.items() if not c.better]
    if not any(c.difference for c in comparisons):
        return f"On {_labels(described, [metric])}, the scores are the same."
    if not beaten:
        return f"{opening} scores lowest, but its lead over {words.listing(tied)} is within noise."
    if tied:
        return f"{opening} is better than {words.listing(beaten)}, but cannot be told from {words.listing(tied)}."
    name, closest = min(rivals.items(), key=lambda rival: abs(rival[1].difference))
    low, high = words.distances(closest.low, closest.high, unit)
    whom = name if len(rivals) == 1 else f"the next best, {name},"
    gap = words.amount(abs(closest.difference), unit)
    return f"{opening} is better than {whom} by {gap} ({interval} {low} to {high})."


def disagreement(flip: Flip, models: int, barred: dict[str, CheckRef]) -> str:
    which = " on one pair of models" if models > 2 else ""
    parts = [f"MAE and RMSE disagree{which}: MAE prefers {flip.typical} and RMSE prefers {flip.steady}."]
    if flip.within_noise:
        parts.append(f"The gap in {flip.within_noise.upper()} is within noise.")
    if flip.mostly_zero:
        return sentences(*parts, "Most actuals are 0, where MAE rewards predicting too low, so trust RMSE.")
    if flip.typical in barred and barred[flip.typical].kind == "bias":
        return sentences(*parts, f"MAE favours a median, and hides the bias of {flip.typical}, so trust RMSE.")
    if flip.rows:
        parts += [
            f"The cause is {words.count(flip.rows, 'row')} where {flip.typical} misses by more; "
            "otherwise it would lead on RMSE too.",
            row_numbers(flip.examples, flip.rows),
        ]
    if flip.typical in barred and flip.steady not in barred:
        parts.append(f"Until the fault of {flip.typical} is explained, trust RMSE and prefer {flip.steady}.")
    elif flip.steady not in barred:
        parts.append(
            f"If cost grows in step with the error, trust MAE and prefer {flip.typical}; "
            f"if one large miss costs far more than several small ones, trust RMSE and prefer {flip.steady}."
        )
    return sentences(*parts)
