"""assert_imports and assert_all_import: the matchers that import the installed wheel."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Iterator

from ..._analysis.running.survey import deciding_trial, survey
from ..._analysis.running.trial import try_each
from ..._errors import WheelcheckError, hide_expected
from ..._sources.installing.venv import Venv
from ..._text import did_you_mean, printable
from ..._wheel.wheelfile import WheelFile
from .. import import_problems
from ..rule import Evidence, Problem
from .arguments import at_least_one

__tracebackhide__ = hide_expected

# This is the limit, in seconds, on importing a module that the user named.
IMPORT_TIMEOUT = 300


def imports(evidence: Evidence, modules: Iterable[str]) -> Iterator[Problem]:
    names = list(dict.fromkeys(at_least_one(modules, "assert_imports", "module")))
    for name in names:
        if not all(part.isidentifier() for part in name.split(".")):
            raise WheelcheckError(f"assert_imports() takes dotted module names such as 'package.module', not {name!r}")
    wheel = evidence.wheel
    why_absent = {}
    shipped = []
    for name in names:
        if reason := _why_not_shipped(wheel, name):
            why_absent[name] = reason
        else:
            shipped.append(name)
    trials = try_each(evidence.installation.shared(), shipped, IMPORT_TIMEOUT) if shipped else {}
    for name in names:
        _, trial = deciding_trial(name, trials)
        if name in why_absent:
            yield Problem(f"{name}: {why_absent[name]}")
        elif trial is None:
            yield Problem(f"{name}: not tried, after other imports hung")
        elif trial.failed:
            yield import_problems.import_problem(wheel, name, trial)


def all_import(venv: Venv, ignore: Collection[str]) -> tuple[str, list[Problem]]:
    """Import every public module. Return a summary of what was tried and skipped, and the problems."""
    wheel = venv.wheel
    results = survey(venv, ignore)
    if results.is_empty:
        raise WheelcheckError(printable(f"{wheel.filename}: nothing could be imported: {results}"))
    problems = list(import_problems.module_problems(wheel, results))
    problems += import_problems.entry_point_problems(wheel, results)
    return str(results), problems


def _why_not_shipped(wheel: WheelFile, name: str) -> str | None:
    """Return why the module cannot be the wheel's own, or None if it can.

    A module of the standard library or of a dependency would import, and that would prove nothing about the wheel.
    """
    layout = wheel.layout
    parts = name.split(".")
    if parts[0] in sys.stdlib_module_names:
        return f"{parts[0]} is a name of the standard library, which Python finds first"
    if "/".join(parts) in layout.folders:
        return None
    # Accept 'a.b.c' if the wheel has the module 'a' or 'a.b', since a module can create submodules at run time.
    for end in range(1, len(parts) + 1):
        if ".".join(parts[:end]) in layout.modules:
            return None
    # A .pth file can add any folder to the path, and so provide another top-level name.
    if parts[0] not in layout.folders and any(_is_path_file(path) for path in layout.site):
        return None
    return f"the wheel has no such module{did_you_mean(name, layout.modules)}"


def _is_path_file(path: str) -> bool:
    return path.endswith(".pth") and "/" not in path
