"""Which losses since the previous release look deliberate, going by the code and the metadata that are left."""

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
    """Of the lost paths, the internal modules that nothing imports, and whatever went with such a package."""
    found = set()
    for path in lost:
        module = _module_gone_with(path, previous, wheel)
        is_internal = module and (_is_private(module, wheel) or _served_its_package(module, previous))
        if module and is_internal and not _is_wanted(module, wheel):
            found.add(path)
    return found


def inlined_stubs(lost: Iterable[str], previous: WheelFile, wheel: WheelFile) -> set[str]:
    """Of the lost paths, the stubs whose modules have grown, in a package that still says that it is typed."""
    found = set()
    for stub in (path for path in lost if path.endswith(".pyi")):
        before, after = (one.archive.files.get(stub.removesuffix("i")) for one in (previous, wheel))
        if before and after and after.file_size > before.file_size and is_marked(wheel, posixpath.dirname(stub)):
            found.add(stub)
    return found


def _module_gone_with(path: str, previous: WheelFile, wheel: WheelFile) -> str | None:
    """The outermost lost package that held the file, or else the lost module whose source or stub it is."""
    scheme, place = previous.layout.destination(path)
    if scheme != "site":
        return None
    for folder in reversed(list(parents(place))):
        if folder not in wheel.layout.folders and f"{folder}/__init__.py" in previous.layout.site:
            return module_name(f"{folder}/__init__.py")
    name = module_name(place.removesuffix("i")) if place.endswith((".py", ".pyi")) else None
    if name is None or name in wheel.layout.modules or wheel.layout.has_folder(name):
        return None
    return name if name in previous.layout.modules else None


def _is_private(module: str, wheel: WheelFile) -> bool:
    is_marked = any(part.startswith("_") and not part.endswith("__") for part in module.split("."))
    is_vendored = kinds_of_folders(module.replace(".", "/") + "/", wheel.name) & Kind.VENDORED
    return is_marked or module.endswith(".tests") or bool(is_vendored)


def _served_its_package(module: str, previous: WheelFile) -> bool:
    """Whether the package imported this single module. A build that only loses a file leaves its imports behind."""
    return "." in module and not previous.layout.is_package(module) and bool(program_of(previous).imports_of(module))


def _is_wanted(module: str, wheel: WheelFile) -> bool:
    targets = (entry.target[0] for entry in wheel.entry_points if entry.target)
    return any(f"{target}.".startswith(f"{module}.") for target in targets) or bool(
        program_of(wheel).imports_of(module)
    )


class DroppedItems:
    """Judges each piece of metadata that `previous` has and `wheel` lacks."""

    def __init__(self, previous: WheelFile, wheel: WheelFile) -> None:
        self._previous = previous
        self._wheel = wheel
        self._before = _RequirementIndex(previous)
        self._after = _RequirementIndex(wheel)
        # Many extras may have required the same project.
        self._imports_of = cache(program_of(wheel).unguarded_imports_of_project)

    def is_obsolete(self, item: Item) -> bool:
        """Whether a requirement was only for Pythons that the wheel does not install on."""
        if item.kind != "requires":
            return False
        markers = [one.marker for one in self._before.by_extra.get(item.extra, {}).get(item.name, ())]
        return all(marker and self._is_for_other_pythons(marker, item.extra) for marker in markers)

    def looks_deliberate(self, item: Item) -> bool:
        if item.kind == "extra":
            return projects.is_for_development(item.name) or self._brought_nothing(item.name)
        if item.kind == "requires":
            return item.name == self._wheel.name or projects.is_for_development(item.extra) or not self._is_needed(item)
        if item.kind == "license":
            return self._is_licensed_as_before(item)
        return item.kind in ("script", "entry-point") and self._is_renamed(item)

    def _is_licensed_as_before(self, item: Item) -> bool:
        """Whether only a list of authors went, or the wheel has as many licences under other names."""
        before, after = (
            [name for name in one.licences if not names_the_authors(name)] for one in (self._previous, self._wheel)
        )
        return bool(after) and (names_the_authors(item.name) or len(after) >= len(before))

    def _is_renamed(self, item: Item) -> bool:
        """Whether a new entry point of the same group has the same target."""
        return _group_and_target(item) in self._added_targets

    @cached_property
    def _added_targets(self) -> set[tuple[str, str, str]]:
        return set(map(_group_and_target, manifest_of(self._wheel).items - manifest_of(self._previous).items))

    def _is_for_other_pythons(self, marker: Marker, extra: str) -> bool:
        # One that holds on no Python at all is for a platform that is not tried here.
        return _holds(marker, extra, pythons.KNOWN) and not _holds(marker, extra, program_of(self._wheel).supported)

    def _brought_nothing(self, extra: str) -> bool:
        """Whether asking for the extra would add nothing to a plain install of the new wheel."""
        for name, requirements in self._before.by_extra.get(extra, {}).items():
            is_obsolete = all(one.marker and self._is_for_other_pythons(one.marker, extra) for one in requirements)
            if not (is_obsolete or name in self._after.always):
                return False
        return True

    def _is_needed(self, item: Item) -> bool:
        program = program_of(self._wheel)
        is_in_an_extra = item.name in self._after.names
        for module, found in self._imports_of(item.name):
            is_standard = standard.is_standard(found.module.partition(".")[0], program.supported)
            if is_standard and not standard.lacking(found.module, found.guard.unguarded_on(program.pythons)):
                continue  # `typing` only resembles typing-extensions
            if self._has_another_provider(found.module, item.name):
                continue
            # A part that the package does not load by itself may have been made optional.
            if not is_in_an_extra or (not item.extra and module.name in program.on_import and not found.guard.deferred):
                return True
        return not item.extra and self._lost_the_whole_list(item)

    def _has_another_provider(self, module: str, dropped: str) -> bool:
        """Whether the import is that of another requirement, such as a fork or the same project under a new name."""
        if self._after.providing(module) - {dropped}:
            return True
        similar = self._after.resembling(module.partition(".")[0]) - {dropped}
        if projects.provides(dropped, module):
            return not similar <= self._before.names
        return bool(similar)

    def _lost_the_whole_list(self, item: Item) -> bool:
        """The code says nothing of a requirement that it never imported. It is lost if all the others are too."""
        if self._after.always or len(self._before.always) < 2:
            return False
        imported = program_of(self._previous).importers
        return not any(projects.provides(item.name, top) or projects.resembles(item.name, top) for top in imported)


class _RequirementIndex:
    """A wheel's requirements, arranged so that a question on one of them does not go over all the others.

    by_extra: for each extra, and for "" as no extra, the requirements on each project.
    always: the projects that are required without an extra. `names` has those of the extras too.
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
    return item.kind, item.extra, item.text.rpartition(" = ")[2]


def _holds(marker: Marker, extra: str, versions: Iterable[Python]) -> bool:
    """Whether a marker holds on one of these versions, on some common platform."""
    return may_hold(marker, environments_of(versions, implementations=IMPLEMENTATIONS), extra)
