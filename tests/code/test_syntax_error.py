import ast
import random
import sys

import pytest

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._wheel.pythons import NEWEST
from support.verdicts import command, refuses
from support.wheels import findings, make_wheel

RUNNING, NEXT = f"3.{sys.version_info.minor}", f"3.{sys.version_info.minor + 1}"
CONFLICT = f"{'<' * 7} ours\nRATE = 1\n{'=' * 7}\nRATE = 2\n{'>' * 7} theirs\n"
FAULTS = {
    "conflict": (CONFLICT.encode(), 1),
    "python 2": (b"def f():\n    print 'two'\n", 2),
    "indentation": (b"if x:\n    a = 1\n  b = 2\n", 3),
    "open bracket": (b"a = 1\nb = (\nc = 2\n", 2),
    "typo": (b"def f(a)\n    pass\n", 1),
    "typo beside a star": (b"def f(a, *rest)\n    pass\n", 1),
    "typo beside an f-string": (b"a = f'hi' b\n", 1),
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
    assert f"demo/__init__.py:{line} does not compile on Python {RUNNING}, so `import demo` fails" in finding.message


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
        b"# coding: latin-1\n# caf\xe9\n",
        b"\r# coding: latin-1\r# caf\xe9\r",
        "# caf\xe9 \N{REPLACEMENT CHARACTER}\n".encode(),
        b"a = '\\d' is 1\n",
    ],
)
def test_what_some_python_compiles_is_read_in_silence(tmp_path, code, capfd):
    assert list(Wheel(wheel(tmp_path, code)).check()) == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("code", "line"),
    [
        (b"# caf\xe9\na = 1\n", 1),
        (b"\r\n\r\n\r\na = 1  # caf\xe9\r\n", 4),
        (b"\xef\xbb\xbfa = 1\n#\xe9\n", 2),
        (b"# coding: utf-8\na = 1\n# caf\xe9\n", 3),
    ],
)
def test_a_comment_that_is_not_utf_8_is_an_error_in_a_wheel_for_python_3_14(tmp_path, code, line):
    [finding] = Wheel(wheel(tmp_path, code)).check()
    assert (finding.rule, finding.severity) == ("syntax-error", "error")
    assert f"demo/__init__.py:{line} does not compile on Python 3.14, so `import demo` fails" in finding.message


@pytest.mark.parametrize(
    "rest", [b"", b"UNKNOWN = '\\ufffd'", b"MASK = 0x" + b"f" * 5000], ids=["bare", "escape", "number"]
)
def test_a_comment_that_is_not_utf_8_hides_nothing_in_a_wheel_for_older_pythons(tmp_path, rest):
    path = wheel(tmp_path, b"# caf\xe9\nimport demo.lost\n" + rest, ">=3.10,<3.14")
    assert [finding.rule for finding in Wheel(path).check()] == ["missing-module"]


def test_a_file_for_python_2_alone_may_be_in_its_syntax(tmp_path):
    init = "import sys\nif sys.version_info[0] == 2:\n    from . import two"
    assert list(Wheel(wheel(tmp_path, init, files={"demo/two.py": "print 'two'"})).check()) == []


@pytest.mark.parametrize(
    ("code", "python"),
    [
        ("a = b ?? c", ">=3.30"),
        ("# coding: homemade\na = 1", ">=3.10"),
        ("a = 1\n" * 2**21, ">=3.10"),
    ],
    ids=["future", "codec", "huge"],
)
def test_what_cannot_be_judged_is_named_as_unread(tmp_path, code, python):
    status, out, _ = command("check", wheel(tmp_path, code, python))
    assert status == 0
    assert "note [module-unread] could not be read: demo/__init__.py" in out


@pytest.mark.parametrize("rule", ["syntax-error", "missing-module", "missing-data-file", "python-floor-too-low"])
def test_a_wheel_for_a_newer_python_is_not_passed_unread(tmp_path, rule):
    path = wheel(tmp_path, "eager import demo.gone", f">={NEXT}")
    reason = f"demo/__init__.py could not be read; run the check on Python {NEXT} or later"
    assert reason in refuses(findings, path, rule)


@pytest.mark.parametrize("floor", [{"tag": "py330-none-any"}, {"metadata": "Requires-Python: >=3.30\n"}], ids=str)
def test_a_wheel_for_a_python_that_the_rules_do_not_know(tmp_path, floor):
    guarded = "import sys\nif sys.version_info < (3, 11):\n    import tomli\n    from . import old"
    assert list(Wheel(make_wheel(tmp_path / "a", {"demo/__init__.py": guarded}, **floor)).check()) == []
    too_new = make_wheel(tmp_path / "b", {"demo/__init__.py": "a = b ?? c"}, **floor)
    assert "run the check on Python 3.30 or later" in refuses(findings, too_new, "syntax-error")


@pytest.mark.parametrize("floor", [{"tag": "py317-none-any"}, {"metadata": "Requires-Python: >=3.17\n"}], ids=str)
def test_a_wheel_for_a_later_python_is_judged_by_the_branch_that_it_runs(tmp_path, floor):
    code = "import sys\nif sys.version_info >= (3, 17):\n    import demo.new\nelse:\n    import demo.old"
    assert list(Wheel(make_wheel(tmp_path / "a", {"demo/__init__.py": code, "demo/new.py": ""}, **floor)).check()) == []
    broken = make_wheel(tmp_path / "b", {"demo/__init__.py": code, "demo/old.py": ""}, **floor)
    assert [finding.rule for finding in Wheel(broken).check()] == ["missing-module"]


def test_the_modules_beside_an_unread_one_are_still_judged(tmp_path):
    path = wheel(tmp_path, "import demo.gone", f">={NEXT}", {"demo/new.py": "a = b ?? c"})
    assert sorted(each.rule for each in Wheel(path).check()) == ["missing-module", "module-unread"]


@pytest.mark.parametrize(
    ("init", "found"),
    [
        pytest.param(
            f"if sys.version_info >= (3, {sys.version_info.minor + 1}):\n    from . import new",
            "module-unread note",
            marks=pytest.mark.skipif(sys.version_info[:2] >= NEWEST, reason="the rules know no later Python"),
        ),
        ("try:\n    from . import new\nexcept SyntaxError:\n    pass", "syntax-error note"),
        ("from . import new", "syntax-error error"),
    ],
)
def test_newer_syntax_is_a_fault_only_where_an_older_python_meets_it(tmp_path, init, found):
    [finding] = Wheel(wheel(tmp_path, f"import sys\n{init}", files={"demo/new.py": "a = b ?? c"})).check()
    assert f"{finding.rule} {finding.severity}" == found


def test_no_cache_remembers_a_lack_of_memory(tmp_path, monkeypatch):
    def exhausted(*arguments, **options):
        raise MemoryError

    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    files = {
        "demo/big.bin": random.Random(0).randbytes(2**20),  # so that passes are cached too
        "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
    }
    path = wheel(tmp_path, "import demo.gone", files=files)
    with monkeypatch.context() as patch:
        patch.setattr(ast, "parse", exhausted)
        assert "there is not enough memory to parse it" in command("check", path).out
    assert sorted(each.rule for each in Wheel(path).check()) == ["entry-point-target-missing", "missing-module"]


def test_a_newer_f_string_is_no_fault_on_any_python(tmp_path):
    found = Wheel(wheel(tmp_path, 'a = f"{"b"}"\n', ">=3.12")).check()
    assert [each.rule for each in found] == ["module-unread"] * (sys.version_info < (3, 12))
