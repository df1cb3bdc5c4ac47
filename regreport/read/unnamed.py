"""A sample of the columns that no option names, to see whether the errors depend on them."""

import numpy as np
import pandas as pd
from pandas.util import hash_array

from regreport.read.by_products import row_hashes
from regreport.read.features import usable_features
from regreport.read.table import Table
from regreport.schema.predictions import NOT_ASKED_FOR, Floats, Ints, Unnamed
from regreport.settings.declared import Settings

_MOST_ROWS, _LEAST_ROWS = 20_000, 2_000
_MOST_CELLS = 2_000_000  # a wide table gives fewer rows


def unnamed_columns(not_examined: dict[str, str]) -> list[str]:
    return [name for name, reason in not_examined.items() if reason == NOT_ASKED_FOR]


def sample_size(columns: int) -> int:
    return int(np.clip(_MOST_CELLS // columns, _LEAST_ROWS, _MOST_ROWS))


def choose_rows(scored: list[Floats], most: int) -> Ints:
    """By a hash of the actual and the first prediction, so that only rows that tie on both go by their order."""
    if len(scored[0]) <= most:
        return np.arange(len(scored[0]))
    key = row_hashes(scored)
    if pd.Index(key).has_duplicates:  # or equal rows would be drawn all or none
        key += pd.Series(key).groupby(key, sort=False).cumcount().to_numpy(np.uint64)
    return np.sort(np.argpartition(hash_array(key, categorize=False), most)[:most])


def read_unnamed(
    sample: Table, names: list[str], rows: Ints, scored: list[Floats], settings: Settings
) -> Unnamed | None:
    """`sample` and `scored` hold the chosen rows, and `rows` their positions among all that are scored."""
    features, segments = usable_features(sample, names, scored, settings)
    return Unnamed(rows, features, segments) if features or segments else None
