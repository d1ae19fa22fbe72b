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

# The limit, in seconds, on importing a module that the user named.
IMPORT_TIMEOUT = 300


def imports(evidence: Evidence, modules: Iterable[str]) -> Iterator[Problem]:
    names = list(dict.fromkeys(at_least_one(modules, "assert_imports", "module")))
    if odd := [name for name in names if not all(part.isidentifier() for part in name.split("."))]:
        raise WheelcheckError(f"assert_imports() takes dotted module names such as 'package.module', not {odd[0]!r}")
    wheel = evidence.wheel
    absent = {name: problem for name in names if (problem := _not_shipped(wheel, name))}
    shipped = [name for name in names if name not in absent]
    trials = try_each(evidence.installation.shared(), shipped, IMPORT_TIMEOUT) if shipped else {}
    for name in names:
        _, trial = deciding_trial(name, trials)
        if name in absent:
            yield Problem(f"{name}: {absent[name].message}")
        elif trial is None:
            yield Problem(f"{name}: not tried, after other imports hung")
        elif trial.failed:
            yield import_problems.of_import(wheel, name, trial)


def all_import(venv: Venv, ignore: Collection[str]) -> tuple[str, list[Problem]]:
    """Import every public module. Return a summary of what was tried and skipped, and the problems."""
    wheel, found = venv.wheel, survey(venv, ignore)
    if found.is_empty:
        raise WheelcheckError(printable(f"{wheel.filename}: nothing could be imported: {found}"))
    return str(found), [*import_problems.of_modules(wheel, found), *import_problems.of_entry_points(wheel, found)]


def _not_shipped(wheel: WheelFile, name: str) -> Problem | None:
    """Return a problem if the module is not the wheel's own.

    A module of the standard library or of a dependency would import, and that would prove nothing about the wheel.
    """
    layout = wheel.layout
    parts = name.split(".")
    module_and_parents = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
    if parts[0] in sys.stdlib_module_names:
        return Problem(f"{parts[0]} is a name of the standard library, which Python finds first")
    # A module can make submodules at run time, and a .pth file can add any folder to the path.
    if "/".join(parts) in layout.folders or any(each in layout.modules for each in module_and_parents):
        return None
    if parts[0] not in layout.folders and any(path.endswith(".pth") and "/" not in path for path in layout.site):
        return None
    return Problem(f"the wheel has no such module{did_you_mean(name, layout.modules)}")
