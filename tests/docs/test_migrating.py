"""docs/migrating.md, row by row: the other tool objects to a wheel, and so does the counterpart that the row names."""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from pydistcheck.cli import check as pydistcheck

from pytest_wheelcheck import Wheel
from support.binaries import compile_c
from support.projects import need_module
from support.verdicts import command
from support.wheels import make_wheel

check_wheel_contents = need_module("check_wheel_contents.__main__").main
COMMON_NAMES = need_module("check_wheel_contents.checker").COMMON_NAMES
Check = need_module("check_wheel_contents.checks").Check

PAGE = (Path(__file__).parents[2] / "docs" / "migrating.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| (.+?) \| (.+) \|$", PAGE)
CODE = {"demo/__init__.py": "VALUE = 1\n"}
SOURCE = 'source = "."'

# Their check, the wheel's files, their options, our counterpart, and the setting that it needs.
CHECK_WHEEL_CONTENTS = [
    ("W001", CODE | {"demo/a.pyc": "x"}, [], "bytecode-file", ""),
    ("W002", CODE | {"demo/a.txt": "same", "demo/b.txt": "same"}, [], "duplicate-content", ""),
    ("W003", CODE | {"table.json": "{}"}, [], "stray-top-level", ""),
    ("W004", CODE | {"demo/a-b.py": ""}, [], "module-unimportable", ""),
    *(
        ("W005", CODE | {f"{name}/a.py": ""}, [], "junk-file" if name.startswith(".") else "stray-top-level", "")
        for name in sorted(COMMON_NAMES)
    ),
    ("W006", CODE | {"__init__.py": ""}, [], "stray-top-level", ""),
    ("W007", {}, [], "empty-wheel", ""),
    ("W008", {}, [], "empty-wheel", ""),
    ("W009", CODE | {"more.py": ""}, [], "top-level", 'top-level = ["demo"]'),
    ("W010", CODE | {"include/a.h": "x"}, [], "stray-top-level", ""),
    ("W010", CODE | {"assets/a.css": "x"}, [], "stray-top-level", ""),
    ("W101", CODE, ["--package", "demo"], "source-file-missing", SOURCE),
    ("W102", CODE | {"demo/a.py": ""}, ["--package", "demo"], "file-not-in-source", SOURCE),
    ("W201", CODE, ["--toplevel", "demo,more.py"], "top-level", 'top-level = ["demo", "more"]'),
    ("W202", CODE | {"more.py": ""}, ["--toplevel", "demo"], "top-level", 'top-level = ["demo"]'),
]
PYDISTCHECK = [
    ("distro-too-large-compressed", CODE, ["--max-allowed-size-compressed", "100B"], "max-size", "max-size = 100"),
    ("too-many-files", {f"demo/{number}.py": "" for number in range(2001)}, [], "too-many-files", ""),
    ("files-only-differ-by-case", CODE | {"demo/a.py": "", "demo/A.py": ""}, [], "case-collision", ""),
    ("mixed-file-extensions", CODE | {"demo/a.yml": "", "demo/b.yaml": ""}, [], "mixed-extensions", ""),
    ("path-contains-non-ascii-characters", CODE | {"demo/é.txt": ""}, [], "unportable-name", ""),
    ("path-contains-spaces", CODE | {"demo/a b.txt": ""}, [], "unportable-name", ""),
    ("path-too-long", CODE | {f"demo/{'a' * 196}": ""}, [], "windows-invalid-path", ""),
    ("expected-files", CODE, ["--expected-files", "demo/*.json"], "contains", 'contains = ["demo/*.json"]'),
    ("unexpected-files", CODE | {"demo/.DS_Store": "x"}, [], "junk-file", ""),
    ("unexpected-files", CODE | {"demo/.gitignore": "x"}, [], "junk-file", ""),
    ("unexpected-files", CODE | {"demo/.travis.yml": "x"}, [], "excludes", 'excludes = ["**/.travis.yml"]'),
]


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "__init__.py").write_text(CODE["demo/__init__.py"])
    (tmp_path / "demo" / "lost.py").touch()
    monkeypatch.chdir(tmp_path)


def they_say(tool, wheel, *options):
    result = CliRunner().invoke(tool, [*options, str(wheel)])
    assert result.exit_code == 1, result.output
    return result.output


def assert_counterpart_fires(check, wheel, ours, setting=""):
    (row,) = [here for there, here in ROWS if check in there]
    assert f"`{ours}`" in row
    if f"`{ours}`*" in row:
        setting = f'select = ["default", "{ours}"]'
    project = f'[project]\nname = "demo"\nversion = "1.0"\n[tool.wheelcheck]\n{setting}\n'
    Path("pyproject.toml").write_text(project)
    (report,) = json.loads(command("check", wheel, "--format", "json").out)["wheels"]
    assert ours in [finding["rule"].removeprefix("expect-") for finding in report["findings"]]


@pytest.mark.parametrize(("check", "files", "options", "ours", "setting"), CHECK_WHEEL_CONTENTS)
def test_check_wheel_contents(tmp_path, check, files, options, ours, setting):
    wheel = make_wheel(tmp_path / "dist", files)
    assert f"{check}:" in they_say(check_wheel_contents, wheel, *options)
    assert_counterpart_fires(check, wheel, ours, setting)


def test_each_check_of_check_wheel_contents_has_a_case():
    assert {case[0] for case in CHECK_WHEEL_CONTENTS} == {check.name for check in Check}


@pytest.mark.parametrize(("check", "files", "options", "ours", "setting"), PYDISTCHECK)
def test_pydistcheck(tmp_path, check, files, options, ours, setting):
    wheel = make_wheel(tmp_path / "dist", files)
    assert f"[{check}]" in they_say(pydistcheck, wheel, *options)
    assert_counterpart_fires(f"`{check}`", wheel, ours, setting)


@pytest.mark.skipif(not shutil.which("objdump"), reason="pydistcheck needs binutils")
def test_debug_symbols(tmp_path):
    library = compile_c(tmp_path, "int f(void) { return 1; }", "-g", "-shared").read_bytes()
    wheel = make_wheel(tmp_path / "dist", CODE | {"demo/libf.so": library}, tag="py3-none-linux_x86_64")
    assert "[compiled-objects-have-debug-symbols]" in they_say(pydistcheck, wheel)
    assert_counterpart_fires("`compiled-objects-have-debug-symbols`", wheel, "debug-symbols")


def test_the_pages_own_test_limits_the_unpacked_size(tmp_path):
    wheel = make_wheel(tmp_path / "dist", CODE | {"demo/table.bin": bytes(75 * 2**20)})
    assert "[distro-too-large-uncompressed]" in they_say(pydistcheck, wheel)
    page = {}
    exec(re.search(r"(?s)```python\n(.*?)```", PAGE)[1], page)
    with pytest.raises(AssertionError):
        page["test_own_limits"](Wheel(wheel))
