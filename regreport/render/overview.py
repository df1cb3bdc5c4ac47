"""Many reports as one page: a row for each report and model, and what is open in their registers."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from regreport.render import headline, outcome
from regreport.render.outcome import Signal
from regreport.render.view import View
from regreport.schema.register import Entry
from regreport.schema.results import Result

MOST_METRICS = 4  # on the page; the table has all of the headline
_TONES = ("bad", "unsure", "good", "plain")
_TRENDS = ("worse", "mixed", "unclear", None, "better")


@dataclass(frozen=True)
class ModelRow:
    """One model of one report. It is `superseded` if a later report among those given was set against its own."""

    report: str
    title: str
    target: str
    model: str
    date: str
    rows: int
    outcome: str
    signal: Signal
    requirements_not_met: int
    trend: str | None
    entries: list[Entry]  # the open ones
    metrics: dict[str, float | None]
    shown: dict[str, str]  # its first metrics in words, by label
    history: tuple[str, list[float]]  # a loss's label, and its value at each review
    superseded: bool = False

    @property
    def overdue(self) -> int:
        return sum(entry.overdue for entry in self.entries)

    @property
    def urgency(self) -> tuple[bool, int, int, int, int, int]:
        tone, trend = _TONES.index(self.signal.tone), _TRENDS.index(self.trend)
        return self.superseded, tone, -self.overdue, -self.requirements_not_met, -len(self.entries), trend

    def flat(self) -> dict[str, Any]:
        names = ("report", "title", "target", "model", "date", "rows", "outcome", "requirements_not_met", "trend")
        counts = {"open": len(self.entries), "overdue": self.overdue, "superseded": self.superseded}
        own = {name: getattr(self, name) for name in names} | {"status": self.signal.label} | counts
        return own | {f"{name} (metric)" if name in own else name: value for name, value in self.metrics.items()}

    @property
    def sparkline(self) -> str:
        """The points of its history in a box of 60 by 16. The scale starts at 0, so that noise looks small."""
        values = self.history[1]
        if len(values) < 2 or min(values) < 0 or not max(values):
            return ""
        step = 58 / (len(values) - 1)
        return " ".join(f"{1 + at * step:.1f},{15 - 14 * value / max(values):.1f}" for at, value in enumerate(values))


def rows_of(report: str, result: Result, date: str) -> list[ModelRow]:
    """Entries are overdue by the overview's `date`. Those that are about no one model count for each under review."""
    view, judged, rows = View(result), result.under_review, []
    pending = [replace(entry, overdue=entry.is_overdue(date)) for entry in result.register if entry.status == "open"]
    loss = next(iter(headline.watched_metrics(result)), "")
    for name, model in result.models.items():
        records = (record for record in result.track_record if record.model == name and record.comparable)
        values = [value for r in records if loss in r.metrics and (value := r.metrics[loss].value) is not None]
        keys = [key for key in view.headline if key in model.metrics]
        rows.append(
            ModelRow(
                report,
                view.title,
                str(result.provenance.settings.actual),
                name,
                result.provenance.date,
                min(max(result.rows.used, 0), 2**53),
                model.outcome,
                outcome.of_a_model(result, name),
                sum(not rule.is_met for rule in result.requirements if rule.model == name),
                result.changes.trends.get(name) if result.changes else None,
                [e for e in pending if e.model == name or (e.model not in result.models and name in judged)],
                {key: model.metrics[key].value for key in keys},
                {result.describe(key).label: view.value(key, model.metrics[key]) for key in keys[:MOST_METRICS]},
                (result.describe(loss).label, values),
            )
        )
    return rows


def open_entries(rows: list[ModelRow]) -> list[dict[str, Any]]:
    """Each once, the overdue first and then by when they are due. A superseded report's have been carried on."""
    found = {(row.report, entry.id): entry for row in rows if not row.superseded for entry in row.entries}
    order = sorted(found, key=lambda key: (not found[key].overdue, found[key].due is None, found[key].due or ""))
    return [{"report": report, **asdict(found[report, key])} for report, key in order]
