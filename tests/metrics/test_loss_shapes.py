"""A loss as a function of the predictions: its slopes, its shape, its best shift and its best constant."""

from dataclasses import replace

import numpy as np
import pytest
from domain_cases import compared_of, ends
from pytest import approx
from scipy import stats

import regreport
from regreport.metrics.loss import Loss, Shape, shape_of, why_unfit
from regreport.metrics.point import RMSE

ACTUAL, PREDICTED, WEIGHT = np.array([[4, 9, 1, 7, 20], [6, 5, 2, 7.5, 11], [1, 3, 2, 1, 1]])


def loss_of(formula, actual=ACTUAL, predicted=PREDICTED, **options):
    compared = compared_of(actual=actual, predicted=predicted, metrics={"cost": formula}, **options)
    loss = Loss(compared.criteria.metrics["cost"], compared.rows(compared.data.forecasts[0]))
    return replace(loss, shape=shape_of([loss]))


def test_a_score_is_the_weighted_mean_and_its_root_where_the_metric_has_one():
    loss = replace(loss_of("1", weight=WEIGHT), metric=RMSE)
    squares = np.average((ACTUAL - 3) ** 2, weights=WEIGHT)
    assert (loss.mean_at(np.full(5, 3.0)), loss.score(np.full(5, 3.0), loss.rows.groups)) == approx(
        (squares, squares**0.5)
    )
    assert loss.take(np.array([1, 2])).mean_at(np.zeros(2)) == approx((3 * 81 + 2) / 5)


def test_slopes_are_taken_on_both_sides_or_on_the_one_where_the_loss_is_defined():
    above, below = loss_of("max(3 * residual, -residual)").slopes(ACTUAL + np.array([-1, 1, 0, 0, 0]), 0.5)
    assert (above[:3].tolist(), below[:3].tolist()) == ([3, -1, -1], [3, -1, 3])
    edges = loss_of("sqrt(predicted * (20 - predicted))").slopes(np.array([0.0, 20, 0, 0, 0]), 2)
    assert [side[:2].tolist() for side in edges] == [[-3, 3]] * 2


@pytest.mark.parametrize(
    ("formula", "shape"),
    [
        ("max(3 * residual, -residual)", Shape(True, 0.75)),
        ("abs(residual) / actual", Shape(True)),
        ("max(residual, -actual * residual)", Shape(True)),
        ("max(residual, 0)", Shape(True)),
        ("abs(residual) + 1", Shape()),
        ("max(residual, -residual, -2 * residual - 8)", Shape()),  # it bends only where the errors, reversed, reach
    ],
)
def test_a_linear_loss_is_least_at_a_quantile_if_it_is_alike_in_every_row(formula, shape):
    assert loss_of(formula).shape == shape


@pytest.mark.parametrize(
    ("formula", "why"),
    [
        ("max(abs(residual) - 2, 0)", None),
        ("sqrt(abs(residual) + 1)", None),
        ("abs(log(predicted / actual))", None),
        ("abs(residual) + 0.01 * (residual > 0)", None),
        ("abs(residual) + 2 * (residual > 0)", "jumps"),
        ("abs(residual) + 2 * (residual < 0)", "jumps"),
        ("min(abs(residual), 3)", "capped"),
        ("min(abs(residual), 30)", None),
        ("max(-residual, 0)", "one-sided"),
    ],
)
def test_a_loss_guides_the_checks_if_its_slope_tells_of_all_its_change(formula, why):
    assert why_unfit(loss_of(formula)) == why


@pytest.mark.parametrize("size", [1e-4, 1e4])
def test_the_best_shift_under_squared_error_is_the_mean_with_students_interval(rng, size):
    errors, codes = size * rng.normal(np.repeat([-3, 2], 30), 1), np.repeat([0, 1], 30)
    loss = loss_of("residual ** 2", errors + 9 * size, np.full(60, 9 * size))
    for found, own in zip(loss.best_shift(loss.rows.groups.by(codes, 2)).metrics(), errors.reshape(2, -1), strict=True):
        assert ends(found) == approx([own.mean(), *stats.ttest_1samp(own, 0).confidence_interval()], abs=0.04 * size)


@pytest.mark.parametrize(
    ("formula", "constant"),
    [("max(3 * residual, -residual)", 9), ("abs(residual) / actual", 1), ("residual ** 2", 60 / 8)],
)
def test_the_best_constant_makes_the_weighted_loss_least(formula, constant):
    assert loss_of(formula, weight=WEIGHT).best_constant(np.arange(5)) == approx(constant, abs=0.03)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("rows", "shown"), [(35, False), (45, True)])
def test_a_shared_report_withholds_a_shift_that_few_rows_lie_beyond(rng, sign, rows, shown):
    formula = f"max({9 * sign} * residual, {-sign} * residual)"
    given = {"actual": rng.normal(size=rows), "predicted": rng.normal(size=rows), "metrics": {"cost": formula}}
    compared = compared_of(**given, loss="cost", aggregate_only=True)
    metric = compared.criteria.metrics["best_shift"]
    assert np.isfinite(metric.score(compared.rows(compared.data.forecasts[0])).value[0]) == shown
    assert metric.label == "Best shift" and metric.formula.endswith(f"the {50 + 40 * sign}% quantile of e")


@pytest.mark.parametrize(
    ("loss", "checked_loss", "shift", "skill"),
    [
        ("mae", ("mae", None), "Median residual", "1 − MAE / the baseline’s"),
        ("mse", ("mse", None), None, "1 − MSE / the baseline’s"),
        ("crps", (None, "not of one prediction"), "Median residual", "1 − CRPS / the baseline’s"),
    ],
)
def test_a_declared_loss_guides_the_checks_and_the_skill_where_it_can(loss, checked_loss, shift, skill):
    models, sd = {"a": PREDICTED, "b": PREDICTED + 1}, {"a": WEIGHT, "b": WEIGHT}
    criteria = compared_of(actual=ACTUAL, predicted=models, sd=sd, baseline="b", loss=loss).criteria
    best = criteria.metrics["best_shift"]
    assert (
        criteria.checked_loss.metric and criteria.checked_loss.metric.name,
        criteria.checked_loss.unfit,
    ) == checked_loss
    assert (best.label if best.computed else None, criteria.metrics["skill"].formula) == (shift, skill)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"metrics": {"m": "1", "M": "2"}}, "twice"),
        ({"loss": "scaled_mae"}, "cannot be the loss"),
        ({"metrics": "coverage_80"}, "needs an --interval"),
        ({"metrics": {"m": "residual > 20.5"}, "loss": "m", "aggregate_only": True}, "too few rows"),
    ],
)
def test_what_cannot_be_a_metric_or_the_loss_is_refused(options, says):
    with pytest.raises(regreport.InputError, match=says):
        compared_of(actual=np.arange(30.0), predicted=np.arange(30) % 2, **options)


@pytest.mark.parametrize("above", [19.5, 99])
def test_a_shared_report_takes_a_loss_that_ten_rows_or_none_have(above):
    given = {"actual": np.arange(30.0), "predicted": np.zeros(30), "metrics": {"m": f"residual > {above}"}}
    assert compared_of(**given, loss="m", aggregate_only=True).loss.name == "m"


def test_the_search_for_a_shift_is_as_short_downward_as_upward(rng):
    errors, calls = rng.normal(3, 1, 50), []

    def squared(actual, predicted):
        calls[-1] += 1
        return (actual - predicted) ** 2

    for sign in (1, -1):
        calls.append(0)
        loss = loss_of(squared, sign * errors, np.zeros(50))
        loss.best_shift(loss.rows.groups)
    assert calls[0] == calls[1]
