"""A wheel under test, and what there is to hold it against: its log, its source, its last release, its siblings."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.tags import Tag

from .._analysis.compare import parity
from .._analysis.compare.manifest import Ignores
from .._analysis.compare.release import Release
from .._analysis.compare.source import SourceTree, open_source
from .._analysis.compare.version import other_version, why_outdated
from .._backends import Backend, backend_of, backend_of_wheel, read_configuration
from .._checks.rule import Evidence, RuleInput
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding
from .._log.reading import HOW_TO_CAPTURE, Reading, open_log
from .._settings import Settings
from .._sources.checkout.workspace import member_named
from .._sources.editable import refuse_editable
from .._sources.origin import Found, Origin
from .._sources.saved_logs import find_log
from .._text import printable
from .._wheel.archive import DamagedArchive
from .._wheel.paths import kinds_of_folders
from .._wheel.tags import WheelName
from .._wheel.wheelfile import WheelFile
from .environments import Installer
from .identity import identity_of, is_readable
from .own_project import declared_name
from .previous import PreviousRelease, new_earlier_releases
from .request import NO_SIBLINGS, OptionNames
from .verdict import Excused

if TYPE_CHECKING:
    from .._sources.index.earlier import EarlierReleases

__tracebackhide__ = hide_expected


class Subject:
    """Each piece of evidence is got only when a check needs it, since a source is listed and a release downloaded.

    The source that the user named is meant for a wheel that `is_under_test`, so for that one it is an error if it
    proves nothing. Nobody named its `own_project`, so if that does not fit, the comparison is only skipped.
    `skipped` gathers what the matchers did not check, for the front end to show.
    """

    def __init__(self, path: Path, origin: Origin, project: Settings, options: OptionNames) -> None:
        self.wheel = WheelFile(path)
        self.origin = origin
        self.is_under_test = False
        self.own_project: Path | None = None
        self.skipped: dict[str, str] = {}
        self.excused: set[Excused] = set()
        self.unused_exceptions: list[Finding] = []
        self.installer = Installer(self.wheel, project.root)
        # The wheels under test, if this is one. Getting them may take a build.
        self.peers: Callable[[], Sequence[Subject]] = tuple
        self.earlier_releases: Callable[[], EarlierReleases] = new_earlier_releases
        self.previous = PreviousRelease(self.wheel, origin, project, self._previous_setting, self._shared_releases)
        self._project = project
        self._options = options

    @classmethod
    def of(cls, found: Found, project: Settings, options: OptionNames) -> Subject:
        """The wheel that a SOURCE gave, unless it is an editable one."""
        subject = cls(*found, project, options)
        refuse_editable(subject.wheel, options.not_editable)
        return subject

    @cached_property
    def settings(self) -> Settings:
        """The project's settings, with the overrides for this wheel's tags."""
        return self._project.for_tags(self.tags)

    @property
    def tags(self) -> frozenset[Tag]:
        """None for a wheel that is both misnamed and unreadable."""
        try:
            return self.wheel.tags
        except DamagedArchive:
            return frozenset()

    @property
    def is_from_sdist(self) -> bool:
        """Whether we built it from an sdist that was given, by the user or by tox."""
        origin = self.origin
        return origin.was_built and origin.sdist is not None and (origin.checkout is None or origin.by_tox)

    @property
    def identity(self) -> WheelName:
        return identity_of(self.wheel)

    def evidence(self, needs: Collection[RuleInput] = (), others: Sequence[Subject] = ()) -> Evidence:
        why_absent: dict[RuleInput, str] = {
            "log": self._options.no_log,
            "source": self._options.no_source,
            "previous": self._options.no_previous,
            "listing": self._options.no_listing,
            "siblings": NO_SIBLINGS,
        }
        if not (needs and is_readable(self.wheel)):
            unreadable = dict.fromkeys(why_absent, "the wheel cannot be read")
            return Evidence(self.wheel, self.origin, why_absent=unreadable, backend=self._backend)
        log = source = previous = siblings = listing = None
        if "log" in needs and self.log_path:
            log = self._log_as_evidence()
        if "source" in needs and self._source_path:
            source = self._open_source(self._source_path)
            if reason := self._why_not_its_source(self._source_path, source, others):
                source, why_absent["source"] = None, reason
        elif "source" in needs and self.own_project:
            found = self._open_own_project(self.own_project, others)
            if isinstance(found, str):
                why_absent["source"] = printable(found)
            else:
                source = found
        if "previous" in needs and self.settings.previous is not False:
            previous, why_absent["previous"] = self.previous.as_evidence([other.previous for other in others])
        if "listing" in needs and self.settings.previous is not False:
            listing = self.earlier_releases().listing_of(self.wheel.path, self.wheel.name, self.settings)
        if "siblings" in needs:
            siblings = _release_of(self.wheel, [other.wheel for other in others])
        tags = self.previous.tags_of_release(identity_of(previous)) if previous and siblings else frozenset()
        return Evidence(
            self.wheel,
            self.origin,
            log,
            source,
            previous,
            siblings,
            why_absent,
            listing=listing,
            backend=self._backend,
            previous_tags=tags,
        )

    def evidence_for_running(self, *, with_extras: bool = True) -> Evidence:
        """For the checks that were asked to run the wheel's code. No other is given the means."""
        installer = self.installer if with_extras else self.installer.without_extras()
        return Evidence(self.wheel, self.origin, installer=installer, backend=self._backend)

    @cached_property
    def _backend(self) -> Backend | None:
        """The backend and the settings of the wheel's project, if its folder is known."""
        folder = self._source_path or self.own_project
        with suppress(OSError):  # a verdict does not depend on it
            return backend_of(read_configuration(folder)) if folder else None
        return None

    @property
    def log_path(self) -> Path | None:
        return self.origin.log or find_log(self.wheel.path)

    @cached_property
    def log(self) -> Reading:
        """Of a log with several builds, this wheel's own part."""
        if self.log_path is None:
            raise WheelcheckError(
                f"{printable(self.wheel.filename)} has no build log. Let wheelcheck build the wheel, give the log with "
                f"{self._options.log}, or save it beside the wheel with '.log' added to its name."
            )
        backend_step = backend_of_wheel(self.wheel).logged_step if is_readable(self.wheel) else ""
        return read_log(self.log_path, self._project).part_for(self.wheel.filename, backend_step)

    def source(self, named: Path | None = None) -> SourceTree:
        """The named source; or what the wheel was built from; or else the project that is being tested."""
        root, filename = self.settings.root, self.wheel.filename
        named = named or self._source_path
        is_project = (root / "pyproject.toml").is_file() or (root / "setup.py").is_file()
        candidates = [named] if named else [self.own_project or (root if is_project else None), self.origin.sdist]
        for path in filter(None, candidates):
            if parity.is_comparable(self.wheel, source := self._open_source(path)):
                if reason := self._other_version(path, source):
                    raise WheelcheckError(reason)
                return source
        if named:
            raise WheelcheckError(f"none of the packages of {filename} is in {named}, so there is nothing to compare")
        raise WheelcheckError(f"the source of {filename} is not known; pass a project folder or an sdist")

    def _previous_setting(self) -> str | bool:
        return self.settings.previous

    def _shared_releases(self) -> EarlierReleases:
        """A run replaces `earlier_releases` after the subject is made."""
        return self.earlier_releases()

    def _log_as_evidence(self) -> Reading:
        """A log of another wheel, or of a build that failed, is left for the rules to report."""
        log = self.log
        if self.origin.log_was_named and not log.why_unrelated and (reason := log.lack_of_a_build()):
            raise WheelcheckError(printable(f"{log.path} proves nothing: {reason}. {HOW_TO_CAPTURE}"))
        return log

    def _why_not_its_source(self, path: Path, source: SourceTree, others: Sequence[Subject]) -> str | None:
        """Raises instead if the user named the source, unless it serves another wheel under test."""
        if parity.is_comparable(self.wheel, source):
            reason, is_excused = self._other_version(path, source), False
        elif parity.is_compiled_whole(self.wheel, source):
            other = self._other_version(path, source)
            reason, is_excused = other or "the project is all compiled code, with no package to compare", not other
        else:
            reason = f"none of the packages of {self.wheel.filename} is in {path}, so there is nothing to compare"
            readable = (other.wheel for other in others if is_readable(other.wheel))
            is_excused = not self.wheel.layout.site or any(parity.is_comparable(each, source) for each in readable)
        if reason and self.is_under_test and self.settings.source and not is_excused:
            raise WheelcheckError(printable(reason))
        return reason

    def _open_own_project(self, folder: Path, others: Sequence[Subject]) -> SourceTree | str:
        """Return the checkout, or the reason why the wheel cannot be compared with it."""
        try:
            source = open_source(folder)
        except WheelcheckError as error:
            return f"the checkout cannot be listed: {error}"
        if declared_name(folder) is None and not _has_a_package_of(source, self.wheel):
            return f"{folder} is not the project of {self.wheel.filename}; name that with {self._options.source}"
        if reason := self._why_not_its_source(folder, source, others):
            return reason
        versions = [other.wheel.version for other in others if other.own_project == folder]
        return why_outdated(folder, source, self.wheel.version, versions) or source

    def _other_version(self, path: Path, source: SourceTree) -> str | None:
        was_built_from_it = (
            self.origin.was_built and not self.origin.by_tox and path in (self.origin.sdist, self.origin.checkout)
        )
        own = self.wheel.version
        if own and not was_built_from_it and (other := other_version(path, source, own, self.wheel)):
            is_superseded = any(self.wheel.path.parent.glob(f"{self.wheel.filename.partition('-')[0]}-{other}-*.whl"))
            advice = (
                f"delete this wheel, since {other} lies beside it"
                if is_superseded
                else "delete this wheel, and build a new one"
            )
            return f"{path} is the source of version {other}, not of {self.wheel.filename}; {advice}"
        return None

    @property
    def _source_path(self) -> Path | None:
        settings = self.settings
        if not settings.source:
            return self.origin.checkout
        path = settings.root / settings.source
        return member_named(path, self.wheel.name) or path

    def _open_source(self, path: Path) -> SourceTree:
        source, origin = open_source(path), self.origin
        if origin.sdist and origin.checkout and origin.checkout.resolve() == path.resolve():
            source.strays = open_source(path, untracked=True).files - source.files
        elif origin.sdist and origin.sdist.resolve() == path.resolve():
            source.strays = frozenset()
        return source


def _has_a_package_of(source: SourceTree, wheel: WheelFile) -> bool:
    """Unrelated projects share names such as tests/ and docs/, so those do not count."""
    return any(not kinds_of_folders(f"{root}/", wheel.name) for root in source.places(wheel))


def read_log(path: Path, settings: Settings) -> Reading:
    return open_log(path, settings.log.warning_patterns, settings.log.error_patterns)


def _release_of(wheel: WheelFile, others: Sequence[WheelFile]) -> Release | None:
    """A wheel whose name does not parse belongs to no release."""
    members = {
        other.path: other
        for other in (*others, wheel)
        if other.parsed_name and (other.name, other.version) == (wheel.name, wheel.version) and is_readable(other)
    }
    return _release(tuple(members.values())) if wheel.parsed_name and len(members) > 1 else None


@lru_cache(maxsize=2)
def _release(members: tuple[WheelFile, ...]) -> Release:
    """Indexed once for all its wheels."""
    return Release(members, Ignores())
