"""The Report that evaluate() returns."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from regreport.compute.dots import Dots
from regreport.render import frames, notebook, outputs
from regreport.schema import results
from regreport.schema.results import Outcome, Result
from regreport.wording import words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from regreport.render.documents import Documents

AnyPath = str | os.PathLike[str]


class Report:
    """A finished evaluation. `result` holds every number; the methods turn it into tables and documents."""

    def __init__(
        self, result: Result, dots: dict[str | None, Dots], templates: Path | None, inputs: list[Path]
    ) -> None:
        self.result, self._dots, self._templates, self._inputs = result, dots, templates, inputs

    @property
    def verdict(self) -> str:
        return self.result.verdict

    @property
    def outcome(self) -> Outcome:
        """One of "problems", "unproven" and "clear"."""
        return self.result.outcome

    @property
    def passed(self) -> bool:
        """Whether every requirement is met."""
        return self.result.passed

    def assert_passed(self) -> None:
        """For a test suite: raise AssertionError, listing every requirement that is not met."""
        __tracebackhide__ = True
        if not self.result.requirements:
            raise AssertionError("There is nothing to pass: give evaluate() require= or fail_on=.")
        if unmet := [r for r in self.result.requirements if not r.is_met]:
            raise AssertionError("\n".join(f"{r.model}: {r.rule}: {r.status}. {r.detail}" for r in unmet))

    def to_dict(self) -> dict[str, Any]:
        return results.to_dict(self.result)

    @property
    def metrics(self) -> pd.DataFrame:
        """One row for each model and metric: model, metric, value, low, high, note."""
        return frames.metrics(self.result)

    @property
    def checks(self) -> pd.DataFrame:
        """One row for each model and check, most important first."""
        return frames.checks(self.result)

    @property
    def findings(self) -> pd.DataFrame:
        """The problems and then the cautions, without echoes, in the columns of `checks`."""
        return frames.findings(self.result)

    @property
    def register(self) -> pd.DataFrame:
        """One row for each entry of the register of findings."""
        return frames.register(self.result)

    @property
    def segments(self) -> pd.DataFrame:
        """One row for each model and level of a segment, with columns such as mae, mae_low and mae_high."""
        return frames.segments(self.result)

    @property
    def comparisons(self) -> pd.DataFrame:
        """One row for each pair of models and metric: model a minus model b."""
        return frames.comparisons(self.result)

    @cached_property
    def _documents(self) -> "Documents":
        from regreport.render.documents import Documents  # matplotlib is slow to import

        return Documents(self.result, self._dots, self._templates)

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        """Each figure by name, as a matplotlib Figure. One is drawn when it is first asked for."""
        from regreport.render.figure_mapping import FigureMapping

        return FigureMapping(self.result, self._dots)

    def to_html(self) -> str:
        return self._documents.page.html

    def whole(self) -> notebook.FramedPage:
        """For a notebook to display. A report by itself shows only its first page there."""
        return notebook.FramedPage(self.to_html())

    def save(self, *paths: AnyPath, figures: AnyPath | None = None) -> None:
        """Write each file, and each figure into the folder `figures`: all of them, or none.

        A name's ending gives its format: .html, .json, .pdf, .md, .docx or .xlsx.
        """
        targets, folder = [Path(path) for path in paths], Path(figures) if figures else None
        outputs.check_destinations(targets, folder, self._inputs)
        contents = {path: self._content(outputs.format_of(path)) for path in targets}
        if folder:
            contents |= {folder / name: content for name, content in self._documents.figure_files().items()}
        outputs.write_all(contents, self._inputs)

    def _content(self, ending: str) -> bytes:
        if ending == ".json":
            return msgspec.json.format(results.to_json(self.result), indent=1) + b"\n"
        if ending == ".xlsx":
            from regreport.render.excel import to_xlsx  # an extra

            return to_xlsx(self.result)
        return self._documents.content(ending)

    def _repr_html_(self) -> str:
        return notebook.in_a_frame(self._documents.first_page_html())

    def __repr__(self) -> str:
        return f"<Report on {self.result.rows.used:,} rows. {words.printable(self.verdict)}>"
