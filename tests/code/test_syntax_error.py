import sys

import pytest

from pytest_wheelcheck import Wheel
from support.verdicts import command, refuses
from support.wheels import findings, make_wheel

CONFLICT = f"{'<' * 7} ours\nRATE = 1\n{'=' * 7}\nRATE = 2\n{'>' * 7} theirs\n"
FAULTS = {
    "conflict": (CONFLICT.encode(), 1),
    "python 2": (b"def f():\n    print 'two'\n", 2),
    "indentation": (b"if x:\n    a = 1\n  b = 2\n", 3),
    "open bracket": (b"a = 1\nb = (\nc = 2\n", 2),
    "typo": (b"def f(a)\n    pass\n", 1),
    "utf-16": ("a = 1\n".encode("utf-16"), 1),
    "undeclared latin-1": (b"\n\n\nNAME = 'caf\xe9'\n", 4),
    "late future": (b"import os\nfrom __future__ import annotations\n", 2),
    "stray return": (b"if x:\n    return 1\n", 2),
}


def wheel(folder, init, python=">=3.10", files=None):
    return make_wheel(folder, {"demo/__init__.py": init, **(files or {})}, metadata=f"Requires-Python: {python}\n")


@pytest.mark.parametrize(("code", "line"), FAULTS.values(), ids=list(FAULTS))
def test_a_fault_is_one_error_with_its_line(tmp_path, code, line):
    [finding] = Wheel(wheel(tmp_path, code)).check()
    assert (finding.rule, finding.severity) == ("syntax-error", "error")
    assert f"demo/__init__.py:{line} does not compile, so `import demo` fails" in finding.message


@pytest.mark.parametrize(
    ("path", "levels"),
    [("demo/cli.py", ["warning"]), ("demo/_old.py", ["note"]), ("demo/templates/a.py", []), ("demo/tests/a.py", [])],
)
def test_the_level_goes_by_who_runs_the_file(tmp_path, path, levels):
    assert [each.severity for each in Wheel(wheel(tmp_path, "", files={path: CONFLICT})).check()] == levels


@pytest.mark.parametrize(
    "code",
    [
        f'SAMPLE = """\n{CONFLICT}"""'.encode(),
        b"# coding: latin-1\nNAME = 'caf\xe9'\n",
        b"\xef\xbb\xbfa = 1\r\nb = 2\r",
        b"\n\n\na = 1  # caf\xe9\n",
        b"a = '\\d' is 1\n",
        b"type Row[T] = list[T]\nclass Box[T]:\n    async def get[U](self, a: U): ...\nlazy import os\n",
    ],
)
def test_what_some_python_compiles_is_read_in_silence(tmp_path, code, capfd):
    assert list(Wheel(wheel(tmp_path, code, ">=3.15")).check()) == []
    assert capfd.readouterr() == ("", "")


def test_a_file_for_python_2_alone_may_be_in_its_syntax(tmp_path):
    init = "import sys\nif sys.version_info[0] == 2:\n    from . import two"
    assert list(Wheel(wheel(tmp_path, init, files={"demo/two.py": "print 'two'"})).check()) == []


@pytest.mark.parametrize(
    ("code", "python"),
    [
        ("a = b ?? c", ">=3.30"),
        ("a = " + "(" * 5_000 + ")" * 5_000, ">=3.10"),
        ("# coding: homemade\na = 1", ">=3.10"),
        ("a = 1\n" * 2**21, ">=3.10"),
    ],
    ids=["future", "deep", "codec", "huge"],
)
def test_what_cannot_be_judged_is_named_as_unread(tmp_path, code, python):
    status, out, _ = command("check", wheel(tmp_path, code, python))
    assert status == 0
    assert "note [module-unread] not read in full: demo/__init__.py" in out


def test_the_lines_around_an_unread_one_keep_their_guards(tmp_path):
    code = "try:\n    a = b ?? c\n    import demo.spare\nexcept ImportError:\n    pass\nimport demo.gone\n"
    [finding] = findings(wheel(tmp_path, code, ">=3.30"), "missing-module")
    assert finding.message.startswith("demo.gone is not in the wheel, but demo/__init__.py:6")


def test_an_unread_import_is_not_passed(tmp_path):
    path = wheel(tmp_path, "eager import demo.gone", ">=3.30")
    assert "demo/__init__.py that could not be read" in refuses(findings, path, "missing-module")


def test_a_newer_f_string_is_no_fault_on_any_python(tmp_path):
    found = Wheel(wheel(tmp_path, 'a = f"{"b"}"\n', ">=3.12")).check()
    assert [each.rule for each in found] == ["module-unread"] * (sys.version_info < (3, 12))
