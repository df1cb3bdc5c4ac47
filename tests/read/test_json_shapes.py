"""JSON that is nearly one table, or is one in an unusual way."""

import pytest
from helpers import loaded

from regreport import InputError

FIRST, SECOND = '{"actual": 1, "predicted": 2}', '{"actual": 3, "predicted": 5}'


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.json").write_text(text)
        return loaded(tmp_path / "a.json", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [f'{{"tags": ["x"], "none": [], "rows": [{FIRST}, {SECOND}]}}', f'{{"north": {FIRST}, "south": {SECOND}}}',
     '{"actual": {"a": 1, "b": 3}, "predicted": {"b": 5, "a": 2}}',
     '{"columns": ["predicted", "actual"], "data": [[2, 1], [5, 3]]}', f"{FIRST} {SECOND}"],
)  # fmt: skip
def test_each_shape_gives_the_same_rows(read, text):
    data = read(text).data
    assert (data.actual.tolist(), data.forecasts[0].centre.tolist()) == ([1, 3], [2, 5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[{FIRST}, 7]", "record 2: expected a record"),
        (f"{FIRST}\n\n[7]", "line 3: expected a record"),
        (f'[{FIRST}, {{"actual": "x", "predicted": 2}}]', "record 2: 'x' is not a number"),
        ('{"actual": [1, 3], "predicted": [2]}', "do not form one table"),
        (f'{{"old": [{FIRST}], "new": [{SECOND}]}}', "do not form one table"),
        ('{"columns": ["actual", "predicted"], "data": [[1, 2], [3, 5], [7]]}', "do not form one table"),
        ('{"predicted": 2, "actual": 1, "actual": 3}', "the key 'actual' more than once"),
    ],
)
def test_what_is_no_table_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_long_identifier_among_short_ones_keeps_its_digits(read):
    ids = ["7", "-12345678901234567890123", "-12345678901234567890124"]
    text = "\n".join(f'{{"ref": {ref}, "actual": {i}, "predicted": 2}}' for i, ref in enumerate(ids))
    assert sorted(read(text, id="ref").data.ids.names) == sorted(ids)
