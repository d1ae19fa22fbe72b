"""`BuildLog`: the facts of a log, and the matchers over them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Protocol

from .._checks.matchers import log as matchers
from .._checks.matchers import log_flags, log_packages
from .._checks.rule import Problem
from .._errors import WheelcheckError, hide_expected
from .._log.facts import Diagnostic, Outcome
from .._log.patterns import Pattern
from .._log.reading import Reading, log_of_text, open_log
from .._text import failure

__tracebackhide__ = hide_expected


class WheelLike(Protocol):
    """The attributes of a wheel that `BuildLog.assert_describes` uses. `Wheel` implements this protocol."""

    @property
    def path(self) -> Path:
        """The wheel's file."""

    @property
    def filename(self) -> str:
        """The name of that file."""

    @property
    def files(self) -> Collection[str]:
        """The paths of the files in the archive."""


class BuildLog:
    """What a build printed. Make one with `from_path` or `from_text`.

    The log is read on first use, so any attribute or method except `path` raises `WheelcheckError` if the file is
    damaged or too large. The assertions below call a log *incomplete* if it is empty or cut short, shows no build,
    hides the backend's output, or is another wheel's. Such a log cannot prove that something did not happen.
    """

    __module__ = "pytest_wheelcheck"

    def __init__(self, reading: Reading) -> None:
        if not isinstance(reading, Reading):
            raise WheelcheckError("make a BuildLog with BuildLog.from_path(path) or BuildLog.from_text(text)")
        self._reading = reading

    @classmethod
    def from_path(
        cls, path: str | os.PathLike[str], *, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()
    ) -> BuildLog:
        """Open the log in a file.

        Args:
            path: A file or a pipe, in UTF-8, UTF-16 or cp1252, with or without gzip.
            warning_patterns: Regular expressions for further lines that are warnings.
            error_patterns: Regular expressions for further lines that are errors.

        Returns:
            The log.

        Raises:
            WheelcheckError: The file cannot be opened, or a pattern is invalid or matches every line.
        """
        return cls(open_log(Path(path), warning_patterns, error_patterns))

    @classmethod
    def from_text(
        cls, text: str, *, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()
    ) -> BuildLog:
        """Make a log from a string.

        Args:
            text: What the build printed.
            warning_patterns: Regular expressions for further lines that are warnings.
            error_patterns: Regular expressions for further lines that are errors.

        Returns:
            The log.

        Raises:
            WheelcheckError: `text` is not text, or a pattern is invalid or matches every line.
        """
        if not isinstance(text, (str, bytes)):
            raise WheelcheckError(f"from_text takes the log's text, not {text!r}; for a file use from_path")
        return cls(log_of_text(text, warning_patterns, error_patterns))

    def __repr__(self) -> str:
        return f"<BuildLog of {self._reading.label}>"

    @property
    def path(self) -> Path | None:
        """The file, or None for a log made from text."""
        return self._reading.path

    @cached_property
    def text(self) -> str:
        """The log without colour, timestamps and other wrapping."""
        return self._reading.text()

    @property
    def outcome(self) -> Outcome:
        """'succeeded', 'failed', or 'unknown' if the log does not say."""
        return self._reading.whole.outcome

    @property
    def wheels(self) -> list[str]:
        """File names of the wheels that were built, before and after any repair."""
        return list(self._reading.whole.wheels)

    @property
    def added(self) -> list[str] | None:
        """The paths that the backend logged as added to the wheel, or None if it does not log them."""
        added = self._reading.whole.added
        return None if added is None else list(added)

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        """Each distinct warning, in the order of the log."""
        return self._reading.warnings

    @cached_property
    def errors(self) -> list[Diagnostic]:
        """Each distinct error, including errors that the build survived."""
        return self._reading.errors

    @property
    def cause(self) -> Diagnostic | None:
        """The error that ended a failed build."""
        return self._reading.whole.cause

    @property
    def found(self) -> dict[str, str | None]:
        """CMake packages and meson dependencies that were found, with their versions where printed."""
        return dict(self._reading.whole.found)

    @property
    def not_found(self) -> list[str]:
        """CMake packages and meson dependencies that were looked for and not found."""
        return list(self._reading.whole.not_found)

    @property
    def compilers(self) -> dict[str, str]:
        """The compiler of each language, such as {'C': 'GNU 12.2.0'}."""
        return dict(self._reading.whole.compilers)

    @property
    def steps(self) -> list[str]:
        """The distinct steps of the front end and the backend."""
        return list(self._reading.whole.steps)

    @cached_property
    def builds(self) -> list[BuildLog]:
        """One log for each build in this one."""
        if self._reading.is_one_build:
            return [self]
        return [BuildLog(build) for build in self._reading.builds()]

    def assert_succeeded(self) -> None:
        """Assert that the build ran to its end and succeeded.

        Raises:
            AssertionError: The build failed. The message gives the cause.
            WheelcheckError: The log does not say, or is another wheel's.
        """
        self._assert(matchers.succeeded(self._reading))

    def assert_no_warnings(self, *, allow: Iterable[Pattern] = (), tool: str | None = None) -> None:
        """Assert that the build gave no warning.

        Args:
            allow: Substrings or compiled regular expressions. A warning that matches any of them is allowed.
            tool: Count only this tool's warnings, or those of any 'compiler', 'linker' or 'backend'.

        Raises:
            AssertionError: There is a warning that is not allowed.
            WheelcheckError: The log is incomplete, the tool is unknown, or a pattern is empty.
        """
        self._assert(matchers.no_warnings(self._reading, allow, tool))

    def assert_no_errors(self, *, allow: Iterable[Pattern] = ()) -> None:
        """Assert that there is no error, not even one that the build survived.

        Args:
            allow: Substrings or compiled regular expressions. An error that matches any of them is allowed.

        Raises:
            AssertionError: There is an error that is not allowed, or the build failed for no known cause.
            WheelcheckError: The log is incomplete, or a pattern is empty.
        """
        self._assert(matchers.no_errors(self._reading, allow))

    def assert_contains(self, *patterns: Pattern) -> None:
        """Assert that every pattern occurs in the text.

        Args:
            *patterns: Substrings or compiled regular expressions.

        Raises:
            AssertionError: A pattern does not occur.
            WheelcheckError: The log hides output that might have it, or no pattern or an empty one is given.
        """
        self._assert(matchers.contains(self._reading, patterns))

    def assert_excludes(self, *patterns: Pattern) -> None:
        """Assert that no pattern occurs in the text.

        Args:
            *patterns: Substrings or compiled regular expressions.

        Raises:
            AssertionError: A pattern occurs.
            WheelcheckError: The log is incomplete, or no pattern or an empty one is given.
        """
        self._assert(matchers.excludes(self._reading, patterns))

    def assert_found(self, name: str, specifier: str | None = None) -> None:
        """Assert that CMake or meson found a package, in every build that looked for it.

        Args:
            name: The package, in any letter case.
            specifier: The acceptable versions, such as '>=1.2'.

        Raises:
            AssertionError: The package was not looked for, not found, or found in another version.
            WheelcheckError: The log hides the search or gives no version to compare, or an argument is invalid.
        """
        self._assert(log_packages.found(self._reading, name, specifier))

    def assert_not_found(self, name: str) -> None:
        """Assert that CMake or meson looked for a package and did not find it.

        Args:
            name: The package, in any letter case.

        Raises:
            AssertionError: The package was found, or not looked for.
            WheelcheckError: The log hides the search, or the name is empty.
        """
        self._assert(log_packages.not_found(self._reading, name))

    def assert_compiled_with(self, *flags: str) -> None:
        """Assert that each flag is in effect in every compile command. A later `-O0` undoes `-O3`.

        Args:
            *flags: One flag each, such as '-O3', '-DNDEBUG', '/O2' or '-arch arm64'.

        Raises:
            AssertionError: A command lacks a flag, or undoes it. The message names the source files.
            WheelcheckError: The log is incomplete or hides the commands, or no flag is given.
        """
        self._assert(log_flags.compiled_with(self._reading, flags))

    def assert_not_compiled_with(self, *flags: str) -> None:
        """Assert that no flag is in effect in any compile command.

        Args:
            *flags: One flag each, such as '-march=native' or '-ffast-math'.

        Raises:
            AssertionError: A flag is in effect. The message names the source files.
            WheelcheckError: The log is incomplete or hides the commands, or no flag is given.
        """
        self._assert(log_flags.not_compiled_with(self._reading, flags))

    def assert_added(self, *globs: str) -> None:
        """Assert that every glob matches a member that the log lists.

        Args:
            *globs: Globs over paths in the wheel. They can use {dist_info} and {data}.

        Raises:
            AssertionError: A glob matches nothing.
            WheelcheckError: The log lists no members, or no glob or an invalid one is given.
        """
        self._assert(matchers.added(self._reading, globs))

    def assert_describes(self, wheel: WheelLike) -> None:
        """Assert that a wheel's name, hash and members are those in the log, as far as the log has them.

        Args:
            wheel: A `Wheel`.

        Raises:
            AssertionError: The log contradicts the wheel.
            WheelcheckError: The log names no wheel, or `wheel` is not a `Wheel`.
        """
        if not hasattr(wheel, "files"):
            raise WheelcheckError(f"assert_describes takes a Wheel, not {wheel!r}; for a path pass Wheel(path)")
        self._assert(matchers.describes(self._reading, wheel.path, wheel.files))

    def _assert(self, problems: Iterable[Problem]) -> None:
        """Raise AssertionError for the first problem, if there is one."""
        for problem in problems:
            raise failure(f"{self._reading.label}: {problem.message}", problem.details)
