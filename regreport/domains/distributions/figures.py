"""The PIT histogram, and the errors against the stated spread."""

from collections.abc import Iterator

import numpy as np

from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import DOT, GREY, INK, Axes
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.schema.calibration import PitBar, SpreadBand

WIDE_RANGE = 10  # of the bands' values, from which both axes are logarithmic


def plan(subject: Subject) -> Iterator[Planned]:
    found = subject.model.calibration
    if found is None or not found.pit:
        return
    checks, columns = subject.checks("coverage"), subject.result.provenance.settings
    others = {None, subject.name, columns.time, *columns.features, *columns.segments, *subject.model.segments}
    along_the_spread = [check for check in checks if check.on not in others] if found.bands else []
    yield subject.figure(
        "pit",
        "quantiles",
        lambda axes, _: _histogram(axes, found.pit, subject.share_of),
        title="Where the actuals fall in their distributions (PIT)",
        reading="A right model keeps all bars between the dashed lines, 19 times in 20. High ends mean too sure; a "
        "hump, too cautious; a slope, off centre.",
        shows=[check for check in checks if check not in along_the_spread],
        priority=Priority.MAIN,
    )
    if found.bands:
        unit = "of logarithms" if found.form == "lognormal" else subject.unit
        yield subject.figure(
            "stated-spread",
            "quantiles",
            lambda axes, _: _bands(axes, found.bands, unit),
            title="Errors against the stated spread",
            reading="Rows in bands of their stated spread, with 95% intervals. Above the line, the model is too sure."
            + (" Few draws flatten the points, even if they are right." if found.draws else ""),
            shows=along_the_spread,
            finding=found.on_bands,
        )


def _histogram(axes: Axes, bars: list[PitBar], share_of: str) -> None:
    edges = np.array([*(bar.start for bar in bars), bars[-1].end])
    shares, low, high = 100 * np.array([[bar.share, bar.low, bar.high] for bar in bars]).T
    scales.y_axis(axes, (0, 1.08 * max(shares.max(), high.max()) or 1), f"Share of {share_of} (%)")
    scales.x_axis(axes, (0, 1), "Quantile at which the actual falls")
    axes.bar(edges[:-1], shares, np.diff(edges), align="edge", color=DOT, alpha=0.75, edgecolor="white", linewidth=0.5)
    axes.stairs(high, edges, baseline=low, fill=True, color=GREY, alpha=0.15)
    for limit in (low, high):
        axes.stairs(limit, edges, baseline=None, color=INK, linewidth=0.8, linestyle="--")


def _bands(axes: Axes, bands: list[SpreadBand], unit: str | None) -> None:
    stated, ends = np.array([band.stated for band in bands]), marks.ends_of([band.observed for band in bands])
    values = np.append(stated, ends[0])
    log = bool(min(stated.min(), ends.min()) > 0 and values.max() > WIDE_RANGE * values.min())
    floor = [] if log else [0]
    scales.y_axis(axes, scales.interval_limits(ends, [*stated, *floor], log=log), canvas.titled("RMSE", unit), log=log)
    scales.x_axis(axes, scales.span_of([*stated, *floor], log=log), "RMSE the model implies", log=log)
    marks.reference_line(axes, axes.get_xlim(), axes.get_xlim())
    marks.upright_intervals(axes, stated, ends)
