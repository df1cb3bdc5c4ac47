"""The sums that metrics are built from. Each is a "question", answered in memory or by adding across parts.

A term gives a value for each row. Across parts, values are summed about a `guess`, the answer that a sample gave, so
that nothing cancels when the true mean is taken off at the end. Below, w is a row's weight.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from regreport.schema.predictions import Floats, FullData, Ints, Subject
from regreport.stats import groups as formulas
from regreport.stats import variance
from regreport.stats.arrays import divide
from regreport.stats.estimates import Estimate, Scores
from regreport.stats.groups import Groups
from regreport.stats.sums import Sums, Weights

Term: TypeAlias = Callable[[Any], Any]  # of the rows; a function or an At, which equals itself when it is built again
Answer = TypeVar("Answer")


class Question(Protocol[Answer]):
    def answer(self, rows: Any) -> Answer: ...

    def of_part(self, rows: Any, groups: Groups, guess: Answer) -> Any: ...

    def finish(self, added: Any, guess: Answer) -> Answer: ...


@dataclass
class Answers:
    """The answers so far, so that metrics share them. Those of a whole that is not in memory come all at once."""

    answers: dict[Any, Any] = field(default_factory=dict)
    of_all_rows: bool = False

    def ask(self, question: Question[Answer], rows: object) -> Answer:
        if question not in self.answers and not self.of_all_rows:
            self.answers[question] = question.answer(rows)
        found: Answer = self.answers[question]
        return found

    def take_from(self, full_data: FullData | None, subject: Subject) -> None:
        if full_data:
            self.answers, self.of_all_rows = full_data.answers.setdefault(subject, {}), full_data.added_up


@dataclass(frozen=True)
class At:
    """A term that has a parameter, such as a level."""

    function: Callable[[Any, Any], Any]
    parameter: Hashable

    def __call__(self, rows: object) -> Any:
        return self.function(rows, self.parameter)


@dataclass(frozen=True)
class Tally:
    """How many rows are marked; without a term, how many there are."""

    term: Term | None = None

    def answer(self, rows: Any) -> Ints:
        groups: Groups = rows.groups
        return groups.tally(self.term(rows)) if self.term else groups.rows

    def of_part(self, rows: Any, groups: Groups, guess: Ints) -> Ints:
        return self.answer(rows)

    def finish(self, added: Ints, guess: Ints) -> Ints:
        return added


@dataclass(frozen=True)
class WeightSums:
    """Σ w and Σ w²."""

    def answer(self, rows: Any) -> tuple[Floats, Floats]:
        return rows.groups.total, rows.groups.weights.squares

    def of_part(self, rows: Any, groups: Groups, guess: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        return self.answer(rows)

    def finish(self, added: tuple[Floats, Floats], guess: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        return added


@dataclass(frozen=True)
class GivenWeight:
    """The total of the weights as they were given, such as an exposure."""

    def answer(self, rows: Any) -> Floats:
        return np.asarray(rows.groups.total * rows.data.weight_unit)

    def of_part(self, rows: Any, groups: Groups, guess: Floats) -> Floats:
        return self.answer(rows)

    def finish(self, added: Floats, guess: Floats) -> Floats:
        return added


@dataclass(frozen=True)
class Mean:
    term: Term

    def answer(self, rows: Any) -> Floats:
        groups: Groups = rows.groups
        return groups.mean(self.term(rows))

    def of_part(self, rows: Any, groups: Groups, guess: Floats) -> tuple[Floats, Floats]:
        return groups.layout.add_up(groups.weight * self.term(rows)), groups.total

    def finish(self, added: tuple[Floats, Floats], guess: Floats) -> Floats:
        return divide(*added)


@dataclass(frozen=True)
class _Maxima:
    values: Floats

    def __add__(self, other: "_Maxima") -> "_Maxima":
        return _Maxima(np.maximum(self.values, other.values))


@dataclass(frozen=True)
class Largest:
    term: Term

    def answer(self, rows: Any) -> Floats:
        values = self.term(rows)
        return np.array([values[members].max(initial=-np.inf) for members in rows.groups.members()])

    def of_part(self, rows: Any, groups: Groups, guess: Floats) -> _Maxima:
        return _Maxima(self.answer(rows))

    def finish(self, added: _Maxima, guess: Floats) -> Floats:
        return added.values


@dataclass(frozen=True)
class Average:
    """The mean with its standard error, over the rows that `among` marks."""

    term: Term
    skewed: bool = False
    among: Term | None = None

    def answer(self, rows: Any) -> Estimate:
        return self._groups(rows, rows.groups).average(self.term(rows), skewed=self.skewed)

    def of_part(self, rows: Any, groups: Groups, guess: Estimate) -> tuple[Sums, Floats | None]:
        """For the skew of independent rows, also Σ w³ vᵏ for k from 0 to 3."""
        groups = self._groups(rows, groups)
        values = self.term(rows) - groups.per_row(_finite(guess))
        if not self.skewed or groups.dependence.clusters is not None:
            return groups.sums(values), None
        terms, powers = groups.weight * groups.weight * groups.weight, []
        for _ in range(4):
            powers.append(groups.layout.add_up(terms))
            terms = terms * values
        return groups.sums(values), np.array(powers)

    def finish(self, added: tuple[Sums, Floats | None], guess: Estimate) -> Estimate:
        sums, powers = added
        shift = divide(sums.total, sums.weights.total)
        centred = sums.minus(shift)
        estimate = formulas.estimate_from(_finite(guess) + shift, centred, variance.effective_units(sums.weights))
        if not self.skewed:
            return estimate
        if powers is None:
            return formulas.with_skew(estimate, centred, formulas.cubes_by_cluster(centred))
        cubes = powers[3] - 3 * shift * powers[2] + 3 * shift**2 * powers[1] - shift**3 * powers[0]
        return formulas.with_skew(estimate, centred, cubes)

    def _groups(self, rows: Any, groups: Groups) -> Groups:
        return groups.weighted(self.among(rows)) if self.among else groups


@dataclass(frozen=True)
class Proportion:
    term: Term

    def answer(self, rows: Any) -> Scores:
        groups: Groups = rows.groups
        return groups.proportion(self.term(rows))

    def of_part(self, rows: Any, groups: Groups, guess: Scores) -> Sums:
        """Values of 0 and 1 need no guess."""
        return groups.sums(self.term(rows).astype(np.float64))

    def finish(self, added: Sums, guess: Scores) -> Scores:
        share, units = divide(added.total, added.weights.total), variance.effective_units(added.weights)
        estimate = formulas.estimate_from(share, added.minus(share), units)
        return formulas.clopper_pearson(*formulas.share_from(estimate, added.weights, units))


@dataclass(frozen=True)
class Ratio:
    """Of two means. `rooted` says that the ratio's root will be taken."""

    top: Term
    bottom: Term
    rooted: bool = False

    def answer(self, rows: Any) -> Estimate:
        return ratio_of(rows.groups, self.top(rows), self.bottom(rows), rooted=self.rooted)

    def of_part(self, rows: Any, groups: Groups, guess: Estimate) -> tuple[Sums, Sums, Floats, Sums]:
        bottom = self.bottom(rows)
        excess = self.top(rows) - groups.per_row(_finite(guess)) * bottom
        products = groups.layout.add_up(groups.weight * groups.weight * excess * bottom)
        divisors = groups.sums(bottom)
        return groups.sums(excess), divisors, products, groups.sums(np.abs(bottom)) if (bottom < 0).any() else divisors

    def finish(self, added: tuple[Sums, Sums, Floats, Sums], guess: Estimate) -> Estimate:
        """A ratio is a mean in which each row weighs w times its divisor."""
        excess, bottom, products, sizes = added
        shift = divide(excess.total, bottom.total)
        centred = replace(excess, weights=formulas.as_weights(bottom), cross=products).minus(shift)
        shares = _shares_of_root(bottom) if self.rooted else formulas.as_weights(sizes)
        units = variance.effective_units(bottom.weights)
        return formulas.ratio_from(_finite(guess) + shift, centred, np.abs(bottom.total), shares, units)


def ratio_of(groups: Groups, top: Floats, bottom: Floats, *, rooted: bool) -> Estimate:
    if not rooted:
        return groups.ratio(top, bottom)
    divisors = groups.sums(bottom)
    value = divide(groups.mean(top), groups.mean(bottom))
    excess = groups.sums(top - groups.per_row(value) * bottom)
    return formulas.ratio_from(value, excess, divisors.total, _shares_of_root(divisors), groups.units)


def _shares_of_root(squares: Sums) -> Weights:
    """By the delta method, a row's share of a root mean square follows its own square plus the mean square."""
    return formulas.as_weights(squares.minus(-divide(squares.total, squares.weights.total)))


def _finite(guess: Estimate) -> Floats:
    return np.where(np.isfinite(guess.value), guess.value, 0.0)
