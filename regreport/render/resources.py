"""Where the package's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries the templates inside the package; a checkout has them beside it.
TEMPLATES = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
