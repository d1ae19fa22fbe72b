"""The `@rule` decorator, the evidence that rules and matchers receive, and the problems that they yield."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

from packaging.tags import Tag
from packaging.version import Version

from .._edits.wanted_change import WantedChange
from .._errors import WheelcheckError
from .._finding import Clues, Severity
from .._sources.origin import Origin
from .._text import listing
from .._wheel.wheelfile import WheelFile

if TYPE_CHECKING:
    from .._analysis.compare.release import Release
    from .._analysis.compare.source import SourceTree
    from .._analysis.running.results import ImportSurvey
    from .._backends import Backend
    from .._log.reading import Reading
    from .._sources.index.listing import Listing
    from .._sources.installing.venv import Venv
    from .._wheel.sdistfile import SdistFile

# A rule is skipped when an input that it needs is absent. The first three inputs are parts of the wheel.
RuleInput = Literal["archive", "METADATA", "RECORD", "log", "source", "previous", "siblings", "listing", "origin"]
_PARTS_OF_THE_WHEEL = frozenset(["archive", "METADATA", "RECORD"])
_Item = TypeVar("_Item")
Group = Literal["default", "pypi", "optional", "run"]


class LazyInstallation(Protocol):
    """A wheel that is installed into an environment on first use. Both methods may run the wheel's code."""

    def shared(self) -> Venv:
        """Return the environment with the wheel in it, which all the checks share."""

    def survey(self) -> ImportSurvey:
        """Return the results of importing the wheel's public modules and loading its entry points."""


class Evidence(NamedTuple):
    """A wheel, with everything else that a check may compare it with."""

    wheel: WheelFile
    origin: Origin = Origin()
    log: Reading | None = None
    source: SourceTree | None = None
    previous: WheelFile | None = None
    siblings: Release | None = None
    # For each input that is absent, this says why, and how the user can supply it.
    why_absent: Mapping[RuleInput, str] = {}
    lazy_installation: LazyInstallation | None = None
    listing: Listing | None = None
    backend: Backend | None = None  # The project's backend, so that hints can name its settings.
    # The tags of all the previous release's wheels. They are given only if this wheel has siblings.
    previous_tags: frozenset[Tag] = frozenset()
    lazy_source: Callable[[], SourceTree | None] | None = None  # This is given if no check needs `source`.

    def source_for_hints(self) -> SourceTree | None:
        """Return the wheel's source, if it is known. Call this only to explain a problem, since it may run git."""
        return self.lazy_source() if self.lazy_source else self.source

    @property
    def installation(self) -> LazyInstallation:
        if self.lazy_installation is None:
            raise WheelcheckError("this check would run the wheel's code, which was not asked for")
        return self.lazy_installation

    @property
    def installed(self) -> bool:
        """Whether `wheel` stands for an installed distribution, and not for a wheel file."""
        return self.origin.installed


class SdistEvidence(NamedTuple):
    """An sdist, with its checkout (`source`) and the wheels of its release (`siblings`).

    `is_by_product` means that the sdist was built only so that a wheel could be built from it. Nobody uploads such an
    sdist, so junk files in it are only a note. `built_from_it` means that the wheels were built from this sdist. A file
    that it lacks is then missing from the wheels too, so comparing them cannot reveal the loss.
    """

    sdist: SdistFile
    source: SourceTree | None = None
    siblings: Sequence[WheelFile] | None = None
    why_absent: Mapping[RuleInput, str] = {}
    built_from_it: bool = False
    is_by_product: bool = False
    listing: Listing | None = None

    @property
    def wheels_built_apart(self) -> Sequence[WheelFile]:
        """The wheels of the release, or an empty tuple if they were built from this sdist."""
        if self.built_from_it or not self.siblings:
            return ()
        return self.siblings


class EarlierRelease(NamedTuple):
    """The version of an earlier release, and the tags of all its wheels."""

    version: Version
    tags: frozenset[Tag]


class FolderListing(NamedTuple):
    """What a folder of wheels has besides the wheels. `other_files` are the names of the files that are no sdists."""

    projects_with_sdist: frozenset[str]
    other_files: tuple[str, ...]


class ReleaseEvidence(NamedTuple):
    """The wheels and sdists of one project that the user gave.

    `folder` describes their folder. It is set only if the user gave all the wheels in that folder.
    """

    wheels: Sequence[WheelFile]
    sdists: Sequence[SdistFile]
    folder: FolderListing | None = None
    previous: EarlierRelease | None = None
    is_for_upload: bool = False
    why_absent: Mapping[RuleInput, str] = {}


class SettingsEvidence(NamedTuple):
    """The entries of `accept` and `per-file-ignores` that matched no finding, although their rules ran."""

    unused_accept: Sequence[str]
    unused_per_file_ignores: Sequence[str]


class Problem(NamedTuple):
    """One defect, as a rule or a matcher reports it.

    Attributes:
        message: What is wrong.
        paths: The files that have the defect.
        hint: How to fix it. The default is the rule's `fix`.
        severity: The default is the rule's severity.
        listed: Whether the headline ends with the paths. Paths that the user ignores are removed first.
        details: Further lines to show.
        wanted_change: What would fix it. Advice on that goes ahead of the hint, and `wheelcheck fix` applies it.
        subjects: The names by which the user can accept it. The default is the paths, or else the project's name.
        clues: Structured facts for the reports and for `wheelcheck fix`.
        by_file: One wording of the problem for each file that has the defect, the most severe first. If the user
            ignores the file that the message names, the next wording is reported.
        narrow_to: A function that rewords the problem when the user accepts only some of its subjects. Its argument
            is a predicate that is true for the subjects that remain. `about_items` sets this field.
    """

    message: str
    paths: tuple[str, ...] = ()
    hint: str = ""
    severity: Severity | None = None
    listed: bool = False
    details: tuple[str, ...] = ()
    wanted_change: WantedChange | None = None
    subjects: tuple[str, ...] = ()
    clues: Clues = Clues()
    by_file: tuple[Problem, ...] = ()
    narrow_to: Callable[[Callable[[str], bool]], Problem] | None = None

    @property
    def headline(self) -> str:
        return f"{self.message}: {listing(self.paths)}" if self.listed else self.message


class Inconclusive(Exception):
    """Raised by a rule that has its input and still cannot decide. The rule is then listed as skipped."""


# This is the kind of thing that a rule checks. It decides the type of the check function's argument: a rule for "sdist"
# receives `SdistEvidence`, for example.
RuleSubject = Literal["wheel", "sdist", "release", "settings"]
Check = Callable[[Any], Iterable[Problem]]


class Rule(NamedTuple):
    """A check function, with its name and the text that documents it in docs/rules.md.

    A rule's `family` is the name of the module that defines it, such as 'archive'.
    """

    name: str
    severity: Severity
    summary: str
    cause: str
    fix: str
    needs: tuple[RuleInput, ...]
    group: Group
    check: Check
    subject: RuleSubject = "wheel"
    may_use: tuple[RuleInput, ...] = ()

    @property
    def family(self) -> str:
        return self.check.__module__.rpartition(".")[2]

    @property
    def reads_wheel_alone(self) -> bool:
        """Whether the check is given only the wheel, so that the same bytes always get the same result."""
        is_static = self.subject == "wheel" and self.group != "run"
        return is_static and _PARTS_OF_THE_WHEEL.issuperset([*self.needs, *self.may_use])


def rule(
    name: str,
    severity: Severity,
    *,
    summary: str,
    cause: str,
    fix: str,
    needs: tuple[RuleInput, ...] = ("archive",),
    group: Group = "default",
    subject: RuleSubject = "wheel",
    may_use: tuple[RuleInput, ...] = (),
) -> Callable[[Check], Rule]:
    """Turn a check function into a `Rule`.

    `severity` is the highest that the check gives, and `summary` says when it gives a lower one. The rule is skipped if
    an input in `needs` is absent. The inputs in `may_use` are optional.
    """
    return lambda check: Rule(name, severity, summary, cause, fix, needs, group, check, subject, may_use)


def for_sdists(wheel_rule: Rule) -> Callable[[Check], Rule]:
    """Register a check as the sdist version of a wheel rule. One name then selects or ignores both."""
    return lambda check: wheel_rule._replace(check=check, subject="sdist", needs=("archive",))


def about(
    paths: Iterable[str],
    message: str,
    hint: str = "",
    severity: Severity | None = None,
    wanted_change: WantedChange | None = None,
    subjects: Iterable[str] = (),
    clues: Clues = Clues(),  # noqa: B008 - it is immutable
) -> Iterator[Problem]:
    """Yield one problem that lists the paths, as in 'message: a, b and 3 more'. Yield nothing if there are none."""
    if sorted_paths := tuple(sorted(paths)):
        yield Problem(
            message,
            sorted_paths,
            hint,
            severity,
            listed=True,
            wanted_change=wanted_change,
            subjects=tuple(subjects),
            clues=clues,
        )


def about_items(
    items: Iterable[_Item], subject_of: Callable[[_Item], str], describe: Callable[[list[_Item]], Problem]
) -> Iterator[Problem]:
    """Yield one problem that covers all the items, or nothing if there are no items.

    `subject_of` gives the name by which the `accept` setting can match an item. `describe` builds the problem from a
    list of items. If the user accepts some of the items, it is called again with the rest.
    """
    all_items = list(items)

    def narrow_to(is_remaining: Callable[[str], bool]) -> Problem:
        remaining = [item for item in all_items if is_remaining(subject_of(item))]
        subjects = tuple(subject_of(item) for item in remaining)
        return describe(remaining)._replace(subjects=subjects, narrow_to=narrow_to)

    if all_items:
        yield narrow_to(lambda subject: True)
