"""The Python that a wheel is installed for, and whether it can run the wheel."""

from __future__ import annotations

import json
import os
import platform
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from packaging.markers import default_environment

from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.pythons import allows
from ..._wheel.wheelfile import WheelFile
from .. import interpreters
from ..index.fit import Installable, Rank, best_rank

__tracebackhide__ = hide_expected

_OLDEST = (3, 6)
_DESCRIBE = """\
import glob, json, os, platform, sys, sysconfig
folders = [sysconfig.get_config_var("WHEEL_PKG_DIR"), os.path.join(sysconfig.get_path("stdlib"), "ensurepip/_bundled")]
print(json.dumps({
    "markers": {
        "implementation_name": sys.implementation.name,
        "implementation_version": "%d.%d.%d" % sys.implementation.version[:3],
        "platform_machine": platform.machine(),
        "platform_python_implementation": platform.python_implementation(),
        "python_full_version": platform.python_version().rstrip("+"),
        "python_version": "%d.%d" % sys.version_info[:2],
    },
    "maxsize": sys.maxsize,
    "platform": sysconfig.get_platform(),
    "pips": [path for folder in folders if folder for path in glob.glob(os.path.join(folder, "pip-*.whl"))],
}))
"""


class Runtime(NamedTuple):
    """A Python to install for. `bundled_pip` is the wheel that the interpreter's own ensurepip would install."""

    interpreter: interpreters.Interpreter
    markers: Mapping[str, str]
    installable: Installable
    bundled_pip: Path | None = None

    def __str__(self) -> str:
        return f"Python {self.markers['python_full_version']}"

    def rank(self, wheel: WheelFile) -> Rank | None:
        """Return a sort key in which lower is better, or None if the wheel's tags do not fit."""
        return best_rank(self.installable, wheel.tags)

    def why_not(self, wheel: WheelFile) -> str | None:
        """Return the reason why this Python cannot run the wheel, or None if it can."""
        if self.rank(wheel) is None:
            return f"its tags are not for this Python and platform ({self.installable})"
        needed = wheel.metadata.requires_python
        if not allows(needed, self.interpreter.version):
            return f"it requires Python {needed}, and this is {self.markers['python_full_version']}"
        return None


def find_runtime(python: object, root: Path) -> Runtime:
    """Find a Python by its version ("3.12"), its command ("pypy3"), or its path, which is relative to `root`.

    If `python` is None, return the running interpreter.
    """
    if python is not None and not (isinstance(python, (str, os.PathLike)) and os.fspath(python).strip()):
        raise WheelcheckError(f'python is a version in a string, as "3.10", or an interpreter\'s path, not {python!r}')
    interpreter = interpreters.find(None if python is None else os.fspath(python), root)
    our_markers = {name: str(value) for name, value in default_environment().items()}
    if interpreter.is_ours:
        return Runtime(interpreter, our_markers, Installable(None, None))
    if interpreter.version < _OLDEST:
        raise WheelcheckError(
            printable(f"{interpreter.executable} is too old to install into; that needs Python 3.6 or later")
        )
    try:
        command = [interpreter.executable, "-I", "-c", _DESCRIBE]
        output = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60).stdout
        facts = json.loads(output.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        raise WheelcheckError(printable(f"{interpreter.executable} does not run")) from None
    markers = our_markers | facts["markers"]
    is_our_machine = markers["platform_machine"] == platform.machine() and facts["maxsize"] == sys.maxsize
    platform_tag = None if is_our_machine else facts["platform"].replace("-", "_")
    prefix = "pypy" if markers["implementation_name"] == "pypy" else ""
    suffix = "t" if interpreter.free_threaded else ""
    installable = Installable(platform_tag, f"{prefix}{markers['python_version']}{suffix}")
    bundled_pip = Path(facts["pips"][0]) if facts["pips"] else None
    return Runtime(interpreter, markers, installable, bundled_pip)
