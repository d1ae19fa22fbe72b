"""Applying `accept` and `per-file-ignores` to a check's problems, and recording what each entry matched."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from .. import _globs
from .._checks.rule import Problem
from .._settings import Settings
from .._settings.accept import AcceptEntry
from .._text import listing
from .._wheel.archive import DamagedArchive
from .findings import Owner, stable, subject_of_path, subjects_of
from .selection import expand
from .verdict import Excused


def apply_exceptions(
    check: str, problems: Sequence[Problem], settings: Settings, owner: Owner, in_archive: Callable[[str], str]
) -> tuple[list[Problem], tuple[Excused, ...]]:
    """Return what is left of the problems, and what was excused. `in_archive` fills in a glob's placeholders."""
    subjects: set[str] = set()
    for problem in problems:
        subjects.update(subjects_of(problem, owner))
    entries = [entry for entry in settings.accept if entry.rule == check]
    acceptances = list(_acceptances(entries, subjects))
    accepted = {each.subject for each in acceptances}

    ignored_paths: set[str] = set()
    ignores = []
    for entry, path in _ignored_paths(check, problems, settings, in_archive):
        ignored_paths.add(path)
        ignores.append(Excused("per-file-ignores", entry, check, subject_of_path(path, owner)))

    kept = []
    for problem in problems:
        rest = _without_subjects(problem, accepted, owner)
        if rest and (rest := _without_paths(rest, ignored_paths)):
            kept.append(rest)
    return kept, (*acceptances, *ignores)


def per_file_entry(pattern: str, rule: str) -> str:
    """Return the words for one rule of one glob in `per-file-ignores`."""
    return f"{rule} for {pattern}"


def _acceptances(entries: Sequence[AcceptEntry], subjects: Collection[str]) -> Iterator[Excused]:
    for entry in entries:
        if _globs.is_glob(entry.subject):
            matched = sorted(filter(_globs.text_matcher(entry.subject), subjects))
        else:  # Most entries of a long baseline are literal, and need only a look-up.
            matched = [entry.subject] if entry.subject in subjects else []
        for subject in matched:
            yield Excused("accept", entry.text, entry.rule, subject)


def _ignored_paths(
    check: str, problems: Sequence[Problem], settings: Settings, in_archive: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Yield each entry of `per-file-ignores` with each of the problems' paths that it matches."""
    distinct_paths: set[str] = set()
    for problem in problems:
        distinct_paths.update(problem.paths)
    paths = sorted(distinct_paths)
    for pattern, names in settings.per_file_ignores.items():
        for name in names:
            if check not in expand([name]):
                continue
            try:
                matched = _globs.select(in_archive(pattern), paths)
            except DamagedArchive:
                continue
            for path in matched:
                yield per_file_entry(pattern, name), path


def _without_subjects(problem: Problem, accepted: set[str], owner: Owner) -> Problem | None:
    """Return the problem without its accepted subjects, or None if all of them are accepted."""
    subjects = subjects_of(problem, owner)
    if accepted.isdisjoint(subjects):
        return problem
    if accepted.issuperset(subjects):
        return None
    if problem.narrowed:
        return problem.narrowed(lambda subject: stable(subject, owner) not in accepted)
    # A message that lists its paths is rewritten with those that are left. Any other message gets a remark.
    if problem.subjects or not problem.listed:
        remark = f"already accepted: {listing(each for each in subjects if each in accepted)}"
        problem = problem._replace(details=(*problem.details, remark))
    if not problem.subjects:
        return _without_paths(problem, {path for path in problem.paths if subject_of_path(path, owner) in accepted})
    wanted_change = problem.wanted_change and problem.wanted_change.without(accepted)
    return problem._replace(
        subjects=tuple(each for each in subjects if each not in accepted), wanted_change=wanted_change
    )


def _without_paths(problem: Problem, unwanted: set[str]) -> Problem | None:
    """Return the problem without these paths, or None if it has no others."""
    if unwanted.isdisjoint(problem.paths):
        return problem
    paths = tuple(path for path in problem.paths if path not in unwanted)
    if not paths:
        return None
    wanted_change = problem.wanted_change and problem.wanted_change.without(unwanted.intersection(problem.paths))
    shown = next((each for each in problem.by_file if each.paths[0] not in unwanted), problem)
    return shown._replace(paths=paths, wanted_change=wanted_change)
