import dataclasses
import zipfile

import pytest

from pytest_wheelcheck import Wheel
from support.verdicts import fails, refuses

MESSY = {"demo/__init__.py": "", "demo/a.pyc": "", "demo/.gitignore": "x", "tests/a.py": ""}


def test_every_failing_finding_is_in_the_message_with_its_fix(made):
    message = fails(made(MESSY).assert_valid)
    assert message.startswith("demo-1.0-py3-none-any.whl: 2 warnings\n")
    assert "[bytecode-file] bytecode: demo/a.pyc" in message
    assert "[tool.setuptools.packages.find]" in message
    assert "junk-file" not in message


def test_select_ignore_and_level(made):
    wheel = made(MESSY)
    wheel.assert_valid(select=["record-*"])
    wheel.assert_valid(ignore=["bytecode-file", "stray-top-level"])
    wheel.assert_valid(fail_on="error")
    assert "junk-file" in fails(wheel.assert_valid, select="junk-file", fail_on="note")
    with pytest.raises(dataclasses.FrozenInstanceError):
        wheel.check()[0].rule = "other"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"ignore": ["junk-files"]}, "did you mean 'junk-file'"),
        ({"select": ["junk-file"], "ignore": ["junk-*"]}, "nothing would be checked"),
        ({"select": ["expect-contains"]}, "`contains` is not set"),
        ({"select": ["file-dropped", "junk-file"]}, "no previous release"),
        ({"select": ["log-*"]}, "no build log"),
    ],
)
def test_no_pass_without_a_check(made, arguments, said):
    assert said in refuses(made().assert_valid, **arguments)


@pytest.mark.parametrize("arguments", [{"ignore": ["zip-corrupt"]}, {"select": ["junk-file"]}])
def test_no_selection_makes_an_unreadable_wheel_pass(made, arguments):
    path = made().path
    path.write_bytes(b"junk")
    assert "zip-corrupt" in fails(Wheel(path).assert_valid, **arguments)


def test_a_rule_that_met_an_unreadable_file_does_not_pass(made):
    path = made(compression=zipfile.ZIP_STORED).path
    path.write_bytes(path.read_bytes().replace(b"VALUE = 1", b"import xy"))
    assert "zip-corrupt" in fails(Wheel(path).assert_valid, select=["undeclared-dependency"])
