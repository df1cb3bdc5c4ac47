"""Sentences on the error scale, the distribution of the residuals, and how the rows were treated."""

from typing import Literal

from regreport.schema.results import ErrorScale
from regreport.settings.declared import Settings
from regreport.wording import words

_AXES = {
    "absolute": "Actual − predicted",
    "counts": "Residual / √prediction",
    "relative": "Residual, % of the prediction",
    "series": "Residual / series' mean miss",
}


def error_scale(
    kind: Literal["absolute", "counts", "relative", "series"], floor: float | None, settings: Settings
) -> ErrorScale:
    declared = settings.scale != "auto"
    how = {
        "absolute": "in the target's own unit",
        "counts": "relative to the square root of the prediction",
        "relative": "in percent of the prediction",
        "series": "against each series' own mean miss",
    }[kind]
    summary = f"The checks judge errors {how}"
    if declared:
        summary += ", as declared"
    elif kind != "absolute":
        summary += ", so that small and large rows count alike"
    if floor:
        size = words.with_unit(words.exact(floor, may_be_year=False), settings.unit)
        summary += f"; a prediction smaller than {size} counts as that size"
    return ErrorScale(kind, floor, declared, _AXES[kind], f"{summary}.")


def middle_range(share: float, low: float, high: float, settings: Settings) -> str:
    weighted = ", by weight," if settings.weighted_by else ""
    ends = " and ".join(words.amount(end, settings.unit) for end in (low, high))
    return f"The middle {words.level(share)} of the residuals{weighted} lie between {ends}."


def on_weights(settings: Settings) -> str:
    return f"Rows are weighted by {settings.weight}, except in the classical tests and in counts of rows."


def on_clusters(count: int, name: str) -> str:
    return f"Intervals and checks allow for {words.count(count, 'cluster')} of {name}."


def on_uncounted_clusters(name: str) -> str:
    return f"Intervals and checks allow for the clusters of {name}."


def on_parts(sampled: int, rows: int, settings: Settings) -> list[str]:
    notes = [
        "The data was read part by part. The metrics that follow from sums, the tables of levels, the paired "
        f"differences, the largest misses and the errors by period come from all {rows:,} rows. The other checks, the "
        f"metrics that rank the rows, such as the median, the curves and the other tables come from {sampled:,} "
        "sampled rows. The sample holds the most extreme rows and more than its share of small levels, and is weighted "
        "to stand for the whole."
    ]
    if settings.split:
        notes.append(
            f"The table by {settings.split} and the comparison of training and held-out losses come from all rows too, "
            "apart from the metrics that rank the rows."
        )
    if settings.all_features:
        notes.append("Which columns can be features was judged on some of the rows only.")
    if settings.id:
        notes.append(f"Rows that repeat an earlier row and its {settings.id} were sought among some of the rows only.")
    return notes


def on_time(name: str, periods: int, *, allowed_for: bool) -> str:
    if allowed_for:
        return (
            f"Intervals and checks allow for errors that are shared by a period of {name}, or that persist over it. "
            "Findings do so after taking out any drift, so a mean can have another interval there than in a table."
        )
    return (
        f"With only {words.count(periods, 'distinct value')} of {name}, intervals and checks take these periods as "
        "given. They do not allow for how other periods might differ."
    )


def on_gaps(name: str, rows: int, noun: str) -> str:
    return f"{name} is missing in {words.count(rows, noun)}, which stay in the metrics."


def on_pockets(searched: list[str], total: int, model: str | None) -> str:
    names = words.listing(searched, len(searched))
    whose = f" of {model}" if model else ""
    return (
        f"Pockets in the errors{whose} were searched for in pairs of {len(searched)} of the {total} columns: {names}."
    )


def on_bias(value: float, *, within_noise: bool) -> str:
    noise = ", though within noise" if within_noise else ""
    return f"The model {'under' if value > 0 else 'over'}-predicts on average{noise}."


def on_few_series(count: int, name: str) -> str:
    return f"The {count} levels of {name} are taken as given; nothing allows for how others might differ."


def on_exposure(name: str) -> str:
    return (
        f"Actuals and predictions are divided by {name}, and rows are weighted by it. Errors are so per unit of "
        f"{name}; the largest misses and the totals are as given."
    )


def on_log_target(base: str) -> str:
    kind = "natural" if base == "e" else "base-10"
    return f"Actuals and predictions were given as {kind} logarithms, and are scored in the target's own units."
