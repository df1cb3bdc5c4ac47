"""What the sentences about one model need to know beyond the finding itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from regreport.schema.checks import Metric, Place, Side
from regreport.schema.findings import Remedies
from regreport.schema.metrics import BEST_SHIFT, MetricDescription
from regreport.schema.results import ClassicalTest, ErrorScale
from regreport.settings.declared import Settings
from regreport.wording import words
from regreport.wording.conditions import values_of
from regreport.wording.metric_values import in_a_sentence, show, show_interval

SMALLEST_PERCENT = 0.001  # a smaller share of the actual is not worth quoting
UNLIKE = 1.5  # by this factor, a share that counts all rows alike differs enough to be given too


@dataclass(frozen=True)
class Message:
    """A finding in words. The title is a clause, which a verdict can quote."""

    title: str
    text: str
    advice: str
    gain: str | None = None  # a clause on what a correction would gain, unless the text says so itself
    note: str | None = None  # on the figures of its places, if no gross errors were left out of them
    counts_gross: bool = False  # its figures include the gross errors
    tells_overlap: bool = False  # it says itself what it shares with other findings
    brief: str | None = None  # where and how much, for a reader who is no statistician; by default the first sentence
    on_places: str | None = None  # the part of the text that a table of the places can replace


@dataclass(frozen=True)
class Context:
    model: str
    settings: Settings
    rows: int
    gross_rows: int  # that the patterns leave out
    scale: ErrorScale
    positive: bool  # every actual is above 0
    descriptions: Mapping[str, MetricDescription]  # of the review's metrics
    breusch_pagan: ClassicalTest | None = None
    metrics: dict[str, Metric] = field(default_factory=dict)
    noise: float | None = None  # the errors' standard deviation over the mean actual, where it dwarfs the patterns
    cover_rows: int = 0  # left out with the gross errors, to hide them
    grows: bool = False  # the errors grow with the horizon, and spreads are measured with that taken out
    has_patterns: bool = False  # in the mean, that are findings
    noun: str = "row"  # for a count of rows, which may be a sample's
    all_rows: int | None = None  # if `rows` are only a sample
    cites_gains: bool = True  # a metric set's own loss decides, and gains in RMSE say nothing of it
    checked_metric: str = "rmse"  # the loss that the checks ask whether the model could lower
    by_slope: bool = False  # they test its slopes, and not the residuals
    level: float | None = None  # of the quantile at which it is least
    remedies: Remedies = field(default_factory=Remedies)
    remarks: tuple[Callable[[Place], str | None], ...] = ()  # what else is said of a place's mean error

    @property
    def loss(self) -> str:
        return in_a_sentence(self.descriptions[self.checked_metric])

    @property
    def centre(self) -> str:
        """What a sound model keeps at 0 in every group of rows."""
        return in_a_sentence(self.descriptions[BEST_SHIFT]) if self.by_slope else "mean residual"

    @property
    def signal(self) -> str:
        """What the checks of the mean test, to follow "the"."""
        if not self.by_slope:
            return "errors"
        return "slopes of the loss" if self.level is None else "signs of the errors"

    @property
    def variance(self) -> str:
        return f"variance of the {self.signal}" if self.by_slope else "errors' variance"

    @property
    def typically(self) -> str:
        """Follows an amount by which predictions are off."""
        if not self.by_slope:
            return " on average"
        return " at the median" if self.level == 0.5 else f", judged by {self.loss}"

    def of_the_loss(self, value: float) -> str:
        metric = self.descriptions[self.checked_metric]
        return self.amount(value) if metric.scale == "target" else show(metric, value)

    def counted(self, rows: int) -> str:
        return words.count(rows, self.noun)

    def of_all(self, rows: int) -> str:
        """`rows` is a count among all rows, which a sample can only estimate."""
        return (
            f"about {rows:,} of {self.all_rows:,} rows" if self.all_rows else f"{rows:,} of {self.counted(self.rows)}"
        )

    def on_a_sample(self, rows: int) -> str | None:
        """A sentence, if a figure rests on fewer rows than the checks have."""
        if rows >= self.rows - self.gross_rows - self.cover_rows:
            return None
        return f"It was measured on {rows:,} of the {self.counted(self.rows)}, drawn at random."

    def amount(self, value: float) -> str:
        return words.amount(value, self.settings.unit)

    def figure(self, name: str, metric: Metric) -> str:
        """A value without a unit, with its interval."""
        description, limits = self.descriptions[name], self.settings.thresholds.ranges.get(name, ())
        value, interval = (
            show(description, metric.value, limits=limits),
            show_interval(description, metric, limits=limits),
        )
        return f"{value} (95% interval {interval})" if interval else value

    def subject(self, column: str | None) -> str:
        return "the prediction" if column == self.model else str(column)

    def values(self, side: Side) -> str:
        return values_of(side, self.settings.unit if side.column == self.model else None)

    def where(self, place: Place) -> str:
        return " and ".join(f"{self.subject(side.column)} is {self.values(side)}" for side in place.where)


def leans_under(place: Place) -> bool:
    """The direction that the check tested, on the error scale, unless only the plain mean is clear."""
    if place.shift or (not _excludes_zero(place.scaled) and _excludes_zero(place.residual)):
        return place.direction == "under"
    return (place.scaled.value or 0) > 0


def verb(place: Place) -> str:
    return "under-predicts" if leans_under(place) else "over-predicts"


def is_clear(place: Place) -> bool:
    if place.shift:
        return bool(place.shift.value) and _excludes_zero(place.shift)
    return _excludes_zero(place.scaled) or _excludes_zero(place.residual)


def _excludes_zero(mean: Metric) -> bool:
    return mean.low is None or mean.high is None or not mean.low <= 0 <= mean.high


def misses(place: Place, context: Context, *, interval: bool = True) -> str:
    """A clause on how far the model is off in this place. Where that may be chance, it gives the mean alone."""
    mean, low, high = place.off.value or 0.0, place.off.low, place.off.high
    if not is_clear(place):
        unknown = place.shift and place.shift.value is None
        return f"the {context.centre} is {'not known' if unknown else context.amount(mean)}"
    if leans_under(place) != (place.direction == "under"):
        size = f" by {words.percent(abs(place.scaled_share))}" if place.scaled_share else ""
        return (
            f"the model {verb(place)}{size} when small and large rows count alike, though the large ones make the "
            f"mean residual {context.amount(mean)}"
        )
    remarks = []
    if not place.shift and place.share and abs(place.share) >= SMALLEST_PERCENT:
        remarks.append(f"{words.percent(abs(place.share))} of the mean actual{' there' if place.where else ''}")
        ratio = (place.scaled_share or place.share) / place.share
        if not 1 / UNLIKE < ratio < UNLIKE and _excludes_zero(place.scaled):
            remarks[-1] += f", or {words.percent(abs(ratio * place.share))} when small and large rows count alike"
    if interval and low is not None and high is not None and low * high > 0:
        near, far = words.distances(low, high, context.settings.unit)
        if near != far:
            remarks.append(f"95% interval {near} to {far}")
    remarks += filter(None, (remark(place) for remark in context.remarks if not place.shift))
    text = f"the model {verb(place)} by {context.amount(abs(mean))}{context.typically}"
    return f"{text} ({'; '.join(remarks)})" if remarks else text


def places_along(places: list[Place], context: Context) -> str:
    """One sentence for each place on a single column. The one that is furthest off gets its interval."""
    places = [place for place in places if place.off.value is not None]
    if not places:
        return "The pattern rests on a handful of rows."
    worst = max(places, key=lambda place: (is_clear(place), abs((place.shift or place.scaled).value or 0)))
    said: list[str] = []
    for place in places:
        where = f"it is {context.values(place.where[0])}" if said else context.where(place)
        said.append(f"Where {where}, {misses(place, context, interval=place is worst)}.")
    return " ".join(said)


def worst_in_brief(places: list[Place], context: Context, opening: str | None = None) -> str | None:
    """A plain sentence on the place that is clearly and furthest off, if any is."""
    clear = [place for place in places if place.off.value is not None and is_clear(place)]
    if not clear:
        return None
    place = max(clear, key=lambda place: abs(place.off.value or 0))
    side, share = "low" if leans_under(place) else "high", 0 if place.shift else abs(place.share or 0)
    size = words.percent(share) if SMALLEST_PERCENT <= share < 1 else context.amount(abs(place.off.value or 0))
    text = f"predictions are {size} too {side}{context.typically}."
    if leans_under(place) != (place.direction == "under"):
        text = f"predictions are too {side} when small and large rows count alike."
    opening = opening or f"Where {context.where(place)}"
    return f"{opening}, {text}" if place.where else text[0].upper() + text[1:]


def row_numbers(examples: list[int], rows: int) -> str:
    """A sentence that points to some of so many rows, or nothing."""
    if not examples:
        return ""
    numbers = words.listing([str(number) for number in examples])
    if rows > len(examples):
        return f"See, for example, rows {numbers}."
    return f"See row {numbers}." if rows == 1 else f"See rows {numbers}."


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
