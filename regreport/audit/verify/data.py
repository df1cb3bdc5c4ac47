"""Checking a report against its data."""

import os
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from regreport.audit.lineage import Earlier
from regreport.audit.stored import open_earlier, open_report, result_sha256
from regreport.audit.verify import differences, functions
from regreport.audit.verify.verification import Verification
from regreport.audit.verify.versions import Made
from regreport.compute import pipeline
from regreport.errors import AmbiguousInputError, InputError
from regreport.metrics.cautions import mostly_zero
from regreport.read.companions import check_given
from regreport.read.formats.files import stored_sha256
from regreport.read.load import load
from regreport.read.loaded import Loaded
from regreport.read.source import IN_MEMORY
from regreport.render.abridge import abridge
from regreport.schema import results
from regreport.schema.results import Result
from regreport.settings.declared import Settings
from regreport.settings.review import Review
from regreport.wording import words
from regreport.wording.requirements import NO_PREVIOUS


def check_previous(result: Result, path: Path | None, found: Verification) -> Earlier | None:
    """The earlier report, if it is the one that this report was set against."""
    if result.changes is None:
        if path:
            raise InputError("The report was made without --previous. Do the same.")
        return None
    if path is None:
        found.unchecked.append("The comparison with the last review, and what was carried over. Give it as --previous.")
        return None
    earlier, recorded = open_earlier(path), result.changes.previous.sha256
    if result.changes.previous.in_memory:
        if earlier.result.abridged_to:
            found.unchecked.append("The comparison with the last review, whose page is abridged. Give its JSON.")
            return None
        earlier = Earlier(earlier.result, result_sha256(open_report(path).text or ""), in_memory=True)
    if earlier.sha256 != recorded:
        found.differs.append(
            f"The earlier report: its SHA-256 is {earlier.sha256}, but this one records {words.shorten(recorded, 64)}."
        )
        return None
    found.agrees.append("The earlier report has the recorded hash.")
    return earlier


def recompute(
    result: Result,
    data: Any,
    join: object,
    history: object,
    earlier: Earlier | None,
    made: Made,
    found: Verification,
) -> tuple[Loaded, Result] | None:
    """The data as the report's settings read it, and the result that it gives."""
    recorded = result.provenance
    if made.unknown_settings:
        unknown = words.shorten(words.listing(made.unknown_settings), 200)
        made.note_unchecked(found, f"The data and every number, because this version has no setting {unknown}.")
        return None
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    check_given(recorded.settings, join, history)
    try:
        options = {"join": join, "history": history, "metrics": functions.stand_ins(result)}
        loaded = load(data, options, Review({}), recorded=result)
        again = _compute(loaded, result, earlier)
    except InputError as error:
        if path and str(path) != "-" and not path.exists():
            raise
        has_hash = path is not None and _has_hash(path, recorded.data_sha256)
        # A frame has no hash but that of its values, which cannot be taken now.
        may_be_its_frame = recorded.file is None and isinstance(error, AmbiguousInputError)
        if not made.identical and (has_hash or may_be_its_frame):
            found.agrees += ["The data has the recorded file hash."] if has_hash else []
            made.note_unchecked(found, f"Every number, because this version refuses the data. {error}")
        else:
            found.differs.append(f"The data cannot be evaluated with the report's settings. {error}")
        return None
    if _is_read_otherwise(loaded, result, again, made, found):
        return None
    return loaded, _with_record_of(result, again)


def _compute(loaded: Loaded, result: Result, earlier: Earlier | None) -> Result:
    """Without the earlier report, what rests on it is taken as recorded. `check_previous` has said so."""
    if earlier or result.changes is None:
        return pipeline.compute(loaded, earlier=earlier)
    alone = pipeline.compute(replace(loaded, settings=replace(loaded.settings, findings=[], previous_models={})))
    rules = [
        recorded if own.detail == NO_PREVIOUS and recorded and recorded.rule == own.rule else own
        for own, recorded in zip_longest(alone.requirements, result.requirements)
        if own
    ]
    latest = max((record.review for record in result.track_record), default=0)
    records = [record for record in result.track_record if record.review < latest]
    return replace(
        alone,
        changes=result.changes,
        requirements=rules,
        register=result.register,
        last_ids=result.last_ids,
        track_record=records + [replace(record, review=latest) for record in alone.track_record],
        provenance=replace(alone.provenance, settings=loaded.settings),
    )


def _has_hash(path: Path, sha256: str) -> bool:
    try:
        return stored_sha256(path) == sha256
    except OSError:
        return False


def _is_read_otherwise(loaded: Loaded, result: Result, again: Result, made: Made, found: Verification) -> bool:
    """Check the hashes. True if this version takes other rows or values from data that may well be the report's."""
    recorded = result.provenance
    # A report on a frame has no file to match, and a frame given here has no bytes.
    both_files = recorded.file and loaded.file_sha256
    same_values = again.provenance.values_sha256 == recorded.values_sha256
    before = len(found.differs)
    _check_companions(loaded, recorded.settings, found)
    if both_files and loaded.file_sha256 != recorded.data_sha256:
        values = "The values used are the same" if same_values else "The values used differ too"
        found.differs.append(
            f"The data file: its SHA-256 is {loaded.file_sha256}, but the report records {recorded.data_sha256}. "
            f"{values}."
        )
    elif same_values:
        found.agrees.append("The data has the recorded " + ("file hash and values." if both_files else "values."))
    elif made.identical or len(found.differs) > before or not (both_files or _may_read_otherwise(result, again, made)):
        found.differs.append("The data: the values used are not those that the report records.")
    elif both_files and not differences.in_facts(result, again):
        found.agrees.append("The data has the recorded file hash.")
        found.by_version.append("This version reads other values from the same file, or hashes more of them.")
    else:
        found.agrees += ["The data has the recorded file hash."] if both_files else []
        what = "the same file" if both_files else "these columns, unless they are not the report's"
        made.note_unchecked(
            found,
            f"Every number, because this version reads other rows or values from {what}. It uses "
            f"{words.count(again.rows.used, 'row')}; the report, made with {made}, used {result.rows.used:,}.",
        )
        return True
    return False


def _may_read_otherwise(result: Result, again: Result, made: Made) -> bool:
    """Without a file's hash, only if another release left other rows out, added columns or made naive forecasts."""
    settings = result.provenance.settings
    is_affected = result.rows.excluded != again.rows.excluded or result.backtest or settings.all_features
    return not made.same_release and result.rows.read == again.rows.read and bool(is_affected)


def _check_companions(loaded: Loaded, settings: Settings, found: Verification) -> None:
    """The files of --join and --history. A frame has no hash of its own, and is checked by the values used."""
    recorded = filter(None, [*settings.join, settings.history])
    for (name, given), digest in zip(loaded.companions, recorded, strict=True):
        if given != digest and IN_MEMORY not in (given, digest):
            found.differs.append(f"{name}: its SHA-256 is {given}, but the report records {digest}.")


def _with_record_of(result: Result, again: Result) -> Result:
    """The new result, with those parts of the report's record that are checked apart or cannot be recomputed."""
    recorded = result.provenance
    kept = ["data_sha256", "values_sha256", "file", "versions", "code_sha256", "single_precision"]
    # How the file was read can be confirmed only from that file; its name is free to change.
    if again.provenance.data_sha256 != recorded.data_sha256:
        kept.append("reading")
        again = replace(again, scope=replace(again.scope, not_examined=result.scope.not_examined))
    return replace(again, provenance=replace(again.provenance, **{name: getattr(recorded, name) for name in kept}))


def check_every_number(result: Result, again: Result, found: Verification) -> bool:
    """Under the report's own versions, all must be the same."""
    names = functions.names_in(result)
    if names:
        found.unchecked.append(f"The metric {words.listing(names)}, and any rule on it: no report can hold a function.")
    if result.provenance.settings.loss in names:
        found.unchecked.append("The checks, the comparisons and the figures, which rest on that loss.")
        changes = differences.in_facts(result, again, functions.resting_on(result))
        found.differs += changes
        found.agrees += [] if changes else ["The row counts and the other metrics were recomputed."]
        return False
    old, new = (
        functions.without(results.to_dict(each), names) for each in (result, abridge(again, result.abridged_to))
    )
    changes = differences.in_results(old, new)
    found.differs += changes
    if not changes:
        found.agrees.append(f"Every {'other ' if names else ''}number and status that the data gives was recomputed.")
    return not changes


def _redefined(loaded: Loaded) -> list[str]:
    """The metrics to which releases have given different values on such data."""
    names = ["skill"] if mostly_zero(loaded.data.actual) else []
    if any(not np.ptp(forecast.centre) for forecast in loaded.data.forecasts):
        names += ["gini", "gini_normalised"]
    return names


def check_across_versions(result: Result, again: Result, loaded: Loaded, made: Made, found: Verification) -> None:
    """Row counts and point metrics follow from their definitions. All else may change with the method."""
    made.note_unchecked(found, f"Intervals, statuses, wording and figures, because the report was made with {made}.")
    redefined = [] if made.same_release else _redefined(loaded)
    unknown = functions.resting_on(result)
    if unknown:
        found.unchecked.append(f"The metric {words.listing(unknown)}: no report can hold a function.")
    if changes := differences.in_facts(result, again, redefined + unknown):
        found.differs += changes
        return
    if otherwise := bool(differences.in_facts(result, again, unknown)):
        found.unchecked.append(f"The metric {words.listing(redefined)}, which this version defines otherwise here.")
    metrics = "the other point metrics" if otherwise or unknown else "the point metrics"
    found.agrees.append(f"The row counts and {metrics} were recomputed, to a relative {differences.TOLERANCE:g}.")
    found.by_version += differences.of_version(
        results.to_dict(result), results.to_dict(abridge(again, result.abridged_to))
    )
