"""An edit changes what it has to, however the file is written."""

import errno
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._edits.cover import cover
from pytest_wheelcheck._edits.edits import Add, AddCommands, Create, Remove, Set, Setting
from pytest_wheelcheck._edits.writing import CannotEdit, apply_edits, edited
from pytest_wheelcheck._settings import parse_toml
from support.projects import needs_links, write_files

EXCLUDE = Setting("tool.x.wheel", "exclude")
PACKAGES = Setting("options", "packages", "setup.cfg")


def after(text, edit):
    name = "MANIFEST.in" if isinstance(edit, AddCommands) else edit.setting.file
    return edited({name: text.encode()}, [edit])[name].decode()


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", '[tool.x.wheel]\nexclude = ["b"]\n'),
        ("a = 1  # one", 'a = 1  # one\n\n[tool.x.wheel]\nexclude = ["b"]\n'),
        ("[tool.x.wheel]\nexclude = ['a']  # why\n", "[tool.x.wheel]\nexclude = ['a', \"b\"]  # why\n"),
        (
            '[tool.x.wheel]\nexclude = [\n  # why\n  "a",  # this\n]\n',
            '[tool.x.wheel]\nexclude = [\n  # why\n  "a",  # this\n  "b",\n]\n',
        ),
        ("[tool.x.wheel]\nz = 1\n\n[other]\n", '[tool.x.wheel]\nz = 1\nexclude = ["b"]\n\n[other]\n'),
        ('[tool]\nx.wheel.exclude = ["a"]\n', '[tool]\nx.wheel.exclude = ["a", "b"]\n'),
        ("[tool.x]\nwheel.z = 1\ny = 2\n", '[tool.x]\nwheel.z = 1\nwheel.exclude = ["b"]\ny = 2\n'),
        ('[tool.x]\nwheel = { exclude = ["a"] }\n', '[tool.x]\nwheel = { exclude = ["a", "b"] }\n'),
        ("[tool.x.wheel.sub]\nz = 1\n", '[tool.x.wheel.sub]\nz = 1\n\n[tool.x.wheel]\nexclude = ["b"]\n'),
        ("\ufeffa = 1\r\n", '\ufeffa = 1\r\n\r\n[tool.x.wheel]\r\nexclude = ["b"]\r\n'),
        ("a = 1\nb = 2\r\nc = 3\r\n", 'a = 1\nb = 2\r\nc = 3\r\n\r\n[tool.x.wheel]\r\nexclude = ["b"]\r\n'),
    ],
)
def test_adding_to_toml(before, expected):
    assert after(before, Add(EXCLUDE, ["b"])) == expected
    assert edited({"pyproject.toml": expected.encode()}, [Add(EXCLUDE, ["b"])]) == {}


@pytest.mark.parametrize(
    "before",
    [
        "[tool]\nx = { y = 1 }\n",
        "[tool.x]\nwheel = { y = 1 }\n",
        "[tool.x]\nwheel.y = 1\nsdist.y = 1\nwheel.z = 1\n",
        "[tool.x.wheel]\ny = 1\n[project]\n[tool.x.sdist]\n",
        "tool.x.wheel.y = 1\n[project]\n",
    ],
)
def test_a_new_list_in_any_kind_of_table(before):
    result = after(before, Add(EXCLUDE, [{"path": "b"}]))
    assert 'exclude = [{ path = "b" }]' in result
    assert len(result.splitlines()) <= len(before.splitlines()) + 1


def test_removing_from_toml_keeps_the_other_comments():
    before = '[tool.x.wheel]\nexclude = [\n  "a",  # stays\n  "b",\n]\n'
    assert after(before, Remove(EXCLUDE, "b")) == '[tool.x.wheel]\nexclude = [\n  "a",  # stays\n]\n'


def test_the_comment_on_an_entry_outlasts_it():
    before = '[tool.x.wheel]\nz = [\n  "b",  # other\n]\nexclude = [\n  "a",\n  "b",  # why\n]\n'
    assert after(before, Remove(EXCLUDE, "b")) == before.replace('"b",  # why', "# why")


def test_a_list_of_tables_with_headings():
    first, second = (f'[[tool.x.wheel.exclude]]\npath = "{name}"\n' for name in "ab")
    rest = "\n# next\n[other]\n"
    assert after(first + rest, Add(EXCLUDE, [{"path": "b"}])) == f"{first}\n{second}{rest}"
    assert after(f"{first}{second}{rest}", Remove(EXCLUDE, {"path": "b"})) == first + rest
    assert after(f"{first[:-1]}  # why\n{rest}", Remove(EXCLUDE, {"path": "a"})) == f"# why\n{rest}"
    with pytest.raises(CannotEdit):
        after(first, Add(EXCLUDE, ["b"]))


@pytest.mark.parametrize(
    ("before", "edit", "expected"),
    [
        ('tool.x.wheel.exclude = "a"  # why\n', Set(EXCLUDE, ["a", "b"]), 'tool.x.wheel.exclude = ["a", "b"]  # why\n'),
        ("[tool.x]\nwheel = { exclude = false }\n", Set(EXCLUDE, True), "[tool.x]\nwheel = { exclude = true }\n"),
        ("", Set(EXCLUDE, "a"), '[tool.x.wheel]\nexclude = "a"\n'),
        (
            "[options]\npackages =\n  # why\n  a\nz = 1\n",
            Set(PACKAGES, "b"),
            "[options]\npackages = b\n  # why\nz = 1\n",
        ),
    ],
)
def test_setting_a_value(before, edit, expected):
    assert after(before, edit) == expected


@pytest.mark.parametrize(
    "before", ['[tool.x.wheel]\nexclude = "a"\n', "[tool.x]\nwheel.exclude = 1", "[tool]\nx = 1\n", "["]
)
def test_what_is_no_list_is_not_edited(before):
    with pytest.raises(CannotEdit):
        after(before, Add(EXCLUDE, ["b"]))


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("[metadata]\nname = A", "[metadata]\nname = A\n\n[options]\npackages =\n    b\n"),
        ("[options]\nZ: 1\n\n# next\n[c]\n", "[options]\nZ: 1\npackages =\n    b\n\n# next\n[c]\n"),
        ("[options]\npackages = a\n", "[options]\npackages = a, b\n"),
        ("[options]\r\npackages =\r\n\ta\r\n\t# why\r\n\tc\r\nz=1\r\n", None),
    ],
)
def test_adding_to_setup_cfg(before, expected):
    assert after(before, Add(PACKAGES, ["b"])) == (expected or before.replace("z=", "\tb\r\nz="))


def test_removing_from_setup_cfg():
    assert after("[options]\npackages = a, b\n", Remove(PACKAGES, "a")) == "[options]\npackages = b\n"
    before = "[options]\npackages =\n  a\n  ; why\n  b\n"
    assert after(before, Remove(PACKAGES, "b")) == before.removesuffix("  b\n")


REQUIRES = Setting("options", "install_requires", "setup.cfg")


@pytest.mark.parametrize(
    ("before", "edit", "expected"),
    [
        ("install_requires = a>=1,<2; c\n", Add(REQUIRES, ["b"]), "install_requires =\n    a>=1,<2\n    c\n    b\n"),
        ("    packages =\n", Add(PACKAGES, ["b"]), "    packages =\n        b\n"),
        ("packages = a\n", Add(PACKAGES, ["b,c"]), "packages =\n    a\n    b,c\n"),
        ("packages = a\n", Add(PACKAGES, ["5%"]), "packages = a, 5%%\n"),
    ],
)
def test_a_list_in_setup_cfg_is_written_as_setuptools_reads_it(before, edit, expected):
    assert after(f"[options]\n{before}", edit) == f"[options]\n{expected}"


@pytest.mark.parametrize(
    ("before", "edit"),
    [
        ("install_requires = file: requirements.txt\n", Add(REQUIRES, ["b"])),
        ("install_requires = a; os_name == 'nt'\n  b\n", Remove(REQUIRES, "b")),
        ("packages =\n  a\n", Add(PACKAGES, ["#b"])),
        ("packages = a\npackages = c\n", Add(PACKAGES, ["b"])),
    ],
)
def test_an_edit_that_setuptools_would_misread_is_refused(before, edit):
    with pytest.raises(CannotEdit):
        after(f"[options]\n{before}", edit)


TOP_KEYS = ["", "tool.y.a = 1", "tool = { y = { a = 1 } }", "tool = {}", "tool.x.a = 1\nb = 2\ntool.y.a = 1"]
TOP_KEYS += ["tool.x = { a = 1 }", "tool.x.wheel.a = 1\nb = 2\ntool.x.wheel.c = 1", "'tool' . x.wheel = {}"]
TABLES = ["[project]\nd = '''\n[tool.x]\n'''", "[tool]\nx.b = 1\nz = 1\nx.wheel.b = 1", "[tool.x.sdist]", "[tool.x]"]
TABLES += ["[[tool.y.b]]", '  [ "tool".x.wheel ]', "[tool.x.wheel.sub]", "[tool.x]\nwheel.exclude = ['a',]"]


@given(st.sampled_from(TOP_KEYS), st.lists(st.sampled_from(TABLES), unique=True, max_size=3))
def test_any_spelling_of_the_tables_can_be_edited_and_keeps_its_comments(top, tables):
    before = "".join(f"{part}  # note {number}\n" for number, part in enumerate([top, *tables]))
    try:
        expected = parse_toml(before, "")
    except WheelcheckError:
        return
    table = expected.setdefault("tool", {}).setdefault("x", {}).setdefault("wheel", {})
    table.setdefault("exclude", []).append("b")
    result = after(before, Add(EXCLUDE, ["b"]))
    assert parse_toml(result, "") == expected
    assert re.findall("# note .", result) == re.findall("# note .", before)


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failure_at_the_last_file_leaves_all_as_they_were(tmp_path, monkeypatch, step):
    owner = os if step == "fsync" else Path
    real, calls = getattr(owner, step), []

    def fail_the_third_time(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left")
        return real(*arguments)

    write_files(tmp_path, {"pyproject.toml": "a = 1"})
    monkeypatch.setattr(owner, step, fail_the_third_time)
    with pytest.raises(OSError, match="No space"):
        apply_edits(tmp_path, [Add(EXCLUDE, ["b"]), Create("new/deep/a.py", "a"), AddCommands(["graft b"])])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("pyproject.toml", "a = 1")]


@needs_links
def test_the_mode_is_kept(tmp_path):
    (tmp_path / "MANIFEST.in").touch(0o600)
    apply_edits(tmp_path, [AddCommands(["graft b"])])
    assert (tmp_path / "MANIFEST.in").stat().st_mode & 0o777 == 0o600


def test_no_file_is_created_over_another():
    with pytest.raises(CannotEdit, match="exists"):
        edited({"a.py": b"mine"}, [Create("a.py")])


def test_a_command_does_not_continue_the_last_line_of_a_manifest():
    assert after("include a \\\n# b\n", AddCommands(["graft b"])) == "include a \\\n# b\n\ngraft b\n"


def test_a_manifest_in_utf_16_is_refused():
    with pytest.raises(CannotEdit, match="save it as UTF-8"):
        edited({"MANIFEST.in": "graft a\r\n".encode("utf-16")}, [AddCommands(["graft b"])])


def test_a_manifest_in_another_encoding_keeps_its_bytes():
    assert edited({"MANIFEST.in": b"# caf\xe9\r\ngraft a"}, [AddCommands(["graft b"])]) == {
        "MANIFEST.in": b"# caf\xe9\r\ngraft a\r\ngraft b\r\n"
    }


@pytest.mark.parametrize(
    ("meant", "others", "globs"),
    [
        ("p/t/a.html p/t/x/b.css", "p/m.py", "p/t/**/*"),
        ("p/de/a.mo p/fr/a.mo", "p/m.py p/de/a.po", "p/**/*.mo"),
        ("p/a.json p/b.json", "p/m.py", "p/*.json"),
        ("p/a.json p/b.json", "p/secret.json", "p/a.json p/b.json"),
        ("p/d/a.json p/d/.keep", "p/m.py", "p/d/.keep p/d/*.json"),
        ("c/a.h inc/b.h", "p/m.py", "c/*.h inc/*.h"),
        ("p/a[1].txt", "p/m.py", "p/a[[]1].txt"),
    ],
)
def test_the_widest_patterns_that_match_nothing_else(meant, others, globs):
    assert [pattern.as_glob() for pattern in cover(meant.split(), others.split())] == globs.split()


NAMES = ("x", "x.c", "y.c", ".y.c", "x.bak")
PATHS = st.sets(st.sampled_from([top + name for top in ("", "a/", "a/b/", "a/.c/", "b/") for name in NAMES]))


@given(PATHS, PATHS, st.booleans())
def test_patterns_match_all_that_is_meant_and_no_more(meant, others, whole_folders):
    patterns = cover(meant, others, whole_folders=whole_folders)
    assert {path for path in meant | others if any(pattern.matches(path) for pattern in patterns)} == meant
