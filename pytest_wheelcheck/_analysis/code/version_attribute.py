"""The literal `__version__` of a wheel's own package."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from . import projects
from .guards import Guard
from .names import VERSION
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
    """Follows `from ._version import __version__`, as long as each module has it in just one way."""
    name = package
    for _ in range(_MOST_STEPS):
        if name not in program.modules or program.is_hidden(name):
            break
        namespace = program.summary(name).namespace
        imports = [each for each in program.imports(name) if VERSION in set(each.names).difference(each.unbound)]
        if namespace.version and not imports:
            return VersionAttribute(package, namespace.version, program.modules[name].path, namespace.names[VERSION])
        if VERSION in namespace.names or [each.guard for each in imports] != [Guard()]:
            break
        name = imports[0].module
    return None
