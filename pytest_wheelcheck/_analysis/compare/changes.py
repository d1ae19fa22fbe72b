"""Finds what differs between two wheels, and which of the differences are losses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple
from zipfile import ZipInfo

from ..._text import count, listing
from ..._wheel.layout import is_mypyc_helper, parents
from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .manifest import Ignores, Item, Manifest, manifest_of

# A bundler's hash, as in main.3f2a9c1b.js, is a long word with a digit or a capital just before the suffixes.
_BUNDLER_HASH = r"(?<=[./-])(?=[a-z_]*[\dA-Z])[0-9A-Za-z_]{8,}(?=(\.\w+)+$)"
_FEWEST_FOLDERS_TO_MERGE = 3


class Changes(NamedTuple):
    """The differences between two wheels.

    `removed` and `added` map masked paths (see `Manifest`) to archive paths. `renamed` maps a key of `removed` to a key
    of `added`.
    """

    removed: dict[str, str]
    added: dict[str, str]
    renamed: dict[str, str]
    removed_items: list[Item]
    added_items: list[Item]

    def lines(self) -> list[str]:
        """Return a diff, with the metadata first. '-' marks what was removed, '+' added, and '~' renamed."""
        signed_items = [(item, "-") for item in self.removed_items]
        signed_items += [(item, "+") for item in self.added_items]
        signed_items.sort(key=lambda pair: (pair[0].kind, pair[0].extra, pair[0].name))
        # A requirement of several extras is an item for each extra, and all those items have the same line.
        lines = list(dict.fromkeys(f"{sign} {item}" for item, sign in signed_items))

        for key, name in self.removed.items():
            if key not in self.renamed:
                lines.append(f"- {name}")
        new_keys = set(self.renamed.values())
        for key, name in self.added.items():
            if key not in new_keys:
                lines.append(f"+ {name}")
        for old_key, new_key in self.renamed.items():
            lines.append(f"~ {self.removed[old_key]} -> {self.added[new_key]}")
        return lines


def changes(old: WheelFile, new: WheelFile, ignores: Ignores) -> Changes:
    """Return the files and the metadata that were removed, added or renamed between two wheels."""
    before, after = ignores.apply(manifest_of(old)), ignores.apply(manifest_of(new))
    removed = _files_only_in(before, after, new)
    added = _files_only_in(after, before, old)
    return Changes(
        removed,
        added,
        _renames(old, new, removed, added),
        _items_only_in(before.items, old, after.items, new),
        _items_only_in(after.items, new, before.items, old),
    )


def _files_only_in(manifest: Manifest, other: Manifest, other_wheel: WheelFile) -> dict[str, str]:
    files = {}
    for key, name in manifest.files.items():
        # The key has a placeholder for the wheel's version. A name such as schema-1.2.0.json is therefore masked in
        # release 1.2.0 but not in 1.3.0, and its keys differ. Comparing the archive paths too shows that it is one
        # file.
        if key not in other.files and name not in other_wheel.archive.files:
            files[key] = name
    return files


def _items_only_in(
    items: Iterable[Item], wheel: WheelFile, others: Iterable[Item], other_wheel: WheelFile
) -> list[Item]:
    """Return the metadata items of `wheel` that `other_wheel` lacks.

    Each item is compared both with its {version} placeholder and with the wheel's version filled in, since a bound may
    equal one wheel's version by chance.
    """

    def spellings(item: Item, owner: WheelFile) -> set[str]:
        return {str(item), str(item).replace("{version}", str(owner.version))}

    known: set[str] = set()
    for item in others:
        known |= spellings(item, other_wheel)
    return sorted(item for item in items if known.isdisjoint(spellings(item, wheel)))


def _renames(old: WheelFile, new: WheelFile, removed: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    """Pair each removed file with an added file under the same top-level name that is probably its new name."""
    renamed: dict[str, str] = {}
    # Files are paired if a function gives both the same fingerprint. The most reliable function comes first.
    for fingerprint_of in (_module_fingerprint, _contents_fingerprint, _asset_fingerprint, _name_fingerprint):
        taken = set(renamed.values())
        candidates: dict[Hashable, list[str]] = {}
        for key, name in added.items():
            if key in taken:
                continue
            if fingerprint := fingerprint_of(key, new.archive.files[name]):
                candidates.setdefault((_top_level_name(key), fingerprint), []).append(key)
        for key, name in removed.items():
            if key in renamed:
                continue
            fingerprint = fingerprint_of(key, old.archive.files[name])
            if matches := candidates.get((_top_level_name(key), fingerprint)):
                renamed[key] = matches.pop()

    # A file that is still unpaired, such as an empty __init__.py, is assumed to have moved to the same folder as the
    # renamed files beside it.
    moved_folders = {}
    for old_key, new_key in renamed.items():
        moved_folders[posixpath.dirname(old_key)] = posixpath.dirname(new_key)
    for key in removed:
        folder, base = posixpath.split(key)
        if key in renamed or folder not in moved_folders:
            continue
        new_key = f"{moved_folders[folder]}/{base}"
        if new_key in added:
            renamed[key] = new_key
    return dict(sorted(renamed.items()))


def _module_fingerprint(key: str, member: ZipInfo) -> Hashable:
    """Return a key that a.py, a/__init__.py and the extension module a share, or None for a file that is no module."""
    if not key.endswith((".py", ".{ext}")):
        return None
    return re.sub(r"(/__init__)?\.(py|\{ext\})$", "", key)


def _contents_fingerprint(key: str, member: ZipInfo) -> Hashable:
    """Return a key that files with the same contents and suffix share, or None for an empty file."""
    if not member.file_size:
        return None
    return member.CRC, member.file_size, posixpath.splitext(key)[1]


def _asset_fingerprint(key: str, member: ZipInfo) -> Hashable:
    """Return the path without a bundler's hash, so that main.3f2a9c1b.js and main.77c0d2e4.js get the same key."""
    if key.endswith(".py"):
        return None
    return re.sub(_BUNDLER_HASH, "", key)


def _name_fingerprint(key: str, member: ZipInfo) -> Hashable:
    """Return the file's name as its key, or None for a name that many folders have, such as __init__.py."""
    if key.endswith(("/__init__.py", "/__init__.pyi", "/py.typed")):
        return None
    return posixpath.basename(key)


def has_bundler_hash(path: str) -> bool:
    return bool(re.search(_BUNDLER_HASH, path))


def with_star_for_bundler_hash(path: str) -> str:
    """Replace a bundler's hash with '*'.

    If the hash is the whole stem, it must be hexadecimal, so that DejaVuSans.ttf stays as it is.
    """

    def replacement(match: re.Match[str]) -> str:
        is_a_word = path[match.start() - 1] == "/" and not re.fullmatch(r"[0-9a-f]+", match[0])
        return match[0] if is_a_word else "*"

    return re.sub(_BUNDLER_HASH, replacement, path)


def _top_level_name(key: str) -> str:
    """Return 'kite' for both 'kite/core.py' and 'kite.py'."""
    return key.partition("/")[0].partition(".")[0]


def lost_files(differences: Changes, new: WheelFile, not_missed: Collection[str]) -> list[str]:
    """Return the removed paths that users would miss.

    `not_missed` are the top-level folders that the old wheel shipped by mistake, such as tests. Their files are
    skipped.
    """
    libraries = set()
    for key in manifest_of(new).files:
        if file_roles.is_library(key):
            libraries.add(file_roles.unversioned_name(key))

    def is_missed(key: str) -> bool:
        if key in differences.renamed or is_mypyc_helper(key) or _top_level_name(key) in not_missed:
            return False
        if file_roles.is_incidental(key) and not file_roles.is_interface(key):
            return False
        if file_roles.is_library(key):
            # If a binary links the removed library, the rule library-not-bundled reports it. That rule cannot see a
            # library that is opened with ctypes, so such a library is reported here.
            is_linked = file_roles.is_grafted(key) or key.endswith((".a", ".lib")) or "{hash}" in key
            return not is_linked and file_roles.unversioned_name(key) not in libraries
        if key.endswith(".{ext}") and new.platforms == {"pure"}:
            # A pure wheel may have the Python fallback in place of the extension module.
            return key.replace("{ext}", "py") not in new.layout.site
        return True

    return [name for key, name in differences.removed.items() if is_missed(key)]


def lost_items(removed: Iterable[Item], remaining: Collection[Item]) -> list[Item]:
    """Return the removed items that nothing replaces. A new version bound or script target is a change, not a loss."""
    present = set()
    extras = set()
    licences = set()
    for item in remaining:
        present.add(item.identity)
        if item.kind == "extra":
            extras.add(item.name)
        elif item.kind == "license":
            licences.add(_licence_stem(item))

    def is_lost(item: Item) -> bool:
        if item.kind == "license":
            return _licence_stem(item) not in licences
        if item.kind == "requires" and item.extra:
            if item.extra not in extras:
                return False  # The extra itself was removed, and that is reported in place of its requirements.
            if ("requires", item.name, "") in present:
                return False  # The requirement moved from the extra to the main dependencies.
        return item.identity not in present

    lost = {item.identity: item for item in removed if is_lost(item)}
    return list(lost.values())


def _licence_stem(item: Item) -> str:
    """Return 'license' for both 'LICENSE' and 'docs/Licence.txt'."""
    name = posixpath.basename(item.name).lower()
    return re.sub(r"\.(txt|md|rst)$", "", name).replace("licence", "license")


def by_folder(paths: Iterable[str], surviving: Collection[str]) -> dict[str, list[str]]:
    """Group lost paths by folder, for a short report. `surviving` are the folders that still exist.

    A path is grouped under its outermost folder that is gone, or under its own folder if that still exists.

    Several folders of one package with the same kinds of file, such as its locales, were probably lost for one reason.
    They form one group, under their common parent.
    """
    groups: dict[str, list[str]] = {}
    for path in sorted(paths):
        removed_folders = [folder for folder in parents(path) if folder not in surviving]
        folder = removed_folders[-1] if removed_folders else posixpath.dirname(path)
        groups.setdefault(folder, []).append(path)

    similar_folders: dict[tuple[str, frozenset[str]], list[str]] = {}
    for folder, members in groups.items():
        suffixes = frozenset(posixpath.splitext(path)[1] for path in members)
        top_folder = folder.partition("/")[0]
        similar_folders.setdefault((top_folder, suffixes), []).append(folder)

    merged: dict[str, list[str]] = {}
    for folders in similar_folders.values():
        common_parent = posixpath.commonpath(folders) if len(folders) >= _FEWEST_FOLDERS_TO_MERGE else None
        for folder in folders:
            key = folder if common_parent is None else common_parent
            merged.setdefault(key, []).extend(groups[folder])
    return {folder: sorted(members) for folder, members in sorted(merged.items())}


def folder_lines(groups: dict[str, list[str]]) -> Iterator[str]:
    """Yield a line for each group of `by_folder`, such as 'kite/data/ (2 files): a.json, b.json'."""
    for folder, paths in groups.items():
        if len(paths) == 1:
            yield paths[0]
        else:
            names = listing(path.removeprefix(f"{folder}/") for path in paths)
            yield f"{folder or '.'}/ ({count(len(paths), 'file')}): {names}"
