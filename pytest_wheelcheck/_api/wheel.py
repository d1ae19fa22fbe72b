"""The public Wheel: data as attributes, checks as assert_* methods. The work is done elsewhere."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from .._errors import WheelcheckError, hide_expected
from .._settings import Settings
from .._sources.origin import Origin
from .._text import printable
from .._wheel.archive import DamagedArchive
from .._wheel.wheelfile import WheelFile
from .files import Files

if TYPE_CHECKING:
    from packaging.requirements import Requirement
    from packaging.tags import Tag
    from packaging.version import Version
    from pkginfo import Distribution

    from .._api.buildlog import BuildLog
    from .._finding import Finding, Severity
    from .._wheel.binaries import Binary
    from .._wheel.record import RecordEntry

__tracebackhide__ = hide_expected

StrPath = str | os.PathLike[str]


class Wheel:
    """A wheel file. Nothing is validated on load, so a broken wheel opens, and nothing in it is run by reading."""

    def __init__(self, path: StrPath) -> None:
        file = Path(path).absolute()
        if not file.is_file():
            what = "is a folder, not a wheel" if file.is_dir() else "does not exist"
            raise WheelcheckError(printable(f"{path} {what}"))
        self._facts = WheelFile(file)
        self._origin = Origin()
        self._project_settings = Settings()

    def __repr__(self) -> str:
        return f"<Wheel {printable(self.filename)}>"

    @property
    def path(self) -> Path:
        return self._facts.path

    @property
    def filename(self) -> str:
        return self._facts.filename

    @property
    def name(self) -> str:
        """The project's name, normalised."""
        return self._facts.name

    @property
    def version(self) -> Version:
        if self._facts.version is None:
            raise WheelcheckError(printable(f"{self.filename}: neither its name nor METADATA has a valid version"))
        return self._facts.version

    @property
    def tags(self) -> frozenset[Tag]:
        return self._facts.tags

    @property
    def platforms(self) -> frozenset[str]:
        """The families that the tags reach: linux, macos, windows, ios, android, pyodide or pure."""
        return self._facts.platforms

    @property
    def size(self) -> int:
        """Of the wheel file, in bytes."""
        return self.path.stat().st_size

    @cached_property
    def files(self) -> tuple[str, ...]:
        """The archive's paths, sorted, without folders."""
        return Files(self._facts)

    @property
    def record(self) -> Mapping[str, RecordEntry]:
        """RECORD's rows as written: path to `hash` and `size`."""
        return MappingProxyType(self._having("RECORD").record.entries)

    @property
    def top_level(self) -> frozenset[str]:
        """The importable names, from the files."""
        return self._facts.layout.top_level

    @property
    def top_level_txt(self) -> frozenset[str] | None:
        """The names that top_level.txt declares; None when there is no such file."""
        return self._facts.top_level_txt

    @cached_property
    def metadata(self) -> Distribution:
        """METADATA, read leniently."""
        return self._having("METADATA").metadata.lenient_view()

    @property
    def requires(self) -> tuple[Requirement, ...]:
        """Every Requires-Dist that parses, those of extras too."""
        return self._having("METADATA").metadata.requirements

    @property
    def entry_points(self) -> dict[str, dict[str, str]]:
        """Group to name to target."""
        groups: dict[str, dict[str, str]] = {}
        for entry in self._facts.entry_points:
            groups.setdefault(entry.group, {})[entry.name] = entry.value
        return groups

    @property
    def binaries(self) -> tuple[Binary, ...]:
        """Each member that is native code, known by its magic."""
        self._facts.require_intact()
        return self._facts.binaries

    @property
    def has_log(self) -> bool:
        return self._log_path is not None

    @cached_property
    def log(self) -> BuildLog:
        """The log of this wheel's build; of a log with several builds, its own part."""
        from .._api.buildlog import BuildLog

        if self._log_path is None:
            raise WheelcheckError(
                f"{printable(self.filename)} has no build log. Let wheelcheck build the wheel, give the log with "
                "--wheelcheck-log=PATH or WHEELCHECK_LOG, or save it beside the wheel with '.log' added to its name."
            )
        own = self._project_settings.log
        log = BuildLog.from_path(
            self._log_path, warning_patterns=own.warning_patterns, error_patterns=own.error_patterns
        )
        return BuildLog(log._reading.part_for(self.filename))

    def glob(self, pattern: str) -> list[str]:
        """The paths that match, sorted."""
        return self._facts.glob(pattern)

    def read_bytes(self, path: str) -> bytes:
        from .._checks.matchers import contents

        return self._facts.archive.read(contents.existing(self, path))

    def read_text(self, path: str, encoding: str = "utf-8") -> str:
        from .._checks.matchers import data

        return data.read_text(self, path, encoding)

    def read_json(self, path: str) -> Any:
        from .._checks.matchers import data

        return data.read_json(self, path)

    def unpack(self, folder: StrPath) -> Path:
        """Unpack into `folder`, replacing nothing, and return it."""
        from .._checks.matchers import install

        return install.unpack(self, Path(folder))

    def check(self, *, select: Iterable[str] = (), ignore: Iterable[str] = ()) -> tuple[Finding, ...]:
        """What the rules find, notes included, the gravest first."""
        from .._engine import rules

        return rules.verdict(self, select, ignore).findings

    def assert_contains(self, *globs: str, count: int | None = None) -> None:
        """Every glob matches; `count` is the number of files that they match together."""
        from .._checks.matchers import contents

        contents.assert_contains(self, globs, count)

    def assert_excludes(self, *globs: str) -> None:
        """No glob matches."""
        from .._checks.matchers import contents

        contents.assert_excludes(self, globs)

    def assert_record_valid(self) -> None:
        """RECORD and the archive agree both ways, with hashes and sizes."""
        from .._engine import rules

        rules.assert_record_valid(self)

    def assert_top_level(self, *names: str) -> None:
        """Exactly these names are importable, and top_level.txt, if present, agrees."""
        from .._checks.matchers import packages

        packages.assert_top_level(self, names)

    def assert_typed(self, *packages: str) -> None:
        """Each package, by default every one, is marked as typed in the way of PEP 561."""
        from .._checks.matchers import packages as matchers

        matchers.assert_typed(self, packages)

    def assert_data(
        self, *globs: str, count: int | None = None, parse: str | Callable[[bytes], object] | None = None
    ) -> None:
        """The files are present, not empty, no Git LFS pointers, and parse: by their suffix, or as `parse` says."""
        from .._checks.matchers import data

        data.assert_data(self, globs, count, parse)

    def assert_requires(self, *requirements: str, extra: str | None = None) -> None:
        """These are declared, for every install or for `extra`. A bare name accepts any version."""
        from .._checks.matchers import metadata

        metadata.assert_requires(self, requirements, extra)

    def assert_scripts(self, *names: str) -> None:
        """These scripts exist and point at shipped code."""
        from .._checks.matchers import metadata

        metadata.assert_scripts(self, names)

    def assert_licenses(self, *names: str) -> None:
        """These licence files ship, in the older place or in that of PEP 639."""
        from .._checks.matchers import metadata

        metadata.assert_licenses(self, names)

    def assert_size(self, limit: int | str) -> None:
        """The wheel file is at most `limit`: bytes, or text such as "5 MiB"."""
        from .._checks.matchers import contents

        contents.assert_size(self, limit)

    def assert_installs(self) -> None:
        """The wheel installs into a scratch scheme for each of its own platforms."""
        from .._checks.matchers import install

        install.assert_installs(self)

    def assert_imports(self, *modules: str) -> None:
        """The modules import in a fresh environment with only the declared dependencies. Runs the wheel's code."""
        from .._checks.matchers import imports

        imports.assert_imports(self, modules)

    def assert_extension(self, *modules: str) -> None:
        """Each module has a binary that the wheel's tags can load."""
        from .._checks.matchers import extension

        extension.assert_extension(self, modules)

    def assert_matches_source(self, source: StrPath | None = None, *, ignore_files: Iterable[str] = ()) -> None:
        """The shipped packages equal those of a checkout's tracked files or of an sdist, both ways."""
        from .._checks.matchers import comparisons

        comparisons.assert_matches_source(self, source, ignore_files)

    def assert_same_as(
        self, other: Wheel, *, ignore_files: Iterable[str] = (), ignore_metadata: Iterable[str] = ()
    ) -> None:
        """The other wheel has the same files, requirements, extras, scripts and licences."""
        from .._checks.matchers import comparisons

        comparisons.assert_same_as(self, other, ignore_files, ignore_metadata)

    def assert_no_regressions(
        self, previous: Wheel | None = None, *, ignore_files: Iterable[str] = (), ignore_metadata: Iterable[str] = ()
    ) -> None:
        """Nothing was lost since `previous`, by default the newest published release below this version."""
        from .._checks.matchers import comparisons

        comparisons.assert_no_regressions(self, previous, ignore_files, ignore_metadata)

    def assert_matches_snapshot(
        self, path: StrPath | None = None, *, ignore_files: Iterable[str] = (), ignore_metadata: Iterable[str] = ()
    ) -> None:
        """The wheel equals its committed manifest, which `pytest --wheelcheck-update` writes."""
        from .._checks.matchers import comparisons

        comparisons.assert_matches_snapshot(self, path, ignore_files, ignore_metadata)

    def assert_valid(
        self, *, select: Iterable[str] = (), ignore: Iterable[str] = (), fail_on: Severity | None = None
    ) -> None:
        """The rules find no error or warning."""
        from .._engine import rules

        rules.assert_valid(self, select, ignore, fail_on)

    @cached_property
    def _settings(self) -> Settings:
        """The project's settings, with the overrides for this wheel's tags."""
        try:
            return self._project_settings.for_tags(self.tags)
        except DamagedArchive:
            return self._project_settings

    @property
    def _log_path(self) -> Path | None:
        beside = self.path.with_name(f"{self.filename}.log")
        return self._origin.log or (beside if os.path.isfile(beside) else None)  # noqa: PTH113 - never raises

    def _having(self, name: str) -> WheelFile:
        if not self._facts.has(name):
            raise WheelcheckError(printable(f"{self.filename} has no {self._facts.in_dist_info(name)}"))
        return self._facts


def open_wheel(path: Path, origin: Origin, settings: Settings) -> Wheel:
    """A wheel that knows where it came from and which project's settings apply to it."""
    wheel = Wheel(path)
    wheel._origin = origin
    wheel._project_settings = settings
    return wheel
