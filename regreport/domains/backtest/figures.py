"""A back-test: error and coverage by horizon, and the worst series over time."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from regreport.compute.dots import Dots
from regreport.domains.backtest import pages as backtest
from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import GREY, INK, SERIES, Axes
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.schema.backtest import Path
from regreport.schema.checks import Metric
from regreport.schema.results import Result
from regreport.wording import words
from regreport.wording.metric_values import show
from regreport.wording.naive import naive_name

MOST_PATHS = 4
MOST_MARKERS = 30  # on a line; more would hide it
MOST_TICKS = 14
LETTERS_IN_A_LEGEND = 60

Line = dict[int, Metric]  # by horizon


def plan(result: Result) -> Iterator[Planned]:
    if found := backtest.of(result):
        yield from _by_horizon(found)
        yield from _worst_series(found)


def plan_skill(subject: Subject) -> Iterator[Planned]:
    found, settings = backtest.of(subject.result), subject.result.provenance.settings
    if found is None or subject.name == settings.baseline:
        return
    if line := _line(found, subject.name, "skill"):
        rival = settings.baseline or naive_name(settings)
        yield subject.figure(
            "skill",
            "accuracy",
            lambda axes, _: _draw_skill(axes, line),
            title="Skill by horizon",
            reading=f"With 95% intervals. Below the line, the model errs more than {rival}.",
            shows=subject.checks("baseline"),
        )


def _draw_skill(axes: Axes, line: Line) -> None:
    horizons = list(line)[:: 1 + (len(line) - 1) // MOST_MARKERS]
    ends = marks.ends_of([line[steps] for steps in horizons])
    scales.y_axis(axes, scales.interval_limits(ends, [0]), "Skill")
    _horizon_axis(axes, horizons)
    marks.reference_line(axes, axes.get_xlim(), [0, 0])
    marks.upright_intervals(axes, np.array(horizons, dtype=np.float64), ends)


def _horizon_axis(axes: Axes, horizons: list[int]) -> None:
    most = MOST_TICKS if canvas.is_wide(axes) else MOST_TICKS // 2
    ticks = horizons[:: 1 + (len(horizons) - 1) // most]
    scales.named_x_axis(axes, scales.span_of(horizons), "Steps ahead", {float(steps): str(steps) for steps in ticks})


def _by_horizon(found: backtest.Backtest) -> Iterator[Planned]:
    result, measure, settings = found.result, found.summary.measure, found.result.provenance.settings
    if not (errors := _lines(found, measure)):
        return
    naive = {int(steps): metric for steps, metric in found.summary.naive_by_horizon.items() if steps.isdecimal()}
    naive = {} if settings.baseline else naive
    unit = {"target": settings.unit, "percent": "%"}.get(result.describe(measure).scale)
    first = next(iter(errors))
    yield Planned(
        "horizon-error",
        "horizons",
        None,
        f"{found.label} by horizon",
        f"Lower is better; a rise with the horizon is expected. {_on_the_band(errors)}",
        wording.growth(first, found.by_horizon(first), measure, found.result) or "",
        lambda axes, _: _draw_lines(axes, errors, naive, "naive", canvas.titled(found.label, unit)),
        Priority.MAIN,
        "wide",
    )
    if (stated := backtest.stated_coverage(result)) and (held := _lines(found, stated[0])):
        name, level = stated
        covered = next(iter(held))
        claim = dict.fromkeys(held[covered], Metric(100 * level))
        yield Planned(
            "horizon-coverage",
            "horizons",
            None,
            f"Coverage of the {words.level(level)} interval by horizon",
            f"Below the dashed line, the interval holds too few actuals. {_on_the_band(held)}",
            wording.growth(covered, found.by_horizon(covered), name, found.result) or "",
            lambda axes, _: _draw_lines(axes, held, claim, "stated", "Actuals inside the interval (%)"),
            Priority.MAIN,
            "wide",
        )


def _on_the_band(lines: dict[str, Line]) -> str:
    whose = f" of {next(iter(lines))}" if len(lines) > 1 else ""
    return f"The band is the 95% interval{whose}."


def _lines(found: backtest.Backtest, metric: str) -> dict[str, Line]:
    return {name: line for name in found.shown if (line := _line(found, name, metric))}


def _line(found: backtest.Backtest, name: str, metric: str) -> Line:
    """Empty, unless it has two points."""
    scores = {steps: level.metrics.get(metric) for steps, level in found.by_horizon(name).items()}
    line = {steps: score for steps, score in scores.items() if score and score.value is not None}
    return line if len(line) > 1 else {}


def _draw_lines(axes: Axes, lines: dict[str, Line], reference: Line, called: str, label: str) -> None:
    ends = {name: marks.ends_of(list(line.values())) for name, line in lines.items()}
    guide, first = marks.ends_of(list(reference.values()))[0], next(iter(lines))
    keys: list[tuple[Artist, str]] = [
        (marks.key_mark(*look), canvas.text(name, LETTERS_IN_A_LEGEND // (len(lines) + 1)))
        for name, look in zip(lines, SERIES, strict=False)
    ]
    if reference:
        keys.append((Line2D([], [], color=GREY, linestyle="--", linewidth=1), called))
    canvas.legend(axes, keys)
    values = np.concatenate([guide, *(value for value, _, _ in ends.values())])
    scales.y_axis(axes, scales.interval_limits(ends[first], values), label)
    _horizon_axis(axes, sorted({steps for line in lines.values() for steps in line}))
    _, low, high = ends[first]
    axes.fill_between(list(lines[first]), low, high, color=SERIES[0][0], alpha=0.12, linewidth=0)
    axes.plot(list(reference), guide, "--", color=GREY, linewidth=1)
    for (name, line), (colour, marker) in zip(lines.items(), SERIES, strict=False):
        every = 1 + len(line) // MOST_MARKERS
        axes.plot(list(line), ends[name][0], marker=marker, markevery=every, color=colour, linewidth=1.1, markersize=3)


def _worst_series(found: backtest.Backtest) -> Iterator[Planned]:
    """Each model's worst series, then each one's second worst, and so on. No series is drawn twice."""
    summary, settings = found.summary, found.result.provenance.settings
    ranked = [
        (rank, name, score, score.path)
        for name, standing in found.standings.items()
        for rank, score in enumerate(standing.worst)
        if score.path
    ]
    ranked.sort(key=lambda item: item[0])
    labels = [score.label for _, _, score, _ in ranked]
    chosen = [ranked[labels.index(label)] for label in dict.fromkeys(labels)][:MOST_PATHS]
    for position, (_, name, score, path) in enumerate(chosen, 1):
        title = "Forecast and actual"
        if summary.series > 1:
            title = f"{words.shorten(', '.join(settings.series), 30)} {words.quoted(score.label)}"
        if len(found.result.models) > 1:
            title += f", forecast by {words.shorten(name, 40)}"
        shown = show(found.result.describe(summary.measure), score.score, settings.unit)
        scored = f"{found.label.removeprefix('Mean ')} {shown}."
        lines = len(set(path.cutoffs))
        key = "Orange is the forecast."
        if lines > 1:
            key = f"Each orange line is the forecast from one cutoff; {lines} are drawn."
        yield Planned(
            f"series{position}",
            "series",
            None,
            title,
            f"{scored} Black is the actual. {key}",
            scored,
            partial(_draw_path, path, dates=summary.dates, label=canvas.titled(str(settings.actual), settings.unit)),
            Priority.MAIN,
            "wide" if position == 1 and len(chosen) % 2 else "half",
        )


def _draw_path(path: Path, axes: Axes, dots: Dots, *, dates: bool, label: str) -> None:
    scales.y_axis(axes, scales.span_of([*path.actuals, *path.forecasts]), label)
    scales.x_axis(axes, scales.span_of(path.times), "", days=dates)
    axes.plot(path.times, path.actuals, color=INK, linewidth=1.4, zorder=3)
    times, forecasts, cutoffs = map(np.array, (path.forecast_times, path.forecasts, path.cutoffs))
    for cutoff in np.unique(cutoffs):
        rows = cutoffs == cutoff
        axes.plot(times[rows], forecasts[rows], "o-", color=SERIES[1][0], linewidth=0.9, markersize=2.5, markevery=[0])
