"""What is known of a build, and of a log of several."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

Outcome = Literal["succeeded", "failed", "unknown"]
Level = Literal["warning", "error"]

# Examples: tmpab12cd.c, flagcheck.cpp, have_openmp.c
_PROBE_FILE = r"(?i)(?:tmp\w+|source|dummy|.*(?:test|check(?!sum)|probe|detect|have_|has_).*)\.c\w*"
# Example: demo/_core.cpython-312-x86_64-linux-gnu.so
_EXTENSION_FILE = r"\.(?:cpython-|cp3|pypy|abi3)[\w-]*\.(?:so|pyd)$"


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
    """Return whether the error is in a throwaway file that a build script compiled to test the compiler."""
    name = re.split(r"[\\/]", error.file or "")[-1]
    return bool(re.fullmatch(_PROBE_FILE, name))


def is_configure_test(text: str) -> bool:
    """Return whether the text names the file that numpy.distutils or autoconf compiles to test for a feature."""
    return "_configtest." in text or "conftest.c" in text


class DiagnosticSet:
    """A set of diagnostics that are distinct by message, file and line. It counts how often each is repeated."""

    def __init__(self) -> None:
        self._first_by_key: dict[tuple[str, str | None, int | None], Diagnostic] = {}
        self._repeats_by_key: dict[tuple[str, str | None, int | None], int] = {}

    def __len__(self) -> int:
        return len(self._first_by_key)

    def repeat(self, message: str, file: str | None, line: int | None, times: int = 1) -> Diagnostic | None:
        """If the set has this diagnostic, count it again and return it. Otherwise return None."""
        key = (message, _comparable_path(file), line)
        known = self._first_by_key.get(key)
        if known:
            self._repeats_by_key[key] = self._repeats_by_key.get(key, 0) + times
        return known

    def update(self, other: DiagnosticSet) -> None:
        if self._first_by_key:
            for diagnostic in other.listed():
                self.add(diagnostic)
        else:
            self._first_by_key, self._repeats_by_key = dict(other._first_by_key), dict(other._repeats_by_key)

    def add(self, new: Diagnostic) -> None:
        key = (new.message, _comparable_path(new.file), new.line)
        if key in self._first_by_key:
            self._repeats_by_key[key] = self._repeats_by_key.get(key, 0) + new.count
        else:
            self._first_by_key[key] = new

    def counted(self, diagnostic: Diagnostic) -> Diagnostic:
        """Return the first occurrence of the diagnostic, with its repeats added to its `count`."""
        key = (diagnostic.message, _comparable_path(diagnostic.file), diagnostic.line)
        first = self._first_by_key.get(key, diagnostic)
        if key not in self._repeats_by_key:
            return first
        return replace(first, count=first.count + self._repeats_by_key[key])

    def listed(self) -> list[Diagnostic]:
        """Return the diagnostics with their counts, in the order of the log."""
        diagnostics = []
        for key, first in self._first_by_key.items():
            diagnostics.append(self.counted(first) if key in self._repeats_by_key else first)
        return sorted(diagnostics, key=lambda diagnostic: diagnostic.log_line)


def _comparable_path(file: str | None) -> str | None:
    """Drop a path's part up to site-packages, since each step and each Python has its own temporary environment."""
    return None if file is None else file.rpartition("site-packages")[2]


class Digest(NamedTuple):
    """A wheel's hash as printed in a log.

    `final` is true if it is the hash of the finished wheel, and false if a repair tool may have rewritten it since.
    """

    sha256: str
    final: bool


@dataclass(eq=False)
class LoggedBuild:
    """The facts of one build, filled in as its lines are read."""

    name: str | None = None  # pip's name for the project, or cibuildwheel's identifier
    outcome: Outcome = "unknown"

    # How far the build has come.
    begun: bool = False  # Some build tool has printed a line, if only a compiler.
    is_packaging: bool = False  # A front end, a backend or a repair tool has printed a line.
    # If pip, build or a similar tool runs the backend, that tool's final line decides the outcome.
    has_front_end: bool = False
    ended: bool = False  # A front end has given the outcome, and no later line changes it.
    reused: bool = False  # cibuildwheel took the wheel of an earlier build.
    repaired: bool = False
    # When stderr lags behind stdout, cibuildwheel's next heading appears before auditwheel has finished. This is the
    # name of that next step, which starts after auditwheel's last line.
    postponed_step: str | None = None

    # These fields show whether the log has all of the build's output.
    has_backend_output: bool = False
    # pip has said that it runs the backend, and `running bdist_wheel` has not appeared yet. That output is on stderr,
    # so it can come after pip's last line on stdout.
    awaits_backend: bool = False
    # pypa/build or uv printed "Building wheel". That heading goes to stderr, as a compiler's warnings do.
    has_wheel_heading: bool = False
    lacks_stderr: bool = False  # "Successfully built" appeared without "Building wheel", so stderr was not captured.
    skipped_build_ext: bool = False  # setuptools found nothing to compile.
    abridged: bool = False  # pdm left out the backend's output, or all but its end.
    overflowed: bool = False  # A limit was reached, so some facts were not kept.

    # What the build printed. A dict whose values are None is an ordered set.
    wheels: dict[str, Digest | None] = field(default_factory=dict)
    added: dict[str, None] | None = None
    warnings: DiagnosticSet = field(default_factory=DiagnosticSet)
    errors: DiagnosticSet = field(default_factory=DiagnosticSet)
    found: dict[str, str | None] = field(default_factory=dict)
    not_found: dict[str, None] = field(default_factory=dict)
    compilers: dict[str, str] = field(default_factory=dict)
    steps: dict[str, None] = field(default_factory=dict)
    spans: list[range] = field(default_factory=list)  # the numbers of the build's lines

    # Why it failed.
    likely_cause: Diagnostic | None = None  # usually the first error of the current step
    # The backend began another step after that error, so a later error replaces it.
    likely_cause_is_stale: bool = False
    # That error is in a known tool's format, so a line that merely resembles an error cannot replace it.
    likely_cause_is_sure: bool = False
    fallback_cause: Diagnostic | None = None  # the line to show as the cause if there is no `likely_cause`
    fallback_cause_is_secondary: bool = True  # `fallback_cause` says only that some program failed, and not why.
    report_is_open: bool = False  # The front end has said that the build failed, and is quoting the backend's output.
    report_is_cut: bool = False  # The end of that quoted output, such as pip's `[end of output]`, has not been seen.

    @property
    def cause(self) -> Diagnostic | None:
        cause = self.likely_cause or self.fallback_cause
        return self.errors.counted(cause) if cause and self.outcome == "failed" else None

    @property
    def has_specific_cause(self) -> bool:
        """Whether the cause says more than that some other program failed."""
        return bool(self.likely_cause or (self.fallback_cause and not self.fallback_cause_is_secondary))

    @property
    def reuses_extensions(self) -> bool:
        """Whether the wheel has extensions that were compiled before this log began, such as those left in build/."""
        if not self.skipped_build_ext or self.compilers:
            return False
        if any(step.startswith("building '") for step in self.steps):
            return False
        return any(re.search(_EXTENSION_FILE, path) for path in self.added or ())

    @property
    def is_over(self) -> bool:
        """Whether the build has finished, so that a tool that starts next begins a new build."""
        return self.ended or (self.outcome == "succeeded" and bool(self.wheels))

    def note_found(self, name: str, version: str | None) -> None:
        """Record that a package was found. A version that is already known is kept if this line gives none."""
        self.found[name] = version or self.found.get(name)

    def merge_earlier(self, earlier: LoggedBuild) -> None:
        """Merge into this build the facts of an earlier one that made no wheel, such as `setup.py build_ext`."""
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
    has_side_tasks: bool = False  # The log holds other work too, such as the builds of build dependencies.
    front_end_seen: bool = False


def merged(builds: Iterable[LoggedBuild]) -> LoggedBuild:
    """Combine the facts of several builds. The first failure gives the cause."""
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
            whole.likely_cause = whole.likely_cause or build.cause
    return whole
