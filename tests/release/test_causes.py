"""A report for people says each cause once, and names every rule that found it."""

import json
import re

import pytest

from pytest_wheelcheck import Finding
from pytest_wheelcheck._report.assertions import raise_findings
from support.binaries import pe
from support.projects import write_files
from support.verdicts import command, fails
from support.wheels import make_wheel

INIT = "demo/__init__.py"
LOADS = "from pathlib import Path\nTEXT = (Path(__file__).parent / {!r}).read_text()\n"
SCRIPT = {"{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo.cli:main"}
APP = {"demo/apps.py": "from django.apps import AppConfig\nclass Demo(AppConfig):\n    name = 'demo'"}
STYLES = APP | {"demo/static/demo/a.css": "a { background: url(a.png) } b { background: url(b.png) }"}
CATALOGUE = {"demo/locale/de/LC_MESSAGES/demo.po": 'msgid "a"\nmsgstr "b"\n'}


def causes(text):
    """For each finding of a report: its level and rule, then the rules that repeat it."""
    found = []
    for word, rule in re.findall(r"(?m)^ +(error|warning|also) \[([\w-]+)\]", text):
        if word == "also":
            found[-1].append(rule)
        else:
            found.append([word, rule])
    return found


@pytest.fixture
def losing(tmp_path):
    """Gives the arguments to check a wheel of the files `kept`, against a source that has the `lost` ones too."""

    def losing(kept, lost):
        files = {INIT: ""} | kept
        source = {path: text for path, text in files.items() if path.startswith("demo/")} | dict.fromkeys(lost, "x")
        write_files(tmp_path / "source", source | {"pyproject.toml": "[project]\nname = 'demo'\nversion = '1.0'"})
        return make_wheel(tmp_path, files, metadata="Requires-Dist: django\n"), "--source", "source"

    return losing


@pytest.mark.parametrize(
    ("kept", "lost", "level", "rule"),
    [
        (STYLES, ["demo/static/demo/a.png", "demo/static/demo/b.png"], "warning", "static-file-missing"),
        (CATALOGUE, ["demo/locale/de/LC_MESSAGES/demo.mo"], "warning", "translation-not-compiled"),
        ({INIT: LOADS.format("a.json")}, ["demo/a.json"], "warning", "missing-data-file"),
        ({INIT: LOADS.format("data/a.json")}, ["demo/data/a.json"], "warning", "missing-data-file"),
        ({}, ["demo/py.typed"], "warning", "py-typed-missing"),
        ({INIT: "import demo.sub"}, ["demo/sub/__init__.py"], "error", "missing-module"),
        (SCRIPT, ["demo/cli.py"], "error", "entry-point-target-missing"),
    ],
)
def test_what_breaks_for_want_of_a_lost_file_stands_under_its_loss(losing, kept, lost, level, rule):
    arguments = losing(kept, lost)
    out = command("check", *arguments).out
    assert causes(out) == [[level, "source-file-missing", rule]]
    assert f": 1 {level} (" in out
    assert causes(command("check", *arguments, "--ignore=source-file-missing").out) == [[level, rule]]


def test_a_finding_that_the_loss_explains_only_in_part_keeps_its_place(losing):
    out = command("check", *losing(STYLES, ["demo/static/demo/a.png"])).out
    assert causes(out) == [["warning", "static-file-missing"], ["warning", "source-file-missing"]]


def test_every_format_names_both_rules_and_json_keeps_them_apart(losing):
    arguments = losing({INIT: "import demo.a"}, ["demo/a.py"])
    [wheel] = json.loads(command("check", *arguments, "--format=json").out)["wheels"]
    levels = {each["rule"]: each["severity"] for each in wheel["findings"]}
    assert levels == {"missing-module": "error", "source-file-missing": "warning"}
    page = command("check", *arguments, "--format=markdown").out
    assert re.search(r"\n- \*\*error\*\* `source-file-missing`.*\n  - Also `missing-module`: demo.a is not", page)
    annotations = command("check", *arguments, "--format=github").out
    assert re.search(r"::error title=source-file-missing .*also \[missing-module\]", annotations)


def test_an_assertion_says_each_cause_once():
    findings = [Finding(rule, "warning", "lost", ("demo/a.png",)) for rule in ("static-file-missing", "file-dropped")]
    assert causes(fails(raise_findings, "demo.whl", findings)) == [["warning", "file-dropped", "static-file-missing"]]


def test_an_extension_that_one_wheel_of_a_set_has_lost_is_one_finding(dist):
    for python, binary in (("cp312", pe(symbols=["PyInit__fast"])), ("cp313", None)):
        files = {INIT: "from . import _fast", f"demo/_fast.{python}-win_amd64.pyd": binary}
        make_wheel(dist, files, tag=f"{python}-{python}-win_amd64")
    out = command("check", dist).out
    assert causes(out) == [["error", "platform-contents-differ", "missing-module", "platform-wheel-without-binary"]]
    assert "of: cp313-win_amd64\n" in out
