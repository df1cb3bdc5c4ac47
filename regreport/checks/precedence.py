"""Findings that only restate another kind's, and findings that are no fault in this review."""

from dataclasses import replace

from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.checks.result import CheckResult


def give_way(case: Case, results: list[CheckResult], definitions: Checks) -> list[CheckResult]:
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
