"""Metadata in [tool.poetry], which poetry-core reads for each field that [project] does not set."""

from __future__ import annotations

import re
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._backends.configuration import as_table
from ..declarations import Declarations
from ..edits import Edit, Set, Setting

_DEPENDENCIES = "tool.poetry.dependencies"


class PoetryDeclarations(Declarations):
    def require(self, requirement: Requirement) -> Iterable[Edit]:
        """Return the edit that adds a dependency, to [tool.poetry.dependencies] or to [project]."""
        declared = {canonicalize_name(name) for name in self._dependencies} - {"python"}
        if not self._is_in_own_table("dependencies", is_set_there=bool(declared)):
            return super().require(requirement)
        # If the table lists the dependency and the wheel still does not require it, the dependency is optional and
        # belongs to an extra. Overwriting the entry would break that extra, so no edit is made.
        if canonicalize_name(requirement.name) in declared:
            return ()
        version = str(requirement.specifier) or "*"
        setting = Setting(_DEPENDENCIES, requirement.name)
        if requirement.marker:
            return [Set(setting, {"version": version, "markers": str(requirement.marker).replace('"', "'")})]
        return [Set(setting, version)]

    def require_python(self, specifier: str) -> Iterable[Edit]:
        """Return the edit that sets the supported Pythons, in [tool.poetry.dependencies] or in [project]."""
        old = self._dependencies.get("python")
        if not self._is_in_own_table("requires-python", is_set_there=old is not None):
            return super().require_python(specifier)
        # A caret requirement such as ^3.8 keeps its form, and with it its upper bound.
        if isinstance(old, str) and re.fullmatch(r"\^3[\d.]*", old.strip()):
            specifier = "^" + specifier.removeprefix(">=").partition(",")[0]
        return [Set(Setting(_DEPENDENCIES, "python"), specifier)]

    def classifiers(self) -> tuple[Setting, list[str]]:
        if self.configuration.value("project.classifiers"):
            return super().classifiers()
        return Setting("tool.poetry", "classifiers"), self.configuration.strings("tool.poetry.classifiers")

    @property
    def _dependencies(self) -> dict[str, object]:
        return as_table(self.configuration.value(_DEPENDENCIES))

    def _is_in_own_table(self, key: str, *, is_set_there: bool) -> bool:
        """Return whether the field that [project] calls `key` is to be edited in [tool.poetry].

        `is_set_there` says whether [tool.poetry] already has a value for that field.
        """
        if self.configuration.value(f"project.{key}"):
            return False
        return is_set_there or not self.configuration.declares(key)
