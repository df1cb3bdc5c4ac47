"""How the software that made a report differs from this."""

import re
from dataclasses import dataclass, field, fields

from regreport.audit import provenance
from regreport.audit.verify.verification import Verification
from regreport.settings.declared import Settings
from regreport.wording import words

PAGE_LIBRARIES = {"jinja2", "markupsafe", "markdown-it-py", "msgspec"}  # these turn a result into its page
_VERSION = re.compile(r"[0-9][0-9A-Za-z.+]{0,40}")


@dataclass(frozen=True)
class Made:
    """What a report was made with. It can be read from the provenance of any format, a later one too."""

    versions: dict[str, str]
    code_sha256: str | None = None
    settings: dict[str, object] = field(default_factory=dict)

    @property
    def unknown_settings(self) -> list[str]:
        """Those of a later release that were set. Without them, other rows might be scored."""
        known = {setting.name for setting in fields(Settings)}
        return [name for name, value in self.settings.items() if value and name not in known]

    @property
    def same_release(self) -> bool:
        return "regreport" not in self.changed and self.code_sha256 == provenance.code_sha256()

    @property
    def changed(self) -> dict[str, str]:
        """The versions here, of what the report had another version of. zlib changes no pixel and no number."""
        here = provenance.current_versions()
        return {name: here[name] for name in here if self.versions.get(name) != here[name] and name != "zlib"}

    @property
    def identical(self) -> bool:
        return self.same_release and not self.changed

    @property
    def same_layout(self) -> bool:
        return self.same_release and not PAGE_LIBRARIES & self.changed.keys()

    def __str__(self) -> str:
        """To follow "it was made with"."""
        others = [
            f"{name} {words.shorten(self.versions[name], 40)} (here {here})"
            for name, here in self.changed.items()
            if name in self.versions
        ]
        if "regreport" not in self.changed and not self.same_release:
            others.insert(0, f"another revision of regreport {self.versions['regreport']}")
        return words.listing(others) or "versions that it does not record"

    def note_unchecked(self, found: Verification, what: str) -> None:
        """Record what only the report's own versions can check, and how to install them."""
        found.unchecked.append(what)
        found.install = self._install_command()

    def _install_command(self) -> str:
        """It is meant to be pasted, and the report is untrusted: so only known names, and plain version numbers."""
        plain = {name: version for name, version in self.versions.items() if _VERSION.fullmatch(version)}
        pins = [f"{name}=={plain[name]}" for name in provenance.LIBRARIES if name in plain]
        # regreport is on no package index, so its name would fetch nothing, or someone else's package.
        clone = f"./clone-of-regreport-{plain['regreport']}" if "regreport" in plain else "./clone-of-regreport"
        return f"python{plain.get('python', '')} -m pip install {' '.join([clone, *pins])}"
