"""Metadata in setup.cfg, which setuptools reads for each field that neither [project] nor setup.py sets."""

from __future__ import annotations

from collections.abc import Iterable

from packaging.requirements import Requirement

from ..._backends.configuration import as_table
from ..._backends.setuptools import Setuptools
from ..declarations import Declarations
from ..edits import Add, Edit, Set, Setting, Unset

# The options of bdist_wheel that can ask for the tag py2.py3.
_TAG_OPTIONS = ("universal", "python-tag", "python_tag")


class SetuptoolsDeclarations(Declarations):
    def require(self, requirement: Requirement) -> Iterable[Edit]:
        if self._is_in_setup_cfg("dependencies", "install_requires"):
            return [Add(Setting("options", "install_requires", "setup.cfg"), [str(requirement)])]
        return super().require(requirement)

    def require_python(self, specifier: str) -> Iterable[Edit]:
        if self._is_in_setup_cfg("requires-python", "python_requires"):
            return [Set(Setting("options", "python_requires", "setup.cfg"), specifier)]
        return super().require_python(specifier)

    def classifiers(self) -> tuple[Setting, list[str]]:
        if not self._is_in_setup_cfg("classifiers", "classifiers"):
            return super().classifiers()
        section = self._backend.section("metadata")
        key = "classifier" if "classifier" in section else "classifiers"
        return Setting("metadata", key, "setup.cfg"), section.get(key, [])

    def drop_py2_tag(self) -> Iterable[Edit]:
        """Remove `universal` and `python-tag` from the options of bdist_wheel, in setup.cfg and pyproject.toml."""
        for key in _TAG_OPTIONS:
            for section in ("bdist_wheel", "wheel"):
                if key in self._backend.section(section):
                    yield Unset(Setting(section, key, "setup.cfg"))
            for table in ("tool.distutils.bdist_wheel", "tool.distutils.bdist-wheel"):
                if key in as_table(self.configuration.value(table)):
                    yield Unset(Setting(table, key))

    @property
    def _backend(self) -> Setuptools:
        assert isinstance(self.project.backend, Setuptools)
        return self.project.backend

    def _is_in_setup_cfg(self, key: str, option: str) -> bool:
        """Return whether a field is to be edited in setup.cfg.

        `key` is the field's name in [project], and `option` is its name in setup.py and setup.cfg.
        """
        if self.configuration.declares(key) or self.configuration.value(f"tool.setuptools.dynamic.{key}"):
            return False
        uses_setup_cfg = "name" in self._backend.section("metadata") or bool(self._backend.section("options"))
        return uses_setup_cfg and not self._backend.script.has_setup_argument(option)
