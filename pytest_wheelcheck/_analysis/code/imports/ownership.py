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
        """For a module that is ours and absent, the outermost package or module that is absent with it."""
        gap = self.possible_gap(name)
        return gap if gap and not self.relative_that_may_have(gap) else None

    def possible_gap(self, name: str) -> str | None:
        """As `gap`, but also where only a related requirement's name suggests that the module is not ours."""
        program = self._program
        nearest = program.nearest(name)
        if not nearest:
            gap = name.partition(".")[0]
            is_claimed = gap in self._claimed or self.in_other_case(gap)
            return gap if is_claimed and not self._is_in_a_requirement(gap) else None
        if nearest == name or not all(map(str.isidentifier, name.split("."))):
            return None
        gap = lineage(name)[nearest.count(".") + 1]
        if gap.endswith(".__init__") or gap in self._variants:
            return None
        above = [each for each in lineage(nearest) if each in program.layout.modules]
        if above:
            is_ours = program.layout.is_package(above[-1]) and not any(self._is_open(each, gap) for each in above)
        else:
            # A namespace package is shared, apart from the portion that is named after the project.
            is_ours = projects.is_named_for(program.wheel.name, nearest)
        return gap if is_ours and not self._is_in_a_requirement(gap) else None

    def in_other_case(self, gap: str) -> str | None:
        """What the wheel has under the same name, but for letter case. Python minds that on every system."""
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
    def _variants(self) -> set[str]:
        """Extensions with a suffix of their own, such as 'x.avx2.cpython-312-darwin.so', which a loader picks from."""
        binaries = (path.rpartition("/") for path in self._program.layout.site if path.endswith((".so", ".pyd")))
        return {f"{folder}/{base.partition('.')[0]}".lstrip("/").replace("/", ".") for folder, _, base in binaries}

    def is_inside_an_extension(self, gap: str) -> bool:
        """Whether an extension in the same folder has this module linked into it."""
        package, _, last = gap.rpartition(".")
        if package not in self._linked:
            self._linked[package] = {name for path in self._extensions.get(package, ()) for name in self._inits(path)}
        return last.encode() in self._linked[package]

    def _inits(self, path: str) -> Iterator[bytes]:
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
        """Top-level names that the wheel's metadata, or their likeness to a shipped name, mark as its own."""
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
        published = filter(None, map(published_project, required))
        names = [name for project in published for name in project.imports]
        return any(gap in lineage(name) or name in lineage(gap) for name in names)

    def relative_that_may_have(self, gap: str) -> str | None:
        """A related requirement that the code imports under no name of its own, and so may install into our package."""
        for requirement in self._relatives(gap):
            if not extras_of(requirement) and "-".join(projects.words(requirement.name)) not in self._elsewhere:
                return requirement.name
        return None

    def _relatives(self, gap: str) -> Iterator[Requirement]:
        """Projects that are split up install into each other's packages, and are named alike."""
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
    def _elsewhere(self) -> set[str]:
        """The requirements that are imported under a top-level name of their own."""
        tops = self._program.importers.keys() - self._program.layout.top_level
        return {"-".join(projects.words(top)) for top in tops}

    def _is_open(self, package: str, gap: str) -> bool:
        """Whether a package's __init__ may make a submodule appear."""
        if package not in self._program.modules:
            return True
        summary = self._program.summary(package)
        parent, _, last = gap.rpartition(".")
        traits = summary.namespace.traits
        if "any-submodule" in traits or ("any-child" in traits and parent == package):
            return True
        return last in summary.namespace.submodules or summary.unread is not None
