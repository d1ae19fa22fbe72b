"""The environments that a wheel may be installed in, and whether a marker holds in one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from packaging.markers import Marker
from packaging.requirements import Requirement

from .pythons import Python


class System(NamedTuple):
    """An operating system, with the values that it gives to environment markers.

    Attributes:
        family: Its family of platform tags, as in `tags.FAMILIES`.
        machines: The usual values of the marker `platform_machine`.
    """

    family: str
    sys_platform: str
    platform_system: str
    os_name: str
    machines: tuple[str, ...]


LINUX = System("linux", "linux", "Linux", "posix", ("x86_64", "aarch64"))
MACOS = System("macos", "darwin", "Darwin", "posix", ("arm64", "x86_64"))
WINDOWS = System("windows", "win32", "Windows", "nt", ("AMD64", "ARM64"))
COMMON_SYSTEMS = (LINUX, MACOS, WINDOWS)
SYSTEMS = (
    *COMMON_SYSTEMS,
    System("ios", "ios", "iOS", "posix", ("arm64",)),
    System("android", "android", "Android", "posix", ("aarch64", "x86_64")),
    System("pyodide", "emscripten", "Emscripten", "posix", ("wasm32",)),
)

# The values of `implementation_name`, each with its `platform_python_implementation`.
IMPLEMENTATIONS = {"cpython": "CPython", "pypy": "PyPy"}
# Markers are evaluated for 3.X.0 and 3.X.99, as a sample of all the micro releases of Python 3.X.
_MICRO_VERSIONS = (0, 99)


class Environment(NamedTuple):
    """A minor version of Python on a system. It stands for every micro version and every usual processor."""

    python: Python
    system: System
    implementation: str = "cpython"

    def marker_values(self) -> Iterator[dict[str, str]]:
        """Yield the marker values for each micro version and processor.

        Every marker gets a value, because packaging would fill in a missing one from the host.
        """
        minor_version = f"{self.python[0]}.{self.python[1]}"
        for micro, machine in product(_MICRO_VERSIONS, self.system.machines):
            yield {
                "implementation_name": self.implementation,
                "implementation_version": f"{minor_version}.{micro}",
                "os_name": self.system.os_name,
                "platform_machine": machine,
                "platform_python_implementation": IMPLEMENTATIONS[self.implementation],
                "platform_release": f"{micro}.0",
                "platform_system": self.system.platform_system,
                "platform_version": "1",
                "python_full_version": f"{minor_version}.{micro}",
                "python_version": minor_version,
                "sys_platform": self.system.sys_platform,
            }


def systems_of(families: Collection[str]) -> tuple[System, ...]:
    """Return the systems for these families of platform tags. A pure wheel gets Linux, macOS and Windows."""
    systems = tuple(system for system in SYSTEMS if system.family in families)
    return systems or COMMON_SYSTEMS


def environments_of(
    pythons: Iterable[Python], systems: Iterable[System] = COMMON_SYSTEMS, implementations: Iterable[str] = ("cpython",)
) -> list[Environment]:
    """Return every combination of these versions, systems and implementations."""
    combinations = product(sorted(pythons), systems, implementations)
    return [Environment(python, system, implementation) for python, system, implementation in combinations]


def evaluate(marker: Marker, values: Mapping[str, str], extra: str = "") -> bool | None:
    """Return whether a marker holds for these values, or None if the marker cannot be evaluated."""
    try:
        return marker.evaluate({**values, "extra": extra})
    except (ValueError, KeyError, RecursionError):
        return None


def may_hold(marker: Marker, environments: Iterable[Environment], extra: str = "") -> bool:
    """Return whether a marker holds in any of these environments. One that cannot be evaluated counts as holding."""
    for environment in environments:
        for values in environment.marker_values():
            if evaluate(marker, values, extra) is not False:
                return True
    return False


def applies(requirement: Requirement, values: Mapping[str, str], extras: Collection[str] = ()) -> bool:
    """Return whether a requirement is installed, given these marker values and the requested extras."""
    if requirement.marker is None:
        return True
    return any(evaluate(requirement.marker, values, extra) for extra in ("", *extras))
