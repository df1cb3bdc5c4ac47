"""The mean error in each square of a grid."""

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.schema.places import ErrorMap
from regreport.schema.predictions import Floats
from regreport.stats import neighbours
from regreport.stats.arrays import sum_by
from regreport.stats.neighbours import Patches
from regreport.stats.rounding import round_between, significant
from regreport.stats.sites import central_meridian

_FEWEST_ACROSS, _MOST_ACROSS = 4, 48
_CELLS_PER_SITE = 2
_CELLS_PER_GROUP = 0.5  # under --aggregate-only, so that the usual square has enough rows
_LEAST_COSINE = 0.1  # of the latitude; nearer to a pole, squares are no longer square


def error_map(case: Case, levels: list[Patches]) -> ErrorMap | None:
    coordinates, least = case.data.coordinates, privacy.least_rows(case.settings)
    assert coordinates
    placed = (coordinates.sites.codes < coordinates.sites.count) & (case.kept.weight > 0)
    if coordinates.sites.count < 2 or not placed.any():
        return None
    east, north, weight = coordinates.east[placed], coordinates.north[placed], case.kept.weight[placed]
    if coordinates.degrees:
        centre = central_meridian(east)
        east = (east - centre + 180) % 360 + centre - 180
    (west, far_east), (south, far_north) = _extent(east), _extent(north)
    stretch = 1 / max(np.cos(np.radians((south + far_north) / 2)), _LEAST_COSINE) if coordinates.degrees else 1.0
    wanted = _CELLS_PER_SITE * coordinates.sites.count
    if least > 1:
        wanted = min(wanted, int(_CELLS_PER_GROUP * len(east) / least))
    side = max((far_east - west) / stretch, far_north - south) / np.clip(wanted**0.5, _FEWEST_ACROSS, _MOST_ACROSS)
    if not side:
        return None
    # A round size and a grid through the origin tell nothing of where the outermost rows are.
    height = round_between(side, 1.25 * side)
    width = float(f"{height * stretch:.3g}")
    shown = (west <= east) & (east <= far_east) & (south <= north) & (north <= far_north)
    column, row = (np.floor(values[shown] / size).astype(np.int64) for values, size in ((east, width), (north, height)))
    cells, weight = (column - column.min()) * (np.ptp(row) + 1) + row - row.min(), weight[shown]
    rows, total = np.bincount(cells), sum_by(cells, weight)
    kept = np.flatnonzero((rows >= least) & ~privacy.dominated(total, sum_by(cells, weight * weight), least))
    if 0 < case.kept.rows[0] - rows[kept].sum() < least:  # or the overall mean would give the others away
        kept = np.delete(kept, rows[kept].argmin()) if len(kept) else kept
    if not len(kept):
        return None
    means = sum_by(cells, weight * case.scaled[placed][shown])[kept] / total[kept]
    columns, lines = np.divmod(kept, np.ptp(row) + 1)
    moran = neighbours.moran(levels[0], case.residual, case.data.weight, None) if levels else None
    return ErrorMap(
        list(coordinates.names),
        coordinates.degrees,
        width,
        height,
        (columns + column.min()).tolist(),
        (lines + row.min()).tolist(),
        rows[kept].tolist(),
        significant(means, privacy.DIGITS),
        spread=privacy.rounded(float(case.kept.mean(case.scaled**2)[0]) ** 0.5),
        morans_i=moran.value if moran else None,
    )


def _extent(values: Floats) -> tuple[float, float]:
    """Short of wild points, such as a failed geocode at 0, 0, which would shrink all else to a dot."""
    low, high = np.quantile(values, [0.02, 0.98], method="closest_observation")
    near = values[(2 * low - high <= values) & (values <= 2 * high - low)] if high > low else values
    return float(near.min()), float(near.max())
