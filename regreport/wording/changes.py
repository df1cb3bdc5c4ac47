"""This review against the last, in sentences."""

import json
import math

from regreport.schema.changes import Changes, MetricChange, Trend, TrendEvidence
from regreport.schema.metrics import MetricDescription
from regreport.schema.results import Result
from regreport.wording import metric_values, words

_TRENDS: dict[Trend, str] = {
    "worse": "got worse",
    "mixed": "got better in one way and worse in another",
    "better": "got better",
    "unclear": "showed no clear change in accuracy",
}
_SAME = 1e-4  # two values this near are not worth telling apart


def summary(changes: Changes, evidence: dict[str, TrendEvidence], now: Result) -> str:
    """Whether the model got worse; then what is newly wrong, and anything that spoils the comparison."""
    since, trends = f"the review of {changes.previous.date}", changes.trends
    if not trends:
        sentences = [f"No model can be set against {since}: they share none with a metric in common."]
    elif len(now.models) == 1:
        (found,) = evidence.values()
        sentences = [f"Since {since}, the model {_TRENDS[found.trend]}: {_evidence(found, now)}."]
    else:
        groups = {trend: [name for name in trends if trends[name] == trend] for trend in _TRENDS}
        parts = [f"{words.listing(names, 3)} {_TRENDS[trend]}" for trend, names in groups.items() if names]
        sentences = [f"Since {since}, {'; '.join(parts)}."]
    if any(finding.change == "reversed" for finding in changes.findings):
        sentences.append("A bias has changed sign.")
    # A problem that only follows from another is not counted again.
    counted = {(name, c.ref.kind, c.on) for name, model in now.models.items() for c in model.checks if c.is_finding}
    new = [f for f in changes.findings if f.is_new_problem and f.change in ("new", "continuing")]
    if count := sum((f.model, f.kind, f.on) in counted for f in new):
        sentences.append(f"{words.count(count, 'problem')} {'is' if count == 1 else 'are'} new.")
    if unlike := [setting.name for setting in changes.settings if setting.alters_target]:
        sentences.append(f"That may not be like for like: the reviews differ in the setting {words.listing(unlike)}.")
    return " ".join(sentences)


def _evidence(found: TrendEvidence, now: Result) -> str:
    first = found.cited[0]
    if found.trend != "unclear" or found.with_target:
        text = words.listing([_move(loss, "rose" if loss.rose else "fell", now) for loss in found.cited])
        if found.with_target:
            return f"{text}, {'though the actuals grew too' if first.rose else 'but the actuals shrank too'}"
        return text
    if math.isclose(first.before, first.now, rel_tol=_SAME):
        return _move(first, "", now)
    doubt = "which is within noise"
    if first.low is None:
        doubt = "with no interval to judge that by"
    elif first.rose or first.fell:
        doubt = f"which could be chance among {found.losses} measures"
    return f"{_move(first, 'went', now)}, {doubt}"


def _move(change: MetricChange, verb: str, result: Result) -> str:
    metric, unit = result.describe(change.metric), result.provenance.settings.unit
    if math.isclose(change.before, change.now, rel_tol=_SAME):
        return f"{metric.label} stayed at about {metric_values.show(metric, change.now, unit)}"
    # Each is shown in enough digits to tell it from the other.
    middle = [(change.before + change.now) / 2]
    before, now = (metric_values.show(metric, value, unit, middle) for value in (change.before, change.now))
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
    texts = [f"The population has shifted in {words.listing(changes.shifted)}."] if changes.shifted else []
    if changes.slightly_shifted:
        texts.append(f"There is a small but clear shift in {words.listing(changes.slightly_shifted)}.")
    return " ".join(texts) or f"No shift is clear in the {words.count(len(changes.psi), 'column')} compared."


def shift(changes: Changes, column: str) -> str:
    if column in changes.shifted:
        return "clear, and it matters"
    return "clear, but small" if column in changes.slightly_shifted else "could be chance"


def notes(before: Result, now: Result, former: dict[str, str]) -> list[str]:
    """What a reader must know to weigh the comparison."""
    old, new = before.provenance, now.provenance
    found = [f"{name} is set against the earlier review's {was}." for name, was in former.items() if name != was]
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
