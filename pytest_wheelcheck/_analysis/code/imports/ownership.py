"""Decides which absent modules a wheel should have shipped.

A *gap* is the outermost absent part of a module's name. If the wheel has `a` but not `a.b`, the gap of 'a.b.c' is
'a.b'. A *relative* is a required project that is named after one of the wheel's packages, as demo-core is after `demo`.
"""

from __future__ import annotations

import re
import weakref
from collections.abc import Iterator
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...._wheel.metadata import extras_of
from ...published.table import published_project
from ..program import Program
from ..python_versions import standard
from . import projects
from .statements import is_dotted_name, lineage

_ownerships: weakref.WeakKeyDictionary[Program, Ownership] = weakref.WeakKeyDictionary()


def ownership_of(program: Program) -> Ownership:
    """Return the one `Ownership` of a program, which lives as long as the program does."""
    if program not in _ownerships:
        _ownerships[program] = Ownership(weakref.proxy(program))
    return _ownerships[program]


class Ownership:
    """Tells the names that this wheel should have shipped from those that may come from elsewhere."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._init_names_by_package: dict[str, set[bytes]] = {}

    def gap(self, name: str) -> str | None:
        """Return the outermost absent part of a module that this wheel should have shipped, or None.

        If the wheel ships the package `a` but not `a.b`, the gap of 'a.b.c' is 'a.b'.
        """
        gap = self.possible_gap(name)
        return gap if gap and not self.relative_that_may_have(gap) else None

    def possible_gap(self, name: str) -> str | None:
        """Return the same as `gap`, but even if a requirement with a related name may install the module."""
        program = self._program
        nearest = program.nearest(name)
        if not nearest:
            gap = name.partition(".")[0]
            is_claimed = gap in self._claimed or self.in_other_case(gap)
            return gap if is_claimed and not self._is_in_a_requirement(gap) else None
        if nearest == name or not is_dotted_name(name):
            return None
        gap = lineage(name)[nearest.count(".") + 1]
        if gap.endswith(".__init__") or gap in self._extension_variants:
            return None
        if not self._belongs_in_own_package(gap, nearest) or self._is_in_a_requirement(gap):
            return None
        return gap

    def _belongs_in_own_package(self, gap: str, parent: str) -> bool:
        """Return whether an absent module would have to be a file in one of this project's own packages."""
        layout = self._program.layout
        shipped_above = [name for name in lineage(parent) if name in layout.modules]
        if not shipped_above:
            # A namespace package is shared, apart from the portion that is named after the project.
            return projects.is_named_for(self._program.wheel.name, parent)
        if not layout.is_package(shipped_above[-1]):
            return False
        return not any(self._may_create_submodule(package, gap) for package in shipped_above)

    def in_other_case(self, gap: str) -> str | None:
        """Return the wheel's module whose name differs only in letter case. Imports are case-sensitive everywhere."""
        own_module = self._by_lower_case.get(gap.lower())
        if not own_module or "." in gap:
            return own_module
        # The wheel may ship `Demo` while the code imports `demo`. That is no mistake if `demo` is a different module,
        # which the standard library or a requirement provides.
        if standard.is_standard(gap, self._program.supported) or self._is_required(gap):
            return None
        return own_module

    def _is_required(self, top: str) -> bool:
        others = self._required_projects - {self._program.wheel.name}
        return any(projects.provides(project, top) for project in others)

    @cached_property
    def _required_projects(self) -> set[str]:
        """The normalised names of all requirements, whatever their markers and extras."""
        return {canonicalize_name(requirement.name) for requirement in self._program.wheel.metadata.requirements}

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {name.lower(): name for name in (*self._program.layout.modules, *self._program.layout.top_level)}

    @cached_property
    def _extension_variants(self) -> set[str]:
        """The modules of files such as 'x.avx2.cpython-312-darwin.so', among which the package's own loader chooses."""
        modules = set()
        for path in self._program.layout.site:
            if path.endswith((".so", ".pyd")):
                folder, _, file_name = path.rpartition("/")
                without_suffixes = f"{folder}/{file_name.partition('.')[0]}"
                modules.add(without_suffixes.lstrip("/").replace("/", "."))
        return modules

    def is_inside_an_extension(self, gap: str) -> bool:
        """Return whether an absent module is linked into another extension module in the same folder."""
        package, _, last = gap.rpartition(".")
        if package not in self._init_names_by_package:
            linked: set[bytes] = set()
            for path in self._extensions.get(package, ()):
                linked.update(self._init_names(path))
            self._init_names_by_package[package] = linked
        return last.encode() in self._init_names_by_package[package]

    def _init_names(self, path: str) -> Iterator[bytes]:
        """Yield the module name of each `PyInit_name` symbol in an extension."""
        archive = self._program.wheel.archive
        info, tail = archive.files[path], b""
        with archive.open() as handle:
            for chunk in archive.chunks(handle, info, archive.local_header(handle, info)):
                yield from re.findall(rb"PyInit_(\w{1,100})\0", tail + chunk)
                tail = chunk[-128:]

    @cached_property
    def _extensions(self) -> dict[str, list[str]]:
        """The paths of the extension modules in each package."""
        by_package: dict[str, list[str]] = {}
        for name, paths in self._program.layout.modules.items():
            for path in paths:
                if path.endswith((".so", ".pyd")):
                    by_package.setdefault(name.rpartition(".")[0], []).append(path)
        return by_package

    @cached_property
    def _claimed(self) -> set[str]:
        """The top-level names that this wheel is expected to ship.

        They are the names in top_level.txt and Import-Name, and `_demo` for each shipped `demo`, since that is the
        usual name of a package's extension module.
        """
        wheel = self._program.wheel
        names = set(wheel.top_level_txt or ())
        for import_name in wheel.metadata.get_all("Import-Name"):
            names.add(import_name.partition(";")[0].strip())  # The value may end in "; private".
        for name in wheel.layout.top_level:
            names.add(f"_{name}")
        return names

    def _is_in_a_requirement(self, gap: str) -> bool:
        """Return whether one of the wheel's requirements installs the absent module `gap`.

        Either the requirement's name says so, as demo-redis does for `demo.redis`, or the bundled table of published
        projects lists the module. The table is consulted only if some requirement is named after the module's package.
        """
        package_words = set(projects.words(self._outermost_package(gap)))
        module_words = set(projects.words(gap)) - package_words
        for relative in self._relatives(gap):
            if module_words.intersection(projects.words(canonicalize_name(relative.name))):
                return True
        if not self.relative_that_may_have(gap):
            return False
        for project in self._required_projects:
            published = published_project(project)
            if not published:
                continue
            for import_name in published.imports:
                if gap in lineage(import_name) or import_name in lineage(gap):
                    return True
        return False

    def relative_that_may_have(self, gap: str) -> str | None:
        """Return a related requirement that may install into this wheel's package.

        A requirement demo-core may add modules to `demo`, unless the code imports it as `demo_core`.
        """
        for requirement in self._relatives(gap):
            if extras_of(requirement):
                continue
            is_imported_separately = "-".join(projects.words(requirement.name)) in self._foreign_top_names
            if not is_imported_separately:
                return requirement.name
        return None

    def _relatives(self, gap: str) -> Iterator[Requirement]:
        """Yield the requirements that are named after the package around a module, as demo-core is after `demo`."""
        own_words = set(projects.words(self._outermost_package(gap)))
        for requirement in self._program.wheel.metadata.requirements:
            is_other = canonicalize_name(requirement.name) != self._program.wheel.name
            if is_other and own_words <= set(projects.words(requirement.name)):
                yield requirement

    def _outermost_package(self, gap: str) -> str:
        """Return the outermost regular package around a module, or else its top-level name."""
        names = lineage(gap)
        for name in names:
            if name in self._program.layout.modules:
                return name
        return names[0]

    @cached_property
    def _foreign_top_names(self) -> set[str]:
        """The imported top-level names that are not the wheel's, as project names: 'demo-core' for `demo_core`."""
        tops = self._program.importers.keys() - self._program.layout.top_level
        return {"-".join(projects.words(top)) for top in tops}

    def _may_create_submodule(self, package: str, gap: str) -> bool:
        """Return whether a package's __init__ may make an absent submodule importable, as through `sys.modules`."""
        if package not in self._program.modules:
            return True
        summary = self._program.summary(package)
        parent, _, last = gap.rpartition(".")
        traits = summary.namespace.traits
        if "any-submodule" in traits or ("any-child" in traits and parent == package):
            return True
        return last in summary.namespace.submodules or summary.unread is not None
