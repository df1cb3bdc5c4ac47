"""A model against the named baseline, the naive forecast or the last actual."""

from regreport.metrics.catalogue import in_a_sentence
from regreport.schema.findings import Contender, Finding
from regreport.settings.declared import Settings
from regreport.wording import words
from regreport.wording.context import Context, Told, sentences


def naive_name(settings: Settings) -> str:
    return "the seasonal naive forecast" if (settings.season or 1) > 1 else "the naive forecast"


def naive_meaning(settings: Settings) -> str:
    seasonal = (settings.season or 1) > 1
    if settings.cutoff or settings.horizon:
        if seasonal:
            return f"the last actual known at the cutoff from the same point in a season of {settings.season} steps"
        return "the last actual known at the cutoff"
    return f"the actual {settings.season} steps earlier" if seasonal else "the previous actual"


def name_of(detail: Contender, settings: Settings) -> str:
    return str(settings.baseline) if detail.kind == "named" else naive_name(settings)


def standing(detail: Contender, context: Context) -> str:
    settings, skill = context.settings, detail.skill
    rival, meaning = f"the baseline, {settings.baseline}", None
    if detail.kind != "named":
        rival, meaning = naive_name(settings), f"That forecast is {naive_meaning(settings)}"
        if detail.rows < context.rows:
            meaning += f", which is given for {detail.rows:,} of the {context.rows:,} rows"
        meaning += "."
    if detail.is_copy:
        return sentences(f"The predictions are the same as those of {rival}.", meaning)
    label = in_a_sentence(detail.metric)
    if detail.by_series:
        label += ", with each series on its own scale,"
    text = f"The model's {label} is {against(skill.value or 0)} that of {rival}"
    if skill.low is not None and skill.high is not None:
        text += f" (95% interval: from {against(skill.high)} to {against(skill.low)})"
    return sentences(f"{text}.", meaning)


def told(finding: Finding, detail: Contender, context: Context) -> Told:
    rival, text = name_of(detail, context.settings), standing(detail, context)
    title = f"The model only repeats {rival}" if detail.is_copy else f"The model is worse than {rival}"
    if detail.kind == "last":
        return Told(
            title,
            sentences(text, "This matters only if that actual is known when a prediction is made."),
            "If it is, give it to the model. If these are forecasts made further ahead, give --cutoff or --horizon.",
        )
    if detail.is_copy:
        return Told(title, text, f"Use {rival} itself, or find something that foretells what it misses.")
    advice = f"Use {rival} until a model beats it."
    if context.settings.time and detail.kind == "naive":
        advice += " Make sure that the model had the latest actuals, and that its times are not shifted."
    return Told(title, text, advice)


def against(skill: float) -> str:
    """
    >>> against(0.2), against(-0.05), against(-2)
    ('20% below', '5.0% above', '3.0 times')
    """
    if skill <= -1:
        return f"{1 - skill:,.1f} times"
    return f"{words.percent(abs(skill))} {'below' if skill > 0 else 'above'}"
