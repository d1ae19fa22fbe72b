"""Long text that nearly matches a pattern is passed over quickly. See also log/test_long_lines.py."""

import re
import time
from contextlib import contextmanager

import pytest

from pytest_wheelcheck._analysis.compare.parity import _GENERATED_NAME
from pytest_wheelcheck._edits.writing.toml import _COMMENTED_ENTRY, _LINE_OF_A_STRING
from pytest_wheelcheck._log.commands import _SILENT_RULE
from support.projects import make_extension_project
from support.verdicts import command
from support.wheels import make_wheel

pytestmark = pytest.mark.timing


@contextmanager
def within_a_second():
    start = time.process_time()
    yield
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("pattern", "near_match", "match"),
    [
        (_GENERATED_NAME, "_" * 20_000, "__version__.py"),
        (_SILENT_RULE, "  CC  " + "a/" * 40_000, "  CC  src/a.o"),
        (_COMMENTED_ENTRY, '"a"' + " " * 40_000 + "!", '"a" , # b'),
        (_LINE_OF_A_STRING, '"a"' + " " * 40_000 + "!", '"a" , # b\n'),
    ],
    ids=["generated name", "silent rule", "commented entry", "line of a string"],
)
def test_a_pattern_does_not_backtrack(pattern, near_match, match):
    assert re.fullmatch(pattern, match)
    with within_a_second():
        assert not re.fullmatch(pattern, near_match)


def test_a_url_that_nearly_has_a_placeholder(tmp_path):
    page = f'<script src="{"_" * 30_000}.js"></script>'
    wheel = make_wheel(tmp_path, {"demo/__init__.py": "", "demo/static/index.html": page})
    command("check", make_wheel(tmp_path / "first"))  # The first check imports the rules, which is not to be timed.
    with within_a_second():
        assert command("check", wheel).status in (0, 1)


def test_a_line_that_nearly_includes_a_cython_file(tmp_path):
    setup = "from Cython.Build import cythonize\nsetup(ext_modules=cythonize('demo/*.pyx'))"
    files = {"setup.py": setup, "demo/fast.pyx": f'include "{"a" * 30_000}"'}
    project = make_extension_project(tmp_path / "project", files)
    wheel = make_wheel(tmp_path)
    command("check", wheel)  # The first check imports the rules, which is not to be timed.
    with within_a_second():
        assert "demo/fast" in command("check", wheel, f"--source={project}").out
