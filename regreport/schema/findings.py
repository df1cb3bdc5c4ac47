"""A check's outcome before it is put into words: everything that its sentences need, and no sentence."""

from dataclasses import dataclass, field
from typing import Literal

from regreport.schema.checks import CheckRef, Kind, Place, Status

Role = Literal["prediction", "feature", "time", "segment", "gaps", "cluster"]


@dataclass(frozen=True)
class Skip:
    """Why a check could not run, and how many rows, units or the like it `needs`.

    The reason is a sentence, which may hold {needs}, the column as {on} or {On}, and the noun for a row as {row}.
    """

    reason: str
    needs: int = 0


@dataclass(frozen=True)
class LogLink:
    """The fall in RMSE from a refit with a log link, and from one with splines in its place."""

    gain: float
    of_splines: float
    needs_splines: bool  # as well as the link


@dataclass(frozen=True)
class Remedies:
    """What is known of how to mend a curve or an interaction."""

    is_bent: bool = False  # the predictions are plainly not linear in the columns, even on the log scale
    straight_in: list[str] = field(default_factory=list)  # and yet they are in these
    log_link: LogLink | None = None  # if it is the change to try


class Detail:
    """What a check's sentences need beyond its finding. Each check has its own subclass."""

    def redact(self, finding: "Finding") -> "Finding":
        """The finding under --aggregate-only. A detail that names rows, or holds a median, must override this."""
        return finding


@dataclass(frozen=True)
class Finding:
    """The outcome of one check, whatever its status. `remaining` is the share of it that earlier findings leave."""

    kind: Kind
    on: str | None
    role: Role | None
    status: Status
    skip: Skip | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    effect: float | None = None
    effect_high: float | None = None
    places: list[Place] = field(default_factory=list)
    detail: Detail | None = None
    gain: float | None = None
    echo_of: CheckRef | None = None
    remaining: float = 1.0
    expected: bool = False
    ruled_out: bool = False
    excuse: str | None = None
    negligible: bool = False
    suspected: bool = False

    @property
    def ref(self) -> CheckRef:
        return CheckRef(self.kind, self.on)
