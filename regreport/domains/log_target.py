"""For a target that was given as logarithms."""

from dataclasses import replace

import numpy as np

from regreport.metrics.model_rows import Sample
from regreport.schema.predictions import Forecast
from regreport.stats.arrays import divide
from regreport.stats.estimates import Scores


def smearing(s: Sample) -> Scores:
    """Duan's (1983) factor: what predictions that were fitted as logarithms must be multiplied by to be means."""
    return s.groups.average(divide(s.actual, s.predicted)).log_interval()


def on_logs(s: Sample, base: float) -> Sample:
    actual, predicted = (np.log(values) / np.log(base) for values in (s.actual, s.predicted))
    return replace(s, actual=actual, forecast=Forecast(s.forecast.name, s.forecast.point, predicted))
