"""Whether a wheel installs on a target that is named as cibuildwheel names its builds."""

from __future__ import annotations

import re
from typing import NamedTuple

from packaging.tags import Tag

from ..._errors import WheelcheckError, hide_expected
from ..._text import did_you_mean
from ..._wheel import tags
from ..._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected

_SYSTEMS = ("manylinux", "musllinux", "linux", "macosx", "win", "ios", "android", "pyodide")
_PYODIDE = ("pyodide", "pyemscripten", "emscripten")
_FAT = {"universal2": ("x86_64", "arm64"), "intel": ("x86_64", "i386"), "universal": ("x86_64", "i386")}


class Identifier(NamedTuple):
    """cp313t-manylinux_x86_64 is ('cp', 13, True, the platform)."""

    implementation: str
    minor: int
    free_threaded: bool
    platform: tags.Platform


def parse_identifier(text: str) -> Identifier:
    match = re.fullmatch(r"(cp|pp|gp)3(\d{1,2})(t?)(?:_\d+)?-(\w+)", text)
    platform = tags.parse_platform(match[4]) if match else None
    if not (match and platform and platform.system in _SYSTEMS and platform.architecture):
        guess = did_you_mean(platform.system, _SYSTEMS) if platform and platform.system not in _SYSTEMS else ""
        raise WheelcheckError(
            f"{text!r} is not a build identifier{guess}; write it as in cp312-win_amd64, cp313t-manylinux_x86_64 "
            "or cp3{11,12}-macosx_arm64"
        )
    return Identifier(match[1].replace("gp", "graalpy"), int(match[2]), bool(match[3]), platform)


def covers(wheel: WheelFile, target: Identifier) -> bool:
    if not wheel.metadata.admits(3, target.minor):
        return False
    return any(_fits_python(tag, target) and _fits_platform(tag, target.platform) for tag in wheel.tags)


def _fits_python(tag: Tag, target: Identifier) -> bool:
    match = re.fullmatch(r"([a-z]+)3(\d{0,2})", tag.interpreter)
    if not match:
        return False
    minor = int(match[2] or 0)
    if match[1] == "py":
        return tag.abi == "none" and minor <= target.minor
    if match[1] != target.implementation:
        return False
    if tag.abi.startswith("abi3"):
        return minor <= target.minor and (tag.abi == "abi3t") == target.free_threaded
    free_threaded = bool(re.fullmatch(r"cp\d+td?", tag.abi))
    return (not match[2] or minor == target.minor) and (tag.abi == "none" or free_threaded == target.free_threaded)


def _fits_platform(tag: Tag, wanted: tags.Platform) -> bool:
    if tag.platform == "any":
        return True
    have = tags.parse_platform(tag.platform)
    system = "pyodide" if have.system in _PYODIDE else have.system
    return (
        system == wanted.system
        and wanted.architecture in (have.architecture, *_FAT.get(have.architecture, ()))
        and (not wanted.floor or have.floor <= wanted.floor)
    )
