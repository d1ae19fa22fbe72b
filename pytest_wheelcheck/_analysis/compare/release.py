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
from .manifest import Ignores, Item, Manifest, manifest_of

# Beside the names of the systems, these libraries and suffixes also tie a file to a system.
_SYSTEM_FEATURES = {
    "windows": "dll bat cmd ps1".split(),
    "macos": "metal mps accelerate fsevents framework sh pc pkgconfig".split(),
    "linux": "x11 xcb wayland inotify epoll sh pc pkgconfig".split(),
}
_PROCESSOR_WORD = (
    r"x86|x64|amd64|i[36]86|arm(v?\d\w*|hf|el|eabi)?|aarch64|ppc64\w*|s390x|riscv64|avx\w*|sse\w*|neon|sve|cuda\w*"
    r"|rocm|aesni|shani|clmul|bmi2|simd"
)
# A script's name may end with the version of the Python that built the wheel, as pip3.12 does.
_PYTHON_VERSION_AT_END = r"(?<![\d.])3\.\d+$"
# A compiler's runtime libraries differ with its version and the processor, so they are not compared.
_COMPILER_RUNTIME = r"(?i)(lib)?(gcc_s|stdc\+\+|c\+\+|quadmath|gfortran|atomic|msvcp|vcruntime|concrt|vcomp|winpthread)"
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
_MOST_COLUMNS = 8
_MOST_ROWS = 10


class BuildTarget(NamedTuple):
    """The parts of a wheel's tag that decide whether two wheels should have the same native files."""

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
        self._manifests: dict[WheelFile, Manifest] = {}
        self._files: dict[WheelFile, dict[str, str]] = {}
        items: set[Item] = set()
        for wheel in wheels:
            manifest = ignores.apply(manifest_of(wheel))
            self._manifests[wheel] = manifest
            self._files[wheel] = _comparable_files(manifest.files)
            items.update(manifest.items)
        self._items = sorted(items)

        # An __init__.py that delvewheel added is not expected in other wheels, but recognising one means reading it.
        # That is skipped for the files that every wheel has, since they cannot be missing anywhere.
        key_sets = [set(files) for files in self._files.values()]
        in_every_wheel = set.intersection(*key_sets) if key_sets else set()
        # This maps each file's key to the platforms whose wheels have the file, and each of those to its archive path.
        self._paths_by_target: dict[str, dict[BuildTarget, str]] = {}
        for wheel, files in self._files.items():
            target = target_of(wheel)
            for key, name in files.items():
                if key in in_every_wheel or not is_made_by_delvewheel(wheel, name):
                    self._paths_by_target.setdefault(key, {}).setdefault(target, name)

    def lacking_files(self, wheel: WheelFile) -> dict[str, str]:
        """Return the files that this wheel lacks, although another wheel of the release has them.

        Each key is a path with placeholders (see `Manifest`), and each value is the archive path in the other wheel.
        """
        return self._lacking(wheel, _is_expected)

    def lacking_by_a_guess(self, wheel: WheelFile) -> dict[str, str]:
        """Return the missing files that `lacking_files` leaves out because their name may refer to another system.

        For example, `win_rate.py` may or may not be only for Windows. The result has the same form as that of
        `lacking_files`.
        """
        certain = self.lacking_files(wheel)
        guessed = self._lacking(wheel, lambda name, other, target: _only_hints_at_a_system(name))
        return {key: name for key, name in guessed.items() if key not in certain}

    def _lacking(self, wheel: WheelFile, is_wanted: Callable[[str, BuildTarget, BuildTarget], bool]) -> dict[str, str]:
        """Return the files that only other wheels have, if `is_wanted(path, their target, our target)` is true."""
        target, own_files = target_of(wheel), self._files[wheel]
        lacking: dict[str, str] = {}
        for key in sorted(self._paths_by_target.keys() - own_files.keys()):
            # Wheels for the same operating system come first, so that a Windows wheel is said to lack a .pyd and not a
            # .so.
            paths_by_target = sorted(
                self._paths_by_target[key].items(), key=lambda pair: pair[0].family != target.family
            )
            for other, name in paths_by_target:
                if is_wanted(name, other, target) and not _is_compiled(key, own_files):
                    lacking.setdefault(key, name)
        return lacking

    def lacking_items(self, wheel: WheelFile) -> list[Item]:
        """Return the requirements, scripts and other metadata that only other wheels of the release have."""
        own_items = self._manifests[wheel].items
        has_a_licence = any(item.kind == "license" for item in own_items)
        expected = []
        for item in self._items:
            if item.kind == "script" and re.search(_PYTHON_VERSION_AT_END, item.name):
                continue
            # Licence files differ between platforms, since each bundles other libraries. A missing licence file is
            # therefore reported only if the wheel has none at all.
            if item.kind == "license" and has_a_licence:
                continue
            expected.append(item)
        return lost_items(expected, own_items)

    def matrix(self, wheel: WheelFile, files: dict[str, str], items: Sequence[Item]) -> list[str]:
        """Return the lines of a table that shows which wheels have these files and items."""
        if not (files or items):
            return []
        columns = {sibling: self._column(sibling, files, items) for sibling in (wheel, *self.wheels)}
        shown = _wheels_to_show(columns)
        headings = [_label(sibling) for sibling in shown]
        row_names = [str(item) for item in items] + list(files.values())
        width = max(len(name) for name in row_names[: _MOST_ROWS + 1])
        lines = []
        for index, row_name in enumerate(row_names):
            cells = [row_name.ljust(width)]
            for sibling, heading in zip(shown, headings, strict=True):
                answer = "yes" if columns[sibling][index] else "no"
                cells.append(answer.ljust(len(heading)))
            lines.append("  ".join(cells).rstrip())
        header = "  ".join([" " * width, *headings])
        return [header, *shortened(lines, _MOST_ROWS)]

    def _column(self, wheel: WheelFile, files: dict[str, str], items: Sequence[Item]) -> tuple[bool, ...]:
        """Return, for each item and then each file, whether the wheel has it."""
        present = {item.identity for item in self._manifests[wheel].items}
        has_items = [item.identity in present for item in items]
        has_files = [key in self._files[wheel] for key in files]
        return (*has_items, *has_files)


def _wheels_to_show(columns: dict[WheelFile, tuple[bool, ...]]) -> list[WheelFile]:
    """Return the wheels that get a column in the table. If there are many, equal columns are shown only once."""
    if len(columns) <= _MOST_COLUMNS:
        # The columns are sorted by their contents. Wheels that lack the same files then get identical tables, and the
        # report prints that table only once.
        return sorted(columns, key=lambda wheel: columns[wheel])
    first_wheel_by_column: dict[tuple[bool, ...], WheelFile] = {}
    for wheel, column in columns.items():
        first_wheel_by_column.setdefault(column, wheel)
    return list(first_wheel_by_column.values())[:_MOST_COLUMNS]


def _label(wheel: WheelFile) -> str:
    """Return a wheel's Python tag and its last platform tag, as in 'cp312-win_amd64'."""
    python, _, rest = tags.tag_text(wheel.filename).partition("-")
    platform = rest.partition("-")[2]
    return f"{python}-{platform.rpartition('.')[2]}"


def _comparable_files(files: dict[str, str]) -> dict[str, str]:
    """Return the files that are worth comparing between wheels, under keys that do not depend on the system.

    For example, libz.so.1 and z.dll get the same key, and so do tool and tool.exe.
    """
    comparable = {}
    for key, name in files.items():
        is_for_compiling = key.endswith(".h") or file_roles.is_interface(key)
        if litter_of(key) or is_mypyc_helper(key):
            continue
        if file_roles.is_incidental(key) and not is_for_compiling:
            continue
        if file_roles.is_library(name):
            folder, base = posixpath.split(key)
            if not re.match(_COMPILER_RUNTIME, base):
                comparable[f"{folder}/{file_roles.unversioned_name(key)}{{library}}"] = name
        else:
            comparable[key.removesuffix(".exe")] = name
    return comparable


def _is_compiled(key: str, files: dict[str, str]) -> bool:
    """Return whether a wheel with these files has an extension module in place of the .py file `key`."""
    return key.endswith(".py") and key.removesuffix(".py") + ".{ext}" in files


def _is_expected(name: str, other: BuildTarget, target: BuildTarget) -> bool:
    """Return whether a file in the wheel for the platform `other` should also be in the wheel for `target`."""
    if file_roles.is_library(name):
        is_alike = (other.system, other.implementation) == (target.system, target.implementation)
        return is_alike and _name_suits_target(name, other, target)
    if name.endswith(_HEADER_SUFFIXES) and other.system != target.system and other.family != "pure":
        return False  # Headers come with the bundled libraries, which differ between systems.
    if is_extension(name) or name.endswith(".exe"):
        if "pure" in (other.family, target.family) or other.implementation != target.implementation:
            return False
        # The suffix is dropped before the name is searched for a system. A suffix such as .cp312-win_amd64.pyd names
        # Windows even if the module is built for every system.
        folder, base = posixpath.split(name)
        name = posixpath.join(folder, base.partition(".")[0])
    return other.family == "pure" or _name_suits_target(name, other, target)


def names_a_system(path: str) -> bool:
    """Return whether a word in the path ties the file to some operating systems."""
    return any(_systems_of(word) for word in _words(path))


def _only_hints_at_a_system(path: str) -> bool:
    """Return whether a path's only sign of an operating system is a word within a longer name.

    That is true of `demo/win_rate.py`. In `demo/win/a.py` and `demo/a.bat`, a whole folder name or suffix is the sign.
    """
    if is_extension(path) or file_roles.is_library(path) or path.endswith((".exe", *_HEADER_SUFFIXES)):
        return False
    if not names_a_system(path):
        return False
    whole_names = re.split(r"[/.]", path)[1:]
    return not any(_systems_of(name.strip("_").lower()) for name in whole_names)


def _systems_of(word: str) -> set[str]:
    """Return the systems that a word suggests: {'windows'} for 'dll', and {'linux', 'macos'} for 'sh'."""
    systems = set()
    for system, features in _SYSTEM_FEATURES.items():
        if word in features or word in SYSTEM_WORDS[system]:
            systems.add(system)
    return systems


def _words(path: str) -> list[str]:
    """Return the words of a path, without its top folder, which only repeats the project's name."""
    return split_name(path.partition("/")[2] or path)


def _name_suits_target(name: str, other: BuildTarget, target: BuildTarget) -> bool:
    """Return whether a file from the wheel for `other` belongs on `target` too, judging by the words in its path.

    A word such as `linux` or `avx2` ties the file to one system or processor.
    """
    words = _words(name)
    for word in words:
        systems = _systems_of(word)
        if not systems or target.family in systems:
            continue
        # If the Linux wheel has win_rate.py, then `win` does not mean Windows, and every wheel should have the file.
        is_disproved = other.family not in systems and _only_hints_at_a_system(name)
        if not is_disproved:
            return other.family == target.family
    if (other.system, other.architecture) == (target.system, target.architecture):
        return True
    return not any(re.fullmatch(_PROCESSOR_WORD, word) for word in words)
