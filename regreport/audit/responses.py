"""The reviewer's responses, each matched with what it answers."""

from collections.abc import Collection

from regreport.schema.checks import Check
from regreport.schema.results import Requirement, Result
from regreport.settings.reviewer import Response


def to_check(result: Result, model: str, check: Check, entered: Collection[tuple[str | None, ...]]) -> list[Response]:
    """Those that name this check, or one that follows from it and is not `entered` in the register by itself."""
    given = [r for r in result.provenance.settings.responses if r.kind and r.model in (None, model)]
    following = (c for c in result.models[model].checks if c.echo_of == check.ref)
    named = [check, *(c for c in following if (model, c.kind, c.on) not in entered)] if given else []
    return [r for r in given if any(r.kind == c.kind and r.on in (None, c.on) for c in named)]


def to_requirement(result: Result, requirement: Requirement) -> list[Response]:
    return [
        response
        for response in result.provenance.settings.responses
        if response.requirement is not None
        and _bare(response.requirement) == _bare(requirement.rule)
        and response.model in (None, requirement.model)
    ]


def unplaced(result: Result) -> list[Response]:
    """Those that stand neither in the register nor beside a requirement. The reviewer's words are never dropped."""
    placed = {response for rule in result.requirements for response in to_requirement(result, rule)}
    recorded = [entry.response for entry in result.register if entry.response]
    given = result.provenance.settings.responses
    return [r for r in given if r not in placed and not any(r.text in text for text in recorded)]


def _bare(rule: str) -> str:
    return "".join(rule.lower().split())
