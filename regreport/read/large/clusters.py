"""Clusters across parts. There may be too many to list, so each falls by its label into one of a fixed number of lots.

Clusters are independent, and so are lots of them. A variance over lots is therefore as sound as one over clusters.
"""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from pandas.util import hash_array

from regreport.read.parse import cells, labels
from regreport.schema.predictions import Ints

_LOT_BITS = 20


def keys_of(texts: Any, rows: Ints) -> Ints:
    """A 64-bit number for each row's cluster. A row without a label is a cluster of its own."""
    distinct, positions = cells.encode(texts)
    bare = labels.bare(distinct)
    keys = hash_array(bare.to_numpy(zero_copy_only=False), categorize=False)[positions]
    missing = cells.flags(pc.equal(bare, ""))[positions]
    keys[missing] = hash_array(rows[missing], categorize=False)
    return np.asarray(keys)


def lots_of(keys: Ints) -> Ints:
    return (keys >> np.uint64(64 - _LOT_BITS)).astype(np.int32)


def rows_by_lot(keys: Ints) -> Ints:
    return np.bincount(lots_of(keys), minlength=2**_LOT_BITS).astype(np.uint32)


def ranks_among(occupied: Ints, keys: Ints) -> Ints:
    """The place of each row's lot among those that hold a cluster."""
    ranks = np.zeros(2**_LOT_BITS, dtype=np.int32)
    ranks[occupied] = np.arange(len(occupied))
    return np.asarray(ranks[lots_of(keys)])
