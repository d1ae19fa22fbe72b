"""The results of importing a wheel's modules."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._text import count, listing
from ..._wheel.metadata import EntryPoint

GIVEN_UP = "not tried after imports hung"


class Frame(NamedTuple):
    """A frame of a traceback. For a file in site-packages, `path` is relative to that folder."""

    path: str
    line: int


class ImportFault(NamedTuple):
    """An exception that an import raised.

    Attributes:
        module: The module that defines the exception's class.
        kind: The name of that class.
        missing: For a ModuleNotFoundError, the module that was not found.
        frames: The traceback, with the innermost frame last.
    """

    module: str
    kind: str
    text: str
    missing: str | None
    frames: tuple[Frame, ...]

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}" if self.text else self.kind


class Trial(NamedTuple):
    """The result of one import.

    Attributes:
        errors: The exception that the import raised, followed by its chain of causes.
        ended: How the process died, if it crashed or hung, such as "took over 60 seconds".
        frames: Where the import failed, with the innermost frame last.
        output: The last lines that a process printed before it died.
        is_callable: Whether the imported object can be called, as a script's target must.
    """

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
        """Whether the code caught an error and raised its own, as in `raise ImportError("install demo[yaml]")`.

        A second error that is an accident, such as a fallback import that fails too, does not count.
        """
        if len(self.errors) < 2:
            return False
        raised, caught = self.errors[0], self.errors[-1]
        is_accident = raised.text.startswith("No module named")
        is_accident |= raised.kind in ("NameError", "AttributeError", "TypeError")
        return raised.text != caught.text and not is_accident

    @property
    def missing(self) -> str | None:
        """The missing module that made the import fail, if that was the cause."""
        errors = self.errors if self.is_explained else self.errors[:1]
        for error in errors:
            if error.missing:
                return error.missing
        return None


@dataclass
class ImportSurvey:
    """The results for all modules and entry points of a wheel.

    Attributes:
        skipped: The reason for each module or entry point that was not tried, or whose failure is acceptable.
        skipped_by_guess: The failed modules that are in `skipped` only because of a guess.
        broken_extensions: The private extension modules that do not import, each with its error.
        unused_patterns: The patterns of `ignore` that match no module.
    """

    imported: list[str] = field(default_factory=list)
    loaded: list[EntryPoint] = field(default_factory=list)
    failed_modules: dict[str, Trial] = field(default_factory=dict)
    failed_entries: dict[EntryPoint, Trial] = field(default_factory=dict)
    skipped: dict[str | EntryPoint, str] = field(default_factory=dict)
    skipped_by_guess: dict[str, Trial] = field(default_factory=dict)
    broken_extensions: list[str] = field(default_factory=list)
    unused_patterns: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        """Whether nothing has either worked or failed."""
        return not (self.imported or self.loaded or self.failed_modules or self.failed_entries)

    def __str__(self) -> str:
        text = f"{count(len(self.imported), 'module')} imported, {count(len(self.loaded), 'entry point')} loaded"
        failures = len(self.failed_modules) + len(self.failed_entries)
        if failures:
            text += f", {failures:,} failed"
        if self.skipped:
            reason_counts = Counter(self.skipped.values()).most_common()
            reasons = ", ".join(f"{number:,} {reason}" for reason, number in reason_counts)
            text += f", {len(self.skipped):,} skipped: {reasons}"
        if self.broken_extensions:
            text += f"; private, and does not import: {listing(self.broken_extensions, 2)}"
        for pattern in self.unused_patterns:
            text += f"; ignore: {pattern!r} matches no module"
        return text
