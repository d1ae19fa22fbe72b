import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._globs import matcher
from support.verdicts import refuses


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("*.py", "a.py", True),
        ("*.py", "p/a.py", False),
        ("a.py", "p/a.py", False),
        ("*.PY", "a.py", False),
        ("**/*.py", "a.py", True),
        ("p/**/*.py", "p/q/r/a.py", True),
        ("p/**", "p/q/a", True),
        ("p/**", "pp/a", False),
        ("p/*", "p/.hidden", True),
        ("**/a", ".git/a", True),
        ("p/?.[ch]", "p/a.h", True),
        ("p/[!a].c", "p/a.c", False),
        ("p/*.{c,h{,pp}}", "p/a.hpp", True),
        ("p/[id].js", "p/[id].js", True),
        ("{{cookiecutter.x}}/*", "{{cookiecutter.x}}/a", True),
        ("a!*", "a!b", True),
        ("p/**", "p/q/../../a", False),
        ("**/a", "./a", False),
        ("p/*/a", "p/../a", False),
        ("p/?[.]", "p/..", False),
        ("p/**", "p/.../..a", True),
    ],
)
def test_matching(pattern, name, expected):
    assert matcher(pattern)(name) is expected


@pytest.mark.parametrize(
    ("pattern", "said"),
    [
        ("", "empty"),
        ("tests/", "'tests/**'"),
        ("./a.py", "'a.py'"),
        ("demo\\a.py", "'demo/a.py'"),
        (["a"], "separate arguments"),
        ("{a,b}" * 11, "1,000 alternatives"),
        ("{1..99999999}", "1,000 alternatives"),
        ("*a" * 2049, "4,096 characters"),
    ],
)
def test_a_glob_that_could_never_match_or_never_finish_is_refused(pattern, said):
    assert said in refuses(matcher, pattern)


def test_versioned_folders_have_names(made):
    wheel = made({"{data}/scripts/run": "x"}, version="1.0+local")
    assert wheel.glob("{data}/*/run") == ["demo-1.0+local.data/scripts/run"]
    assert len(wheel.glob("{dist_info}/{WHEEL,RECORD}")) == 2


@given(st.text("ab/.*?[]{},!-^:\\\n é", max_size=24))
def test_any_glob_matches_its_own_name_or_is_refused(pattern):
    with contextlib.suppress(WheelcheckError):
        matches = matcher(pattern)
        assert matches(pattern)
        assert matches("a/b.a") in (True, False)
