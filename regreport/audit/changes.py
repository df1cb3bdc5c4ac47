"""This review against the last, from the earlier report alone."""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import get_args

from regreport.audit import lineage, metric_changes, population, privacy, register, track_record
from regreport.audit.lineage import Earlier
from regreport.compute.plan import private_metrics
from regreport.errors import InputError
from regreport.schema import results
from regreport.schema.changes import Change, Changes, FindingChange, MetricChange, Previous, SettingChange
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.predictions import Predictions
from regreport.schema.results import Model, Result
from regreport.settings.declared import Settings
from regreport.wording import changes as wording
from regreport.wording import words
from regreport.wording.context import leans_under

LARGE_PSI = 0.1  # where a shift customarily starts to matter
_TARGET_SETTINGS = ("actual", "unit", "weight", "log_target", "exposure", "trim", "tweedie_power")
# These describe the document, or are hashes of the data, and so differ in every review.
_NOT_COMPARED = (
    "date", "title", "purpose", "data_description", "author", "reviewer", "limitations", "responses", "opinion",
    "findings", "sections", "previous_models", "join", "history", "thresholds",
)  # fmt: skip


def with_changes(result: Result, data: Predictions, earlier: Earlier | None) -> Result:
    """Add what the next review will need and, given the last review, what has changed since."""
    if earlier is None and result.provenance.settings.previous_models:
        raise InputError("--previous-model names a model of the earlier report, so it needs --previous.")
    columns = population.columns_of(data, str(result.provenance.settings.actual))
    changes, before = (compare(earlier, result, columns), earlier.result) if earlier else (None, None)
    result = replace(result, population=population.describe(columns, len(data)), changes=changes)
    return track_record.with_track_record(register.with_register(result, before), before)


def compare(earlier: Earlier, now: Result, columns: population.Columns) -> Changes:
    before = earlier.result
    former = lineage.former_names(before, now)
    settings, made = now.provenance.settings, before.provenance
    redefined = lineage.redefined(before, now)
    metrics = [
        change
        for name, old in former.items()
        for change in _metric_changes(name, before.models[old], now.models[name])
        if change.metric not in redefined
    ]
    loosened = _loosened(before, now)
    findings = list(_finding_changes(before, now, former, loosened))
    findings.sort(key=lambda item: get_args(Change).index(item.change))
    judged = {
        name: metric_changes.TwoReviews(before, now, name, was).judge(metrics, findings) for name, was in former.items()
    }
    evidence = {name: found for name, found in judged.items() if found}
    # A model that is new has no earlier predictions, even if a retired one had its name.
    renamed = dict.fromkeys(now.models, "") | former | {str(settings.actual): str(made.settings.actual)}
    stability = _stability(before, columns, renamed)
    psi = {name: found.psi for name, found in sorted(stability.items(), key=lambda item: -item[1].psi)}
    beyond_chance = [name for name in psi if stability[name].p_value * len(psi) < metric_changes.ALPHA]
    version = words.shorten(made.versions.get("regreport", "unknown"), 40)
    changes = Changes(
        Previous(earlier.sha256, words.shorten(made.date, 10), before.rows.used, version, earlier.in_memory),
        "",
        {name: found.trend for name, found in evidence.items()},
        metrics,
        findings,
        psi,
        [name for name in beyond_chance if psi[name] >= LARGE_PSI],
        [name for name in columns if name not in psi],
        list(_setting_changes(made.settings, settings)),
        wording.notes(before, now, former),
        [name for name in beyond_chance if psi[name] < LARGE_PSI],
        loosened,
    )
    changes = privacy.redact_changes(changes, made.settings, settings, private_metrics(settings))
    return replace(changes, summary=wording.summary(changes, evidence, now))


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
        change = metric_changes.difference(old, new)
        yield MetricChange(name, key, old.value, new.value, new.value - old.value, change.low, change.high)


def _finding_changes(
    before: Result, now: Result, former: dict[str, str], loosened: list[str]
) -> Iterator[FindingChange]:
    """Of the models under review now. A retired model's findings stay in the register, under its own name."""
    for name, model in now.models.items():
        if name == now.provenance.settings.baseline:
            continue
        old_model = before.models[former[name]] if name in former else replace(model, checks=[], tally={})
        old_checks = {CheckRef(c.kind, name if c.on == former[name] else c.on): c for c in old_model.checks}
        new_checks = {check.ref: check for check in model.checks}
        for ref in new_checks | old_checks:
            old, new = old_checks.get(ref), new_checks.get(ref)
            if not any(check and check.stands_alone for check in (old, new)):
                continue
            change = "undecided" if old is None and _lacks_findings(old_model) else _change(old, new, loosened)
            if change == "continuing" and _sign_of(old_checks[ref], old_model) * _sign_of(new_checks[ref], model) < 0:
                change = "reversed"
            latest = new if new and new.shows_a_fault else old
            title = words.shorten(latest.title, 300) if latest and latest.title else None
            statuses = old.status if old else None, new.status if new else None
            yield FindingChange(name, ref.kind, ref.on, change, *statuses, title)


def _sign_of(check: Check, model: Model) -> float:
    """A number with the sign of a bias, and 0 for any other check. Format 1 has that sign only in the metric."""
    if check.kind != "bias":
        return 0
    if check.places:
        return 1 if leans_under(check.places[0]) else -1
    return model.metrics.get("bias", Metric(0)).value or 0


def _lacks_findings(model: Model) -> bool:
    """Whether an abridged page left some of them out."""
    counted = model.tally.get("problem", 0) + model.tally.get("caution", 0)
    return sum(check.shows_a_fault for check in model.checks) < counted


def _loosened(before: Result, now: Result) -> list[str]:
    """The kinds of check whose stated threshold differs, if any is looser than it was; under another loss, all."""
    if lineage.loss_of(before) != lineage.loss_of(now):
        return [method.kind for method in now.methods]
    old, new = (asdict(result.provenance.settings.thresholds) for result in (before, now))
    if not any(new[name] < old[name] if name.endswith("_low") else new[name] > old[name] for name in new):
        return []
    stated = {method.kind: method.large_from for method in before.methods}
    return [method.kind for method in now.methods if stated.get(method.kind) != method.large_from]


def _change(old: Check | None, new: Check | None, loosened: list[str]) -> Change:
    if new and new.shows_a_fault:
        return "continuing" if old and old.shows_a_fault else "new"
    # Under a looser threshold, the very same fault could be ruled out.
    if new and new.ruled_out and new.kind not in loosened:
        return "resolved"
    return "undecided"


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
