"""Judges which losses since the previous release are deliberate, from the code and the metadata that remain."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from functools import cache, cached_property

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._wheel.environments import IMPLEMENTATIONS, environments_of, may_hold
from ..._wheel.layout import module_name, parents
from ..._wheel.licences import names_the_authors
from ..._wheel.metadata import extras_of
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.pythons import Python
from ..._wheel.wheelfile import WheelFile
from ..code.imports import projects
from ..code.program import program_of
from ..code.python_versions import pythons, standard
from ..py_typed import is_marked
from .manifest import Item, manifest_of


def unneeded_files(lost: Iterable[str], previous: WheelFile, wheel: WheelFile) -> set[str]:
    """Return the lost paths that belong to an internal module or package which nothing imports any more."""
    unneeded = set()
    for path in lost:
        module = _lost_module_of(path, previous, wheel)
        if not module:
            continue
        is_internal = _is_private(module, wheel) or _was_imported_internally(module, previous)
        if is_internal and not _is_still_used(module, wheel):
            unneeded.add(path)
    return unneeded


def inlined_stubs(lost: Iterable[str], previous: WheelFile, wheel: WheelFile) -> set[str]:
    """Return the lost stubs that were probably merged into their modules: the module grew, and py.typed is there."""
    inlined = set()
    for stub in lost:
        if not stub.endswith(".pyi"):
            continue
        module = stub.removesuffix(".pyi") + ".py"
        before, after = previous.archive.files.get(module), wheel.archive.files.get(module)
        has_grown = before and after and after.file_size > before.file_size
        if has_grown and is_marked(wheel, posixpath.dirname(stub)):
            inlined.add(stub)
    return inlined


def _lost_module_of(path: str, previous: WheelFile, wheel: WheelFile) -> str | None:
    """Return the name of the removed package or module that a removed file belonged to.

    If whole packages above the file are gone, this is the outermost of them. Otherwise it is the module of a .py or
    .pyi file, provided that the module is gone. In any other case, return None.
    """
    scheme, installed_path = previous.layout.destination(path)
    if scheme != "site":
        return None
    for folder in reversed(list(parents(installed_path))):
        if folder not in wheel.layout.folders and f"{folder}/__init__.py" in previous.layout.site:
            return module_name(f"{folder}/__init__.py")
    if not installed_path.endswith((".py", ".pyi")):
        return None
    name = module_name(installed_path.removesuffix("i"))  # This turns a stub's .pyi into .py.
    if name is None or name in wheel.layout.modules or wheel.layout.has_folder(name):
        return None
    return name if name in previous.layout.modules else None


def _is_private(module: str, wheel: WheelFile) -> bool:
    """Return whether a module is not for users: it has a private name, or is a tests package, or is vendored."""
    for part in module.split("."):
        if part.startswith("_") and not part.endswith("__"):
            return True
    is_vendored = kinds_of_folders(module.replace(".", "/") + "/", wheel.name) & Kind.VENDORED
    return module.endswith(".tests") or bool(is_vendored)


def _was_imported_internally(module: str, previous: WheelFile) -> bool:
    """Return whether the previous release imported this submodule.

    If so, and the imports are gone, it was removed on purpose. A build that loses a file leaves its imports behind.
    """
    if "." not in module or previous.layout.is_package(module):
        return False
    return bool(program_of(previous).imports_of(module))


def _is_still_used(module: str, wheel: WheelFile) -> bool:
    """Return whether an entry point or an import of the wheel refers to the module, or to a submodule."""
    for entry in wheel.entry_points:
        if entry.target and f"{entry.target[0]}.".startswith(f"{module}."):
            return True
    return bool(program_of(wheel).imports_of(module))


class DroppedItems:
    """Judges each piece of metadata that `previous` has and `wheel` lacks."""

    def __init__(self, previous: WheelFile, wheel: WheelFile) -> None:
        self._previous = previous
        self._wheel = wheel
        self._before = _RequirementIndex(previous)
        self._after = _RequirementIndex(wheel)
        # This is cached because many extras may have required the same project.
        self._imports_of = cache(program_of(wheel).unguarded_imports_of_project)

    def is_obsolete(self, item: Item) -> bool:
        """Return whether the item is a requirement that was only for Pythons which the new wheel does not support."""
        if item.kind != "requires":
            return False
        requirements = self._before.by_extra.get(item.extra, {}).get(item.name, [])
        return self._are_all_obsolete(requirements, item.extra)

    def looks_deliberate(self, item: Item) -> bool:
        """Return whether the maintainers seem to have removed the item on purpose."""
        if item.kind == "extra":
            return projects.is_for_development(item.name) or self._adds_nothing(item.name)
        if item.kind == "requires":
            if item.name == self._wheel.name or projects.is_for_development(item.extra):
                return True
            return not self._is_needed(item)
        if item.kind == "license":
            return self._is_licensed_as_before(item)
        return item.kind in ("script", "entry-point") and self._is_renamed(item)

    def _is_licensed_as_before(self, item: Item) -> bool:
        """Return whether the removal of a licence file is harmless.

        It is if the file only listed the authors, or if the wheel has as many licence files as before, which suggests a
        rename. At least one licence file must remain.
        """
        before = [name for name in self._previous.licences if not names_the_authors(name)]
        after = [name for name in self._wheel.licences if not names_the_authors(name)]
        return bool(after) and (names_the_authors(item.name) or len(after) >= len(before))

    def _is_renamed(self, item: Item) -> bool:
        """Return whether a new entry point of the same group has the same target."""
        return _group_and_target(item) in self._added_targets

    @cached_property
    def _added_targets(self) -> set[tuple[str, str, str]]:
        added_items = manifest_of(self._wheel).items - manifest_of(self._previous).items
        return {_group_and_target(item) for item in added_items}

    def _are_all_obsolete(self, requirements: Iterable[Requirement], extra: str) -> bool:
        return all(self._is_for_other_pythons(requirement.marker, extra) for requirement in requirements)

    def _is_for_other_pythons(self, marker: Marker | None, extra: str) -> bool:
        """Return whether a marker holds only on Pythons that the new wheel does not support."""
        if marker is None:
            return False
        # Markers are evaluated only on common platforms. If this one is false there for every Python, it must select a
        # rare platform and not an old Python.
        if not _holds(marker, extra, pythons.KNOWN):
            return False
        return not _holds(marker, extra, program_of(self._wheel).supported)

    def _adds_nothing(self, extra: str) -> bool:
        """Return whether a removed extra had become pointless.

        That is so if each of its requirements is a main dependency of the new wheel, or was only for Pythons that the
        new wheel does not support.
        """
        for name, requirements in self._before.by_extra.get(extra, {}).items():
            if not self._are_all_obsolete(requirements, extra) and name not in self._after.always:
                return False
        return True

    def _is_needed(self, item: Item) -> bool:
        """Return whether the new wheel seems to need a requirement that it dropped."""
        program = program_of(self._wheel)
        is_in_an_extra = item.name in self._after.names
        for module, statement in self._imports_of(item.name):
            is_standard = standard.is_standard(statement.module.partition(".")[0], program.supported)
            if is_standard and not standard.lacking(statement.module, statement.guard.unguarded_on(program.pythons)):
                continue  # For example, `import typing` does not need typing-extensions.
            if self._has_another_provider(statement.module, item.name):
                continue
            if not is_in_an_extra:
                return True
            # The requirement moved to an extra. That is fine unless importing the package itself needs it.
            if not item.extra and module.name in program.on_import and not statement.guard.deferred:
                return True
        return not item.extra and self._vanished_with_all_dependencies(item)

    def _has_another_provider(self, module: str, dropped: str) -> bool:
        """Return whether a requirement other than `dropped` provides the module, as a fork or a renamed project may."""
        if self._after.providing(module) - {dropped}:
            return True
        similar = self._after.resembling(module.partition(".")[0]) - {dropped}
        if projects.provides(dropped, module):
            # The dropped project is known to provide the module. A project with a similar name counts as its
            # replacement only if it is newly required.
            return bool(similar - self._before.names)
        return bool(similar)

    def _vanished_with_all_dependencies(self, item: Item) -> bool:
        """Return whether all of the wheel's main dependencies vanished at once, and this one was never imported.

        For a requirement that the code never imported, the lack of an import does not show that it is unneeded. A list
        of two or more dependencies that is suddenly empty suggests an accident.
        """
        if self._after.always or len(self._before.always) < 2:
            return False
        for top_level in program_of(self._previous).importers:
            if projects.provides(item.name, top_level) or projects.resembles(item.name, top_level):
                return False
        return True


class _RequirementIndex:
    """A wheel's requirements, indexed so that looking one up does not scan them all.

    Attributes:
        by_extra: For each extra, the requirements on each project. The key "" holds those without an extra.
        names: All required projects, with or without an extra.
        always: The projects that are required without an extra.
    """

    def __init__(self, wheel: WheelFile) -> None:
        self.by_extra: dict[str, dict[str, list[Requirement]]] = {}
        self.names: set[str] = set()
        for requirement in wheel.metadata.requirements:
            name = canonicalize_name(requirement.name)
            self.names.add(name)
            for extra in extras_of(requirement) or [""]:
                self.by_extra.setdefault(extra, {}).setdefault(name, []).append(requirement)
        self.always = set(self.by_extra.get("", ()))
        self.providing = cache(self._providing)
        self.resembling = cache(self._resembling)

    def _providing(self, module: str) -> set[str]:
        return {name for name in self.names if projects.provides(name, module)}

    def _resembling(self, top: str) -> set[str]:
        return {name for name in self.names if projects.resembles(name, top)}


def _group_and_target(item: Item) -> tuple[str, str, str]:
    """Return what stays the same when an entry point is renamed. An entry point's `extra` holds its group."""
    return item.kind, item.extra, item.text.rpartition(" = ")[2]


def _holds(marker: Marker, extra: str, versions: Iterable[Python]) -> bool:
    """Return whether a marker holds on one of these versions, on some common platform."""
    return may_hold(marker, environments_of(versions, implementations=IMPLEMENTATIONS), extra)
