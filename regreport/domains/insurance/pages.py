"""What the pages show of an insurance review."""

from typing import ClassVar

from regreport.render.domain import DomainPages


class InsurancePages(DomainPages):
    name = "insurance"
    question = "do actual and expected agree?"
    ratio = "actual_to_expected"
    ratio_reading = "Above 1, the actuals exceed what the model expects."
    ranks_by = "gini"
    misleading = ("mae", "scaled_mae")  # they favour the median, which lies far below the mean claim
    meanings: ClassVar = {
        "actual_to_expected": "1 is right",
        "gini": "higher ranks risks better",
        "gini_normalised": "1 is perfect",
    }

    def headline(self) -> list[str]:
        return ["actual_to_expected", "gini", "gini_normalised", *filter(None, [self.result.loss])]

    def by_level(self) -> list[str]:
        return ["actual_to_expected", *filter(None, [self.result.loss]), "wis"]
