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


def module_problems(wheel: WheelFile, survey: ImportSurvey) -> Iterator[Problem]:
    """Yield one problem for each group of modules that fail to import for the same reason.

    The problem also lists the entry points that fail for that reason.
    """
    trials = survey.failed_modules
    for cause, names in _by_cause(wheel, trials).items():
        blamed = _module_to_blame(wheel, names, trials[names[0]])
        problem = import_problem(wheel, blamed, trials[blamed])
        details = list(problem.details)
        other_modules = [name for name in names if name != blamed]
        if other_modules:
            details.append(f"also fails: {listing(other_modules)}")
        entries = []
        for entry, trial in survey.failed_entries.items():
            if _cause(wheel, trial) == cause:
                entries.append(_entry_text(entry))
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


def notes_on_optional_modules(wheel: WheelFile, survey: ImportSurvey) -> Iterator[Problem]:
    """Yield notes for the modules that failed to import but seem to be optional, judging by their names for example.

    Modules that fail for the same reason share one note.
    """
    for names in _by_cause(wheel, survey.skipped_by_guess).values():
        problem = import_problem(wheel, names[0], survey.skipped_by_guess[names[0]])
        details = [*problem.details, f"it is {survey.skipped[names[0]]}"]
        if names[1:]:
            details.append(f"also fails: {listing(names[1:])}")
        paths = _all_paths(wheel, names, survey.skipped_by_guess)
        yield problem._replace(severity="note", paths=paths, subjects=tuple(names), details=tuple(details))


def entry_point_problems(wheel: WheelFile, survey: ImportSurvey) -> Iterator[Problem]:
    """Yield a problem for each cause that breaks entry points and that `module_problems` does not report."""
    reported = _by_cause(wheel, survey.failed_modules)
    trials = {_entry_text(entry): trial for entry, trial in survey.failed_entries.items()}
    for cause, names in _by_cause(wheel, trials).items():
        if cause in reported:
            continue
        problem = import_problem(wheel, f"entry point {listing(names, 3)}", trials[names[0]])
        paths = (*problem.paths, wheel.in_dist_info("entry_points.txt"))
        subjects = tuple(entry.name for entry in survey.failed_entries if _entry_text(entry) in names)
        yield problem._replace(paths=paths, subjects=subjects)


def count_entry_points_in_failed_modules(wheel: WheelFile, survey: ImportSurvey) -> int:
    """Count the entry points that fail to load with the same error as a module. `module_problems` lists those."""
    reported = _by_cause(wheel, survey.failed_modules)
    return sum(_cause(wheel, trial) in reported for trial in survey.failed_entries.values())


def import_problem(wheel: WheelFile, name: str, trial: Trial) -> Problem:
    """Describe one failed import: either the process ended, or the import raised an exception."""
    locations: tuple[Location, ...] = ()
    place = []
    if frame := _own_frame(wheel, trial):
        locations = (Location(frame.path, frame.line),)
        place.append(f"at {locations[0]}")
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
    hint = ""
    clues = Clues(locations=locations, exception=message)
    if error.missing:
        hint = _hint_for_missing_module(wheel, error.missing)
        clues = clues._replace(absent=(error.missing.replace(".", "/"),))
    return Problem(f"{name}: {message}", paths, hint, details=(*details, *place), subjects=(name,), clues=clues)


def _by_cause(wheel: WheelFile, trials: Mapping[str, Trial]) -> dict[Hashable, list[str]]:
    names_by_cause: dict[Hashable, list[str]] = {}
    for name in sorted(trials):
        names_by_cause.setdefault(_cause(wheel, trials[name]), []).append(name)
    return names_by_cause


def _cause(wheel: WheelFile, trial: Trial) -> Hashable:
    """Return a key for grouping failed imports. Imports that fail for the same reason get the same key."""
    if not trial.errors:
        # Without a traceback there is no telling whether two crashes have one cause, so each gets its own key.
        return trial.ended, _own_frame(wheel, trial) or id(trial)
    error = trial.errors[0]
    if error.missing:
        return error.missing
    if error.kind == "SyntaxError" or not trial.frames:
        return str(error)  # The message names the file or the attribute.
    return str(error), trial.frames[-1]


def _own_frame(wheel: WheelFile, trial: Trial) -> Frame | None:
    """Return the innermost frame of the traceback that is in one of the wheel's own files."""
    for frame in reversed(trial.frames):
        if frame.path in wheel.layout.site:
            return frame
    return None


def _all_paths(wheel: WheelFile, modules: list[str], trials: Mapping[str, Trial]) -> tuple[str, ...]:
    paths: set[str] = set()
    for module in modules:
        paths.update(_paths(wheel, module, trials[module]))
    return tuple(sorted(paths))


def _paths(wheel: WheelFile, module: str, trial: Trial) -> tuple[str, ...]:
    """Return the archive path of the file in which the import failed, or else the paths of the imported module."""
    if frame := _own_frame(wheel, trial):
        return (wheel.layout.site[frame.path],)
    return tuple(wheel.layout.modules.get(module, ()))


def _entry_text(entry: EntryPoint) -> str:
    return f"{entry.name} = {entry.value} in [{entry.group}]"


def _hint_for_missing_module(wheel: WheelFile, missing: str) -> str:
    layout = wheel.layout
    top = missing.partition(".")[0]
    is_own_module = top in layout.top_level and (layout.is_package(top) or top in layout.modules)
    if is_own_module:
        others = [name for name in layout.modules if not missing.startswith(f"{name}.")]
        return f"ship {missing}, which the wheel lacks{did_you_mean(missing, others)}"
    for requirement in wheel.metadata.requirements:
        if provides(canonicalize_name(requirement.name), missing):
            if extras_of(requirement):
                return f"require {requirement.name} always, and not only as `{requirement}`, or guard the import"
            return f"`{requirement}` is declared, and did not bring {missing} here; correct its bounds or its marker"
    project = usual_project(missing) or f"the dependency that provides {top}"
    return f"declare {project}, or ship {top} if it is your own"
