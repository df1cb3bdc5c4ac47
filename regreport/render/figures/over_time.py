"""Metrics over time: from review to review, and from period to period within this one."""

import datetime
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from regreport.compute.dots import Dots
from regreport.render import headline
from regreport.render.figures import canvas, scales
from regreport.render.figures.canvas import Axes
from regreport.render.figures.lines import MOST_MODELS, Line, draw_lines, on_the_band
from regreport.render.figures.planned import Planned, Priority, looks_of, metric_axis
from regreport.schema.checks import Metric
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.predictions import MISSING_LABEL
from regreport.schema.results import Result

Points = Mapping[float, dict[str, Metric]]  # a model's metrics, by their place on the x axis


def plan(result: Result) -> Iterator[Planned]:
    names = result.under_review[:MOST_MODELS]
    records = [record for record in result.track_record if record.model in names and record.comparable]
    dates = {record.review: record.date for record in records}
    days = {
        review: float((datetime.date.fromisoformat(d) - datetime.date(1970, 1, 1)).days) for review, d in dates.items()
    }
    # Dates can place the reviews only if they run in order.
    by_date = list(days.values()) == sorted(set(days.values()))
    places = days if by_date else {review: float(position) for position, review in enumerate(dates)}

    def of_reviews(axes: Axes) -> None:
        if by_date:
            scales.x_axis(axes, scales.span_of(list(days.values())), "Date of the review", days=True)
        else:
            scales.category_axis(axes, list(dates.values()), "Review")

    points = {name: {places[r.review]: r.metrics for r in records if r.model == name} for name in names}
    yield from _figures(result, "track-record", "at each review", points, of_reviews)

    periods = {name: [p for p in result.models[name].periods if p.label != MISSING_LABEL] for name in names}
    labels, time = [period.label for period in periods[names[0]]], str(result.provenance.settings.time)
    # A period of a few rows would look like a sudden change, unless most are as small.
    mostly_small = 2 * sum(period.judged for period in periods[names[0]]) < len(labels)
    points = {
        name: {float(at): period.metrics for at, period in enumerate(own) if period.judged or mostly_small}
        for name, own in periods.items()
    }
    yield from _figures(result, "periods", "by period", points, lambda axes: scales.category_axis(axes, labels, time))


def _figures(
    result: Result, section: str, title: str, points: Mapping[str, Points], x_axis: Callable[[Axes], object]
) -> Iterator[Planned]:
    by_metric = {metric: lines for metric in headline.watched_metrics(result) if (lines := _lines(points, metric))}
    for position, (metric, lines) in enumerate(by_metric.items(), 1):
        label, meaning = result.describe(metric).label, headline.meaning(result, metric)
        right = {"bias": 0.0, BEST_SHIFT: 0.0, headline.field_ratio(result): 1.0}.get(metric)
        reading = on_the_band(lines) + ("" if right is None else " A right model stays near the dashed line.")
        plot = partial(_draw, result=result, metric=metric, lines=lines, right=right, x_axis=x_axis)
        shape: canvas.Shape = "wide" if len(by_metric) == 1 else "half"
        named = f"{label} ({meaning}) {title}" if meaning else f"{label} {title}"
        finding = "The table has its figures."
        yield Planned(f"{section}{position}", section, None, named, reading, finding, plot, Priority.MAIN, shape)


def _lines(points: Mapping[str, Points], metric: str) -> dict[str, Line]:
    """Empty, unless some model has two points."""
    lines: dict[str, Line] = {
        name: line
        for name, own in points.items()
        if (line := {at: m[metric] for at, m in own.items() if metric in m and m[metric].value is not None})
    }
    return lines if any(len(line) > 1 for line in lines.values()) else {}


def _draw(
    axes: Axes,
    dots: Dots,
    *,
    result: Result,
    metric: str,
    lines: dict[str, Line],
    right: float | None,
    x_axis: Callable[[Axes], object],
) -> None:
    guide = (
        {} if right is None else dict.fromkeys(sorted({at for line in lines.values() for at in line}), Metric(right))
    )
    draw_lines(axes, lines, looks_of(result), metric_axis(result, metric), ("", guide))
    x_axis(axes)
