"""The Jinja environments, with a house style laid over the built-in templates."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from regreport.domains import pages as domains
from regreport.errors import InputError
from regreport.render import chapters, headline, numbering, outcome
from regreport.render.check_tables import CheckTables
from regreport.render.first_page import first_page
from regreport.render.first_page.parts import ScoreTable
from regreport.render.markdown import escape_markdown
from regreport.render.metric_tables import MetricTables
from regreport.render.outline import Outline
from regreport.render.resources import TEMPLATES
from regreport.render.view import MANY_MODELS, View
from regreport.schema.results import Result
from regreport.wording import actuals, changes, verdict, words

_BUILT_IN = jinja2.FileSystemLoader(TEMPLATES)
_HELPERS = {
    "words": words,
    "outcome": outcome,
    "headline": headline,
    "changed": changes,
    "on_actuals": actuals,
    "how_to_settle": verdict.how_to_settle,
    "chapters": chapters,
    "numbering": numbering,
    "is_scores": lambda block: isinstance(block, ScoreTable),
    "MANY_MODELS": MANY_MODELS,
}


class _Undefined(jinja2.Undefined):
    """A misspelt name is an error. A key that a template's own table lacks is blank, since statuses and units grow."""

    __iter__ = __len__ = __bool__ = __contains__ = jinja2.Undefined._fail_with_undefined_error

    def __str__(self) -> str:
        return "" if isinstance(self._undefined_obj, dict) else self._fail_with_undefined_error()


class Templates:
    """A file in `folder` replaces the built-in one of its name, which it can still reach as "regreport/NAME"."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._html, self._markdown = _built_in_environments() if folder is None else _environments(folder)

    def render(self, name: str, result: Result, **extra: object) -> str:
        """A template of one report. It knows each domain's pages by name; they are None where they do not apply."""
        context = {
            **dict.fromkeys(kind.name for kind in domains.PAGES),
            **{pages.name: pages for pages in domains.of(result)},
            "domains": domains.of(result),
            "result": result,
            "settings": result.provenance.settings,
            "view": View(result),
            "first_page": first_page(result),
            "outline": Outline(result),
            "metric_tables": MetricTables(result),
            "check_tables": CheckTables(result),
        }
        return self.fill(name, context | extra)

    def fill(self, name: str, context: Mapping[str, object]) -> str:
        environment = self._markdown if name.endswith(".md") else self._html
        try:
            return environment.get_template(name).render({**_HELPERS, **context})
        except (jinja2.TemplateError, UnicodeDecodeError, RecursionError, TypeError) as error:
            if self.folder is None:
                raise
            where = f" ({error.name}, line {error.lineno})" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise InputError(
                f"--templates: a template in {self.folder} fails{where}: {type(error).__name__}: {error}"
            ) from error

    def sha256(self) -> str:
        """Of the house style's templates; empty without one. Reports saved beside them do not count."""
        if self.folder is None:
            return ""
        names = [name for name in _BUILT_IN.list_templates() if (self.folder / name).is_file()]
        contents = (name.encode() + (self.folder / name).read_bytes().replace(b"\r\n", b"\n") for name in names)
        return hashlib.sha256(b"\0".join(contents)).hexdigest()


@cache
def _built_in_environments() -> tuple[jinja2.Environment, jinja2.Environment]:
    """Reports without a house style share the compiled templates."""
    return _environments(None)


def _environments(folder: Path | None) -> tuple[jinja2.Environment, jinja2.Environment]:
    """For HTML, and for Markdown."""
    loaders: list[jinja2.BaseLoader] = [_BUILT_IN, jinja2.PrefixLoader({"regreport": _BUILT_IN})]
    if folder is not None:
        loaders.insert(0, jinja2.FileSystemLoader(folder, encoding="utf-8-sig"))
        if not set(loaders[0].list_templates()) & set(_BUILT_IN.list_templates()):
            raise InputError(f"--templates: {folder} is no folder with a style.css, a report.html or another template.")
    options: dict[str, Any] = {
        "loader": jinja2.ChoiceLoader(loaders),
        "undefined": _Undefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
        "optimized": False,  # most templates are compiled for one use, so optimising costs more than it saves
    }
    return (
        jinja2.Environment(autoescape=True, finalize=_printable, **options),
        jinja2.Environment(finalize=escape_markdown, keep_trailing_newline=True, **options),
    )


def _printable(value: object) -> object:
    return words.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
