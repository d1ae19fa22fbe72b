"""What is known of a build, and of a log of several."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

Outcome = Literal["succeeded", "failed", "unknown"]
Level = Literal["warning", "error"]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A warning or an error in a build log. `str()` gives `file:line: message [code]`.

    Attributes:
        message: What the tool said, on one line.
        tool: Which tool said it, such as 'gcc', 'cmake' or 'setuptools'.
        file: The file that it is about, as printed, or None.
        line: The line of that file, or None.
        code: The tool's name for it, such as '-Wformat=', 'C4244' or 'UserWarning', or None.
        log_line: The line of the log's text on which it first appears, counted from 1.
        count: How many times it appears.
    """

    message: str
    tool: str
    file: str | None = None
    line: int | None = None
    code: str | None = None
    log_line: int = 0
    count: int = 1

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line) if part is not None)
        code = f" [{self.code}]" if self.code and self.code not in self.message else ""
        return f"{place} {self.message}{code}".lstrip()


def is_probe(error: Diagnostic) -> bool:
    """Whether it is in one of the throwaway files that build scripts compile to learn what the compiler can do."""
    name = re.split(r"[\\/]", error.file or "")[-1]
    return bool(
        re.fullmatch(r"(?i)(?:tmp\w+|source|dummy|.*(?:test|check(?!sum)|probe|detect|have_|has_).*)\.c\w*", name)
    )


def is_configure_test(text: str) -> bool:
    """Whether the text names the file that numpy.distutils or autoconf compiles to try a feature."""
    return "_configtest." in text or "conftest.c" in text


class Tally:
    """Diagnostics, distinct by message and place."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str | None, int | None], Diagnostic] = {}
        self._repeats: dict[tuple[str, str | None, int | None], int] = {}

    def __len__(self) -> int:
        return len(self._first)

    def repeat(self, message: str, file: str | None, line: int | None, times: int = 1) -> Diagnostic | None:
        """Count a diagnostic again and return it, if it is known."""
        key = (message, _place(file), line)
        known = self._first.get(key)
        if known:
            self._repeats[key] = self._repeats.get(key, 0) + times
        return known

    def update(self, other: Tally) -> None:
        if self._first:
            for diagnostic in other.listed():
                self.add(diagnostic)
        else:
            self._first, self._repeats = dict(other._first), dict(other._repeats)

    def add(self, new: Diagnostic) -> None:
        key = (new.message, _place(new.file), new.line)
        if key in self._first:
            self._repeats[key] = self._repeats.get(key, 0) + new.count
        else:
            self._first[key] = new

    def counted(self, one: Diagnostic) -> Diagnostic:
        """The diagnostic, with its repeats in its count."""
        key = (one.message, _place(one.file), one.line)
        first = self._first.get(key, one)
        return replace(first, count=first.count + self._repeats[key]) if key in self._repeats else first

    def listed(self) -> list[Diagnostic]:
        counted = (self.counted(one) if key in self._repeats else one for key, one in self._first.items())
        return sorted(counted, key=lambda one: one.log_line)


def _place(file: str | None) -> str | None:
    """A path without the environment that holds it, which is a new temporary folder for each step and Python."""
    return file and file.rpartition("site-packages")[2]


class Digest(NamedTuple):
    """A wheel's hash as a log gives it. `final` says that no repair can have followed."""

    sha256: str
    final: bool


@dataclass(eq=False)
class LoggedBuild:
    """The facts of one build, filled in as its lines are read."""

    name: str | None = None  # pip's name for the project, or cibuildwheel's identifier
    outcome: Outcome = "unknown"
    begun: bool = False  # a build tool has spoken
    is_packaging: bool = False  # a front end, a backend or a repair tool has, and not just a compiler or CMake
    ended: bool = False  # by a front end's word, which no later line takes back
    shown: bool = False  # the backend's own output is in the log
    has_wheel_heading: bool = False  # pypa/build's or uv's, which is on stderr like a compiler's warnings
    lacks_stderr: bool = False  # the front end's last line has come without that heading
    awaits_backend: bool = False  # pip has announced the backend's output, which can come after pip's last line
    skipped_build_ext: bool = False  # setuptools found nothing to compile
    was_installed: bool = False  # pip built it in order to install it
    abridged: bool = False  # pdm has left that output out, or all but its end
    has_front_end: bool = False  # which has the last word, not the backend
    reused: bool = False  # cibuildwheel took the wheel of an earlier build
    repaired: bool = False
    postponed_step: str | None = None  # cibuildwheel's next step, whose heading came before the repair's last line
    overflowed: bool = False  # past a limit, so that not all is here
    wheels: dict[str, Digest | None] = field(default_factory=dict)
    added: dict[str, None] | None = None
    warnings: Tally = field(default_factory=Tally)
    errors: Tally = field(default_factory=Tally)
    found: dict[str, str | None] = field(default_factory=dict)
    not_found: dict[str, None] = field(default_factory=dict)
    compilers: dict[str, str] = field(default_factory=dict)
    steps: dict[str, None] = field(default_factory=dict)
    spans: list[range] = field(default_factory=list)  # its line numbers
    suspect: Diagnostic | None = None  # the first error of the step in hand
    suspect_is_stale: bool = False  # the backend went on after it, so a later error is likelier the cause
    suspect_is_sure: bool = False  # a reader knew its shape, and so it beats one that only looks like an error
    last_resort: Diagnostic | None = None  # the cause if there is no proper error
    last_resort_is_relay: bool = True  # it only says that some other program failed
    report_is_open: bool = False  # the front end has said that the build failed, and is quoting the backend's output
    report_is_cut: bool = False  # the line that ends that output has not come

    @property
    def cause(self) -> Diagnostic | None:
        cause = self.suspect or self.last_resort
        return self.errors.counted(cause) if cause and self.outcome == "failed" else None

    @property
    def has_specific_cause(self) -> bool:
        """Whether the cause says more than that some other program failed."""
        return bool(self.suspect or (self.last_resort and not self.last_resort_is_relay))

    @property
    def reuses_extensions(self) -> bool:
        """Whether the wheel has extensions that were compiled before this log began, such as those left in build/."""
        if not self.skipped_build_ext or self.compilers or any(step.startswith("building '") for step in self.steps):
            return False
        return any(re.search(r"\.(?:cpython-|cp3|pypy|abi3)[\w-]*\.(?:so|pyd)$", path) for path in self.added or ())

    @property
    def is_over(self) -> bool:
        """Whether the next build to begin is another one."""
        return self.ended or (self.outcome == "succeeded" and bool(self.wheels))

    def note_found(self, name: str, version: str | None) -> None:
        self.found[name] = version or self.found.get(name)

    def take_over(self, earlier: LoggedBuild) -> None:
        """Go on from work that made no wheel, such as an sdist or `setup.py build_ext`."""
        both = merged([earlier, self])
        self.warnings, self.errors, self.steps = both.warnings, both.errors, both.steps
        self.found, self.not_found, self.compilers = both.found, both.not_found, both.compilers
        self.overflowed = both.overflowed
        self.spans = [*earlier.spans, *self.spans]


@dataclass
class LogFacts:
    """A whole log, and the builds in it."""

    whole: LoggedBuild
    builds: list[LoggedBuild]
    has_asides: bool = False  # it holds other work too, such as the builds of build dependencies
    front_end_seen: bool = False


def merged(builds: Iterable[LoggedBuild]) -> LoggedBuild:
    """Everything that the builds report, as one. The first failure gives the cause."""
    whole = LoggedBuild()
    for build in builds:
        whole.wheels.update(build.wheels)
        if build.added is not None:
            whole.added = whole.added or {}
            whole.added.update(build.added)
        whole.warnings.update(build.warnings)
        whole.errors.update(build.errors)
        for name, version in build.found.items():
            whole.note_found(name, version)
        whole.not_found.update(build.not_found)
        whole.compilers.update(build.compilers)
        whole.steps.update(build.steps)
        whole.begun |= build.begun
        whole.overflowed |= build.overflowed
        if build.outcome == "failed":
            whole.outcome = "failed"
            whole.suspect = whole.suspect or build.cause
    return whole
