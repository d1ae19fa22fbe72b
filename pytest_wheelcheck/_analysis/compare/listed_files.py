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
    files = _files_to_match(wheel, source)
    files_by_glob = _candidates_by_glob({pattern.glob for pattern in patterns if pattern.glob}, files)
    for pattern in patterns:
        candidates = files_by_glob[pattern.glob] if pattern.glob else files
        is_matched = any(pattern.matches(file) for file in candidates)
        if not is_matched and not _matches_an_ignored_file(source, pattern):
            yield pattern


def _candidates_by_glob(globs: set[str], files: list[PackageFile]) -> dict[str, list[PackageFile]]:
    """Return, for each glob, the files whose path in site-packages may match it."""
    index = GlobIndex((glob, glob) for glob in globs)
    candidates: dict[str, list[PackageFile]] = {glob: [] for glob in globs}
    for file in files:
        for glob in index.candidates(file.path):
            candidates[glob].append(file)
    return candidates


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


def _matches_an_ignored_file(source: SourceTree, pattern: IncludePattern) -> bool:
    """Return whether an include pattern matches a file in the checkout that git ignores.

    Only the pattern's leading folder is searched, such as demo/static for 'demo/static/*.js'.
    """
    glob = pattern.setting.entry.lstrip("/")
    fixed_part = re.split(r"[*?\[{]", glob)[0]
    if source.checkout is None or not fixed_part or ".." in fixed_part.split("/"):
        return False
    if fixed_part == glob:
        return (source.checkout.folder / fixed_part).exists() and pattern.matches(PackageFile(fixed_part, fixed_part))
    folder = posixpath.dirname(fixed_part)
    ignored = source.checkout.ignored_in([folder]) if folder else []
    return any(pattern.matches(PackageFile(path, path)) for path in ignored)
