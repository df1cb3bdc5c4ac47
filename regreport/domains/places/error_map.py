"""How far the model is off in each square of a grid."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.schema.error_map import ErrorMap
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.predictions import Coordinates, Floats, Ints
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.stats import neighbours
from regreport.stats.groups import Groups
from regreport.stats.neighbours import Patches
from regreport.stats.rounding import round_between, significant
from regreport.stats.sites import central_meridian

_FEWEST_ACROSS, _MOST_ACROSS = 4, 48
_SQUARES_PER_SITE = 2
_ROWS_PER_SQUARE = 2 * MIN_GROUP_ROWS  # where a square must hold a group of rows, so that most do
_LEAST_COSINE = 0.1  # of the latitude; nearer to a pole, squares are no longer square


def error_map(case: Case, levels: list[Patches]) -> ErrorMap | None:
    """Of the mean error on the error scale. Where the checks follow a loss's slopes, of the best shift under it."""
    coordinates, least = case.data.coordinates, privacy.least_rows(case.settings)
    assert coordinates
    rows: Ints = np.flatnonzero((coordinates.sites.codes < coordinates.sites.count) & (case.kept.weight > 0))
    if not len(rows):
        return None
    most = _SQUARES_PER_SITE * coordinates.sites.count
    if least > 1 or case.slopes:  # a lone row's best shift is its residual, whatever the loss
        most = min(most, len(rows) // _ROWS_PER_SQUARE)
    if (grid := _grid(coordinates, rows, most)) is None:
        return None
    width, height, rows, column, line = grid
    lines = int(np.ptp(line)) + 1
    codes = (column - column.min()) * lines + line - line.min()
    squares = Groups.of(case.kept.weight[rows], codes=codes, count=int(codes.max()) + 1)
    if case.slopes:
        errors = case.criteria.metrics[BEST_SHIFT].score(replace(case.loss.take(rows).rows, groups=squares)).value
    else:
        errors = squares.mean(case.scaled[rows])
    private = (squares.rows < least) | privacy.dominated(squares.total, squares.weights.squares, least)
    shown = np.flatnonzero(~private & np.isfinite(errors))
    if len(shown) and 0 < case.kept.rows[0] - squares.rows[shown].sum() < least:
        shown = np.delete(shown, squares.rows[shown].argmin())  # or the overall mean would give the others away
    if not len(shown):
        return None
    moran = neighbours.moran(levels[0], case.residual, case.data.weight, None) if levels else None
    return ErrorMap(
        list(coordinates.names),
        coordinates.degrees,
        width,
        height,
        (shown // lines + column.min()).tolist(),
        (shown % lines + line.min()).tolist(),
        squares.rows[shown].tolist(),
        significant(errors[shown], privacy.DIGITS),
        spread=privacy.rounded(float(case.kept.mean((case.residual if case.slopes else case.scaled) ** 2)[0]) ** 0.5),
        morans_i=moran.value if moran else None,
    )


def _grid(coordinates: Coordinates, rows: Ints, most: int) -> tuple[float, float, Ints, Ints, Ints] | None:
    """A square's width and height, those of the rows that lie on the map, and each one's column and line."""
    east, north = coordinates.east[rows], coordinates.north[rows]
    if coordinates.degrees:
        centre = central_meridian(east)
        east = (east - centre + 180) % 360 + centre - 180
    (west, far_east), (south, far_north) = _extent(east), _extent(north)
    stretch = 1 / max(np.cos(np.radians((south + far_north) / 2)), _LEAST_COSINE) if coordinates.degrees else 1.0
    side = max((far_east - west) / stretch, far_north - south) / np.clip(most**0.5, _FEWEST_ACROSS, _MOST_ACROSS)
    if not side:
        return None
    # A round size and a grid through the origin tell nothing of where the outermost rows are.
    height = round_between(side, 1.25 * side)
    width = float(f"{height * stretch:.3g}")
    inside = (west <= east) & (east <= far_east) & (south <= north) & (north <= far_north)
    column, line = (
        np.floor(values[inside] / size).astype(np.int64) for values, size in ((east, width), (north, height))
    )
    return width, height, rows[inside], column, line


def _extent(values: Floats) -> tuple[float, float]:
    """Short of wild points, such as a failed geocode at 0, 0, which would shrink all else to a dot."""
    low, high = np.quantile(values, [0.02, 0.98], method="closest_observation")
    near = values[(2 * low - high <= values) & (values <= 2 * high - low)] if high > low else values
    return float(near.min()), float(near.max())
