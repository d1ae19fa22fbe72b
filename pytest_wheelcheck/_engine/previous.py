"""The previous release of one wheel: the one that the user named, or else the last one that was published."""

from __future__ import annotations

import filecmp
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.tags import Tag

from .._errors import NoCounterpart, WheelcheckError, hide_expected
from .._settings import Settings
from .._sources.editable import refuse_editable
from .._sources.origin import Found, Origin
from .._text import listing, printable
from .._wheel.tags import WheelName
from .._wheel.wheelfile import WheelFile
from .identity import identity_of, is_readable
from .once import Once

if TYPE_CHECKING:
    from .._sources.index.earlier import EarlierReleases

__tracebackhide__ = hide_expected


class PreviousRelease:
    """The search for the earlier wheel that `wheel` is compared with. Nothing is downloaded until it is asked for.

    `setting` returns the `previous` setting with the overrides for this wheel. `releases` may be shared by a whole run.
    """

    def __init__(
        self,
        wheel: WheelFile,
        origin: Origin,
        project_settings: Settings,
        setting: Callable[[], str | bool],
        releases: Callable[[], EarlierReleases],
    ) -> None:
        self._wheel = wheel
        self._origin = origin
        self._project_settings = project_settings
        self._setting = setting
        self._releases = releases
        self._once = Once()

    def get(self) -> WheelFile | None:
        """Return the configured previous release, or else the last published one, or None for a first release."""
        return self._once("previous", self._find)

    def _find(self) -> WheelFile | None:
        if self.named is None:
            return self.last_published()
        return self.refuse_itself(self.from_source(self.named, self._project_settings.root))

    @property
    def named(self) -> str | None:
        """The SOURCE that the user gave as the previous release, if any."""
        setting = self._setting()
        return setting if isinstance(setting, str) else None

    @property
    def exists(self) -> bool:
        """Whether a comparison was asked for, and there is a wheel to compare with."""
        with suppress(WheelcheckError):
            return self._setting() is not False and self.get() is not None
        return False

    def refuse_itself(self, previous: WheelFile) -> WheelFile:
        """Return `previous`, or raise if the user gave the wheel under test, or a copy of it, as its previous release.

        A wheel that wheelcheck built may be identical to the published one. That only shows that the build is
        reproducible, so it is allowed.
        """
        is_copy = not self._origin.was_built and self._is_identical(previous)
        if previous.path == self._wheel.path or is_copy:
            raise WheelcheckError(
                printable(f"{self._wheel.filename} was given as its own previous release; name an earlier one")
            )
        return previous

    def from_source(self, source: str, base: Path) -> WheelFile:
        """Return the wheel to compare with, from a `source` that the user named, such as a folder of older wheels.

        If `source` has several wheels, the one that best matches the wheel under test is chosen.
        """
        return _open(self._releases().from_source(identity_of(self._wheel), source, self._project_settings, base))

    def last_published(self) -> WheelFile | None:
        given_file = None if self._origin.was_built else self._wheel.path
        found = self._releases().last_published(identity_of(self._wheel), self._project_settings.root, given_file)
        return _open(found) if found else None

    def tags_of_release(self, previous: WheelName) -> frozenset[Tag]:
        """Return the tags of all the wheels that were released together with `previous`."""
        return self._releases().tags_of(previous, self.named, self._project_settings.root)

    @property
    def why_none(self) -> str:
        """The message that says that this is a first release, and which indexes were searched."""
        wheel = self._wheel
        asked = listing(self._releases().searched_for(wheel.name)) or "the index"
        return printable(f"this is a first release: there is no {wheel.name} below {wheel.version} at {asked}")

    def as_evidence(self, others: Sequence[PreviousRelease]) -> tuple[WheelFile | None, str]:
        """Return the previous wheel or None, and the message to show if it is None.

        The previous release may have no wheel for this platform. If one of `others` in the same project does have a
        previous wheel, this platform is assumed to be new. Otherwise `NoCounterpart` is raised.
        """
        try:
            previous = self.get()
        except NoCounterpart:
            for other in others:
                if other.project_name == self.project_name and other.exists:
                    return None, "the previous release has no wheel for this platform"
            raise
        return previous, self.why_none

    @property
    def project_name(self) -> str:
        return self._wheel.name

    def _is_identical(self, other: WheelFile) -> bool:
        return filecmp.cmp(self._wheel.path, other.path, shallow=False)


def _open(found: Found) -> WheelFile:
    path, _ = found
    previous = WheelFile(path)
    refuse_editable(previous, "Give a regular wheel as the previous release")
    if not is_readable(previous):
        raise WheelcheckError(f"the previous release {previous.filename} is not a readable wheel")
    return previous


def new_earlier_releases() -> EarlierReleases:
    from .._sources.index.earlier import EarlierReleases  # Imported late, because it loads the HTTP library.

    return EarlierReleases()
