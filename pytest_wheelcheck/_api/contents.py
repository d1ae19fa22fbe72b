"""What a Wheel holds. The matchers are in wheel.py and native.py."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from packaging.requirements import Requirement
from packaging.tags import Tag
from packaging.version import Version
from pkginfo import Distribution

from .._checks.matchers import formats, install
from .._checks.matchers.arguments import require_file
from .._checks.rule import Evidence, Problem
from .._engine.judge import errors_of
from .._engine.request import OptionNames
from .._engine.wheel_under_test import WheelUnderTest
from .._errors import WheelcheckError, hide_expected
from .._report.assertions import raise_findings, raise_problems
from .._settings import Settings
from .._sources.origin import Origin
from .._text import printable
from .._wheel.binaries import Binary
from .._wheel.record import RecordEntry
from .._wheel.unpack import unpack
from .._wheel.wheelfile import WheelFile
from .buildlog import BuildLog
from .files import Files, no_such_file

__tracebackhide__ = hide_expected

StrPath = str | os.PathLike[str]


class WheelContents:
    """The data of a Wheel. Any attribute or method raises WheelcheckError if it needs an unreadable archive."""

    def __init__(self, path: StrPath) -> None:
        """Open a wheel, with no project's settings.

        Args:
            path: The wheel file.

        Raises:
            WheelcheckError: There is no such file.
        """
        file = Path(path).absolute()
        if not file.is_file():
            reason = "is a folder, not a wheel" if file.is_dir() else "does not exist"
            raise WheelcheckError(printable(f"{path} {reason}"))
        self._under_test = WheelUnderTest(file, Origin(), Settings(), OptionNames())

    def __repr__(self) -> str:
        return f"<Wheel {printable(self.filename)}>"

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def path(self) -> Path:
        """The wheel file, as an absolute path."""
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
            WheelcheckError: Neither the file name nor METADATA has a valid one.
        """
        return self._under_test.identity.version

    @property
    def tags(self) -> frozenset[Tag]:
        """The file name's tags, or those in WHEEL if the name does not parse."""
        return self._file.tags

    @property
    def platforms(self) -> frozenset[str]:
        """The platform families of the tags: linux, macos, windows, ios, android, pyodide or pure."""
        return self._file.platforms

    @property
    def size(self) -> int:
        """The size of the wheel file, in bytes."""
        return self.path.stat().st_size

    @cached_property
    def files(self) -> tuple[str, ...]:
        """The archive's paths, sorted, without folders. `in` raises WheelcheckError for a glob or a folder."""
        return Files(self._file)

    @property
    def record(self) -> Mapping[str, RecordEntry]:
        """RECORD's rows as written, by path.

        Raises:
            WheelcheckError: The wheel has no RECORD.
        """
        return MappingProxyType(require_file(self._file, "RECORD").record.entries)

    @property
    def top_level(self) -> frozenset[str]:
        """The top-level packages and modules, as the wheel's files show them. top_level.txt is not consulted."""
        return self._file.layout.top_level

    @property
    def top_level_txt(self) -> frozenset[str] | None:
        """The names that top_level.txt declares; None when there is no such file."""
        return self._file.top_level_txt

    @cached_property
    def metadata(self) -> Distribution:
        """METADATA, read leniently.

        Raises:
            WheelcheckError: The wheel has no METADATA.
        """
        return require_file(self._file, "METADATA").metadata.lenient_view()

    @property
    def requires(self) -> tuple[Requirement, ...]:
        """Every Requires-Dist that parses, including the requirements of extras.

        Raises:
            WheelcheckError: The wheel has no METADATA.
        """
        return require_file(self._file, "METADATA").metadata.requirements

    @property
    def entry_points(self) -> dict[str, dict[str, str]]:
        """The entry points by group and name, as in {"console_scripts": {"demo": "demo.cli:main"}}."""
        groups: dict[str, dict[str, str]] = {}
        for entry in self._file.entry_points:
            groups.setdefault(entry.group, {})[entry.name] = entry.value
        return groups

    @property
    def binaries(self) -> tuple[Binary, ...]:
        """Each member that is native code, known by its first bytes.

        Raises:
            WheelcheckError: A member cannot be read, so the list would be incomplete.
        """
        self._file.require_intact()
        return tuple(binary.public() for binary in self._file.binaries)

    @property
    def has_log(self) -> bool:
        """Whether the wheel has a build log, which `log` gives."""
        return self._under_test.log_path is not None

    @cached_property
    def log(self) -> BuildLog:
        """The log of this wheel's build. If the file has several builds, this is only the part for this wheel.

        Raises:
            WheelcheckError: The wheel has no log, or the log cannot be read.
        """
        return BuildLog(self._under_test.log)

    def glob(self, pattern: str) -> list[str]:
        """Find files by name.

        Args:
            pattern: A glob from the archive's root. It may have {dist_info} and {data}.

        Returns:
            The paths that match, sorted.

        Raises:
            WheelcheckError: The pattern is one that could never match.
        """
        return self._file.glob(pattern)

    def read_bytes(self, path: str) -> bytes:
        """Read one file.

        Args:
            path: Its path in the archive. It may have {dist_info} and {data}.

        Returns:
            Its contents.

        Raises:
            WheelcheckError: There is no such file, or it is damaged or too large.
        """
        archive, name = self._file.archive, self._file.expand(str(path))
        if name not in archive.files:
            raise no_such_file(self.filename, name, archive.files)
        return archive.read(name)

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

    def read_json(self, path: str) -> Any:
        """Read one file as JSON.

        Args:
            path: As for `read_bytes`.

        Returns:
            The value that it holds.

        Raises:
            WheelcheckError: The file cannot be read, or is not JSON.
        """
        try:
            return formats.parse_json(self.read_bytes(path))
        except (ValueError, RecursionError, formats.TooDeep) as error:
            raise WheelcheckError(printable(f"{self.filename}: cannot read {path} as JSON: {error}")) from None

    def unpack(self, folder: StrPath) -> Path:
        """Unpack the wheel, whole or not at all.

        Args:
            folder: The destination. It is created if it is missing, and nothing in it is replaced.

        Returns:
            That folder.

        Raises:
            WheelcheckError: The wheel has unsafe paths or a wrong RECORD, one of its top-level entries already exists
                in the folder, or the file system cannot store its paths, as with A.txt beside a.txt on Windows.
        """
        try:
            raise_findings(self.filename, errors_of(self._file, install.STRUCTURE_RULES))
        except AssertionError as error:
            raise WheelcheckError(f"will not unpack {error}") from None
        unpack(self._file, Path(folder))
        return Path(folder)

    @property
    def _file(self) -> WheelFile:
        return self._under_test.wheel

    @property
    def _evidence(self) -> Evidence:
        return self._under_test.evidence()

    def _assert(self, problems: Iterable[Problem]) -> None:
        raise_problems(self.filename, problems, self._evidence.backend)
