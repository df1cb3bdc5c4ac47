"""The distinct places of the rows, in an order that keeps neighbours together."""

import numpy as np

from regreport.schema.predictions import Floats, Ints, Sites

EARTH_RADIUS_KM = 6371.0088
_BITS = 24  # the data's extent is cut so many times in half. Rows that still share a square share an address.


def find_sites(east: Floats, north: Floats, *, degrees: bool) -> Sites:
    known, codes = np.isfinite(east) & np.isfinite(north), np.zeros(len(east), dtype=np.int32)
    if not known.any():
        return Sites(codes, np.empty((0, 2)))
    if not known.all():
        east, north = east[known], north[known]
    distinct, site = np.unique(
        _along_curve(*(_equal_area(east, north) if degrees else (east, north))), return_inverse=True
    )
    codes[:] = len(distinct)
    codes[known] = site
    points = np.full((len(distinct), 2), np.inf)
    for lowest, values in zip(points.T, (east, north), strict=True):  # which no order of the rows changes
        np.minimum.at(lowest, site, values)
    return Sites(codes, _on_globe(*points.T) if degrees else points)


def central_meridian(longitude: Floats) -> float:
    """Opposite the widest gap between the longitudes, so that an area across the date line stays in one piece."""
    present = np.flatnonzero(np.bincount((longitude % 360).astype(np.intp) % 360))
    gaps = np.diff(present, append=present[0] + 360)
    return float((present[gaps.argmax()] + gaps.max() / 2 + 0.5) % 360 - 180)


def _equal_area(longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
    """The sinusoidal projection, in degrees of latitude."""
    from_centre = (longitude - central_meridian(longitude) + 180) % 360 - 180
    return from_centre * np.cos(np.radians(latitude)), latitude


def _on_globe(longitude: Floats, latitude: Floats) -> Floats:
    east, north = np.radians(longitude), np.radians(latitude)
    axes = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return np.asarray(EARTH_RADIUS_KM * np.column_stack(axes))


def distances(first: Floats, second: Floats) -> Floats:
    """Between pairs of points; on the globe, along its surface."""
    straight: Floats = np.linalg.norm(first - second, axis=-1)
    if first.shape[-1] == 2:
        return straight
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(straight / (2 * EARTH_RADIUS_KM), 1))


def _along_curve(east: Floats, north: Floats) -> Ints:
    """Each point's position along Hilbert's curve through the square that holds them all."""
    side = max(np.ptp(east), np.ptp(north)) or 1.0
    x, y = (((values - values.min()) / side * (2**_BITS - 1)).astype(np.int32) for values in (east, north))
    position = np.zeros(len(x), dtype=np.int64)
    for bit in reversed(range(_BITS)):
        right, upper = (x >> bit) & 1, (y >> bit) & 1
        position = (position << 2) | ((3 * right) ^ upper)
        # The curve runs through a lower quarter transposed, and through the lower right one also reversed.
        lower = upper - 1
        flip, swap = lower & -right, lower & (x ^ y)
        x, y = x ^ flip ^ swap, y ^ flip ^ swap
    return position
