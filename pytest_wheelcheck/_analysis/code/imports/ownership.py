"""Which absent modules a wheel should have shipped."""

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
from .statements import lineage

_ownerships: weakref.WeakKeyDictionary[Program, Ownership] = weakref.WeakKeyDictionary()


def ownership_of(program: Program) -> Ownership:
    """The one `Ownership` of a program, which lives as long as the program does."""
    if program not in _ownerships:
        _ownerships[program] = Ownership(weakref.proxy(program))
    return _ownerships[program]


class Ownership:
    """Tells the names that this wheel should have shipped from those that may come from elsewhere."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._linked: dict[str, set[bytes]] = {}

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
        if nearest == name or not all(map(str.isidentifier, name.split("."))):
            return None
        gap = lineage(name)[nearest.count(".") + 1]
        if gap.endswith(".__init__") or gap in self._extension_variants:
            return None
        above = [each for each in lineage(nearest) if each in program.layout.modules]
        if above:
            is_ours = program.layout.is_package(above[-1]) and not any(
                self._may_create_submodule(each, gap) for each in above
            )
        else:
            # A namespace package is shared, apart from the portion that is named after the project.
            is_ours = projects.is_named_for(program.wheel.name, nearest)
        return gap if is_ours and not self._is_in_a_requirement(gap) else None

    def in_other_case(self, gap: str) -> str | None:
        """Return the wheel's module whose name differs only in letter case. Imports are case-sensitive everywhere."""
        own = self._by_lower_case.get(gap.lower())
        if own and "." not in gap and (standard.is_standard(gap, self._program.supported) or self._is_required(gap)):
            return None
        return own

    def _is_required(self, top: str) -> bool:
        requirements = self._program.wheel.metadata.requirements
        others = {canonicalize_name(each.name) for each in requirements} - {self._program.wheel.name}
        return any(projects.provides(project, top) for project in others)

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
        """Whether an extension in the same folder has this module linked into it."""
        package, _, last = gap.rpartition(".")
        if package not in self._linked:
            linked: set[bytes] = set()
            for path in self._extensions.get(package, ()):
                linked.update(self._inits(path))
            self._linked[package] = linked
        return last.encode() in self._linked[package]

    def _inits(self, path: str) -> Iterator[bytes]:
        """Yield the module name of each `PyInit_name` symbol in an extension."""
        archive = self._program.wheel.archive
        info, tail = archive.files[path], b""
        with archive.open() as handle:
            for chunk in archive.chunks(handle, info, archive.local_header(handle, info)):
                yield from re.findall(rb"PyInit_(\w{1,100})\0", tail + chunk)
                tail = chunk[-128:]

    @cached_property
    def _extensions(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, paths in self._program.layout.modules.items():
            if compiled := [path for path in paths if path.endswith((".so", ".pyd"))]:
                found.setdefault(name.rpartition(".")[0], []).extend(compiled)
        return found

    @cached_property
    def _claimed(self) -> set[str]:
        """The top-level names that are the wheel's own: those in its metadata, and `_name` for each shipped `name`."""
        wheel = self._program.wheel
        declared = [name.partition(";")[0].strip() for name in wheel.metadata.get_all("Import-Name")]
        return {*declared, *(f"_{name}" for name in wheel.layout.top_level), *(wheel.top_level_txt or ())}

    def _is_in_a_requirement(self, gap: str) -> bool:
        """Whether a related requirement is named for the module, or the table of projects says who has it."""
        own_words = set(projects.words(self._outermost_package(gap)))
        telling_words = set(projects.words(gap)) - own_words
        relatives = [canonicalize_name(requirement.name) for requirement in self._relatives(gap)]
        if any(telling_words.intersection(projects.words(project)) for project in relatives):
            return True
        if not self.relative_that_may_have(gap):
            return False
        required = [canonicalize_name(each.name) for each in self._program.wheel.metadata.requirements]
        for published in filter(None, map(published_project, required)):
            if any(gap in lineage(name) or name in lineage(gap) for name in published.imports):
                return True
        return False

    def relative_that_may_have(self, gap: str) -> str | None:
        """Return a related requirement that may install into this wheel's package.

        A requirement demo-core may add modules to `demo`, unless the code imports it as `demo_core`.
        """
        for requirement in self._relatives(gap):
            if not extras_of(requirement) and "-".join(projects.words(requirement.name)) not in self._foreign_top_names:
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
        """The outermost regular package around a module, or else its top-level name."""
        names = lineage(gap)
        return next((name for name in names if name in self._program.layout.modules), names[0])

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
