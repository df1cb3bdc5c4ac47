"""What the checks ask of a model, where that is not simply whether RMSE could be lower."""

from regreport.metrics.criteria import CheckedLoss
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.loss import Unfit
from regreport.schema.results import Aim
from regreport.wording import words
from regreport.wording.context import sentences
from regreport.wording.metric_values import in_a_sentence

_WHY_NOT: dict[Unfit, str] = {
    "jumps": "changes in jumps, which no slope shows",
    "capped": "levels off, so that its slope does not show the largest misses",
    "one-sided": "has no best prediction, since it does not rise on both sides",
    "not of one prediction": "does not score each point prediction by itself",
}


def aim_of(checked_loss: CheckedLoss, declared: MetricDefinition | None) -> Aim:
    assert checked_loss.metric
    loss = in_a_sentence(checked_loss.metric)
    asked = f"The checks ask whether {loss} could be lower."
    if declared is None:
        asked = f"The prediction is declared a median, so the checks ask whether {loss} could be lower."
    elif checked_loss.unfit:
        asked = (
            f"The loss is {in_a_sentence(declared)}, but it {_WHY_NOT[checked_loss.unfit]}. "
            f"So the checks ask whether {loss} could be lower, and what they find may not matter for the loss."
        )
    return Aim(checked_loss.metric.name, asked, _of_a_sound_model(checked_loss, loss) if checked_loss.by_slope else "")


def _of_a_sound_model(checked_loss: CheckedLoss, loss: str) -> str:
    level = checked_loss.shape.level
    if level == 0.5:
        return "A sound model’s median residual stays at 0; its mean residual need not."
    return sentences(
        f"The best shift is what, added to the predictions, would make {loss} least. A sound model’s stays at 0; its "
        "mean residual need not.",
        None
        if level is None
        else f"Such a model is too low in about {words.percent(1 - level)} of the rows, ties aside.",
    )
