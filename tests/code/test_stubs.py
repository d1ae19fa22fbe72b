import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck._analysis.code.parsing import source
from support.examples import examples
from support.wheels import findings, make_wheel

TYPED = {"demo/__init__.py": "", "demo/py.typed": ""}
INIT = "demo/__init__.pyi"
EXTENSION = "demo/_core.cpython-312-x86_64-linux-gnu.so"


def broken(folder, files):
    return [(each.severity, *each.subjects) for each in findings(make_wheel(folder, files), "stub-broken")]


@pytest.mark.parametrize(
    "stub",
    [
        "from ._shapes import Shape as Shape",
        "import demo._shapes",
        "from . import _shapes as _shapes",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from demo._shapes import *",
    ],
)
def test_a_stub_imports_a_lost_module(tmp_path, stub):
    assert broken(tmp_path, TYPED | {INIT: stub}) == [("warning", "demo._shapes")]
    for shipped in ("demo/_shapes.pyi", "demo/_shapes.py", "demo/_shapes/__init__.pyi"):
        assert broken(tmp_path, TYPED | {INIT: stub, shipped: ""}) == []


def test_a_stub_that_does_not_parse_fails_only_where_types_are_promised(tmp_path):
    assert broken(tmp_path, TYPED | {INIT: "def main(: ..."}) == [("warning", INIT)]
    assert broken(tmp_path, {INIT: "def main(: ..."}) == [("note", INIT)]


DEFINITIONS = "\ndef area(side: int) -> int: ...\n" * 20


@pytest.mark.parametrize(
    ("stub", "subjects"),
    [
        (f"import os{DEFINITIONS}def main(: ...", [INIT]),
        (f"# coding: ascii\nimport os{DEFINITIONS}name = 'é'", [INIT]),
        (f"import demo.gone{DEFINITIONS}", ["demo.gone"]),
        (f"import os{DEFINITIONS}import demo.gone", ["demo.gone"]),
        (f"import demo.gone\n'''\ndef in_a_string\n'''{DEFINITIONS}", ["demo.gone"]),
        (f"import os{DEFINITIONS}def twice(a, a): ...", []),
        (f"from . import gone{DEFINITIONS}", ["demo.gone"]),
        (f"from . import gone{DEFINITIONS}gone: int", []),
        (f"from . import gone{DEFINITIONS}def __getattr__(name: str) -> int: ...", []),
    ],
)
def test_all_of_a_long_stub_counts(tmp_path, stub, subjects):
    assert broken(tmp_path, TYPED | {INIT: stub}) == [("warning", subject) for subject in subjects]


@pytest.mark.parametrize(
    ("rest", "is_valid"),
    [("def twice(a, a): ...", True), ("def main(: ...", False), ("class A:\nx = 1", False), ("\0", False)],
)
def test_the_syntax_of_a_stub_is_checked_without_a_tree(rest, is_valid):
    assert source._is_surely_valid(f"{DEFINITIONS}{rest}".encode()) == is_valid


def test_only_partial_stubs_may_leave_a_module_out(tmp_path):
    files = {"other-stubs/__init__.pyi": "from other.core import Shape"}
    assert broken(tmp_path, files) == [("warning", "other.core")]
    assert broken(tmp_path, files | {"other-stubs/py.typed": "partial\n"}) == []


@pytest.mark.parametrize(
    "files",
    [
        {INIT: "import fernlib.core\nfrom fernlib import Shape"},
        {INIT: "from .gone import Shape  # type: ignore[import-not-found]"},
        {INIT: "type Row = int\ndef first[T = int](rows: list[T]) -> T: ..."},
        {INIT: "class Shape: ...", "demo/a.pyi": "from . import Shape"},
        {INIT: "\ufeffclass Shape: ...\r\n"},
        {"demo/tests/data/a.pyi": "def main(: ...", "demo/{{name}}/a.pyi": "def {{name}}(): ..."},
        {"acme-stubs/server/__init__.pyi": "import acme.client"},
    ],
)
def test_sound_stubs_are_left_alone(tmp_path, files):
    assert broken(tmp_path, TYPED | files) == []


BEHIND_A_STUB = TYPED | {"demo/__init__.py": "from ._core import *", INIT: "def add() -> int: ..."}


@pytest.mark.parametrize(
    ("files", "is_noted"),
    [
        (TYPED, True),
        ({}, False),
        (TYPED | {"demo/_core.pyi": ""}, False),
        (TYPED | {"demo/_core/__init__.pyi": ""}, False),
        (TYPED | {"demo/_core.py": ""}, False),
        (BEHIND_A_STUB, False),
        (TYPED | {"demo/__init__.py": "from ._core import *", INIT: "from ._core import *"}, True),
        (BEHIND_A_STUB | {"demo/test_core.py": "import unittest\nimport demo._core"}, False),
        (BEHIND_A_STUB | {"demo/tests/speed.py": "import demo._core"}, False),
        (BEHIND_A_STUB | {"demo/fast.py": "import demo._core"}, True),
        (TYPED | {"demo/tests/speed.py": "import demo._core"}, True),
    ],
)
def test_an_extension_of_a_typed_package_needs_a_stub(tmp_path, files, is_noted):
    found = findings(make_wheel(tmp_path, files | {EXTENSION: "x"}), "extension-without-stub")
    assert [(each.severity, each.subjects) for each in found] == [("note", ("demo._core",))] * is_noted


PIECES = ["from ", "import ", "demo", "def f(", "class A", "type ", "# coding: ", "\ufeff", *".*():[] \\\n\r\f\0"]


@examples(40)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_in_one_stub_hides_the_fault_of_another(tmp_path_factory, text):
    files = {"demo/__init__.py": "", "demo/py.typed": "", "demo/a.pyi": "import demo.gone", "demo/b.pyi": text}
    found = findings(make_wheel(tmp_path_factory.getbasetemp() / "stubs", files), "stub-broken")
    assert any("demo.gone" in each.message for each in found)
