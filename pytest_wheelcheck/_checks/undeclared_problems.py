"""Turns undeclared imports into problems.

Each project that users need gets its own problem. Optional imports share one note, and so do imports that another
requirement happens to install.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from packaging.utils import canonicalize_name

from .._analysis.code.imports.dependencies import Harm, Undeclared, dependencies_of
from .._analysis.code.imports.projects import is_development_tool, usual_project
from .._analysis.code.program import Program
from .._analysis.code.python_versions.pythons import versions_text
from .._finding import Clues, Correction, Location, Prediction
from .._text import listing
from .._wheel.environments import systems_of
from .._wheel.metadata import extras_of
from .._wheel.pythons import Python
from .rule import Problem, divisible

# This is `Clues.kind` in the note on imports that another requirement installs.
BROUGHT = "brought"


def undeclared_problems(program: Program) -> Iterator[Problem]:
    """Yield the problems of the rule `undeclared-dependency`."""
    for_notes: dict[Harm, list[Undeclared]] = {Harm.OPTIONAL: [], Harm.BROUGHT: []}
    for imports in dependencies_of(program).undeclared().values():
        worst_harm = imports[0].harm
        if worst_harm in for_notes:
            for_notes[worst_harm].extend(each for each in imports if each.harm == worst_harm)
            continue
        correction = _correction(program, imports)
        by_file = tuple(_problem(program, each, correction) for each in imports)
        yield by_file[0]._replace(paths=_paths(imports), by_file=by_file)
    yield from divisible(for_notes[Harm.OPTIONAL], _import_name, _note_on_optional)
    yield from divisible(for_notes[Harm.BROUGHT], _import_name, _note_on_brought)


def _import_name(undeclared: Undeclared) -> str:
    return undeclared.found.name


def _correction(program: Program, imports: Sequence[Undeclared]) -> Correction | None:
    """Return the requirement to add for the imports of one name, if the table of known projects has that name."""
    found, near = imports[0].found, imports[0].near
    project = usual_project(found.module)
    if project is None or project == program.wheel.name or is_development_tool(found.name):
        return None
    # `import utils` beside utils.py is a broken relative import, even if a published project is called utils.
    package = found.importer.name.rpartition(".")[0] or found.importer.name
    sibling = f"{package}.{found.name}"
    if sibling != found.importer.name and program.has(sibling):
        return None
    if not all(extras_of(each) and not each.url for each in near):
        return None  # Only the author knows why a marker or a URL is there.
    requirement = f"{near[0].name}{near[0].specifier}" if near else project
    pythons = {environment.python for each in imports for environment in each.environments}
    return Correction("dependency", requirement + _marker_for(pythons, program.pythons), found.name)


def _marker_for(needing: Set[Python], admitted: Set[Python]) -> str:
    """Return a marker such as '; python_version < "3.11"', or '' if every admitted Python needs the requirement."""
    oldest, newest = min(needing), max(needing)
    clauses = []
    if oldest > min(admitted):
        clauses.append(f'python_version >= "{oldest[0]}.{oldest[1]}"')
    if newest < max(admitted):
        clauses.append(f'python_version < "{newest[0]}.{newest[1] + 1}"')
    return f"; {' and '.join(clauses)}" if clauses else ""


def _problem(program: Program, undeclared: Undeclared, correction: Correction | None) -> Problem:
    if undeclared.harm == Harm.BROUGHT:
        return _note_on_brought([undeclared])
    if undeclared.harm == Harm.OPTIONAL:
        return _note_on_optional([undeclared])
    found, place = undeclared.found, _location(undeclared)
    project = usual_project(found.module)
    start = f"`import {found.route.root}`" if found.route.root in program.modules else "a script"
    message = f"{start} needs {found.name} ({place}), "
    if project and project != canonicalize_name(found.name):
        message += f"but {project} is not required"
    else:
        message += "which is not required"
    message += _affected_environments(program, undeclared)
    if undeclared.near:
        message += f"; there is only {listing(map(str, undeclared.near), 2)}"
    if undeclared.source:
        message += f"; it may come with {undeclared.source}"
    details = []
    if undeclared.unknown and undeclared.harm == Harm.FAILS:
        details.append(f"it is not known what comes with {listing(undeclared.unknown, 3)}; --run would find out")
    wanted = project or f"the project that provides {found.name}"
    environments = frozenset(
        (f"{each.python[0]}.{each.python[1]}", each.system.sys_platform) for each in undeclared.environments
    )
    return Problem(
        message,
        (place.file,),
        f"add {wanted} to `dependencies` in [project], or guard the import",
        "note" if undeclared.harm == Harm.UNKNOWN else None,
        details=tuple(details),
        subjects=(found.name,),
        clues=Clues(
            locations=(place,), prediction=Prediction(found.route.root, found.name, environments), correction=correction
        ),
    )


def _affected_environments(program: Program, undeclared: Undeclared) -> str:
    """Return words such as ' on Python 3.13 and later', or nothing if the import fails everywhere."""
    pythons = frozenset(each.python for each in undeclared.environments)
    systems = dict.fromkeys(each.system.family for each in undeclared.environments)
    text = ""
    if pythons != program.pythons:
        text += f" on Python {versions_text(pythons)}"
    if len(systems) < len(systems_of(program.wheel.platforms)):
        text += f" on {' and '.join(systems)}"
    return text


def _note_on_optional(imports: Sequence[Undeclared]) -> Problem:
    firsts = _first_of_each_name(imports)
    return Problem(
        "some modules import what no requirement or extra brings: "
        + listing(f"{each.found.name} ({_location(each)})" for each in firsts),
        _paths(imports),
        "add each to `dependencies` in [project], or to an extra in [project.optional-dependencies]",
        "note",
        subjects=tuple(each.found.name for each in firsts),
        clues=Clues(locations=tuple(map(_location, firsts))),
    )


def _note_on_brought(imports: Sequence[Undeclared]) -> Problem:
    firsts = _first_of_each_name(imports)
    return Problem(
        "some imports are not required, and come with another project: "
        + listing(f"{each.found.name} (with {each.source})" for each in firsts),
        _paths(imports),
        "add each to `dependencies` in [project], so that it stays installed if that project drops it",
        "note",
        subjects=tuple(each.found.name for each in firsts),
        clues=Clues(locations=tuple(map(_location, firsts)), kind=BROUGHT),
    )


def _first_of_each_name(imports: Sequence[Undeclared]) -> list[Undeclared]:
    firsts: dict[str, Undeclared] = {}
    for each in imports:
        firsts.setdefault(each.found.name, each)
    return list(firsts.values())


def _paths(imports: Sequence[Undeclared]) -> tuple[str, ...]:
    return tuple(sorted({each.found.importer.path for each in imports}))


def _location(undeclared: Undeclared) -> Location:
    return Location(undeclared.found.importer.path, undeclared.found.line)
