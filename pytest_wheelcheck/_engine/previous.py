"""The previous release of one wheel: the one that the user named, or else the last one that was published."""

from __future__ import annotations

import filecmp
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import NoCounterpart, WheelcheckError, hide_expected
from .._settings import Settings
from .._sources.origin import Found
from .._text import listing, printable
from .._wheel.wheelfile import WheelFile
from .once import Once
from .request import OptionNames

if TYPE_CHECKING:
    from .._sources.index.earlier import EarlierReleases
    from .subject import Subject

__tracebackhide__ = hide_expected


class PreviousRelease:
    """Finds the wheel that `subject` is compared with. Nothing is downloaded until it is asked for."""

    def __init__(self, subject: Subject, project: Settings, options: OptionNames) -> None:
        self._subject = subject
        self._project = project
        self._options = options
        self._once = Once()

    def get(self) -> Subject | None:
        """Return the configured previous release, or else the last published one, or None for a first release."""
        return self._once("previous", self._find)

    def _find(self) -> Subject | None:
        if self.named is None:
            return self.last_published()
        return self.refuse_itself(self.from_source(self.named, self._subject.settings.root))

    @property
    def named(self) -> str | None:
        """The SOURCE that the user gave as the previous release, if any."""
        previous = self._subject.settings.previous
        return previous if isinstance(previous, str) else None

    @property
    def exists(self) -> bool:
        """Whether a comparison was asked for, and there is a wheel to compare with."""
        with suppress(WheelcheckError):
            return self._subject.settings.previous is not False and self.get() is not None
        return False

    def refuse_itself(self, previous: Subject) -> Subject:
        """Return the previous release that the user named, unless it is the wheel under test or a copy of it.

        A wheel that we built may equal the published one. That shows that the build is reproducible, and is no mistake.
        """
        subject = self._subject
        is_copy = not subject.origin.was_built and self._is_identical(previous)
        if previous.wheel.path == subject.wheel.path or is_copy:
            raise WheelcheckError(
                printable(f"{subject.wheel.filename} was given as its own previous release; name an earlier one")
            )
        return previous

    def from_source(self, source: str, base: Path) -> Subject:
        """Return the wheel of a SOURCE that is best compared with the wheel under test."""
        found = self._subject.earlier_releases().counterpart(self._subject.identity, source, self._project, base)
        assert found
        return self._open(found)

    def last_published(self) -> Subject | None:
        subject = self._subject
        found = subject.earlier_releases().counterpart(subject.identity, None, self._project, subject.settings.root)
        previous = self._open(found) if found else None
        return None if previous and self._is_identical(previous) else previous

    @property
    def why_none(self) -> str:
        """Say that this is a first release, and which indexes were asked."""
        wheel = self._subject.wheel
        asked = listing(self._subject.earlier_releases().searched_for(wheel.name)) or "the index"
        return printable(f"this is a first release: there is no {wheel.name} below {wheel.version} at {asked}")

    def as_evidence(self, others: Sequence[Subject]) -> tuple[WheelFile | None, str]:
        """Return the previous wheel, and the reason to show if there is none.

        A platform may be new, provided that another wheel of this release has a previous one.
        """
        try:
            previous = self.get()
        except NoCounterpart:
            name = self._subject.wheel.name
            if not any(other.previous.exists for other in others if other.wheel.name == name):
                raise
            return None, "the previous release has no wheel for this platform"
        return previous.wheel if previous else None, self.why_none

    def _is_identical(self, other: Subject) -> bool:
        return filecmp.cmp(self._subject.wheel.path, other.wheel.path, shallow=False)

    def _open(self, found: Found) -> Subject:
        from .subject import is_readable  # That module imports this one.

        previous = self._subject.of(found, self._project, self._options)
        if not is_readable(previous.wheel):
            raise WheelcheckError(f"the previous release {previous.wheel.filename} is not a readable wheel")
        return previous


def new_earlier_releases() -> EarlierReleases:
    from .._sources.index.earlier import EarlierReleases  # Imported late, because it loads the HTTP library.

    return EarlierReleases()
