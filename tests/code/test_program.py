import pytest

from pytest_wheelcheck._analysis.code import store
from pytest_wheelcheck._analysis.code.program import program_of
from pytest_wheelcheck._analysis.code.python_versions.versions import unmet_needs
from pytest_wheelcheck._disk import file_hash
from pytest_wheelcheck._wheel import platform_words
from pytest_wheelcheck._wheel.wheelfile import WheelFile
from support.wheels import make_wheel

FILES = {
    "demo/__init__.py": "from . import core\ntry:\n    from ._fast import f\nexcept ImportError:\n    f = None\n",
    "demo/core.py": "import sys, yaml\nif sys.platform == 'win32':\n    import colorama\ndef f():\n    import six.a",
    "demo/tests/test_core.py": "import pytest",
}


@pytest.fixture
def parsed(monkeypatch, tmp_path):
    """The sources that get parsed, with a cache that starts empty."""
    sources, summarise = [], store.summarise
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(store, "summarise", lambda source, *rest: sources.append(source) or summarise(source, *rest))
    return sources


def summaries(path):
    wheel = WheelFile(path)
    return program_of(wheel).summaries


def test_a_program_tells_who_imports_what_under_which_guards(tmp_path):
    wheel = WheelFile(make_wheel(tmp_path, FILES))
    program = program_of(wheel)
    [(module, found)] = program.imports_of("colorama")
    assert (module.path, found.line, found.guard.conditions) == ("demo/core.py", 3, {"platform"})
    projects = ["pyyaml", "colorama", "six", "pytest"]
    assert list(filter(program.unguarded_imports_of_project, projects)) == ["pyyaml", "six"]
    assert list(filter(program.is_optional, ["demo._fast", "demo.core", "demo.unused"])) == ["demo._fast"]
    assert list(program.on_import) == ["demo", "demo.core"]


def test_a_second_run_and_a_sibling_parse_only_what_differs(tmp_path, parsed):
    path = make_wheel(tmp_path, FILES)
    assert summaries(path) == summaries(path)
    assert len(parsed) == 2
    summaries(make_wheel(tmp_path / "next", FILES | {"demo/core.py": "import os"}))
    summaries(path)
    assert parsed[2:] == [b"import os"]
    assert len(list(tmp_path.glob("cache/*/*/summaries.txt"))) == 1


def test_a_summary_for_newer_pythons_does_not_serve_a_wheel_for_older_ones(tmp_path, parsed):
    files = {"demo/__init__.py": "if a := zip([], strict=True):\n    pass"}
    for floor, count in (("3.10", 0), ("3.9", 1), ("3.7", 2)):
        path = make_wheel(tmp_path / floor, files, metadata=f"Requires-Python: >={floor}\n")
        wheel = WheelFile(path)
        assert len(list(unmet_needs(program_of(wheel)))) == count


def test_what_another_analysis_stored_is_not_read(tmp_path, parsed, monkeypatch):
    path = make_wheel(tmp_path, FILES)
    summaries(path)
    monkeypatch.setattr(store, "_fingerprint", lambda: ["another"])
    summaries(path)
    assert len(parsed) == 4


def test_the_word_lists_of_lower_layers_are_part_of_the_cache_key():
    assert file_hash(platform_words.__file__) in store._fingerprint()


def test_a_corrupt_or_unwritable_cache_only_costs_time(tmp_path, parsed, monkeypatch):
    path = make_wheel(tmp_path, FILES)
    first = summaries(path)
    [file] = tmp_path.glob("cache/*/*/summaries.txt")
    file.write_text(file.read_text().replace("yaml", "toml"))
    assert summaries(path) == first
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(path / "in a file"))
    assert summaries(path) == first
    assert len(parsed) == 6
