"""The register: every problem, finding of the reviewer's and condition, followed from review to review."""

import re
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, zip_longest
from typing import Any

from regreport.audit import lineage, privacy, responses
from regreport.errors import InputError
from regreport.schema.checks import Check
from regreport.schema.register import Entry
from regreport.schema.results import Result
from regreport.settings.reviewer import OwnFinding, Response

RULED_OUT = "These rows rule it out."
UNDECIDED = "These rows neither show it nor rule it out."
RETIRED = "Its model is not in this review."
_ID = re.compile(r"([FC])([1-9]\d{0,8})")  # F for a finding, C for a condition


@dataclass
class _Register:
    date: str
    last_ids: dict[str, int] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    found: set[str] = field(default_factory=set)  # the ids of those that a check finds now
    old_advice: set[str | None] = field(default_factory=set)  # what the last review's checks recommended

    def add(self, **fields: Any) -> str:
        letter = "C" if fields["source"] == "condition" else "F"
        self.last_ids[letter] = self.last_ids.get(letter, 0) + 1
        key = f"{letter}{self.last_ids[letter]}"
        self.entries[key] = Entry(id=key, raised=self.date, **fields)
        return key

    def update(self, key: str, **fields: Any) -> None:
        """What is not given stays as it was."""
        given: dict[str, Any] = {name: str(value) for name, value in fields.items() if value is not None}
        self.entries[key] = replace(self.entries[key], **given)

    def titled(self, source: str, title: str) -> str:
        """The id of the entry with this title, which is raised now if there is none."""
        wanted = source, title.casefold().split()
        known = (key for key, entry in self.entries.items() if (entry.source, entry.title.casefold().split()) == wanted)
        return next(known, None) or self.add(source=source, title=title)


def with_register(result: Result, before: Result | None) -> Result:
    """`result.changes` must be set already, if there is an earlier review."""
    register, settings = _Register(result.provenance.date), result.provenance.settings
    if before:
        _carry_over(register, before, result)
    _enter_checks(register, result)
    _enter_promises(register, result)
    for condition in settings.opinion.conditions if settings.opinion else []:
        register.titled("condition", condition)
    for finding in sorted(settings.findings, key=lambda finding: finding.id is not None):
        _enter_own(register, finding)
    entries = [replace(entry, overdue=entry.is_overdue(register.date)) for entry in register.entries.values()]
    entries.sort(key=lambda entry: (entry.source == "condition", int(entry.id[1:])))
    return replace(result, register=entries, last_ids=register.last_ids)


def _carry_over(register: _Register, before: Result, now: Result) -> None:
    """The earlier report is untrusted, so its ids are checked, and its counters are not taken on faith."""
    former = lineage.former_names(before, now)
    hides_rows = privacy.hides_more_than(before.provenance.settings, now.provenance.settings)
    register.old_advice = {check.advice for model in before.models.values() for check in model.checks}
    register.last_ids = {letter: min(max(before.last_ids.get(letter, 0), 0), 10**8) for letter in "FC"}
    for entry in before.register:
        if not (parts := _ID.fullmatch(entry.id)) or entry.id in register.entries:
            raise InputError("--previous: the ids in the earlier report's register are not ones that regreport gives.")
        register.last_ids[parts[1]] = max(register.last_ids[parts[1]], int(parts[2]))
        if entry.status == "closed":
            continue
        if entry.model is not None:
            name = lineage.present_name(entry.model, before, now, former)
            entry = replace(entry, model=name, on=name if entry.on == entry.model else entry.on)
        if entry.source == "check" and hides_rows:  # its words may name a level of a few rows
            entry = replace(entry, title=f"{entry.kind} on {entry.on}" if entry.on else str(entry.kind))
        register.entries[entry.id] = entry


def _enter_checks(register: _Register, result: Result) -> None:
    """A problem always has an entry. A caution has one once the reviewer responds to it."""
    carried = {(e.model, e.kind, e.on): key for key, e in register.entries.items() if e.source == "check"}
    changes = {(f.model, f.kind, f.on): f.change for f in result.changes.findings} if result.changes else {}
    entered = set(carried)
    # Every model's first check, then every model's second, as the first page has them.
    names = dict.fromkeys([*result.under_review, *result.models])
    by_model = [[(name, check) for check in result.models[name].checks] for name in names]
    for name, check in filter(None, chain.from_iterable(zip_longest(*by_model))):
        subject = name, check.kind, check.on
        key = carried.pop(subject, None)
        answers = responses.to_check(result, name, check, entered) if key or check.stands_alone else []
        if key is None and (answers or (check.is_finding and name != result.provenance.settings.baseline)):
            key = register.add(source="check", title="", model=name, kind=check.kind, on=check.on)
        if key is None:
            continue
        _follow(register, key, check, result)
        if changes.get(subject) == "reversed":  # what was accepted or advised was for the opposite fault
            register.entries[key] = replace(register.entries[key], status="open", recommendation=check.advice)
        _answer(register, key, answers)
    for (owner, _, _), key in carried.items():
        register.update(key, remark=UNDECIDED if owner in result.models else RETIRED)


def _follow(register: _Register, key: str, check: Check, result: Result) -> None:
    """Bring an entry up to date with its check. A recommendation that the reviewer wrote stays."""
    entry = register.entries[key]
    if check.shows_a_fault:
        register.found.add(key)
        is_own = entry.recommendation is not None and entry.recommendation not in register.old_advice
        title = check.title or str(check.ref)
        advice = entry.recommendation if is_own else check.advice or entry.recommendation
        register.entries[key] = replace(entry, title=title, recommendation=advice, remark=None)
    elif check.ruled_out and not (result.changes and check.kind in result.changes.loosened):
        register.update(key, status="closed", remark=RULED_OUT)
    else:
        register.update(key, remark=UNDECIDED)


def _answer(register: _Register, key: str, answers: list[Response]) -> None:
    for answer in answers:
        register.update(key, severity=answer.severity, owner=answer.owner, due=answer.due)
        if register.entries[key].status != "closed":
            register.update(key, status=answer.status)
    if answers:
        register.update(key, response=" ".join(dict.fromkeys(answer.text for answer in answers)))


def _enter_promises(register: _Register, result: Result) -> None:
    """A response to a requirement is followed up if it says who will act, or by when."""
    for response in result.provenance.settings.responses:
        if response.requirement and (response.owner or response.due):
            whose = f" ({response.model})" if response.model else ""
            _answer(register, register.titled("reviewer", f"Requirement {response.requirement}{whose}"), [response])


def _enter_own(register: _Register, finding: OwnFinding) -> None:
    key = finding.id or register.titled("reviewer", str(finding.title))
    if key not in register.entries:
        known = ", ".join(list(register.entries)[:20]) or "none"
        raise InputError(
            f"findings: the register has no entry {key!r}. Its ids are: {known}. An entry that an earlier review "
            "closed is gone, and one that it left open needs --previous."
        )
    if finding.status == "closed" and key in register.found:
        raise InputError(f'findings: {key} cannot be closed, since its check still finds it. It can be "accepted".')
    register.update(key, **asdict(finding) | {"id": None})
