"""Decides which modules are not imported at all, and which failed imports are no fault of the wheel.

Each reason is a few words that follow a count in the report, as in "3 for another platform".
"""

from __future__ import annotations

import sys
from collections.abc import Set
from typing import NamedTuple

from packaging.utils import canonicalize_name

from ..._sources.installing.venv import Venv
from ..._wheel.layout import module_name
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders, kinds_of_module
from ..._wheel.wheelfile import WheelFile
from ..code.imports import projects
from ..code.imports.hosts import host_of
from ..code.imports.requirements import Names, Requirements
from ..code.imports.statements import lineage
from ..code.imports.usage import Exposure, usage_of
from ..code.parsing.guards import IMPORT_ERRORS
from ..code.program import program_of
from ..published.table import published_project
from . import platforms, raising
from .results import Trial

PRIVATE = "private"


class SkipReason(NamedTuple):
    """The reason why a failed import is not a fault of the wheel.

    Attributes:
        lacks_a_project: The import would work if another project were installed.
        is_guess: Nothing proves the reason, so the failure is still reported, as a note.
    """

    reason: str
    lacks_a_project: bool = False
    is_guess: bool = False


_OTHER_PLATFORM = SkipReason("for another platform")
_EXTRA = SkipReason("in need of an extra", lacks_a_project=True)
_OPTIONAL_PROJECT = SkipReason("in need of an optional project", lacks_a_project=True)
_GUARDED = SkipReason("imported only behind a guard", lacks_a_project=True)
_UNCONFIGURED = SkipReason("in need of a configured application")
_NOT_BUILT = SkipReason("in need of a part that this Python was built without")
_PERHAPS_EXPECTED = SkipReason("perhaps expected to fail, as every import of it has a guard", is_guess=True)
_PERHAPS_OPTIONAL = SkipReason("perhaps in need of an optional project", is_guess=True)
_PERHAPS_EXTRA = SkipReason("perhaps in need of an extra", lacks_a_project=True, is_guess=True)
_PERHAPS_ADAPTER = SkipReason("perhaps only for users of the missing project", lacks_a_project=True, is_guess=True)


def why_not_tried(wheel: WheelFile, module: str, path: str) -> str | None:
    """Return why a module is not imported at all, or None. `path` is the module's file in site-packages."""
    parts = module.split(".")
    folder_kinds = kinds_of_folders(path, wheel.name)
    if parts[0] in sys.stdlib_module_names:
        return "named like a standard module"  # Python would import the standard module instead.
    if parts[-1] == "__main__":
        return "named __main__"
    if kinds_of(path, wheel.name) & Kind.TEST and canonicalize_name(module) != wheel.name:
        return "of tests"
    if not all(_is_public_name(part) for part in parts):
        return PRIVATE
    if folder_kinds & (Kind.EXAMPLE | Kind.BENCHMARK_SUITE | Kind.DOCUMENTATION):
        return "of examples, benchmarks or documentation"
    if folder_kinds & Kind.VENDORED:
        return "vendored"
    is_in_a_package = wheel.layout.is_package(path.rpartition("/")[0].replace("/", "."))
    if folder_kinds & Kind.TEMPLATE and not is_in_a_package:
        return "of templates"
    return None


def _is_public_name(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")


class FailureJudge:
    """Judges the failed imports of one installation."""

    def __init__(self, venv: Venv) -> None:
        self._venv = venv
        self._wheel = venv.wheel
        self._program = program_of(venv.wheel)
        self._requirements = Requirements(self._program)
        self._environment = platforms.environment_of(venv)

    def for_module(self, module: str, trial: Trial, *, is_main: bool) -> SkipReason | None:
        """Return why a module's failure is acceptable, or None if it is a fault.

        `is_main` marks the project's main package, which has to work with a plain install.
        """
        if not trial.errors or self._is_own_fault(trial):
            return None
        if platforms.shows_another_system(self._venv, trial):
            # The module is for another system. That is fine if the wheel installs on other systems too. In a wheel for
            # only this system, it is fine if every import of the module is under a `try` or an `if`.
            is_guarded = self._is_only_behind_guards(module) or self._is_only_imported_on_request(module)
            is_allowed = is_guarded or platforms.tags_allow_another_system(self._venv)
            return _OTHER_PLATFORM if is_allowed else None
        if is_main:
            return None
        error = trial.errors[0]
        if error.module == "django.core.exceptions" or error.text.startswith("module 'alembic.context'"):
            return _UNCONFIGURED
        if trial.missing:
            return self._for_missing_module(trial.missing, module, trial)
        if self._raised_on_purpose(trial):
            return _PERHAPS_OPTIONAL
        may_lack_something = error.kind in ("ImportError", "OSError", "AttributeError")
        if may_lack_something and self._is_only_behind_guards(module):
            return _PERHAPS_EXPECTED
        return None

    def _for_missing_module(self, missing: str, module: str, trial: Trial) -> SkipReason | None:
        """Return why it is acceptable that `module` fails because the module `missing` is not installed."""
        requirements, installed_extras = self._requirements, self._venv.extras
        if missing.partition(".")[0] in platforms.OPTIONAL_MODULES:
            return _NOT_BUILT
        is_required = requirements.is_required(missing, self._environment)
        if is_required or requirements.extras_naming(missing) & installed_extras:
            # The project that should provide the module is installed, so its installed version lacks the module.
            return None
        extras: Names = frozenset()
        for name in self._own_modules_in(module, trial):
            extras |= requirements.extras_for_users_of(name)
        if self._comes_with_an_extra(missing, extras - installed_extras):
            return _EXTRA
        if trial.is_explained or self._comes_with_a_host(missing, module):
            return _OPTIONAL_PROJECT
        if self._is_only_behind_guards(module):
            return _GUARDED
        return self._guess_from_names(missing, module, trial)

    def _comes_with_an_extra(self, missing: str, extras: Names) -> bool:
        return bool(self._requirements.extras_naming(missing) & extras) or self._comes_with(missing, extras=extras)

    def _comes_with(self, missing: str, extras: Names = frozenset(), hosts: Names = frozenset()) -> bool:
        """Return whether installing these extras, or the projects in `hosts`, would also install the missing module.

        The answer comes from our table of published projects and their requirements.
        """
        # The module is really missing. If the table claims that a plain install provides it, the table is wrong about
        # this module and cannot be relied on.
        if self._requirements.installed_through(missing, self._environment):
            return False
        return self._requirements.installed_through(missing, self._environment, extras, hosts) is not None

    def _comes_with_a_host(self, missing: str, module: str) -> bool:
        """Return whether the module is part of a plugin, and the application that loads it installs the missing module.

        For example, a pytest plugin may import pluggy, which pytest requires.
        """
        for entry in self._wheel.entry_points:
            host = host_of(entry)
            if not host or not entry.target:
                continue
            if module not in self._program.reach([entry.target[0]], calls=True):
                continue
            if self._comes_with(missing, hosts=frozenset([host])):
                return True
        return False

    def _guess_from_names(self, missing: str, module: str, trial: Trial) -> SkipReason | None:
        """Guess whether a failure is acceptable from the names of the wheel's modules in the traceback.

        This is the last resort, for a missing module that no requirement or extra is known to provide.
        """
        name_parts = set()
        for name in self._own_modules_in(module, trial):
            for part in name.split(".")[1:]:
                name_parts.add(canonicalize_name(part.strip("_")))
        if self._may_come_with_an_extra(missing, module, name_parts):
            return _PERHAPS_EXTRA

        # A module that is named after a project, such as demo.contrib.flask, may be only for that project's users.
        named_projects = frozenset(part for part in name_parts if published_project(part))
        if named_projects and self._comes_with(missing, hosts=named_projects):
            return _PERHAPS_ADAPTER
        top = missing.partition(".")[0]
        if canonicalize_name(top.strip("_")) in name_parts:
            return _PERHAPS_ADAPTER
        if projects.is_development_tool(top) and kinds_of_module(module, self._wheel.name) & Kind.ABOUT_TESTS:
            return _PERHAPS_ADAPTER
        return None

    def _may_come_with_an_extra(self, missing: str, module: str, name_parts: Set[str]) -> bool:
        """Return whether an extra may install the missing module, through a project that our table does not know."""
        requirements = self._requirements
        unknown_without_extras = requirements.resolution(self._environment).unknown
        for extra in requirements.extras_for_users_of(module) - self._venv.extras:
            resolution = requirements.resolution(self._environment, frozenset([extra]))
            unknown_projects = set(resolution.unknown).difference(unknown_without_extras)
            if not unknown_projects:
                continue
            is_module_named_after_it = extra in name_parts or not unknown_projects.isdisjoint(name_parts)
            if is_module_named_after_it or any(_may_provide(project, missing) for project in unknown_projects):
                return True
        return False

    def _raised_on_purpose(self, trial: Trial) -> bool:
        """Return whether an ImportError was raised directly under a test, as in `if not find_spec("a"): raise ...`."""
        if not (trial.frames and trial.errors[0].kind in IMPORT_ERRORS):
            return False
        return any(raising.tests_that_fail_at(self._venv, trial.frames[-1]))

    def _own_modules_in(self, module: str, trial: Trial) -> list[str]:
        """Return the module, and each module of the wheel that is in the traceback of its import."""
        modules = [module]
        for frame in trial.frames:
            if frame.path not in self._wheel.layout.site:
                continue
            if name := module_name(frame.path):
                modules.append(name)
        return modules

    def _is_only_behind_guards(self, module: str) -> bool:
        """Return whether the wheel imports the module, but public code reaches it only through guarded imports.

        An import is guarded if it is in `try: ... except ImportError`, for example.
        """
        if not self._program.imports_of(module):
            return False
        exposures = {route.exposure for route in usage_of(self._program).routes(module)}
        return exposures == {Exposure.UNLIKELY}

    def _is_only_imported_on_request(self, module: str) -> bool:
        """Return whether every import of the module is under a condition, such as `if arguments.force_kqueue:`."""
        imports = self._program.imports_of(module)
        return bool(imports) and all(statement.guard.conditions for _, statement in imports)

    def _is_own_fault(self, trial: Trial) -> bool:
        """Return whether the import hit a syntax error, or lacks a module of one of the wheel's own packages."""
        # Only a regular package counts, because other projects may add modules to a namespace package.
        parent_packages = lineage(trial.missing or "")[:-1]
        if any(self._wheel.layout.is_package(name) for name in parent_packages):
            return True
        return trial.errors[0].kind in ("SyntaxError", "IndentationError", "TabError")


def _may_provide(project: str, module: str) -> bool:
    """Guess from its name whether a project that is not in our table provides a module.

    If the module is a well-known one, its name must be a whole word of the project's name. So "numpydoc" is not taken
    to provide numpy.
    """
    top = module.partition(".")[0]
    if projects.usual_project(module):
        return top.lower() in projects.words(project)
    return projects.resembles(project, top)
