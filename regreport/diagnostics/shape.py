"""`slope`, `curvature` and `drift`: does the mean residual change along a numeric column?"""

import numpy as np

from regreport.diagnostics.case import Case, subject
from regreport.diagnostics.echoes import Pattern
from regreport.diagnostics.evidence import Evidence, fired, skipped, told
from regreport.diagnostics.places import describe_places, ends, swings
from regreport.diagnostics.signal import Score, Signal, Sums, either
from regreport.results import Check
from regreport.settings import Kind
from regreport.stats.binning import Binned
from regreport.stats.splines import Spline, polynomial

PLAIN_BEND = 0.7  # the share of a curve that a parabola must explain to be called one


def check_shape(case: Case, column: Binned) -> list[Pattern[Signal] | Check]:
    kinds: list[Kind] = ["drift"] if column.role == "time" else ["slope", "curvature"]
    if reason := case.unusable(column):
        return [skipped(kind, column.name, reason) for kind in kinds]
    sums = _sums(case, column, case.signal)
    return [_pattern(case, column, kind, sums) for kind in kinds]


def _sums(case: Case, column: Binned, signal: Signal) -> Sums:
    return Sums(case.signal_along(column.name, signal), column.codes, column.count + 1)


def _score(column: Binned, kind: Kind, sums: Sums) -> Score:
    """Each kind is tested on what the simpler ones leave."""
    degree = 1 if kind == "curvature" else 0
    null = polynomial(column, degree)
    simple = sums.test(null, polynomial(column, degree + 1))
    return simple if kind == "slope" else either(simple, sums.test(null, Spline.over(column).basis()))


def _pattern(case: Case, column: Binned, kind: Kind, sums: Sums) -> Pattern[Signal] | Check:
    def weigh(score: Score) -> Evidence:
        return Evidence(
            score.p, score.share, score.share / case.pattern_limit, score.upper / case.pattern_limit, score.share
        )

    score = _score(column, kind, sums)
    if not score.df:
        return skipped(
            kind,
            column.name,
            f"There are too few distinct values of {subject(column)} to show a "
            f"{kind if kind != 'curvature' else 'curve'}.",
        )
    noun = {
        "slope": "trend in the errors along",
        "curvature": "curve in the errors along",
        "drift": "drift in the errors over",
    }[kind]
    check = case.family.check(kind, column.name, weigh(score), f"{noun} {subject(column)}")
    if fired(check):
        describe = {"slope": _tell_slope, "curvature": _tell_curve, "drift": _tell_drift}[kind]
        check = describe(case, column, check, sums)
    return Pattern(check, weigh(score), column, lambda signal: weigh(_score(column, kind, _sums(case, column, signal))))


def _tell_slope(case: Case, column: Binned, check: Check, sums: Sums) -> Check:
    line = sums.fit(polynomial(column, 1))
    rising = line[-2] > line[0]
    text = describe_places(case, column, ends(column, sums, rising=rising))
    if column.role == "feature":
        advice = f"Add {column.name} to the model or, if it is there, loosen what holds its effect back."
        return told(check, f"Residuals {'rise' if rising else 'fall'} with {column.name}", text, advice)
    slope = 1 + (line[-2] - line[0]) / np.ptp(column.value_at(column.centres))
    digits = 2 if abs(slope - 1) >= 0.02 else 4
    move = f"the actual {'rises' if slope >= 0 else 'falls'} by about {abs(slope):,.{digits}f}"
    advice = "Recalibrate the predictions with a straight line, or regularise " + ("less." if rising else "more.")
    title = "Predictions vary too little" if rising else "Predictions vary too much"
    return told(check, title, f"For each rise of 1 in the prediction, {move}. {text}", advice)


def _tell_curve(case: Case, column: Binned, check: Check, sums: Sums) -> Check:
    line = sums.fit(polynomial(column, 1))
    bend, curve = sums.fit(polynomial(column, 2)) - line, sums.fit(Spline.over(column).basis()) - line
    plain = sums.weight @ bend**2 >= PLAIN_BEND * (sums.weight @ curve**2)
    shape = f"curve {'upward, like a U' if bend[0] > 0 else 'downward, like an arch'}"
    opening = f"The residuals {shape if plain else 'do not follow a straight line'}."
    if column.role == "feature":
        advice = f"Let the model bend in {column.name}: a spline, a square or a log of it."
    else:
        log = "a log target, " if case.study.data.actual.min() > 0 and bend[0] > 0 else ""
        advice = f"Try {log}curved terms or interactions in the main features, or recalibrate with a spline."
    text = describe_places(case, column, swings(column, sums, bend if plain else curve, 3))
    return told(check, f"Errors curve along {subject(column)}", f"{opening} {text}", advice)


def _tell_drift(case: Case, column: Binned, check: Check, sums: Sums) -> Check:
    curve = sums.fit(Spline.over(column).basis()) - sums.fit(polynomial(column, 0))
    advice = "Find out what changed. Retrain on recent data, or give the model a trend or a season."
    text = describe_places(case, column, swings(column, sums, curve, 3))
    return told(check, f"Errors drift over {column.name}", text, advice)
