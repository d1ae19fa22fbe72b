"""Checks the findings of static analysis against the results of really importing the wheel's modules."""

from __future__ import annotations

import ast

from ..._finding import Location, Prediction
from ..._sources.installing.venv import Venv
from ..._wheel.layout import module_name
from ..code.parsing.source import parse
from .results import ImportSurvey


def disproves(venv: Venv, survey: ImportSurvey, prediction: Prediction) -> bool:
    """Return whether really importing the wheel showed a predicted import failure to be wrong.

    It did if the module imported, or if the dependency that was predicted to be missing is installed. A prediction for
    another Python or system cannot be disproved.
    """
    environment = (venv.markers["python_version"], venv.markers["sys_platform"])
    if environment not in prediction.environments:
        return False
    return prediction.module in survey.imported or is_installed(venv, prediction.needs.replace(".", "/"))


def is_installed(venv: Venv, path: str) -> bool:
    """Return whether site-packages has this file or folder. A path without a suffix may also name a module."""
    target = venv.site_packages / path
    if not path or ".." in target.parts:
        return False
    if target.exists():
        return True
    siblings = target.parent.iterdir() if target.parent.is_dir() else ()
    return any(module_name(sibling.name) == target.name for sibling in siblings)


def has_run(venv: Venv, survey: ImportSurvey, location: Location) -> bool:
    """Return whether a line is an unconditional import statement, in a module that was imported."""
    _, installed_path = venv.wheel.layout.destination(location.file)
    if module_name(installed_path) not in survey.imported:
        return False
    tree = parse(venv.wheel.archive.read(location.file)).tree
    import_lines = [node.lineno for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    return location.line in import_lines
