"""This review against the last, from the earlier report alone."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from statistics import NormalDist
from typing import get_args

from regreport.audit import population, privacy
from regreport.compute.plan import private_metrics
from regreport.schema import results
from regreport.schema.changes import Change, Changes, FindingChange, MetricChange, Previous, SettingChange, Trend
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.predictions import Predictions
from regreport.schema.results import Model, Result
from regreport.settings.declared import Settings
from regreport.wording import changes as wording
from regreport.wording import words

LARGE_PSI = 0.1  # where a shift customarily starts to matter
_ALPHA = 0.05  # the chance of calling a model changed, or any column shifted, when nothing is
_FIRED = ("problem", "caution")
# The losses that say whether a model got worse. The scale-free ones stay sharp where series differ much in size.
_LOSSES = ("mae", "rmse", "wape", "mase", "wis", "interval_score_")
_TARGET_SETTINGS = ("actual", "unit", "weight", "log_target", "exposure", "trim", "tweedie_power")
# These describe the document, or are hashes of the data, and so differ in every review.
_NOT_COMPARED = (
    "date", "title", "purpose", "data_description", "author", "reviewer", "limitations", "responses", "opinion",
    "join", "history", "thresholds",
)  # fmt: skip


@dataclass(frozen=True)
class Earlier:
    """An earlier report's result, and the hash of its file."""

    result: Result
    sha256: str


def with_changes(result: Result, data: Predictions, earlier: Earlier | None) -> Result:
    """Add what the next review will need and, given the last review, what has changed since."""
    columns = population.columns_of(data, str(result.provenance.settings.actual))
    changes = compare(earlier, result, columns) if earlier else None
    return replace(result, population=population.describe(columns, len(data)), changes=changes)


def compare(earlier: Earlier, now: Result, columns: population.Columns) -> Changes:
    before = earlier.result
    former = _former_names(before, now)
    settings, made = now.provenance.settings, before.provenance
    metrics = [
        change for name, old in former.items() for change in _metric_changes(name, before.models[old], now.models[name])
    ]
    findings = sorted(_finding_changes(before, now, former), key=lambda item: get_args(Change).index(item.change))
    stability = _stability(before, columns, former | {str(settings.actual): str(made.settings.actual)})
    psi = {name: found.psi for name, found in sorted(stability.items(), key=lambda item: -item[1].psi)}
    losses = {name: moves for name in former if (moves := _losses(name, metrics, now.loss))}
    clear = {name: _beyond_noise(moves) for name, moves in losses.items()}
    version = words.shorten(made.versions.get("regreport", "unknown"), 40)
    changes = Changes(
        Previous(earlier.sha256, words.shorten(made.date, 10), before.rows.used, version),
        "",
        {name: _trend(moves) for name, moves in clear.items()},
        metrics,
        findings,
        psi,
        [name for name in psi if psi[name] >= LARGE_PSI and stability[name].p_value * len(psi) < _ALPHA],
        [name for name in columns if name not in psi],
        list(_setting_changes(made.settings, settings)),
        wording.notes(before, now, former),
    )
    changes = privacy.redact_changes(changes, made.settings, settings, private_metrics(settings))
    cited = {name: clear[name] or losses[name] for name in losses}
    return replace(changes, summary=wording.summary(changes, cited, now))


def _former_names(before: Result, now: Result) -> dict[str, str]:
    """Each model's name in the earlier review. Where each review has one model, it may have been renamed."""
    if len(before.models) == len(now.models) == 1:
        return dict(zip(now.models, before.models, strict=True))
    return {name: name for name in now.models if name in before.models}


def _metric_changes(name: str, before: Model, now: Model) -> Iterator[MetricChange]:
    for key, new in now.metrics.items():
        old = before.metrics.get(key, Metric(None))
        if old.value is None or new.value is None or not math.isfinite(new.value - old.value):
            continue
        if key == "scaled_mae":
            continue  # each review estimates a scale of its own
        if key.endswith("wis") and [q.level for q in before.quantiles] != [q.level for q in now.quantiles]:
            continue  # a mean over other levels is another score
        if key == "skill" and ("RMSE" in (old.note or "")) != ("RMSE" in (new.note or "")):
            continue  # so is a skill on another loss
        change = difference(old, new)
        yield MetricChange(name, key, old.value, new.value, new.value - old.value, change.low, change.high)


def difference(old: Metric, new: Metric) -> Metric:
    """New minus old, for independent samples. The interval keeps the skew of each (MOVER: Zou and Donner, 2008).

    >>> difference(Metric(10, 9, 13), Metric(20, 16, 20))
    Metric(value=10, low=5.0, high=11.0, note=None)
    """
    if old.value is None or new.value is None:
        return Metric(None)
    value = new.value - old.value
    if old.low is None or old.high is None or new.low is None or new.high is None:
        return Metric(value)
    low = value - math.hypot(new.value - new.low, old.high - old.value)
    high = value + math.hypot(new.high - new.value, old.value - old.low)
    return Metric(value, low, high) if math.isfinite(high - low) else Metric(value)


def _losses(model: str, metrics: list[MetricChange], deciding: str | None) -> list[MetricChange]:
    """The field's loss, if both reviews have it, and else the usual ones."""
    own = [change for change in metrics if change.model == model]
    decided = [change for change in own if change.metric == deciding]
    return decided or [change for change in own if change.metric.startswith(_LOSSES)]


def _beyond_noise(losses: list[MetricChange]) -> list[MetricChange]:
    """Those whose interval is clear of 0 once it is widened for looking at several (Bonferroni)."""
    quantile = NormalDist().inv_cdf
    widening = quantile(_ALPHA / 2 / len(losses)) / quantile(_ALPHA / 2)
    clear = []
    for loss in losses:
        end_toward_zero = loss.low if loss.difference > 0 else loss.high
        if end_toward_zero is not None and abs(loss.difference) > widening * abs(loss.difference - end_toward_zero):
            clear.append(loss)
    return clear


def _trend(clear: list[MetricChange]) -> Trend:
    rose, fell = any(change.rose for change in clear), any(change.fell for change in clear)
    if rose and fell:
        return "mixed"
    if rose:
        return "worse"
    return "better" if fell else "unclear"


def _finding_changes(before: Result, now: Result, former: dict[str, str]) -> Iterator[FindingChange]:
    loosened = _loosened(before, now)
    for name, model in now.models.items():
        old_model = before.models[former[name]] if name in former else None
        old_checks = {
            CheckRef(check.kind, name if check.on == former[name] else check.on): check
            for check in (old_model.checks if old_model else [])
        }
        new_checks = {check.ref: check for check in model.checks}
        for ref in new_checks | old_checks:
            old, new = old_checks.get(ref), new_checks.get(ref)
            if _stands_alone(old) or _stands_alone(new):
                change = _change(old, new, loosened)
                if old is None and old_model and _lacks_findings(old_model):
                    change = "undecided"
                yield _described(name, ref, change, old, new)
    for name, model in before.models.items():
        if name not in former.values():
            gone = filter(_stands_alone, model.checks)
            yield from (_described(name, check.ref, "undecided", check, None) for check in gone)


def _stands_alone(check: Check | None) -> bool:
    return check is not None and (check.is_finding or check.is_caution)


def _lacks_findings(model: Model) -> bool:
    """Whether an abridged page left some of them out."""
    return sum(check.status in _FIRED for check in model.checks) < sum(model.tally.get(status, 0) for status in _FIRED)


def _loosened(before: Result, now: Result) -> set[str]:
    """The kinds of check whose stated threshold differs, if any threshold is looser than it was."""
    old, new = (asdict(result.provenance.settings.thresholds) for result in (before, now))
    if not any(new[name] < old[name] if name.endswith("_low") else new[name] > old[name] for name in new):
        return set()
    stated = {method.kind: method.large_from for method in before.methods}
    return {method.kind for method in now.methods if stated.get(method.kind) != method.large_from}


def _change(old: Check | None, new: Check | None, loosened: set[str]) -> Change:
    if new and new.status in _FIRED:
        return "continuing" if old and old.status in _FIRED else "new"
    # Under a looser threshold, the very same fault could be ruled out.
    if new and new.ruled_out and new.kind not in loosened:
        return "resolved"
    return "undecided"


def _described(model: str, ref: CheckRef, change: Change, old: Check | None, new: Check | None) -> FindingChange:
    fired = new if new and new.status in _FIRED else old
    title = words.shorten(fired.title, 300) if fired and fired.title else None
    return FindingChange(
        model, ref.kind, ref.on, change, old.status if old else None, new.status if new else None, title
    )


def _stability(before: Result, columns: population.Columns, former: dict[str, str]) -> dict[str, population.Stability]:
    found = {}
    for name, column in columns.items():
        bins = before.population.get(former.get(name, name))
        if bins and (stability := population.stability(bins, column)):
            found[name] = stability
    return found


def _setting_changes(before: Settings, now: Settings) -> Iterator[SettingChange]:
    old, new = (results.to_dict(s) | asdict(s.thresholds) | {"tweedie_power": s.power} for s in (before, now))
    for name, value in new.items():
        if name not in _NOT_COMPARED and old[name] != value:
            yield SettingChange(name, old[name], value, name in _TARGET_SETTINGS)
