"""The findings of valuation and insurance, and what those fields and log targets add to the usual findings."""

from dataclasses import replace

from regreport.metrics.catalogue import METRICS, in_a_sentence, show, show_interval
from regreport.schema.checks import Metric
from regreport.schema.findings import Finding, LevelRatio, LevelRatios, RatioStudy, Rival, Tilt
from regreport.schema.results import TRIMMED, RatioBand, Result
from regreport.settings.declared import Settings
from regreport.wording import words
from regreport.wording.context import Context, Told, leans_under, sentences

MOST_UNTRIMMED = 3  # models whose untrimmed figures the first page gives
_JUDGED_ON = {"ratio_level": "median_ratio", "uniformity": "cod", "regressivity": "prb"}
# What a level's ratio says of it, below the typical one and above it.
_OFF = {
    "median_ratio": ("valued {gap} lower", "valued {gap} higher"),
    "actual_to_expected": ("{gap} lower", "{gap} higher"),
}


def range_of(name: str, settings: Settings) -> str:
    low, high = settings.thresholds.ranges[name]
    unit = "%" if METRICS[name].scale == "percent" else ""
    return f"{low:g}{unit} to {high:g}{unit}"


def _figure(name: str, metric: Metric, context: Context) -> str:
    """A value with its interval."""
    limits = context.settings.thresholds.ranges.get(name, ())
    value, interval = show(name, metric.value, limits=limits), show_interval(name, metric, limits=limits)
    return f"{value} (95% interval {interval})" if interval else value


def _against_range(name: str, study: RatioStudy, context: Context) -> str:
    subject = "The median ratio" if name == "median_ratio" else METRICS[name].label
    figure = _figure(name, study.metrics[name], context)
    return f"{subject} is {figure}, against a range of {range_of(name, context.settings)}."


def _is_above(name: str, study: RatioStudy, context: Context) -> bool:
    return (study.metrics[name].value or 0) > context.settings.thresholds.ranges[name][1]


def ratio_level(finding: Finding, study: RatioStudy, context: Context) -> Told:
    share = words.percent(study.metrics["median_ratio"].value or 0)
    return Told(
        f"Properties are {'over' if _is_above('median_ratio', study, context) else 'under'}-assessed overall",
        f"The typical property is valued at {share} of its price. {_against_range('median_ratio', study, context)}",
        "Check that the prices are adjusted to the valuation date. If the law assesses at a share of market value, "
        "divide the valuations by that share; otherwise revalue.",
    )


def uniformity(finding: Finding, study: RatioStudy, context: Context) -> Told:
    figure, within = _against_range("cod", study, context), words.percent((study.metrics["ppe10"].value or 0) / 100)
    if not _is_above("cod", study, context):
        return Told(
            "Valuations are closer to the prices than a market allows",
            f"{figure} So little scatter suggests sales chasing, or else properties that are nearly all alike.",
            "Test on sales made after the valuations were fixed, and compare how sold and unsold properties changed.",
        )
    advice = "Look for the neighbourhoods and kinds of property whose ratios scatter most, and check their records."
    if not context.settings.trim:
        advice = f"Screen out sales that are not at arm's length, or give --trim: no ratio was trimmed. {advice}"
    text = f"Properties of the same price get different valuations: {within} are within 10% of their price."
    return Told("Valuations are not uniform", f"{text} {figure}", advice)


def regressivity(finding: Finding, study: RatioStudy, context: Context) -> Told:
    figures = sentences(*(_against_range(name, study, context) for name in ("prb", "prd")))
    if study.untrimmed:
        return Told(
            "Trimming hides a tilt between cheap and dear properties",
            sentences("The trimmed PRB and PRD do not show it, but all the sales do.", _ends(study.tilt)),
            "Review the trimmed sales. If they are at arm's length, judge by the untrimmed figures.",
        )
    if finding.status != "problem":
        return Told(
            "The PRD is out of range, but neither PRB nor the value bands confirm a tilt",
            sentences(figures, _ends(study.tilt), "Scatter alone, or a few dear sales, can move PRD."),
            "Look at the dearest sales, and at the extreme ratios, before calling the valuations unfair.",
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
        trend = f"PRB is {_figure('prb', study.metrics['prb'], context)}, which alone would not show it."
    return Told(
        title,
        sentences(_ends(study.tilt), figures, trend),
        "Find what the model misses at each end of the market, such as condition or location. One factor for all "
        "would change the level and leave the tilt.",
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


def _band(band: RatioBand) -> str:
    return f"{words.count(band.rows, 'sale')}, worth {band.label}"


def study_found_nothing(finding: Finding, study: RatioStudy, context: Context) -> str:
    name = _JUDGED_ON[finding.kind]
    figures = sentences(*(_against_range(n, study, context) for n in study.metrics if n in (name, "prd")))
    if finding.status == "pass":
        return figures
    return f"{figures} The interval of {METRICS[name].label} crosses an end of the range, so these sales cannot tell."


def levels(finding: Finding, detail: LevelRatios, context: Context) -> Told:
    worst, *others = detail.worst
    name, measure, where = finding.on, _measure(detail), _where(finding, worst, context)
    gap = (worst.ratio.value or 0) / detail.typical - 1
    off = _OFF[detail.metric][gap > 0].format(gap=words.percent(abs(gap)))
    typical = show(detail.metric, detail.typical)
    rest = "in the other rows" if detail.levels == 2 else "is typical"
    if detail.reference:
        rest = f"in {context.values(detail.reference)}, where it is nearer to 1"
    text = (
        f"Where {where} ({words.count(worst.rows, 'row')}), the {measure} is "
        f"{_figure(detail.metric, worst.ratio, context)}: {off} than {rest} ({typical})."
    )
    title = f"The {measure} differs by {name}"
    if detail.levels == 2 or detail.flagged == 1:
        title = f"The {measure} is {'high' if gap > 0 else 'low'} where {where}"
    elif others:
        listed = [f"{context.values(level.side)} ({show(detail.metric, level.ratio.value)})" for level in others]
        if unlisted := detail.flagged - len(detail.worst):
            listed.append(f"{unlisted:,} more")
        text += f" Other levels that stand out: {words.listing(listed)}."
    else:
        text = f"The levels differ by more than chance, though no single one stands out. {text}"
    if finding.role == "gaps":
        return Told(title, text, f"Tell the model when {name} is missing, rather than filling it in silently.")
    return Told(title, text, f"Give the model {name}, or what sets these rows apart; or give each level a factor.")


def _measure(detail: LevelRatios) -> str:
    return "median ratio" if detail.metric == "median_ratio" else "ratio of actual to expected"


def _where(finding: Finding, level: LevelRatio, context: Context) -> str:
    if finding.role == "gaps" and level.side.low is None:
        return f"{finding.on} has a value"
    return f"{finding.on} is {context.values(level.side)}"


def levels_found_nothing(finding: Finding, detail: LevelRatios, context: Context) -> str:
    gap = f"gap in the {_measure(detail)} between the levels of {finding.on}"
    if finding.role == "gaps":
        gap = f"gap in the {_measure(detail)} between rows with and without {finding.on}"
    if finding.status == "pass":
        return f"No {gap} that is large enough to matter."
    if finding.effect_high is None or finding.effect_high >= 1:
        return f"No clear {gap}, but some levels have too little data to rule out even a large one."
    return f"No clear {gap}. One beyond {words.percent(finding.effect_high)} is ruled out, but not a smaller one."


def in_the_field(finding: Finding, told: Told, context: Context) -> Told:
    """A usual finding, with what a field or a log target adds to it."""
    metrics = context.metrics
    if finding.kind == "leakage" and "cod" in metrics:
        text = f"{told.text} In a ratio study this is the mark of sales chasing: values set from the sales themselves."
        return replace(told, title=f"{told.title} (sales chasing)", text=text)
    if finding.kind == "baseline" and isinstance(finding.detail, Rival) and "actual_to_expected" in metrics:
        advice = "Mend any bias or overfit first. Otherwise the rating factors add nothing here to a flat rate."
        return replace(told, advice=advice)
    if finding.kind != "bias" or len(finding.places) != 1:
        return told
    if "actual_to_expected" in metrics:
        told = replace(
            told,
            advice="Rebase the model on recent experience. If it was fitted to logarithms, correct it for smearing.",
        )
    if (factor := metrics.get("smearing")) and leans_under(finding.places[0]) and (factor.value or 0) > 1:
        text = (
            f"{told.text} Undoing a logarithm gives a typical value, which falls short of the mean. The smearing "
            f"factor is {_figure('smearing', factor, context)}."
        )
        advice = "If totals or means matter, multiply the predictions by that factor, estimated on the training rows."
        told = replace(told, text=text, advice=advice)
    return told


def excused(finding: Finding) -> str:
    if finding.kind == "funnel":
        return "Claims always scatter more on a larger risk or a shorter exposure, so this is no fault here."
    return "Valuations are judged by their ratios, so the checks of the ratio study decide whether this matters."


def on_trimming(result: Result) -> str:
    """For a ratio study: whether it trimmed, and the figures of one model if it had not."""
    reach, trimmed = result.provenance.settings.trim, result.rows.excluded.get(TRIMMED, 0)
    if not reach:
        return "No ratios were trimmed."
    share = words.percent(trimmed / (trimmed + result.rows.used))
    text = f"Trimmed: {words.count(trimmed, 'ratio')} ({share}), over {reach:g} interquartile ranges beyond a quartile."
    for name, model in list(result.models.items())[:MOST_UNTRIMMED]:
        figures = [f"{in_a_sentence(n)} {show(n, m.value)}" for n, m in model.untrimmed.items()]
        if trimmed and figures:
            whose = f", {name} has" if len(result.models) > 1 else ":"
            text += f" Untrimmed{whose} {words.listing(figures)}."
    return text


def on_exposure(name: str) -> str:
    return (
        f"Actuals and predictions are divided by {name}, and rows are weighted by it. Errors are so per unit of "
        f"{name}; the largest misses and the totals are as given."
    )


def on_log_target(base: str) -> str:
    kind = "natural" if base == "e" else "base-10"
    return f"Actuals and predictions were given as {kind} logarithms, and are scored in the target's own units."
