"""Notes on the textbook tests."""

from dataclasses import replace

from regreport.schema.checks import Check
from regreport.schema.results import ClassicalTest

LEVEL = 0.05
ON_PERIOD_MEANS = "On each period's mean residual."
_REASONS = {
    "perfect": "the fit is perfect",
    "one size": "the errors are all of one size",
    "constant": "the prediction is constant",
    "few rows": "too few rows",
    "no feature": "no feature varies",
    "few distinct": "too few rows or distinct predictions, or one prediction dwarfs the rest",
    "exact cubic": "a cubic in the prediction fits the actual exactly",
    "few periods": "too few periods that differ",
}
_SPREAD = "a curve in the mean or a few large misses"
# The kind of check that decides what each test is about, all that the test can see, and what can set it off.
_COUNTERPARTS = {
    "breusch_pagan": ("funnel", "a straight-line change in the squared error", _SPREAD),
    "breusch_pagan_features": ("funnel", "a straight-line change in the squared error", _SPREAD),
    "white": ("funnel", "a parabola in the squared error", _SPREAD),
    "reset": ("curvature", "a square and a cube", "an uneven spread or a few large misses"),
}


def undefined(reason: str) -> ClassicalTest:
    return ClassicalTest(None, None, None, f"Undefined: {_REASONS[reason]}.")


def on_complete_rows(test: ClassicalTest, rows: int, noun: str) -> ClassicalTest:
    return _noted(test, f"On the {rows:,} {noun}s that have every numeric feature.")


def explained(
    tests: dict[str, ClassicalTest], checks: list[Check], model: str, features: list[str]
) -> dict[str, ClassicalTest]:
    """Each test that disagrees with the check of the same thing gets a sentence on why."""
    found = dict(tests)
    for name in _COUNTERPARTS.keys() & tests.keys():
        columns = features if name == "breusch_pagan_features" else [model]
        statuses = {check.status for check in checks if check.kind == _COUNTERPARTS[name][0] and check.on in columns}
        if tests[name].p_value is not None and statuses - {"skipped"}:
            found[name] = _noted(tests[name], _disagreement(name, tests[name].p_value or 0, set(statuses)))
    return found


def _disagreement(name: str, p: float, statuses: set[str]) -> str | None:
    kind, sees, fooled_by = _COUNTERPARTS[name]
    large = bool(statuses & {"problem", "caution"})
    if (p < LEVEL) == large:
        return None
    if large:
        return f"This test misses what the {kind} check finds: it looks only for {sees}, and large misses blunt it."
    if "minor" in statuses:
        return f"The {kind} check agrees that there is a pattern, but raises no alarm over it."
    if statuses - {"skipped"} == {"inconclusive"}:
        return (
            f"This test is significant at 5%. The {kind} check, which decides the status, cannot tell: it allows for "
            "related rows, for a few large misses and for the number of checks."
        )
    return (
        f"This test is significant at 5%, but the {kind} check, which is stricter and decides the status, is not. "
        f"The test can be set off by {fooled_by}, and does not allow for the number of checks."
    )


def _noted(test: ClassicalTest, note: str | None) -> ClassicalTest:
    return replace(test, note=" ".join(filter(None, [test.note, note])) or None)
