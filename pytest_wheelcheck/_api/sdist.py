"""The public Sdist: data as attributes, checks as assert_* methods."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from packaging.version import Version
from pkginfo import Distribution

from .._checks.matchers import sdist as matchers
from .._checks.matchers.arguments import ignores, strings
from .._engine import sdists
from .._engine.request import OptionNames
from .._engine.sdists import SdistUnderTest
from .._engine.unused import notes_of_unused
from .._engine.verdict import Verdict
from .._errors import WheelcheckError, hide_expected
from .._finding import SEVERITIES, Finding, Severity
from .._report.assertions import raise_findings, raise_problems
from .._settings import Settings, values
from .._sources.sdist import unpack_beside_others
from .._text import printable
from .._wheel.sdistfile import SdistFile
from .contents import StrPath
from .files import Files, no_such_file

__tracebackhide__ = hide_expected


class Sdist:
    """A source distribution. Nothing is validated on load, and nothing in it is ever run.

    Paths and globs start below its root folder. If the archive cannot be read, `check` and `assert_valid` report
    a finding, and any other attribute or method that needs it raises WheelcheckError.

    Args:
        path: The .tar.gz file, or an older sdist's .zip.

    Raises:
        WheelcheckError: There is no such file.
    """

    __module__ = "pytest_wheelcheck"

    def __init__(self, path: StrPath) -> None:
        file = Path(path).absolute()
        if not file.is_file():
            reason = "is a folder, not an sdist" if file.is_dir() else "does not exist"
            raise WheelcheckError(printable(f"{path} {reason}"))
        self._under_test = SdistUnderTest(file, Settings(), OptionNames())

    def __repr__(self) -> str:
        return f"<Sdist {printable(self.filename)}>"

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def path(self) -> Path:
        """The file, as an absolute path."""
        return self._file.path

    @property
    def filename(self) -> str:
        """The last part of `path`."""
        return self._file.filename

    @property
    def name(self) -> str:
        """The project's name, normalised."""
        return self._file.name

    @property
    def version(self) -> Version:
        """The project's version.

        Raises:
            WheelcheckError: Neither the file name nor PKG-INFO has a valid one.
        """
        if self._file.version is None:
            raise WheelcheckError(printable(f"{self.filename}: neither its name nor PKG-INFO has a valid version"))
        return self._file.version

    @property
    def size(self) -> int:
        """The size of the file, in bytes."""
        return self.path.stat().st_size

    @cached_property
    def files(self) -> tuple[str, ...]:
        """The paths, sorted, without folders. `in` raises WheelcheckError for a glob or a folder."""
        return Files(self._file)

    @cached_property
    def metadata(self) -> Distribution:
        """PKG-INFO, read leniently.

        Raises:
            WheelcheckError: The sdist has no PKG-INFO.
        """
        self.read_bytes("PKG-INFO")  # This raises if the file is missing.
        return self._file.metadata.lenient_view()

    def glob(self, pattern: str) -> list[str]:
        """Find files by name.

        Args:
            pattern: A glob.

        Returns:
            The paths that match, sorted.

        Raises:
            WheelcheckError: The pattern is one that could never match.
        """
        return self._file.glob(pattern)

    def read_bytes(self, path: str) -> bytes:
        """Read one file.

        Args:
            path: One of `files`.

        Returns:
            Its contents; for a link, those of its target.

        Raises:
            WheelcheckError: There is no such file, or it is too large.
        """
        if str(path) not in self._file.files:
            raise no_such_file(self.filename, str(path), self._file.files)
        return self._file.read(str(path))

    def read_text(self, path: str, encoding: str = "utf-8") -> str:
        """Read one file as text.

        Args:
            path: As for `read_bytes`.
            encoding: The file's encoding.

        Returns:
            Its text, with its line ends as they are.

        Raises:
            WheelcheckError: The file cannot be read, or is not in that encoding.
        """
        try:
            return self.read_bytes(path).decode(encoding)
        except (UnicodeDecodeError, LookupError) as error:
            raise WheelcheckError(printable(f"{self.filename}: cannot read {path} as text: {error}")) from None

    def unpack(self, folder: StrPath) -> Path:
        """Unpack the sdist, whole or not at all. A link becomes a copy of its target.

        Args:
            folder: The destination. It is created if it is missing, and nothing in it is replaced.

        Returns:
            The project's folder inside it, such as `folder / "demo-1.0"`.

        Raises:
            WheelcheckError: The sdist is damaged or has unsafe paths, one of its top-level entries already exists in
                the folder, or the file system cannot store its paths, as with A.txt beside a.txt on Windows.
        """
        return unpack_beside_others(self.path, Path(folder))

    def check(self, *, select: Iterable[str] = (), ignore: Iterable[str] = ()) -> tuple[Finding, ...]:
        """Run the rules that apply to sdists.

        Args:
            select: Names or globs of rules to run instead of the configured ones.
            ignore: Rules to leave out, besides those that the settings ignore.

        Returns:
            The findings, including notes, with the highest severity first.

        Raises:
            WheelcheckError: A rule is unknown, a rule that was selected by name lacks its input, or none can run.
        """
        return self._verdict(select, ignore).findings

    def assert_valid(
        self, *, select: Iterable[str] = (), ignore: Iterable[str] = (), fail_on: Severity | None = None
    ) -> None:
        """Assert that the rules find no error or warning.

        Args:
            select: As for `check`.
            ignore: As for `check`.
            fail_on: The lowest severity that fails, instead of the `fail-on` setting.

        Raises:
            AssertionError: A rule reports a finding of that severity or a higher one.
            WheelcheckError: As for `check`.
        """
        level = values.one_of(*SEVERITIES)(fail_on or self._under_test.settings.fail_on)
        verdict = self._verdict(select, ignore)._replace(fail_on=level)
        self._under_test.unused_exceptions += notes_of_unused(verdict)
        raise_findings(self.filename, verdict.failing)

    def assert_contains(self, *globs: str, count: int | None = None) -> None:
        """Assert that every glob matches a file.

        Args:
            globs: One or more globs.
            count: The number of files that they must match together.

        Raises:
            AssertionError: A glob matches nothing, or the count is wrong.
            WheelcheckError: There is no glob, or a glob could never match.
        """
        raise_problems(self.filename, matchers.contains(self._file, globs, count))

    def assert_excludes(self, *globs: str) -> None:
        """Assert that no glob matches a file, or a folder above one.

        Args:
            globs: One or more globs.

        Raises:
            AssertionError: A glob matches.
            WheelcheckError: There is no glob, or a glob could never match.
        """
        raise_problems(self.filename, matchers.excludes(self._file, globs))

    def assert_only(self, *globs: str) -> None:
        """Assert that every file but PKG-INFO and the egg-info matches a glob, and every glob matches a file.

        Args:
            globs: One or more globs.

        Raises:
            AssertionError: A file matches no glob, or a glob matches no file.
            WheelcheckError: There is no glob, or a glob could never match.
        """
        raise_problems(self.filename, matchers.only(self._file, globs))

    def assert_size(self, limit: int | str) -> None:
        """Assert that the file is no larger than a limit.

        Args:
            limit: Bytes, or text such as "5 MiB".

        Raises:
            AssertionError: The file is larger.
            WheelcheckError: The limit is not a size.
        """
        raise_problems(self.filename, matchers.size(self._file, limit))

    def assert_matches_source(
        self, source: StrPath | None = None, *, ignore_files: Iterable[str] = (), exact: bool = False
    ) -> None:
        """Assert that the sdist has the files that git tracks, except dotfiles, and otherwise only generated files.

        Args:
            source: The project's folder. By default the `source` setting, or the project that is being tested.
            ignore_files: Globs of files to leave out of the comparison.
            exact: Exempt no file but PKG-INFO and the egg-info, and compare contents too.

        Raises:
            AssertionError: A file is on one side only, or differs.
            WheelcheckError: The source is unknown or unreadable, or is not this sdist's.
        """
        ignored = ignores(ignore_files)
        tree = self._under_test.source(None if source is None else Path(source))
        raise_problems(self.filename, matchers.matches_source(self._file, tree, ignored, exact=exact))

    @property
    def _file(self) -> SdistFile:
        return self._under_test.sdist

    def _verdict(self, select: Iterable[str], ignore: Iterable[str]) -> Verdict:
        verdict = sdists.check_alone(self._under_test, strings(select, "select"), strings(ignore, "ignore"))
        self._under_test.skipped.update(verdict.skipped)
        self._under_test.excused.update(verdict.excused)
        return verdict


def sdist_of(under_test: SdistUnderTest) -> Sdist:
    """Return an Sdist that knows its project's settings, its source and its wheels."""
    sdist = Sdist(under_test.sdist.path)
    sdist._under_test = under_test  # noqa: SLF001 - the public constructor takes only a path
    return sdist
