"""Each line of the first page, for results that are written out."""

from dataclasses import replace

import pytest
from written_results import computed, result_of, with_metrics

from regreport.render.first_page import first_page
from regreport.render.first_page.parts import Cell, Line, Row, ScoreTable
from regreport.render.outcome import Signal
from regreport.schema.checks import Check, Metric
from regreport.schema.metrics import OWN, MetricDescription
from regreport.schema.register import Entry
from regreport.schema.results import Aim, Caution, ClassicalTest, Ranking, Requirement
from regreport.settings.reviewer import Opinion

RELIED, WRONG, NEXT, CHECKED = "relied on?", "What is wrong?", "What must happen next?", "What was checked?"
RANKING = Ranking("", [], [], [], advice="Choose neither.")


def found(kind, on=None, status="problem", **more):
    return Check(kind, on, status, "", **{"title": kind, "brief": "Brief.", "advice": f"Mend {kind}."} | more)


def model(*checks, outcome="clear", **fields):
    return {"checks": list(checks), "findings": sum(c.is_finding for c in checks), "outcome": outcome, **fields}


def entry(id, source="check", **fields):
    return Entry(id=id, source=source, raised="", **{"title": f"Title {id}", "model": "a"} | fields)


def lines(result, heading):
    """Each as its signal's label, its lead and its text."""
    blocks = [block for part in first_page(result).parts if part.heading.endswith(heading) for block in part.blocks]
    told = [
        (line.signal and f"[{line.signal.label}]", line.lead, line.text) for line in blocks if isinstance(line, Line)
    ]
    return [" ".join(filter(None, pieces)) for pieces in told]


class TestReliability:
    @pytest.mark.parametrize(
        ("fields", "verdict"),
        [
            (model(found("bias"), found("slope"), outcome="problems"), "[Problems] The checks found 2 problems large"),
            (model(outcome="problems", verdict="As stored."), "[Problems] As stored."),
            (model(verdict="Sound."), "[Clear] Sound."),
        ],
    )
    def test_one_models_problems_are_only_counted(self, fields, verdict):
        assert lines(result_of({"a": fields}), f"Can the model be {RELIED}")[0].startswith(verdict)

    @pytest.mark.parametrize(
        ("advice", "verdict"), [("Choose a. It is best.", "Choose a."), ("It is best.", "Stored.")]
    )
    def test_several_models_get_the_advice_and_then_its_reasons(self, advice, verdict):
        ranking = replace(RANKING, advice=advice, reasons="It is best.")
        result = result_of({"a": model(), "b": model()}, ranking=ranking, verdict="Stored.")
        assert lines(result, f"Which model can be {RELIED}") == [verdict, "It is best.", "Ranges are 95% intervals."]

    @pytest.mark.parametrize(("names", "shown", "more"), [("abcdef", "ebcdfa", ""), ("abcdefgh", "ebcdfa", "2")])
    def test_the_table_has_the_choice_first_five_models_and_the_baseline(self, names, shown, more):
        models = {name: model(metrics={"mae": Metric(2, 1, 3)}) for name in names}
        result = result_of(models, settings={"baseline": "a"}, ranking=replace(RANKING, choice="e"))
        _, scores, notes = first_page(result).parts[0].blocks
        assert scores.heads == [Cell("MAE", "average miss")]
        assert scores.rows[0] == Row(Cell("e", "recommended"), Signal("good", "Clear"), [Cell("2.00", "1.00 to 3.00")])
        assert [row.name for row in scores.rows[1:]] == list(map(Cell, shown[1:]))
        assert scores.rows[-1].signal == Signal("plain", "Baseline")
        assert notes.text.partition("intervals.")[2] == (more and f" The report has {more} more models.")

    @pytest.mark.parametrize(
        ("outcome", "choice", "note"),
        [
            ("unproven", "b", " b: Open."),
            ("unproven", "a", " Unproven"),
            ("unproven", None, " Unproven"),
            ("clear", "b", ""),
        ],
    )
    def test_unproven_is_explained_if_a_model_is(self, outcome, choice, note):
        models = {"a": model(), "b": model(outcome=outcome, verdict="Open. Use with care: a funnel.")}
        notes = lines(result_of(models, ranking=replace(RANKING, choice=choice)), RELIED)[1]
        assert notes.partition(": no problem")[0] == f"Ranges are 95% intervals.{note}"

    def test_only_a_headline_metric_is_said_to_mislead(self):
        fields = with_metrics("mae", "rmse", "mse", cautions=[Caution("rmse", ""), Caution("mse", "")])
        assert lines(result_of({"a": fields}), RELIED)[1].endswith(
            "intervals. RMSE can mislead here; the report says why."
        )

    @pytest.mark.parametrize(
        ("warnings", "note"),
        [
            ([], []),
            (["One."], ["Note: One."]),
            (["One.", "2", "3"], ["Note: One. The data section has 2 more warnings."]),
        ],
    )
    def test_the_first_warning_is_told_and_the_others_are_counted(self, warnings, note):
        result = result_of({"a": model()}, scope=replace(computed().scope, warnings=warnings))
        assert lines(result, RELIED)[2:] == note

    @pytest.mark.parametrize(
        ("rules", "line"),
        [
            ([("r", "a", "met", "Fine."), ("r", "b", "met", "")], "[2 of 2 requirements met]"),
            (
                [("r", "a", "met", ""), ("r", "b", "failed", "It is 6.")],
                "[1 of 2 requirements not met] r (b). It is 6.",
            ),
            ([("r", "a", "failed", "It is 6."), ("r", "b", "not assessable", "")], "[2 of 2 requirements not met] r."),
            ([("r", "a", "failed", "word " * 10)], "[1 of 1 requirement not met] r (a). " + "word " * 10),
            ([("r", "a", "failed", "word " * 11)], "[1 of 1 requirement not met] r (a)."),
            ([("r", "a", "warning", ""), ("r", "b", "warning", "")], "[2 of 2 requirements met, with a warning] r."),
            ([("r", "a", "warning", ""), ("r", "b", "met", "", False)], "[2 of 2 requirements met, but in doubt] r."),
        ],
    )
    def test_the_requirements_in_the_worst_colour_are_counted_and_named(self, rules, line):
        rules = [Requirement(*rule) for rule in rules]
        assert lines(result_of({"a": model(), "b": model()}, ranking=RANKING, requirements=rules), RELIED)[-1] == line

    def test_long_rules_that_start_alike_do_not_seem_to_fail_for_every_model(self):
        rules = [Requirement("r" * 60 + end, "a", "failed", "") for end in "12"]
        line = lines(result_of({"a": model(), "b": model()}, ranking=RANKING, requirements=rules), RELIED)[-1]
        assert line.count("… (a)") == 2


class TestWhatIsWrong:
    def test_each_models_first_problem_comes_before_any_second(self):
        models = {"a": model(found("bias"), found("slope"), found("drift")), "b": model(found("range"))}
        assert lines(result_of(models, ranking=RANKING), WRONG) == [
            "[problem] a: bias. Brief.",
            "[problem] b: range. Brief.",
            "[problem] a: slope. Brief.",
            "The report has 1 more problem.",
        ]

    def test_the_reviewers_open_findings_follow_the_first_problem_with_the_overdue_first(self):
        register = [
            entry("F1", kind="bias", status="accepted"),
            entry("F2", "reviewer", text="Why."),
            entry("F3", "reviewer", severity="high", overdue=True, title="Late?"),
            entry("F4", "reviewer"),
            entry("F5", "reviewer", status="closed", remark="Gone."),
            entry("F6", kind="drift", remark="Undecided."),
        ]
        assert lines(result_of({"a": model(found("bias"), found("slope"))}, register=register), WRONG) == [
            "[problem, accepted] F1. bias. Brief.",
            "[reviewer, high] F3. Late?",
            "[reviewer] F2. Title F2. Why.",
            "The report has 1 more problem, 1 more reviewer’s finding and 1 earlier open finding.",
        ]

    def test_problems_are_red_and_cautions_amber_with_unexamined_columns_first(self):
        checks = found("outliers", status="caution"), found("unexamined", status="caution"), found("bias")
        wrong = first_page(result_of({"a": model(*checks)})).parts[1].blocks
        assert [line.lead for line in wrong] == ["bias.", "unexamined.", "outliers."]
        assert [line.signal.tone for line in wrong] == ["bad", "unsure", "unsure"]

    def test_an_abridged_result_has_at_least_the_problems_that_it_counts(self):
        result = result_of({"a": model(findings=2)}, abridged_to=4)
        assert lines(result, WRONG) == ["The report has at least 2 problems."]

    @pytest.mark.parametrize(
        ("on", "title", "told"),
        [
            ("x", "Wider", ["[caution] a: Brief. Also cautioned: b and c."]),
            ("x", "Narrower", ["[caution] a: Brief.", "The report has 2 more cautions."]),
            ("y", "Wider", ["[caution] a: Brief.", "The report has 2 more cautions."]),
        ],
    )
    def test_models_share_a_caution_only_on_one_column_and_in_one_direction(self, on, title, told):
        models = {"a": model(found("funnel", "x", "caution", title="Wider"))}
        models |= dict.fromkeys("bc", model(found("funnel", on, "caution", title=title)))
        assert lines(result_of(models, ranking=RANKING), WRONG) == told

    @pytest.mark.parametrize(
        ("on", "of_features", "p"), [("a", 0.5, "= 0.25"), ("x", 1e-9, "< 0.0001"), ("x", None, ""), ("town", 0.5, "")]
    )
    def test_a_funnel_cites_the_test_of_its_own_column(self, on, of_features, p):
        tests = {"breusch_pagan": ClassicalTest(1, 1, 0.25), "breusch_pagan_features": ClassicalTest(1, 1, of_features)}
        fields = model(found("funnel", on, "caution", brief=None), tests=tests)
        (line,) = first_page(result_of({"a": fields}, settings={"features": ["x"]})).parts[1].blocks
        assert (line.text, line.small) == ("funnel.", p and f"Breusch–Pagan p {p}")

    @pytest.mark.parametrize(
        ("checks", "pictured", "figure_for", "beside"),
        [
            ([found("funnel", status="caution"), found("bias")], ("b", "bias"), "F2", WRONG),
            ([found("funnel", status="caution")], ("b", "funnel"), "", WRONG),
            ([], ("a", None), "", CHECKED),
        ],
    )
    def test_the_figure_is_for_the_first_check_that_found_something(self, checks, pictured, figure_for, beside):
        register = [entry("F1", "reviewer"), entry("F2", kind="bias", model="b")]
        page = first_page(result_of({"a": model(), "b": model(*checks)}, ranking=RANKING, register=register))
        name, check = page.pictured
        assert ((name, check and check.kind), page.figure_for) == (pictured, figure_for)
        assert [part.heading for part in page.parts if part.with_figure] == [beside]


class TestWhatMustHappen:
    @pytest.mark.parametrize(
        ("fields", "told"),
        [
            ({}, ["No response yet to F1 or F2."]),
            ({"response": "Soon"}, ["F2. Soon.", "No response yet to F1."]),
            ({"owner": "Ann"}, ["F2. Recommended: Refit. (Ann)", "No response yet to F1 or F2."]),
            ({"due": "May", "recommendation": None}, ["F2. (by May)", "No response yet to F1 or F2."]),
            (
                {"owner": "Ann", "overdue": True, "response": "Soon"},
                ["[overdue] F2. Soon. (Ann)", "No response yet to F1."],
            ),
            ({"response": "Fine", "status": "accepted"}, ["No response yet to F1."]),
        ],
    )
    def test_a_later_finding_is_listed_only_with_a_promise(self, fields, told):
        register = [entry("F1", kind="bias", recommendation="Shift")]
        register.append(entry("F2", kind="slope", **{"recommendation": "Refit"} | fields))
        result = result_of({"a": model(found("bias"), found("slope"))}, register=register)
        assert lines(result, NEXT) == ["F1. Recommended: Shift.", *told]

    def test_the_reviewers_recommendation_is_listed_wherever_it_stands(self):
        register = [entry("F1", kind="bias"), entry("F2", "reviewer"), entry("F3", "reviewer", recommendation="Ask")]
        result = result_of({"a": model(found("bias"))}, register=register)
        assert lines(result, NEXT) == ["F3. Recommended: Ask.", "No response yet to F1, F2 or F3."]

    def test_five_conditions_are_listed_and_whatever_else_is_overdue_is_named(self):
        register = [entry(f"C{i}", "condition", overdue=i in (1, 7)) for i in range(1, 8)]
        told = lines(result_of({"a": model()}, register=register), NEXT)
        assert told[:2] == ["[overdue] Condition C1. Title C1.", "Condition C2. Title C2."]
        assert told[5:] == ["The register has 2 more conditions.", "[overdue] C7."]

    @pytest.mark.parametrize(("count", "named"), [(4, "F0, F1, F2 or F3"), (5, "5 findings")])
    def test_many_findings_without_a_response_are_counted(self, count, named):
        result = result_of({"a": model()}, register=[entry(f"F{i}") for i in range(count)])
        assert lines(result, NEXT) == [f"No response yet to {named}."]

    @pytest.mark.parametrize(
        ("fields", "changes", "told"),
        [
            (model(), {}, ["The checks call for no action."]),
            (model(), {"requirements": [Requirement("r", "a", "failed", "")]}, ["Meet the requirements"]),
            (model(outcome="unproven"), {}, ["Review again with more data"]),
            (model(found("funnel", status="caution")), {}, ["Advice: Mend funnel."]),
            (model(found("funnel", status="caution", advice=None)), {}, []),
            (model(found("funnel", status="caution")), {"register": [entry("F1", kind="funnel", response="Ok")]}, []),
            (model(found("range", status="caution"), found("outliers", status="caution")), {}, ["Advice: Mend range."]),
        ],
    )
    def test_without_a_problem_the_next_step_follows_from_the_outcome(self, fields, changes, told):
        assert [line.partition(",")[0] for line in lines(result_of({"a": fields}, **changes), NEXT)] == told

    def test_several_models_are_not_told_one_models_rows_to_settle(self):
        unproven = model(found("outliers", status="caution"), outcome="unproven", rows_to_settle=500)
        assert lines(result_of({"a": unproven, "b": model()}, ranking=RANKING), NEXT) == ["Advice: Mend outliers."]


@pytest.mark.parametrize(
    ("settings", "aim", "line"),
    [
        ({"model_name": "Price", "purpose": "Loans"}, None, "Model: Price. Loans"),
        ({"purpose": "Loans"}, None, "Purpose: Loans"),
        ({"limitations": ["No flats", "Why?"]}, None, "Limitations: No flats. Why?"),
        ({"loss": "mae"}, Aim("mae", "They follow MAE.", ""), "Judged by: MAE."),
        ({"loss": "cost"}, None, "Judged by: Cost, the mean of 3 e."),
        ({"loss": "mae"}, Aim("rmse", "They follow RMSE.", ""), "Judged by: MAE. They follow RMSE."),
    ],
)
def test_the_scope_has_a_line_for_what_was_declared(settings, aim, line):
    metrics = computed().metrics | {"cost": MetricDescription("Cost", "number", "mean of 3 e", OWN)}
    told = lines(result_of({"a": model(aim=aim)}, settings=settings, metrics=metrics), CHECKED)
    assert [text for text in told if not text.startswith(("Evaluated:", "Examined:"))] == [line]


class TestWordCount:
    def test_it_counts_every_text_but_for_numbers_and_the_end_of_a_long_quotation(self):
        assert Line("is 12% too low", "F1. Bias", Signal("bad", "problem"), "p < 0.01 here").words == 6
        assert [Line("word " * n, "Lead", quoted="word " * n).words for n in (3, 15, 40)] == [4, 16, 16]
        row = Row(Cell("new", "recommended"), Signal("good", "Clear"), [Cell("2.0", "1 to 3")])
        assert ScoreTable([Cell("MAE", "average miss")], [row]).words == 7

    def test_a_page_counts_its_headings_and_its_title_twice(self):
        page = first_page(result_of({"a": model()}, settings={"title": "One two three", "opinion": Opinion("Yes")}))
        assert replace(page, parts=page.parts[:1]).words == 2 * 3 + len(["The", "reviewer", "decision", "Yes"])

    @pytest.mark.parametrize(("field", "shown"), [("response", 2), ("recommendation", 1)])
    def test_the_checks_advice_takes_room_from_findings_and_the_reviewers_response_does_not(self, field, shown):
        register = [entry("F1", kind="bias", **{field: "word " * 300})]
        told = lines(result_of({"a": model(found("bias"), found("slope"))}, register=register), WRONG)
        assert sum(line.startswith("[problem]") for line in told) == shown
