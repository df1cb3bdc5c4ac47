"""Marks findings that follow from a finding of another kind, and sorts all results by importance."""

from dataclasses import replace

from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.checks.result import CheckResult

STATUSES = ("problem", "caution", "minor", "inconclusive", "pass", "skipped")
URGENT_AFTER = "leakage"  # the last kind that makes every other figure untrue


def ranked(case: Case, results: list[CheckResult], definitions: Checks) -> list[CheckResult]:
    """By status, with echoes after findings, and then in the catalogue's order."""
    results = [r.definition.revise(r, results) if r.is_large and r.definition.revise else r for r in results]
    primaries = [result for result in results if result.is_primary]
    results = [r.echoing(cause) if r.is_real and (cause := _cause(case, r, primaries)) else r for r in results]
    # An echo of a finding that became an echo itself belongs to the finding that is left.
    echoes = {result.ref: result for result in results if result.echo_of}
    results = [result.echoing(echoes[result.echo_of]) if result.echo_of in echoes else result for result in results]
    return sorted(
        _restated_or_excused(case, results, definitions),
        key=lambda result: (STATUSES.index(result.status), bool(result.echo_of), _rank(result, primaries, definitions)),
    )


def _cause(case: Case, result: CheckResult, primaries: list[CheckResult]) -> CheckResult | None:
    others, definition = [primary for primary in primaries if primary is not result], result.definition
    if not definition.unitless and (blunder := next((p for p in others if p.definition.explains_all), None)):
        return blunder
    return definition.cause(case, result, others) if definition.cause else None


def _restated_or_excused(case: Case, results: list[CheckResult], definitions: Checks) -> list[CheckResult]:
    """An echo is treated as its finding is. A kind that --fail-on names keeps its status."""
    of_the_whole = (None, case.forecast.name)
    whole = {result.kind: result for result in results if result.ref.on in of_the_whole}
    settled = []
    for result in results:
        primary = result.echo_of or result.ref
        definition, is_of_the_whole = definitions[primary.kind], primary.on in of_the_whole
        causes = [whole[kind] for kind in definition.restates if kind in whole and whole[kind].status == "problem"]
        ran = all(whole[kind].status != "skipped" for kind in definition.excused_by if kind in whole)
        excused = definition.excuse and (not definition.excused_by or (is_of_the_whole and ran))
        if result.is_real and is_of_the_whole and causes:
            result = result.echoing(causes[0])
        elif result.is_large and excused and result.kind not in case.settings.fail_on:
            result = replace(result, status="minor", gain=None, excuse=definition.excuse)
        settled.append(result)
    return settled


def _rank(result: CheckResult, primaries: list[CheckResult], definitions: Checks) -> float:
    """Patterns share one rank, and so stay in the order of their shares."""
    position, definition = list(definitions).index, result.definition
    if result.is_large and definition.urgency:
        return position(URGENT_AFTER) + 1 / (1 + definition.urgency)
    if definition.is_pattern:
        return min(position(kind) for kind, other in definitions.items() if other.is_pattern)
    moved = definition.ranks_at(result, primaries) if result.is_large and definition.ranks_at else None
    return position(moved or result.kind)
