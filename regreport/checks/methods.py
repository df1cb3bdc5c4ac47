"""The report's table of methods."""

from collections.abc import Iterable
from dataclasses import asdict

from regreport.checks.definition import CheckDefinition
from regreport.checks.mean.segments import LEVEL_OVER_WHOLE
from regreport.schema.checks import Method
from regreport.settings.thresholds import Thresholds
from regreport.wording import words


class _Threshold(float):
    """The format `%` prints it as a percentage in full, such as 2.5%, and `level%` prints it for a level."""

    def __format__(self, spec: str) -> str:
        factors = {"%": 1, "level%": LEVEL_OVER_WHOLE}
        return words.level(factors[spec] * float(self)) if spec in factors else format(float(self), spec)


def methods(checks: Iterable[CheckDefinition], thresholds: Thresholds) -> list[Method]:
    values = {name: _Threshold(value) for name, value in asdict(thresholds).items()}
    return [Method(c.kind, c.section, c.test, c.source, c.size, c.form, c.large_from.format(**values)) for c in checks]
