"""One result in each of its document formats, with the figures drawn once."""

import base64
from functools import cached_property
from pathlib import Path
from typing import Literal

from regreport.compute.dots import Dots
from regreport.render.figure_plan import Planned, plan_figures
from regreport.render.page import Page, build_page, encode
from regreport.render.pdf import to_pdf
from regreport.render.templating import Templates
from regreport.schema.results import Result


class Documents:
    def __init__(self, result: Result, dots: dict[str | None, Dots], templates: Path | None) -> None:
        self.result, self._dots, self._house_style = result, dots, templates

    @property
    def templates(self) -> Templates:
        """Made for each use, since Jinja's environments cannot be pickled."""
        return Templates(self._house_style)

    def draw(self, figure: Planned, form: Literal["svg", "png"] = "svg") -> bytes:
        return figure.draw(self._dots.get(figure.model, Dots()), form)

    @cached_property
    def page(self) -> Page:
        return build_page(self.result, self.draw, self.templates)

    def first_page_html(self) -> str:
        """A page of its own, which takes one figure and none of the tables."""
        pictured = [figure for figure in plan_figures(self.result) if figure.section == "summary"]
        images = {figure.key: encode(self.draw(figure)) for figure in pictured}
        return self.templates.render("first_page.html", self.result, figures=pictured, images=images)

    def content(self, ending: str) -> bytes:
        if ending == ".md":
            return self.templates.render("summary.md", self.result).encode()
        if ending == ".docx":
            from regreport.render.word import to_docx  # an extra

            return to_docx(self.page, self._pngs())
        return to_pdf(self.page) if ending == ".pdf" else self.page.html.encode()

    def figure_files(self) -> dict[str, bytes]:
        """The page's figures as SVG, and as PNG for programs that take nothing else."""
        svgs = {f"{key}.svg": base64.b64decode(svg) for key, svg in self.page.figures.items()}
        return svgs | {f"{key}.png": png for key, png in self._pngs().items()}

    def _pngs(self) -> dict[str, bytes]:
        shown = [figure for figure in plan_figures(self.page.result) if figure.key in self.page.figures]
        return {figure.key: self.draw(figure, "png") for figure in shown}
