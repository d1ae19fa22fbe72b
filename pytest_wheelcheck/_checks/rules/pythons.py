"""Rules that check the shipped code against the Pythons that the wheel installs on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ..._analysis.code.imports.usage import Exposure, Route
from ..._analysis.code.program import program_of
from ..._analysis.code.python_versions.pythons import versions_text
from ..._analysis.code.python_versions.versions import UnmetNeed, unmet_needs
from ..._analysis.code.unread import RUNNING, unread_modules
from ..._analysis.python_classifiers import excluded_pythons
from ..._finding import Clues, Correction, Location, Severity
from ..._text import listing, shortened
from ..._wheel.pythons import Python
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, divisible, rule
from ..unread_code import advice_on_python, require_all_code_read

_MOST_DETAILS = 8


@rule(
    "syntax-error",
    "error",
    summary="A module does not compile on a Python that the wheel admits. A warning if importing the package does not "
    "reach it, and a note if nothing public does. Tests and templates are left alone.",
    cause="A merge was left unfinished, the file is for Python 2 or in the wrong encoding, or its syntax is newer than "
    "`requires-python` allows.",
    fix="correct the file, or leave it out of the wheel; if it is for a newer Python, raise `requires-python`",
)
def syntax_error(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    for module, unread, route, is_broken in unread_modules(program):
        if not is_broken:
            continue
        place = Location(module.path, unread.line)
        message = f"{place} does not compile on Python {_version_text(RUNNING)}{_consequence(route)}: {unread.reason}"
        severity: Severity = "note" if route.exposure == Exposure.UNLIKELY else "warning"
        if route.exposure >= Exposure.SCRIPT:
            severity = "error"
        yield Problem(message, (module.path,), severity=severity, clues=Clues(locations=(place,)))
    require_all_code_read(program)


@rule(
    "module-unread",
    "note",
    summary="A module could not be parsed, so the rules that read code are listed as skipped.",
    cause="The wheel is for a newer Python than the one that runs the check, or the module is over a size limit.",
    fix="`--run` checks such a module by importing it",
)
def module_unread(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    unread = [each for each in unread_modules(program) if not each.is_broken]
    if not unread:
        return
    reasons = {Location(each.module.path, each.unread.line): each.unread.reason for each in unread}
    places = sorted(reasons)
    details = [f"{place}: {reasons[place]}" for place in places]
    is_too_new = all(each.python_to_check_on for each in unread)
    yield Problem(
        "could not be read",
        tuple(place.file for place in places),
        advice_on_python(program),
        listed=True,
        # If a newer Python would read them, one example of this Python's complaints is enough.
        details=tuple(details[:1] if is_too_new else shortened(details, _MOST_DETAILS)),
        clues=Clues(locations=tuple(places)),
    )


@rule(
    "python-floor-too-low",
    "warning",
    summary="Code needs a newer Python than the oldest that Requires-Python and the tags admit: for its syntax, for "
    "an evaluated `X | Y` or `list[int]`, for an annotation that uses a name before it exists, or for something of the "
    "standard library. A note if it may never run there, or is in a function whose docstring names the Python "
    "that it needs.",
    cause="The package is not tested on the oldest Python that it admits, or `requires-python` was not raised.",
    fix="raise `requires-python` in [project], or write the code for the oldest Python",
)
def python_floor_too_low(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    if found := [each for each in unmet_needs(program) if each.need.how != "removed"]:
        yield from divisible(_most_severe(found), _subject, partial(_too_new, evidence.wheel))
    require_all_code_read(program)


def _too_new(wheel: WheelFile, found: list[UnmetNeed]) -> Problem:
    first = found[0]
    message = (
        f"{_what_admits(wheel)} Python {versions_text(first.pythons)}, but {_location(first)} uses {first.need.what}, "
        f"which needs {_version_text(first.need.change)}{_consequence(first.route)}"
    )
    details = [f"{_location(each)}: {each.need.what} needs {_version_text(each.need.change)}" for each in found[1:]]
    problem = _problem(message, found, _hint_for(found), details)
    if any(each.need.is_forward_reference for each in found):
        return problem  # Quoting the annotation corrects it, so `wheelcheck fix` must not drop Pythons for it.
    floor = max(each.need.change for each in found)
    return problem._replace(clues=problem.clues._replace(correction=Correction("python", _version_text(floor))))


def _hint_for(found: list[UnmetNeed]) -> str:
    steps = []
    if any(each.need.is_forward_reference for each in found):
        steps.append("put such an annotation in quotes, or start its module with `from __future__ import annotations`")
    if floors := [each.need.change for each in found if not each.need.is_forward_reference]:
        floor = _version_text(max(floors))
        steps.append(f'set `requires-python = ">={floor}"` in [project], or write this code for the older Python')
    return "; for the rest, ".join(steps)


@rule(
    "stdlib-module-removed",
    "warning",
    summary="Code uses a module, a name or a keyword that the standard library no longer has on a Python that the "
    "wheel admits, and no requirement brings it back. A note if it may never run there: in a function, or in a module "
    "of a subpackage that is only for those who have some other project.",
    cause="The package is not tested on the newest Python.",
    fix="use what replaces it, which the `What's New` of that Python names, or require a backport",
)
def stdlib_module_removed(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    if found := [each for each in unmet_needs(program) if each.need.how == "removed"]:
        yield from divisible(_most_severe(found), _subject, partial(_removed, evidence.wheel))
    require_all_code_read(program)


def _removed(wheel: WheelFile, found: list[UnmetNeed]) -> Problem:
    first = found[0]
    message = (
        f"{_what_admits(wheel)} Python {versions_text(first.pythons)}, but {_location(first)} uses {first.need.what}, "
        f"which {_version_text(first.need.change)} removed{_consequence(first.route)}"
    )
    details = [f"{_location(each)}: {_version_text(each.need.change)} removed {each.need.what}" for each in found[1:]]
    return _problem(message, found, "", details)


def _subject(found: UnmetNeed) -> str:
    """Return the name in the standard library, such as 'tomllib'. For syntax, which has no name, return the file."""
    is_a_name = all(part.isidentifier() for part in found.need.what.split("."))
    return found.need.what if is_a_name else found.module.path


@rule(
    "python-classifier-excluded",
    "note",
    summary="A classifier names a version of Python that Requires-Python excludes.",
    cause="`requires-python` was changed and the classifiers were not. The project's page and its badges show them.",
    fix="remove the classifier, or correct `requires-python`",
    needs=("METADATA",),
)
def python_classifier_excluded(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if excluded := excluded_pythons(wheel.metadata):
        requires_python = wheel.metadata.get("Requires-Python")
        message = f"the classifiers name Python {listing(excluded)}, which Requires-Python {requires_python} excludes"
        yield Problem(message, (wheel.in_dist_info("METADATA"),), subjects=tuple(excluded))


def _is_doubtful(found: UnmetNeed) -> bool:
    return found.route.exposure == Exposure.UNLIKELY


def _most_severe(found: list[UnmetNeed]) -> list[UnmetNeed]:
    """Return the certain needs, or all of them if none is certain.

    Those that users meet soonest, and on the most Pythons, come first.
    """
    kept = [each for each in found if not _is_doubtful(each)] or found
    return sorted(
        kept, key=lambda each: (-each.route.exposure, each.need.deferred, -len(each.pythons), each.module.path)
    )


def _problem(message: str, found: list[UnmetNeed], hint: str, details: list[str]) -> Problem:
    paths = tuple(sorted({each.module.path for each in found}))
    severity: Severity = "note" if _is_doubtful(found[0]) else "warning"
    return Problem(
        message,
        paths,
        hint,
        severity,
        details=tuple(shortened(details, _MOST_DETAILS)),
        clues=Clues(locations=tuple(map(_location, found))),
    )


def _what_admits(wheel: WheelFile) -> str:
    if requires_python := wheel.metadata.get("Requires-Python"):
        return f"Requires-Python {requires_python} admits"
    return "with no Requires-Python, the wheel installs on"


def _consequence(route: Route) -> str:
    return f", so `import {route.root}` fails" if route.exposure >= Exposure.SCRIPT else ""


def _location(found: UnmetNeed) -> Location:
    return Location(found.module.path, found.need.line)


def _version_text(python: Python) -> str:
    return f"{python[0]}.{python[1]}"
