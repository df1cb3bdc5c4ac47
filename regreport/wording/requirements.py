"""The evidence for a requirement."""

from dataclasses import replace

from regreport.metrics.definition import MetricDefinition
from regreport.schema.changes import MetricChange
from regreport.schema.checks import ROUNDED, Check, Metric
from regreport.schema.metrics import MetricDescription
from regreport.schema.results import Comparison, Level
from regreport.wording import changes, words
from regreport.wording.context import sentences
from regreport.wording.metric_values import in_a_sentence, show

MOST_CITED = 3
NO_BETTER = "No problem was found, but the model is not shown to beat its baseline."
OTHER_LEVELS = "The two models have different quantile levels, so their WIS cannot be compared."
NO_PREVIOUS = "This rule needs the last review, as --previous."
NO_PSI = "The earlier report lacks this model, or kept too little of its predictions."
_BOUNDS = {"value": "{}", "low": "The lower 95% bound of {}", "high": "The upper 95% bound of {}"}


def unscored(share: float, of: str) -> str:
    what = "of the rows with an actual" if of == "rows" else "of the weight is in rows that"
    return f"{words.percent(share)} {what} could not be scored; the rest prove too little."


def unscaled(share: float) -> str:
    return f"{words.percent(share)} of the series have no scale or no naive forecast; the rest prove too little."


def unavailable(definition: MetricDefinition, metric: Metric | None) -> str:
    if metric is None:
        return f"{definition.label} was not computed; it needs {definition.requires}."
    if metric.value is None:
        return f"{definition.label}: {metric.note}"
    return f"{definition.label} has no interval here."


def too_near(definition: MetricDefinition) -> str:
    return f"{definition.label} is too near the limit to tell. {ROUNDED}"


def too_near_for_a_sample(definition: MetricDefinition) -> str:
    return f"{definition.label} comes from the sampled rows, and is too near the limit to tell for all rows."


def value_is(definition: MetricDescription, bound: str, value: float, limits: list[float], unit: str | None) -> str:
    return f"{_BOUNDS[bound].format(definition.label)} is {show(definition, value, unit, limits)}."


def in_levels(segment: str, cited: list[tuple[Level, str]], judged: int) -> str:
    """`cited` has the worst first."""
    details = [
        f"{words.quoted(level.label)} ({words.count(level.rows, 'row')}): {text}" for level, text in cited[:MOST_CITED]
    ]
    worst = "The worst:" if len(cited) > MOST_CITED else None
    return sentences(f"In {len(cited):,} of {words.count(judged, 'level')} of {segment}.", worst, *details)


def lost_levels(segment: str, count: int, names: list[str]) -> str:
    listed = f": {words.listing([words.quoted(name) for name in names], MOST_CITED)}" if names else ""
    return f"Too many rows could not be scored in {words.count(count, 'level')} of {segment}{listed}."


def pooled_levels(segment: str) -> str:
    return (
        f"Small levels of {segment} were pooled for --aggregate-only, and cannot be judged one by one. "
        'To leave them out, end the rule as in "with at least 20 rows".'
    )


def no_level(segment: str, least: int) -> str:
    return f"No level of {segment} has {words.count(least, 'row')}."


def in_every_level(segment: str, judged: int, levels: int, least: int) -> str:
    if judged == levels:
        return f"Met in every level of {segment} ({levels:,})."
    return f"Met in every level of {segment} that has at least {words.count(least, 'row')} ({judged:,} of {levels:,})."


def against(
    definition: MetricDefinition,
    found: Comparison,
    own: float,
    other: float,
    margin: float,
    unit: str | None,
    *,
    met: bool,
) -> str:
    own_text, other_text, gap, low, high = (
        show(definition, value, unit) for value in (own, other, found.difference, found.low, found.high)
    )
    side = "below" if definition.better == "lower" else "above"
    beyond = f"Beyond the margin of {words.level(margin)}, the" if margin else "The"
    return (
        f"{definition.label} is {own_text}, against {other_text} for {found.b}. {beyond} paired difference "
        f"is {gap} (95% interval {low} to {high}), which is {'' if met else 'not '}shown to be {side} 0."
    )


def not_comparable(definition: MetricDescription) -> str:
    return f"The last review has no {in_a_sentence(definition)} of this model with an interval, on the same target."


def since_last(
    definition: MetricDescription, change: MetricChange, gap: Metric, margin: float, unit: str | None, *, met: bool
) -> str:
    now, before = (show(definition, value, unit) for value in (change.now, change.before))
    _, interval = changes.difference(replace(change, low=gap.low, high=gap.high), definition, unit)
    claim = f"at most {words.level(margin)} worse" if margin else "better"
    beyond = " beyond that margin" if margin else ""
    return (
        f"{definition.label} is {now}, against {before} in the last review. It is {'' if met else 'not '}shown to be "
        f"{claim}: the change{beyond} has a 95% interval "
        f"of {interval}."
    )


def faults(checks: list[Check]) -> str:
    more = f"And {len(checks) - MOST_CITED:,} more." if len(checks) > MOST_CITED else None
    return sentences(*(f"{check.title}." for check in checks[:MOST_CITED]), more)


def never_ran(kind: str) -> str:
    return f"No {kind} check ran, because the columns that it needs were not given."


def no_fault(checks: list[Check], *, ruled_out: bool) -> str:
    ran = [check for check in checks if check.status != "skipped"]
    if len(ran) == 1 and not ruled_out:
        return ran[0].summary
    text = f"No problem in {words.count(len(ran), 'check')}"
    cautions = sum(check.is_caution for check in ran)
    text += f", and {words.count(cautions, 'caution')}." if cautions else "."
    if unsure := sum(check.status == "inconclusive" for check in ran):
        text += f" There is too little data for {unsure:,} of them to rule one out."
    return sentences(text, *(f"{check.title}." for check in checks if check.kind == "unexamined" and check.is_caution))
