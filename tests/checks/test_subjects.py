"""A finding says what it is about, and where, in fields that do not change from one release to the next."""

import json

import pytest

from pytest_wheelcheck import Diagnostic, Wheel
from pytest_wheelcheck._log.subjects import subject_of
from support.verdicts import command
from support.wheels import make_wheel

INIT = "demo/__init__.py"
ENTRY_POINTS = "{dist_info}/entry_points.txt"


def findings(*arguments):
    [wheel] = json.loads(command("check", *arguments, "--format=json").out)["wheels"]
    return {finding["rule"]: finding for finding in wheel["findings"]}


@pytest.mark.parametrize(
    ("files", "rule", "subject", "line"),
    [
        ({INIT: "\nimport demo.gone"}, "missing-module", "demo.gone", 2),
        ({INIT: "\n\nimport fernlib"}, "undeclared-dependency", "fernlib", 3),
        ({INIT: "import os\nopen(os.path.dirname(__file__) + '/a.json')"}, "missing-data-file", "demo/a.json", 2),
        ({INIT: "\nreturn 'a' b"}, "syntax-error", INIT, 2),
        ({INIT: "", ENTRY_POINTS: "[console_scripts]\nfly = demo.cli:main"}, "entry-point-target-missing", "fly", None),
        ({INIT: "", "demo/a.pyc": "x"}, "bytecode-file", "demo/a.pyc", None),
        ({INIT: "", "{dist_info}/.DS_Store": "x"}, "junk-file", "{dist_info}/.DS_Store", None),
        ({INIT: None}, "empty-wheel", "demo", None),
    ],
)
def test_a_finding_has_its_subjects_and_its_place(tmp_path, files, rule, subject, line):
    path = make_wheel(tmp_path, files)
    in_json = findings(path)[rule]
    assert (in_json["subjects"], in_json["file"], in_json["line"]) == ([subject], line and INIT, line)
    [finding] = Wheel(path).check(select=[rule])
    assert (finding.subjects, finding.line) == ((subject,), line)


def test_a_dropped_script_is_named_without_its_target(tmp_path):
    files = {INIT: "def main(): ..."}
    old = make_wheel(tmp_path / "old", files | {ENTRY_POINTS: "[console_scripts]\nfly = demo:main"}, version="0.9")
    new = make_wheel(tmp_path / "new", files)
    assert findings(new, "--previous", old)["metadata-dropped"]["subjects"] == ["fly"]


@pytest.mark.parametrize(
    "file", ["src/a.c", "../src/a.c", "/tmp/build-x1/demo-1.0/src/a.c", "C:\\Temp\\b\\demo-2.0rc1\\src\\a.c"]
)
def test_a_compiler_warning_is_named_by_its_file_and_code_wherever_it_was_built(file):
    assert subject_of(Diagnostic("no return", "gcc", file, 7, "-Wreturn-type")) == "src/a.c -Wreturn-type"
