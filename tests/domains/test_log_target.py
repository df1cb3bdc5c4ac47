"""Logarithms are scored in the target's own units."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, loaded, model_of, values, visible_text
from phrasing import context, place
from pytest import approx

import regreport
from regreport.domains import log_target
from regreport.schema.checks import Metric
from regreport.schema.findings import Finding
from regreport.wording.context import Message


def logs(rng, rows=3000, noise=1.0):
    predicted = rng.normal(5, 1, rows)
    return pd.DataFrame({"actual": predicted + rng.normal(0, noise, rows), "predicted": predicted})


@pytest.mark.parametrize(("given", "base"), [("e", np.e), ("10", 10), (10, 10)])
def test_both_scales_by_arithmetic(rng, given, base):
    table = logs(rng, 200, 0.3)
    model, errors = model_of(table, log_target=given), table.actual - table.predicted
    assert values(model, "mae", "smearing") == approx(
        [(base**table.actual - base**table.predicted).abs().mean(), (base**errors).mean()]
    )
    assert model["on_logs"]["rmse"]["value"] == approx((errors**2).mean() ** 0.5)


def test_a_back_transformation_that_falls_short_gets_its_smearing_factor(rng, tmp_path):
    table = logs(rng)
    assert model_of(table)["outcome"] == "clear"
    report = regreport.evaluate(table, log_target="e", unit="$")
    model, factor = report.to_dict()["models"]["predicted"], np.exp(table.actual - table.predicted).mean()
    assert findings(model) == [("bias", None)]
    assert f"smearing factor is {factor:.2f}" in check(model, "bias")["summary"]
    assert (
        f"{model['on_logs']['rmse']['value']:#.3g}"
        in visible_text(report.to_html()).partition("Logarithms, base")[2][:60]
    )
    assert not findings(model_of(table.assign(predicted=table.predicted + np.log(factor)), log_target="e"))
    report.save(tmp_path / "r.html")
    assert regreport.verify(tmp_path / "r.html", data=table).ok


def test_quantiles_and_history_are_logarithms_too(rng):
    table = logs(rng, 60, 0.2).assign(high=lambda t: t.predicted + 0.3, day=np.arange(60))
    options = {"predicted": "predicted", "quantiles": {0.9: "high"}, "time": "day"}
    plain = table.assign(**np.exp(table[["actual", "predicted", "high"]]))
    given = model_of(table[20:], history=table[:20], log_target="e", **options)
    assert values(given, "wis", "mase") == approx(
        values(model_of(plain[20:], history=plain[:20], **options), "wis", "mase")
    )


def test_what_is_no_logarithm_is_refused():
    with pytest.raises(regreport.InputError, match="too far from 0 to be a logarithm"):
        regreport.evaluate(actual=[250_000, 310_000], predicted=[12.4, 12.6], log_target="e")


@pytest.mark.parametrize(
    ("mean", "factor", "by_slope", "is_told"),
    [(5, 1.2, False, True), (-5, 1.2, False, False), (5, 0.9, False, False), (5, 1.2, True, False)],
)
def test_smearing_is_blamed_only_for_a_mean_that_falls_short(mean, factor, by_slope, is_told):
    finding = Finding("bias", None, None, "problem", places=[place(mean)])
    given = context(metrics={"smearing": Metric(factor)}, by_slope=by_slope)
    assert ("smearing" in log_target._with_smearing(Message("", "", ""), finding, given).text) == is_told


@pytest.mark.parametrize(
    ("options", "sd"),
    [({"exposure": "years"}, [1, 0.5]), ({"log_target": "10", "exposure": "years"}, np.log(10) * np.array([0.5, 2]))],
)
def test_an_exposure_divides_a_standard_deviation_unless_it_is_of_the_logarithm(options, sd):
    table = {"actual": [1, 2], "predicted": [2, 1], "s": [0.5, 2], "years": [0.5, 4]}
    assert loaded(table, sd="s", **options).data.forecasts[0].sd == approx(sd)
