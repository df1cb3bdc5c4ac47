"""Reports each cause once. The strongest finding is "primary"; one that correcting it removes is its "echo"."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from regreport.checks.case import Case
from regreport.checks.examined import Column
from regreport.checks.result import CheckResult
from regreport.schema.checks import CheckRef
from regreport.stats import parallel

MOST_PRIMARIES = 10
ECHO_SHARE = 0.75  # an echo keeps less than this share of its size, and is no longer large
AKAIKE_MARGIN = 2  # in rows' worth of variance: by so much a feature must beat the prediction
LEVEL_PREFERENCE = 1.25  # levels win a near tie with a curve that only runs through them: a name is easier to act on
CURVE_PREFERENCE = 4  # a curve beats a slope of up to this many times its share: a straight correction would not do

# Takes a finding out of the case's signal, and sums what is left along the given columns.
Correct = Callable[[Case, CheckResult, list[Column]], Case]


@dataclass(frozen=True)
class Attributed:
    results: list[CheckResult]  # in the order given
    remainder: Case


def attribute(
    case: Case, results: list[CheckResult], correct: Correct, first: list[CheckResult], correctable: set[CheckRef]
) -> Attributed:
    """Forward selection: correct for the strongest finding, and see which of the others are still there.

    The results in `first` are corrected for before any is chosen.
    """
    waiting = {result.ref: result for result in results if result.is_real and result.ref not in {r.ref for r in first}}
    settled: dict[CheckRef, CheckResult] = {}
    causes: dict[CheckRef, tuple[float, CheckResult]] = {}
    queue, correctable = list(first), correctable & {result.ref for result in results if result.is_large}
    while len(settled) < MOST_PRIMARIES:
        candidates = [result for ref, result in waiting.items() if result.is_large and ref in correctable]
        if queue:
            primary = queue.pop(0)
        elif candidates:
            primary = _strongest(candidates, len(case.data))
            settled[primary.ref] = replace(waiting.pop(primary.ref), share=_column_share(primary, candidates))
        else:
            break
        case = correct(case, primary, [result.column for result in waiting.values() if result.column])
        for again in parallel.each(partial(CheckResult.again, case=case), waiting.values(), len(case.data)):
            drop = waiting[again.ref].share - again.share
            if again.ref not in causes or drop > causes[again.ref][0]:
                causes[again.ref] = drop, primary
            waiting[again.ref] = again

    def outcome(result: CheckResult) -> CheckResult:
        left = settled.get(result.ref) or waiting.get(result.ref) or result
        explained = result.ref in waiting and not left.is_large and left.share < ECHO_SHARE * result.share
        if explained:
            return result.echoing(causes[result.ref][1])
        remaining = min(1.0, left.measured.share / result.share) if left.is_real and result.share else 1.0
        return replace(result, share=left.share, remaining=remaining)

    return Attributed([outcome(result) for result in results], case)


def _column_share(member: CheckResult, candidates: list[CheckResult]) -> float:
    return sum(result.share for result in candidates if result.column is member.column)


def _strongest(candidates: list[CheckResult], rows: int) -> CheckResult:
    """The largest finding on the column that explains the most."""
    shares: dict[Column | None, float] = {}
    for result in candidates:
        margin = AKAIKE_MARGIN / rows if result.column and result.column.role == "prediction" else 0
        preference = LEVEL_PREFERENCE if result.definition.correction == "levels" else 1
        shares[result.column] = shares.get(result.column, margin) + preference * result.share

    def merit(result: CheckResult) -> tuple[float, float]:
        # Rounded, so that a copy of a column in other units cannot win by round-off.
        preference = CURVE_PREFERENCE if result.definition.correction == "curve" else 1
        return round(shares[result.column], 9), result.share * preference

    return max(candidates, key=merit)
