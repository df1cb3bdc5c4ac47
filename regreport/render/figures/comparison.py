"""Models against each other: overall, and where each one wins."""

from collections.abc import Iterator

import numpy as np

from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import Axes, Look
from regreport.render.figures.lines import MOST_MODELS
from regreport.render.figures.planned import Planned, Plot, Priority, looks_of
from regreport.render.headline import is_redundant
from regreport.render.levels import notable_wins
from regreport.render.metric_names import mostly_zero
from regreport.schema.checks import Metric
from regreport.schema.results import Model, Ranking, Result, Win
from regreport.wording import words

OF_ABSOLUTE_ERRORS = ("mae", "scaled_mae", "mase", "series_wape")
MOST_GAPS = 16
MOST_PLACES = 18
LETTERS_IN_A_LEGEND = 60

# A row of the figure of gaps: its name, the rival's score above the leader's in percent, whether that is real, and the
# rival's colour.
Gap = tuple[str, Metric, bool, str]


def plan(result: Result) -> Iterator[Planned]:
    ranking = result.ranking
    if ranking is None:
        return

    def figure(key: str, plot: Plot, title: str, reading: str) -> Planned:
        return Planned(key, "comparison", None, title, reading, ranking.summary, plot, Priority.MAIN, "wide")

    leaders = _drawn_leaders(result, ranking)
    if gaps := _gaps(result, leaders):
        interval = "95% interval" if len(result.comparisons) == 1 else "corrected 95% interval"
        yield figure(
            "gaps",
            lambda axes, _: _draw_gaps(axes, gaps),
            "How far each model is behind the lowest score",
            f"Lowest: {_in_words(result, leaders)}. A filled dot, its {interval} clear of 0, is behind by "
            "more than noise; a hollow one is not.",
        )
    metric = ranking.wins_on
    leader = leaders.get(metric)
    # A model that predicts too low can have the lower MAE everywhere, and must not look like the winner.
    misleads = metric == "mae" and leader and _is_biased(result.models[leader])
    if ranking.wins and leader and ranking.choice in (None, leader) and not misleads:
        places = [win for win in notable_wins(ranking.wins, MOST_PLACES, leader) if win.scores[leader] > 0]
        names = sorted(ranking.wins[0].scores, key=lambda name: result.models[name].metrics[metric].value or 0)
        rivals = [name for name in names if name != leader][:MOST_MODELS]
        looks = {name: looks_of(result)[name] for name in [leader, *rivals]}
        if places:
            cut = f" Shown: {len(places)} of the {len(ranking.wins)} places in the appendix."
            yield figure(
                "wins",
                lambda axes, _: _draw_wins(axes, places, result.describe(metric).label, leader, looks),
                "Where each model wins",
                f"Rows are ranges of the prediction and levels of segments. Left of the line, a model misses by less "
                f"than {leader}. A star marks a model that beats all others "
                f"there by more than noise.{cut if len(places) < len(ranking.wins) else ''}",
            )


def _is_biased(model: Model) -> bool:
    return any(check.kind == "bias" and check.status == "problem" for check in model.checks)


def _drawn_leaders(result: Result, ranking: Ranking) -> dict[str, str]:
    hidden = OF_ABSOLUTE_ERRORS if mostly_zero(*result.models.values()) else ()
    drawn = {c.metric for c in result.comparisons if c.difference}.difference(hidden)  # a tie has no leader
    return {m: name for m, name in ranking.leaders.items() if m in drawn and not is_redundant(result, m)}


def _in_words(result: Result, leaders: dict[str, str]) -> str:
    led: dict[str, list[str]] = {}
    for metric, name in leaders.items():
        led.setdefault(name, []).append(result.describe(metric).label)
    return "; ".join(f"{name} on {words.listing(labels)}" for name, labels in led.items())


def _gaps(result: Result, leaders: dict[str, str]) -> list[Gap]:
    """For each metric, the leader's nearest rivals."""
    gaps = []
    for metric, leader in leaders.items():
        best = result.models[leader].metrics[metric].value
        contests = [c for c in result.comparisons if c.metric == metric and leader in (c.a, c.b)]
        if not best:
            continue
        for c in sorted(contests, key=lambda c: abs(c.difference))[: max(MOST_GAPS // len(leaders), 1)]:
            rival, factor = (c.a, 100 / abs(best)) if c.b == leader else (c.b, -100 / abs(best))
            gap = Metric(factor * c.difference)
            if c.low is not None and c.high is not None:
                low, high = sorted([factor * c.low, factor * c.high])
                gap = Metric(gap.value, low, high)
            gaps.append(
                (f"{result.describe(metric).label}: {rival}", gap, c.better is not None, looks_of(result)[rival][0])
            )
    return gaps


def _draw_gaps(axes: Axes, gaps: list[Gap]) -> None:
    ends = marks.ends_of([gap for _, gap, _, _ in gaps])
    rows = scales.row_axis(axes, "", [name for name, _, _, _ in gaps])
    scales.x_axis(axes, scales.interval_limits(ends, [0]), "Above the lowest score (%)")
    marks.reference_line(axes, [0, 0], axes.get_ylim())
    for at, (_, _, is_real, colour) in enumerate(gaps):
        marks.level_intervals(axes, rows[[at]], ends[:, [at]], colour, filled=is_real)


def _draw_wins(axes: Axes, places: list[Win], label: str, leader: str, looks: dict[str, Look]) -> None:
    longest = LETTERS_IN_A_LEGEND // len(looks)
    canvas.legend(axes, [(marks.key_mark(*look), canvas.text(name, longest)) for name, look in looks.items()])
    excess = {name: np.array([100 * (win.scores[name] / win.scores[leader] - 1) for win in places]) for name in looks}
    labels = [f"{words.shorten(win.on, 12)}: {win.label}" if win.on else win.label for win in places]
    rows = scales.row_axis(axes, "", labels)
    scales.x_axis(
        axes,
        scales.span_of(list(excess.values())),
        f"{label} above that of {canvas.text(leader, 24)} (%)",
    )
    marks.reference_line(axes, [0, 0], axes.get_ylim())
    for name, (colour, marker) in looks.items():
        wins = np.array([win.better == name for win in places])
        axes.plot(excess[name][~wins], rows[~wins], marker, color=colour, markersize=4)
        axes.plot(excess[name][wins], rows[wins], "*", color=colour, markersize=8)
