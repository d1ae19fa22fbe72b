"""The wheel's modules, as the search for files sees them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import NamedTuple

from ...._wheel.layout import Layout
from ..imports.statements import absolute
from .outline import FileCode, Outline
from .shipped import Shipped
from .values import ANYTHING, ARGUMENT, UNKNOWN, Items, Named, Place, Value, any_of, is_known

_EMPTY = Outline([], {}, {}, {}, [])


class CodeFile(NamedTuple):
    """A module's path in the archive, the package that its relative imports start from, and what it does."""

    path: str
    package: str
    code: FileCode


class Package:
    """`is_lost` tells whether a dotted name that the wheel lacks would be the wheel's own."""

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
        """The value of `__file__` and its like in a module; empty for any other name."""
        if not name.startswith("__") and not module.endswith(".__spec__"):
            return ()
        if module.endswith(".__spec__"):
            same = {"name": "__name__", "parent": "__package__", "origin": "__file__"}
            same["submodule_search_locations"] = "__path__"
            return self.special(module.removesuffix(".__spec__"), same.get(name, ""))
        if not self.has(module) and not self._is_lost(module):
            return ()
        source = self.modules.get(module)
        folder = self._folder(module)
        match name:
            case "__file__":
                return (Place(self.layout.destination(source.path)[1] if source else f"{folder}/__init__.py"),)
            case "__path__":
                return (Items(((Place(folder),),)),)
            case "__name__":
                return (module,)
            case "__package__":
                return (source.package if source else module,)
            case "__spec__":
                return (Named(f"{module}.__spec__"),)
        return ()

    def folder_of(self, anchors: Value, module: str) -> Value:
        """The folder with the resources of a package or module, which is given as itself or by its name."""
        found: list[Place | str] = []
        for anchor in anchors or ANYTHING:
            written = anchor.dotted if isinstance(anchor, Named) else anchor
            if not isinstance(written, str):
                found.append(UNKNOWN)
            elif not is_known(written) and (start := self._known_package(written)):
                found.append(Place(f"{self._folder(start)}/{ARGUMENT if ARGUMENT in written else UNKNOWN}"))
            elif ARGUMENT in written:
                found.append(Place(ARGUMENT))
            elif is_known(written) and (name := self.absolute(written, module)):
                found.append(Place(self._folder(name)) if self.has(name) or self._is_lost(name) else UNKNOWN)
        return any_of(found)

    def _known_package(self, written: str) -> str:
        """The wheel's package that a computed name starts with, as f"demo.data.{kind}" does; empty if none."""
        start = ".".join(takewhile(is_known, written.split(".")))
        is_own = all(start.split(".")) and (self.layout.is_package(start) or self._is_lost(start))
        return start if is_own else ""

    def _folder(self, name: str) -> str:
        is_plain_module = name in self.layout.modules and not self.layout.is_package(name)
        return (name.rpartition(".")[0] if is_plain_module else name).replace(".", "/") or "."
