"""The words of the check `spatial`, and of the notes on coordinates."""

from regreport.domains.places.check import CorrelationRange
from regreport.schema.findings import Finding
from regreport.schema.predictions import Coordinates
from regreport.wording import words
from regreport.wording.context import Context, Message, misses, sentences, worst_in_brief
from regreport.wording.gains import would_gain


def spatial(finding: Finding, detail: CorrelationRange, context: Context) -> Message:
    within = f"Errors are alike within about {distance(detail.distance, in_kilometres=detail.in_kilometres)}"
    areas = " ".join(
        f"Where {context.where(place)}, {misses(place, context, interval=False)}."
        for place in finding.places
        if place.off.value is not None
    )
    share = words.percent(finding.effect or 0)
    text = sentences(
        f"{within}: those of a place's neighbours foretell {share} of the {context.variance}.",
        areas,
        "The worst of many areas may be somewhat less far off in new data." if areas else None,
    )
    return Message(
        "Neighbouring places share their errors",
        text,
        "Give the model what differs from place to place: the location itself, or the outcomes of its neighbours.",
        would_gain("Among places like those reviewed, a correction from the neighbours' errors", finding, context),
        brief=worst_in_brief(finding.places, context, f"{within}; in one area") or f"{within}.",
        on_places=areas or None,
    )


def distance(length: float, *, in_kilometres: bool) -> str:
    """
    >>> distance(0.4321, in_kilometres=True), distance(1234, in_kilometres=False)
    ('430 m', '1,200 units of the coordinates')
    """
    unit = "km" if in_kilometres else "units of the coordinates"
    if in_kilometres and length < 1:
        length, unit = 1000 * length, "m"
    return f"{words.exact(float(f'{length:.2g}'), may_be_year=False)} {unit}"


def on_coordinates(coordinates: Coordinates, unplaced: int, *, allowed_for: bool) -> str:
    east, north = coordinates.names
    return sentences(
        f"{east} and {north} are read as degrees on the globe."
        if coordinates.degrees
        else f"{east} and {north} are read as a plane, since they are not named as longitude and latitude.",
        "Intervals and checks allow for errors that are shared by an address or by an area."
        if allowed_for
        else f"With only {words.count(coordinates.sites.count, 'place')}, intervals and checks take these as given.",
        f"Rows without a place, which are scored but not mapped: {unplaced:,}." if unplaced else None,
    )
