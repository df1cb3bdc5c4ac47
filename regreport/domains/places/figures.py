"""The map of the errors, drawn from the data alone."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle

from regreport.domains.places import wording
from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import Axes
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.render.metric_names import bias_metric
from regreport.schema.checks import Place
from regreport.schema.error_map import ErrorMap
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.predictions import Floats
from regreport.stats.sites import EARTH_RADIUS_KM
from regreport.wording import words

TOO_HIGH, RIGHT, TOO_LOW = "#01665e", "#ece9e2", "#8c510a"
_COLOURS = LinearSegmentedColormap.from_list("errors", [TOO_HIGH, RIGHT, TOO_LOW])
_TALLEST = 3.2  # inches


def plan(subject: Subject) -> Iterator[Planned]:
    if (found := subject.model.map) is None:
        return
    checks = subject.checks("spatial")
    areas = [place for check in checks if check.status == "problem" for place in check.places]
    side = found.height * (math.radians(EARTH_RADIUS_KM) if found.degrees else 1)
    shown, scale = "mean error", subject.model.scale.kind if subject.model.scale else "absolute"
    if bias_metric(subject.model) == BEST_SHIFT:
        shown, scale = subject.offset_label.lower(), "absolute"
    reading = [
        f"Each square, {wording.distance(side, in_kilometres=found.degrees)} wide, shows the {shown} of its rows.",
        "Where neighbours share no errors, the shades are mixed at random.",
    ]
    if areas:
        reading.append("The worst areas are framed.")
    if left_out := subject.result.rows.used - sum(found.rows):
        reading.append(f"Not shown: {words.count(left_out, 'row')}.")
    if found.morans_i is not None:
        reading.append(f"Moran's I of the residuals is {found.morans_i:.2f}.")
    yield subject.figure(
        "map",
        "places",
        lambda axes, _: _draw(axes, found, areas, scale, subject.unit),
        title="Where the errors are",
        reading=" ".join(reading),
        shows=checks,
        priority=Priority.USUAL,
    )


def _draw(axes: Axes, found: ErrorMap, areas: list[Place], scale: str, unit: str | None) -> None:
    columns, lines, errors = np.array(found.columns), np.array(found.lines), np.array(found.errors)
    limit = float(f"{max(np.quantile(np.abs(errors), 0.95), found.spread / 2) or 1:.2g}")
    size = {"absolute": words.amount(limit, unit), "relative": words.percent(limit / 100)}.get(scale)
    by = f" by {size} or more" if size and canvas.is_wide(axes) else ""
    key = {TOO_LOW: f"Too low{by}", RIGHT: "Right", TOO_HIGH: f"Too high{by}"}
    canvas.legend(axes, [(marks.key_mark(colour, "s"), label) for colour, label in key.items()])
    across = np.arange(columns.min(), columns.max() + 2) * found.width
    up = np.arange(lines.min(), lines.max() + 2) * found.height
    if canvas.is_wide(axes):
        canvas.set_inner_height(axes, _TALLEST)
    _draw_axes(axes, found, across, up)
    grid = np.full((len(up) - 1, len(across) - 1), np.nan)
    grid[lines - lines.min(), columns - columns.min()] = errors
    axes.pcolormesh(across, up, grid, cmap=_COLOURS, vmin=-limit, vmax=limit, rasterized=True, zorder=2)
    for place in areas:
        west, east = _ends(place, found.names[0], across, longitude=found.degrees)
        south, north = _ends(place, found.names[1], up)
        if west < east:  # or else it lies across the date line
            frame = Rectangle((west, south), east - west, north - south, fill=False, edgecolor=canvas.INK, zorder=3)
            axes.add_patch(frame)


def _draw_axes(axes: Axes, found: ErrorMap, across: Floats, up: Floats) -> None:
    """The margins grow until a square of the grid is square on the page."""
    scales.y_axis(axes, (up[0], up[-1]), canvas.text(found.names[1], 30))
    margins, (page_width, page_height) = canvas.margins_of(axes), canvas.figure_of(axes).get_size_inches()
    width, height = page_width - margins["left"] - margins["right"], page_height - margins["top"] - margins["bottom"]
    square = min(width / (len(across) - 1), height / (len(up) - 1))
    spare_height = height - square * (len(up) - 1)
    canvas.set_margins(axes, bottom=margins["bottom"] + spare_height / 2, top=margins["top"] + spare_height / 2)
    spare = (width / square - (len(across) - 1)) * found.width / 2
    scales.x_axis(axes, (across[0] - spare, across[-1] + spare), found.names[0])


def _ends(place: Place, name: str, edges: Floats, *, longitude: bool = False) -> Floats:
    """Of an area along one axis, within the map."""
    side = next((side for side in place.where if side.column == name), None)
    ends = np.array([side.low, side.high] if side else [None, None], dtype=np.float64)
    if longitude:  # the map may show 250° as −110°
        ends -= 360 * np.round((ends - edges.mean()) / 360)
    return np.where(np.isnan(ends), edges[[0, -1]], ends.clip(edges[0], edges[-1]))
