"""Checking a report against its data."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from regreport import pipeline
from regreport.audit import provenance
from regreport.audit.changes import Earlier
from regreport.audit.stored import open_earlier
from regreport.audit.verify import differences
from regreport.audit.verify.verification import Verification
from regreport.audit.verify.versions import Made
from regreport.config import checked
from regreport.errors import InputError
from regreport.read.companions import changed_companions, check_given
from regreport.read.in_memory import Loaded, load, open_recorded
from regreport.read.large.frames import is_dask_frame
from regreport.read.load import load_recorded_parts
from regreport.render.abridge import abridge
from regreport.schema import results
from regreport.schema.results import Provenance, Result
from regreport.wording import words


def check_previous(result: Result, path: Path | None, found: Verification) -> Earlier | None:
    """The earlier report, if it is the one that this report was set against."""
    if result.changes is None:
        if path:
            raise InputError("The report was made without --previous. Do the same.")
        return None
    if path is None:
        found.unchecked.append("The comparison with the last review. Give that report as --previous.")
        return None
    earlier, recorded = open_earlier(path), result.changes.previous.sha256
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
        found.unchecked.append(f"The data and every number, because this version has no setting {unknown}.")
        found.install = made.install_command()
        return None
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    check_given(recorded.settings, join, history)
    try:
        settings = checked(recorded.settings)
        if result.scope.sampled_rows is None:
            source = open_recorded(data.compute() if is_dask_frame(data) else data, settings, join, history)
            found.differs += changed_companions(source)
            loaded = load(source, recorded.single_precision)
        else:
            loaded = load_recorded_parts(data, settings, recorded.single_precision)
        again = pipeline.compute(loaded, earlier=earlier)
    except InputError as error:
        if path and str(path) != "-" and not path.exists():
            raise
        if not made.identical and path and _has_hash(path, recorded.data_sha256):
            found.agrees.append("The data has the recorded file hash.")
            found.unchecked.append(f"Every number, because this version refuses the data. {error}")
            found.install = made.install_command()
        else:
            found.differs.append(f"The data cannot be evaluated with the report's settings. {error}")
        return None
    _check_hashes(loaded, recorded, made, found)
    return loaded, _with_record_of(result, again)


def _has_hash(path: Path, sha256: str) -> bool:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == sha256
    except OSError:
        return False


def _check_hashes(loaded: Loaded, recorded: Provenance, made: Made, found: Verification) -> None:
    same_values = provenance.values_sha256(loaded) == recorded.values_sha256
    # A report on a frame has no file to match, and a frame given here has no bytes.
    both_files = recorded.file and loaded.file_sha256
    if both_files and loaded.file_sha256 != recorded.data_sha256:
        values = "The values used are the same" if same_values else "The values used differ too"
        found.differs.append(
            f"The data file: its SHA-256 is {loaded.file_sha256}, but the report records {recorded.data_sha256}. "
            f"{values}."
        )
    elif same_values:
        found.agrees.append("The data has the recorded " + ("file hash and values." if both_files else "values."))
    elif both_files and not made.identical:
        found.agrees.append("The data has the recorded file hash.")
        found.by_version.append("This version reads other values from the same file, or hashes more of them.")
    else:
        found.differs.append("The data: the values used are not those that the report records.")


def _with_record_of(result: Result, again: Result) -> Result:
    """The new result, with those parts of the report's record that are checked apart or cannot be recomputed."""
    recorded = result.provenance
    again = replace(again, changes=again.changes or result.changes)
    kept = ["data_sha256", "values_sha256", "file", "versions", "code_sha256", "single_precision"]
    # How the file was read can be confirmed only from that file; its name is free to change.
    if again.provenance.data_sha256 != recorded.data_sha256:
        kept.append("reading")
        again = replace(again, scope=replace(again.scope, not_examined=result.scope.not_examined))
    return replace(again, provenance=replace(again.provenance, **{name: getattr(recorded, name) for name in kept}))


def check_every_number(result: Result, again: Result, found: Verification) -> bool:
    """Under the report's own versions, all must be the same."""
    changes = differences.in_results(results.to_dict(result), results.to_dict(abridge(again, result.abridged_to)))
    found.differs += changes
    if not changes:
        found.agrees.append("Every number and status that the data gives was recomputed.")
    return not changes


def check_across_versions(result: Result, again: Result, made: Made, found: Verification) -> None:
    """Row counts and point metrics follow from their definitions. All else may change with the method."""
    found.unchecked.append(f"Intervals, statuses, wording and figures, because the report was made with {made}.")
    found.install = made.install_command()
    if changes := differences.in_facts(result, again):
        found.differs += changes
        return
    found.agrees.append(
        f"The row counts and the point metrics were recomputed, to a relative {differences.TOLERANCE:g}."
    )
    found.by_version += differences.of_version(
        results.to_dict(result), results.to_dict(abridge(again, result.abridged_to))
    )
