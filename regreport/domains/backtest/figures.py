"""A back-test: error and coverage by horizon, and the worst series over time."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from regreport.compute.dots import Dots
from regreport.domains.backtest import wording
from regreport.domains.backtest.pages import BacktestPages
from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import ACCENT, INK, Axes
from regreport.render.figures.lines import MOST_MARKERS, Line, draw_lines, on_the_band
from regreport.render.figures.planned import Planned, Priority, Subject, looks_of, metric_axis
from regreport.render.metric_names import stated_coverage
from regreport.schema.backtest import Path
from regreport.schema.checks import Metric
from regreport.schema.results import Result
from regreport.wording import words
from regreport.wording.metric_values import show
from regreport.wording.naive import naive_name

MOST_PATHS = 4
MOST_TICKS = 14


def plan(result: Result) -> Iterator[Planned]:
    if (pages := BacktestPages(result)).applies:
        yield from _by_horizon(pages)
        yield from _worst_series(pages)


def plan_skill(subject: Subject) -> Iterator[Planned]:
    pages, settings = BacktestPages(subject.result), subject.result.provenance.settings
    if not pages.applies or subject.name == settings.baseline:
        return
    if line := _line(pages, subject.name, "skill"):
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


def _horizon_axis(axes: Axes, horizons: list[float]) -> None:
    most = MOST_TICKS if canvas.is_wide(axes) else MOST_TICKS // 2
    ticks = horizons[:: 1 + (len(horizons) - 1) // most]
    scales.named_x_axis(axes, scales.span_of(horizons), "Steps ahead", {steps: f"{steps:g}" for steps in ticks})


def _by_horizon(pages: BacktestPages) -> Iterator[Planned]:
    result, measure, settings = pages.result, pages.summary.measure, pages.result.provenance.settings
    if not _lines(pages, measure):
        return
    naive = {float(steps): metric for steps, metric in pages.summary.naive_by_horizon.items() if steps.isdecimal()}
    naive = {} if settings.baseline else naive

    def figure(key: str, title: str, reading: str, metric: str, guide: tuple[str, Line], axis: str) -> Planned:
        lines = _lines(pages, metric)
        first = next(iter(lines))
        growth = wording.growth(first, pages.by_horizon(first), metric, result) or ""

        def plot(axes: Axes, dots: Dots) -> None:
            draw_lines(axes, lines, looks_of(result), axis, guide)
            _horizon_axis(axes, sorted({steps for line in lines.values() for steps in line}))

        return Planned(
            key, "horizons", None, title, f"{reading} {on_the_band(lines)}", growth, plot, Priority.MAIN, "wide"
        )

    title, reading = f"{pages.label} by horizon", "Lower is better; a rise with the horizon is expected."
    yield figure("horizon-error", title, reading, measure, ("naive", naive), metric_axis(result, measure))
    if (stated := stated_coverage(result)) and (held := _lines(pages, stated[0])):
        name, level = stated
        title = f"Coverage of the {words.level(level)} interval by horizon"
        reading = "Below the dashed line, the interval holds too few actuals."
        claim = dict.fromkeys(next(iter(held.values())), Metric(100 * level))
        yield figure("horizon-coverage", title, reading, name, ("stated", claim), "Actuals inside the interval (%)")


def _lines(pages: BacktestPages, metric: str) -> dict[str, Line]:
    return {name: line for name in pages.shown if (line := _line(pages, name, metric))}


def _line(pages: BacktestPages, name: str, metric: str) -> Line:
    """Empty, unless it has two points."""
    scores = {steps: level.metrics.get(metric) for steps, level in pages.by_horizon(name).items()}
    line = {float(steps): score for steps, score in scores.items() if score and score.value is not None}
    return line if len(line) > 1 else {}


def _worst_series(pages: BacktestPages) -> Iterator[Planned]:
    """Each model's worst series, then each one's second worst, and so on. No series is drawn twice."""
    summary, settings = pages.summary, pages.result.provenance.settings
    ranked = [
        (rank, name, score, score.path)
        for name, standing in pages.standings.items()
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
        if len(pages.result.models) > 1:
            title += f", forecast by {words.shorten(name, 40)}"
        shown = show(pages.result.describe(summary.measure), score.score, settings.unit)
        scored = f"{pages.label.removeprefix('Mean ')} {shown}."
        lines = len(set(path.cutoffs))
        key = "The coloured line is the forecast."
        if lines > 1:
            key = f"Each coloured line is the forecast from one cutoff; {lines} are drawn."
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
            colour=looks_of(pages.result)[name][0],
        )


def _draw_path(path: Path, axes: Axes, dots: Dots, *, dates: bool, label: str) -> None:
    scales.y_axis(axes, scales.span_of([*path.actuals, *path.forecasts]), label)
    scales.x_axis(axes, scales.span_of(path.times), "", days=dates)
    axes.plot(path.times, path.actuals, color=INK, linewidth=1.4, zorder=3)
    times, forecasts, cutoffs = map(np.array, (path.forecast_times, path.forecasts, path.cutoffs))
    for cutoff in np.unique(cutoffs):
        rows = cutoffs == cutoff
        axes.plot(times[rows], forecasts[rows], "o-", color=ACCENT, linewidth=0.9, markersize=2.5, markevery=[0])
