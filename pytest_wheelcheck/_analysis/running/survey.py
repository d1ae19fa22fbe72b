"""Importing all that a wheel offers: which modules and entry points work, which do not, and which were skipped."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection
from fnmatch import fnmatchcase

from ..._errors import WheelcheckError, hide_expected
from ..._sources.installing.venv import Venv
from ..._text import count, printable, redact
from ..._wheel.layout import is_extension, module_name
from ..._wheel.metadata import SCRIPT_GROUPS, EntryPoint
from ..._wheel.wheelfile import WheelFile
from .excuses import PRIVATE, Excuses, why_not_tried
from .plan import parent_of
from .results import GIVEN_UP, ImportFault, ImportSurvey, Trial
from .trial import try_each

__tracebackhide__ = hide_expected


def survey(venv: Venv, ignore: Collection[str] = ()) -> ImportSurvey:
    """`ignore` has patterns over dotted names. One that matches a package stands for all that is in it."""
    wheel, result = venv.wheel, ImportSurvey()
    paths = _modules(wheel)
    targets = {entry: entry.target for entry in wheel.entry_points if entry.target}
    known = {*paths, *(module for module, _ in targets.values())}
    matches = {pattern: _matching(pattern, known) for pattern in ignore}
    ignored = {module for matched in matches.values() for module in matched}
    result.unused_patterns = [pattern for pattern, matched in matches.items() if not matched]
    for module, path in paths.items():
        if reason := "ignored" if module in ignored else _why_not_tried(wheel, module, path):
            result.skipped[module] = reason
    modules = [module for module in paths if module not in result.skipped]
    private = (module for module in paths if result.skipped.get(module) == PRIVATE)
    extensions = [module for module in private if _is_importable_extension(module, paths[module])]
    entries = {}
    for entry in wheel.entry_points:
        if entry not in targets:
            result.failed_entries[entry] = _failure("ValueError", "that is not of the form module:attribute")
        elif targets[entry][0] in ignored:
            result.skipped[entry] = "ignored"
        else:
            entries[entry] = f"{targets[entry][0]}:{targets[entry][1] or ''}"
    venv.progress(f"importing {count(len(modules) + len(extensions), 'module')} of {wheel.filename}")
    trials = try_each(venv, [*modules, *entries.values(), *extensions])
    excuses = Excuses(venv)
    for module in modules:
        _judge_module(wheel, excuses, module, trials, result)
    for module in extensions:
        _note_private_extension(module, trials, result)
    for entry, step in entries.items():
        _judge_entry(wheel, excuses, entry, step, trials, result)
    return result


def deciding(step: str, trials: dict[str, Trial]) -> tuple[str, Trial | None]:
    """The step itself, or the package above it that failed. No trial if it was given up on."""
    above = step
    while above and above not in trials:
        above = parent_of(above)
    if above == step or (above and trials[above].failed):
        return above, trials[above]
    return step, None


def _judge_module(
    wheel: WheelFile, excuses: Excuses, module: str, trials: dict[str, Trial], result: ImportSurvey
) -> None:
    culprit, trial = deciding(module, trials)
    if trial is None:
        result.skipped[module] = GIVEN_UP
    elif not trial.failed:
        result.imported.append(module)
    elif excuse := excuses.of(culprit, trial, is_main=_is_main_package(wheel, culprit)):
        result.skipped[module] = excuse.reason
        if excuse.is_guess:
            result.doubtful[module] = trial
    else:
        result.failed_modules[module] = trial


def _is_importable_extension(module: str, path: str) -> bool:
    return is_extension(path, has_init=True) and all(part.isidentifier() for part in module.split("."))


def _note_private_extension(module: str, trials: dict[str, Trial], result: ImportSurvey) -> None:
    """A package that falls back on pure Python hides a broken extension, so the summary names it.

    It is no failure, since it may be for other hardware, or load only after what its package does first.
    """
    culprit, trial = deciding(module, trials)
    if trial is None or culprit != module:
        return
    if trial.failed:
        why = str(trial.errors[0]).partition("\n")[0] if trial.errors else f"importing it {trial.ended}"
        result.broken_extensions.append(printable(redact(f"{module} ({why})")))
    else:
        del result.skipped[module]
        result.imported.append(module)


def _judge_entry(
    wheel: WheelFile, excuses: Excuses, entry: EntryPoint, step: str, trials: dict[str, Trial], result: ImportSurvey
) -> None:
    culprit, trial = deciding(step, trials)
    is_script = entry.group in SCRIPT_GROUPS
    if trial is None:
        result.skipped[entry] = GIVEN_UP
    elif not trial.failed and is_script and not trial.is_callable:
        result.failed_entries[entry] = _failure("TypeError", "a script's target must be callable, and this is not")
    elif not trial.failed:
        result.loaded.append(entry)
    elif culprit.endswith("__main__") and trial.errors and trial.errors[0].kind == "SystemExit":
        result.skipped[entry] = "named __main__"  # the program has run, as it would for a user
    else:
        module = culprit.partition(":")[0]
        excuse = excuses.of(module, trial, is_main=_is_main_package(wheel, module))
        # A script is on every user's PATH, so it has to name the extra that it needs, or at least tell of it.
        is_silent = is_script and "[" not in entry.value and not trial.is_explained
        if excuse is None or (is_silent and excuse.lacks_a_project):
            result.failed_entries[entry] = trial
        else:
            result.skipped[entry] = excuse.reason


def _is_main_package(wheel: WheelFile, module: str) -> bool:
    """Whether it is what users import: the package that is named for the project, or the only one."""
    if "." in module or any(entry.target and entry.target[0] == module for entry in _plugins(wheel)):
        return False
    return wheel.layout.top_level == {module} or module.lower().replace("_", "-") == wheel.name


def _plugins(wheel: WheelFile) -> list[EntryPoint]:
    return [entry for entry in wheel.entry_points if entry.group not in SCRIPT_GROUPS]


def _why_not_tried(wheel: WheelFile, module: str, path: str) -> str | None:
    if module.partition(".")[0] in sys.stdlib_module_names:
        return "named like a standard module"  # which would be imported in its place
    return why_not_tried(wheel, module, path)


def _modules(wheel: WheelFile) -> dict[str, str]:
    """Each module, to its file in site-packages. A library that is only named like an extension is none."""
    libraries = {binary.path for binary in wheel.binaries if not binary.is_extension}
    found = {}
    for path, member in sorted(wheel.layout.site.items()):
        is_library = member in libraries or (path.endswith(".so") and not is_extension(path, has_init=True))
        if (module := module_name(path)) and not is_library:
            found[module] = path
    return found


def _matching(pattern: str, modules: set[str]) -> set[str]:
    """One that matches nothing in this wheel may be meant for another. One that never could is a mistake."""
    package = pattern.removesuffix(".*")
    matched = {name for name in modules if fnmatchcase(name, package) or fnmatchcase(name, f"{package}.*")}
    is_dotted = all(re.fullmatch(r"([\w*?]|\[[^]]+\])+", part) for part in pattern.split("."))
    if not matched and (not is_dotted or pattern.endswith(".py")):
        raise WheelcheckError(f"ignore: {pattern!r} can match no module; it takes dotted names, as 'package.gui.*'")
    return matched


def _failure(kind: str, text: str) -> Trial:
    return Trial((ImportFault("builtins", kind, text, None, ()),))
