"""Stubs that a type checker cannot use, and extensions that have no stub."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..._wheel.layout import is_extension, is_mypyc_helper
from .. import py_typed
from . import roles
from .imports.statements import Import, absolute, lineage
from .program import Module, Program
from .python_versions.pythons import RUNNING
from .summary import ModuleSummary

# A type checker reads these forms of PEP 695 and PEP 696 in a stub, whichever Python the stub is for.
_TYPE_PARAMETERS = re.compile(rb"^[ \t]*(type \w+ *[=\[]|(class|def|async def) \w+ *\[)", re.MULTILINE)
_PARSES_TYPE_PARAMETERS = RUNNING >= (3, 13)
_SILENCED = re.compile(rb"#\s*(type|pyright|ty|pyrefly):\s*ignore")


class StubFault(NamedTuple):
    """A fault in a stub: either it does not parse, for `reason`, or it imports the missing module `lost`."""

    stub: Module
    line: int
    reason: str = ""
    lost: str = ""


@lru_cache(maxsize=1)
def stubs_of(program: Program) -> Stubs:
    """Return the `Stubs` that all the rules on one wheel share."""
    return Stubs(program)


class Stubs:
    """The stubs of a wheel, by the names of the modules that they describe."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._layout = program.layout
        self._stubs: dict[str, Module] = {}
        self._site_paths: dict[str, str] = {}
        for site_path, path in self._layout.site.items():
            if site_path.endswith(".pyi") and (stub := _module_of(site_path, path)):
                self._stubs[stub.name] = stub
                self._site_paths[stub.name] = site_path

    def faults(self) -> Iterator[StubFault]:
        for name, summary in self._summaries.items():
            stub = self._stubs[name]
            if summary.unread and summary.unread.cause == "syntax" and not self._may_be_too_new(stub):
                yield StubFault(stub, summary.unread.line, reason=summary.unread.reason)
            yield from self._broken_imports(stub, summary)

    def _broken_imports(self, stub: Module, summary: ModuleSummary) -> list[StubFault]:
        """Return the imports of missing modules, except on lines with a comment such as `# type: ignore`."""
        faults = []
        for imported in summary.imports:
            for lost in self._lost_modules(stub, imported):
                faults.append(StubFault(stub, imported.line, lost=lost))
        if not faults:
            return []
        lines = self._program.wheel.archive.read(stub.path).splitlines()
        return [fault for fault in faults if not _SILENCED.search(lines[fault.line - 1])]

    def is_promised(self, stub: Module) -> bool:
        """Return whether the package tells type checkers to use this stub (PEP 561)."""
        return py_typed.is_marked(self._program.wheel, self._site_paths[stub.name].rpartition("/")[0])

    def extensions_without_stub(self) -> dict[str, str]:
        """Return the path of each extension of a typed package that neither a stub nor a source file describes."""
        extensions = {}
        for name, paths in self._layout.modules.items():
            if name in self._stubs or is_mypyc_helper(name) or not all(map(is_extension, paths)):
                continue
            folder = self._program.site_path(name).rpartition("/")[0]
            if not py_typed.is_marked(self._program.wheel, folder) or self._program.is_auxiliary(name):
                continue
            binary = self._program.wheel.scanned[paths[0]].binary
            is_plain_library = binary is not None and binary.has_init is False
            if not is_plain_library and not self._is_behind_stubs(name):
                extensions[name] = paths[0]
        return extensions

    def _is_behind_stubs(self, extension: str) -> bool:
        """Return whether every module that imports an extension has a stub, and none of those stubs imports it.

        Tests and examples need no stub, since users do not import them.
        """
        all_importers = {module.name for module, _ in self._program.imports_of(extension)}
        importers = {name for name in all_importers if not self._program.is_auxiliary(name)}
        if not importers or not importers.issubset(self._summaries):
            return False
        for name in importers:
            for imported in self._summaries[name].imports:
                if imported._replace(module=_absolute(imported, self._stubs[name])).asks_for(extension):
                    return False
        return True

    @cached_property
    def _summaries(self) -> dict[str, ModuleSummary]:
        """The stubs that describe the wheel's modules. Those among tests, templates or vendored code are left out."""
        judged = {}
        for name, site_path in self._site_paths.items():
            if not roles.is_in_auxiliary_folder(self._layout, site_path, self._program.wheel.name):
                judged[name] = self._stubs[name].path
        return self._program.stub_summaries(judged)

    def _lost_modules(self, stub: Module, imported: Import) -> list[str]:
        """Return the modules that one import in a stub needs, and that the wheel should have but lacks."""
        module = _absolute(imported, stub)
        if not module or imported.guard.survives() or imported.guard.handling:
            return []
        if missing := self._missing_part(module):
            return [missing]
        submodules = self._possible_submodules.get(module)
        if not submodules or not self._is_complete_package(module):
            return []
        lost = []
        for name in imported.names:
            if name not in submodules:
                continue
            submodule = f"{module}.{name}"
            if self._missing_part(submodule) and not self._may_define(module, name):
                lost.append(submodule)
        return lost

    def _missing_part(self, module: str) -> str | None:
        """Return the outermost absent part of a module's name, if the package that should hold it is this wheel's."""
        if module in self._present:
            return None
        for name in lineage(module):
            if name not in self._present and not self._program.has(name):
                package = name.rpartition(".")[0]
                return name if self._is_complete_package(package) and not name.endswith(".__init__") else None
        return None

    def _is_complete_package(self, name: str) -> bool:
        """Return whether this wheel has all of a package. That is not so for a namespace package or partial stubs."""
        if name in self._stubs and self._stubs[name].package == name:
            return not self._is_partial(self._site_paths[name])
        init = self._program.site_path(name)
        if not self._layout.is_package(name):
            return False
        return init not in self._layout.site or not py_typed.is_namespace_declaration(self._program.wheel, init)

    def _is_partial(self, site_path: str) -> bool:
        top = site_path.partition("/")[0]
        marker = self._layout.site.get(f"{top}/py.typed")
        return top.endswith("-stubs") and bool(marker and b"partial" in self._program.wheel.archive.read(marker))

    @cached_property
    def _possible_submodules(self) -> dict[str, set[str]]:
        """For each stub, the names in it that may be submodules.

        Only `from . import name` in a package's stub shows that a name is a submodule. Without that, the stub may just
        be incomplete.
        """
        return {name: _imported_only_from_itself(name, summary) for name, summary in self._summaries.items()}

    def _may_define(self, package: str, name: str) -> bool:
        """Return whether a package's __init__.pyi may define a name, for example as a class or a variable."""
        # The short summary of a stub lists only its imports. To get the names that it defines, the stub is summarised
        # again as an ordinary module.
        summary = self._program.reader.summary_of_scanned(self._stubs[package].path)
        return not summary.was_parsed or name in summary.namespace.names or "__getattr__" in summary.namespace.names

    def _may_be_too_new(self, stub: Module) -> bool:
        """Return whether a stub has type parameters that a type checker reads, but the running Python may not."""
        if _PARSES_TYPE_PARAMETERS:
            return False
        return bool(_TYPE_PARAMETERS.search(self._program.wheel.archive.read(stub.path)))

    @cached_property
    def _present(self) -> set[str]:
        """The modules that have a stub, and the packages above them."""
        present = set()
        for name in self._stubs:
            present.update(lineage(name))
        return present


def _imported_only_from_itself(package: str, summary: ModuleSummary) -> set[str]:
    """Return the names that a package's stub imports from that package, if no other import may define them."""
    if summary.unread:
        return set()
    from_itself: set[str] = set()
    from_others: set[str] = set()
    for imported in summary.imports:
        if "*" in imported.names:
            return set()
        if imported.module in (".", package):
            from_itself.update(imported.names)
        else:
            from_others.update(imported.names)
    return {name for name in from_itself - from_others if not name.startswith("__")}


def _absolute(imported: Import, stub: Module) -> str:
    return absolute(imported.module, stub.package) or ""


def _module_of(site_path: str, path: str) -> Module | None:
    """Return the module that a stub describes, or None if no import can name it."""
    parts = site_path.removesuffix(".pyi").split("/")
    parts[0] = parts[0].removesuffix("-stubs")
    if not all(map(str.isidentifier, parts)):
        return None
    package = ".".join(parts[:-1])
    return Module(package if parts[-1] == "__init__" else ".".join(parts), path, package)
