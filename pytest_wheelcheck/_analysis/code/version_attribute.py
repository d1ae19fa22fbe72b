"""The literal `__version__` of a wheel's own package."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from packaging.version import Version

from .imports import projects
from .imports.statements import Import, absolute
from .parsing.guards import Guard
from .parsing.names import VERSION
from .program import Program

# How many imports and aliases are followed from `__version__` to its literal.
_MOST_STEPS = 4


class VersionAttribute(NamedTuple):
    """The value of `package.__version__`, with the file and line where that literal stands."""

    package: str
    text: str
    path: str
    line: int

    @property
    def release(self) -> Version:
        return Version(Version(self.text).base_version)


def stale(program: Program) -> Iterator[VersionAttribute]:
    """Yield each `__version__` that names another release than the wheel.

    A suffix such as 'rc1' or '+cpu' is ignored, since the build often adds it.
    """
    wheel = program.wheel
    if not wheel.version:
        return
    for root in program.roots:
        if not projects.provides(wheel.name, root):
            continue
        attribute = _literal(program, root)
        if attribute is None:
            continue
        try:
            release = attribute.release
        except ValueError:
            continue
        if release != Version(wheel.version.base_version):
            yield attribute


def _binds(imported: Import, name: str) -> bool:
    """Return whether an import binds a name as it is, as `from .about import __version__` does."""
    return name in imported.names and name not in imported.unbound


def _literal(program: Program, package: str) -> VersionAttribute | None:
    """Follow imports and aliases from `package.__version__` to a literal. Give up if a name is bound in two ways."""
    module, name = package, VERSION
    for _step in range(_MOST_STEPS):
        if module not in program.modules or program.is_shadowed(module):
            break
        source, namespace = program.modules[module], program.summary(module).namespace
        imports = [imported for imported in program.imports(module) if _binds(imported, name)]
        if imports:
            if name in namespace.names or len(imports) > 1 or imports[0].guard != Guard():
                break
            module = imports[0].module
        elif name in namespace.versions:
            return VersionAttribute(package, namespace.versions[name], source.path, namespace.names[name])
        elif origin := absolute(namespace.version_aliases.get(name, ""), source.package):
            owner, _, name = origin.rpartition(".")
            module = owner or module
        else:
            break
    return None
