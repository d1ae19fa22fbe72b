"""Whether a wheel installs on a target that is named as cibuildwheel names its builds."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._errors import WheelcheckError, hide_expected
from ..._text import did_you_mean
from ..._wheel import tags
from ..._wheel.pythons import PythonBuild, allows, preference
from ..._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected

_SYSTEMS = ("manylinux", "musllinux", "linux", "macosx", "win", "ios", "android", "pyodide")


class Identifier(NamedTuple):
    """A target, such as cp313t-manylinux_x86_64."""

    interpreter: PythonBuild
    platform: tags.Platform


def parse_identifier(text: str) -> Identifier:
    match = re.fullmatch(r"(cp|pp|gp)3(\d{1,2})(t?)(?:_(\d+))?-(\w+)", text)
    platform = tags.parse_platform(match[5]) if match else None
    if not (match and platform and platform.system in _SYSTEMS and platform.architecture):
        guess = did_you_mean(platform.system, _SYSTEMS) if platform and platform.system not in _SYSTEMS else ""
        raise WheelcheckError(
            f"{text!r} is not a build identifier{guess}; write it as in cp312-win_amd64, cp313t-manylinux_x86_64 "
            "or cp3{11,12}-macosx_arm64"
        )
    implementation = match[1].replace("gp", "graalpy")
    return Identifier(PythonBuild(implementation, (3, int(match[2])), bool(match[3]), match[4] or ""), platform)


def covers(wheel: WheelFile, target: Identifier) -> bool:
    """Whether an installer on the target would take the wheel."""
    if not allows(wheel.metadata.requires_python, target.interpreter.version):
        return False
    platforms = (tag.platform for tag in wheel.tags if preference(target.interpreter, tag) is not None)
    return any(each == "any" or target.platform.installs(tags.parse_platform(each)) for each in platforms)
