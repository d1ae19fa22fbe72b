"""Applying `accept` and `per-file-ignores` to a check's problems, and recording what each entry matched."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from .. import _globs
from .._checks.rule import Problem
from .._settings import Settings
from .._settings.accept import AcceptEntry
from .._text import listing
from .._wheel.archive import DamagedArchive
from .findings import Owner, stable_subject, subject_of_path, subjects_of
from .selection import expand
from .verdict import Excused


def apply_exceptions(
    check: str, problems: Sequence[Problem], settings: Settings, owner: Owner, in_archive: Callable[[str], str]
) -> tuple[list[Problem], tuple[Excused, ...]]:
    """Return the problems that remain after `accept` and `per-file-ignores`, and a record of what was excused.

    `in_archive` fills in a glob's placeholders, such as {dist_info}.
    """
    subjects: set[str] = set()
    for problem in problems:
        subjects.update(subjects_of(problem, owner))
    entries = [entry for entry in settings.accept if entry.rule == check]
    acceptances = list(_acceptances(entries, subjects))
    accepted = {acceptance.subject for acceptance in acceptances}

    ignored_paths: set[str] = set()
    ignores = []
    for entry, path in _ignored_paths(check, problems, settings, in_archive):
        ignored_paths.add(path)
        ignores.append(Excused("per-file-ignores", entry, check, subject_of_path(path, owner)))

    kept = []
    for problem in problems:
        remainder = _without_subjects(problem, accepted, owner)
        if remainder:
            remainder = _without_paths(remainder, ignored_paths)
        if remainder:
            kept.append(remainder)
    return kept, (*acceptances, *ignores)


def per_file_entry(pattern: str, rule: str) -> str:
    """Return the name that reports give to an entry of `per-file-ignores`, such as 'junk-file for tests/*'."""
    return f"{rule} for {pattern}"


def _acceptances(entries: Sequence[AcceptEntry], subjects: Collection[str]) -> Iterator[Excused]:
    """Yield a record for each subject that an entry of `accept` matches."""
    for entry in entries:
        if _globs.is_glob(entry.subject):
            matches = _globs.text_matcher(entry.subject)
            matched = sorted(subject for subject in subjects if matches(subject))
        elif entry.subject in subjects:
            # `accept` can have many entries. Most are not globs, so a set look-up is enough for them.
            matched = [entry.subject]
        else:
            continue
        for subject in matched:
            yield Excused("accept", entry.text, entry.rule, subject)


def _ignored_paths(
    check: str, problems: Sequence[Problem], settings: Settings, in_archive: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Yield (entry, path) for each path of the problems that an entry of `per-file-ignores` matches."""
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
    if problem.narrow_to:
        return problem.narrow_to(lambda subject: stable_subject(subject, owner) not in accepted)
    # If the message ends with a list of its paths, the accepted paths are removed from that list below. Any other
    # message cannot be shortened, so it gets an extra line that says what is already accepted.
    if problem.subjects or not problem.listed:
        accepted_subjects = [subject for subject in subjects if subject in accepted]
        remark = f"already accepted: {listing(accepted_subjects)}"
        problem = problem._replace(details=(*problem.details, remark))
    if not problem.subjects:
        accepted_paths = {path for path in problem.paths if subject_of_path(path, owner) in accepted}
        return _without_paths(problem, accepted_paths)
    remaining = tuple(subject for subject in subjects if subject not in accepted)
    change = problem.wanted_change.without(accepted) if problem.wanted_change else None
    return problem._replace(subjects=remaining, wanted_change=change)


def _without_paths(problem: Problem, unwanted: set[str]) -> Problem | None:
    """Return the problem without these paths, or None if it has no others."""
    if unwanted.isdisjoint(problem.paths):
        return problem
    paths = tuple(path for path in problem.paths if path not in unwanted)
    if not paths:
        return None
    change = problem.wanted_change
    if change:
        change = change.without(unwanted.intersection(problem.paths))
    # The message may name a file that was just removed from `paths`. `by_file` has a version of the problem for each
    # file, so switch to the version for the first file that remains.
    for file_problem in problem.by_file:
        if file_problem.paths[0] not in unwanted:
            return file_problem._replace(paths=paths, wanted_change=change)
    return problem._replace(paths=paths, wanted_change=change)
