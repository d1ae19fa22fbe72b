"""All that is known of one wheel file, each part worked out on first use. Checks and matchers read this."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.tags import Tag, parse_tag
from packaging.utils import canonicalize_name
from packaging.version import Version

from .. import _globs, _limits
from .._errors import hide_expected
from . import tags
from .archive import Archive, DamagedArchive
from .layout import Layout
from .licences import find_licences
from .metadata import EntryPoints, Headers, Metadata
from .record import Record
from .scan import Scanned, scan

if TYPE_CHECKING:
    from .binaries import NativeFile

__tracebackhide__ = hide_expected


class WheelFile:
    """A wheel on disk. A missing metadata file reads as an empty one; use `has` to tell the two apart."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.filename = path.name
        self.archive = Archive(path)
        self._scanned: dict[str, Scanned] = {}

    @cached_property
    def parsed_name(self) -> tags.WheelName | None:
        """The file name's parts; None when it does not parse."""
        with suppress(ValueError):
            return tags.parse_filename(self.filename)
        return None

    @cached_property
    def name(self) -> str:
        """The normalised project name: the file name's, or failing that METADATA's."""
        if self.parsed_name:
            return self.parsed_name.name
        return canonicalize_name(self.metadata.get("Name") or self.filename.partition("-")[0])

    @cached_property
    def version(self) -> Version | None:
        if self.parsed_name:
            return self.parsed_name.version
        with suppress(ValueError):
            return Version(self.metadata.get("Version") or "")
        return None

    @cached_property
    def tags(self) -> frozenset[Tag]:
        """The file name's tags, or failing that those in WHEEL."""
        return self.parsed_name.tags if self.parsed_name else self.declared_tags

    @cached_property
    def declared_tags(self) -> frozenset[Tag]:
        """The valid tags in the Tag fields of WHEEL."""
        declared: set[Tag] = set()
        for text in self.wheel_file.get_all("Tag"):
            with suppress(ValueError):
                if text.count(".") < 64:  # a.b-c.d-e.f expands to every combination, which grows fast
                    declared |= parse_tag(text)
        return frozenset(declared)

    @cached_property
    def platforms(self) -> frozenset[str]:
        """The families of the wheel's platform tags, such as 'linux' or 'pure'."""
        return tags.families(self.tags)

    @cached_property
    def layout(self) -> Layout:
        project = self.parsed_name.name if self.parsed_name else canonicalize_name(self.filename.partition("-")[0])
        return Layout(self.archive.files, project)

    def in_dist_info(self, name: str) -> str:
        """Return the archive path of a file in the dist-info folder."""
        return f"{self.layout.dist_info or '*.dist-info'}/{name}"

    def has(self, name: str) -> bool:
        """Return whether the dist-info folder has this file."""
        return self.in_dist_info(name) in self.archive.files

    def read_dist_info(self, name: str, limit: int = _limits.METADATA_SIZE) -> bytes:
        return self.archive.read(self.in_dist_info(name), limit) if self.has(name) else b""

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.read_dist_info("METADATA"))

    @cached_property
    def wheel_file(self) -> Headers:
        """The file WHEEL in the dist-info folder."""
        return Headers(self.read_dist_info("WHEEL"))

    @cached_property
    def record(self) -> Record:
        return Record(self.read_dist_info("RECORD", _limits.RECORD_SIZE), self.in_dist_info("RECORD"))

    @cached_property
    def entry_points(self) -> EntryPoints:
        return EntryPoints(self.read_dist_info("entry_points.txt").decode("utf-8", "replace"))

    @cached_property
    def top_level_txt(self) -> frozenset[str] | None:
        if not self.has("top_level.txt"):
            return None
        return frozenset(self.read_dist_info("top_level.txt").decode("utf-8-sig", "replace").split())

    @cached_property
    def generator(self) -> str:
        """The tool that WHEEL's Generator names, normalized and without its version: 'flit', 'bdist-wheel', or ''."""
        match = re.match(r"[A-Za-z_-]+", self.wheel_file.get("Generator") or "")
        return match[0].lower().replace("_", "-").rstrip("-") if match else ""

    @cached_property
    def licences(self) -> dict[str, str]:
        """A map from each licence file's path in the project to its path in the archive."""
        return find_licences(self.archive.files, self.in_dist_info(""), self.metadata.get_all("License-File"))

    @cached_property
    def scanned(self) -> dict[str, Scanned]:
        """The result of inflating and hashing each file, by its path."""
        algorithms = {}
        with suppress(DamagedArchive):  # the scan itself reports a damaged RECORD
            algorithms = {path: recorded.algorithm for path, recorded in self.record.hashes.items()}
        self._scanned = scan(self.archive, algorithms)
        return self._scanned

    @property
    def has_shown_damage(self) -> bool:
        """Whether `scanned` has found a file that cannot be read. Asking this does not start the scan."""
        return any(result.damage for result in self._scanned.values())

    def require_intact(self) -> None:
        """Raise for the first file that cannot be read."""
        for result in self.scanned.values():
            if result.damage:
                raise DamagedArchive(self.filename, result.damage)

    @cached_property
    def binaries(self) -> tuple[NativeFile, ...]:
        return tuple(result.binary for result in self.scanned.values() if result.binary)

    def expand(self, pattern: str) -> str:
        """Return a glob or path with {dist_info} and {data} replaced by the wheel's folders."""
        if not isinstance(pattern, str) or "{" not in pattern or pattern in self.archive.files:
            return pattern
        pattern = pattern.replace("{dist_info}", self.layout.dist_info or "*.dist-info")
        return pattern.replace("{data}", self.layout.data or "*.data")

    def glob(self, pattern: str) -> list[str]:
        return sorted(_globs.select(self.expand(pattern), self.archive.files))
