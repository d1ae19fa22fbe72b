"""A wheel under test, and what there is to hold it against: its log, its source, its last release, its siblings."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from .._analysis.compare import parity
from .._analysis.compare.manifest import Ignores
from .._analysis.compare.release import Release
from .._analysis.compare.source import SourceTree, open_source
from .._checks.rule import Evidence, Need
from .._errors import WheelcheckError, hide_expected
from .._log.reading import Reading, open_log
from .._settings import Settings
from .._sources import planned
from .._sources.editable import refuse_editable
from .._sources.origin import Found, Origin
from .._text import printable
from .._wheel.archive import DamagedArchive
from .._wheel.tags import WheelName
from .._wheel.wheelfile import WheelFile
from .request import OptionNames

__tracebackhide__ = hide_expected


class Subject:
    """Each piece of evidence is got only when a check needs it, since a source is listed and a release downloaded."""

    def __init__(self, path: Path, origin: Origin, project: Settings, options: OptionNames) -> None:
        self.wheel = WheelFile(path)
        self.origin = origin
        self._project = project
        self._options = options

    @classmethod
    def of(cls, found: Found, project: Settings, options: OptionNames) -> Subject:
        """The wheel that a SOURCE gave, unless it is an editable one."""
        subject = cls(*found, project, options)
        refuse_editable(subject.wheel)
        return subject

    @cached_property
    def settings(self) -> Settings:
        """The project's settings, with the overrides for this wheel's tags."""
        try:
            return self._project.for_tags(self.wheel.tags)
        except DamagedArchive:
            return self._project.for_tags(())

    @property
    def identity(self) -> WheelName:
        wheel = self.wheel
        if wheel.version is None:
            raise WheelcheckError(printable(f"{wheel.filename}: neither its name nor METADATA has a valid version"))
        return WheelName(wheel.name, wheel.version, wheel.tags)

    def evidence(self, needs: Collection[Need] = (), others: Sequence[Subject] = ()) -> Evidence:
        why_absent: dict[Need, str] = {
            "log": f"there is no build log; give one with {self._options.log}",
            "source": f"there is no source to compare with; give one with {self._options.source}",
            "previous": f"there is no previous release to compare with; ask for it with {self._options.previous}",
            "siblings": "there is no other wheel of this release",
        }
        if not (needs and _is_readable(self.wheel)):
            return Evidence(self.wheel, self.origin, why_absent=dict.fromkeys(why_absent, "the wheel cannot be read"))
        log = source = previous = siblings = None
        if "log" in needs and self.log_path:
            log = self.log
        if "source" in needs and self._source_path:
            source = self._open_source(self._source_path)
        if "previous" in needs and self.settings.previous is not False:
            earlier = self.previous()
            previous = earlier.wheel if earlier else None
            why_absent["previous"] = self.first_release
        if "siblings" in needs:
            siblings = _release_of(self.wheel, [other.wheel for other in others])
        return Evidence(self.wheel, self.origin, log, source, previous, siblings, why_absent)

    @property
    def log_path(self) -> Path | None:
        beside = self.wheel.path.with_name(f"{self.wheel.filename}.log")
        return self.origin.log or (beside if os.path.isfile(beside) else None)  # noqa: PTH113 - never raises

    @cached_property
    def log(self) -> Reading:
        """Of a log with several builds, this wheel's own part."""
        if self.log_path is None:
            raise WheelcheckError(
                f"{printable(self.wheel.filename)} has no build log. Let wheelcheck build the wheel, give the log with "
                f"{self._options.log}, or save it beside the wheel with '.log' added to its name."
            )
        return read_log(self.log_path, self._project).part_for(self.wheel.filename)

    def source(self, named: Path | None = None) -> SourceTree:
        """The named source; or what the wheel was built from; or else the project that is being tested."""
        root, filename = self.settings.root, self.wheel.filename
        named = named or self._source_path
        is_project = (root / "pyproject.toml").is_file() or (root / "setup.py").is_file()
        candidates = [named] if named else [root if is_project else None, self.origin.sdist]
        for path in filter(None, candidates):
            if parity.is_comparable(self.wheel, source := self._open_source(path)):
                return source
        if named:
            raise WheelcheckError(f"none of the packages of {filename} is in {named}, so there is nothing to compare")
        raise WheelcheckError(f"the source of {filename} is not known; pass a project folder or an sdist")

    def previous(self) -> Subject | None:
        """The configured previous release, or else the last published one. None for a first release."""
        if isinstance(self.settings.previous, str):
            return self.comparable(self.settings.previous, self.settings.root)
        return self.last_published()

    def comparable(self, source: str, base: Path) -> Subject:
        """The wheel of a SOURCE that is best compared with this one."""
        return self._earlier(planned.plan_comparable(source, self.identity, self._project, base).get())

    def last_published(self) -> Subject | None:
        found = planned.fetch_previous(self.identity)
        return self._earlier(found) if found else None

    @property
    def first_release(self) -> str:
        return f"this is a first release: the index has no {self.wheel.name} below {self.wheel.version}"

    def _earlier(self, found: Found) -> Subject:
        previous = Subject.of(found, self._project, self._options)
        if not _is_readable(previous.wheel):
            raise WheelcheckError(f"the previous release {previous.wheel.filename} is not a readable wheel")
        return previous

    @property
    def _source_path(self) -> Path | None:
        settings = self.settings
        return settings.root / settings.source if settings.source else self.origin.checkout

    def _open_source(self, path: Path) -> SourceTree:
        source, origin = open_source(path), self.origin
        if origin.sdist and origin.checkout and origin.checkout.resolve() == path.resolve():
            source.strays = open_source(path, untracked=True).files - source.files
        elif origin.sdist and origin.sdist.resolve() == path.resolve():
            source.strays = frozenset()
        return source


def read_log(path: Path, settings: Settings) -> Reading:
    return open_log(path, settings.log.warning_patterns, settings.log.error_patterns)


def _release_of(wheel: WheelFile, others: Sequence[WheelFile]) -> Release | None:
    """A wheel whose name does not parse belongs to no release."""
    members = {
        other.path: other
        for other in (*others, wheel)
        if other.parsed_name and (other.name, other.version) == (wheel.name, wheel.version) and _is_readable(other)
    }
    return _release(tuple(members.values())) if wheel.parsed_name and len(members) > 1 else None


@lru_cache(maxsize=2)
def _release(members: tuple[WheelFile, ...]) -> Release:
    """Indexed once for all its wheels."""
    return Release(members, Ignores())


def _is_readable(wheel: WheelFile) -> bool:
    try:
        return wheel.metadata is not None and wheel.entry_points is not None
    except DamagedArchive:
        return False
