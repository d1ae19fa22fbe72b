import random
import sys

import pytest

from pytest_wheelcheck import WheelcheckError
from support.verdicts import fails, refuses

FILES = {"demo/__init__.py": "", "demo/hub/a.json": "{}", "demo/hub/b.json": "[]", "tests/a.py": ""}


def test_contains(made):
    wheel = made(FILES)
    wheel.assert_contains("demo/hub/*.json", "**/a.json", count=2)
    assert "expected 3 files for demo/hub/*, found 2" in fails(wheel.assert_contains, "demo/hub/*", count=3)
    message = fails(wheel.assert_contains, "demo/x.txt", "demo/__init__.py", "demo/*.css")
    assert "nothing matches demo/x.txt (and 1 more problem)" in message
    assert "nothing matches demo/*.css" in message
    assert 'fix: add "x.txt" to package-data for demo' in message


def test_a_folder_that_ships_is_not_blamed_on_the_backend(made):
    message = fails(made(FILES).assert_contains, "demo/hub")
    assert "fix: globs match files; for those in this folder, write demo/hub/**" in message


@pytest.mark.parametrize(
    ("pattern", "near"),
    [
        ("demo/hub/A.json", "demo/hub/a.json"),
        ("demo/*.json", "demo/hub/"),
        ("demo/hub/a.jsno", "demo/hub/a.json"),
        ("demo/hub", "demo/hub/**"),
    ],
)
def test_near_misses(made, pattern, near):
    assert f"near: {near}" in fails(made(FILES).assert_contains, pattern)


def test_excludes(made):
    wheel = made(FILES)
    wheel.assert_excludes("docs/**", "**/*.pyc")
    message = fails(wheel.assert_excludes, "tests/**", "**/*.json")
    assert "tests/** excludes: tests/a.py" in message
    assert "**/*.json excludes: demo/hub/a.json, demo/hub/b.json" in message
    assert "tests/a.py" in fails(wheel.assert_excludes, "tests")


@pytest.mark.parametrize(
    "matcher", ["contains", "excludes", "data", "top_level", "requires", "scripts", "licenses", "extension", "imports"]
)
def test_a_call_that_names_nothing_is_refused(made, matcher):
    method = getattr(made(), f"assert_{matcher}")
    assert "at least one" in refuses(method)
    assert "put * before a list" in refuses(method, ["a"])


def test_size(made):
    wheel = made({"demo/large.bin": random.Random(0).randbytes(2000), "demo/small.py": ""})
    wheel.assert_size(wheel.size)
    wheel.assert_size("1.5 MiB")
    assert "demo/large.bin" in fails(wheel.assert_size, wheel.size - 1).splitlines()[1]
    assert "(1,000 bytes)" in fails(wheel.assert_size, "1kB")
    assert "not a size" in refuses(wheel.assert_size, "5 megs")


def test_good_data(made):
    files = {"a.json": "{}", "a.toml": "a = 1", "a.xml": "<a/>", "a.yml": "a: !own 1\n---\nb: 2", "a.bin": b"\xff"}
    wheel = made({f"demo/{name}": data for name, data in files.items()} | {"t/a.cpp": "{% do x() %}{{ y | own }}"})
    wheel.assert_data("demo/*", count=5)
    wheel.assert_data("t/*", parse="jinja")
    wheel.assert_data("demo/a.bin", parse=lambda data: None)


def test_all_bad_data_at_once(made):
    files = {"a.json": "{", "a.toml": "a =", "a.xml": "<a>", "a.yaml": "a: *b", "e.txt": " \n"}
    files["lfs.bin"] = "version https://git-lfs.example.org/spec/v1\n"
    message = fails(made({f"demo/{name}": data for name, data in files.items()}).assert_data, "demo/*", "gone/*")
    assert "nothing matches gone/*" in message
    assert "6 of 6 data files cannot be used" in message
    assert "demo/e.txt: is empty" in message
    assert "git lfs pull" in message


def test_named_and_own_parsers(made):
    wheel = made({"demo/a.cpp": "ok\n{% if %}"})
    assert "(line 2)" in fails(wheel.assert_data, "demo/*", parse="jinja")
    assert "ValueError" in fails(wheel.assert_data, "demo/*", parse=int)
    assert "did you mean 'jinja'" in refuses(wheel.assert_data, "demo/*", parse="jinja2")
    assert "assert_excludes" in refuses(wheel.assert_data, "demo/*", count=0)


def test_a_missing_parser_is_no_pass(made, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    assert "pytest-wheelcheck[yaml]" in refuses(made({"demo/a.yml": "a: 1"}).assert_data, "demo/*")


@pytest.mark.parametrize("depth", [250, 100_000])
@pytest.mark.parametrize(
    ("name", "start", "opening", "closing"),
    [("a.json", "", "[", "]"), ("a.yml", "", "[", "]"), ("a.toml", "a = ", "[", "]"), ("a.xml", "", "<a>", "</a>")],
)
def test_nesting_past_the_limit_is_refused(made, depth, name, start, opening, closing):
    assert "200 levels deep" in refuses(made({name: start + opening * depth + closing * depth}).assert_data, name)


def test_only(made):
    wheel = made(FILES)
    wheel.assert_only("demo/**", "tests/*.py")
    assert "tests/a.py" in fails(wheel.assert_only, "demo/**")
    assert "nothing matches docs/**" in fails(wheel.assert_only, "demo/**", "tests/**", "docs/**")
    assert "at least one" in refuses(wheel.assert_only)


@pytest.mark.parametrize(
    ("pattern", "meant"),
    [
        ("**.json", "**/*.json"),
        ("demo/**.json", "demo/**/*.json"),
        ("**/*.{c, json}", "**/*.{c,json}"),
        ("**/*.c, **/*.json", "{**/*.c,**/*.json}"),
        ("src/demo/hub", "demo/hub"),
    ],
)
def test_an_exclusion_that_misses_the_files_that_it_means_is_refused(made, pattern, meant):
    wheel = made(FILES)
    with pytest.raises(WheelcheckError) as caught:
        wheel.assert_excludes(pattern)
    assert str(caught.value).endswith(f"write {meant!r}")
    assert "demo/hub/a.json" in fails(wheel.assert_excludes, meant)
    made({"demo/__init__.py": ""}).assert_excludes(pattern)


def test_an_exclusion_may_be_about_the_root_alone(made):
    made(FILES).assert_excludes("src/**", "src/*", "src", "*.json", "hub")


@pytest.mark.parametrize("pattern", ["{!demo/**,a}", "{a,!demo/**}", "demo/!(a).py"])
def test_a_negation_inside_a_glob_is_refused(made, pattern):
    with pytest.raises(WheelcheckError, match="cannot be negated"):
        made(FILES).assert_excludes(pattern)


@pytest.mark.parametrize("name", ["demo/!a", "demo/ a"])
def test_an_absent_file_with_an_odd_name_is_a_failure(made, name):
    assert f"nothing matches {name}" in fails(made(FILES).assert_contains, name)
