"""The symbols of Python's that a wheel uses, against the stable ABI that its tag promises."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._wheel.binaries.symbols import ANYWHERE, UNRECORDED
from ..._wheel.layout import split_extension
from ..._wheel.pythons import VERSIONS, allows, python_tag
from ..._wheel.wheelfile import WheelFile
from .linking import Linking
from .loader import Load, Placed
from .systems import is_provided
from .tables import versions_of


class Violation(NamedTuple):
    """`newer` has the version that added each symbol; `outside` are in no version of the stable ABI that we know.

    `absent` are those of the newer ones that the oldest Python really lacks. Many were exported long before they
    joined the stable ABI, though not by Windows' python3.dll.
    """

    start: Placed
    user: Placed
    newer: dict[str, tuple[int, ...]]
    absent: tuple[str, ...]
    outside: tuple[str, ...]
    has_other_sources: bool  # whether it needs a library from elsewhere, which may have names like Python's


def oldest_promised(wheel: WheelFile) -> tuple[int, ...] | None:
    """The oldest Python that installs the wheel for its stable ABI. None if it has no such tag."""
    tags = [python for python in map(python_tag, wheel.tags) if python.is_stable_abi]
    admitted = (each for each in VERSIONS if any(each in tag.versions for tag in tags))
    return next((each for each in admitted if each >= (3, 2) and allows(wheel.metadata.requires_python, each)), None)


def violations(linking: Linking) -> Iterator[Violation]:
    oldest = oldest_promised(linking.wheel)
    if oldest is None:
        return
    added = versions_of("stable_abi")
    for start, load in linking.loads:
        name = split_extension(start.path)
        # A build for one version makes no such promise. Whether it belongs here is for another rule.
        if not (name and start.binary.is_extension) or (name.abi and not name.abi.startswith("abi3")):
            continue
        for user in load.loaded.values():
            names = _taken_from_python(user, load)
            newer = {name: added[name] for name in names if added.get(name, ()) > oldest}
            outside = tuple(name for name in names if name not in added)
            if newer or outside:
                absent = (name for name in newer if linking.target.format == "pe" or _exported_since(name) > oldest)
                yield Violation(start, user, newer, tuple(absent), outside, _has_other_sources(linking, load))


def _has_other_sources(linking: Linking, load: Load) -> bool:
    """Only ELF leaves open which library a symbol is from."""
    target = linking.target
    return target.format == "elf" and not all(is_provided(each.library, target) for each in load.unmet)


def _exported_since(name: str) -> tuple[int, ...]:
    """Of a member of the stable ABI."""
    joined, additions = versions_of("stable_abi")[name], versions_of("cpython_additions")
    if joined > max(additions.values()):
        return additions.get(name, joined)
    return min(additions.get(name, ()), joined)


def _taken_from_python(user: Placed, load: Load) -> list[str]:
    """A library of the wheel, or of a dependency, may have names that look like Python's."""
    imports = user.image.symbols.imports if user.image.symbols else {}
    names = [
        name
        for library, names in imports.items()
        if library in (ANYWHERE, UNRECORDED) or library.lower() in ("python3.dll", "python3t.dll")
        for name in names
        if name.startswith(("Py", "_Py"))
    ]
    known = versions_of("stable_abi")
    exports = [each.image.symbols.exports for each in load.loaded.values() if each.image.symbols]
    return sorted(name for name in names if name in known or not any(name in each for each in exports if each))
