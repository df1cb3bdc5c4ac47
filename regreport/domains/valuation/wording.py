"""The words of a ratio study."""

from dataclasses import replace

from regreport.domains.valuation.checks import RatioStudy, Tilt
from regreport.domains.valuation.metrics import BY_NAME
from regreport.schema.findings import Finding
from regreport.schema.results import TRIMMED, RatioBand, Result
from regreport.settings.declared import Settings
from regreport.wording import words
from regreport.wording.context import Context, Message, sentences
from regreport.wording.metric_values import in_a_sentence, show

MOST_UNTRIMMED = 3  # models whose untrimmed figures the first page gives


def range_of(name: str, settings: Settings) -> str:
    low, high = settings.thresholds.ranges[name]
    unit = "%" if BY_NAME[name].scale == "percent" else ""
    return f"{low:g}{unit} to {high:g}{unit}"


def _against_range(name: str, study: RatioStudy, context: Context) -> str:
    subject = "The median ratio" if name == "median_ratio" else context.descriptions[name].label
    figure = context.figure(name, study.metrics[name])
    return f"{subject} is {figure}, against a range of {range_of(name, context.settings)}."


def _is_above(name: str, study: RatioStudy, context: Context) -> bool:
    return (study.metrics[name].value or 0) > context.settings.thresholds.ranges[name][1]


def ratio_level(finding: Finding, study: RatioStudy, context: Context) -> Message:
    share = words.percent(study.metrics["median_ratio"].value or 0)
    return Message(
        f"Properties are {'over' if _is_above('median_ratio', study, context) else 'under'}-assessed overall",
        f"The typical property is valued at {share} of its price. {_against_range('median_ratio', study, context)}",
        "Check that the prices are adjusted to the valuation date. If the law assesses at a share of market value, "
        "divide the valuations by that share; otherwise revalue.",
    )


def uniformity(finding: Finding, study: RatioStudy, context: Context) -> Message:
    figure, within = _against_range("cod", study, context), words.percent((study.metrics["ppe10"].value or 0) / 100)
    if not _is_above("cod", study, context):
        return Message(
            "Valuations are closer to the prices than a market allows",
            f"{figure} So little scatter suggests sales chasing, or else properties that are nearly all alike.",
            "Test on sales made after the valuations were fixed, and compare how sold and unsold properties changed.",
        )
    advice = "Look for the neighbourhoods and kinds of property whose ratios scatter most, and check their records."
    if not context.settings.trim:
        advice = f"Screen out sales that are not at arm's length, or give --trim: no ratio was trimmed. {advice}"
    text = f"Properties of the same price get different valuations: {within} are within 10% of their price."
    brief = f"They scatter too widely: {within} are within 10% of their price."
    return Message("Valuations are not uniform", f"{text} {figure}", advice, brief=brief)


def regressivity(finding: Finding, study: RatioStudy, context: Context) -> Message:
    figures = sentences(*(_against_range(name, study, context) for name in ("prb", "prd")))
    if study.untrimmed:
        return Message(
            "Trimming hides a tilt between cheap and dear properties",
            sentences("The trimmed PRB and PRD do not show it, but all the sales do.", _ends(study.tilt)),
            "Review the trimmed sales. If they are at arm's length, judge by the untrimmed figures.",
            brief=_ends_in_brief(study.tilt),
        )
    if finding.status != "problem":
        return Message(
            "One measure (PRD) hints at a tilt between cheap and dear properties, but no other confirms it",
            sentences(figures, _ends(study.tilt), "Scatter alone, or a few dear sales, can move PRD."),
            "Look at the dearest sales, and at the extreme ratios, before calling the valuations unfair.",
            brief=_ends_in_brief(study.tilt),
        )
    progressive = _is_above("prb", study, context)
    if study.by_bands and study.tilt:
        progressive = (study.tilt.slope.value or 0) > 0
        figures = _against_range("prd", study, context)
    title = "Cheap properties are over-assessed relative to dear ones (regressivity)"
    if progressive:
        title = "Dear properties are over-assessed relative to cheap ones (progressivity)"
    prb = study.metrics["prb"].value or 0
    trend = f"Ratios {'rise' if prb > 0 else 'fall'} by {words.percent(abs(prb))} each time value doubles."
    if study.by_bands:
        trend = f"PRB is {context.figure('prb', study.metrics['prb'])}, which alone would not show it."
    return Message(
        title,
        sentences(_ends(study.tilt), figures, trend),
        "Find what the model misses at each end of the market, such as condition or location. One factor for all "
        "would change the level and leave the tilt.",
        brief=_ends_in_brief(study.tilt),
    )


def _ends(tilt: Tilt | None) -> str | None:
    if tilt is None:
        return None
    cheap, dear = tilt.cheapest.ratio.value or 1, tilt.dearest.ratio.value or 1
    who, excess = ("cheapest", cheap / dear - 1) if cheap > dear else ("dearest", dear / cheap - 1)
    return (
        f"The cheapest properties ({_band(tilt.cheapest)}) are typically valued at {cheap:.2f} times their price, and "
        f"the dearest ({_band(tilt.dearest)}) at {dear:.2f} times: in proportion to price, the "
        f"{who} are assessed {words.percent(excess)} higher."
    )


def _ends_in_brief(tilt: Tilt | None) -> str | None:
    if tilt is None:
        return None
    cheap, dear = (words.percent(band.ratio.value or 1) for band in (tilt.cheapest, tilt.dearest))
    return f"The cheapest are typically valued at {cheap} of their price, and the dearest at {dear}."


def _band(band: RatioBand) -> str:
    return f"{words.count(band.rows, 'sale')}, worth {band.label}"


def nothing_found(name: str, finding: Finding, study: RatioStudy, context: Context) -> str:
    figures = sentences(*(_against_range(n, study, context) for n in study.metrics if n in (name, "prd")))
    if finding.status == "pass":
        return figures
    label = context.descriptions[name].label
    return f"{figures} The interval of {label} crosses an end of the range, so these sales cannot tell."


def on_trimming(result: Result) -> str:
    """For a ratio study: whether it trimmed, and the figures of one model if it had not."""
    trim, trimmed = result.provenance.settings.trim, result.rows.excluded.get(TRIMMED, 0)
    if not trim:
        return "No ratios were trimmed."
    share = words.percent(trimmed / (trimmed + result.rows.used))
    text = f"Trimmed: {words.count(trimmed, 'ratio')} ({share}), over {trim:g} interquartile ranges beyond a quartile."
    for name, model in list(result.models.items())[:MOST_UNTRIMMED]:
        values = [(BY_NAME[key], metric.value) for key, metric in model.untrimmed.items()]
        figures = [f"{in_a_sentence(metric)} {show(metric, value)}" for metric, value in values]
        if trimmed and figures:
            whose = f", {name} has" if len(result.models) > 1 else ":"
            text += f" Untrimmed{whose} {words.listing(figures)}."
    return text


def sales_chasing(message: Message, finding: Finding, context: Context) -> Message:
    """Of leakage."""
    text = f"{message.text} In a ratio study this is the mark of sales chasing: values set from the sales themselves."
    return replace(message, title=f"{message.title} (sales chasing)", text=text)
