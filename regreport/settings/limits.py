"""Sizes beyond which input is refused, and group sizes that several parts agree on."""

MAX_COLUMNS = 10_000
MAX_FEATURES = 1_000
MAX_MODELS = 50
MAX_OWN_METRICS = 20
MAX_LEVELS = 100_000
MAX_SAMPLES = 20
MAX_ROWS = 100_000_000  # in memory
MIN_MEMORY_ROWS = 10_000  # a smaller setting would leave too small a sample
MAX_TEXT_BYTES = 2 * 1024**3  # after decompression
MAX_MAGNITUDE = 1e50  # fourth powers of the errors must fit in a float
MIN_MAGNITUDE = 1e-50  # of a column's largest value, so that those powers do not vanish either

MIN_CHECK_ROWS = 10  # fewer rows than this support no check
MIN_GROUP_ROWS = 10  # no smaller group is shown under --aggregate-only
MIN_LEVEL_ROWS = 20  # a smaller level of a segment is not judged
MIN_RULING_ROWS = 50  # with fewer, a test's bound is not trusted to rule a fault out
