"""Small tables whose errors are known exactly, prepared as a check is given them."""

import numpy as np
import pandas as pd
from helpers import loaded

from regreport.checks.catalogue import CATALOGUE
from regreport.checks.evidence import Evidence
from regreport.checks.examined import Examined
from regreport.checks.prepare import prepare
from regreport.checks.result import CheckResult
from regreport.compute.plan import plan_for

DEFINITIONS = {definition.kind: definition for definition in CATALOGUE}
Z = 1.645  # of a one-sided 95% bound


def swing(rows):
    """1, -1, 1, …: noise that cancels in every pair of rows."""
    return np.resize([1.0, -1.0], rows)


def case_of(errors, predicted=1000.0, columns=None, **options):
    """On the absolute scale, unless the options give another. A column that no option names is left unnamed."""
    table = pd.DataFrame({"actual": predicted + np.asarray(errors, float), "predicted": predicted, **(columns or {})})
    given = loaded(table, **{"actual": "actual", "predicted": "predicted", "scale": "absolute"} | options)
    criteria = plan_for(given.settings, given.data, given.functions).criteria
    return prepare(given.data, given.split, Examined.of(given.data, 1), given.data.forecasts[0], criteria)


def levels(sizes):
    """A column of the labels a, b, …, with so many rows of each."""
    return np.repeat(list("abcdefghijklmnopqrstuvwxyz"[: len(sizes)]), sizes)


def result_of(kind, column=None, status="problem", detail=None, evidence=None, **fields):
    return CheckResult(DEFINITIONS[kind], column, 1, status, evidence or Evidence(0, 0.1, 5, detail=detail), **fields)
