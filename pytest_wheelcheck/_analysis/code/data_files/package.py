"""The wheel's modules, as the search for files sees them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import NamedTuple

from ...._wheel.layout import Layout
from ..imports.statements import absolute
from .outline import FileCode, Outline
from .shipped import Shipped
from .values import ANYTHING, ARGUMENT, UNKNOWN, DottedName, Items, Value, WheelPath, any_of, is_known

_EMPTY = Outline([], {}, {}, {}, [])
# Each of these attributes of `__spec__` has the same value as an attribute of the module.
_SPEC_ATTRIBUTES = {
    "name": "__name__",
    "parent": "__package__",
    "origin": "__file__",
    "submodule_search_locations": "__path__",
}


class CodeFile(NamedTuple):
    """A module's path in the archive, the package that its relative imports start from, and what it does."""

    path: str
    package: str
    code: FileCode


class Package:
    """The outlines and files of a wheel. `is_lost` tells whether the wheel should have shipped an absent module."""

    def __init__(
        self,
        project: str,
        layout: Layout,
        platforms: frozenset[str],
        modules: Mapping[str, CodeFile],
        is_lost: Callable[[str], bool],
    ) -> None:
        self.project = project
        self.layout = layout
        self.platforms = platforms
        self.modules = modules
        self.shipped = Shipped(layout)
        self._is_lost = is_lost
        self._outlines: dict[str, Outline] = {}

    def outline(self, module: str) -> Outline:
        if module not in self._outlines:
            packed = self.modules[module].code.packed
            self._outlines[module] = Outline.unpack(packed) if packed else _EMPTY
        return self._outlines[module]

    def has(self, dotted: str) -> bool:
        return dotted in self.layout.modules or self.layout.has_folder(dotted)

    def absolute(self, written: str, module: str) -> str:
        return absolute(written, self.modules[module].package) or ""

    def special(self, module: str, name: str) -> Value:
        """Return the value of `__file__`, `__path__` and the like in a module, or () for any other name."""
        if not name.startswith("__") and not module.endswith(".__spec__"):
            return ()
        if module.endswith(".__spec__"):
            return self.special(module.removesuffix(".__spec__"), _SPEC_ATTRIBUTES.get(name, ""))
        if not self.has(module) and not self._is_lost(module):
            return ()
        source = self.modules.get(module)
        folder = self._folder(module)
        match name:
            case "__file__":
                return (WheelPath(self.layout.destination(source.path)[1] if source else f"{folder}/__init__.py"),)
            case "__path__":
                return (Items(((WheelPath(folder),),)),)
            case "__name__":
                return (module,)
            case "__package__":
                return (source.package if source else module,)
            case "__spec__":
                return (DottedName(f"{module}.__spec__"),)
        return ()

    def folder_of(self, anchors: Value, module: str) -> Value:
        """Return the folder that `importlib.resources.files(anchor)` gives. An anchor is a module or its name."""
        found: list[WheelPath | str] = []
        for anchor in anchors or ANYTHING:
            written = anchor.dotted if isinstance(anchor, DottedName) else anchor
            if not isinstance(written, str):
                found.append(UNKNOWN)
            elif not is_known(written) and (start := self._known_package(written)):
                found.append(WheelPath(f"{self._folder(start)}/{ARGUMENT if ARGUMENT in written else UNKNOWN}"))
            elif ARGUMENT in written:
                found.append(WheelPath(ARGUMENT))
            elif is_known(written) and (name := self.absolute(written, module)):
                found.append(WheelPath(self._folder(name)) if self.has(name) or self._is_lost(name) else UNKNOWN)
        return any_of(found)

    def _known_package(self, written: str) -> str:
        """The wheel's package that a computed name starts with, as f"demo.data.{kind}" does; empty if none."""
        start = ".".join(takewhile(is_known, written.split(".")))
        is_own = all(start.split(".")) and (self.layout.is_package(start) or self._is_lost(start))
        return start if is_own else ""

    def _folder(self, name: str) -> str:
        is_plain_module = name in self.layout.modules and not self.layout.is_package(name)
        return (name.rpartition(".")[0] if is_plain_module else name).replace(".", "/") or "."
