"""The symbols of Python's that a wheel uses, against the stable ABI that its tag promises."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._wheel.binaries.symbols import ANYWHERE, UNRECORDED
from ..._wheel.layout import split_extension
from ..._wheel.pythons import VERSIONS, allows, python_tag
from ..._wheel.wheelfile import WheelFile
from .linking import Linking
from .loader import InstalledBinary, LoadResult
from .systems import is_provided
from .tables import versions_of


class Violation(NamedTuple):
    """Python's symbols that a binary uses although the stable ABI of the tag's version does not have them.

    Attributes:
        start: The extension module.
        user: The binary that uses the symbols: that module, or a library that it loads.
        newer: The symbols that joined the stable ABI later, each with that version of Python.
        absent: Those of `newer` that the oldest Python really lacks. Many symbols were exported long before they
            joined the stable ABI, though not by Windows' python3.dll.
        outside: The symbols that are in no known version of the stable ABI.
        has_other_sources: Whether an unknown library is needed, which may export names like Python's.
    """

    start: InstalledBinary
    user: InstalledBinary
    newer: dict[str, tuple[int, ...]]
    absent: tuple[str, ...]
    outside: tuple[str, ...]
    has_other_sources: bool


def oldest_promised(wheel: WheelFile) -> tuple[int, ...] | None:
    """The oldest Python that installs the wheel for its stable ABI. None if it has no such tag."""
    tags = [python for python in map(python_tag, wheel.tags) if python.is_stable_abi]
    for version in VERSIONS:
        is_tagged = any(version in tag.versions for tag in tags)
        if is_tagged and version >= (3, 2) and allows(wheel.metadata.requires_python, version):
            return version
    return None


def violations(linking: Linking) -> Iterator[Violation]:
    oldest = oldest_promised(linking.wheel)
    if oldest is None:
        return
    added = versions_of("stable_abi")
    for start, load in linking.loads:
        name = split_extension(start.path)
        # A build for one version of Python may use any symbol. The rule extension-wrong-abi judges such a file.
        if not (name and start.binary.is_extension) or (name.abi and not name.abi.startswith("abi3")):
            continue
        for user in load.loaded.values():
            names = _taken_from_python(user, load)
            newer = {name: added[name] for name in names if added.get(name, ()) > oldest}
            outside = tuple(name for name in names if name not in added)
            if newer or outside:
                absent = (name for name in newer if linking.target.format == "pe" or _exported_since(name) > oldest)
                yield Violation(start, user, newer, tuple(absent), outside, _has_other_sources(linking, load))


def _has_other_sources(linking: Linking, load: LoadResult) -> bool:
    """Whether a library from outside may export the symbols. Only ELF leaves open which library a symbol is from."""
    target = linking.target
    return target.format == "elf" and not all(is_provided(each.library, target) for each in load.unmet)


def _exported_since(name: str) -> tuple[int, ...]:
    """Return the first Python that exported a member of the stable ABI, or () if that is before the table's start."""
    joined, additions = versions_of("stable_abi")[name], versions_of("cpython_additions")
    if joined > max(additions.values()):
        return additions.get(name, joined)
    return min(additions.get(name, ()), joined)


def _taken_from_python(user: InstalledBinary, load: LoadResult) -> list[str]:
    """Return the symbols that a binary takes from Python. A shipped library's own `Py...` names do not count."""
    imports = user.image.symbols.imports if user.image.symbols else {}
    names = []
    for library, imported in imports.items():
        if library in (ANYWHERE, UNRECORDED) or library.lower() in ("python3.dll", "python3t.dll"):
            names += [name for name in imported if name.startswith(("Py", "_Py"))]

    def is_shipped(name: str) -> bool:
        tables = (library.image.symbols for library in load.loaded.values())
        return any(symbols and symbols.exports and name in symbols.exports for symbols in tables)

    return sorted(name for name in names if name in versions_of("stable_abi") or not is_shipped(name))
