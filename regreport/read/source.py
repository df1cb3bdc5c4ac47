"""The tables that a report is made from, and where they came from."""

from dataclasses import dataclass, field
from pathlib import Path

from regreport.read.command import Command
from regreport.read.parted import Parted
from regreport.read.roles import named_columns
from regreport.read.table import Table
from regreport.schema.results import Provenance
from regreport.settings.declared import Settings

IN_MEMORY = "in memory"  # recorded for a frame, where a file has its SHA-256


def describe_digest(digest: str) -> str:
    return digest if digest == IN_MEMORY else f"SHA-256 {digest}"


@dataclass(frozen=True)
class Companion:
    """A table beside the predictions: one to join, or the history."""

    table: Table
    path: Path | None = None
    sha256: str = IN_MEMORY


@dataclass(frozen=True)
class Source:
    """A table, where it came from, and the settings to read it with."""

    table: Table  # if it is in `parts`, only its header
    settings: Settings
    path: Path | None = None
    sha256: str | None = None
    parts: Parted | None = None
    joined: list[Companion] = field(default_factory=list)
    history: Companion | None = None
    # The record of the report that is being recomputed. Its settings leave nothing to infer.
    recorded: Provenance | None = None
    command: Command = field(default_factory=Command)

    @property
    def companions(self) -> list[Companion]:
        return [*self.joined, self.history] if self.history else self.joined

    def inferred_columns(self, settings: Settings) -> list[str]:
        """The columns that have a role in these settings, and that the user did not name."""
        if self.recorded:
            return self.recorded.inferred
        given = {name for _, name in named_columns(self.settings)}
        return list(dict.fromkeys(name for _, name in named_columns(settings) if name not in given))

    @property
    def single_precision(self) -> list[str]:
        """Columns that were 32-bit when the report was made, and that text may have shortened since."""
        return self.recorded.single_precision if self.recorded else []
