"""What a correction would gain."""

from regreport.schema.findings import Finding
from regreport.wording import words
from regreport.wording.context import Context

SMALLEST_GAIN = 0.005

_SCALED = {
    "counts": "in proportion to the prediction's square root",
    "relative": "in proportion to the prediction",
    "series": "in proportion to each series' usual error",
}


def cut(gain: float) -> str:
    """A fall in the loss."""
    return f"about {words.percent(gain)}" if gain >= SMALLEST_GAIN else f"less than {words.level(SMALLEST_GAIN)}"


def would_gain(correction: str, finding: Finding, context: Context) -> str:
    """A clause on a correction that is fitted on the error scale."""
    if context.scale.kind != "absolute" and context.checked_metric == "rmse":
        correction = f"{correction.removesuffix(',')}, {_SCALED[context.scale.kind]},"
    return f"{correction} would cut {context.loss} by {cut(finding.gain or 0)}"
