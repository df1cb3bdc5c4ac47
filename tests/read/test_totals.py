"""Totals, further headers and notes: left out if certain, asked about if in doubt. Real rows are never dropped."""

import numpy as np
import pandas as pd
import pytest
from helpers import loaded

import regreport

HEADER, SUMMARY, NOTE = "a further header row", "a total or other summary row", "a note beside the table"


def prices(rows=120, groups=4, seed=0):
    rng = np.random.default_rng(seed)
    predicted = rng.uniform(50, 150, rows).round(2)
    region = [
        f"Region {'ABCDEFGHIJKLMNOPQRSTUVWXYZ'[i * groups // rows % 26]}{i * groups // rows // 26}" for i in range(rows)
    ]
    return pd.DataFrame(
        {"region": region, "actual": (predicted + rng.normal(0, 5, rows)).round(2), "predicted": predicted}
    )


def counts(rows=120, groups=4, seed=0, rate=1.0):
    rng = np.random.default_rng(seed)
    return prices(rows, groups).assign(actual=rng.poisson(rate, rows), predicted=rng.poisson(rate, rows))


def summary(rows, how="sum", digits=2, **labels):
    return pd.DataFrame([{**labels, **rows[["actual", "predicted"]].agg(how).round(digits)}])


def line(label, actual=None, predicted=None):
    return pd.DataFrame({"region": [label], "actual": [actual], "predicted": [predicted]}, dtype=object)


def by_region(table, label, how="sum", above=False):
    parts = []
    for name, rows in table.groupby("region", sort=False):
        parts += [rows, summary(rows, how, region=label.format(name))][:: -1 if above else 1]
    return parts


@pytest.fixture
def read(tmp_path):
    def read(parts, **options):
        pd.concat([part.astype(object) for part in parts])[max(parts, key=len).columns].to_csv(
            tmp_path / "a.csv", index=False
        )
        return loaded(tmp_path / "a.csv", **options)

    return read


CERTAIN = {
    "last": lambda t: [t, summary(t, region="Total")],
    "first": lambda t: [summary(t, region="Total"), t],
    "rounded": lambda t: [t, summary(t, digits=0, region="Summe")],
    "a mean": lambda t: [t, summary(t, "mean", 3, region="Average")],
    "then a count": lambda t: [t, summary(t, region="Total"), summary(t, "count", region="Count")],
    "a whole description": lambda t: [t, t.describe().reset_index(names="region")],
    "then a metric": lambda t: [t, summary(t, region="Total"), line("MAPE", None, 3)],
    "then notes": lambda t: [t, summary(t, region="Total"), *[line("A note")] * 5],
    "after the extremes": lambda t: [t, *(summary(t, how, region=how) for how in ("min", "max", "std", "sum"))],
    "before the extremes": lambda t: [t, *(summary(t, how, region=how) for how in ("sum", "median", "max"))],
    "in the middle": lambda t: [t[:90], summary(t[:90], region="Total"), t[90:]],
    "subtotals": lambda t: [*by_region(t, "{} Total"), summary(t, region="Grand Total")],
    "subtotals above": lambda t: [summary(t, region="All"), *by_region(t, "Total {}", above=True)],
    "means of groups": lambda t: by_region(t, "平均", "mean"),
    "nested": lambda t: [
        *by_region(t[:60], "小計"), summary(t[:60], region="合計"), *by_region(t[60:], "小計"),
        summary(t[60:], region="合計"), summary(t, region="総計"),
    ],
    "a total of the subtotals too": lambda t: [*by_region(t, "Subtotal"), summary(pd.concat([t, t]), region="Total")],
}  # fmt: skip
IN_DOUBT = {
    "in no listed language": lambda t: [t, summary(t, region="Jumlah")],
    "first": lambda t: [summary(t, region="Jumlah"), t],
    "without a label": lambda t: [t, summary(t)],
    "a mean without a label": lambda t: [t, summary(t, "mean", 3)],
    "a count without a label": lambda t: [t, summary(t, "count")],
    "a count below a total": lambda t: [t, summary(t, region="Total"), line("n", 120, 120)],
    "a budget below a total": lambda t: [t, summary(t, region="Total"), line("Budget", 12_000, 12_000)],
    "a weighted mean": lambda t: [t, line("Weighted average", 1.2345, 1.5432)],
    "out of date": lambda t: [t, summary(pd.concat([t, t[:30]]), region="Total")],
    "subtotals": lambda t: [*by_region(t, "Jumlah"), summary(t, region="Semua")],
    "subtotals without labels": lambda t: by_region(t, ""),
    "subtotals under the group's name": lambda t: by_region(t, "{}"),
    "subtotals above": lambda t: [summary(t, region="Semua"), *by_region(t, "Jumlah {}", above=True)],
    "subtotals below a total": lambda t: [summary(t, region="Semua"), *by_region(t, "Jumlah {}")],
    "one subtotal is out of date": lambda t: [*by_region(t, "Subtotal")[:-1], summary(t[80:], region="Subtotal")],
    "nested": lambda t: [
        *by_region(t[:60], "a"), summary(t[:60], region="b"), *by_region(t[60:], "a"), summary(t[60:], region="b"),
        summary(t, region="c"),
    ],
}  # fmt: skip
TABLES = {
    "prices": prices(),
    "counts": counts().assign(predicted=prices().predicted.div(100).round(2)),
    "signed": prices().assign(actual=lambda t: t.actual - 80),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("layout", CERTAIN)
def test_a_labelled_summary_that_adds_up_is_left_out(read, layout, table):
    parts, table = CERTAIN[layout](TABLES[table]), TABLES[table]
    found = read(parts)
    assert found.data.actual == pytest.approx(table.actual.to_numpy())
    assert found.rows.excluded.keys() <= {SUMMARY, NOTE}
    assert sum(found.rows.excluded.values()) == sum(map(len, parts)) - len(table)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("layout", IN_DOUBT)
def test_any_other_is_asked_about_and_both_answers_work(read, layout, table):
    parts, table = IN_DOUBT[layout](TABLES[table]), TABLES[table]
    with pytest.raises(regreport.InputError, match=r"line \d+: this row .*--summary-rows keep.*--summary-rows drop"):
        read(parts)
    assert read(parts, summary_rows="drop").data.actual == pytest.approx(table.actual.to_numpy())
    certain = "below a total" in layout and "subtotals" not in layout
    assert read(parts, summary_rows="keep").rows.used == sum(map(len, parts)) - certain


def test_subtotals_of_skewed_rows_are_found_though_few_are_large(read):
    table = prices(300, 100)
    table[["actual", "predicted"]] = (table[["actual", "predicted"]] / 50).pow(6).round(2)
    assert read(by_region(table, ""), summary_rows="drop").rows.used == 300


def test_thousands_of_subtotals_of_small_groups(read):
    table = counts(30_000, 10_000, rate=3)
    sums = table.groupby("region", sort=False)[["actual", "predicted"]].sum().assign(region="Subtotal")
    parts = pd.concat([table, sums.set_axis(np.arange(2.5, 30_000, 3))]).sort_index()
    assert read([parts]).data.actual.tolist() == table.actual.tolist()


def test_a_group_of_one_row_keeps_that_row(read):
    table = prices().assign(region=["Alone", *prices().region[1:]])
    assert read(by_region(table, "{} Total")).rows.used == 120


def test_a_grade_called_average_hides_no_total(read):
    table = prices().assign(region=["Good", "Average", "Poor"] * 40)
    assert read([table, summary(table, region="Total")]).rows.excluded == {SUMMARY: 1}


def test_rows_keep_their_numbers_and_errors_their_lines(read):
    table = prices()
    assert read([summary(table, region="Total"), table]).data.row_numbers.tolist() == list(range(2, 122))
    with pytest.raises(regreport.InputError, match=r"line 3: '-1'"):
        read([summary(table, region="Total"), table.assign(w=-1)], weight="w")


@pytest.mark.parametrize("label", ["US", "Total"])
def test_a_national_total_may_have_been_forecast(read, label):
    table = prices().assign(month=np.repeat([f"2024-{m:02}" for m in range(1, 13)], 10), region=list("abcdefghij") * 12)
    parts = [part for month, t in table.groupby("month") for part in (t, summary(t, region=label, month=month))]
    with pytest.raises(regreport.InputError, match=r"line 12: .* 11 more"):
        read(parts)
    assert read(parts, summary_rows="keep").rows.used == 132
    assert read(parts, where=f"region!={label}").rows.used == 120
    # With a forecast of its own it is no sum of the others', and so plainly data.
    assert read([part.assign(predicted=part.predicted + (len(part) == 1) * 30) for part in parts]).rows.used == 132


def test_a_pivot_tables_subtotals_have_no_such_key(read):
    table = prices().assign(item=[f"item {i}" for i in range(30)] * 4)
    parts = [part for name, t in table.groupby("region") for part in (t, summary(t, region=name, item="Total"))]
    assert read(parts).rows.excluded == {SUMMARY: 4}


def test_a_word_in_a_filtered_row_hides_no_total(read):
    table = prices()
    parts = [table[:60], line("Pending", "to come", 5), table[60:], summary(table, region="Total")]
    parts[-1]["predicted"] += 5
    assert read(parts, where="region!=Pending").rows.used == 120


@pytest.mark.parametrize("seed", range(60))
def test_luck_drops_no_row(read, seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([30, 200, 3000])
    table = counts(rows, seed=seed, rate=rng.choice([0.05, 1, 4]))
    table[["actual", "predicted"]] = (table[["actual", "predicted"]] - rng.choice([0, 1])) * rng.choice([1, 100, 0.25])
    table["region"] = rng.choice(["Good", "Average", "Total Care", "", "rare"], rows, p=[0.4, 0.25, 0.25, 0.09, 0.01])
    assert read([table.sort_values("actual") if seed % 2 else table]).rows.used == rows


@pytest.mark.parametrize(
    "actual",
    [np.arange(500), 1.37 * np.arange(500), np.full(500, 2.75), np.tile([1.25, 2.75, 2.0], 50), np.arange(1, 4)],
)
def test_regular_series_are_no_totals(actual):
    for predicted in (actual, actual * 1.1, actual + 1):
        assert loaded(pd.DataFrame({"actual": actual, "predicted": predicted})).rows.excluded == {}


@pytest.mark.parametrize("cells", [("", 2024, 2024), ("", 2023, 2024), ("", "EUR", "EUR"), ("---", "----", "---")])
def test_a_second_header(read, cells):
    found = read([line(*cells), prices()])
    assert found.data.actual.tolist() == prices().actual.tolist()


def test_a_first_row_near_2024_is_data_among_its_like_and_else_in_doubt(read):
    table = prices().assign(actual=lambda t: t.actual + 1930, predicted=lambda t: t.predicted + 1930, lag=1.0)
    assert read([line("North", 2024, 2024), table]).rows.used == 121
    with pytest.raises(regreport.InputError, match="line 2: this row may hold the years"):
        read([line("Year", 2024, 2024), prices()])


def test_joined_files_with_their_headers_units_and_totals(read):
    table, units = prices(), line("", "kg", "kg")
    first, second = table[:60], table[60:]
    again = line("\ufeffregion", "actual", "predicted")
    found = read([units, first, summary(first, region="Total"), again, units, second, summary(second, region="Total")])
    assert found.rows.excluded == {HEADER: 3, SUMMARY: 2}


def test_a_repeated_header_in_another_order_is_refused(read):
    table = prices().assign(x=1)
    with pytest.raises(regreport.InputError, match="line 62: the header comes again"):
        read([table[:60], line("x", "actual", "predicted").assign(x="region"), table[60:]])


def test_a_note_in_the_column_of_actuals(read):
    assert read([prices(), line("", "Source: our own books")]).rows.excluded == {NOTE: 1}


def test_words_among_the_rows_are_still_refused(read):
    with pytest.raises(regreport.InputError, match="line 62: 'pending'"):
        read([prices()[:60], line("North", "pending", "pending"), prices()[60:]])
