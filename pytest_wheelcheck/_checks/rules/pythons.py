"""The shipped code against the Pythons that the wheel installs on."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.code.imports.usage import Exposure, Route
from ..._analysis.code.program import program_of
from ..._analysis.code.python_versions.pythons import versions_text
from ..._analysis.code.python_versions.versions import UnmetNeed, unmet_needs, unread_modules
from ..._finding import Clues, Location, Severity
from ..._text import shortened
from ..._wheel.pythons import Python
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, rule

_MOST_DETAILS = 8


@rule(
    "syntax-error",
    "error",
    summary="A module has a fault that no Python 3 compiles. A warning if importing the package does not reach it, "
    "and a note if nothing public does. Tests and templates are left alone.",
    cause="A merge was left unfinished, the file is for Python 2 or in the wrong encoding, or no test imports it.",
    fix="mend the file, or leave it out of the wheel; `python -m compileall` finds such faults",
)
def syntax_error(evidence: Evidence) -> Iterator[Problem]:
    for module, parts, is_broken, route in unread_modules(program_of(evidence.wheel)):
        if is_broken:
            message = f"{module.path}:{parts[0].line} does not compile{_consequence(route)}: {parts[0].reason}"
            severity: Severity = "note" if route.exposure == Exposure.HARDLY else "warning"
            if route.exposure >= Exposure.SCRIPT:
                severity = "error"
            clues = Clues(locations=(Location(module.path, parts[0].line),))
            yield Problem(message, (module.path,), severity=severity, clues=clues)


@rule(
    "module-unread",
    "note",
    summary="A part of a module could not be parsed, so the rules that read code have not seen it.",
    cause="The syntax is newer than the Python that runs the check, or the module is beyond the parser's limits.",
    fix="run the check on the newest Python that the wheel is for",
)
def module_unread(evidence: Evidence) -> Iterator[Problem]:
    unread = [each for each in unread_modules(program_of(evidence.wheel)) if not each.is_broken]
    if unread:
        details = [f"{module.path}:{parts[0].line or 1}: {parts[0].reason}" for module, parts, _, _ in unread]
        paths = tuple(sorted(each.module.path for each in unread))
        yield Problem("not read in full", paths, listed=True, details=tuple(shortened(sorted(details), _MOST_DETAILS)))


@rule(
    "python-floor-too-low",
    "warning",
    summary="Code needs a newer Python than the oldest that Requires-Python and the tags admit: for its syntax, for "
    "an evaluated `X | Y` or `list[int]`, or for something of the standard library. A note if it may never run there, "
    "or is in a function whose docstring names the Python that it needs.",
    cause="The package is not tested on the oldest Python that it admits, or `requires-python` was not raised.",
    fix="raise `requires-python` in [project], or write the code for the oldest Python",
)
def python_floor_too_low(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    found = [each for each in unmet_needs(program_of(wheel)) if each.need.how != "removed"]
    if not (found := _gravest(found)):
        return
    first, floor = found[0], max(each.need.change for each in found)
    message = (
        f"{_promise(wheel)} Python {versions_text(first.pythons)}, but {_place(first)} uses {first.need.what}, "
        f"which needs {_text(first.need.change)}{_consequence(first.route)}"
    )
    details = [f"{_place(each)}: {each.need.what} needs {_text(each.need.change)}" for each in found[1:]]
    hint = f'set `requires-python = ">={_text(floor)}"` in [project], or write this code for the older Python'
    yield _problem(message, found, hint, details)


@rule(
    "stdlib-module-removed",
    "warning",
    summary="Code uses a module or a name that the standard library no longer has on a Python that the wheel admits, "
    "and no requirement brings it back. A note if it may never run there: in a function, or in a module of a "
    "subpackage that is only for those who have some other project.",
    cause="The package is not tested on the newest Python.",
    fix="use what replaces it, which the `What's New` of that Python names, or require a backport",
)
def stdlib_module_removed(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    found = [each for each in unmet_needs(program_of(wheel)) if each.need.how == "removed"]
    if not (found := _gravest(found)):
        return
    first = found[0]
    message = (
        f"{_promise(wheel)} Python {versions_text(first.pythons)}, but {_place(first)} uses {first.need.what}, "
        f"which {_text(first.need.change)} removed{_consequence(first.route)}"
    )
    details = [f"{_place(each)}: {_text(each.need.change)} removed {each.need.what}" for each in found[1:]]
    yield _problem(message, found, "", details)


def _is_doubtful(found: UnmetNeed) -> bool:
    return found.route.exposure == Exposure.HARDLY


def _gravest(found: list[UnmetNeed]) -> list[UnmetNeed]:
    """The sure ones if there are any. First comes what users meet first, and of that what fails most widely."""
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
        clues=Clues(locations=tuple(map(_place, found))),
    )


def _promise(wheel: WheelFile) -> str:
    if requires_python := wheel.metadata.get("Requires-Python"):
        return f"Requires-Python {requires_python} admits"
    return "with no Requires-Python, the wheel installs on"


def _consequence(route: Route) -> str:
    return f", so `import {route.root}` fails" if route.exposure >= Exposure.SCRIPT else ""


def _place(found: UnmetNeed) -> Location:
    return Location(found.module.path, found.need.line)


def _text(python: Python) -> str:
    return f"{python[0]}.{python[1]}"
