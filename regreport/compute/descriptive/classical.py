"""The textbook tests that reviewers ask for by name. They are unweighted and decide no status."""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.compute.scope import row_noun
from regreport.schema.predictions import Floats
from regreport.schema.results import ClassicalTest
from regreport.stats import parallel
from regreport.stats.lags import MIN_PAIRS
from regreport.wording import classical as notes

CHUNK_CELLS = 1 << 20
COLLINEAR = 1e-11  # a direction this much weaker than the strongest adds no degree of freedom
NEGLIGIBLE = 1e-12  # round-off, in residuals that are scaled to at most 1
MOST_LAGS, PERIODS_PER_LAG = 10, 5  # for Ljung–Box, as Hyndman and Athanasopoulos advise


def start_classical_tests(case: Case) -> Callable[[], dict[str, ClassicalTest]]:
    """They run beside the checks. What is returned waits for them."""
    if case.forecast.point == "none":
        return dict
    if case.periods is not None:
        # Not in the other thread: this may import Polars, and scikit-learn fails if it sees that half imported.
        import_module("statsmodels.tsa.stattools")
    return parallel.meanwhile(lambda: classical_tests(case), len(case.data))


def classical_tests(case: Case) -> dict[str, ClassicalTest]:
    """Every test that applies. One that these rows leave undefined has a note that says why."""
    names = ["breusch_pagan", "breusch_pagan_features", "white", "reset", "jarque_bera", "durbin_watson", "ljung_box"]
    if not case.features:
        names.remove("breusch_pagan_features")
    # Errors that overlap would fail the tests of autocorrelation by design.
    periods = None if case.design.overlaps else case.periods
    if periods is None:
        names = names[:-2]
    rows = case.data.evenly_drawn  # these tests take no weights
    if case.exact.all() or np.ptp(case.residual[rows]) <= 2 * case.round_off:
        return dict.fromkeys(names, notes.undefined("perfect" if case.exact.all() else "one size"))
    largest = np.abs(case.residual).max()
    residual, round_off, predicted = case.residual[rows] / largest, case.round_off / largest, case.forecast.centre[rows]
    tests = dict.fromkeys(names, notes.undefined("constant"))
    if np.ptp(predicted) > case.round_off:
        z = (predicted - predicted.mean()) / predicted.std()
        powers = [z, z * z, z * z * z]
        # Few distinct predictions bear only a low degree. So does a wild one, beside which the others are all alike.
        degree = min(case.prediction.bins.count - 1, _project(residual, powers)[1])
        tests["breusch_pagan"] = _breusch_pagan(residual, [z], round_off)
        tests["white"] = tests["reset"] = notes.undefined("few distinct")
        if degree >= 2 and len(z) > 4:  # White's test is Breusch and Pagan's, on the prediction and its square
            tests["white"] = _breusch_pagan(residual, powers[:2], round_off)
        if degree >= 2 and len(z) > degree + 1:
            tests["reset"] = _reset(residual, powers[:degree], round_off)
    if case.features:
        tests["breusch_pagan_features"] = _on_features(case, residual, round_off)
    tests["jarque_bera"] = _jarque_bera(residual)
    if periods is not None:
        if whole := case.data.full_data:
            of_all = whole.over_time[case.forecast.name]
            tests |= _over_time(of_all.plain / largest, of_all.rows)
        else:
            tests |= _over_time(periods.sums(residual), periods.sums(np.ones(len(residual))))
    return tests


def _on_features(case: Case, residual: Floats, round_off: float) -> ClassicalTest:
    features = [
        case.data.features[column.name][case.data.evenly_drawn] for column in case.features if column.bins.count > 1
    ]
    complete = np.ones(len(residual), dtype=bool)
    for values in features:
        complete &= ~np.isnan(values)
    if complete.all():
        return _breusch_pagan(residual, features, round_off)
    test = _breusch_pagan(residual[complete], [values[complete] for values in features], round_off)
    return notes.on_complete_rows(test, int(complete.sum()), row_noun(case.data))


def _breusch_pagan(residual: Floats, regressors: Sequence[Floats], round_off: float) -> ClassicalTest:
    """Koenker's n·R² of the squared residuals, with the regressors' rank as df.

    statsmodels would count collinear columns, lose large ones to round-off and copy them all.
    """
    if len(residual) <= 2:
        return notes.undefined("few rows")
    if np.ptp(np.abs(residual)) <= 2 * round_off:
        return notes.undefined("one size")
    squares = residual * residual
    fitted, rank = _project(squares, regressors)
    if not rank or len(residual) <= rank + 1:
        return notes.undefined("few rows" if rank else "no feature")
    is_level = fitted.std() <= NEGLIGIBLE * squares.mean()  # but for round-off
    statistic = 0.0 if is_level else float(len(squares) * fitted.var() / squares.var())
    return ClassicalTest(statistic, rank, float(special.chdtrc(rank, statistic)))


def _jarque_bera(residual: Floats) -> ClassicalTest:
    z = (residual - residual.mean()) / residual.std()
    squares = z * z
    skew, kurtosis = squares @ z / len(z), squares @ squares / len(z)
    statistic = float(len(z) / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4))
    return ClassicalTest(statistic, 2, float(special.chdtrc(2, statistic)))


def _reset(residual: Floats, powers: list[Floats], round_off: float) -> ClassicalTest:
    """The F test of what the higher powers of the standardised prediction add to a straight line."""
    off_the_line = residual - residual.mean() - _project(residual, powers[:1])[0]
    curve = _project(off_the_line, powers)[0]
    left = off_the_line - curve
    if np.abs(left).max() <= max(2 * round_off, NEGLIGIBLE):
        return notes.undefined("exact cubic")
    df, df_residual = len(powers) - 1, len(residual) - len(powers) - 1
    statistic = float((curve @ curve / df) / (left @ left / df_residual))
    return ClassicalTest(statistic, df, float(special.fdtrc(df, df_residual, statistic)), df_residual=df_residual)


def _over_time(sums: Floats, rows: Floats) -> dict[str, ClassicalTest]:
    from statsmodels.stats.stattools import durbin_watson  # slow to import
    from statsmodels.tsa.stattools import acf, q_stat

    means = sums / rows
    if len(means) < MIN_PAIRS or np.ptp(means) <= NEGLIGIBLE:
        return dict.fromkeys(["durbin_watson", "ljung_box"], notes.undefined("few periods"))
    lags = min(MOST_LAGS, len(means) // PERIODS_PER_LAG)
    statistics, p = q_stat(acf(means, nlags=lags, fft=True)[1:], len(means))
    note = notes.ON_PERIOD_MEANS if rows.max() > 1 else None
    return {
        "durbin_watson": ClassicalTest(float(durbin_watson(means)), None, None, note),
        "ljung_box": ClassicalTest(float(statistics[-1]), lags, float(p[-1]), note),
    }


def _project(target: Floats, regressors: Sequence[Floats]) -> tuple[Floats, int]:
    """The centred least-squares fit of the target and the regressors' rank, without building their whole matrix."""
    standard = [(values, values.mean(), spread) for values in regressors if np.ptp(values) and (spread := values.std())]
    if not standard:
        return np.zeros(len(target)), 0

    def chunks() -> Iterator[tuple[slice, Floats]]:
        step = CHUNK_CELLS // len(standard)
        for start in range(0, len(target), step):
            rows = slice(start, start + step)
            yield rows, np.array([(values[rows] - mean) / spread for values, mean, spread in standard])

    centred = target - target.mean()
    gram, moments = np.zeros((len(standard), len(standard))), np.zeros(len(standard))
    for rows, block in chunks():
        gram += block @ block.T
        moments += block @ centred[rows]
    coefficients, _, rank, _ = np.linalg.lstsq(gram, moments, rcond=COLLINEAR)
    return np.concatenate([coefficients @ block for _, block in chunks()]), int(rank)
