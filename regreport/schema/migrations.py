"""Reading a stored result of any format so far. A migration adds to a report, and never changes what it said.

The rules and numbers here describe past releases, so they do not follow the present ones.
"""

import math
import re
from dataclasses import replace

import msgspec

from regreport.audit import register, track_record
from regreport.schema import results
from regreport.schema.changes import Bins
from regreport.schema.checks import Kind, Metric
from regreport.schema.defaults import with_defaults
from regreport.schema.register import Record
from regreport.schema.results import SCHEMA_VERSION, Band, Level, Model, Outcome, Result

# Format 1 left these out as soon as one of them was set.
THRESHOLDS_OF_FORMAT_1 = {
    "alpha": 0.025,
    "pattern_share": 0.02,
    "bias_share": 0.05,
    "spread_ratio": 1.5,
    "segment_gap": 0.25,
    "autocorrelation": 0.2,
    "outlier_share": 0.1,
    "overfit_ratio": 1.25,
    "coverage_gap": 0.05,
    "crossing_share": 0.01,
}
# Format 1 has a band's lower edge only in its label: "-$1,200 to under $40", "55 kg or more", or a lone value.
# A label that starts with "about" has a blurred edge, and does not match.
_LOWER_EDGE = re.compile(r"(-?)[^\d-]{0,3}(\d[\d,]*(?:\.\d+)?(?:e[+-]\d+)?)")
_LABEL_PRECISION = 1e-14  # labels have 15 digits, so an edge may have been rounded up past its own row
_POOLED_LEVEL = "(small levels, pooled)"


class UnreadableResultError(ValueError):
    """The text is no result that this release can read. The message says why."""


class _Format(msgspec.Struct):
    schema_version: int


def read_result(text: bytes | str) -> Result:
    """A stored result in the present format."""
    try:
        stored = msgspec.json.decode(text, type=_Format).schema_version
        if not 1 <= stored <= SCHEMA_VERSION:
            raise UnreadableResultError(f"it has format {stored}, and this regreport reads 1 to {SCHEMA_VERSION}")
        result = results.from_json(text)
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise UnreadableResultError(str(error)) from error
    if stored == 1:
        result = _from_format_1(result, msgspec.json.decode(text)["provenance"]["settings"].get("thresholds", {}))
    if stored <= 2:
        result = _from_format_2(result)
    complete: Result = with_defaults(result)
    return complete


def _from_format_2(result: Result) -> Result:
    """Its problems, responses and conditions start a register. Of the review before it, it kept the metrics' values."""
    records = []
    if changes := result.changes:
        previous, comparable = changes.previous, not changes.alters_target
        for name in dict.fromkeys(change.model for change in changes.metrics):
            metrics = {c.metric: Metric(c.before) for c in changes.metrics if c.model == name}
            kept = track_record.kept_metrics(metrics)
            records.append(Record(1, previous.date, name, previous.rows, None, kept, comparable))
    records += track_record.records_of(result, 2 if records else 1)
    return replace(register.with_register(result, None), schema_version=3, track_record=records)


def _from_format_1(result: Result, recorded_thresholds: dict[str, float]) -> Result:
    settings = result.provenance.settings
    omitted = {name: value for name, value in THRESHOLDS_OF_FORMAT_1.items() if name not in recorded_thresholds}
    settings = replace(settings, thresholds=replace(settings.thresholds, **omitted))
    models = {name: _model(name, model) for name, model in result.models.items()}
    ranking = result.ranking
    if ranking:
        ranking = replace(ranking, wins=[replace(win, scores=win.mae) for win in ranking.wins])
    return replace(
        result,
        schema_version=2,
        ranking=ranking,
        models=models,
        outcome=_worst({model.outcome for model in models.values()}),
        provenance=replace(result.provenance, settings=settings),
        population=_population(result),
    )


def _model(name: str, model: Model) -> Model:
    checks = [replace(check, ruled_out=check.status == "pass") for check in model.checks]
    return replace(model, checks=checks, outcome=_outcome(name, model))


def _outcome(name: str, model: Model) -> Outcome:
    """From the statuses as they were given: a funnel that format 1 called a problem stays one."""
    if model.tally.get("problem"):
        return "problems"
    statuses = {(check.kind, check.on): check.status for check in model.checks}
    needed: list[tuple[Kind, str | None]] = [("bias", None), ("slope", name), ("curvature", name)]
    # Quantiles alone were never set against a baseline, so they are never shown to be clear.
    shown = statuses.get(("baseline", None)) == "pass" and all(statuses.get(key) in ("pass", "minor") for key in needed)
    return "clear" if shown else "unproven"


def _worst(outcomes: set[Outcome]) -> Outcome:
    if "problems" in outcomes:
        return "problems"
    return "clear" if outcomes == {"clear"} else "unproven"


def _population(result: Result) -> dict[str, Bins]:
    """From the levels of segments, and the bands of the prediction and of those features that were drawn."""
    found = {}
    for model in result.models.values():
        for profile in model.profiles:
            # Bands leave the gross errors out.
            if profile.role != "time" and (bins := _ranges(profile.bands, result.rows.used - model.gross_rows)):
                found[profile.on] = bins
        found |= {name: _levels(levels, result.rows.used) for name, levels in model.segments.items()}
    return found


def _ranges(bands: list[Band], total: int) -> Bins | None:
    edges = []
    for band in bands[1:]:
        if not (match := _LOWER_EDGE.match(band.label)):
            return None
        edge = float(match[1] + match[2].replace(",", ""))
        edges.append(edge - _LABEL_PRECISION * abs(edge))
    return Bins(total, [band.rows for band in bands], edges) if edges and all(map(math.isfinite, edges)) else None


def _levels(levels: list[Level], total: int) -> Bins:
    """The 100 largest with at least 10 rows. An abridged page cut a long label short, ending it with an ellipsis."""
    named = [level for level in levels if level.label != _POOLED_LEVEL and not level.label.endswith("…")]
    kept = sorted((level for level in named if level.rows >= 10), key=lambda level: -level.rows)[:100]
    return Bins(total, [level.rows for level in kept], levels=[level.label for level in kept])
