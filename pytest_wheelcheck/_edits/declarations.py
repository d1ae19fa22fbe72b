"""The edits that correct a project's metadata in [project]. A backend with a table of its own has a subclass."""

from __future__ import annotations

from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from .._finding import Correction
from .._wheel.pythons import allows
from .edits import Add, Edit, Remove, Replace, Set, Setting
from .project import Project


class Declarations:
    """The edits for corrections of metadata. There is no edit for a field that is dynamic, or is set in setup.py."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.configuration = project.backend.configuration

    def edits_for(self, correction: Correction) -> Iterable[Edit]:
        """Return the edits for one correction: to a dependency, Requires-Python, a classifier or the py2 tag."""
        if correction.field == "dependency":
            if self._has_own_module(correction.old):
                return ()
            return self.require(Requirement(correction.new))
        if correction.field == "python":
            specifier = self._with_lower_bound(correction.new)
            return self.require_python(specifier) if specifier else ()
        if correction.field == "classifier":
            return self._respell(correction.old, correction.new)
        return self.drop_py2_tag()

    def require(self, requirement: Requirement) -> Iterable[Edit]:
        if self.configuration.declares("dependencies"):
            yield Add(Setting("project", "dependencies"), [str(requirement).replace('"', "'")])

    def require_python(self, specifier: str) -> Iterable[Edit]:
        if self.configuration.declares("requires-python"):
            yield Set(Setting("project", "requires-python"), specifier)

    def drop_py2_tag(self) -> Iterable[Edit]:
        return ()

    def classifiers(self) -> tuple[Setting, list[str]]:
        """Return the setting that holds the classifiers, and the classifiers that it lists."""
        return Setting("project", "classifiers"), self.configuration.strings("project.classifiers")

    def _respell(self, old: str, new: str) -> Iterable[Edit]:
        """Replace the classifier `old` with `new`. If the project already lists `new`, only remove `old`."""
        setting, listed = self.classifiers()
        if old not in listed:
            return
        if new in listed:
            yield Remove(setting, old)
        else:
            yield Replace(setting, old, new)

    def _has_own_module(self, name: str) -> bool:
        """Return whether the project's source has a module or package of this name.

        Such a module must not be added as a dependency, even if a published project has the same name.
        """
        path = name.replace(".", "/")
        return bool(self.project.find(f"{path}.py") or self.project.find(f"{path}/__init__.py"))

    def _with_lower_bound(self, floor: str) -> str | None:
        """Return the wheel's Requires-Python with its lower bound raised to `floor`, such as "3.10".

        Return None if the present Requires-Python does not allow that version.
        """
        wheel = self.project.wheel
        declared = wheel.metadata.requires_python if wheel else None
        old = declared or SpecifierSet()
        version = Version(floor)
        if not allows(old, (version.major, version.minor)):
            return None
        clauses = [f">={floor}"]
        for clause in sorted(old, key=str):
            bound = Version(clause.version.removesuffix(".*"))
            # The new lower bound makes a clause about older versions, such as >=3.8 or !=3.0.*, redundant.
            is_redundant = clause.operator in (">", ">=", "!=") and bound < version
            if clause.operator == "~=" and len(bound.release) == 2:
                clauses[0] = f"~={floor}"
            elif not is_redundant:
                clauses.append(str(clause))
        return ",".join(clauses)
