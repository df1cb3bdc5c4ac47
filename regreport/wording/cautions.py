"""The ways in which a metric misleads."""

from regreport.schema.checks import Metric
from regreport.schema.conclusions import Misleading
from regreport.schema.results import Caution
from regreport.wording import words

_LEANS_LOW = "MAPE also favours models that predict too low, since an over-prediction can cost far more than 100%."


def caution(found: Misleading, metrics: dict[str, Metric], rows: int, noun: str) -> Caution:
    if found.metric == "r2":
        return Caution("r2", _on_r2(found, words.r_squared(metrics["r2"].value or 0)))
    instead = "Quote MAE instead." if metrics["wape"].value is None else "Quote WAPE or MAE instead."
    part = "Much" if found.share is None else words.percent(found.share)
    counted = words.count(found.rows, noun)
    if found.why == "mostly zero":
        text = (
            "Most actuals are 0, so MAE, WAPE and the median error reward predicting too low: always predicting 0 may "
            "beat a right model on them. Judge by bias, RMSE or a deviance."
        )
    elif found.why == "few carry it":
        text = (
            f"RMSE is {found.value:.1f} times MAE (normal errors give 1.25): {found.rows:,} of {rows:,} {noun}s "
            f"{'carries' if found.rows == 1 else 'carry'} {part} of the squared error. "
            "RMSE, MSE and R² mostly describe the largest misses; quote MAE or the median for a typical row."
        )
    elif found.why == "zeros":
        text = f"MAPE is undefined: the actual is 0 in {found.rows:,} of {rows:,} {noun}s. {_LEANS_LOW} {instead}"
    elif found.why == "small weigh":
        text = f"MAPE is {found.value:,.1f} times WAPE, because it gives most weight to small actuals."
        text += f" {_LEANS_LOW} {instead}"
    elif found.metric == "mape":
        near = f"near 0 (at most {words.level(found.value)} of the typical one)"
        text = f"{part} of MAPE comes from {counted} whose actual is {near}. {_LEANS_LOW} {instead}"
    else:
        text = (
            f"{part} of SMAPE comes from {counted} at, near or across 0, where a tiny miss scores up to 200%. {instead}"
        )
    return Caution(found.metric, text)


def _on_r2(found: Misleading, r2: str) -> str:
    if found.why == "negative":
        return f"R² is negative ({r2}): always predicting the mean would have given a smaller squared error."
    if found.why == "pooled":
        return (
            f"R² ({r2}) mostly reflects the differences between the levels of {found.column}. Against each level's "
            f"own mean it is {words.r_squared(found.value)}."
        )
    return (
        f"R² is high ({r2}) but hides the curve in the residuals. "
        "It measures the share of variance explained, not whether the model has the right shape."
    )
