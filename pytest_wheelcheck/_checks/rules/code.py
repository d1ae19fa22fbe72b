"""The shipped code against what is shipped and required with it."""

from __future__ import annotations

from collections.abc import Iterator

from ..._analysis.code import data, modules
from ..._analysis.code.dependencies import undeclared
from ..._analysis.code.entry_points import target_fault
from ..._analysis.code.old_program import program_of
from ..._analysis.code.projects import usual_project
from ..._text import listing
from ..backends import how_to_ship
from ..rule import Evidence, Problem, rule
from .metadata import entry_fault


@rule(
    "entry-point-target-missing",
    "error",
    summary="An entry point names a module of this project that is not shipped, or a name that the module lacks.",
    cause="The module or function was renamed or removed, or its package was left out of the wheel.",
    fix="correct the target in [project.scripts] or [project.entry-points], or ship what it names",
)
def entry_point_target_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    entries: dict[str, list[str]] = {}
    for entry in wheel.entry_points:
        if not entry_fault(entry) and (fault := target_fault(wheel, entry)):
            entries.setdefault(fault, []).append(f"{entry.name} = {entry.value} in [{entry.group}]")
    for fault, lines in entries.items():
        yield Problem(
            f"{fault}; entry point {listing(lines, 3)} cannot load", (wheel.in_dist_info("entry_points.txt"),)
        )


@rule(
    "missing-module",
    "error",
    summary="Code imports a module of this project that is not shipped, and nothing guards the import. "
    "A warning if importing the package does not reach it.",
    cause="The build left out a subpackage, a generated module or a compiled extension; or the import is stale.",
    fix="add the module to the files that the build backend ships, or correct the import",
)
def missing_module(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    for gap, uses in sorted(modules.missing(program_of(wheel)).items()):
        first = min(uses, key=lambda use: (not use.origin, use.path, use.line))
        inside = sorted({use.name for use in uses} - {gap})
        message = f"{gap} is not in the wheel, but {first.path}:{first.line} imports it"
        if first.origin:
            message += f", so `import {first.origin}` fails"
        path = gap.replace(".", "/")
        if f"{path}.pyi" in wheel.layout.site or (gap.rpartition(".")[2][0] == "_" and "pure" not in wheel.platforms):
            hint = "if it is a compiled extension, look in the build log for why it was not built or not installed"
        else:
            hint = f"{how_to_ship(wheel.backend, f'{path}.py')}; if it is gone on purpose, correct the import"
        yield Problem(
            message,
            tuple(sorted({use.path for use in uses})),
            hint,
            "error" if first.origin else "warning",
            details=(f"wanted from it: {listing(inside, 20)}",) if inside else (),
        )


@rule(
    "undeclared-dependency",
    "warning",
    summary="Importing the package imports a project that it does not require.",
    cause="The project is installed where the package is developed, or another requirement happens to bring it.",
    fix="add the project to `dependencies` in [project], or guard the import",
    needs=("METADATA",),
)
def undeclared_dependency(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    for found in sorted(undeclared(program), key=lambda found: found.name):
        project = usual_project(found.name)
        message = f"`import {found.origin}` needs {found.name} ({found.path}:{found.line}), "
        message += f"but {project} is not required" if project else "which is not required"
        if found.pythons != program.pythons:
            message += f" on Python {listing(f'{x}.{y}' for x, y in sorted(found.pythons))}"
        if found.near:
            message += f"; there is only {listing(map(str, found.near), 2)}"
        project = project or f"the project that provides {found.name}"
        yield Problem(message, (found.path,), f"add {project} to `dependencies` in [project], or guard the import")


@rule(
    "missing-data-file",
    "warning",
    summary="Code loads a file or folder from its own package that is not shipped, and neither tests for it nor "
    "writes it.",
    cause="The build backend was not told about the data file, so it is found only in the source tree.",
    fix="add the file to those that the build backend ships",
)
def missing_data_file(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    for gap, uses in sorted(data.missing(program_of(wheel)).items()):
        first = min(uses, key=lambda use: (use.path, use.line))
        inside = sorted({use.wanted for use in uses} - {gap})
        yield Problem(
            f"{gap} is not in the wheel, but {first.path}:{first.line} loads it",
            tuple(sorted({use.path for use in uses})),
            how_to_ship(wheel.backend, f"{gap}/**" if inside else gap),
            details=(f"wanted from it: {listing(inside, 20)}",) if inside else (),
        )
