"""Rules that check the shipped code against the shipped modules and the declared requirements."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.code import version_attribute
from ..._analysis.code.imports import modules
from ..._analysis.code.imports.entry_points import target_fault
from ..._analysis.code.imports.examples import Example, broken_examples
from ..._analysis.code.imports.ownership import ownership_of
from ..._analysis.code.imports.usage import Exposure
from ..._analysis.code.own_name import wrong_lookups
from ..._analysis.code.program import Program, program_of
from ..._edits.wanted_change import WantedChange, ship_module
from ..._finding import Clues, Location, Severity
from ..._text import listing
from ..._wheel.metadata import EntryPoint
from ..rule import Evidence, Problem, rule
from ..undeclared_problems import undeclared_problems
from ..unread_code import require_all_code_read
from .metadata import entry_fault

# These groups of entry points have their own tables in [project].
_SCRIPT_TABLES = {"console_scripts": "scripts", "gui_scripts": "gui-scripts"}


@rule(
    "entry-point-target-missing",
    "error",
    summary="An entry point refers to a module or function of this project that is not in the wheel.",
    cause="The module or function was renamed or removed, or its package was left out of the wheel.",
    fix="correct the target in [project.scripts] or [project.entry-points], or ship what it names",
)
def entry_point_target_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    entries_by_fault: dict[str, list[EntryPoint]] = {}
    for entry in wheel.entry_points:
        if entry_fault(entry):
            continue  # entry-point-invalid reports a malformed entry.
        if fault := target_fault(wheel, entry):
            entries_by_fault.setdefault(fault, []).append(entry)
    for fault, broken in entries_by_fault.items():
        names = tuple(entry.name for entry in broken)
        lines = [f"{entry.name} = {entry.value} in [{entry.group}]" for entry in broken]
        module = broken[0].target[0] if broken[0].target else ""
        problem = Problem(
            f"{fault}; entry point {listing(lines, 3)} cannot load",
            (wheel.in_dist_info("entry_points.txt"),),
            subjects=names,
        )
        if program_of(wheel).has(module):
            yield problem
            continue
        table = _SCRIPT_TABLES.get(broken[0].group, "entry-points")
        yield problem._replace(
            hint=f"if the target is wrong, correct it in [project.{table}]",
            wanted_change=ship_module(module),
            clues=Clues(absent=(module.replace(".", "/"),)),
        )


@rule(
    "missing-module",
    "error",
    summary="An unguarded import needs a module of this project that is not shipped. Only a warning if the package "
    "itself still imports, if only a name in a shipped module is missing, or if the import is in a README example. "
    "Only a note if the import may never run or its module seems unused.",
    cause="The build left out a subpackage, a generated module or a compiled extension; or the import is stale.",
    fix="add the module to the files that the build backend ships, or correct the import",
)
def missing_module(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    missing = modules.missing(program)
    for absent_module, uses in sorted(missing.items()):
        yield _absent_module(program, absent_module, uses)
    for use in modules.undefined_names(program):
        yield _undefined_name(program, use)
    for absent_module, example in sorted(broken_examples(program).items()):
        if absent_module not in missing:
            yield _broken_example(program, example)
    require_all_code_read(program)


def _absent_module(program: Program, module: str, uses: list[modules.ModuleUse]) -> Problem:
    # The message shows the most serious import: one that makes importing the package fail, or else one that is certain
    # to run.
    worst = min(uses, key=lambda use: (not use.root, bool(use.caveat), use.path, use.line))
    message = f"{module} is not in the wheel, but {worst.path}:{worst.line} imports it"
    severity: Severity = "warning"
    if worst.root:
        message += f", so `import {worst.root}` fails"
        severity = "error"
    elif worst.caveat:
        message += f"; {worst.caveat}"
        severity = "note"
    importers = {use.path for use in uses}
    wanted_names = {use.name for use in uses} - {module}
    hint, wanted_change = _how_to_supply(program, module)
    return Problem(
        message,
        tuple(sorted(importers)),
        hint,
        severity,
        details=(f"wanted from it: {listing(sorted(wanted_names), 20)}",) if wanted_names else (),
        wanted_change=wanted_change,
        subjects=(module,),
        clues=Clues(absent=(module.replace(".", "/"),), locations=(Location(worst.path, worst.line),)),
    )


def _undefined_name(program: Program, use: modules.ModuleUse) -> Problem:
    """Describe `from module import name`, where the module is shipped and lacks the name."""
    module, _, name = use.name.rpartition(".")
    return Problem(
        f"{use.name} is not in the wheel, but {use.path}:{use.line} imports it, so `import {use.root}` fails",
        (use.path,),
        f"{program.modules[module].path} does not define {name}: correct the import, or if the source has the "
        "name, delete the stale build/ folder and build again",
        "warning",
        subjects=(use.name,),
        clues=Clues(absent=(use.name.replace(".", "/"),), locations=(Location(use.path, use.line),)),
    )


def _broken_example(program: Program, example: Example) -> Problem:
    message = f"{example.gap} is not in the wheel, but an example in the README has `{example.statement}`"
    if example.caveat:
        message += f"; {example.caveat}"
    return Problem(
        message,
        (program.wheel.in_dist_info("METADATA"),),
        "if it is gone on purpose, correct the README",
        "note" if example.caveat else "warning",
        wanted_change=ship_module(example.gap),
        subjects=(example.gap,),
        clues=Clues(absent=(example.gap.replace(".", "/"),)),
    )


def _how_to_supply(program: Program, module: str) -> tuple[str, WantedChange | None]:
    """Return the hint for a missing module, and the change that would ship it.

    The change is None if no include setting would help, as for a compiled module.
    """
    wheel, path = program.wheel, module.replace(".", "/")
    if shipped := ownership_of(program).in_other_case(module):
        cause = f"the wheel has {shipped}, and imports are case-sensitive on every system"
        return f"{cause}: rename it, or correct the import", None
    is_private = module.rpartition(".")[2].startswith("_")
    may_be_compiled = f"{path}.pyi" in wheel.layout.site or (is_private and "pure" not in wheel.platforms)
    if may_be_compiled:
        return "if it is a compiled extension, look in the build log for why it was not built or not installed", None
    return "if it was removed on purpose, correct the import", ship_module(module)


@rule(
    "undeclared-dependency",
    "warning",
    summary="The package, a script or many modules import a project that is not required on some supported Python or "
    "system, or non-test code imports a development tool. Only a note if the project is or may be a transitive "
    "dependency, or only optional modules import it.",
    cause="The project happens to be installed during development, or its marker is too narrow.",
    fix="add the project to `dependencies` in [project], or guard the import",
    needs=("METADATA",),
)
def undeclared_dependency(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    yield from undeclared_problems(program)
    require_all_code_read(program)


@rule(
    "version-attribute-stale",
    "warning",
    summary="A hard-coded `__version__` is older than the wheel's version. Only a note if it is newer, since it may be "
    "that of a project which this one replaces.",
    cause="The version is written in two places, and only one was changed.",
    fix="have the build backend read the version from `__version__`, or set `__version__` with "
    "`importlib.metadata.version`",
)
def version_attribute_stale(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    for stale in version_attribute.stale(program_of(wheel)):
        place = Location(stale.path, stale.line)
        message = f"{stale.package}.__version__ is {stale.text!r} ({place}), but the wheel's version is {wheel.version}"
        is_ahead = wheel.version and stale.release > wheel.version
        yield Problem(message, (stale.path,), severity="note" if is_ahead else None, clues=Clues(locations=(place,)))


@rule(
    "version-lookup-wrong",
    "error",
    summary="The package looks up its version with `importlib.metadata` or `pkg_resources` under the wrong project "
    "name. Only a warning if the call does not run on import; a note if the error is caught or the call may never run.",
    cause="The call uses the import name, or a former project name that is still installed during development.",
    fix="pass the `name` of [project]",
    needs=("METADATA",),
)
def version_lookup_wrong(evidence: Evidence) -> Iterator[Problem]:
    wheel, program = evidence.wheel, program_of(evidence.wheel)
    for call in wrong_lookups(program):
        place = Location(call.module.path, call.lookup.line)
        message = f"{place} looks up the project {call.name!r}, but this wheel installs {wheel.name}"
        severity: Severity = "warning" if call.is_certain else "note"
        runs_on_import = not call.lookup.guard.deferred and call.route.exposure >= Exposure.SCRIPT
        if call.is_caught:
            message += ", so the fallback is always taken"
        elif call.is_certain and runs_on_import:
            message += f", so `import {call.route.root}` fails"
            severity = "error"
        hint = f'look up "{wheel.name}"'
        yield Problem(message, (place.file,), hint, severity, clues=Clues(locations=(place,)))
    require_all_code_read(program)
