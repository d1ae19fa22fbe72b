"""Rules on the installed wheel. They run its code, so only --run or `run = true` turns them on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..._errors import Unresolvable
from ..._text import count
from ..rule import Evidence, Inconclusive, Problem, rule

if TYPE_CHECKING:
    from ..._analysis.running.results import ImportSurvey

NOT_INSTALLED = "the wheel's requirements cannot be installed; see install-failed"


@rule(
    "install-failed",
    "error",
    summary="The wheel's requirements cannot be met from the indexes and the other wheels under test.",
    cause="A requirement is misspelt or unpublished, has no matching release for this Python, or conflicts with "
    "another.",
    fix="correct `dependencies` in [project], or check the wheel together with that of the unpublished dependency",
    group="run",
)
def install_failed(evidence: Evidence) -> Iterator[Problem]:
    try:
        evidence.installation.shared()
    except Unresolvable as error:
        message, *details = [line.strip() for line in str(error).splitlines()]
        yield Problem(message, details=tuple(details))


@rule(
    "import-failed",
    "error",
    summary="Importing a public module of the installed wheel raises, crashes or hangs. Only a note if the module "
    "seems optional, judging by its name, an ImportError that it raises itself, or guarded imports of it.",
    cause="A dependency is not declared, a module or data file is not shipped, or the module works only after another "
    "has been imported.",
    fix="fix the import; if the module is not meant to be imported, accept `import-failed: MODULE`",
    group="run",
)
def import_failed(evidence: Evidence) -> Iterator[Problem]:
    from ..._analysis.running.results import GIVEN_UP
    from .. import import_problems

    survey = _survey(evidence)
    yield from import_problems.module_problems(evidence.wheel, survey)
    yield from import_problems.notes_on_optional_modules(evidence.wheel, survey)
    if GIVEN_UP in survey.skipped.values():
        raise Inconclusive(f"some modules were {GIVEN_UP}")


@rule(
    "entry-point-failed",
    "error",
    summary="An entry point of the installed wheel does not load, or a script's target is not a function.",
    cause="The target was renamed or removed, or its module needs an undeclared dependency.",
    fix="correct the target in [project.scripts] or [project.entry-points], or fix its module",
    group="run",
)
def entry_point_failed(evidence: Evidence) -> Iterator[Problem]:
    from .. import import_problems

    survey = _survey(evidence)
    yield from import_problems.entry_point_problems(evidence.wheel, survey)
    if unchecked := import_problems.count_entry_points_in_failed_modules(evidence.wheel, survey):
        raise Inconclusive(f"the module of {count(unchecked, 'entry point')} does not import; see import-failed")


def _survey(evidence: Evidence) -> ImportSurvey:
    try:
        survey = evidence.installation.survey()
    except Unresolvable:
        raise Inconclusive(NOT_INSTALLED) from None
    if survey.is_empty:
        raise Inconclusive(f"nothing could be imported: {survey}")
    return survey
