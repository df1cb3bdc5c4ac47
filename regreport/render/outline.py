"""Which section each check belongs to, and which checks that section describes in sentences."""

from dataclasses import dataclass
from functools import cached_property

from regreport.render.view import MANY_MODELS
from regreport.schema.checks import Check, Method
from regreport.schema.results import Result

FEW_CHECKS = 4  # a section with no more than this tells of every one
MOST_FINDINGS = 4  # in a section; the appendix tells of the others
MOST_FINDINGS_OF_TWO_MODELS = 2
LEAST_TOLD = 2  # with fewer findings, a section tells of echoes, minor ones and its overall checks too
# The checks of these sections also run on other columns than the prediction, and then go with that column.
_OF_ANY_COLUMN = ("shape", "spread", "segments")
_UNTOLD = {
    "minor": "Real but small",
    "pass": "No fault that matters",
    "inconclusive": "Too little data to tell",
}


@dataclass(frozen=True)
class Outline:
    result: Result

    @cached_property
    def _methods(self) -> dict[str, Method]:
        return {method.kind: method for method in self.result.methods}

    def section_of(self, check: Check) -> str:
        settings, method = self.result.provenance.settings, self._methods.get(check.kind)
        section = method.section if method else "accuracy"
        if section == "features" and not settings.features and settings.segments:
            return "segments"
        if section not in _OF_ANY_COLUMN or check.on is None:
            return section
        if check.on in settings.segments:
            return "segments"
        if check.on in settings.features:
            return "features"
        return "time" if check.on == settings.time else section

    def checks(self, model: str, section: str) -> list[Check]:
        return [check for check in self.result.models[model].checks if self.section_of(check) == section]

    def told(self, checks: list[Check]) -> list[Check]:
        """Those of a section's checks that it has room to describe."""
        if len(checks) <= FEW_CHECKS:
            return checks
        most = MOST_FINDINGS_OF_TWO_MODELS if len(self.result.models) == 2 else MOST_FINDINGS
        found = [check for check in checks if check.stands_alone]
        echoes = [check for check in checks if check.status == "problem" and check.echo_of]
        lesser = echoes + [check for check in checks if check.status == "minor" and check.echo_of is None]
        lesser += [check for check in checks if check.on is None and check.status in ("inconclusive", "pass")]
        return found[:most] + lesser[: max(0, LEAST_TOLD - len(found))]

    def untold(self, name: str) -> list[Check]:
        """The problems and cautions, echoes too, for which the body has no room."""
        checks = self.result.models[name].checks
        if len(self.result.models) >= MANY_MODELS:
            groups = [self.found(name)]
        else:
            groups = [self.checks(name, section) for section in dict.fromkeys(map(self.section_of, checks))]
        told = {check.ref for group in groups for check in self.told(group)}
        return [check for check in checks if check.shows_a_fault and check.ref not in told]

    def found(self, name: str) -> list[Check]:
        """A model's problems and cautions, which are all that a short chapter holds."""
        return [check for check in self.result.models[name].checks if check.stands_alone]

    def others(self, checks: list[Check]) -> dict[str, list[Check]]:
        """Those that are not told and found no fault, under a few words on each status."""
        rest = [check for check in self._not_told(checks) if check.echo_of is None]
        return {text: own for status, text in _UNTOLD.items() if (own := [c for c in rest if c.status == status])}

    def untold_findings(self, checks: list[Check]) -> int:
        return sum(check.stands_alone for check in self._not_told(checks))

    def _not_told(self, checks: list[Check]) -> list[Check]:
        told = {check.ref for check in self.told(checks)}
        return [check for check in checks if check.ref not in told]
