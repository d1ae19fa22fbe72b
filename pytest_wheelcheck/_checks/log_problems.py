"""Turns the warnings and errors in a build's log into problems."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath

from .._analysis.compare import parity
from .._analysis.compare.extensions import is_built
from .._backends import PackageFile
from .._finding import Clues, Location, Severity
from .._globs import is_glob
from .._log.explain import described, described_all, hint_for
from .._log.facts import Diagnostic, is_probe
from .._log.patterns import COMPILERS, GAVE_UP, LINKERS
from .._log.reading import Reading
from .._log.subjects import NumberedWarning, numbered_warnings, subject_of
from .._text import count, listing
from .._wheel.wheelfile import WheelFile
from .rule import Evidence, Problem, about_items

# Nobody needs to act on these warnings. An exclusion in MANIFEST.in is a precaution that matches nothing in a clean
# checkout, and the older ways to state a licence are the only ones that older versions of setuptools accept.
_NOT_WORTH_A_NOTE = r"^no previously-included |(?i:licen[sc]e.{0,60} deprecated)"

_UNDECLARED_PACKAGE = (
    r"Package '(?P<absent>[^']+)' is absent from the `packages` configuration"
    r"|Installing '(?P<as_data>[^']+)' as data is deprecated"
)
_UNMATCHED_PATTERN = (
    r"^no (?:files|directories) found matching '(?P<glob>[^']*)'(?: under directory '(?P<folder>[^']*)')?"
)
_DECLARE_THE_PACKAGE = (
    "list each folder in `packages`, or use namespace discovery (find_namespace_packages) with an `include` for your "
    "package; setuptools may stop shipping the files of a folder that is not listed"
)
_CORRECT_THE_PATTERN = "correct or remove the pattern in MANIFEST.in; it includes nothing"

# These warnings are about C that compilers accept for compatibility, but that crashes or fails to load.
# The numbers are MSVC's codes.
_BROKEN_CODE = (
    r"implicit-function-declaration|implicit declaration of function|call to undeclared (?:library )?function"
    r"|implicit-int\b(?!-)|incompatible-(?:function-)?pointer-types\]|incompatible pointer type|-Wint-conversion"
    r"|makes (?:pointer from integer|integer from pointer)|-Wreturn-(?:type\]|mismatch|local-addr|stack-address)"
    r"|\[C(?:4013|4047|4133|4172|4715|4716)\]"
)


def skipped_extensions(wheel: WheelFile, log: Reading) -> Iterator[Problem]:
    """Yield a problem if the log of a successful build shows that an extension failed to compile or was skipped."""
    attempted = [step.split("'")[1] for step in log.whole.steps if re.fullmatch(r"building '.+' extension", step)]
    lost = [name for name in attempted if not is_built(wheel, name)]
    errors = [error for error in log.errors if _is_native(error)]
    skip_notices = [warning for warning in log.warnings if _says_extension_was_skipped(warning)]
    if not attempted:
        # The log names no extension, so count only the errors in the project's own source files.
        errors = [error for error in errors if _is_in_a_source_file(error)]
    elif not lost:
        # Every extension is in the wheel, so any compiler error was harmless. It came from a feature test, or from an
        # attempt that was retried and succeeded.
        errors = []
        skip_notices = [notice for notice in skip_notices if notice.message.startswith("building extension")]
    if not (errors or skip_notices):
        return
    if lost:
        what = f"the extension {', '.join(lost)} failed to build"
    elif errors:
        what = "a compile failed"
    else:
        what = "an optional extension was given up"
    hint = hint_for(errors[0]) if errors else None
    subjects = lost or [subject_of(error) for error in errors]
    absent = tuple(name.replace(".", "/") for name in lost)
    yield Problem(
        f"{what}, and the build went on",
        hint=hint or "",
        details=described_all([*errors[:5], *skip_notices], 10),
        subjects=tuple(subjects),
        clues=Clues(absent=absent),
    )


def _says_extension_was_skipped(warning: Diagnostic) -> bool:
    return not _is_native(warning) and bool(re.search(GAVE_UP, warning.message))


def _is_in_a_source_file(error: Diagnostic) -> bool:
    """Return whether an error is in a named file, other than a small program that only tests the compiler."""
    return bool(error.file) and not is_probe(error)


def backend_warnings(evidence: Evidence, log: Reading) -> Iterator[Problem]:
    """Yield the warnings of the backend and the build system, grouped by their severity and their hint."""
    lost_files = cache(lambda: _lost_files(evidence))  # Most logs have no warning that needs the comparison.
    groups: dict[tuple[Severity, str], list[Diagnostic]] = defaultdict(list)
    for warning in log.warnings:
        is_skipped_extension = log.outcome == "succeeded" and re.search(GAVE_UP, warning.message)
        if _is_native(warning) or is_skipped_extension or re.search(_NOT_WORTH_A_NOTE, warning.message):
            continue
        if package := _undeclared_package(warning):
            is_harmful = _has_lost_package_file(package, evidence.wheel, lost_files())
            hint = _DECLARE_THE_PACKAGE
        elif pattern := re.search(_UNMATCHED_PATTERN, warning.message):
            is_harmful = _may_have_lost_match(pattern["folder"] or "", pattern["glob"], lost_files())
            hint = _CORRECT_THE_PATTERN
        else:
            is_harmful, hint = False, ""
        severity: Severity = "warning" if is_harmful else "note"
        groups[severity, hint].append(warning)
    for (severity, hint), warnings in groups.items():
        yield from _about_backend_warnings(warnings, severity, hint)


def _lost_files(evidence: Evidence) -> dict[str, str] | None:
    """Map the installed path of each file that the wheel lacks to its path in the checkout. Return None if unknown.

    Only a checkout shows what was lost. An sdist does not, since a fault in MANIFEST.in loses the same files from it.
    """
    wheel, source = evidence.wheel, evidence.source
    if source is None or source.folder is None:
        return None
    if not parity.is_comparable(wheel, source):
        return {} if parity.is_source_of_extension(wheel, source) else None
    lost = {}
    for path, source_path in parity.not_shipped(wheel, source).items():
        if not source.backend.excludes(PackageFile(path, source_path)):
            lost[path] = source_path
    return lost


def _undeclared_package(warning: Diagnostic) -> str | None:
    match = re.search(_UNDECLARED_PACKAGE, warning.message)
    return (match["absent"] or match["as_data"]) if match else None


def _has_lost_package_file(package: str, wheel: WheelFile, lost_files: dict[str, str] | None) -> bool:
    """Return whether the wheel lacks files of a package that setuptools says is absent from `packages`.

    The warning alone does not prove that, since setuptools also gives it when it ships the package's files as data.
    """
    folder = package.replace(".", "/")
    if lost_files is None:
        return folder not in wheel.layout.folders
    return any(path.startswith(f"{folder}/") for path in lost_files)


def _may_have_lost_match(folder: str, glob: str, lost_files: dict[str, str] | None) -> bool:
    """Return whether a MANIFEST.in pattern that matches nothing may be a typo for a file that the wheel lacks.

    The typo may be in the folder or in the suffix, so a missing file with the same top folder or the same suffix
    counts. If the missing files are unknown (`lost_files` is None), the answer is True.
    """
    if lost_files is None:
        return True
    pattern = PurePosixPath(folder.replace("\\", "/"), glob.replace("\\", "/"))
    if len(pattern.parts) == 1 and not is_glob(glob):
        return False  # A single name in the project's root, such as NEWS.txt, is not meant for the wheel.
    for source_path in lost_files.values():
        lost = PurePosixPath(source_path)
        if lost.suffix == pattern.suffix or lost.parts[:1] == pattern.parts[:1]:
            return True
    return False


def compiler_warnings(log: Reading) -> Iterator[Problem]:
    """Yield a warning for the compiler warnings that mean broken code, and a note for the others."""
    serious, minor = [], []
    for warning in log.warnings:
        if not _is_native(warning):
            continue
        if _means_broken_code(warning):
            serious.append(warning)
        else:
            minor.append(warning)
    yield from _about_compiler_warnings(serious, "warning")
    yield from _about_compiler_warnings(minor, "note")


def _is_native(diagnostic: Diagnostic) -> bool:
    """Return whether a compiler or a linker gave this warning or error."""
    return diagnostic.tool in COMPILERS or diagnostic.tool in LINKERS


def _means_broken_code(warning: Diagnostic) -> bool:
    if "discards" in warning.message:
        return False  # A discarded `const` can be reported as an incompatible pointer, but such code works.
    return bool(re.search(_BROKEN_CODE, f"{warning.message} [{warning.code}]"))


def _about_backend_warnings(warnings: Iterable[Diagnostic], severity: Severity, hint: str) -> Iterator[Problem]:
    """Yield one problem for all the warnings, if there are any."""

    def describe(remaining: list[Diagnostic]) -> Problem:
        if hint != _DECLARE_THE_PACKAGE or len(remaining) == 1:
            return _problem_of(remaining, severity, hint)
        # setuptools repeats this warning for every folder, such as each language under locale/. One message lists the
        # packages instead.
        packages = listing([_subject(warning) for warning in remaining], 3)
        return Problem(f"setuptools warns that `packages` lacks {packages}", hint=hint, severity=severity)

    return about_items(warnings, _subject, describe)


def _about_compiler_warnings(warnings: list[Diagnostic], severity: Severity) -> Iterator[Problem]:
    """Yield one problem for all the compiler warnings, if there are any.

    `accept` identifies a warning by its file and its warning code. Repeats of the same pair are numbered, so that
    accepting one warning does not hide a second one that appears later.
    """
    all_numbered = numbered_warnings(warnings)

    def describe(remaining: list[NumberedWarning]) -> Problem:
        # Line numbers change between builds, so it is not known which of the warnings with one file and code were
        # accepted. If there are more than `accept` covers, show them all.
        kinds = {numbered.kind for numbered in remaining}
        candidates = [numbered.warning for numbered in all_numbered if numbered.kind in kinds]
        problem = _problem_of(candidates, severity, "")
        if len(candidates) == len(remaining):
            return problem
        return problem._replace(message=f"{problem.message}, {len(remaining):,} more than `accept` has for them")

    return about_items(all_numbered, lambda numbered: numbered.subject, describe)


def _subject(warning: Diagnostic) -> str:
    """Return the name by which `accept` identifies a backend's warning.

    Where possible this is the package or pattern that the warning is about, since the wording of the warning changes
    between versions of the backend.
    """
    if package := _undeclared_package(warning):
        return package
    if pattern := re.search(_UNMATCHED_PATTERN, warning.message):
        parts = [part for part in (pattern["folder"], pattern["glob"]) if part]
        return "/".join(parts)
    return subject_of(warning)


def _problem_of(warnings: list[Diagnostic], severity: Severity, hint: str) -> Problem:
    locations = []
    for warning in warnings:
        if warning.file and warning.line:
            locations.append(Location(warning.file, warning.line))
    problem = Problem(described(warnings[0]), hint=hint, severity=severity, clues=Clues(locations=tuple(locations)))
    if len(warnings) == 1:
        return problem
    return problem._replace(
        message=f"{count(len(warnings), 'warning')} in the log", details=described_all(warnings, 10)
    )
