"""What one review hands on to the next: the register of findings, and the track record."""

from dataclasses import dataclass
from typing import Literal

from regreport.schema.checks import Metric

Outcome = Literal["problems", "unproven", "clear"]
EntryStatus = Literal["open", "closed", "accepted"]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A line of the register. Its `id` stays the same from review to review. Dates are YYYY-MM-DD.

    `kind` and `on` name the check that raised it. If that check does not find it now, `remark` says why.
    """

    id: str
    source: Literal["check", "reviewer", "condition"]
    title: str
    raised: str
    model: str | None = None
    kind: str | None = None
    on: str | None = None
    text: str | None = None
    severity: str | None = None
    recommendation: str | None = None
    response: str | None = None
    owner: str | None = None
    due: str | None = None
    status: EntryStatus = "open"
    overdue: bool = False
    remark: str | None = None

    def is_overdue(self, date: str) -> bool:
        return self.status == "open" and self.due is not None and self.due < date


@dataclass(frozen=True)
class Record:
    """One model at one review. Reviews are numbered from 1. `outcome` is null where an old report did not keep it.

    `comparable` is false if the target, its unit or its weights were set otherwise in a later review.
    """

    review: int
    date: str
    model: str
    rows: int
    outcome: Outcome | None
    metrics: dict[str, Metric]
    comparable: bool = True
