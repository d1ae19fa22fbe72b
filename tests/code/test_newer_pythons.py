"""Code that works on a recent Python only. The running interpreter is the judge of each forward reference."""

import sys

import pytest

from support.wheels import findings, make_wheel

FLOOR, REMOVED = "python-floor-too-low", "stdlib-module-removed"
CHECKING = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from datetime import date\n"


def wheel(folder, code, python):
    return make_wheel(folder, {"demo/__init__.py": code}, metadata=f"Requires-Python: {python}\n")


def run(code):
    exec(compile(code + "\nglobals().get('main', int)()", "demo", "exec"), {"__name__": "demo"})


@pytest.mark.parametrize(
    "code",
    [
        "class Node:\n    def parent(self) -> Node: ...",
        "class Node:\n    children: list[Node] = []",
        "def load(*sources: Reader.Kind): ...\nclass Reader:\n    Kind = int",
        "class Tree:\n    def leaf(self) -> Leaf: ...\n    class Leaf: ...",
        "class Tree:\n    Key = int\n    class Leaf:\n        key: Key",
        "first: Row\nRow = int",
        "from typing import *\nclass Node:\n    def parent(self) -> Optional[Node]: ...",
        "def load(path: Path): ...\nfrom pathlib import Path",
        "def load(limit: Optional[int]): ...",
        "from typing import Annotated\ndef f(a: Annotated[int, dict(by=later)]): ...\ndef later(): ...",
        CHECKING + "def f(day: date): ...",
        CHECKING + "class Event:\n    date: date",
        CHECKING + "def main():\n    def inner(day: date): ...",
    ],
)
def test_a_forward_reference_needs_3_14(tmp_path, code):
    if sys.version_info < (3, 14):
        with pytest.raises(NameError):
            run(code)
    [finding] = findings(wheel(tmp_path, code, ">=3.13"), FLOOR)
    assert (finding.severity, "which needs 3.14" in finding.message) == ("warning", True)
    assert "from __future__ import annotations" in finding.hint
    assert "requires-python" not in finding.hint
    assert findings(wheel(tmp_path, code, ">=3.14"), FLOOR) == []
    assert findings(wheel(tmp_path, f"from __future__ import annotations\n{code}", ">=3.13"), FLOOR) == []


@pytest.mark.parametrize(
    "code",
    [
        "class Node:\n    def parent(self) -> 'Node': ...",
        "class Node: ...\nclass Node:\n    def parent(self) -> Node: ...",
        "class Tree:\n    class Leaf: ...\n    def leaf(self) -> Leaf: ...",
        "def f() -> TimeoutError: ...\nclass TimeoutError(OSError): ...",
        "from pathlib import *\nclass Path:\n    def parent(self) -> Path: ...",
        "class Event:\n    size: size = int",
        "def main():\n    def inner(row: Row): ...\n    local: Unknown = 1\nRow = int",
        "def main(kind=int):\n    class A:\n        def f(self, a: kind): ...",
        "def define():\n    global Row\n    Row = int\ndefine()\nfirst: Row",
        "globals().update(Row=int)\nfirst: Row",
        "print(Row := int)\nfirst: Row",
        "try:\n    first: Row\nexcept NameError:\n    pass",
        CHECKING + "else:\n    date = object\ndef f(day: date): ...",
        CHECKING + "    def f(day: date) -> Later: ...",
        CHECKING + "def main():\n    from datetime import date\n    def inner(day: date): ...",
    ],
)
def test_a_name_that_exists_in_time_is_left_alone(tmp_path, code):
    run(code)
    assert findings(wheel(tmp_path, code, ">=3.10"), FLOOR) == []


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs type parameters")
def test_type_parameters_exist_in_time(tmp_path):
    code = "class Box[T]:\n    def map[U](self, item: T) -> U: ..."
    assert findings(wheel(tmp_path, code, ">=3.12"), FLOOR) == []


@pytest.mark.parametrize(
    ("code", "minor"),
    [
        ("import asyncio\nasyncio.sleep(1, loop=None)", 10),
        ("from asyncio import Lock\nLock(loop=None)", 10),
        ("import http.client\nhttp.client.HTTPSConnection('a', key_file='b')", 12),
        ("from typing.io import BinaryIO", 13),
    ],
)
def test_a_removed_keyword_or_alias_is_named_with_its_python(tmp_path, code, minor):
    [finding] = findings(wheel(tmp_path, code, ">=3.9"), REMOVED)
    assert f"which 3.{minor} removed" in finding.message
    assert findings(wheel(tmp_path, code, f">=3.9,<3.{minor}"), REMOVED) == []


@pytest.mark.parametrize(
    ("claimed", "python", "excluded"),
    [
        (["3", "3 :: Only", "3.8", "3.10"], ">=3.9", ("3.8",)),
        (["2", "2.7", "3.13"], ">=3.9,<3.13", ("2", "2.7", "3.13")),
        (["3.9", "Implementation :: PyPy"], ">=3.9.2", ()),
    ],
)
def test_classifiers_are_held_to_requires_python(tmp_path, claimed, python, excluded):
    lines = "".join(f"Classifier: Programming Language :: Python :: {each}\n" for each in claimed)
    found = findings(make_wheel(tmp_path, metadata=f"{lines}Requires-Python: {python}\n"), "python-classifier-excluded")
    assert [(each.severity, each.subjects) for each in found] == [("note", excluded)] * bool(excluded)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs `except*`")
@pytest.mark.parametrize("keyword", ["except", "except*"])
def test_a_name_that_an_earlier_handler_binds_is_no_forward_reference(tmp_path, keyword):
    # An assignment by `:=` is not followed, so only the handler shows that the name may exist before the annotation.
    code = f"(kind := int)\ntry:\n    pass\n{keyword} KeyError as kind:\n    pass\nfirst: kind = 1\nkind = None"
    run(code)
    assert findings(wheel(tmp_path, code, ">=3.13"), FLOOR) == []
