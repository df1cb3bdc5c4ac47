"""What the reviewer adds to a report."""

from dataclasses import dataclass, field

from regreport.schema.checks import Kind


@dataclass(frozen=True, kw_only=True)
class Response:
    """A reviewer's answer to a `kind` of finding, or to a `requirement` named by its rule. `due` is YYYY-MM-DD."""

    kind: Kind | None = None
    text: str
    on: str | None = None
    model: str | None = None
    requirement: str | None = None
    severity: str | int | None = None
    owner: str | None = None
    due: str | None = None


@dataclass(frozen=True)
class Opinion:
    """The reviewer's conclusion, in their own words. It changes no status and no exit code."""

    decision: str
    summary: str | None = None
    conditions: list[str] = field(default_factory=list)
