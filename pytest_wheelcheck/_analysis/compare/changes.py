"""What differs between two wheels, and which of those differences are losses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from ..._text import count, listing
from ..._wheel.layout import parents
from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .manifest import Ignores, Item, manifest_of

# What a bundler puts before an asset's suffixes, as in main.3f2a9c1b.js: a long word with a digit or a capital in it.
_BUNDLER_HASH = r"(?<=[./-])(?=[a-z_]*[\dA-Z])[0-9A-Za-z_]{8,}(?=(\.\w+)+$)"
_SEVERAL_FOLDERS = 3


class Changes(NamedTuple):
    """Files map from masked path to archive path. `renamed` pairs a key of `removed` with one of `added`."""

    removed: dict[str, str]
    added: dict[str, str]
    renamed: dict[str, str]
    removed_items: list[Item]
    added_items: list[Item]

    def lines(self) -> list[str]:
        """Metadata first, then files; '-' marks what only the old wheel has."""
        items = [*((item, "-") for item in self.removed_items), *((item, "+") for item in self.added_items)]
        items.sort(key=lambda pair: (pair[0].kind, pair[0].extra, pair[0].name))
        targets = set(self.renamed.values())
        return [
            *dict.fromkeys(f"{sign} {item}" for item, sign in items),
            *(f"- {name}" for key, name in self.removed.items() if key not in self.renamed),
            *(f"+ {name}" for key, name in self.added.items() if key not in targets),
            *(f"~ {self.removed[old]} -> {self.added[new]}" for old, new in self.renamed.items()),
        ]


def changes(old: WheelFile, new: WheelFile, ignores: Ignores) -> Changes:
    before, after = ignores.apply(manifest_of(old)), ignores.apply(manifest_of(new))
    # A name that has one wheel's version in it by chance is masked on that side alone.
    removed = {
        key: name for key, name in before.files.items() if key not in after.files and name not in new.archive.files
    }
    added = {
        key: name for key, name in after.files.items() if key not in before.files and name not in old.archive.files
    }
    return Changes(
        removed,
        added,
        _renames(old, new, removed, added),
        _only_in(before.items, old, after.items, new),
        _only_in(after.items, new, before.items, old),
    )


def _only_in(items: Iterable[Item], wheel: WheelFile, others: Iterable[Item], other_wheel: WheelFile) -> list[Item]:
    def spellings(item: Item, owner: WheelFile) -> set[str]:
        return {str(item), str(item).replace("{version}", str(owner.version))}

    known = {text for item in others for text in spellings(item, other_wheel)}
    return sorted(item for item in items if known.isdisjoint(spellings(item, wheel)))


def _renames(old: WheelFile, new: WheelFile, removed: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    """Pair files within one top-level name, by the surest likeness first."""
    renamed: dict[str, str] = {}

    def contents(wheel: WheelFile, key: str, name: str) -> Hashable:
        info = wheel.archive.files[name]
        return (info.CRC, info.file_size, posixpath.splitext(key)[1]) if info.file_size else None

    def module(wheel: WheelFile, key: str, name: str) -> Hashable:
        return re.sub(r"(/__init__)?\.(py|\{ext\})$", "", key) if key.endswith((".py", ".{ext}")) else None

    def asset(wheel: WheelFile, key: str, name: str) -> Hashable:
        return None if key.endswith(".py") else re.sub(_BUNDLER_HASH, "", key)

    def base_name(wheel: WheelFile, key: str, name: str) -> Hashable:
        return None if key.endswith(("/__init__.py", "/__init__.pyi", "/py.typed")) else posixpath.basename(key)

    likeness: Callable[[WheelFile, str, str], Hashable]
    for likeness in (module, contents, asset, base_name):
        taken = set(renamed.values())
        free: dict[Hashable, list[str]] = {}
        for key, name in added.items():
            if key not in taken and (mark := likeness(new, key, name)):
                free.setdefault((_root(key), mark), []).append(key)
        for key, name in removed.items():
            if key not in renamed and (matches := free.get((_root(key), likeness(old, key, name)))):
                renamed[key] = matches.pop()
    moved_folders = {posixpath.dirname(source): posixpath.dirname(target) for source, target in renamed.items()}
    for key in removed:
        folder, base = posixpath.split(key)
        if key not in renamed and folder in moved_folders and f"{moved_folders[folder]}/{base}" in added:
            renamed[key] = f"{moved_folders[folder]}/{base}"
    return dict(sorted(renamed.items()))


def has_bundler_hash(path: str) -> bool:
    return bool(re.search(_BUNDLER_HASH, path))


def with_star_for_bundler_hash(path: str) -> str:
    """A name that has nothing but the hash counts only in hexadecimal, so that DejaVuSans.ttf stays as it is."""

    def replacement(match: re.Match[str]) -> str:
        is_a_word = path[match.start() - 1] == "/" and not re.fullmatch(r"[0-9a-f]+", match[0])
        return match[0] if is_a_word else "*"

    return re.sub(_BUNDLER_HASH, replacement, path)


def _root(key: str) -> str:
    return key.partition("/")[0].partition(".")[0]


def lost_files(found: Changes, new: WheelFile, not_missed: Collection[str]) -> list[str]:
    """The old wheel's paths that users would miss. `not_missed` are top-level folders that never belonged there."""

    libraries = {file_roles.unversioned_name(key) for key in manifest_of(new).files if file_roles.is_library(key)}

    def matters(key: str) -> bool:
        if (
            key in found.renamed
            or (file_roles.is_incidental(key) and not file_roles.is_interface(key))
            or "__mypyc" in key
        ):
            return False
        if file_roles.is_library(key):
            # library-not-bundled watches what a binary links to. Nothing else misses a library that ctypes loads.
            is_linked = file_roles.is_grafted(key) or key.endswith((".a", ".lib")) or "{hash}" in key
            return not (is_linked or file_roles.unversioned_name(key) in libraries or _root(key) in not_missed)
        # A compiled module may give way to the pure one that was beside it only when the new wheel is pure.
        replaced = (
            key.endswith(".{ext}") and new.platforms == {"pure"} and key.replace("{ext}", "py") in new.layout.site
        )
        return not replaced and _root(key) not in not_missed

    return [name for key, name in found.removed.items() if matters(key)]


def lost_items(removed: Iterable[Item], kept: Collection[Item]) -> list[Item]:
    """Of the items that changed, those that are gone: a new version bound or script target is no loss."""
    present = {(item.kind, item.name, item.extra) for item in kept}
    extras = {item.name for item in kept if item.kind == "extra"}
    licences = {_licence_stem(item) for item in kept if item.kind == "license"}

    def is_lost(item: Item) -> bool:
        if item.kind == "license":
            return _licence_stem(item) not in licences
        if (
            item.kind == "requires"
            and item.extra
            and (item.extra not in extras or ("requires", item.name, "") in present)
        ):
            return False  # the extra is reported in its place, or everyone gets the requirement now
        return (item.kind, item.name, item.extra) not in present

    return list({(item.kind, item.name, item.extra): item for item in removed if is_lost(item)}.values())


def _licence_stem(item: Item) -> str:
    return re.sub(r"\.(txt|md|rst)$", "", posixpath.basename(item.name).lower()).replace("licence", "license")


def by_folder(paths: Iterable[str], surviving: Collection[str]) -> dict[str, list[str]]:
    """Group paths under their outermost folder that is not among `surviving`, or else under their own folder.

    Several folders of one package with the same kinds of file, such as its locales, were lost for one reason. They
    are one group, under the folder that holds them all.
    """
    groups: dict[str, list[str]] = {}
    for path in sorted(paths):
        gone = [folder for folder in parents(path) if folder not in surviving]
        groups.setdefault(gone[-1] if gone else posixpath.dirname(path), []).append(path)
    alike: dict[tuple[str, frozenset[str]], list[str]] = {}
    for folder, members in groups.items():
        suffixes = frozenset(posixpath.splitext(path)[1] for path in members)
        alike.setdefault((folder.partition("/")[0], suffixes), []).append(folder)
    merged: dict[str, list[str]] = {}
    for folders in alike.values():
        holder = posixpath.commonpath(folders) if len(folders) >= _SEVERAL_FOLDERS else None
        for folder in folders:
            key = folder if holder is None else holder
            merged.setdefault(key, []).extend(groups[folder])
    return {folder: sorted(members) for folder, members in sorted(merged.items())}


def folder_lines(groups: dict[str, list[str]]) -> Iterator[str]:
    for folder, paths in groups.items():
        names = listing(path.removeprefix(f"{folder}/") for path in paths)
        yield paths[0] if len(paths) == 1 else f"{folder or '.'}/ ({count(len(paths), 'file')}): {names}"
