"""What docs/architecture.md promises, beyond the layers that import-linter checks."""

import inspect
import typing
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pytest_wheelcheck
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
