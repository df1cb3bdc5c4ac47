"""The tables that a report is made from, and where they came from."""

from dataclasses import dataclass, field
from pathlib import Path

from regreport.read.table import Table
from regreport.schema.settings import Settings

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

    table: Table
    settings: Settings
    path: Path | None = None
    sha256: str | None = None
    joined: list[Companion] = field(default_factory=list)
    history: Companion | None = None
    # The settings are a report's own, so nothing is left to infer and no question to ask.
    recorded: bool = False
    command: list[str] = field(default_factory=list)  # that reads this file, for errors to complete

    @property
    def companions(self) -> list[Companion]:
        return [*self.joined, self.history] if self.history else self.joined
