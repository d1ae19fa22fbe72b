"""A wheel under test, with its build log, its source, its previous release and the other wheels of its release."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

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
from .._sources.origin import Origin
from .._sources.saved_logs import find_log
from .._text import printable
from .._wheel.archive import DamagedArchive
from .._wheel.paths import kinds_of_folders
from .._wheel.tags import WheelName
from .._wheel.wheelfile import WheelFile
from .environments import Environments
from .identity import identity_of, is_readable
from .own_project import declared_name
from .previous import PreviousRelease, new_earlier_releases
from .request import NO_SIBLINGS, Host, OptionNames
from .verdict import Excused

if TYPE_CHECKING:
    from .._sources.index.earlier import EarlierReleases

__tracebackhide__ = hide_expected


class TargetContext(NamedTuple):
    """The context of a wheel that the run was asked to check. Calling `peers` or `local_wheels` may start a build."""

    peers: Callable[[], Sequence[WheelUnderTest]]  # These are all the run's wheels, including this one.
    local_wheels: Callable[[], Sequence[WheelFile]]  # These may be installed as its dependencies.
    own_project: Path | None


class WheelUnderTest:
    """A wheel, and the inputs of its checks. Each input is gathered only when a check needs it.

    `target` is set for a wheel that the run was asked to check. It is None for a wheel that a test opened, built or
    fetched by itself.

    The user sets `source` for the wheels that the run checks, so it is an error if that source does not match such a
    wheel. `own_project` is a folder that wheelcheck found by itself, so if it does not match, the comparison with the
    source is only skipped.
    """

    def __init__(
        self,
        path: Path,
        origin: Origin,
        project_settings: Settings,
        options: OptionNames,
        *,
        host: Host | None = None,
        earlier_releases: Callable[[], EarlierReleases] = new_earlier_releases,
        target: TargetContext | None = None,
    ) -> None:
        self.wheel = WheelFile(path)
        self.origin = origin
        self.earlier_releases = earlier_releases
        self.previous = PreviousRelease(self.wheel, origin, project_settings, self._previous_setting, earlier_releases)
        self.is_target = target is not None
        self.own_project = target.own_project if target else None
        self._project_settings = project_settings
        self._options = options
        self._target = target
        if target:
            self.environments = Environments(
                self.wheel, project_settings.root, host, target.local_wheels, self.settings.run_extras
            )
        else:
            self.environments = Environments(self.wheel, project_settings.root, host)
        # The `assert_*` methods record here what they skipped, what the settings suppressed, and which entries of the
        # settings were unused. pytest shows these in its summary.
        self.skipped: dict[str, str] = {}
        self.excused: set[Excused] = set()
        self.unused_exceptions: list[Finding] = []

    def peers(self) -> Sequence[WheelUnderTest]:
        """Return all the wheels that the run checks, including this one. A wheel that a test opened has no peers."""
        return self._target.peers() if self._target else ()

    @cached_property
    def settings(self) -> Settings:
        """The project's settings, with the overrides for this wheel's tags."""
        return self._project_settings.for_tags(self.tags)

    @property
    def tags(self) -> frozenset[Tag]:
        """The wheel's tags. The set is empty if the wheel is both misnamed and unreadable."""
        try:
            return self.wheel.tags
        except DamagedArchive:
            return frozenset()

    @property
    def is_from_sdist(self) -> bool:
        """Whether wheelcheck built this wheel from an sdist that the user or tox supplied."""
        origin = self.origin
        return origin.was_built and origin.sdist is not None and (origin.checkout is None or origin.by_tox)

    @property
    def identity(self) -> WheelName:
        return identity_of(self.wheel)

    def evidence(self, needs: Collection[RuleInput] = (), others: Sequence[WheelUnderTest] = ()) -> Evidence:
        """Gather the inputs that are named in `needs`. `others` are the wheels that may be this wheel's siblings."""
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
            source_or_reason = self._open_own_project(self.own_project, others)
            if isinstance(source_or_reason, str):
                why_absent["source"] = printable(source_or_reason)
            else:
                source = source_or_reason
        if "previous" in needs and self.settings.previous is not False:
            previous_of_others = [other.previous for other in others]
            previous, why_absent["previous"] = self.previous.as_evidence(previous_of_others)
        if "listing" in needs and self.settings.previous is not False:
            listing = self.earlier_releases().listing_of(self.wheel.path, self.wheel.name, self.settings)
        if "siblings" in needs:
            siblings = _release_of(self.wheel, [other.wheel for other in others])
        previous_tags: frozenset[Tag] = frozenset()
        if previous and siblings:
            previous_tags = self.previous.tags_of_release(identity_of(previous))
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
            previous_tags=previous_tags,
        )

    def evidence_for_running(self, *, with_extras: bool = True) -> Evidence:
        """Return the evidence for checks that run the wheel's code. No other check gets access to an environment."""
        environments = self.environments if with_extras else self.environments.without_extras()
        return Evidence(self.wheel, self.origin, lazy_installation=environments, backend=self._backend)

    @cached_property
    def _backend(self) -> Backend | None:
        """The backend and the settings of the wheel's project, if its folder is known."""
        folder = self._source_path or self.own_project
        with suppress(OSError):  # The backend only improves hints, and no verdict depends on it.
            return backend_of(read_configuration(folder)) if folder else None
        return None

    @property
    def log_path(self) -> Path | None:
        return self.origin.log or find_log(self.wheel.path)

    @cached_property
    def log(self) -> Reading:
        """The build log. If it has several builds, this is the part for this wheel."""
        if self.log_path is None:
            raise WheelcheckError(
                f"{printable(self.wheel.filename)} has no build log. Let wheelcheck build the wheel, give the log with "
                f"{self._options.log}, or save it beside the wheel with '.log' added to its name."
            )
        backend_step = backend_of_wheel(self.wheel).logged_step if is_readable(self.wheel) else ""
        return read_log(self.log_path, self._project_settings).part_for(self.wheel.filename, backend_step)

    def source(self, named: Path | None = None) -> SourceTree:
        """Return the source to compare with, or raise if none matches the wheel.

        The first of these is used: `named`, the `source` setting, the folder that the wheel was built from. Without any
        of them, the project under test is tried, and then the wheel's sdist.
        """
        root, filename = self.settings.root, self.wheel.filename
        named = named or self._source_path
        project = self.own_project
        if project is None and ((root / "pyproject.toml").is_file() or (root / "setup.py").is_file()):
            project = root
        candidates = [named] if named else [project, self.origin.sdist]
        for path in candidates:
            if path is None:
                continue
            source = self._open_source(path)
            if parity.is_comparable(self.wheel, source):
                if reason := self._version_mismatch(path, source):
                    raise WheelcheckError(reason)
                return source
        if named:
            raise WheelcheckError(f"none of the packages of {filename} is in {named}, so there is nothing to compare")
        raise WheelcheckError(f"the source of {filename} is not known; pass a project folder or an sdist")

    def _previous_setting(self) -> str | bool:
        return self.settings.previous

    def _log_as_evidence(self) -> Reading:
        """Return the build log for the rules. Raises if the user named a log that shows no build at all.

        The log of another wheel, or of a failed build, does not raise: `log-mismatch` and `log-build-failed` report
        those.
        """
        log = self.log
        if not self.origin.log_was_named or log.why_unrelated:
            return log
        if reason := log.lack_of_a_build():
            raise WheelcheckError(printable(f"{log.path} proves nothing: {reason}. {HOW_TO_CAPTURE}"))
        return log

    def _why_not_its_source(self, path: Path, source: SourceTree, others: Sequence[WheelUnderTest]) -> str | None:
        """Return the reason why the wheel cannot be compared with this source, or None if it can.

        If the user named the source, a mismatch is probably a mistake, so this raises instead. It does not raise if the
        wheel has no package to compare, or if the source matches another wheel of the run.
        """
        if parity.is_comparable(self.wheel, source):
            reason = self._version_mismatch(path, source)
            is_expected = False
        elif parity.is_source_of_extension(self.wheel, source):
            reason = self._version_mismatch(path, source)
            is_expected = reason is None
            reason = reason or "the project is all compiled code, with no package to compare"
        else:
            reason = f"none of the packages of {self.wheel.filename} is in {path}, so there is nothing to compare"
            # The wheel may install no package, or the source may be meant for another wheel of the run.
            is_expected = not self.wheel.layout.site or _is_source_of_any(source, others)
        was_named = self.is_target and self.settings.source
        if reason and was_named and not is_expected:
            raise WheelcheckError(printable(reason))
        return reason

    def _open_own_project(self, folder: Path, others: Sequence[WheelUnderTest]) -> SourceTree | str:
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

    def _version_mismatch(self, path: Path, source: SourceTree) -> str | None:
        """Return a message if the source has another version than the wheel."""
        origin, version = self.origin, self.wheel.version
        was_built_from_it = origin.was_built and not origin.by_tox and path in (origin.sdist, origin.checkout)
        if not version or was_built_from_it:
            return None
        other = other_version(path, source, version, self.wheel)
        if not other:
            return None
        project = self.wheel.filename.partition("-")[0]
        if any(self.wheel.path.parent.glob(f"{project}-{other}-*.whl")):
            advice = f"delete this wheel, since {other} lies beside it"
        else:
            advice = "delete this wheel, and build a new one"
        return f"{path} is the source of version {other}, not of {self.wheel.filename}; {advice}"

    @property
    def _source_path(self) -> Path | None:
        settings = self.settings
        if not settings.source:
            return self.origin.checkout
        path = settings.root / settings.source
        return member_named(path, self.wheel.name) or path

    def _open_source(self, path: Path) -> SourceTree:
        origin = self.origin
        # A wheel that was built by way of an sdist counts as built from both the checkout and that sdist.
        built_from = [origin.checkout, origin.sdist] if origin.sdist else []
        was_built_from = any(origin_path.resolve() == path.resolve() for origin_path in built_from if origin_path)
        return open_source(path, was_built_from=was_built_from)


def _is_source_of_any(source: SourceTree, wheels: Sequence[WheelUnderTest]) -> bool:
    for under_test in wheels:
        if is_readable(under_test.wheel) and parity.is_comparable(under_test.wheel, source):
            return True
    return False


def _has_a_package_of(source: SourceTree, wheel: WheelFile) -> bool:
    """Return whether the source tree has one of the wheel's packages.

    Unrelated projects share names such as tests/ and docs/, so those do not count.
    """
    return any(not kinds_of_folders(f"{root}/", wheel.name) for root in source.places(wheel))


def read_log(path: Path, settings: Settings) -> Reading:
    return open_log(path, settings.log.warning_patterns, settings.log.error_patterns)


def _release_of(wheel: WheelFile, others: Sequence[WheelFile]) -> Release | None:
    """Return the wheel's release, if it has other wheels. A wheel whose name does not parse belongs to no release."""
    if not wheel.parsed_name:
        return None
    members = {}
    for other in (*others, wheel):
        is_same_release = other.parsed_name and (other.name, other.version) == (wheel.name, wheel.version)
        if is_same_release and is_readable(other):
            members[other.path] = other
    return _cached_release(tuple(members.values())) if len(members) > 1 else None


@lru_cache(maxsize=2)
def _cached_release(members: tuple[WheelFile, ...]) -> Release:
    """Return the release of these wheels. The cache lets all of them share one index of their files."""
    return Release(members, Ignores())
