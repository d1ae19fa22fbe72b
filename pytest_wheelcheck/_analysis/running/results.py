"""What came of importing a wheel's modules."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._text import count, listing
from ..._wheel.metadata import EntryPoint

GIVEN_UP = "not tried after imports hung"


class Frame(NamedTuple):
    """`path` is relative to site-packages, for a file that lies there."""

    path: str
    line: int


class ImportFault(NamedTuple):
    """An exception. `missing` is the name of a module that was not found. The innermost frame is the last."""

    module: str
    kind: str
    text: str
    missing: str | None
    frames: tuple[Frame, ...]

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}" if self.text else self.kind


class Trial(NamedTuple):
    """How one step went: it raised `errors`, of which the first came out; or Python `ended` under it; or neither."""

    errors: tuple[ImportFault, ...] = ()
    ended: str = ""
    frames: tuple[Frame, ...] = ()
    output: tuple[str, ...] = ()
    is_callable: bool = False

    @property
    def failed(self) -> bool:
        return bool(self.errors or self.ended)

    @property
    def is_explained(self) -> bool:
        """Whether the code caught an error and raised its own for it. A fallback that fails explains nothing."""
        if len(self.errors) < 2:
            return False
        raised, caught = self.errors[0], self.errors[-1]
        is_accident = raised.text.startswith("No module named")
        is_accident |= raised.kind in ("NameError", "AttributeError", "TypeError")
        return raised.text != caught.text and not is_accident

    @property
    def missing(self) -> str | None:
        """The module for lack of which the import failed."""
        errors = self.errors if self.is_explained else self.errors[:1]
        return next((error.missing for error in errors if error.missing), None)


@dataclass
class ImportSurvey:
    """`skipped` has the reason for each module or entry point that neither worked nor failed."""

    imported: list[str] = field(default_factory=list)
    loaded: list[EntryPoint] = field(default_factory=list)
    failed_modules: dict[str, Trial] = field(default_factory=dict)
    failed_entries: dict[EntryPoint, Trial] = field(default_factory=dict)
    skipped: dict[str | EntryPoint, str] = field(default_factory=dict)
    doubtful: dict[str, Trial] = field(default_factory=dict)  # the modules that only a guess skips
    broken_extensions: list[str] = field(default_factory=list)  # private ones, each with its error
    unused_patterns: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        """Whether it has shown nothing, either way."""
        return not (self.imported or self.loaded or self.failed_modules or self.failed_entries)

    def __str__(self) -> str:
        text = f"{count(len(self.imported), 'module')} imported, {count(len(self.loaded), 'entry point')} loaded"
        if failures := len(self.failed_modules) + len(self.failed_entries):
            text += f", {failures:,} failed"
        if reasons := Counter(self.skipped.values()).most_common():
            text += f", {len(self.skipped):,} skipped: "
        text += ", ".join(f"{number:,} {reason}" for reason, number in reasons)
        if self.broken_extensions:
            text += f"; private, and does not import: {listing(self.broken_extensions, 2)}"
        return text + "".join(f"; ignore: {pattern!r} matches no module" for pattern in self.unused_patterns)
