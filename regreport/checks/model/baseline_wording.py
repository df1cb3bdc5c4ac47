"""The words of `baseline`: a model against a constant, the named baseline or the naive forecast."""

from regreport.checks.model.baseline import RivalConstant
from regreport.checks.model.rivals import RivalForecast
from regreport.schema.findings import Finding
from regreport.settings.declared import Settings
from regreport.wording import words
from regreport.wording.context import Context, Message, sentences
from regreport.wording.metric_values import in_a_sentence, show, show_interval
from regreport.wording.naive import naive_meaning, naive_name

_SAME = 1e-9
_LOSSES = {"mse": "squared error", "mae": "absolute error", "wis": "WIS"}
_RIVALS = {
    "mean": "always predicting the mean",
    "median": "always predicting the median",
    "best": "the best constant",
    "quantiles": "always predicting the actuals' own quantiles",
}


def describe(finding: Finding, rival: RivalConstant | RivalForecast, context: Context) -> Message:
    if isinstance(rival, RivalForecast):
        return _loses_to_a_forecast(rival, context)
    advice = "Make sure that predictions and actuals are in the same order. If they are, rebuild the model."
    if rival.recalibratable:
        advice = "The predictions do follow the actual, so mend their level or scale first."
    return Message("The model is no better than a constant", _against_a_constant(finding, rival, context), advice)


def nothing_found(finding: Finding, rival: RivalConstant | RivalForecast, context: Context) -> str:
    passed = finding.status == "pass"
    if isinstance(rival, RivalForecast):
        return _against_a_forecast(rival, context) + ("" if passed else " The model is not shown to be better.")
    return _against_a_constant(finding, rival, context) + ("" if passed else " That does not show it to be better.")


def _against_a_constant(finding: Finding, rival: RivalConstant, context: Context) -> str:
    skill = finding.effect or 0
    change = "the same as" if abs(skill) <= _SAME else against(skill)
    label = _LOSSES.get(rival.loss) or in_a_sentence(context.descriptions[rival.loss])
    text = f"The model's {label} is {change} that of {_RIVALS[rival.name]}."
    if rival.ranking:
        name, metric = rival.ranking
        ranking = context.descriptions[name]
        figure = f"{ranking.label} {show(ranking, metric.value)}, 95% interval {show_interval(ranking, metric)}"
        text += f" That gain is within noise, but the model ranks the risks better than chance ({figure})."
    return text


def _name_of(detail: RivalForecast, settings: Settings) -> str:
    return str(settings.baseline) if detail.kind == "named" else naive_name(settings)


def _against_a_forecast(detail: RivalForecast, context: Context) -> str:
    settings, skill = context.settings, detail.skill
    rival, meaning = f"the baseline, {settings.baseline}", None
    if detail.kind != "named":
        rival, meaning = naive_name(settings), f"That forecast is {naive_meaning(settings)}"
        if detail.rows < context.rows:
            meaning += f", which is given for {detail.rows:,} of the {context.rows:,} rows"
        meaning += "."
    if detail.is_copy:
        return sentences(f"The predictions are the same as those of {rival}.", meaning)
    label = in_a_sentence(context.descriptions[detail.metric])
    if detail.by_series:
        label += ", with each series on its own scale,"
    text = f"The model's {label} is {against(skill.value or 0)} that of {rival}"
    if skill.low is not None and skill.high is not None:
        text += f" (95% interval: from {against(skill.high)} to {against(skill.low)})"
    return sentences(f"{text}.", meaning)


def _loses_to_a_forecast(detail: RivalForecast, context: Context) -> Message:
    rival, text = _name_of(detail, context.settings), _against_a_forecast(detail, context)
    title = f"The model only repeats {rival}" if detail.is_copy else f"The model is worse than {rival}"
    if detail.kind == "last":
        return Message(
            title,
            sentences(text, "This matters only if that actual is known when a prediction is made."),
            "If it is, give it to the model. If these are forecasts made further ahead, give --cutoff or --horizon.",
            brief=f"{words.first_sentence(text)} This matters only if the last actual is known in time.",
        )
    if detail.is_copy:
        return Message(title, text, f"Use {rival} itself, or find something that foretells what it misses.")
    advice = f"Use {rival} until a model beats it."
    if context.settings.time and detail.kind == "naive":
        advice += " Make sure that the model had the latest actuals, and that its times are not shifted."
    return Message(title, text, advice)


def against(skill: float) -> str:
    """
    >>> against(0.2), against(-0.05), against(-2)
    ('20% below', '5.0% above', '3.0 times')
    """
    if skill <= -1:
        return f"{1 - skill:,.1f} times"
    return f"{words.percent(abs(skill))} {'below' if skill > 0 else 'above'}"
