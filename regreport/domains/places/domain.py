"""What --coordinates adds to a review. The blocks of space that intervals rest on are part of its `Design`."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from regreport.checks.case import Case
from regreport.checks.definition import CheckDefinition, Checks, with_a_point
from regreport.checks.evidence import Evidence
from regreport.domains.interface import Domain
from regreport.domains.places import check, wording
from regreport.domains.places.error_map import error_map
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.model_rows import ModelRows
from regreport.schema.findings import Skip
from regreport.schema.results import Model, Result
from regreport.stats.neighbours import Patches, levels_of
from regreport.stats.persistence import MIN_BLOCKS
from regreport.wording.nothing_found import NotFound, pattern_ruled_out


class Places(Domain):
    @property
    def applies(self) -> bool:
        return bool(self.settings.coordinates)

    @cached_property
    def _levels(self) -> list[Patches]:
        """All models share their neighbours."""
        assert self.data and self.data.coordinates
        return levels_of(self.data.coordinates.sites)

    def checks(self, usual: Checks) -> Checks:
        def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
            return check.measure(self._levels, case, column, alpha)

        spatial = CheckDefinition(
            "spatial",
            with_a_point,
            measure,
            wording.spatial,
            NotFound("likeness between neighbours' errors", pattern_ruled_out),
            "places",
            test="Moran's I among the eight nearest places, and among ever larger patches of them.",
            source="Moran (1950)",
            size="share of the errors' variance that the neighbours foretell",
            large_from=usual["drift"].large_from,
            budget="model",
            family="mean",
            is_pattern=True,
        )
        ordered = list(usual.items())
        ordered.insert(list(usual).index("drift") + 1, (spatial.kind, spatial))
        return dict(ordered)

    def extend_model(self, model: Model, case: Case, rows: ModelRows) -> Model:
        return replace(model, map=error_map(case, self._levels))

    def extend_result(self, result: Result, compared: ComparedRows) -> Result:
        coordinates = compared.data.coordinates
        assert coordinates
        unplaced = int(np.count_nonzero(coordinates.sites.codes == coordinates.sites.count))
        note = wording.on_coordinates(coordinates, unplaced, allowed_for=coordinates.sites.count >= MIN_BLOCKS)
        return replace(result, scope=replace(result.scope, notes=[*result.scope.notes, note]))
