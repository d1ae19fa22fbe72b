"""Imports a wheel's modules and loads its entry points, and records which work, which fail and which are skipped."""

from __future__ import annotations

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from ..._errors import WheelcheckError, hide_expected
from ..._sources.installing.venv import Venv
from ..._text import count, printable, redact
from ..._wheel.layout import is_extension, module_name
from ..._wheel.metadata import SCRIPT_GROUPS, EntryPoint
from ..._wheel.wheelfile import WheelFile
from .excuses import PRIVATE, FailureJudge, why_not_tried
from .plan import parent_of
from .results import GIVEN_UP, ImportFault, ImportSurvey, Trial
from .trial import try_each

__tracebackhide__ = hide_expected


def survey(venv: Venv, ignore: Collection[str] = ()) -> ImportSurvey:
    """Import the wheel's public modules and load its entry points.

    `ignore` has globs over dotted names. A glob that matches a package also ignores everything in that package.
    """
    wheel, result = venv.wheel, ImportSurvey()
    paths = _modules(wheel)
    ignored = _ignored_modules(wheel, paths, ignore, result)
    modules, private_extensions = [], []
    for module, path in paths.items():
        reason = "ignored" if module in ignored else why_not_tried(wheel, module, path)
        if reason is None:
            modules.append(module)
            continue
        result.skipped[module] = reason
        if reason == PRIVATE and _is_importable_extension(module, path):
            private_extensions.append(module)
    entries = _entries_to_load(wheel, ignored, result)
    venv.progress(f"importing {count(len(modules) + len(private_extensions), 'module')} of {wheel.filename}")
    trials = try_each(venv, [*modules, *entries.values(), *private_extensions])
    judge = FailureJudge(venv)
    for module in modules:
        _judge_module(wheel, judge, module, trials, result)
    for module in private_extensions:
        _note_private_extension(module, trials, result)
    for entry, step in entries.items():
        _judge_entry(wheel, judge, entry, step, trials, result)
    return result


def _ignored_modules(
    wheel: WheelFile, modules: Collection[str], patterns: Collection[str], result: ImportSurvey
) -> set[str]:
    """Return the modules that the patterns match. Record each pattern that matches none in `result`."""
    entry_modules = {entry.target[0] for entry in wheel.entry_points if entry.target}
    known = entry_modules.union(modules)
    ignored: set[str] = set()
    for pattern in dict.fromkeys(patterns):
        matched = _matching(pattern, known)
        ignored |= matched
        if not matched:
            result.unused_patterns.append(pattern)
    return ignored


def _entries_to_load(wheel: WheelFile, ignored: set[str], result: ImportSurvey) -> dict[EntryPoint, str]:
    """Map each entry point to its `module:attribute`. Record a malformed or ignored one in `result` instead."""
    entries = {}
    for entry in wheel.entry_points:
        if entry.target is None:
            result.failed_entries[entry] = _failure("ValueError", "that is not of the form module:attribute")
            continue
        module, attribute = entry.target
        if module in ignored:
            result.skipped[entry] = "ignored"
        else:
            entries[entry] = f"{module}:{attribute or ''}"
    return entries


def deciding_trial(step: str, trials: dict[str, Trial]) -> tuple[str, Trial | None]:
    """Return the import that decides the result for a module or entry point, as its name and its outcome.

    That is the import of `step` itself or, if a parent package failed first, the import of that package. The outcome is
    None if `step` was not tried because other imports hung.
    """
    nearest_tried = step
    while nearest_tried and nearest_tried not in trials:
        nearest_tried = parent_of(nearest_tried)
    if nearest_tried == step or (nearest_tried and trials[nearest_tried].failed):
        return nearest_tried, trials[nearest_tried]
    return step, None


def _judge_module(
    wheel: WheelFile, judge: FailureJudge, module: str, trials: dict[str, Trial], result: ImportSurvey
) -> None:
    """Record in `result` whether a module imported, failed, or failed for an acceptable reason and is skipped."""
    culprit, trial = deciding_trial(module, trials)
    if trial is None:
        result.skipped[module] = GIVEN_UP
    elif not trial.failed:
        result.imported.append(module)
    elif skip := judge.for_module(culprit, trial, is_main=_is_main_package(wheel, culprit)):
        result.skipped[module] = skip.reason
        if skip.is_guess:
            result.skipped_by_guess[module] = trial
    else:
        result.failed_modules[module] = trial


def _is_importable_extension(module: str, path: str) -> bool:
    return is_extension(path, has_init=True) and all(part.isidentifier() for part in module.split("."))


def _note_private_extension(module: str, trials: dict[str, Trial], result: ImportSurvey) -> None:
    """Record whether a private extension module, such as demo._speedups, imports.

    It is tried by itself because a package with a pure Python fallback would hide that it is broken. A broken one is
    named in the summary, but does not count as a failure. It may be for other hardware, or need some set-up first.
    """
    culprit, trial = deciding_trial(module, trials)
    if trial is None or culprit != module:
        return
    if trial.failed:
        reason = str(trial.errors[0]).partition("\n")[0] if trial.errors else f"importing it {trial.ended}"
        result.broken_extensions.append(printable(redact(f"{module} ({reason})")))
    else:
        del result.skipped[module]
        result.imported.append(module)


def _judge_entry(
    wheel: WheelFile, judge: FailureJudge, entry: EntryPoint, step: str, trials: dict[str, Trial], result: ImportSurvey
) -> None:
    """Record in `result` whether an entry point loaded, failed, or failed for an acceptable reason and is skipped."""
    culprit, trial = deciding_trial(step, trials)
    is_script = entry.group in SCRIPT_GROUPS
    if trial is None:
        result.skipped[entry] = GIVEN_UP
    elif not trial.failed and is_script and not trial.is_callable:
        result.failed_entries[entry] = _failure("TypeError", "a script's target must be callable, and this is not")
    elif not trial.failed:
        result.loaded.append(entry)
    elif culprit.endswith("__main__") and trial.errors and trial.errors[0].kind == "SystemExit":
        result.skipped[entry] = "named __main__"  # Importing the module ran the program, as it would for a user.
    else:
        module = culprit.partition(":")[0]
        skip = judge.for_module(module, trial, is_main=_is_main_package(wheel, module))
        # A script is on every user's PATH, even without any extra. So a missing optional project is acceptable only if
        # the entry point names an extra, as in `demo:main [cli]`, or if the code raises an error that explains it.
        names_an_extra = "[" in entry.value
        is_unexplained_script = is_script and not names_an_extra and not trial.is_explained
        if skip is None or (is_unexplained_script and skip.lacks_a_project):
            result.failed_entries[entry] = trial
        else:
            result.skipped[entry] = skip.reason


def _is_main_package(wheel: WheelFile, module: str) -> bool:
    """Return whether a module is the one that users import: the one named after the project, or the only one."""
    if "." in module or module in _plugin_modules(wheel):
        return False
    return wheel.layout.top_level == {module} or module.lower().replace("_", "-") == wheel.name


def _plugin_modules(wheel: WheelFile) -> set[str]:
    """Return the modules that the entry points other than scripts refer to."""
    modules = set()
    for entry in wheel.entry_points:
        if entry.target and entry.group not in SCRIPT_GROUPS:
            modules.add(entry.target[0])
    return modules


def _modules(wheel: WheelFile) -> dict[str, str]:
    """Map each module to its path in site-packages. A plain library with a name such as libz.so is left out."""
    libraries = {binary.path for binary in wheel.binaries if not binary.is_extension}
    paths = {}
    for path, member in sorted(wheel.layout.site.items()):
        if member in libraries:
            continue
        if path.endswith(".so") and not is_extension(path, has_init=True):
            continue
        if module := module_name(path):
            paths[module] = path
    return paths


def _matching(pattern: str, modules: set[str]) -> set[str]:
    """Return the modules that an `ignore` pattern matches.

    A pattern may match nothing, since it may be meant for another wheel. Raise only if it is not a dotted name.
    """
    package = pattern.removesuffix(".*")
    matched = set()
    for name in modules:
        if fnmatchcase(name, package) or fnmatchcase(name, f"{package}.*"):
            matched.add(name)
    if not matched and not _is_dotted_pattern(pattern):
        raise WheelcheckError(f"ignore: {pattern!r} can match no module; it takes dotted names, as 'package.gui.*'")
    return matched


def _is_dotted_pattern(pattern: str) -> bool:
    """Return whether a pattern is a glob over dotted names, and not a path or a file name."""
    if pattern.endswith(".py"):
        return False
    return all(re.fullmatch(r"([\w*?]|\[[^]]+\])+", part) for part in pattern.split("."))


def _failure(kind: str, text: str) -> Trial:
    """Return a failed trial for a fault that we found ourselves, as if Python had raised a built-in exception."""
    return Trial((ImportFault("builtins", kind, text, None, ()),))
