"""The track record: each model's outcome and metrics at every review so far."""

import datetime
from dataclasses import replace

from regreport.audit import lineage, privacy
from regreport.schema.checks import Metric
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.register import Record
from regreport.schema.results import Result
from regreport.settings.values import is_date

MOST_REVIEWS = 60
MOST_RECORDS = 200  # of all models
MOST_METRICS = 14
LATEST = 12  # reviews that are never thinned out, as far as the limits allow
# These repeat another metric, or rest on one row, or on a scale that each review estimates anew.
_NOT_KEPT = ("mse", "rmsle", "smape", "adjusted_r2", "mape_nonzero", "median_ae", "max_error", "scaled_mae")
_LARGEST = 1e150  # a stored report may hold anything, and a figure must be able to draw it


def with_track_record(result: Result, before: Result | None) -> Result:
    earlier = _carried(before, result) if before else []
    review = max((record.review for record in earlier), default=0) + 1
    return replace(result, track_record=_thinned(earlier + records_of(result, review)))


def records_of(result: Result, review: int) -> list[Record]:
    return [
        Record(review, result.provenance.date, name, result.rows.used, model.outcome, kept_metrics(model.metrics))
        for name, model in result.models.items()
    ]


def kept_metrics(metrics: dict[str, Metric]) -> dict[str, Metric]:
    """Where there are too many, those of single intervals go first."""
    kept = {
        name: replace(metric, note=None)
        for name, metric in metrics.items()
        if name not in _NOT_KEPT
        and not name.startswith("width_")
        and metric.value is not None
        and all(abs(end or 0) < _LARGEST for end in (metric.value, metric.low, metric.high))
    }
    ranked = sorted(kept, key=lambda name: (name.startswith("interval_score_"), name.startswith("coverage_")))
    return {name: metric for name, metric in kept.items() if name in ranked[:MOST_METRICS]}


def _carried(before: Result, now: Result) -> list[Record]:
    """Under the models' present names. The earlier report is untrusted, so a record that is absurd is dropped."""
    former = lineage.former_names(before, now)
    same_target = not (now.changes and now.changes.alters_target)
    hides_rows = privacy.hides_more_than(before.provenance.settings, now.provenance.settings)
    redefined, private = lineage.redefined(before, now), {BEST_SHIFT, "p95_ae", *before.provenance.settings.metrics}

    def carries(name: str) -> bool:
        """A median may be one row's own value, and so may a metric of the user's."""
        return name not in redefined and not (hides_rows and ("median" in name or name in private))

    return [
        replace(
            record,
            model=lineage.present_name(record.model, before, now, former),
            metrics={name: metric for name, metric in kept_metrics(record.metrics).items() if carries(name)},
            comparable=record.comparable and same_target,
        )
        for record in before.track_record[-MOST_RECORDS:]
        if _day(record.date) and 0 < record.rows < 2**53 and 0 < record.review < 2**31
    ]


def _day(date: str) -> int:
    """Counted from 1; 0 for a text that is no date."""
    return datetime.date.fromisoformat(date).toordinal() if is_date(date) else 0


def _thinned(records: list[Record]) -> list[Record]:
    """The first and the latest reviews stay. Of the others, those go that leave the least gap in time."""
    days = {record.review: _day(record.date) for record in records}
    reviews = sorted(days)
    while len(reviews) > 2 and (len(reviews) > MOST_REVIEWS or len(records) > MOST_RECORDS):
        older = range(1, len(reviews) - min(LATEST, len(reviews) // 2))
        gone = reviews.pop(min(older, key=lambda at: abs(days[reviews[at + 1]] - days[reviews[at - 1]])))
        records = [record for record in records if record.review != gone]
    return records
