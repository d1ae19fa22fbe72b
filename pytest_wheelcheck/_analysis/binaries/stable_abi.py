"""Compares the symbols that a wheel takes from Python with the stable ABI that its tag promises."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._wheel.binaries.symbols import ANYWHERE, UNRECORDED
from ..._wheel.layout import split_extension
from .linking import Linking
from .loader import InstalledBinary, LoadResult
from .systems import is_provided
from .tables import versions_of
from .targets import oldest_promised


class Violation(NamedTuple):
    """Python's symbols that a binary uses although the stable ABI of the tag's version does not have them.

    Attributes:
        root: The extension module.
        user: The binary that uses the symbols: that module, or a library that it loads.
        newer: The symbols that joined the stable ABI later, each with that version of Python.
        absent: The symbols in `newer` that the wheel's oldest Python does not export at all. The others still resolve,
            since Python exported them before they joined the stable ABI. On Windows, python3.dll exports only the
            stable ABI, so all of `newer` are absent.
        outside: The symbols that are in no known version of the stable ABI.
        has_other_sources: Whether an unknown library is linked, which may export `Py...` symbols of its own.
    """

    root: InstalledBinary
    user: InstalledBinary
    newer: dict[str, tuple[int, ...]]
    absent: tuple[str, ...]
    outside: tuple[str, ...]
    has_other_sources: bool


def violations(linking: Linking) -> Iterator[Violation]:
    """Yield a violation for each binary that an abi3 module loads, if it uses symbols beyond the promised ABI."""
    oldest = oldest_promised(linking.wheel)
    if oldest is None:
        return
    added = versions_of("stable_abi")
    for root, load in linking.loads:
        if not _is_for_the_stable_abi(root):
            continue
        for user in load.loaded.values():
            newer, absent, outside = {}, [], []
            for name in _taken_from_python(user, load):
                if name not in added:
                    outside.append(name)
                elif added[name] > oldest and name not in newer:
                    newer[name] = added[name]
                    if linking.target.format == "pe" or _exported_since(name) > oldest:
                        absent.append(name)
            if newer or outside:
                yield Violation(root, user, newer, tuple(absent), tuple(outside), _has_other_sources(linking, load))


def _is_for_the_stable_abi(root: InstalledBinary) -> bool:
    """Return whether a binary is an extension module with a suffix such as `.abi3.so`, or a plain `.so` or `.pyd`.

    A module that is named for one version of Python may use any symbol. The rule extension-wrong-abi judges such a
    file.
    """
    name = split_extension(root.path)
    if not name or not root.binary.is_extension:
        return False
    return not name.abi or name.abi.startswith("abi3")


def _has_other_sources(linking: Linking, load: LoadResult) -> bool:
    """Return whether an unknown library outside the wheel may export the symbols that look like Python's.

    This can happen only with ELF, since Mach-O and PE files record which library each symbol comes from.
    """
    target = linking.target
    return target.format == "elf" and not all(is_provided(need.library, target) for need in load.unmet)


def _exported_since(name: str) -> tuple[int, ...]:
    """Return the first Python that exported a symbol of the stable ABI, which may be before it joined that ABI.

    Return () if it was exported before the oldest version that our table covers.
    """
    joined, additions = versions_of("stable_abi")[name], versions_of("cpython_additions")
    if joined > max(additions.values()):
        return additions.get(name, joined)
    return min(additions.get(name, ()), joined)


def _taken_from_python(user: InstalledBinary, load: LoadResult) -> list[str]:
    """Return the symbols that a binary takes from Python. A shipped library's own `Py...` names do not count."""
    imports = user.image.symbols.imports if user.image.symbols else {}
    names = []
    for library, imported in imports.items():
        may_be_python = library in (ANYWHERE, UNRECORDED) or library.lower() in ("python3.dll", "python3t.dll")
        if not may_be_python:
            continue
        for name in imported:
            if not name.startswith(("Py", "_Py")):
                continue
            if name in versions_of("stable_abi") or not _is_exported_by_the_wheel(name, load):
                names.append(name)
    return sorted(names)


def _is_exported_by_the_wheel(name: str, load: LoadResult) -> bool:
    for library in load.loaded.values():
        symbols = library.image.symbols
        if symbols and symbols.exports and name in symbols.exports:
            return True
    return False
