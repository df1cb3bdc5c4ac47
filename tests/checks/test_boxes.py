"""The search for a pocket, against least squares on the rows."""

from itertools import combinations

import numpy as np
import pytest

from regreport.checks.mean.boxes import Axis, Condition, scan_pairs
from regreport.schema.checks import Side


def axis(name, codes, count):
    """Its one split sets the first step against the others."""
    return Axis(name, codes.astype(np.uint8), count, [(Condition(Side(name), np.arange(count) == 0),)])


@pytest.mark.parametrize("counts", [(), (3,), (2, 5), (4, 3, 2), (16, 16, 16, 16, 9), (2, 3, 4, 5, 6, 7, 8)])
def test_every_pair_of_columns_is_scored_beyond_its_separate_effects(rng, counts):
    rows = 8000
    axes = [axis(f"x{i}", rng.integers(0, count, rows), count) for i, count in enumerate(counts)]
    weight = rng.uniform(0.5, 1.5, rows)
    terms = weight * rng.normal(size=rows)
    boxes = scan_pairs(axes, terms, weight)
    assert [(box.first.name, box.second.name) for box in boxes] == list(combinations([a.name for a in axes], 2))
    for box in boxes:
        separate = np.hstack([np.eye(side.count)[side.codes] for side in (box.first, box.second)])
        corner, root = (box.first.codes == 0) * (box.second.codes == 0) * 1.0, np.sqrt(weight)
        left = corner - separate @ np.linalg.lstsq(separate * root[:, None], corner * root)[0]
        assert box.z == pytest.approx(abs(terms @ left) / np.sqrt(weight @ left**2), abs=1e-7)
