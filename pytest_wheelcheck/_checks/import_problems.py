"""Turns failed imports into problems. Each cause gives one problem, however many modules it breaks."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping

from packaging.utils import canonicalize_name

from .._analysis.code.imports.projects import provides, usual_project
from .._analysis.running.results import Frame, ImportSurvey, Trial
from .._finding import Clues, Location
from .._text import count, did_you_mean, listing
from .._wheel.metadata import EntryPoint, extras_of
from .._wheel.wheelfile import WheelFile
from .rule import Problem


def of_modules(wheel: WheelFile, survey: ImportSurvey) -> Iterator[Problem]:
    """Yield a problem for each cause of failed imports. It also names the entry points that fail for that cause."""
    trials = survey.failed_modules
    for cause, names in _by_cause(wheel, trials).items():
        first = _module_to_blame(wheel, names, trials[names[0]])
        problem = of_import(wheel, first, trials[first])
        details = list(problem.details)
        if others := [name for name in names if name != first]:
            details.append(f"also fails: {listing(others)}")
        entries = [
            _entry_text(entry) for entry, trial in survey.failed_entries.items() if _cause(wheel, trial) == cause
        ]
        if entries:
            details.append(f"so {count(len(entries), 'entry point')} cannot load: {listing(entries, 3)}")
        yield problem._replace(paths=_all_paths(wheel, names, trials), subjects=tuple(names), details=tuple(details))


def _module_to_blame(wheel: WheelFile, names: list[str], trial: Trial) -> str:
    """Return the module among `names` in which the exception was raised, or else the first name."""
    if frame := _own_frame(wheel, trial):
        member = wheel.layout.site[frame.path]
        for name in names:
            if member in wheel.layout.modules.get(name, ()):
                return name
    return names[0]


def of_doubtful_modules(wheel: WheelFile, survey: ImportSurvey) -> Iterator[Problem]:
    """Yield a note for each cause of the failures that only a guess excuses."""
    for names in _by_cause(wheel, survey.doubtful).values():
        problem = of_import(wheel, names[0], survey.doubtful[names[0]])
        details = [*problem.details, f"it is {survey.skipped[names[0]]}"]
        if names[1:]:
            details.append(f"also fails: {listing(names[1:])}")
        paths = _all_paths(wheel, names, survey.doubtful)
        yield problem._replace(severity="note", paths=paths, subjects=tuple(names), details=tuple(details))


def of_entry_points(wheel: WheelFile, survey: ImportSurvey) -> Iterator[Problem]:
    """Yield a problem for each cause that breaks entry points and that `of_modules` does not report."""
    reported = _by_cause(wheel, survey.failed_modules)
    trials = {_entry_text(entry): trial for entry, trial in survey.failed_entries.items()}
    for cause, names in _by_cause(wheel, trials).items():
        if cause not in reported:
            problem = of_import(wheel, f"entry point {listing(names, 3)}", trials[names[0]])
            paths = (*problem.paths, wheel.in_dist_info("entry_points.txt"))
            subjects = tuple(entry.name for entry in survey.failed_entries if _entry_text(entry) in names)
            yield problem._replace(paths=paths, subjects=subjects)


def count_entry_points_in_failed_modules(wheel: WheelFile, survey: ImportSurvey) -> int:
    """Count the entry points that fail for the same cause as a module. `of_modules` reports them."""
    reported = _by_cause(wheel, survey.failed_modules)
    return sum(_cause(wheel, trial) in reported for trial in survey.failed_entries.values())


def of_import(wheel: WheelFile, name: str, trial: Trial) -> Problem:
    """Describe one failed import: either the process ended, or the import raised an exception."""
    own = _own_frame(wheel, trial)
    locations = (Location(own.path, own.line),) if own else ()
    place = [f"at {location}" for location in locations]
    paths = _paths(wheel, name, trial)
    if trial.ended:
        hint = "make importing it do no more than define things; put a program under `if __name__ == '__main__':`"
        is_crash = "signal" in trial.ended
        return Problem(
            f"{name}: importing it {trial.ended}",
            paths,
            "" if is_crash else hint,
            details=(*place, *trial.output),
            subjects=(name,),
            clues=Clues(locations=locations),
        )
    error = trial.errors[0]
    message, *details = str(error).strip().splitlines()[:10]
    hint = _hint_for_missing_module(wheel, error.missing) if error.missing else ""
    absent = (error.missing.replace(".", "/"),) if error.missing else ()
    clues = Clues(absent=absent, locations=locations, exception=message)
    return Problem(f"{name}: {message}", paths, hint, details=(*details, *place), subjects=(name,), clues=clues)


def _by_cause(wheel: WheelFile, trials: Mapping[str, Trial]) -> dict[Hashable, list[str]]:
    found: dict[Hashable, list[str]] = {}
    for name in sorted(trials):
        found.setdefault(_cause(wheel, trials[name]), []).append(name)
    return found


def _cause(wheel: WheelFile, trial: Trial) -> Hashable:
    """Return a key that is equal for two imports that fail for the same reason."""
    if trial.errors and trial.errors[0].missing:
        return trial.errors[0].missing
    if trial.errors and (trial.errors[0].kind == "SyntaxError" or not trial.frames):
        return str(trial.errors[0])  # The message names the file or the attribute.
    if trial.errors:
        return str(trial.errors[0]), trial.frames[-1]
    # Without a traceback there is no telling whether two crashes have one cause, so each gets its own key.
    return trial.ended, _own_frame(wheel, trial) or id(trial)


def _own_frame(wheel: WheelFile, trial: Trial) -> Frame | None:
    """Return the innermost frame of the traceback that is in one of the wheel's own files."""
    return next((frame for frame in reversed(trial.frames) if frame.path in wheel.layout.site), None)


def _all_paths(wheel: WheelFile, modules: list[str], trials: Mapping[str, Trial]) -> tuple[str, ...]:
    paths: set[str] = set()
    for module in modules:
        paths.update(_paths(wheel, module, trials[module]))
    return tuple(sorted(paths))


def _paths(wheel: WheelFile, module: str, trial: Trial) -> tuple[str, ...]:
    if own := _own_frame(wheel, trial):
        return (wheel.layout.site[own.path],)
    return tuple(wheel.layout.modules.get(module, ()))


def _entry_text(entry: EntryPoint) -> str:
    return f"{entry.name} = {entry.value} in [{entry.group}]"


def _hint_for_missing_module(wheel: WheelFile, missing: str) -> str:
    top, layout = missing.partition(".")[0], wheel.layout
    if top in layout.top_level and (layout.is_package(top) or top in layout.modules):
        others = [name for name in layout.modules if not missing.startswith(f"{name}.")]
        return f"ship {missing}, which the wheel lacks{did_you_mean(missing, others)}"
    for requirement in wheel.metadata.requirements:
        if provides(canonicalize_name(requirement.name), missing):
            if extras_of(requirement):
                return f"require {requirement.name} always, and not only as `{requirement}`, or guard the import"
            return f"`{requirement}` is declared, and did not bring {missing} here; correct its bounds or its marker"
    project = usual_project(missing) or f"the dependency that provides {top}"
    return f"declare {project}, or ship {top} if it is your own"
