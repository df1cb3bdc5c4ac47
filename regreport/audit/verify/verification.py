"""What verify() found."""

from dataclasses import dataclass, field

from regreport.wording import words

AGREES, DIFFERS, INCOMPLETE = 0, 1, 3  # the command's exit codes
_HOW_TO_INSTALL = (
    "For a full check, clone regreport at the version named here, and install it from that clone's path, "
    "in a new environment:"
)
NO_SIGNATURE = "This is no signature: it shows that these agree, not who made them or that the data is genuine."


@dataclass
class Verification:
    """What agrees, what differs and what could not be checked, each in sentences.

    `by_version` lists what another version may rightly give otherwise. `install` is the command that installs the
    report's own versions, where they are needed for a full check.
    """

    agrees: list[str] = field(default_factory=list)
    differs: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    with_data: bool = False
    by_version: list[str] = field(default_factory=list)
    install: str | None = None

    @property
    def ok(self) -> bool:
        return not self.differs and not self.unchecked

    @property
    def exit_code(self) -> int:
        if self.differs:
            return DIFFERS
        return INCOMPLETE if self.unchecked else AGREES

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        groups = {
            "DIFFERS": self.differs,
            "NOT CHECKED": self.unchecked,
            "difference of version": self.by_version,
            "agrees": self.agrees,
        }
        lines = [f"{label}: {words.printable(text)}" for label, texts in groups.items() for text in texts]
        lines += self._conclusion()
        if self.install:
            lines += [_HOW_TO_INSTALL, f"  {self.install}"]
        return "\n".join(lines)

    def _conclusion(self) -> list[str]:
        if self.differs:
            return ["Not verified."]
        if self.unchecked:
            return ["Not verified in full: what could be checked agrees."]
        if self.with_data:
            return ["Verified: the report agrees with the data.", NO_SIGNATURE]
        return [
            "Verified: the page agrees with its embedded result. Give --data to recompute the numbers.",
            NO_SIGNATURE,
        ]
