"""Compares the files and patterns that a build configuration lists with the source and the wheel."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._backends import CopiedFile, IncludePattern, ListEntry, PackageFile
from ..._backends.glob_index import GlobIndex
from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .source import SourceTree

# A pattern for compiled files may match nothing because it is for another platform, as '*.dll' is on Linux.
_FOR_COMPILED_FILES = re.compile(r"\.(so|pyd|dll|dylib|exe|lib|a|pdb|wasm)\b")


class LeftOut(NamedTuple):
    """Source files that the wheel lacks.

    `setting` is the entry of the build configuration that lists these files, or that lists other files of their folder.
    """

    paths: list[str]
    setting: ListEntry


def lost_copies(wheel: WheelFile, source: SourceTree) -> Iterator[LeftOut]:
    """Yield the files that a setting copies into the wheel from outside its packages, and that the wheel lacks."""
    installed = {wheel.layout.destination(name) for name in wheel.layout.files}
    lost: dict[ListEntry, list[str]] = {}
    for copy in _copies(wheel, source):
        if (copy.scheme, copy.path) in installed or file_roles.is_incidental(copy.source_path):
            continue
        backend = source.backend
        if backend.copies_excluded_files or not backend.excludes(PackageFile(copy.path, copy.source_path)):
            lost.setdefault(copy.setting, []).append(copy.source_path)
    for setting, source_paths in lost.items():
        if paths := _not_shipped_elsewhere(wheel, source, source_paths):
            yield LeftOut(paths, setting)


def unlisted_siblings(wheel: WheelFile, source: SourceTree) -> Iterator[LeftOut]:
    """Yield the files that seem to have been forgotten in a setting that lists files one by one.

    For example, the setting copies share/a.svg and share/b.svg into the wheel, but not share/c.svg.
    """
    listed: dict[str, dict[str, ListEntry]] = {}
    for copy in _copies(wheel, source):
        if folder := posixpath.dirname(copy.source_path):
            listed.setdefault(folder, {})[copy.source_path] = copy.setting
    unlisted: dict[str, list[str]] = {}
    for path in sorted(source.files):
        folder = posixpath.dirname(path)
        if folder in listed and path not in listed[folder] and not file_roles.is_incidental(path):
            unlisted.setdefault(folder, []).append(path)
    for folder, paths in unlisted.items():
        settings_by_path = listed[folder]
        # If most files of the folder are unlisted, only certain types are meant to ship, such as the manual pages in
        # docs/. Then only the files with the same suffix as a listed file are reported.
        if len(paths) > len(settings_by_path):
            suffixes = {posixpath.splitext(path)[1] for path in settings_by_path}
            paths = [path for path in paths if posixpath.splitext(path)[1] in suffixes]
        if paths := _not_shipped_elsewhere(wheel, source, paths):
            first_setting = next(iter(settings_by_path.values()))
            yield LeftOut(paths, first_setting)


def unmatched_patterns(wheel: WheelFile, source: SourceTree) -> Iterator[IncludePattern]:
    """Yield the patterns that match no file of the source, none that git ignores, and none that the build made."""
    patterns = []
    for pattern in source.backend.include_patterns():
        if not _FOR_COMPILED_FILES.search(pattern.setting.entry):
            patterns.append(pattern)
    if not patterns:
        return
    if unmatched := _matching_none(patterns, _files_to_match(wheel, source)):
        yield from _matching_none(unmatched, _ignored_files_near(unmatched, source))


def _matching_none(patterns: list[IncludePattern], files: list[PackageFile]) -> list[IncludePattern]:
    """Return the patterns that match none of the files."""
    unmatched = dict(enumerate(patterns))
    index = GlobIndex((pattern.glob, position) for position, pattern in unmatched.items())
    for file in files:
        for position in index.candidates(file.path, file.source_path):
            if position in unmatched and unmatched[position].matches(file):
                del unmatched[position]
        if not unmatched:
            break
    return list(unmatched.values())


def _files_to_match(wheel: WheelFile, source: SourceTree) -> list[PackageFile]:
    """Return all files of the wheel and of the source, for matching against include patterns.

    Each needs both an installed path and a source path. If only one of the two is known, the other is guessed from it.
    """
    files = []
    for path in wheel.layout.site:
        files.append(PackageFile(path, source.source_path(wheel, path) or path))
    in_packages = source.files_of(wheel) | source.ignored(wheel)
    for path, source_path in in_packages.items():
        files.append(PackageFile(path, source_path))
    for source_path in sorted(source.files):
        files.append(PackageFile(source_path.removeprefix("src/"), source_path))
    return files


def _copies(wheel: WheelFile, source: SourceTree) -> list[CopiedFile]:
    """Return the files that the build configuration copies into the wheel from outside its packages.

    Files inside the packages are compared by the module `parity`.
    """
    copies = list(source.backend.copied_files())
    if not copies:
        return []
    in_packages = set(source.files_of(wheel).values())
    return [copy for copy in copies if copy.source_path not in in_packages]


def _not_shipped_elsewhere(wheel: WheelFile, source: SourceTree, paths: list[str]) -> list[str]:
    """Return the paths, without those that the wheel has in another folder with the same name and contents."""
    names = {posixpath.basename(path) for path in paths}
    digests: dict[str, set[bytes | None]] = {}
    for member in wheel.archive.files:
        name = posixpath.basename(member)
        if name in names:
            digests.setdefault(name, set()).add(wheel.scanned[member].digest)
    lacking = []
    for path in paths:
        name = posixpath.basename(path)
        if name not in digests or source.digest(path) not in digests[name]:
            lacking.append(path)
    return lacking


def _ignored_files_near(patterns: list[IncludePattern], source: SourceTree) -> list[PackageFile]:
    """Return the files in the checkout that git ignores and that the patterns may match.

    Only a pattern's leading folder is searched, such as demo/static for 'demo/static/*.js'.
    """
    if source.checkout is None:
        return []
    paths = []
    folders = set()
    for pattern in patterns:
        glob = pattern.setting.entry.lstrip("/")
        fixed_part = re.split(r"[*?\[{]", glob)[0]
        if not fixed_part or ".." in fixed_part.split("/"):
            continue
        if fixed_part != glob:
            folders.add(posixpath.dirname(fixed_part))
        elif (source.checkout.folder / glob).exists():
            paths.append(glob)
    paths += source.checkout.ignored_in(sorted(folders - {""}))
    return [PackageFile(path, path) for path in paths]
