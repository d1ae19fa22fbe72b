"""Compares the wheels of one release with each other."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._text import shortened
from ..._wheel import tags
from ..._wheel.layout import is_extension, is_mypyc_helper
from ..._wheel.litter import litter_of
from ..._wheel.names import split_name
from ..._wheel.platform_words import SYSTEM_WORDS
from ..._wheel.wheelfile import WheelFile
from ..py_typed import is_made_by_delvewheel
from . import file_roles
from .changes import lost_items
from .manifest import Ignores, Item, manifest_of

# Beside the names of the systems, these libraries and suffixes also tie a file to a system.
_SYSTEM_FEATURES = {
    "windows": "dll bat cmd ps1".split(),
    "macos": "metal mps accelerate fsevents framework sh pc pkgconfig".split(),
    "linux": "x11 xcb wayland inotify epoll sh pc pkgconfig".split(),
}
_FOR_PROCESSOR = (
    r"x86|x64|amd64|i[36]86|arm(v?\d\w*|hf|el|eabi)?|aarch64|ppc64\w*|s390x|riscv64|avx\w*|sse\w*|neon|sve|cuda\w*"
    r"|rocm|aesni|shani|clmul|bmi2|simd"
)
# A script's name may end with the version of the Python that built the wheel, as pip3.12 does.
_FOR_PYTHON = r"(?<![\d.])3\.\d+$"
# A compiler's runtime libraries differ with its version and the processor, so they are not compared.
_RUNTIME = r"(?i)(lib)?(gcc_s|stdc\+\+|c\+\+|quadmath|gfortran|atomic|msvcp|vcruntime|concrt|vcomp|winpthread)"
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
_MOST_COLUMNS = 8
_MOST_ROWS = 10


class BuildTarget(NamedTuple):
    """What decides whether two wheels can be expected to have the same native files."""

    family: str
    system: str
    architecture: str
    implementation: str


def target_of(wheel: WheelFile) -> BuildTarget:
    tag = min(wheel.tags, key=str, default=None)
    if tag is None:
        return BuildTarget("", "", "", "")
    platform = tags.parse_platform(tag.platform)
    implementation = "cp" if tag.interpreter.startswith("py") else tag.interpreter.rstrip("0123456789_")
    return BuildTarget(tags.family(tag.platform) or "", platform.system, platform.architecture, implementation)


class Release:
    """The wheels of a release, indexed so that comparing each with the rest takes linear time in total."""

    def __init__(self, wheels: Sequence[WheelFile], ignores: Ignores) -> None:
        self.wheels = tuple(wheels)
        self._manifests = {wheel: ignores.apply(manifest_of(wheel)) for wheel in wheels}
        self._files = {wheel: _comparable_files(manifest.files) for wheel, manifest in self._manifests.items()}
        # For each file, the targets whose wheels have it, each with the file's path in that wheel.
        self._holders: dict[str, dict[BuildTarget, str]] = {}
        # A file that every wheel has cannot be lacking, so there is no need to read it below.
        everywhere = set.intersection(*map(set, self._files.values())) if wheels else set()
        for wheel, files in self._files.items():
            target = target_of(wheel)
            for key, name in files.items():
                if key in everywhere or not is_made_by_delvewheel(wheel, name):
                    self._holders.setdefault(key, {}).setdefault(target, name)
        self._items = sorted({item for manifest in self._manifests.values() for item in manifest.items})

    def lacking_files(self, wheel: WheelFile) -> dict[str, str]:
        """Map the masked path of each file that the wheel lacks to its archive path in a sibling."""
        return self._lacking(wheel, _is_expected)

    def lacking_by_a_guess(self, wheel: WheelFile) -> dict[str, str]:
        """Like `lacking_files`, for files that are excused only by a word in a longer name, such as `win_rate.py`."""
        certain = self.lacking_files(wheel)
        guessed = self._lacking(wheel, lambda name, holder, target: _only_hints_at_a_system(name))
        return {key: name for key, name in guessed.items() if key not in certain}

    def _lacking(self, wheel: WheelFile, is_wanted: Callable[[str, BuildTarget, BuildTarget], bool]) -> dict[str, str]:
        target, own = target_of(wheel), self._files[wheel]
        found: dict[str, str] = {}
        for key in sorted(self._holders.keys() - own.keys()):
            # Prefer the path in a sibling of the same family, so that a Windows wheel is told of a .pyd and not a .so.
            holders = sorted(self._holders[key].items(), key=lambda pair: pair[0].family != target.family)
            for holder, name in holders:
                if is_wanted(name, holder, target) and not _is_compiled(key, own):
                    found.setdefault(key, name)
        return found

    def lacking_items(self, wheel: WheelFile) -> list[Item]:
        """Return the metadata that a sibling has and the wheel lacks."""
        own = self._manifests[wheel].items
        has_a_licence = any(item.kind == "license" for item in own)
        expected = []
        for item in self._items:
            if item.kind == "script" and re.search(_FOR_PYTHON, item.name):
                continue
            # Bundled libraries bring their own licences, so licences count only for a wheel that has none.
            if item.kind == "license" and has_a_licence:
                continue
            expected.append(item)
        return lost_items(expected, own)

    def matrix(self, wheel: WheelFile, files: dict[str, str], items: Sequence[Item]) -> list[str]:
        """Return a table of which wheels have these files and items. Among many wheels, duplicates are left out."""
        if not (files or items):
            return []

        def column(one: WheelFile) -> tuple[bool, ...]:
            present = {item.identity for item in self._manifests[one].items}
            has_items = [item.identity in present for item in items]
            has_files = [key in self._files[one] for key in files]
            return (*has_items, *has_files)

        columns = {one: column(one) for one in (wheel, *self.wheels)}
        # Sorting by the cells gives wheels with the same fault the same table, which the report then shows once.
        shown = sorted(columns, key=columns.__getitem__)
        if len(shown) > _MOST_COLUMNS:
            first_of_each: dict[tuple[bool, ...], WheelFile] = {}
            for one, cells in columns.items():
                first_of_each.setdefault(cells, one)
            shown = list(first_of_each.values())[:_MOST_COLUMNS]
        rows = [*map(str, items), *files.values()]
        heads = [_label(one) for one in shown]
        width = max(map(len, rows[: _MOST_ROWS + 1]))
        lines = []
        for index, row in enumerate(rows):
            answers = ("yes" if columns[one][index] else "no" for one in shown)
            padded = (answer.ljust(len(head)) for answer, head in zip(answers, heads, strict=True))
            lines.append("  ".join([row.ljust(width), *padded]).rstrip())
        return ["  ".join([" " * width, *heads]), *shortened(lines, _MOST_ROWS)]


def _label(wheel: WheelFile) -> str:
    python, _, rest = tags.tag_text(wheel.filename).partition("-")
    platform = rest.partition("-")[2]
    return f"{python}-{platform.rpartition('.')[2]}"


def _comparable_files(files: dict[str, str]) -> dict[str, str]:
    """Return the files that are compared, keyed so that each system's spelling of a library or a program matches."""
    found = {}
    for key, name in files.items():
        is_for_compiling = key.endswith(".h") or file_roles.is_interface(key)
        if litter_of(key) or is_mypyc_helper(key) or (file_roles.is_incidental(key) and not is_for_compiling):
            continue
        if file_roles.is_library(name):
            folder, base = posixpath.split(key)
            if not re.match(_RUNTIME, base):
                found[f"{folder}/{file_roles.unversioned_name(key)}{{library}}"] = name
        else:
            found[key.removesuffix(".exe")] = name
    return found


def _is_compiled(key: str, own: dict[str, str]) -> bool:
    """Whether the wheel has an extension module in place of this source."""
    return key.endswith(".py") and f"{key[:-2]}{{ext}}" in own


def _is_expected(name: str, holder: BuildTarget, target: BuildTarget) -> bool:
    """Whether a file of a wheel for `holder` should also be in a wheel for `target`."""
    if file_roles.is_library(name):
        is_alike = (holder.system, holder.implementation) == (target.system, target.implementation)
        return is_alike and _name_suits_target(name, holder, target)
    if name.endswith(_HEADER_SUFFIXES) and holder.system != target.system and holder.family != "pure":
        return False  # Headers come with the bundled libraries, which differ between systems.
    if is_extension(name) or name.endswith(".exe"):
        if "pure" in (holder.family, target.family) or holder.implementation != target.implementation:
            return False
        name = posixpath.join(posixpath.dirname(name), posixpath.basename(name).partition(".")[0])
    return holder.family == "pure" or _name_suits_target(name, holder, target)


def names_a_system(path: str) -> bool:
    """Whether a word in the path ties the file to some operating systems."""
    return any(map(_systems_of, _words(path)))


def _only_hints_at_a_system(path: str) -> bool:
    """Return whether only a part of a name suggests a system, as in `win_rate.py` but not `win/a.py` or `a.bat`."""
    if is_extension(path) or file_roles.is_library(path) or path.endswith((".exe", *_HEADER_SUFFIXES)):
        return False
    whole_names = (part.strip("_").lower() for part in re.split(r"[/.]", path)[1:])
    return names_a_system(path) and not any(map(_systems_of, whole_names))


def _systems_of(word: str) -> set[str]:
    return {system for system, features in _SYSTEM_FEATURES.items() if word in features or word in SYSTEM_WORDS[system]}


def _words(path: str) -> list[str]:
    """Return the words of a path, without its top folder, which only repeats the project's name."""
    return split_name(path.partition("/")[2] or path)


def _name_suits_target(name: str, holder: BuildTarget, target: BuildTarget) -> bool:
    """Return whether no word in a file's path ties it to a system or a processor other than the target's."""
    words = _words(name)
    for systems in map(_systems_of, words):
        # A word such as `win` cannot mean Windows if a wheel for another system has the file.
        is_disproved = holder.family not in systems and _only_hints_at_a_system(name)
        if systems and target.family not in systems and not is_disproved:
            return holder.family == target.family
    same = (holder.system, holder.architecture) == (target.system, target.architecture)
    return same or not any(re.fullmatch(_FOR_PROCESSOR, word) for word in words)
