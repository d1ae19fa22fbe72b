"""No matcher passes on a pattern that cannot match, or with nothing to compare."""

import inspect

import pytest

from pytest_wheelcheck import BuildLog, Wheel, WheelcheckError, WheelSet
from support.verdicts import fails, refuses

FILES = {"demo/__init__.py": "", "demo/tests/test_a.py": "", "ns/a/b.py": ""}
ARGUMENTS = {"assert_size": [""], "assert_same_as": [None], "assert_found": ["ZLIB"], "assert_not_found": ["ZLIB"]}


def matchers(owner):
    return [name for name, _ in inspect.getmembers(owner) if name.startswith("assert_")]


@pytest.mark.parametrize("name", matchers(Wheel))
def test_a_matcher_on_an_archive_of_nothing(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    path = tmp_path / "demo-1.0-py3-none-any.whl"
    path.write_bytes(b"PK\x05\x06" + bytes(18))
    with pytest.raises((AssertionError, WheelcheckError)):
        getattr(Wheel(path), name)(*ARGUMENTS.get(name, ()))


@pytest.mark.parametrize("name", matchers(WheelSet))
def test_a_matcher_on_no_wheels(name):
    assert refuses(getattr(WheelSet([]), name))


@pytest.mark.parametrize("name", matchers(BuildLog))
def test_a_matcher_on_an_empty_log(made, name):
    arguments = [made()] if name == "assert_describes" else ARGUMENTS.get(name, ())
    assert refuses(getattr(BuildLog.from_text(""), name), *arguments)


@pytest.mark.parametrize("name", ["assert_same_as", "assert_no_regressions"])
def test_a_wheel_is_not_compared_with_itself(made, name):
    wheel = made()
    assert "its" in refuses(getattr(wheel, name), Wheel(wheel.path))


@pytest.mark.parametrize("pattern", ["**/tests", "*/tests", "demo/{tests,docs}", "**/test*", "demo/tests"])
def test_an_excluded_folder_stands_for_all_in_it(made, pattern):
    assert "demo/tests/test_a.py" in fails(made(FILES).assert_excludes, pattern)


def test_a_bare_star_is_about_files(made):
    made(FILES).assert_excludes("*", "*.*", "ns/*")


@pytest.mark.parametrize(
    "pattern", ["!demo/**", "demo//tests", "demo/../ns/**", " demo/tests", "{dist-info}/RECORD", "demo.tests"]
)
def test_a_pattern_that_cannot_match_is_refused(made, pattern):
    assert repr(pattern) in refuses(made(FILES).assert_excludes, pattern)
