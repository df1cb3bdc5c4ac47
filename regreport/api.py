"""evaluate(), which loads the data, computes the result and returns it as a Report."""

import inspect
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Never

from regreport.audit.lineage import Earlier
from regreport.audit.stored import held_in_memory, open_earlier
from regreport.compute import pipeline
from regreport.compute.dots import choose_dots
from regreport.errors import InputError
from regreport.read.formats.frames import holds_values
from regreport.read.load import load
from regreport.read.loaded import Loaded
from regreport.read.slips import refuse_slips
from regreport.report import AnyPath, Report
from regreport.settings.declared import SETTINGS
from regreport.settings.review import Review, read_review, with_chapters


def evaluate(
    data: object = None,
    *misplaced: Never,
    config: AnyPath | None = None,
    templates: AnyPath | None = None,
    previous: AnyPath | Report | None = None,
    scheduler: str | None = None,
    cv: object = None,
    **options: Any,
) -> Report:
    """Score and diagnose predictions. Nothing is drawn until a document is asked for.

    A keyword for a column takes its name in `data`, or the values themselves. One that may be repeated takes a list.
    A keyword left at None takes its value from `config`, or else its default. Bad input, and an unknown keyword, raise
    `InputError`.

    >>> report = evaluate(actual=[1, 2, 3, 4, 15], predicted=[0, 1, 2, 3, 5])
    >>> report.to_dict()["models"]["predicted"]["metrics"]["mae"]["value"]
    2.8

    Args:
        data: A path, a data or Dask frame, the inputs of the model in `predicted`, or a statsmodels fit.
        config: A review.toml.
        templates: A folder with a house style.
        previous: An earlier report to set this one against: a Report, or the path of its HTML, PDF or JSON.
        scheduler: The address of a Dask scheduler, whose workers then read the parts.
        cv: What scikit-learn takes as `cv`. Clones of the estimators in `predicted` are then cross-validated.
    """
    refuse_slips(data, misplaced, options)
    review = read_review(config)
    if data is None and not holds_values(options.get("actual")):
        data = review.data
    if (sections := options.pop("sections", None)) is not None:
        review = with_chapters(review, sections)
    earlier = None
    if isinstance(previous, Report):
        earlier, previous, review = held_in_memory(previous.result), None, replace(review, previous=None)
    for name, path in (("templates", templates), ("previous", previous)):
        if not isinstance(path, str | os.PathLike | None):
            raise InputError(f"{name} must be a path, not {type(path).__name__}.")
    if templates:
        review = replace(review, templates=Path(templates))
    if previous:
        review = replace(review, previous=Path(previous))
    loaded = load(data, options | {"cv": cv}, replace(review, scheduler=scheduler))
    return make_report(loaded, review, earlier=earlier)


def _show_settings(function: Any) -> None:
    """Put each setting into the function's signature and docstring, for help() and for completion in a notebook."""
    signature = inspect.signature(function)
    own = [p for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in SETTINGS]
    function.__signature__ = signature.replace(parameters=[own[0], *keywords, *own[1:]])
    lines = (f"    {name}: {option.help} {option.in_library}".rstrip() for name, option in SETTINGS.items())
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])


_show_settings(evaluate)


def make_report(
    loaded: Loaded, review: Review, progress: pipeline.Progress = pipeline.silent, earlier: Earlier | None = None
) -> Report:
    if review.previous:
        earlier = open_earlier(review.previous)
    result = pipeline.compute(loaded, progress, earlier)
    inputs = [path.absolute() for path in (*loaded.paths, review.path, review.previous, *review.chapter_files) if path]
    return Report(result, choose_dots(loaded.data, result), review.templates, inputs)
