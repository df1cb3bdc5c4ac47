"""--split in parts. All rows go through the same passes as the held-out ones, with the split as their one segment."""

from dataclasses import dataclass
from typing import Any

from regreport.metrics.criteria import Criteria
from regreport.read import unscored
from regreport.read.large import sampling
from regreport.read.large.answers import Summing, answer_for_the_split
from regreport.read.large.coding import Coder
from regreport.read.large.passes import Passes
from regreport.read.large.probe import Probe
from regreport.read.large.summary import Summary, summarise
from regreport.read.parse import labels
from regreport.read.samples import Samples
from regreport.schema.predictions import Split


@dataclass(frozen=True)
class EverySample:
    coder: Coder
    summary: Summary
    samples: Samples  # with a label for each spelling
    held_out_cells: Any  # the spellings of the held-out sample

    @staticmethod
    def count(passes: Passes, probed: Probe) -> "EverySample":
        """Which sample is held out is chosen from the labels of all rows."""
        reader, settings = probed.reader.of_every_sample(), probed.reader.settings
        summary = summarise(passes, probed, reader, sampling.misses_to_keep(passes.rows, reader.settings))
        spellings = summary.spellings[str(settings.split)]
        rows = spellings.tally[unscored.PRESENT]
        samples = Samples.of(labels.parse(spellings.texts, rows=rows), settings, reader.source, rows)
        samples.check_usable(spellings.used > 0, reader.source)
        coder = Coder.of(reader, summary, samples.labels)
        return EverySample(coder, summary, samples, spellings.texts.filter(samples.held_out))

    def add_up(self, passes: Passes, probed: Probe, criteria: Criteria) -> Split:
        """A sample of each sample's rows, with the answers for all of them."""
        sampled = sampling.draw_sample(passes, self.coder, self.summary, probed.shaped.table, [])
        split = self.samples.split(sampled.data, sampled.data.segments[str(criteria.settings.split)])
        return answer_for_the_split(passes, Summing.of(self.coder, self.summary, sampled), split, criteria)
