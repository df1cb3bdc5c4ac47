"""This review against the last, in sentences."""

import json
from collections import Counter
from typing import get_args

from regreport.schema.changes import Change, Changes, MetricChange, Trend
from regreport.schema.metrics import MetricDescription
from regreport.schema.results import Result
from regreport.wording import metric_values, words

_TRENDS: dict[Trend, str] = {
    "worse": "got worse",
    "mixed": "got better by one measure and worse by another",
    "better": "got better",
    "unclear": "showed no clear change",
}


def summary(changes: Changes, losses: dict[str, list[MetricChange]], now: Result) -> str:
    """Whether the model got worse; then anything that spoils the comparison, and a count of the findings.

    `losses` has, for each model, those that changed by more than noise, or all of them if none did.
    """
    since = f"the review of {changes.previous.date}"
    if not changes.trends:
        sentences = [f"No model can be set against {since}: they share none with a metric in common."]
    elif len(now.models) == 1:
        ((name, trend),) = changes.trends.items()
        sentences = [f"Since {since}, the model {_TRENDS[trend]}: {_evidence(trend, losses[name], now)}."]
    else:
        groups = {trend: [name for name in changes.trends if changes.trends[name] == trend] for trend in _TRENDS}
        parts = [f"{words.listing(names, 3)} {_TRENDS[trend]}" for trend, names in groups.items() if names]
        sentences = [f"Since {since}, {'; '.join(parts)}."]
    if unlike := [setting.name for setting in changes.settings if setting.alters_target]:
        sentences.append(f"That may not be like for like: the reviews differ in the setting {words.listing(unlike)}.")
    counts = Counter(finding.change for finding in changes.findings)
    if counts:
        tally = [f"{counts[change]:,} {change}" for change in get_args(Change) if counts[change]]
        sentences.append(f"Findings: {words.listing(tally)}.")
    return " ".join(sentences)


def _evidence(trend: Trend, losses: list[MetricChange], now: Result) -> str:
    if trend != "unclear":
        risen, fallen = [loss for loss in losses if loss.rose], [loss for loss in losses if loss.fell]
        return words.listing([_move(loss, "rose" if loss.rose else "fell", now) for loss in risen[:1] + fallen[:1]])
    first = losses[0]
    doubt = "which is within noise"
    if first.low is None:
        doubt = "with no interval to judge that by"
    elif first.rose or first.fell:
        doubt = f"which could be chance among {len(losses)} measures"
    return f"{_move(first, 'went', now)}, {doubt}"


def _move(change: MetricChange, verb: str, result: Result) -> str:
    metric, unit = result.describe(change.metric), result.provenance.settings.unit
    # Each is shown in enough digits to tell it from the other.
    before = metric_values.show(metric, change.before, unit, [change.now])
    now = metric_values.show(metric, change.now, unit, [change.before])
    return f"{metric.label} {verb} from {before} to {now}"


def difference(change: MetricChange, metric: MetricDescription, unit: str | None) -> tuple[str, str]:
    """The signed difference and its interval. A difference between percentages is in points."""

    def signed(value: float) -> str:
        text = metric_values.show(metric, value, unit)
        if metric.scale == "percent":
            text = f"{words.number(value)} points"
        return f"+{text}" if value > 0 else text

    if change.low is None or change.high is None:
        return signed(change.difference), ""
    return signed(change.difference), f"{signed(change.low)} to {signed(change.high)}"


def setting(value: object) -> str:
    if value in (None, [], {}):
        return "not set"
    return words.shorten(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 300)


def stability(changes: Changes) -> str:
    if not changes.psi:
        return "The earlier report kept too little to tell whether the population has shifted."
    if changes.shifted:
        return f"The population has shifted in {words.listing(changes.shifted)}."
    return f"No shift in the population is both large and clear, in {words.count(len(changes.psi), 'column')} compared."


def notes(before: Result, now: Result, former: dict[str, str]) -> list[str]:
    """What a reader must know to weigh the comparison."""
    old, new = before.provenance, now.provenance
    found = [
        f"{name} is set against {was}, the earlier review's only model." for name, was in former.items() if name != was
    ]
    if added := [name for name in now.models if name not in former]:
        found.append(f"Not in the earlier review: {words.listing(added)}.")
    if gone := [words.shorten(name, 80) for name in before.models if name not in former.values()]:
        found.append(f"Only in the earlier review: {words.listing(gone)}.")
    if old.values_sha256 == new.values_sha256:
        found.append("Both reviews scored the very same values, so this says nothing of how the model holds up.")
    if old.date > new.date:
        found.append("The report given as the earlier one is dated after this one.")
    if old.versions.get("regreport") != new.versions["regreport"]:
        found.append(
            "Another version of regreport made the earlier report, so a status may have changed with the method."
        )
    if before.abridged_to is not None:
        found.append("The earlier page was abridged. Its JSON, if one was kept, allows a fuller comparison.")
    return found
