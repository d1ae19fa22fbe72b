"""What docs/architecture.md promises, beyond the layers that import-linter checks."""

import ast
import inspect
import typing
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pytest_wheelcheck
from pytest_wheelcheck._backends import BACKENDS
from support.projects import need_module

MODULES = list(Path(pytest_wheelcheck.__file__).parent.rglob("*.py"))
EXPORTS = {name: getattr(pytest_wheelcheck, name) for name in pytest_wheelcheck.__all__}
CLASSES = [value for value in EXPORTS.values() if inspect.isclass(value)]


def public_functions():
    for owner in CLASSES:
        for name in dir(owner):
            member = inspect.getattr_static(owner, name)
            if isinstance(member, property):
                member = member.fget
            elif isinstance(member, cached_property):
                member = member.func
            member = getattr(member, "__func__", member)
            is_ours = inspect.isfunction(member) and member.__module__.startswith("pytest_wheelcheck")
            if is_ours and (not name.startswith("_") or name == "__call__"):
                yield pytest.param(member, id=f"{owner.__name__}.{name}")


def classes_in(hint):
    if isinstance(hint, list):
        return [found for each in hint for found in classes_in(each)]
    return [hint] * inspect.isclass(hint) + classes_in(list(typing.get_args(hint)))


def unexported(hints):
    ours = [each for each in classes_in(list(hints.values())) if each.__module__.startswith("pytest_wheelcheck")]
    return [each for each in ours if each not in CLASSES]


def test_no_modules_import_each_other_even_for_types_or_inside_functions():
    graph = need_module("grimp").build_graph("pytest_wheelcheck", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(MODULES)


def test_only_its_recipe_imports_the_module_of_a_backend():
    graph = need_module("grimp").build_graph("pytest_wheelcheck", cache_dir=None)
    allowed = ("pytest_wheelcheck._backends", "pytest_wheelcheck._edits.backends")
    for backend in BACKENDS:
        modules = [name for name in graph.modules if f"{name}.".startswith(f"{backend.__module__}.")]
        importers = set().union(*map(graph.find_modules_that_directly_import, modules))
        assert [name for name in importers if not name.startswith(allowed)] == []


def comparisons_with_a_backends_name(code):
    lines = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Compare):
            operands = [node.left, *node.comparators]
        elif isinstance(node, ast.Subscript):
            operands = [node.slice]
        elif isinstance(node, ast.Match):
            operands = [node.subject]
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            operands = [node.func.value, *node.args[:1]] if node.func.attr in ("get", "startswith") else []
        else:
            continue
        if any(ast.unparse(each).endswith(("backend.name", "backend.module", ".generator")) for each in operands):
            lines.append(node.lineno)
    return lines


def test_no_other_layer_tests_the_name_of_a_backend():
    sample = 'source.backend.name == "x"\nADVICE[wheel.generator]\nADVICE.get(backend.name)\nprint(backend.name)'
    assert comparisons_with_a_backends_name(sample) == [1, 2, 3]
    for path in MODULES:
        code = path.read_text(encoding="utf-8")
        if "_backends" not in path.parts and ("backend." in code or ".generator" in code):
            assert comparisons_with_a_backends_name(code) == [], path


@pytest.mark.parametrize("function", list(public_functions()))
def test_a_public_member_is_documented_and_its_types_are_exported(function):
    hints = typing.get_type_hints(function)
    arguments = [name for name in hints if name != "return"]
    assert function.__doc__
    assert [name for name in arguments if f"{name}:" not in function.__doc__] == []
    if arguments and hints["return"] is not type(None):
        assert "Returns:" in function.__doc__
    if function.__name__.startswith("assert_"):
        assert "AssertionError:" in function.__doc__
    assert unexported(hints) == []


@pytest.mark.parametrize("owner", CLASSES)
def test_a_public_class_documents_its_fields(owner):
    hints = {name: hint for name, hint in typing.get_type_hints(owner).items() if not name.startswith("_")}
    assert [name for name in hints if f"{name}:" not in owner.__doc__] == []
    assert unexported(hints) == []
