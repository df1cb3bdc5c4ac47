"""The HTML page, built within its size and sealed."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, replace

from markupsafe import Markup

from regreport.audit import seals
from regreport.compute.dots import MOST_DOTS
from regreport.errors import InputError
from regreport.render.abridge import STEPS, abridge
from regreport.render.figure_plan import Planned, plan_figures
from regreport.render.templating import Templates
from regreport.schema import results
from regreport.schema.results import Result

MOST_BYTES = 1_450_000
MOST_BYTES_WITHOUT_FIGURES = 950_000
MOST_FIGURES = 36
_MARKUP_PER_FIGURE = 2500


@dataclass(frozen=True)
class Page:
    html: str
    result: Result  # as embedded
    figures: dict[str, str]  # SVG in base 64, by key


def build_page(whole: Result, draw: Callable[[Planned], bytes], templates: Templates) -> Page:
    """Abridge the result if it must be, then add figures by importance while there is room.

    The reviewer's chapters have a limit of their own, and take no room from the rest.
    """
    for step in STEPS:
        result = abridge(whole, step)
        measured = without_chapters(result)
        size = len(results.to_json(measured))
        if size > MOST_BYTES_WITHOUT_FIGURES and step != STEPS[-1]:
            continue
        size = len(render_page(measured, {}, templates).encode())
        if size <= MOST_BYTES_WITHOUT_FIGURES:
            break
    figures = {}
    for planned in sorted(plan_figures(result), key=lambda figure: figure.priority)[:MOST_FIGURES]:
        encoded = encode(draw(planned))
        size += len(encoded) + _MARKUP_PER_FIGURE
        if size > MOST_BYTES:
            break
        figures[planned.key] = encoded
    html = render_page(result, figures, templates)
    if not seals.EMBEDDED.search(html):
        raise InputError('--templates: report.html must start with {% extends "regreport/report.html" %}.')
    return Page(html, result, figures)


def without_chapters(result: Result) -> Result:
    return replace(
        result, provenance=replace(result.provenance, settings=replace(result.provenance.settings, sections=[]))
    )


def encode(svg: bytes) -> str:
    return base64.b64encode(svg).decode()


def render_page(result: Result, figures: dict[str, str], templates: Templates) -> str:
    planned = plan_figures(result)
    shown = [figure for figure in planned if figure.key in figures]
    text = results.to_json(result).decode()
    for character in "<>&":  # so that no text can close the script element
        text = text.replace(character, f"\\u{ord(character):04x}")
    parts = seals.of_parts(text, {figure.key: figures[figure.key] for figure in shown})
    hashes = {"page": seals.BLANK, **parts, "templates": templates.sha256()}
    html = templates.render(
        "report.html",
        result,
        figures=shown,
        images=figures,
        MOST_DOTS=MOST_DOTS,
        figures_left_out=len(planned) - len(shown),
        embedded=Markup(text),
        seals=" ".join(f"{key}={seal}" for key, seal in hashes.items()),
    )
    return seals.sealed_page(html)
