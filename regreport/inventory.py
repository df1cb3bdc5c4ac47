"""regreport.overview(): many reports side by side."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from regreport.audit.lineage import Earlier
from regreport.audit.stored import held_in_memory, open_earlier
from regreport.errors import InputError
from regreport.render import notebook, outputs
from regreport.render.overview import ModelRow, open_entries, rows_of
from regreport.render.view import View
from regreport.report import AnyPath, Report
from regreport.schema.results import to_json
from regreport.settings.review import default_date
from regreport.settings.values import check_date

MOST_ENTRIES = 1000  # on the page


class Overview:
    """Outcomes, headline metrics, trends and open findings of many reports, the worst first."""

    def __init__(self, rows: list[ModelRow], date: str, inputs: list[Path]) -> None:
        self._rows, self._date, self._inputs = sorted(rows, key=lambda row: row.urgency), date, inputs

    @property
    def table(self) -> pd.DataFrame:
        """One row for each report and model."""
        return pd.DataFrame([row.flat() for row in self._rows])

    def to_html(self) -> str:
        from regreport.render.templating import Templates  # Jinja is slow to import

        context = {"rows": self._rows, "entries": open_entries(self._rows), "date": self._date}
        return Templates(None).fill("overview.html", context | {"MOST_ENTRIES": MOST_ENTRIES})

    def _repr_html_(self) -> str:
        return notebook.in_a_frame(self.to_html())

    def save(self, *paths: AnyPath) -> None:
        """Write each file, as .html or .xlsx: all of them, or none."""
        targets = [Path(path) for path in paths]
        outputs.check_overview_destinations(targets, self._inputs)
        outputs.write_all({path: self._content(outputs.format_of(path)) for path in targets}, self._inputs)

    def _content(self, ending: str) -> bytes:
        if ending == ".html":
            return self.to_html().encode()
        from regreport.render.excel import workbook  # an extra

        return workbook(
            {"models": [row.flat() for row in self._rows], "findings": open_entries(self._rows)}, self._date
        )


def overview(reports: Iterable[AnyPath | Report], *, date: str | None = None) -> Overview:
    """Put reports side by side: each a Report, or the path of its HTML, PDF or JSON, from any release.

    Findings are overdue by `date`, which is SOURCE_DATE_EPOCH or today unless it is given as YYYY-MM-DD. A report that
    cannot be read raises `InputError`, since an overview without it would look complete.
    """
    date = default_date() if date is None else str(date)
    check_date(date)
    given = [reports] if isinstance(reports, str | os.PathLike | Report) else list(reports)
    if not given or not all(isinstance(report, str | os.PathLike | Report) for report in given):
        raise InputError("overview takes a list of reports, each a Report or the path of a stored one.")
    paths = [Path(report).absolute() for report in given if not isinstance(report, Report)]
    opened, faults = dict[bytes, _Opened](), []
    for position, report in enumerate(given, 1):
        name = f"report {position}" if isinstance(report, Report) else _name_among(Path(report).absolute(), paths)
        try:
            stored = held_in_memory(report.result) if isinstance(report, Report) else open_earlier(Path(report))
            # One review counts once, even if it is given as both HTML and JSON.
            identity = to_json([stored.result.provenance, stored.result.track_record])
            opened.setdefault(identity, _Opened.of(name, stored, date))
        except InputError as error:
            faults.append(f"{name}: {error}")
        except (LookupError, ValueError, ArithmeticError):  # it lacks what a real result always has
            faults.append(f"{name}: Its result is not one that regreport writes.")
    if faults:
        raise InputError(f"Cannot read {len(faults):,} of the reports. {' '.join(faults[:10])}")
    rows = []
    for own in opened.values():
        superseded = any(other.supersedes(own) for other in opened.values())
        rows += [replace(row, superseded=superseded) for row in own.rows]
    return Overview(rows, date, paths)


@dataclass(frozen=True)
class _Opened:
    """All that is kept of a report. `reviews` has what tells each review on its track record apart, oldest first."""

    rows: list[ModelRow]
    sha256: str
    previous_sha256: str | None
    reviews: list[tuple[object, ...]]

    @classmethod
    def of(cls, name: str, stored: Earlier, date: str) -> "_Opened":
        result, reviews = stored.result, dict[int, tuple[object, ...]]()
        for record in result.track_record:
            values = [metric.value for metric in record.metrics.values()][:2]
            reviews.setdefault(record.review, (View(result).title, record.date, record.rows, *values))
        previous = result.changes.previous.sha256 if result.changes else None
        return cls(rows_of(name, result, date), stored.sha256, previous, list(reviews.values()))

    def supersedes(self, other: "_Opened") -> bool:
        """Whether this report had the other as --previous, or has the other's own review earlier on its record."""
        if self.previous_sha256 == other.sha256:
            return True
        return any(self.reviews[:-1].count(last) >= other.reviews.count(last) for last in other.reviews[-1:])


def _name_among(path: Path, paths: list[Path]) -> str:
    """The file's name, with as many of its folders as tell it from the others."""
    others = [other.parts for other in paths if other.name == path.name and other != path]
    depth = next(n for n in range(1, len(path.parts) + 2) if all(parts[-n:] != path.parts[-n:] for parts in others))
    return Path(*path.parts[-depth:]).as_posix()
