"""A wheel under test, with its build log, its source, its previous release and the other wheels of its release."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from packaging.tags import Tag

from .._analysis.compare.manifest import Ignores
from .._checks.rule import Evidence, RuleInput
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding
from .._settings import Settings
from .._sources.checkout.workspace import member_named
from .._sources.origin import Origin
from .._sources.saved_logs import find_log
from .._text import printable
from .._wheel.archive import DamagedArchive
from .._wheel.tags import WheelName
from .._wheel.wheelfile import WheelFile
from .environments import Environments
from .identity import identity_of, is_readable
from .previous import PreviousRelease, new_earlier_releases
from .request import NO_SIBLINGS, Host, OptionNames
from .verdict import Excused

if TYPE_CHECKING:
    from .._analysis.compare.release import Release
    from .._analysis.compare.source import SourceTree
    from .._backends import Backend
    from .._log.reading import Reading
    from .._sources.index.earlier import EarlierReleases
    from .source_finder import SourceFinder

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
            return self._bare_evidence()._replace(why_absent=unreadable)
        log = source = previous = siblings = listing = None
        if "log" in needs and self.log_path:
            log = self._log_as_evidence()
        if "source" in needs and (self._source_path or self.own_project):
            projects = {other.wheel: other.own_project for other in others}
            source_or_reason = self._source_finder().as_evidence(self._source_path, projects)
            if isinstance(source_or_reason, str):
                why_absent["source"] = source_or_reason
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
            lazy_source=None if "source" in needs else lambda: self._source_for_hints,
        )

    def evidence_for_running(self, *, with_extras: bool = True) -> Evidence:
        """Return the evidence for checks that run the wheel's code. No other check gets access to an environment."""
        environments = self.environments if with_extras else self.environments.without_extras()
        return self._bare_evidence()._replace(lazy_installation=environments)

    def _bare_evidence(self) -> Evidence:
        return Evidence(self.wheel, self.origin, backend=self._backend, lazy_source=lambda: self._source_for_hints)

    @cached_property
    def _source_for_hints(self) -> SourceTree | None:
        """The source that the rules would compare the wheel with, or None if there is none that matches."""
        with suppress(WheelcheckError, OSError):  # No verdict depends on a hint.
            return self.evidence(["source"]).source if is_readable(self.wheel) else None
        return None

    @cached_property
    def _backend(self) -> Backend | None:
        """The backend and the settings of the wheel's project, if its folder is known."""
        folder = self._source_path or self.own_project
        if folder is None:
            return None
        from .._backends import backend_of, read_configuration

        with suppress(OSError):  # The backend only improves hints, and no verdict depends on it.
            return backend_of(read_configuration(folder))
        return None

    @property
    def log_path(self) -> Path | None:
        return self.origin.log or find_log(self.wheel.path)

    @cached_property
    def log(self) -> Reading:
        """The build log. If it has several builds, this is the part for this wheel."""
        from .._backends import backend_of_wheel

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
        return self._source_finder().find(named or self._source_path)

    def _source_finder(self) -> SourceFinder:
        from .source_finder import SourceFinder

        was_named = self.is_target and bool(self.settings.source)
        return SourceFinder(self.wheel, self.origin, self.settings.root, self.own_project, self._options, was_named)

    def _previous_setting(self) -> str | bool:
        return self.settings.previous

    def _log_as_evidence(self) -> Reading:
        """Return the build log for the rules. Raises if the user named a log that shows no build at all.

        The log of another wheel, or of a failed build, does not raise: `log-mismatch` and `log-build-failed` report
        those.
        """
        from .._log.reading import HOW_TO_CAPTURE

        log = self.log
        if not self.origin.log_was_named or log.why_unrelated:
            return log
        if reason := log.lack_of_a_build():
            raise WheelcheckError(printable(f"{log.path} proves nothing: {reason}. {HOW_TO_CAPTURE}"))
        return log

    @property
    def _source_path(self) -> Path | None:
        settings = self.settings
        if not settings.source:
            return self.origin.checkout
        path = settings.root / settings.source
        return member_named(path, self.wheel.name) or path


def read_log(path: Path, settings: Settings) -> Reading:
    from .._log.reading import open_log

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
    from .._analysis.compare.release import Release

    return Release(members, Ignores())
