"""The reviewer's responses, each matched with what it answers."""

from regreport.schema.checks import Check, CheckRef
from regreport.schema.results import Requirement, Result
from regreport.settings.reviewer import Response


def to_check(result: Result, model: str, check: Check) -> list[Response]:
    """Those that name this check or one of its echoes."""
    given = [r for r in result.provenance.settings.responses if r.kind and r.model in (None, model)]
    named = [c for c in result.models[model].checks if check.ref in (c.ref, c.echo_of)] if given else []
    return [r for r in given if any(r.kind == c.kind and r.on in (None, c.on) for c in named)]


def to_requirement(result: Result, requirement: Requirement) -> list[Response]:
    return [
        response
        for response in result.provenance.settings.responses
        if response.requirement is not None
        and _bare(response.requirement) == _bare(requirement.rule)
        and response.model in (None, requirement.model)
    ]


def in_point(result: Result) -> list[Response]:
    """Those that answer a problem, a caution or a requirement of this report, in the reviewer's order."""
    placed = {response for rule in result.requirements for response in to_requirement(result, rule)}
    for name, model in result.models.items():
        for check in model.checks:
            if check.is_finding or check.is_caution:
                placed.update(to_check(result, name, check))
    return [response for response in result.provenance.settings.responses if response in placed]


def _bare(rule: str) -> str:
    return "".join(rule.lower().split())


def in_words(response: Response) -> str:
    """
    >>> in_words(Response(kind="bias", text="To be refitted.", severity="high", due="2027-06-30"))
    'To be refitted. (Severity: high. Due: 2027-06-30.)'
    """
    terms = {"Severity": response.severity, "Owner": response.owner, "Due": response.due}
    given = [f"{name}: {value}." for name, value in terms.items() if value is not None]
    return f"{response.text} ({' '.join(given)})" if given else response.text


def with_subject(response: Response) -> str:
    """For a place where what it answers does not stand beside it."""
    subject = str(CheckRef(response.kind, response.on)) if response.kind else str(response.requirement)
    if response.model:
        subject += f" ({response.model})"
    return f"{subject}: {in_words(response)}"
