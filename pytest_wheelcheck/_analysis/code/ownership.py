"""Which absent modules a wheel should have shipped."""

from __future__ import annotations

import re
import weakref
from collections.abc import Iterator
from functools import cached_property

from packaging.utils import canonicalize_name

from ..._wheel.metadata import extras_of
from . import projects
from .old_imports import lineage
from .old_program import OldProgram

# A package with one of these finds submodules elsewhere than in its folder.
_OPEN_PACKAGE = r"__path__\s*(?:\+?=[^=]|\.(?:append|insert|extend)|\[:\])|declare_namespace|meta_path"
_MOST_KEYS = 200

_ownerships: weakref.WeakKeyDictionary[OldProgram, Ownership] = weakref.WeakKeyDictionary()


def ownership_of(program: OldProgram) -> Ownership:
    """The one `Ownership` of a program, which lives as long as the program does."""
    if program not in _ownerships:
        _ownerships[program] = Ownership(weakref.proxy(program))
    return _ownerships[program]


class Ownership:
    """Tells the names that this wheel should have shipped from those that may come from elsewhere."""

    def __init__(self, program: OldProgram) -> None:
        self._program = program
        self._traits: dict[str, tuple[bool, list[str], set[str]]] = {}
        self._linked: dict[str, set[bytes]] = {}

    def gap(self, name: str) -> str | None:
        """For a module that is ours and absent, the outermost package or module that is absent with it."""
        program = self._program
        nearest = program.nearest(name)
        if not nearest:
            gap = name.partition(".")[0]
            return gap if gap in self._claimed and not self._may_be_in_a_requirement(gap, gap) else None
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
            is_ours = projects.provides(program.facts.name, nearest)
        owner = above[0] if above else name.partition(".")[0]
        return gap if is_ours and not self._may_be_in_a_requirement(owner, gap) else None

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
        archive = self._program.facts.archive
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
        facts = self._program.facts
        declared = [name.partition(";")[0].strip() for name in facts.metadata.get_all("Import-Name")]
        return {*declared, *(f"_{name}" for name in facts.layout.top_level), *(facts.top_level_txt or ())}

    def _may_be_in_a_requirement(self, package: str, gap: str) -> bool:
        """Projects that are split up install into each other's packages, and are named alike."""
        ours = set(projects.words(package))
        for requirement in self._program.facts.metadata.requirements:
            theirs = projects.words(requirement.name)
            if ours <= set(theirs) and canonicalize_name(requirement.name) != self._program.facts.name:
                if set(theirs) & set(projects.words(gap)) - ours:
                    return True
                if not extras_of(requirement) and "-".join(theirs) not in self._elsewhere:
                    return True
        return False

    @cached_property
    def _elsewhere(self) -> set[str]:
        """The requirements that are imported under a top-level name of their own."""
        tops = {name.partition(".")[0] for name in self._program.imported} - self._program.layout.top_level
        return {"-".join(projects.words(top)) for top in tops}

    def _is_open(self, package: str, gap: str) -> bool:
        """Whether a package's __init__ may make a submodule appear."""
        if not (module := self._program.modules.get(package)):
            return True
        if package not in self._traits:
            source = self._program.source(module)
            # Lazy importers are handed the package's name and a table of what to put in it.
            is_lazy = re.search(r"\(\s*__name__\s*,", source.text) and "__getattr__" not in source.text
            self._traits[package] = (
                bool(re.search(_OPEN_PACKAGE, source.code)),
                re.findall(r"sys\.modules\[(.{1,200})\] *=[^=]", source.text)[:_MOST_KEYS],
                set(re.findall(r"""["'](\w+)["']\s*:""", source.text) if is_lazy else ()),
            )
        is_open, keys, table = self._traits[package]
        last = gap.rpartition(".")[2]
        # A computed key may be any child. A literal one says which.
        is_computed = gap == f"{package}.{last}" and any(not re.search(r"\w[\"']$|^__name__$", key) for key in keys)
        return is_open or is_computed or last in table or any(key[:-1].endswith(last) for key in keys)
