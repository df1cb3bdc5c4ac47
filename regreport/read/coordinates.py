"""Where each row is."""

import numpy as np

from regreport.read.columns import finite
from regreport.read.names import words_of
from regreport.read.parsed import Columns
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Coordinates
from regreport.stats.sites import find_sites

_LONGITUDE, _LATITUDE = {"lon", "long", "lng", "longitude"}, {"lat", "latitude"}


def in_degrees(given: list[str]) -> tuple[str, str] | None:
    """The longitude and the latitude, if the two are named so, in either order.

    >>> in_degrees(["pickupLat", "pickup_lng"]), in_degrees(["x", "y"])
    (('pickup_lng', 'pickupLat'), None)
    """
    for east, north in (given, given[::-1]):
        if _LONGITUDE.intersection(words_of(east)) and _LATITUDE.intersection(words_of(north)):
            return east, north
    return None


def coordinates_of(table: Table, columns: Columns, rows: Bools | slice) -> Coordinates | None:
    if not (given := columns.settings.coordinates):
        return None
    degrees = in_degrees(given)
    east, north = degrees or given
    for name, what, low, high in ((east, "longitude", -180, 360), (north, "latitude", -90, 90)) if degrees else ():
        values = columns.numbers[name][rows]
        if (beyond := (values < low) | (values > high)).any():
            complaint = f"is no {what} in degrees. If these lie in a plane, give the columns other names, as x and y."
            raise table.error(name, int(np.arange(table.rows)[rows][beyond.argmax()]), complaint)
    x, y = (finite(columns.numbers[name][rows]) for name in (east, north))
    return Coordinates((east, north), x, y, bool(degrees), find_sites(x, y, degrees=bool(degrees)))
