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
    """Those that name another release than the wheel. A part such as 'rc1' or '+cpu' is often left to the build."""
    wheel = program.wheel
    for root in program.roots if wheel.version else ():
        if projects.provides(wheel.name, root) and (found := _literal(program, root)):
            try:
                release = found.release
            except InvalidVersion:
                continue
            if wheel.version and release != Version(wheel.version.base_version):
                yield found


def _literal(program: Program, package: str) -> VersionAttribute | None:
    """Follows imports and aliases, as long as each module has the name in just one way."""
    module, name = package, VERSION
    for _step in range(_MOST_STEPS):
        if module not in program.modules or program.is_hidden(module):
            break
        source, namespace = program.modules[module], program.summary(module).namespace
        imports = [each for each in program.imports(module) if name in set(each.names).difference(each.unbound)]
        if imports:
            if name in namespace.names or [each.guard for each in imports] != [Guard()]:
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
