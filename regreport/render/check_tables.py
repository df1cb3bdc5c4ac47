"""Checks and classical tests as the rows and cells of tables."""

from collections.abc import Iterable
from dataclasses import dataclass

from regreport.schema.checks import Check, CheckRef
from regreport.schema.results import ClassicalTest, Model, Result
from regreport.wording import words

MOST_ECHOES = 3
MOST_NAMES = 8


@dataclass(frozen=True)
class CheckTables:
    result: Result

    @staticmethod
    def mark(check: Check) -> str:
        """An echo keeps its status in the result, but must not be counted again by the reader."""
        return "same cause" if check.echo_of else check.status

    @staticmethod
    def ref(model: str, ref: CheckRef) -> str:
        """A check's name in a table."""
        return f"{ref.kind} on the prediction" if ref.on == model else str(ref)

    def check_name(self, check: Check) -> str:
        """One on the prediction says so only if the model has an overall check of the same kind."""
        kind = check.kind.replace("_", " ").capitalize()
        if model := self.result.models.get(check.on or ""):
            has_overall = any(other.ref == CheckRef(check.kind, None) for other in model.checks)
            return f"{kind} on the prediction" if has_overall else kind
        return f"{kind} on {check.on}" if check.on else kind

    def names(self, checks: list[Check]) -> str:
        return words.listing([words.within_a_sentence(self.check_name(check)) for check in checks], MOST_NAMES)

    def size_in_brief(self, check: Check) -> str:
        """For a cell: what was found or, where the check is inconclusive, what is still possible."""
        if check.status == "inconclusive" and check.effect_high is not None:
            return f"up to {self.bound(check)}"
        if check.effect is None:
            return ""
        return f"{self.effect(check)}, same cause" if check.echo_of else self.effect(check)

    def effect(self, check: Check) -> str:
        """A check's size, in the form that its method gives."""
        return self._size(check, check.effect)

    def bound(self, check: Check) -> str:
        """The largest size that the rows leave open."""
        return self._size(check, check.effect_high)

    def _size(self, check: Check, size: float | None) -> str:
        form = next((method.form for method in self.result.methods if method.kind == check.kind), "number")
        if size is None:
            return "–"
        if form == "ratio":
            return f"{words.number(size)}×"
        if form == "number":
            return f"{size:,.2f}"
        return "≈ 0%" if 0 < abs(size) < 0.001 else words.percent(size)

    @staticmethod
    def echoes(model: Model, lead: Check) -> str:
        """The titles of the problems that a finding explains."""
        titles = [str(c.title) for c in model.checks if c.echo_of == lead.ref and c.status == "problem"]
        shown = [title[0].lower() + title[1:] for title in titles[:MOST_ECHOES]]
        if len(titles) > MOST_ECHOES:
            shown.append(f"and {len(titles) - MOST_ECHOES:,} more")
        return "; ".join(shown)

    def across_models(self, names: list[str]) -> dict[str, dict[str, Check]]:
        """Each check's outcome by model; every model's own prediction counts as the same column."""
        table: dict[str, dict[str, Check]] = {}
        for name in names:
            for check in self.result.models[name].checks:
                table.setdefault(self.ref(name, check.ref), {})[name] = check
        return dict(sorted(table.items(), key=lambda row: all(check.status != "problem" for check in row[1].values())))

    @staticmethod
    def by_column(model: Model, columns: Iterable[str]) -> dict[str, dict[str, Check]]:
        """Each column's checks by kind, the most important column first."""
        wanted, table = set(columns), dict[str, dict[str, Check]]()
        for check in model.checks:
            if check.on is not None and check.on in wanted:
                table.setdefault(check.on, {})[check.kind] = check
        return table

    def kinds_in(self, table: dict[str, dict[str, Check]]) -> list[str]:
        return [m.kind for m in self.result.methods if any(m.kind in checks for checks in table.values())]

    @staticmethod
    def skip_reasons(model: Model) -> dict[str, str]:
        reasons: dict[str, list[str]] = {}
        for check in model.checks:
            if check.status == "skipped":
                reasons.setdefault(check.summary, []).append(str(check.ref))
        return {reason: words.listing(names) for reason, names in reasons.items()}

    @staticmethod
    def test_figures(test: ClassicalTest) -> dict[str, str]:
        return {
            "Statistic": "–" if test.statistic is None else words.number(test.statistic),
            "df": " and ".join(f"{df:,}" for df in (test.df, test.df_residual) if df is not None) or "–",
            "p-value": "–" if test.p_value is None else words.p_value(test.p_value),
        }
