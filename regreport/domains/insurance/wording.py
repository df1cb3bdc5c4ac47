"""What insurance adds to the usual words."""

from collections.abc import Collection
from dataclasses import replace

from regreport.checks.model.baseline import RivalConstant
from regreport.checks.model.overfit import Samples
from regreport.schema.findings import Finding
from regreport.schema.results import Caution
from regreport.wording.context import Context, Message

FUNNEL_IS_NATURAL = "Claims always scatter more on a larger risk or a shorter exposure, so this is no fault here."


def baseline(message: Message, finding: Finding, context: Context) -> Message:
    if not isinstance(finding.detail, RivalConstant) or "actual_to_expected" not in context.metrics:
        return message
    advice = "Mend any bias or overfit first. Otherwise the rating factors add nothing here to a flat rate."
    return replace(message, advice=advice)


def bias(message: Message, finding: Finding, context: Context) -> Message:
    advice = "Rebase the model on recent experience. If it was fitted to logarithms, correct it for smearing."
    return replace(message, advice=advice) if finding.places and not context.by_slope else message


def overfit(message: Message, finding: Finding, context: Context) -> Message:
    if not (context.all_rows and isinstance(finding.detail, Samples) and finding.detail.ranking):
        return message
    return replace(message, text=f"{message.text} The loss is from all rows, and Gini from the sampled rows.")


def absolute_errors_mislead(metrics: Collection[str]) -> Caution:
    text = (
        "MAE, WAPE and MAPE favour a prediction at or below the median claim, which lies below the mean that must "
        "be paid. Judge by actual to expected, and by deviance."
    )
    if "skill" in metrics:
        text += " MASE and skill rest on absolute errors too." if "mase" in metrics else " Skill rests on MAE too."
    return Caution("wape", text)
