"""Outcomes and statuses in a colour and in words, the same in every output."""

from dataclasses import dataclass
from typing import Literal

from regreport.schema.register import Entry
from regreport.schema.results import Outcome, Requirement, Result


@dataclass(frozen=True)
class Signal:
    """`tone` is red, amber, green or none, under the name that the style sheet has for it."""

    tone: Literal["bad", "unsure", "good", "plain"]
    label: str


OUTCOMES: dict[Outcome, Signal] = {
    "problems": Signal("bad", "Problems"),
    "unproven": Signal("unsure", "Unproven"),
    "clear": Signal("good", "Clear"),
}


def of_a_model(result: Result, name: str) -> Signal:
    """Green takes a clear outcome, and each of the model's requirements met in green."""
    if name == result.provenance.settings.baseline and len(result.models) > 1:
        return Signal("plain", "Baseline")
    outcome, own = result.models[name].outcome, [rule for rule in result.requirements if rule.model == name]
    if outcome != "problems" and not all(rule.is_met for rule in own):
        return Signal("bad", "Requirements not met")
    if outcome != "clear":
        return OUTCOMES[outcome]
    if any(rule.status == "warning" for rule in own):
        return Signal("unsure", "Warning")
    return OUTCOMES["clear"] if all(rule.ruled_out for rule in own) else Signal("unsure", "Not ruled out")


def of_a_requirement(requirement: Requirement) -> Signal:
    if not requirement.is_met:
        return Signal("bad", requirement.status)
    if requirement.status == "warning":
        return Signal("unsure", "warning")
    return Signal("good", "met") if requirement.ruled_out else Signal("unsure", "met, not ruled out")


def of_an_entry(entry: Entry) -> Signal:
    if entry.status == "open":
        return Signal("bad", "overdue") if entry.overdue else Signal("unsure", "open")
    return Signal("good" if entry.status == "closed" else "plain", entry.status)


def by_urgency(requirements: list[Requirement]) -> list[Requirement]:
    """Red, then amber, then green. Each rule comes once before any comes again for another model."""
    seen: dict[tuple[str, str], int] = {}
    ranks = {}
    for position, requirement in enumerate(requirements):
        key = requirement.rule, requirement.status
        seen[key] = seen.get(key, 0) + 1
        ranks[position] = requirement.is_met, of_a_requirement(requirement).tone == "good", seen[key]
    return [requirements[position] for position in sorted(ranks, key=lambda position: ranks[position])]


def models_by_standing(requirements: list[Requirement]) -> dict[tuple[str, Signal], list[str]]:
    """For each rule and each of its statuses, the models that have it."""
    models: dict[tuple[str, Signal], list[str]] = {}
    for requirement in requirements:
        models.setdefault((requirement.rule, of_a_requirement(requirement)), []).append(requirement.model)
    return models
