"""What the reviewer adds to a report."""

from dataclasses import dataclass, field
from typing import Literal

from regreport.errors import InputError
from regreport.schema.checks import Kind
from regreport.settings.values import check_date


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
    status: Literal["open", "accepted"] | None = None


@dataclass(frozen=True)
class Opinion:
    """The reviewer's conclusion, in their own words. It changes no status and no exit code."""

    decision: str
    summary: str | None = None
    conditions: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class OwnFinding:
    """A finding of the reviewer's, with a `title`; or an update to the entry of the register that has this `id`."""

    id: str | None = None
    title: str | None = None
    text: str | None = None
    severity: str | int | None = None
    recommendation: str | None = None
    response: str | None = None
    owner: str | None = None
    due: str | None = None
    status: Literal["open", "closed", "accepted"] | None = None


@dataclass(frozen=True)
class Chapter:
    """Markdown by the reviewer. `pictures` has each picture as a data: address, by the name that the text gives it."""

    title: str
    text: str
    pictures: dict[str, str] = field(default_factory=dict)


def check_responses(responses: list[Response]) -> None:
    for response in responses:
        check_date(response.due)
        if (response.kind is None) == (response.requirement is None):
            raise InputError(f"The response {response.text!r} needs either a kind or a requirement, and not both.")


def check_findings(findings: list[OwnFinding]) -> None:
    for finding in findings:
        check_date(finding.due)
        if bool(finding.id) == bool((finding.title or "").strip()):
            raise InputError("Each of the findings needs either a title or the id of an entry, and not both.")
