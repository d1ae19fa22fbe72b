"""The wheel's modules, as the search for files sees them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import NamedTuple

from ...._wheel.layout import Layout
from ..imports.statements import absolute
from ..summary import ModuleSummary
from .outline import Outline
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
    """A module's path in the archive, the package that its relative imports start from, and its summary."""

    path: str
    package: str
    summary: ModuleSummary


class Package:
    """The outlines and files of a wheel.

    `is_missing_module` tells whether a dotted name is that of a module which the wheel lacks but should have shipped.
    `make_outline` gives the outline of the module at a path, or None if memory or stack runs out.
    """

    def __init__(
        self,
        project: str,
        layout: Layout,
        platforms: frozenset[str],
        modules: Mapping[str, CodeFile],
        is_missing_module: Callable[[str], bool],
        make_outline: Callable[[str], Outline | None],
    ) -> None:
        self.project = project
        self.layout = layout
        self.platforms = platforms
        self.modules = modules
        self.shipped = Shipped(layout)
        self._is_missing_module = is_missing_module
        self._make_outline = make_outline
        self._outlines: dict[str, Outline] = {}
        # These are the paths of the modules for whose outline there was not enough memory or stack.
        self.unread: set[str] = set()

    def outline(self, module: str) -> Outline:
        if module not in self._outlines:
            self._outlines[module] = self._outline_of(self.modules[module])
        return self._outlines[module]

    def _outline_of(self, source: CodeFile) -> Outline:
        if not source.summary.was_parsed:
            return _EMPTY
        outline = source.summary.outline or self._make_outline(source.path)
        if outline is None:
            self.unread.add(source.path)
        return outline or _EMPTY

    def defines(self, module: str, name: str) -> bool:
        """Return whether the outline of a module has a global of this name. That is False outside the wheel."""
        if module not in self.modules:
            return False
        # The summary is tested first, so that no outline is made only to find that it lacks the name.
        summary = self.modules[module].summary
        may_define = name in summary.namespace.names or summary.path_words.has(name)
        return may_define and name in self.outline(module).names

    def has(self, dotted: str) -> bool:
        """Return whether the wheel has a module or a folder with this dotted name."""
        return dotted in self.layout.modules or self.layout.has_folder(dotted)

    def absolute(self, written: str, module: str) -> str:
        """Return the absolute form of a name that `module` imports, such as '..data', or '' if it has none."""
        return absolute(written, self.modules[module].package) or ""

    def special_attribute(self, module: str, name: str) -> Value:
        """Return the value of `__file__`, `__path__` and the like in a module, or () for any other name."""
        if module.endswith(".__spec__"):
            return self.special_attribute(module.removesuffix(".__spec__"), _SPEC_ATTRIBUTES.get(name, ""))
        if not name.startswith("__") or not self._is_own(module):
            return ()
        source = self.modules.get(module)
        folder = self._folder(module)
        match name:
            case "__file__":
                if not source:
                    return (WheelPath(f"{folder}/__init__.py"),)
                _, installed_path = self.layout.destination(source.path)
                return (WheelPath(installed_path),)
            case "__path__":
                only_item: Value = (WheelPath(folder),)
                return (Items((only_item,)),)
            case "__name__":
                return (module,)
            case "__package__":
                return (source.package if source else module,)
            case "__spec__":
                return (DottedName(f"{module}.__spec__"),)
        return ()

    def folder_of(self, anchors: Value, module: str) -> Value:
        """Return the folder that `importlib.resources.files(anchor)` gives. An anchor is a module or its name."""
        folders: list[WheelPath | str] = []
        for anchor in anchors or ANYTHING:
            written = anchor.dotted if isinstance(anchor, DottedName) else anchor
            if not isinstance(written, str):
                folders.append(UNKNOWN)
            elif is_known(written):
                if name := self.absolute(written, module):
                    folders.append(WheelPath(self._folder(name)) if self._is_own(name) else UNKNOWN)
            elif package := self._known_package(written):
                marker = ARGUMENT if ARGUMENT in written else UNKNOWN
                folders.append(WheelPath(f"{self._folder(package)}/{marker}"))
            elif ARGUMENT in written:
                folders.append(WheelPath(ARGUMENT))
        return any_of(folders)

    def _is_own(self, dotted: str) -> bool:
        """Return whether the wheel has a module, or should have it."""
        return self.has(dotted) or self._is_missing_module(dotted)

    def _known_package(self, written: str) -> str:
        """Return the wheel's package that a computed name starts with, or '': f"demo.data.{kind}" gives 'demo.data'."""
        start = ".".join(takewhile(is_known, written.split(".")))
        is_absolute_name = all(start.split("."))
        if is_absolute_name and (self.layout.is_package(start) or self._is_missing_module(start)):
            return start
        return ""

    def _folder(self, name: str) -> str:
        """Return the folder of a package, or the folder that holds a plain module. site-packages itself is '.'."""
        is_plain_module = name in self.layout.modules and not self.layout.is_package(name)
        package = name.rpartition(".")[0] if is_plain_module else name
        return package.replace(".", "/") or "."
