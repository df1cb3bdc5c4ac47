"""The ratio by which a domain judges, by feature and by level."""

from collections.abc import Iterator
from functools import partial

from regreport.compute.dots import Dots
from regreport.domains import pages as domains
from regreport.render.figures import marks, scales
from regreport.render.figures.canvas import Axes
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.render.figures.segments import ByLevel, levels_figure
from regreport.render.levels import MOST_CHARTS, ranked_columns
from regreport.schema.predictions import MISSING_LABEL
from regreport.schema.results import RatioBand
from regreport.wording import words


def plan(subject: Subject) -> Iterator[Planned]:
    domain = domains.leading(subject.result)
    if subject.model.point != "none" and domain and domain.ratio:
        yield from _by_feature(subject, domain.ratio, domain.ratio_reading)
        yield from _by_level(subject, domain.ratio, domain.ratio_reading)


def _by_feature(subject: Subject, metric: str, how_to_read: str) -> Iterator[Planned]:
    for position, (name, bands) in enumerate(subject.model.feature_bands.items(), 1):
        yield subject.figure(
            f"feature-ratios{position}",
            "features",
            partial(_along_a_feature, name=name, bands=bands, label=subject.result.describe(metric).label),
            title=f"{subject.result.describe(metric).label} by {words.shorten(name, 60)}",
            reading=f"Bands of equal size, named by where they start, with 95% intervals. {how_to_read}",
            shows=subject.checks("slope", "curvature", on=name),
            priority=Priority.DETAIL,
        )


def _by_level(subject: Subject, metric: str, how_to_read: str) -> Iterator[Planned]:
    label = subject.result.describe(metric).label
    drawn = ByLevel(metric, label, label, 1, how_to_read)
    for position, name in enumerate(ranked_columns(subject.model, subject.model.segments)[:MOST_CHARTS], 1):
        priority = Priority.USUAL if position == 1 else Priority.DETAIL
        yield from levels_figure(subject, name, f"level-ratios{position}", priority, drawn)


def _along_a_feature(axes: Axes, dots: Dots, *, name: str, bands: list[RatioBand], label: str) -> None:
    ends = marks.ends_of([band.ratio for band in bands])
    scales.y_axis(axes, scales.interval_limits(ends, [1]), label)
    at = scales.category_axis(axes, [start_of(band) for band in bands], name)
    marks.reference_line(axes, axes.get_xlim(), [1, 1])
    marks.upright_intervals(axes, at, ends)


def start_of(band: RatioBand) -> str:
    """A band's name on an axis."""
    if band.label == MISSING_LABEL:
        return "none"
    return "low" if band.start is None else words.exact(band.start)
