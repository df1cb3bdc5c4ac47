"""The words of the checks along time."""

from regreport.checks.time.autocorrelation import Lag
from regreport.checks.time.cycles import Cycle
from regreport.schema.findings import Finding
from regreport.wording import words
from regreport.wording.context import Context, Message, places_along, worst_in_brief
from regreport.wording.gains import would_gain
from regreport.wording.nothing_found import not_found

_PHASES = {"hour": "the hour of the day", "weekday": "the day of the week", "month": "the month of the year"}


def drift(finding: Finding, detail: None, context: Context) -> Message:
    advice = "Find out what changed. Retrain on recent data, or give the model a trend or a season."
    gain = would_gain(f"A correction that follows {finding.on}, fitted in hindsight,", finding, context)
    text, brief = places_along(finding.places, context), worst_in_brief(finding.places, context)
    return Message(f"Errors drift over {finding.on}", text, advice, gain, brief=brief, on_places=text)


def autocorrelation(finding: Finding, detail: Lag | Cycle, context: Context) -> Message:
    effect = finding.effect or 0
    if isinstance(detail, Cycle):
        phase = _PHASES.get(detail.phase, f"the place in a cycle of {detail.length} periods")
        share = words.percent(effect)
        text = f"The {context.signal} depend on {phase}, which accounts for about {share} of their variance."
        return Message(f"Errors repeat in a cycle over {finding.on}", text, f"Give the model {phase}.")
    between = f"one period's {'mean error' if detail.of_means else 'error'} and the next"
    if detail.within_series:
        between = "successive errors of the same series"
    advice = "If the last error is known when the next prediction is made, give it to the model, or add lagged values."
    if detail.horizon:
        between += f", for forecasts {words.count(detail.horizon, 'step')} ahead whose windows do not overlap,"
        advice = "Each error was known when the next forecast was made: give it to the model, or add lagged values."
    elif context.settings.series:
        advice += " If these are forecasts of several steps, give --cutoff or --horizon: such errors overlap by design."
    if context.by_slope:
        between = f"{between.removesuffix(',')}, taken as the {context.signal},"
    title, follows = ("persist", "same") if effect > 0 else ("swing back", "opposite")
    return Message(
        f"Errors {title} from one period to the next",
        f"The correlation between {between} is about {effect:.2f}: a miss tends to be followed by one in the {follows} "
        "direction.",
        advice,
        brief=f"A miss tends to be followed by one in the {follows} direction (correlation {effect:.2f}).",
    )


def no_autocorrelation(finding: Finding, detail: Lag | Cycle | None, context: Context) -> str:
    fault, high = "link between one period's error and the next", finding.effect_high
    if name := context.settings.cluster_name:
        fault += f" (beyond any lasting offset of each {name})"
    return not_found(
        finding, context, fault, None if high is None or high >= 1 else f"A correlation beyond ±{high:.2f}"
    )
