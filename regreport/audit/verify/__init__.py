"""Checking a report, of this release or any other, against itself and against its data."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from regreport.audit import seals
from regreport.audit.stored import open_report, read_described
from regreport.audit.verify import document, functions
from regreport.audit.verify.data import check_across_versions, check_every_number, check_previous, recompute
from regreport.audit.verify.figures import check_figures
from regreport.audit.verify.verification import Verification
from regreport.audit.verify.versions import Made
from regreport.compute.dots import choose_dots
from regreport.errors import InputError
from regreport.render.documents import Documents
from regreport.render.templating import Templates
from regreport.schema.migrations import UnreadableResultError
from regreport.schema.results import Result

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class _Envelope:
    """What can be read of a result in any format, a later one too."""

    schema_version: int
    provenance: Made


def verify(
    report: AnyPath,
    data: object = None,
    *,
    templates: AnyPath | None = None,
    join: object = None,
    history: object = None,
    previous: AnyPath | None = None,
) -> Verification:
    """Check an HTML or PDF report. With `data`, a path or a frame, also recompute it from its recorded settings.

    `join` and `history` are the other tables that the report was made from, and `previous` the earlier report
    that it was set against, if any.
    """
    stored = open_report(Path(report))
    if stored.html is None:
        raise InputError(f"{stored.name} is JSON, which has no seal. Verify the HTML or the PDF report.")
    html, text = stored.html, stored.text or ""
    found = Verification(with_data=data is not None)
    house = Templates(Path(templates) if templates else None)

    envelope = _envelope(text, found)
    sealed_whole = "page" in seals.recorded(html) or envelope is None or envelope.schema_version > 1
    document.check_seals(html, stored.text, found, sealed_whole=sealed_whole)
    result = _result(text, envelope.provenance, found) if envelope else None
    page = document.check_layout(html, result, house, envelope.provenance, found) if envelope and result else None
    if stored.pdf:
        document.check_pdf(stored.pdf, page, found)
    if data is None or envelope is None or result is None:
        return found

    made = envelope.provenance
    earlier = check_previous(result, Path(previous) if previous else None, found)
    if (recomputed := recompute(result, data, join, history, earlier, made, found)) is None:
        return found
    loaded, again = recomputed
    if not made.identical:
        check_across_versions(result, again, loaded, made, found)
    elif check_every_number(result, again, found):
        if seals.recorded(html).get("templates", "") == house.sha256():
            # `again` has stand-ins for the user's functions, and all its other numbers are the report's.
            again = result if functions.names_in(result) else again
            check_figures(html, result, Documents(again, choose_dots(loaded.data, again), house.folder), found)
        else:
            found.unchecked.append("The figures, for the same reason.")
    return found


def _envelope(text: str, found: Verification) -> _Envelope | None:
    try:
        return msgspec.json.decode(text, type=_Envelope)
    except (msgspec.MsgspecError, RecursionError) as error:
        found.differs.append(f"The embedded result cannot be read: {error}.")
        return None


def _result(text: str, made: Made, found: Verification) -> Result | None:
    try:
        return read_described(text)
    except UnreadableResultError as error:
        if made.same_release:
            found.differs.append(f"The embedded result cannot be read: {error}.")
        else:
            reason = f"The report was made with {made}, and cannot be read: {error}."
            made.note_unchecked(found, f"All but the seals. {reason}")
        return None
