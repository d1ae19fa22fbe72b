"""The literal `__version__` of a wheel's own package."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from .imports import projects
from .imports.statements import absolute
from .parsing.guards import Guard
from .parsing.names import VERSION
from .program import Program

_MOST_STEPS = 4


class VersionAttribute(NamedTuple):
    """`package.__version__` is this text, written at this place."""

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
        if projects.provides(wheel.name, root) and (found := _literal(program, root)):
            try:
                release = found.release
            except InvalidVersion:
                continue
            if release != Version(wheel.version.base_version):
                yield found


def _literal(program: Program, package: str) -> VersionAttribute | None:
    """Follow imports and aliases from `package.__version__` to a literal. Give up if a name is bound in two ways."""
    module, name = package, VERSION
    for _step in range(_MOST_STEPS):
        if module not in program.modules or program.is_shadowed(module):
            break
        source, namespace = program.modules[module], program.summary(module).namespace
        imports = [found for found in program.imports(module) if name in found.names and name not in found.unbound]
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
