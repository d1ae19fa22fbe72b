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
from .rule import Problem, about_items

# This value of `Clues.kind` marks the note on imports that work only because of a transitive dependency.
BROUGHT = "brought"


def undeclared_problems(program: Program) -> Iterator[Problem]:
    """Yield the problems of the rule `undeclared-dependency`."""
    for_notes: dict[Harm, list[Undeclared]] = {Harm.OPTIONAL: [], Harm.BROUGHT: []}
    for imports in dependencies_of(program).undeclared().values():
        worst_harm = imports[0].harm
        if worst_harm in for_notes:
            for_notes[worst_harm] += [undeclared for undeclared in imports if undeclared.harm == worst_harm]
            continue
        correction = _correction(program, imports)
        by_file = tuple(_problem(program, undeclared, correction) for undeclared in imports)
        yield by_file[0]._replace(paths=_paths(imports), by_file=by_file)
    yield from about_items(for_notes[Harm.OPTIONAL], _import_name, _note_on_optional)
    yield from about_items(for_notes[Harm.BROUGHT], _import_name, _note_on_transitive)


def _import_name(undeclared: Undeclared) -> str:
    return undeclared.found.name


def _correction(program: Program, imports: Sequence[Undeclared]) -> Correction | None:
    """Return the requirement that `wheelcheck fix` should add for these imports, or None if that is not certain.

    All the imports are of one top-level name, which must be in the table of well-known projects ('yaml' gives PyYAML).
    """
    imported = imports[0].found
    project = usual_project(imported.module)
    if project is None or project == program.wheel.name or is_development_tool(imported.name):
        return None
    # `import utils` beside utils.py is a broken relative import, even if a published project is called utils.
    package = imported.importer.name.rpartition(".")[0] or imported.importer.name
    sibling = f"{package}.{imported.name}"
    if sibling != imported.importer.name and program.has(sibling):
        return None
    # The wheel may already require the project, but only in an extra or under a marker. If it is in an extra, the new
    # requirement copies the version specifier from there.
    declared = imports[0].inapplicable
    for requirement in declared:
        if requirement.url or not extras_of(requirement):
            return None  # Only the author knows why the requirement has a marker or a URL.
    to_add = f"{declared[0].name}{declared[0].specifier}" if declared else project
    pythons: set[Python] = set()
    for undeclared in imports:
        pythons.update(environment.python for environment in undeclared.environments)
    return Correction("dependency", to_add + _marker_for(pythons, program.pythons), imported.name)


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
    """Describe one undeclared import. The message and the severity depend on how the import affects users."""
    if undeclared.harm == Harm.BROUGHT:
        return _note_on_transitive([undeclared])
    if undeclared.harm == Harm.OPTIONAL:
        return _note_on_optional([undeclared])
    imported, place = undeclared.found, _location(undeclared)
    project = usual_project(imported.module)
    entry = f"`import {imported.route.root}`" if imported.route.root in program.modules else "a script"
    message = f"{entry} needs {imported.name} ({place}), "
    if project and project != canonicalize_name(imported.name):
        message += f"but {project} is not required"
    else:
        message += "which is not required"
    message += _affected_environments(program, undeclared)
    if undeclared.inapplicable:
        message += f"; there is only {listing(map(str, undeclared.inapplicable), 2)}"
    if undeclared.source:
        message += f"; it may come with {undeclared.source}"
    details = []
    if undeclared.unknown and undeclared.harm == Harm.FAILS:
        details.append(f"it is not known what comes with {listing(undeclared.unknown, 3)}; --run would find out")
    wanted = project or f"the project that provides {imported.name}"
    return Problem(
        message,
        (place.file,),
        f"add {wanted} to `dependencies` in [project], or guard the import",
        "note" if undeclared.harm == Harm.UNKNOWN else None,
        details=tuple(details),
        subjects=(imported.name,),
        clues=Clues(locations=(place,), prediction=_prediction(undeclared), correction=correction),
    )


def _prediction(undeclared: Undeclared) -> Prediction:
    """Return the import failure that this finding predicts. If `--run` shows no such failure, it becomes a note."""
    environments = set()
    for environment in undeclared.environments:
        major, minor = environment.python
        environments.add((f"{major}.{minor}", environment.system.sys_platform))
    return Prediction(undeclared.found.route.root, undeclared.found.name, frozenset(environments))


def _affected_environments(program: Program, undeclared: Undeclared) -> str:
    """Return words such as ' on Python 3.13 and later', or nothing if the import fails everywhere."""
    pythons = frozenset(environment.python for environment in undeclared.environments)
    systems = dict.fromkeys(environment.system.family for environment in undeclared.environments)
    text = ""
    if pythons != program.pythons:
        text += f" on Python {versions_text(pythons)}"
    if len(systems) < len(systems_of(program.wheel.platforms)):
        text += f" on {' and '.join(systems)}"
    return text


def _note_on_optional(imports: Sequence[Undeclared]) -> Problem:
    """Return one note for the undeclared imports in optional modules, which the package works without."""
    examples = _first_of_each_name(imports)
    places = [f"{name} ({_location(undeclared)})" for name, undeclared in examples.items()]
    locations = tuple(_location(undeclared) for undeclared in examples.values())
    return Problem(
        f"some modules import what no requirement or extra brings: {listing(places)}",
        _paths(imports),
        "add each to `dependencies` in [project], or to an extra in [project.optional-dependencies]",
        "note",
        subjects=tuple(examples),
        clues=Clues(locations=locations),
    )


def _note_on_transitive(imports: Sequence[Undeclared]) -> Problem:
    """Describe the undeclared imports that work because another requirement installs their projects."""
    examples = _first_of_each_name(imports)
    sources = [f"{name} (with {undeclared.source})" for name, undeclared in examples.items()]
    locations = tuple(_location(undeclared) for undeclared in examples.values())
    return Problem(
        f"some imports are not required, and come with another project: {listing(sources)}",
        _paths(imports),
        "add each to `dependencies` in [project], so that it stays installed if that project drops it",
        "note",
        subjects=tuple(examples),
        clues=Clues(locations=locations, kind=BROUGHT),
    )


def _first_of_each_name(imports: Sequence[Undeclared]) -> dict[str, Undeclared]:
    first_by_name: dict[str, Undeclared] = {}
    for undeclared in imports:
        first_by_name.setdefault(_import_name(undeclared), undeclared)
    return first_by_name


def _paths(imports: Sequence[Undeclared]) -> tuple[str, ...]:
    paths = {undeclared.found.importer.path for undeclared in imports}
    return tuple(sorted(paths))


def _location(undeclared: Undeclared) -> Location:
    return Location(undeclared.found.importer.path, undeclared.found.line)
