"""Clusters across parts. There may be too many to list, so each falls by its label's hash into one of many buckets.

Clusters are independent, and so are buckets of them. A variance over buckets is therefore as sound as one over them.
"""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from pandas.util import hash_array

from regreport.read.parse import cells, labels
from regreport.schema.predictions import Ints

_BUCKET_BITS = 20


def keys_of(texts: Any, rows: Ints) -> Ints:
    """A 64-bit number for each row's cluster. A row without a label is a cluster of its own."""
    distinct, positions = cells.encode(texts)
    bare = labels.bare(distinct)
    keys = hash_array(bare.to_numpy(zero_copy_only=False), categorize=False)[positions]
    missing = cells.flags(pc.equal(bare, ""))[positions]
    keys[missing] = hash_array(rows[missing], categorize=False)
    return np.asarray(keys)


def buckets_of(keys: Ints) -> Ints:
    return (keys >> np.uint64(64 - _BUCKET_BITS)).astype(np.int32)


def rows_by_bucket(keys: Ints) -> Ints:
    return np.bincount(buckets_of(keys), minlength=2**_BUCKET_BITS).astype(np.uint32)


def ranks_among(occupied: Ints, keys: Ints) -> Ints:
    """The place of each row's bucket among those that hold a cluster."""
    ranks = np.zeros(2**_BUCKET_BITS, dtype=np.int32)
    ranks[occupied] = np.arange(len(occupied))
    return np.asarray(ranks[buckets_of(keys)])
