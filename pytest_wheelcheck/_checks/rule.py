"""What a rule is, and what rules and matchers are given and yield."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from packaging.tags import Tag
from packaging.version import Version

from .._analysis.compare.release import Release
from .._analysis.compare.source import SourceTree
from .._analysis.running.results import ImportSurvey
from .._backends import Backend
from .._errors import WheelcheckError
from .._finding import Clues, Severity
from .._log.reading import Reading
from .._mending.goal import WantedChange
from .._sources.index.listing import Listing
from .._sources.installing.venv import Venv
from .._sources.origin import Origin
from .._text import listing
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile

# A rule is skipped when something that it needs is absent. The first three are parts of the wheel.
Need = Literal["archive", "METADATA", "RECORD", "log", "source", "previous", "siblings", "listing", "origin"]
_PARTS_OF_THE_WHEEL = frozenset(["archive", "METADATA", "RECORD"])
_Item = TypeVar("_Item")
Group = Literal["default", "pypi", "optional", "run"]


class Installs(Protocol):
    """A wheel in an environment, which is made on first use. Each method runs the wheel's code, or may."""

    def shared(self) -> Venv: ...

    def survey(self) -> ImportSurvey: ...


@dataclass(frozen=True)
class Evidence:
    """A wheel, and whatever else there is to hold it against."""

    wheel: WheelFile
    origin: Origin = field(default_factory=Origin)
    log: Reading | None = None
    source: SourceTree | None = None
    previous: WheelFile | None = None
    siblings: Release | None = None
    # For each of those four that is absent: why, and how to give it.
    why_absent: Mapping[Need, str] = field(default_factory=dict)
    installer: Installs | None = None
    listing: Listing | None = None
    backend: Backend | None = None  # of the project at hand, so that hints can name the settings that it uses
    previous_tags: frozenset[Tag] = frozenset()  # of the previous release's wheels, if this wheel has siblings

    @property
    def installation(self) -> Installs:
        if self.installer is None:
            raise WheelcheckError("this check would run the wheel's code, which was not asked for")
        return self.installer

    @property
    def installed(self) -> bool:
        return self.origin.installed


@dataclass(frozen=True)
class SdistEvidence:
    """An sdist, its checkout, and the wheels of its release.

    An sdist that was built only on the way to a wheel `is_by_product`. Nobody uploads that file, so its untidiness
    is a note. If its `siblings` were `built_from_it`, their files say nothing of what it lacks.
    """

    sdist: SdistFile
    source: SourceTree | None = None
    siblings: Sequence[WheelFile] | None = None
    why_absent: Mapping[Need, str] = field(default_factory=dict)
    built_from_it: bool = False
    is_by_product: bool = False
    listing: Listing | None = None

    @property
    def wheels_built_apart(self) -> Sequence[WheelFile]:
        return () if self.built_from_it else self.siblings or ()


class EarlierRelease(NamedTuple):
    """`tags` are those of all its wheels."""

    version: Version
    tags: frozenset[Tag]


@dataclass(frozen=True)
class ReleaseEvidence:
    """The files of one project that were given. `folder_has` names all in their folder, if they are all its wheels."""

    wheels: Sequence[WheelFile]
    sdists: Sequence[SdistFile]
    folder_has: Sequence[str] | None = None
    previous: EarlierRelease | None = None
    is_for_upload: bool = False
    why_absent: Mapping[Need, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SettingsEvidence:
    """The entries of two settings that matched no finding in a run, though their rules ran."""

    unused_accept: Sequence[str]
    unused_per_file_ignores: Sequence[str]


class Problem(NamedTuple):
    """One defect, as a rule or a matcher gives it. The hint and the severity default to those of the rule.

    With `listed`, the headline ends with the paths: those that are left once the user's ignores have been applied.
    `details` are further lines. The words for a `goal` go ahead of the hint, and `wheelcheck fix` acts on it.
    `subjects` are those of the `Finding`. They default to the paths, and without paths to the project's name.
    `by_file` has the same defect as each of the paths shows it, the worst first. If the user ignores the file that the
    message names, the next one takes its place. `narrowed` words the problem again for those of its subjects
    that pass a test, once the user has accepted the others; see `divisible`.
    """

    message: str
    paths: tuple[str, ...] = ()
    hint: str = ""
    severity: Severity | None = None
    listed: bool = False
    details: tuple[str, ...] = ()
    goal: WantedChange | None = None
    subjects: tuple[str, ...] = ()
    clues: Clues = Clues()
    by_file: tuple[Problem, ...] = ()
    narrowed: Callable[[Callable[[str], bool]], Problem] | None = None

    @property
    def headline(self) -> str:
        return f"{self.message}: {listing(self.paths)}" if self.listed else self.message


class Inconclusive(Exception):
    """Raised by a rule whose input is there but cannot answer it. The rule is then listed as skipped."""


# A check takes the evidence that goes with its rule's subject.
RuleSubject = Literal["wheel", "sdist", "release", "settings"]
Check = Callable[[Any], Iterable[Problem]]


class Rule(NamedTuple):
    """A check with its reference entry. Its family is the module that defines it."""

    name: str
    severity: Severity
    summary: str
    cause: str
    fix: str
    needs: tuple[Need, ...]
    group: Group
    check: Check
    subject: RuleSubject = "wheel"
    may_use: tuple[Need, ...] = ()

    @property
    def family(self) -> str:
        return self.check.__module__.rpartition(".")[2]

    @property
    def reads_wheel_alone(self) -> bool:
        """Such a check is given nothing else, so the same bytes always get the same answer from it."""
        is_read = self.subject == "wheel" and self.group != "run"
        return is_read and _PARTS_OF_THE_WHEEL.issuperset([*self.needs, *self.may_use])


def rule(
    name: str,
    severity: Severity,
    *,
    summary: str,
    cause: str,
    fix: str,
    needs: tuple[Need, ...] = ("archive",),
    group: Group = "default",
    subject: RuleSubject = "wheel",
    may_use: tuple[Need, ...] = (),
) -> Callable[[Check], Rule]:
    """Make a rule of a check. `severity` is the highest that it gives; `summary` says when it gives a lower one.

    It is skipped without its `needs`, and runs without what it only `may_use`.
    """
    return lambda check: Rule(name, severity, summary, cause, fix, needs, group, check, subject, may_use)


def for_sdists(twin: Rule) -> Callable[[Check], Rule]:
    """Have a wheel's rule judge sdists too, by this check. One name then selects or ignores it for both."""
    return lambda check: twin._replace(check=check, subject="sdist", needs=("archive",))


def about(
    paths: Iterable[str],
    message: str,
    hint: str = "",
    severity: Severity | None = None,
    goal: WantedChange | None = None,
    subjects: Iterable[str] = (),
    clues: Clues = Clues(),  # noqa: B008 - it is immutable
) -> Iterator[Problem]:
    """One problem for all the paths that share a cause, worded 'message: a, b and 3 more'. Nothing for no paths."""
    if found := tuple(sorted(paths)):
        yield Problem(message, found, hint, severity, listed=True, goal=goal, subjects=tuple(subjects), clues=clues)


def divisible(
    items: Iterable[_Item], subject_of: Callable[[_Item], str], describe: Callable[[list[_Item]], Problem]
) -> Iterator[Problem]:
    """One problem for all the items, or nothing for none. If the user accepts some, `describe` words the rest."""
    found = list(items)

    def narrowed(is_left: Callable[[str], bool]) -> Problem:
        left = [item for item in found if is_left(subject_of(item))]
        return describe(left)._replace(subjects=tuple(map(subject_of, left)), narrowed=narrowed)

    if found:
        yield narrowed(lambda _: True)
