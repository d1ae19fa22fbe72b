import ast
import sys

import pytest

from pytest_wheelcheck import Wheel
from support.wheels import findings, make_wheel

FLOOR, REMOVED = "python-floor-too-low", "stdlib-module-removed"
POSTPONED = "from __future__ import annotations\n"
MODEL = POSTPONED + "from pydantic import BaseModel\nclass A(BaseModel): ...\nclass B(A):\n    size: int | None"


def wheel(folder, init, python, *requirements, files=None, **options):
    metadata = f"Requires-Python: {python}\n" * bool(python) + "".join(f"Requires-Dist: {r}\n" for r in requirements)
    return make_wheel(folder, {"demo/__init__.py": init, **(files or {})}, metadata=metadata, **options)


NEEDS = [
    (7, POSTPONED),
    (7, "import dataclasses"),
    (8, "def f(rows):\n    return [y for x in rows\n        if (y := x)]"),
    (8, "def f(a, /): ..."),
    (8, "x = 1\ny = f'{x = }'"),
    (8, "x = 1\ny = fr'{x=}'"),
    (8, "def f(a):\n    return 1, *a"),
    (8, "from typing import List, Literal"),
    (8, "import functools as ft\nclass A:\n    @ft.cached_property\n    def a(self): ..."),
    (8, "import importlib.metadata"),
    (9, "def f(rows: list[int]): ..."),
    (9, "from collections.abc import Callable\nHook = Callable[[int], str]"),
    (9, "import queue\nclass Jobs(queue.Queue[int]): ..."),
    (9, "def f(a):\n    with (open(a) as b, open(a) as c): ..."),
    (9, "marks = [id]\n@marks[0]\ndef f(): ..."),
    (9, "from importlib import resources\nfind = resources.files"),
    (10, "def f(limit: int | None = None): ..."),
    (10, "from typing import List\nclass A: ...\nclass B:\n    rows: List[A | A]"),
    (10, POSTPONED + "Number = int | float"),
    (9, "import typing as t\ndef f(rows):\n    return t.cast(\n        list[int], rows)"),
    (9, "def f(path):\n    return path.is_relative_to('a')"),
    (10, "import abc\nclass A(abc.ABC): ...\nclass B(A): ...\nEither = A | B"),
    (10, "from typing_extensions import TypeAlias\nfrom other import A, B\nEither: TypeAlias = A | B"),
    (10, POSTPONED + "import typer\napp = typer.Typer()\n@app.command()\ndef f(limit: int | None = None): ..."),
    (10, "isinstance(1, int | str)"),
    (10, "match 1:\n    case _: ..."),
    (10, "from dataclasses import dataclass\n@dataclass(\n    slots=True)\nclass A: ..."),
    (10, "zip([], [], strict=True)"),
    (11, "import tomllib"),
    (11, "import datetime\nZONE = datetime.UTC"),
    (11, "class Failures(ExceptionGroup): ..."),
    (11, "try: ...\nexcept* OSError: ..."),
    (11, "import sys\nif sys.version_info >= (3, 10):\n    from typing import Self"),
    (12, "def first[\n    T,\n](rows): ..."),
    (12, "type Row = int"),
    (12, 'row = {"a": 1}\ntext = f"{row["a"]}"'),
    (12, "text = f\"{'\\n'.join([])}\""),
    (13, "class Box[T = int]: ..."),
    (13, "from warnings import deprecated"),
    (14, "try: ...\nexcept OSError, KeyError: ..."),
    (14, "text = t'{1}'"),
    (15, "lazy import os"),
    (11, "from typing import Generic, TypedDict, AnyStr\nclass Box(TypedDict, Generic[AnyStr]): ..."),
    (11, "import typing as t\nclass Pair(t.NamedTuple, t.Generic[t.AnyStr]): ..."),
    (11, "def cell(table, args):\n    return table[0, *args, 2]"),
    (11, "def cell(table, rest):\n    return table[\n        0,\n        *rest(1),\n    ]"),
    (12, "import shutil\nshutil.rmtree('a', onexc=print)"),
    (13, "from typing import Generator\ndef rows() -> Generator[int]: ..."),
    (13, "import typing\nOpened = typing.ContextManager[int, bool]"),
    (14, "def view(data: memoryview[int]): ..."),
    (15, "flat = [*row for row in []]"),
    (15, "flat = sum(*row for row in [])"),
    (15, "merged = {**row for row in []}"),
]


def parses(code):
    try:
        ast.parse(code)
    except SyntaxError:
        return False
    return True


@pytest.mark.parametrize(("minor", "code"), NEEDS)
def test_code_needs_exactly_its_python(tmp_path, minor, code):
    if minor > sys.version_info.minor and not parses(code):
        pytest.skip("the running Python is too old for this syntax")
    [finding] = findings(wheel(tmp_path, code, f">=3.{minor - 1}"), FLOOR)
    assert finding.severity == "warning"
    assert f"admits Python 3.{minor - 1}, but demo/__init__.py:" in finding.message
    assert f'requires-python = ">=3.{minor}"' in finding.hint
    assert findings(wheel(tmp_path, code, f">=3.{minor}"), FLOOR) == []


@pytest.mark.parametrize(
    "code",
    [
        POSTPONED + "def f(rows: list[int] | None) -> tuple[int]: ...\nsize: int | None = 1",
        POSTPONED + "import ast\ndef f(node: ast.Match) -> ast.TryStar: ...",
        "from other import Rule\nclass A(Rule): ...\nclass B(metaclass=Rule): ...\nEITHER = A | B",
        "from typing import cast\nfrom other import sql\ncast('list[int]', [1])\nsql.cast(1 | 2, int)",
        POSTPONED + "import click\n@click.command()\ndef f(limit: int | None): ...",
        "from __future__ import annotations as _a\ndef f(a: int | None): ...",
        "def f(rows: 'list[int]'):\n    size: int | None = 1",
        "from other import Annotated, READ, WRITE\ndef f(a: Annotated[int, READ | WRITE]): ...",
        "flags = READ | WRITE\nlist = [1]\nfirst = list[zero]",
        "def f(type, list):\n    return type[a], list[a]",
        "if TYPE_CHECKING:\n    from typing import Self\n    Row = list[int]",
        "try:\n    import tomllib\nexcept ImportError:\n    pass",
        "import sys\nif sys.version_info[:2] >= (3, 11):\n    import tomllib",
        "from sys import version_info as v\nNEW = v.minor > 10\nif NEW:\n    import tomllib",
        "from ._compat import PY311\nif PY311:\n    import tomllib",
        "import sys\nif sys.version_info < (3, 11):\n    raise ImportError('too old')\nimport tomllib",
        "import sys, datetime\nZONE = datetime.UTC if sys.version_info >= (3, 11) else None",
        "import math\nif not hasattr(math, 'lcm'):\n    math.lcm = max\nmath.lcm(1, 2)",
        "import math\ntry:\n    lcm = math.lcm\nexcept AttributeError:\n    lcm = None",
        "try:\n    import importlib_resources as r\nexcept ImportError:\n    import importlib.resources as r\nr.files",
        "from exceptiongroup import ExceptionGroup\nraise ExceptionGroup('', [])",
        "def anext(rows): ...\nanext([])",
        "with (open(a)) as b, (open(c)) as d: ...\ndef f(a):\n    return (1, *a)",
        "x = 1\ny = f'x={x!r}', f'{x == 1}', f'{x:=5}', f\"{'a'}\\n\", f'''{\"a\"}\n''', {}[(*y,)]",
        '"""(y := 1), import tomllib, datetime.UTC"""\nimport datetime  # datetime.UTC',
    ],
)
def test_code_that_provides_for_the_oldest_python_is_left_alone(tmp_path, code):
    assert findings(wheel(tmp_path, code, ">=3.7", files={"demo/tests/test_a.py": "import tomllib"}), FLOOR) == []


def test_one_finding_names_every_file_and_the_floor_that_serves_them_all(tmp_path):
    files = {"demo/a.py": "import zoneinfo", "demo/b.py": "import tomllib"}
    [finding] = findings(wheel(tmp_path, "from . import a", ">=3.8", files=files), FLOOR)
    assert "demo/a.py:1 uses zoneinfo, which needs 3.9, so `import demo` fails" in finding.message
    assert finding.paths == ("demo/a.py", "demo/b.py")
    assert ">=3.11" in finding.hint


def test_a_module_that_is_imported_only_on_newer_pythons_may_use_them(tmp_path):
    files = {"demo/modern.py": "from . import helper\nimport tomllib", "demo/helper.py": "match 1:\n    case _: ..."}
    init = "import sys\nif sys.version_info >= (3, 11):\n    from . import modern"
    assert findings(wheel(tmp_path, init, ">=3.8", files=files), FLOOR) == []


def test_a_guarded_module_does_not_excuse_its_neighbours(tmp_path):
    files = {"demo/sub/__init__.py": "", "demo/sub/a.py": "", "demo/sub/b.py": "import tomllib"}
    [finding] = findings(wheel(tmp_path, "if HAS_A:\n    import demo.sub.a", ">=3.8", files=files), FLOOR)
    assert finding.severity == "warning"


def test_a_private_module_that_nothing_imports_is_a_note(tmp_path):
    [finding] = findings(wheel(tmp_path, "", ">=3.8", files={"demo/_old.py": "import tomllib"}), FLOOR)
    assert finding.severity == "note"


def test_a_function_is_doubtful_only_in_a_module_that_minds_the_version(tmp_path):
    code = "import sys\ndef f(name):\n    return name.removeprefix('a')\n"
    [finding] = findings(wheel(tmp_path, code, ">=3.8"), FLOOR)
    assert (finding.severity, "fails" in finding.message) == ("warning", False)
    [finding] = findings(wheel(tmp_path, code + "if sys.version_info < (3, 9):\n    f = str", ">=3.8"), FLOOR)
    assert finding.severity == "note"


@pytest.mark.parametrize(
    ("choice", "severity"),
    [
        ("new(items) if NEW else items", "note"),
        ("sys.version_info >= (3, 12) and new(items)", "note"),
        ("new(items) if PY312 else items", "note"),
        ("items if not PY312 else new(items)", "note"),
        ("new(items) if sys.version_info[:2] in ((3, 12), (3, 13)) else items", "note"),
        ("new(items) if sys.version_info >= (3, 13) else items", "note"),
        ("new(items) if sys.version_info >= (3, 11) else items", "warning"),
        ("str if sys.version_info[0] >= 3 and items else bytes", "warning"),
        ("python or new(items)", "warning"),
    ],
)
def test_a_version_test_counts_in_any_expression_if_it_can_guard_the_function(tmp_path, choice, severity):
    code = "import itertools, sys\nfrom compat import PY312\nNEW = sys.version_info >= (3, 12)\n"
    code += f"def new(items):\n    return itertools.batched(items, 2)\ndef pairs(items, python):\n    return {choice}"
    [finding] = findings(wheel(tmp_path, code, ">=3.9"), FLOOR)
    assert finding.severity == severity


@pytest.mark.parametrize(
    "code",
    [
        "from re import I as Loose, M as Lines\nFLAGS = Loose | Lines\nclass Reader:\n    class Lines: ...",
        f"{POSTPONED}import pydantic\nclass A:\n    class Options(pydantic.BaseModel): ...\n"
        "class B:\n    class Options:\n        timeout: int | None",
        "from re import I as Loose, M as Lines\nclass Reader:\n    class Lines: ...\nFLAGS = Loose | Lines",
        "from re import I as Loose, M as Lines\ndef read():\n    class Lines: ...\nFLAGS = Loose | Lines",
        f"{POSTPONED}import pydantic\nclass A:\n    class Options(pydantic.BaseModel): ...\n"
        "class Options: ...\nclass B(Options):\n    timeout: int | None",
    ],
)
def test_a_class_is_not_taken_for_another_thing_of_its_name(tmp_path, code):
    assert findings(wheel(tmp_path, code, ">=3.9"), FLOOR) == []


@pytest.mark.parametrize(
    "code",
    [
        "class Row: ...\nclass Reader:\n    class Line: ...\n    Item = Line | Row",
        "class Row: ...\nclass Reader:\n    Item = Row | Row",
        f"{POSTPONED}import pydantic\nclass Base(pydantic.BaseModel): ...\n"
        "class Client:\n    class Options(Base):\n        timeout: int | None",
    ],
)
def test_a_class_is_known_in_its_own_scope_and_a_global_one_in_all(tmp_path, code):
    [finding] = findings(wheel(tmp_path, code, ">=3.9"), FLOOR)
    assert "`X | Y` of types" in finding.message


def test_the_tags_set_the_floor_too(tmp_path):
    assert findings(wheel(tmp_path, "import tomllib", ">=3.8", tag="cp311-abi3-win_amd64"), FLOOR) == []
    assert findings(wheel(tmp_path, "import zoneinfo", "", tag="cp38-abi3-win_amd64"), FLOOR)


def test_without_requires_python_only_recent_needs_count(tmp_path):
    assert findings(wheel(tmp_path, "import zoneinfo", ""), FLOOR) == []
    [finding] = findings(wheel(tmp_path, "def f(a: int | None): ...", ""), FLOOR)
    assert "no Requires-Python" in finding.message


def test_pydantic_evaluates_what_is_postponed(tmp_path):
    assert findings(wheel(tmp_path, MODEL, ">=3.9"), FLOOR)
    assert findings(wheel(tmp_path, MODEL, ">=3.9", "eval_type_backport; python_version < '3.10'"), FLOOR) == []


@pytest.mark.parametrize(
    ("code", "minor"),
    [
        ("from collections import Mapping", 10),
        ("import collections\nclass A(collections.Mapping): ...", 10),
        ("from distutils.version import LooseVersion", 12),
        ("import cgi", 13),
    ],
)
def test_what_was_removed_is_named_with_its_python(tmp_path, code, minor):
    [finding] = Wheel(wheel(tmp_path, code, ">=3.9")).check()
    assert (finding.rule, finding.severity) == (REMOVED, "warning")
    assert f"admits Python 3.{minor} and later" in finding.message
    assert findings(wheel(tmp_path, code, f">=3.9,<3.{minor}"), REMOVED) == []


def test_a_function_that_uses_what_was_removed_is_a_note(tmp_path):
    [finding] = findings(wheel(tmp_path, "def f():\n    import cgi", ">=3.9"), REMOVED)
    assert finding.severity == "note"


@pytest.mark.parametrize(
    ("python", "code", "requirement"),
    [
        (">=3.13", "import cgi", "legacy-cgi"),
        (">=3.9", "import imghdr", "standard-imghdr; python_version >= '3.13'"),
        (">=3.9", "import distutils.util", "setuptools"),
        (">=3.6", "import dataclasses", "dataclasses; python_version < '3.7'"),
    ],
)
def test_a_backport_stands_in_for_the_standard_library(tmp_path, python, code, requirement):
    assert len(Wheel(wheel(tmp_path, code, python)).check()) == 1
    assert list(Wheel(wheel(tmp_path, code, python, requirement)).check()) == []


def test_a_backport_brings_the_removed_module_that_it_needs(tmp_path):
    assert findings(wheel(tmp_path, "import audioop", ">=3.9", "standard-sunau"), REMOVED) == []
    assert len(findings(wheel(tmp_path, "import audioop", ">=3.9", "standard-cgi"), REMOVED)) == 1


@pytest.mark.parametrize(
    ("docstring", "other", "severity"),
    [
        ("Needs Python 3.11+.", "", "note"),
        ("Needs Python >= 3.11.", "", "note"),
        ("Needs Python 3.10.", "", "warning"),
        ("New in version 3.11.", "", "warning"),
        ("Needs Python 3.11+.", "def g():\n    import tomllib", "warning"),
    ],
)
def test_a_function_may_say_which_python_it_is_for(tmp_path, docstring, other, severity):
    code = f"def f():\n    {docstring!r}\n    import tomllib\n{other}"
    [finding] = findings(wheel(tmp_path, code, ">=3.9"), FLOOR)
    assert finding.severity == severity
    assert finding.hint.startswith("if users can reach this code" if severity == "note" else "set `requires-python")


@pytest.mark.parametrize(
    ("init", "requirement", "severity"),
    [
        ("", "six", "note"),
        ("", "oldweb; extra == 'web'", "warning"),
        ("from .sub import web", "six", "warning"),
    ],
)
def test_a_module_for_another_project_may_be_for_its_pythons_only(tmp_path, init, requirement, severity):
    files = {"demo/sub/__init__.py": "", "demo/sub/web.py": "import cgi\nimport oldweb"}
    [finding] = findings(wheel(tmp_path, init, ">=3.9", requirement, files=files), REMOVED)
    assert finding.severity == severity
