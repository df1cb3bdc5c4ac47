"""The user's call, for messages that end in a call to make."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regreport.read.formats.frames import holds_values
from regreport.settings.options import as_arguments


@dataclass(frozen=True)
class Command:
    options: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = None  # of the data; None for a frame
    config: Path | None = None

    def with_options(self, **changed: Any) -> str:
        """
        >>> Command({"unit": "$"}, Path("my file.csv")).with_options(actual="price")
        "regreport run 'my file.csv' --unit '$' --actual price"
        >>> Command({"predicted": [1.0, 2.0]}).with_options(where=["model!=a"])
        "evaluate(data, predicted=..., where=['model!=a'])"
        """
        options = {key: value for key, value in self.options.items() if value is not None} | changed
        if self.path:
            config = ["--config", str(self.config)] if self.config else []
            return shlex.join(["regreport", "run", str(self.path), *config, *as_arguments(options)])
        if self.config:
            options = {"config": str(self.config), **options}
        keywords = (f"{key}={'...' if holds_values(value) else repr(value)}" for key, value in options.items())
        return f"evaluate(data, {', '.join(keywords)})"
