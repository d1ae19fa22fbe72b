"""Rules that check the shipped code against the Pythons that the wheel installs on."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.code.imports.usage import Exposure, Route
from ..._analysis.code.program import program_of
from ..._analysis.code.python_versions.pythons import versions_text
from ..._analysis.code.python_versions.versions import UnmetNeed, unmet_needs
from ..._analysis.code.unread import unread_modules
from ..._analysis.python_classifiers import excluded_pythons
from ..._finding import Clues, Correction, Location, Severity
from ..._text import listing, shortened
from ..._wheel.pythons import Python
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, about_items, rule
from ..unread_code import advice_on_python, require_all_code_read

_MOST_DETAILS = 8


@rule(
    "syntax-error",
    "error",
    summary="A module does not compile on a supported Python. Only a warning if importing the package does not load "
    "it; a note if it is private and unused. Tests and templates are skipped.",
    cause="The file has merge conflicts, Python 2 code, the wrong encoding, or syntax newer than `requires-python` "
    "allows.",
    fix="correct the file, or leave it out of the wheel; if it is for a newer Python, raise `requires-python`",
)
def syntax_error(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    for unread_module in unread_modules(program):
        module, unread, route, is_broken = unread_module
        if not is_broken:
            continue
        place = Location(module.path, unread.line)
        python = _version_text(unread_module.refused_by)
        message = f"{place} does not compile on Python {python}{_consequence(route)}: {unread.reason}"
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
    reasons = {}
    are_all_too_new = True
    for unread_module in unread_modules(program):
        if unread_module.is_broken:
            continue  # syntax-error reports the module.
        place = Location(unread_module.module.path, unread_module.unread.line)
        reasons[place] = unread_module.unread.reason
        if not unread_module.python_to_check_on:
            are_all_too_new = False
    if not reasons:
        return
    places = sorted(reasons)
    details = [f"{place}: {reasons[place]}" for place in places]
    if are_all_too_new:
        details = details[:1]  # All the modules only need a newer Python, so one syntax error is enough as an example.
    yield Problem(
        "could not be read",
        tuple(place.file for place in places),
        advice_on_python(program),
        listed=True,
        details=tuple(shortened(details, _MOST_DETAILS)),
        clues=Clues(locations=tuple(places)),
    )


@rule(
    "python-floor-too-low",
    "warning",
    summary="Code needs a newer Python than the oldest that Requires-Python and the tags allow. It uses newer syntax "
    "or standard library features, evaluates `X | Y` or `list[int]`, or has an unquoted forward reference. Only a note "
    "if the code may never run, or its function's docstring states the Python it needs.",
    cause="The package is not tested on its oldest Python, or `requires-python` was not raised.",
    fix="raise `requires-python` in [project], or write the code for the oldest Python",
)
def python_floor_too_low(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    uses = [use for use in unmet_needs(program) if use.need.how != "removed"]
    yield from about_items(_most_severe(uses), _subject, lambda remaining: _describe_too_new(evidence.wheel, remaining))
    require_all_code_read(program)


def _describe_too_new(wheel: WheelFile, uses: list[UnmetNeed]) -> Problem:
    first = uses[0]
    message = (
        f"{_what_admits(wheel)} Python {versions_text(first.pythons)}, but {_location(first)} uses {first.need.what}, "
        f"which needs {_version_text(first.need.change)}{_consequence(first.route)}"
    )
    details = [f"{_location(use)}: {use.need.what} needs {_version_text(use.need.change)}" for use in uses[1:]]
    problem = _problem(message, uses, _hint_for(uses), details)
    if any(use.need.is_forward_reference for use in uses):
        return problem  # Quoting the annotation corrects it, so `wheelcheck fix` must not drop Pythons for it.
    floor = max(use.need.change for use in uses)
    correction = Correction("python", _version_text(floor))
    return problem._replace(clues=problem.clues._replace(correction=correction))


def _hint_for(uses: list[UnmetNeed]) -> str:
    steps = []
    if any(use.need.is_forward_reference for use in uses):
        steps.append("put such an annotation in quotes, or start its module with `from __future__ import annotations`")
    floors = [use.need.change for use in uses if not use.need.is_forward_reference]
    if floors:
        floor = _version_text(max(floors))
        steps.append(f'set `requires-python = ">={floor}"` in [project], or write this code for the older Python')
    hint = "; for the rest, ".join(steps)
    return f"if users can reach this code on that Python, {hint}" if _may_never_run(uses[0]) else hint


@rule(
    "stdlib-module-removed",
    "warning",
    summary="Code uses a standard module, name or keyword argument that a supported Python has removed, and no "
    "backport is required. Only a note if the code may never run: it is in a function, or in a subpackage that needs "
    "an optional dependency.",
    cause="The package is not tested on the newest Python.",
    fix="use what replaces it, which the `What's New` of that Python names, or require a backport",
)
def stdlib_module_removed(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    uses = [use for use in unmet_needs(program) if use.need.how == "removed"]
    yield from about_items(_most_severe(uses), _subject, lambda remaining: _describe_removed(evidence.wheel, remaining))
    require_all_code_read(program)


def _describe_removed(wheel: WheelFile, uses: list[UnmetNeed]) -> Problem:
    first = uses[0]
    message = (
        f"{_what_admits(wheel)} Python {versions_text(first.pythons)}, but {_location(first)} uses {first.need.what}, "
        f"which {_version_text(first.need.change)} removed{_consequence(first.route)}"
    )
    details = [f"{_location(use)}: {_version_text(use.need.change)} removed {use.need.what}" for use in uses[1:]]
    return _problem(message, uses, "", details)


def _subject(use: UnmetNeed) -> str:
    """Return the name by which `accept` identifies this use.

    That is the name in the standard library, such as 'tomllib'. New syntax has no name, so the file's path is used.
    """
    is_a_name = all(part.isidentifier() for part in use.need.what.split("."))
    return use.need.what if is_a_name else use.module.path


@rule(
    "python-classifier-excluded",
    "note",
    summary="A classifier names a version of Python that Requires-Python excludes.",
    cause="`requires-python` changed, but the classifiers did not. The project's page and badges show them.",
    fix="remove the classifier, or correct `requires-python`",
    needs=("METADATA",),
)
def python_classifier_excluded(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if excluded := excluded_pythons(wheel.metadata):
        requires_python = wheel.metadata.get("Requires-Python")
        message = f"the classifiers name Python {listing(excluded)}, which Requires-Python {requires_python} excludes"
        yield Problem(message, (wheel.in_dist_info("METADATA"),), subjects=tuple(excluded))


def _may_never_run(use: UnmetNeed) -> bool:
    return use.route.exposure == Exposure.UNLIKELY


def _most_severe(uses: list[UnmetNeed]) -> list[UnmetNeed]:
    """Return the uses that are likely to run, or all the uses if none is.

    The uses that fail soonest, and on the most Pythons, come first.
    """

    def priority(use: UnmetNeed) -> tuple[int, bool, int, str]:
        return -use.route.exposure, use.need.deferred, -len(use.pythons), use.module.path

    likely = [use for use in uses if not _may_never_run(use)]
    return sorted(likely or uses, key=priority)


def _problem(message: str, uses: list[UnmetNeed], hint: str, details: list[str]) -> Problem:
    locations = tuple(_location(use) for use in uses)
    paths = {location.file for location in locations}
    severity: Severity = "note" if _may_never_run(uses[0]) else "warning"
    return Problem(
        message,
        tuple(sorted(paths)),
        hint,
        severity,
        details=tuple(shortened(details, _MOST_DETAILS)),
        clues=Clues(locations=locations),
    )


def _what_admits(wheel: WheelFile) -> str:
    """Return text such as 'Requires-Python >=3.9 admits', to which the caller appends versions of Python."""
    if requires_python := wheel.metadata.get("Requires-Python"):
        return f"Requires-Python {requires_python} admits"
    return "with no Requires-Python, the wheel installs on"


def _consequence(route: Route) -> str:
    return f", so `import {route.root}` fails" if route.exposure >= Exposure.SCRIPT else ""


def _location(use: UnmetNeed) -> Location:
    return Location(use.module.path, use.need.line)


def _version_text(python: Python) -> str:
    return f"{python[0]}.{python[1]}"
