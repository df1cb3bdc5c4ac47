"""Sentences on a back-test as a whole."""

from dataclasses import replace

from regreport.checks.mean.segments import LevelsOff
from regreport.schema.backtest import BacktestSummary, SeriesStanding
from regreport.schema.findings import Finding
from regreport.schema.metrics import MetricDescription
from regreport.schema.predictions import HORIZON
from regreport.schema.results import Level, Result
from regreport.settings.declared import Settings
from regreport.wording import words
from regreport.wording.context import Context, Message
from regreport.wording.metric_values import in_a_sentence, show
from regreport.wording.naive import naive_meaning, naive_name

MOST_NAMED = 3


def on_design(summary: BacktestSummary) -> str:
    """What was forecast, from when and how far ahead."""
    text = f"{summary.series:,} series"
    if summary.cutoffs:
        text += f", forecast from {words.count(summary.cutoffs, 'cutoff')}"
    if not summary.horizons:
        return f"{text}; how far ahead is not given."
    nearest, farthest = summary.horizons[0], summary.horizons[-1]
    steps = words.count(farthest, "step")
    return f"{text}, {steps} ahead." if nearest == farthest else f"{text}, {nearest:,} to {steps} ahead."


def on_baseline(result: Result) -> str:
    settings = result.provenance.settings
    if settings.baseline:
        return f"{settings.baseline}. Its own findings are left out of the outcome and of this summary."
    text = f"{naive_name(settings).capitalize()}: {naive_meaning(settings)}."
    loss = in_a_sentence(result.metrics[result.loss]) if result.loss else None
    if loss and result.backtest and not result.backtest.horizons:
        return f"A constant, on {loss}. Skill is against {text[0].lower()}{text[1:]}"
    if result.loss not in (None, "rmse"):
        text += f" If it cannot be scored on {loss}, the check takes a constant."
    checks = [check for model in result.models.values() for check in model.checks if check.kind == "baseline"]
    if checks and all(check.status == "skipped" for check in checks):
        text += f" No model could be set against it. {checks[0].summary}"
    return text


def of_one_series(measure: MetricDescription) -> str:
    """The name of one series' score, for a sentence."""
    return in_a_sentence(measure).removeprefix("mean ")


def far_off(standing: SeriesStanding, measure: MetricDescription, settings: Settings) -> str | None:
    """The series whose scores stand apart from the others'."""
    if not standing.far_off:
        return None
    label = of_one_series(measure)
    text = (
        f"{standing.far_off:,} series {'has' if standing.far_off == 1 else 'have'} a far higher {label} than the others"
    )
    named = [score for score in standing.worst if score.far_off][:MOST_NAMED]
    if not named:
        return f"{text}."
    scores = [f"{words.quoted(score.label)} ({show(measure, score.score, settings.unit)})" for score in named]
    above_all = ", above all" if standing.far_off > len(named) else ":"
    median = show(measure, standing.median, settings.unit)
    return f"{text}{above_all} {words.listing(scores)}, against {median} for the median series."


def growth(name: str | None, levels: dict[int, Level], key: str, result: Result) -> str | None:
    """One model's error at the nearest horizon and at the farthest."""
    measure, settings = result.metrics[key], result.provenance.settings
    if len(levels) < 2:
        return None
    nearest, farthest = min(levels), max(levels)
    first, last = (show(measure, levels[steps].metrics[key].value, settings.unit) for steps in (nearest, farthest))
    label = in_a_sentence(measure)
    subject = f"{label} of {name}" if name else label
    return f"The {subject} is {first} at {words.count(nearest, 'step')} ahead, and {last} at {farthest:,}."


def on_overlap(cutoffs: int | None) -> str:
    text = (
        "Forecasts of several steps have errors that overlap and a spread that grows with the horizon. The checks "
        "take neither for a fault, and seek autocorrelation only where windows do not overlap."
    )
    if cutoffs == 1:
        text += " With one cutoff, a horizon cannot be told from its date, and all findings are about this one period."
    return text


def on_cutoffs(cutoffs: int, *, allowed_for: bool) -> str:
    if allowed_for:
        return (
            "The intervals of metrics and comparisons allow for errors that are shared by the forecasts of one cutoff, "
            "or of neighbouring ones. Findings allow for time in their own way, so a mean there can have another."
        )
    return (
        f"With only {words.count(cutoffs, 'cutoff')}, the intervals of metrics and comparisons take this period as "
        "given. They do not allow for how another might differ."
    )


def segment(message: Message, finding: Finding, context: Context) -> Message:
    """The usual message of the check `segment`, with other advice where the levels are series or horizons."""
    settings = context.settings
    if not isinstance(finding.detail, LevelsOff) or finding.detail.too_small or finding.role == "gaps":
        return message
    if finding.on == settings.series_name:
        return replace(message, advice="Look in these series for a level that the model missed, a break or bad data.")
    if finding.on == HORIZON and (settings.cutoff or settings.horizon):
        return replace(message, advice="Look for a missing trend or season, or correct each horizon separately.")
    return message
