"""assert_imports: the one matcher that runs a wheel's code."""

from __future__ import annotations

import json
import sys
import tempfile
import time
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.tags import sys_tags

from ..._errors import WheelcheckError, hide_expected
from ..._sources import cache, environment, process
from ..._sources.frontends import Command, make_venv, module, venv_python
from ..._text import did_you_mean, printable, redact
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem
from .arguments import at_least_one

__tracebackhide__ = hide_expected

IMPORT_TIMEOUT = 300

# It reports through a file, since the module may print anything, and imports nothing before the module does, since
# that could hide a circular or a forgotten import.
_PROBE = """\
import sys
name, report = sys.argv[1:]
del sys.argv[1:]
try:
    __import__(name)
except BaseException as error:
    import traceback
    frames = [each for each in traceback.extract_tb(error.__traceback__) if not each.filename.startswith("<")]
    result = {
        "error": f"{type(error).__name__}: {error}",
        "missing": error.name if isinstance(error, ModuleNotFoundError) else None,
        "frames": [[each.filename, each.lineno] for each in frames],
    }
else:
    result = {}
import json
with open(report, "w", encoding="utf-8") as file:
    json.dump(result, file)
import os
os._exit(0)
"""

# Dependencies can take minutes to install, so the calls on one wheel share an environment.
_environments: weakref.WeakKeyDictionary[WheelFile, Path] = weakref.WeakKeyDictionary()


def imports(evidence: Evidence, modules: Iterable[str]) -> Iterator[Problem]:
    names = list(dict.fromkeys(at_least_one(modules, "assert_imports", "module")))
    if odd := [name for name in names if not all(part.isidentifier() for part in name.split("."))]:
        raise WheelcheckError(f"assert_imports() takes dotted module names such as 'package.module', not {odd[0]!r}")
    wheel = evidence.wheel
    _require_installable(wheel)
    for name in names:
        try:
            problem = _not_shipped(wheel, name) or _import(wheel, name)
        except OSError as error:
            raise WheelcheckError(printable(f"cannot make an environment for {wheel.filename}: {error}")) from None
        if problem:
            yield problem._replace(message=f"{name}: {problem.message}")


def _require_installable(wheel: WheelFile) -> None:
    wheel.require_intact()
    version = ".".join(map(str, sys.version_info[:3]))
    reason = None
    if (needed := wheel.metadata.requires_python) and version not in needed:
        reason = f"it requires Python {needed}, and this is {version}"
    if wheel.tags.isdisjoint(sys_tags()):
        reason = f"its tags are not for this Python and platform ({next(iter(sys_tags()))})"
    if reason:
        raise WheelcheckError(
            printable(
                f"cannot import from {wheel.filename} here: {reason}. "
                "assert_installs() and assert_extension() check a wheel for any platform."
            )
        )


def _not_shipped(wheel: WheelFile, name: str) -> Problem | None:
    """A module that comes from the standard library or from a dependency would import, and prove nothing."""
    layout = wheel.layout
    parts = name.split(".")
    above = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
    if parts[0] in sys.stdlib_module_names:
        return Problem(f"{parts[0]} is a name of the standard library, which Python finds first")
    # A module can make submodules at run time, and a .pth file can add any folder to the path.
    if "/".join(parts) in layout.folders or any(each in layout.modules for each in above):
        return None
    if parts[0] not in layout.folders and any(path.endswith(".pth") and "/" not in path for path in layout.site):
        return None
    return Problem(f"the wheel has no such module{did_you_mean(name, layout.modules)}")


def _import(wheel: WheelFile, name: str) -> Problem | None:
    """What went wrong, if anything. Each module gets a process of its own, so that none leans on another."""
    python = venv_python(_environment(wheel))
    with cache.scratch() as work:
        (empty := work / "cwd").mkdir()
        report, log, env = work / "report", work / "log", environment.for_tools({})
        command: Command = [python, "-I", "-X", "utf8", "-X", "faulthandler", "-c", _PROBE, name, report]
        status = process.run(command, empty, env, log, deadline=time.monotonic() + IMPORT_TIMEOUT)
        if not report.exists():
            ending = (
                f"ended Python with status {status}" if status is not None else f"took over {IMPORT_TIMEOUT} seconds"
            )
            return Problem(f"importing it {ending}", details=tuple(process.last_lines(log, 8)))
        result = json.loads(report.read_bytes())
    if not result:
        return None
    places = [(Path(path).as_posix().rpartition("site-packages/")[2], line) for path, line in result["frames"]]
    own = [(path, line) for path, line in places if path in wheel.layout.site][-1:]
    message, *details = redact(result["error"]).splitlines()[:10]
    details += [f"at {path}:{line}" for path, line in own]
    hint = _fix(wheel, result["missing"]) if result["missing"] else ""
    return Problem(message, tuple(path for path, _ in own), hint, details=tuple(details))


def _fix(wheel: WheelFile, missing: str) -> str:
    top, layout = missing.partition(".")[0], wheel.layout
    if top in layout.top_level:
        others = [name for name in layout.modules if not missing.startswith(f"{name}.")]
        return f"ship {missing}, which the wheel lacks{did_you_mean(missing, others)}"
    return f"declare the dependency that provides {top}, or ship {top} if it is your own"


def _environment(wheel: WheelFile) -> Path:
    if wheel not in _environments:
        work = Path(tempfile.mkdtemp(prefix="wheelcheck-")).resolve()
        remove = weakref.finalize(wheel, cache.remove, work)
        env, log, folder = environment.for_tools({}), work / "log", work / "env"
        env["PIP_NO_DEPS"] = env["PIP_REQUIRE_HASHES"] = env["PIP_DRY_RUN"] = "0"  # whatever the user's pip is set to
        install = [*module(sys.executable, "pip"), "--python", venv_python(folder), "install", "--quiet"]
        install += ["--ignore-installed", "--no-compile", "--no-warn-script-location", wheel.path]
        if process.run(make_venv(sys.executable, folder), work, env, log) or process.run(install, Path.cwd(), env, log):
            said = map(environment.Scrubber(env), process.last_lines(log, 8))
            message = "\n  ".join([printable(f"cannot install {wheel.filename} and its dependencies:"), *said])
            remove()
            raise WheelcheckError(message)
        _environments[wheel] = folder
    return _environments[wheel]
