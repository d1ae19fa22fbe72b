"""Checks that the wheel ships the module and the function that an entry point names."""

from __future__ import annotations

from ...._wheel.metadata import SCRIPT_GROUPS, EntryPoint, extras_of
from ...._wheel.wheelfile import WheelFile
from ..program import Program, program_of
from ..python_versions import standard
from . import projects
from .lookup import lacking
from .ownership import ownership_of
from .requirements import Requirements


def target_fault(wheel: WheelFile, entry: EntryPoint) -> str | None:
    """Return why an entry point's target is missing.

    Return None if the target is shipped, may come from a dependency, or is malformed.
    """
    if not entry.target:
        return None
    program = program_of(wheel)
    name, attribute = entry.target
    if is_lost(program, entry):
        return f"module {name} is not in the wheel"
    first = (attribute or "").partition(".")[0]
    if not first or not program.has(name):
        return None
    if program.has(f"{name}.{first}"):
        if first != attribute or entry.group not in SCRIPT_GROUPS:
            return None
        fault = f"{name}.{first} is a module, which a script cannot call"
    else:
        fault = f"{name} does not define {first}"
    if name in program.modules:
        return fault if lacking(program, name, {first}) else None
    if name in program.layout.modules:
        return None  # The module has no Python source, so its names are not known.
    return f"{fault}; it is a folder with no __init__.py"


def is_lost(program: Program, entry: EntryPoint) -> bool:
    """Return whether the module that an entry point names should be in this wheel, and is not."""
    name = entry.target[0] if entry.target else ""
    if not name or program.has(name):
        return False
    if entry.group not in SCRIPT_GROUPS:
        # Some plugin loaders accept 'package.Class' without a colon, so the last part may be a class and not a module.
        # An entry point into tests is ignored, since a project may register broken plugins to test its own loader.
        package, _, last = name.rpartition(".")
        may_be_class = ":" not in entry.value and package in program.modules
        if program.is_auxiliary(name) or (may_be_class and not lacking(program, package, {last})):
            return False
    if gap := ownership_of(program).gap(name):
        return not ownership_of(program).is_inside_an_extension(gap)
    wheel, top = program.wheel, name.partition(".")[0]
    if program.has(top) or standard.is_standard(top, program.supported):
        return False
    if any(path.endswith(".pth") for path in program.layout.site):
        return False
    required = list(wheel.metadata.requirements)
    names_an_extra = "[" in entry.value
    if not names_an_extra:
        required = [requirement for requirement in required if not extras_of(requirement)]
    if projects.provides(wheel.name, top):
        if not program.layout.modules:
            return not required  # A metapackage gets its code from its requirements.
        return not any(projects.resembles(requirement.name, top) for requirement in required)
    # A plugin's entry point may name a module of the application that loads it, which need not be a requirement. A
    # script can use only the modules of the wheel and of its requirements.
    return entry.group in SCRIPT_GROUPS and not _may_come_with_a_requirement(program, name)


def _may_come_with_a_requirement(program: Program, module: str) -> bool:
    """Return whether one of the wheel's requirements installs a module, or may install it.

    The answer is a guess for an *unknown* requirement: one that the bundled table of published projects lacks.
    """
    requirements = Requirements(program)
    if requirements.naming(module) or requirements.has_invalid_requirement(module):
        return True
    extras = requirements.extras_for_users_of(module)
    unknown: set[str] = set()
    for environment in requirements.environments:
        if requirements.installed_through(module, environment, extras):
            return True
        unknown.update(requirements.resolution(environment, extras).unknown)
    # A requirement whose contents are not known may install the module in two cases: the module belongs to a popular
    # project, or this wheel has no modules and gets all its code from its requirements.
    if unknown and (projects.usual_project(module) or not program.layout.modules):
        return True
    return any(projects.resembles(project, module.partition(".")[0]) for project in unknown)
