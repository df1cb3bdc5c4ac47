"""Actual beside expected: by band of the prediction (lift), and by each segment and feature (one-way charts)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.artist import Artist

from regreport.compute.dots import Dots
from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import GRID, INK, Axes, Look, titled
from regreport.render.figures.lines import MOST_MODELS
from regreport.render.figures.planned import Planned, Priority, Subject, looks_of
from regreport.render.figures.ratios import start_of
from regreport.render.levels import ranked_columns
from regreport.schema.checks import SAMPLED
from regreport.schema.predictions import Floats
from regreport.schema.results import RatioBand, Result, Totals
from regreport.wording import words
from regreport.wording.context import sentences

MOST_ONE_WAYS = 24
MOST_LEVELS = 15
BAR_HEIGHT = 0.3  # of the figure, for the largest exposure
WIDE_FROM = 40  # letters of the levels' names, with a space for each

Line = tuple[str, list[float]]


@dataclass(frozen=True)
class OneWay:
    column: str
    names: list[str]
    totals: dict[str, list[Totals]]  # by model
    remark: str
    ordered: bool


def plan(subject: Subject) -> Iterator[Planned]:
    bands = subject.model.lift
    if len(bands) > 1:
        first, last = (words.number(band.actual) for band in (bands[0], bands[-1]))
        yield subject.figure(
            "lift",
            "field",
            lambda axes, _: _lift(axes, bands, "prediction", subject.result),
            title="Lift",
            reading=_of_bands(
                "Bands of equal exposure. For a good model the actual climbs steeply, and the prediction with it.",
                bands,
            ),
            shows=subject.checks("baseline", "bias") + subject.checks("slope", "curvature", on=subject.name),
            finding=f"The mean actual is {first} in the lowest band and {last} in the highest.",
            priority=Priority.MAIN,
        )


def plan_double_lift(result: Result) -> Iterator[Planned]:
    if result.ranking and len(bands := result.ranking.double_lift) > 1:
        first, second = bands[0].predicted
        yield Planned(
            "double-lift",
            "comparison",
            None,
            "Double lift",
            _of_bands(
                f"Bands of equal exposure, by {first} over {second}. The better model follows the actual line.", bands
            ),
            result.ranking.summary,
            lambda axes, _: _lift(axes, bands, "ratio of the predictions", result),
            Priority.MAIN,
            "wide",
        )


def plan_one_ways(result: Result) -> Iterator[Planned]:
    """One chart for all the models, or for the first few."""
    names = [name for name in result.under_review if result.models[name].totals][:MOST_MODELS]
    if not names:
        return
    lead = result.models[names[0]]
    columns = ranked_columns(lead, [*lead.segments, *lead.feature_bands])[:MOST_ONE_WAYS]
    for position, column in enumerate(columns, 1):
        chart = (
            _of_a_segment(result, names, column) if column in lead.segments else _of_a_feature(result, names, column)
        )
        if len(chart.names) < 2:
            continue
        crowded = len(chart.totals) > 2 or sum(len(name) + 1 for name in chart.names) > WIDE_FROM
        shape: canvas.Shape = "wide" if crowded else "half"
        title = f"Actual and expected by {words.shorten(column, 60)}"
        plot = partial(_one_way, chart=chart, result=result)
        reading, finding = f"Bars are exposure. {chart.remark}".strip(), "The JSON output has the figures."
        yield Planned(f"one-way{position}", "one-ways", None, title, reading, finding, plot, Priority.USUAL, shape)


def _of_a_segment(result: Result, models: list[str], column: str) -> OneWay:
    tables = {
        name: {level.label: level.totals for level in result.models[name].segments.get(column, []) if level.totals}
        for name in models
    }
    first = tables[models[0]]
    largest = set(sorted(first, key=lambda label: -first[label].exposure)[:MOST_LEVELS])
    labels = [label for label in first if label in largest]
    totals = {name: [table[label] for label in labels] for name, table in tables.items() if largest <= table.keys()}
    count = result.models[models[0]].level_counts[column]
    remark = f"Shown: the {len(labels)} largest of {count:,} levels." if len(labels) < count else ""
    return OneWay(column, labels, totals, remark, ordered=False)


def _of_a_feature(result: Result, models: list[str], column: str) -> OneWay:
    tables = {name: bands for name in models if (bands := result.models[name].feature_bands.get(column))}
    totals = {name: [band.totals for band in bands if band.totals] for name, bands in tables.items()}
    first = tables[models[0]]
    remark = _of_bands("Bands are named by where they start.", first)
    return OneWay(column, list(map(start_of, first)), totals, remark, ordered=True)


def _of_bands(reading: str, bands: list[RatioBand]) -> str:
    """How to read a figure, and then whether its bands are those of a sample."""
    return sentences(reading, SAMPLED if SAMPLED in (bands[0].ratio.note or "") else None)


def _one_way(axes: Axes, dots: Dots, *, chart: OneWay, result: Result) -> None:
    shared = next(iter(chart.totals.values()))
    lines = [(name, [(t.expected or 0) / t.exposure for t in totals]) for name, totals in chart.totals.items()]
    lines.insert(0, ("actual", [t.actual / t.exposure for t in shared]))
    low, high = scales.span_of([means for _, means in lines])
    under_the_lines = low - (high - low) * BAR_HEIGHT / (1 - BAR_HEIGHT)
    scales.y_axis(axes, (max(under_the_lines, min(low, 0)), high), titled("Mean", result.provenance.settings.unit))
    at = scales.category_axis(axes, chart.names, chart.column, ordered=chart.ordered)
    exposure = np.array([t.exposure for t in shared])
    heights = BAR_HEIGHT * exposure / exposure.max()
    axes.bar(at, heights, width=0.6, color=GRID, transform=axes.get_xaxis_transform(), zorder=0.5)
    _draw(axes, at, lines, looks_of(result))


def _lift(axes: Axes, bands: list[RatioBand], order: str, result: Result) -> None:
    lines = [("actual", [band.actual for band in bands])]
    lines += [(name, [band.predicted[name] for band in bands]) for name in bands[0].predicted]
    scales.y_axis(axes, scales.span_of([means for _, means in lines]), titled("Mean", result.provenance.settings.unit))
    _draw(axes, scales.band_axis(axes, len(bands), f"Band, by {order}"), lines, looks_of(result))


def _draw(axes: Axes, at: Floats, lines: list[Line], looks: dict[str, Look]) -> None:
    """The first line is the actual."""
    longest = min(16, (70 if canvas.is_wide(axes) else 36) // len(lines))
    entries: list[tuple[Artist, str]] = []
    for (name, means), (colour, marker) in zip(
        lines, [(INK, "o"), *(looks[name] for name, _ in lines[1:])], strict=True
    ):
        axes.plot(at, means, color=colour, marker=marker, markersize=3.5, linewidth=1.2)
        entries.append((marks.key_mark(colour, marker), canvas.text(name, longest)))
    canvas.legend(axes, entries)
