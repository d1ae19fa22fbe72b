"""`accept`, `check --accept` and `unused-exception`."""

import json
import random
import re

import pytest

from pytest_wheelcheck import _globs
from pytest_wheelcheck._checks.rules import ALL_RULES
from pytest_wheelcheck._settings import load_settings
from support.projects import write_files
from support.verdicts import command
from support.wheels import make_wheel

INIT = "demo/__init__.py"
LINUX, WINDOWS = "py3-none-manylinux_2_28_x86_64", "py3-none-win_amd64"


@pytest.fixture(autouse=True)
def pyproject(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "pyproject.toml"


def accepting(pyproject, *entries, more=""):
    pyproject.write_text(f"[tool.wheelcheck]\naccept = {json.dumps(entries)}\n{more}")


def entries(pyproject):
    return [entry.text for entry in load_settings(pyproject.parent).accept]


def release(folder, version, scripts, files=()):
    declared = "[console_scripts]\n" + "".join(f"{name} = demo:main\n" for name in scripts)
    members = {INIT: "def main(): ...", "{dist_info}/entry_points.txt": declared, **dict.fromkeys(files, "x = 1")}
    return make_wheel(folder / version, members, version=version)


def test_a_finding_keeps_its_other_subjects(tmp_path, pyproject):
    old, new = release(tmp_path, "1.0", ["fly", "fly-old"]), release(tmp_path, "2.0", [])
    accepting(pyproject, "metadata-dropped: fly-old")
    status, out, _ = command("check", new, "--previous", old)
    assert (status, "1 accepted" in out) == (1, True)
    assert "scripts removed since 1.0: fly = demo:main\n" in out
    assert 'add "metadata-dropped: fly" to `accept`' in out


def test_three_releases(tmp_path, pyproject):
    pyproject.write_bytes(b"# mine\r\n[tool.other]\r\nkey = 1\r\n")
    first = release(tmp_path, "1.0", ["fly", "fly-old"], ["demo/legacy/a.py", "demo/legacy/b.json"])
    second, third = release(tmp_path, "2.0", ["fly"]), release(tmp_path, "3.0", [])
    assert command("check", second, "--previous", first, "--accept").status == 0
    assert entries(pyproject) == ["file-dropped: demo/legacy/**", "metadata-dropped: fly-old"]
    assert pyproject.read_bytes().startswith(b"# mine\r\n[tool.other]\r\nkey = 1\r\n")
    assert "unused-exception" not in command("check", third).out  # their rules did not run
    status, out, _ = command("check", third, "--previous", second)
    assert (status, "2 entries of `accept` matched no finding" in out) == (1, True)
    assert command("check", second, "--previous", release(tmp_path, "1.5", ["fly"]), "--accept").status == 0
    assert entries(pyproject) == []


def test_accept_takes_no_error_and_no_secret(tmp_path, pyproject):
    files = {INIT: "import demo.gone", "demo/.env": "API_KEY=made-up-0123456789", "demo/a[1].pyc": "x"}
    status, out, _ = command("check", make_wheel(tmp_path, files), "--accept", "--format=json")
    [wheel] = json.loads(out)["wheels"]
    assert (status, [each["rule"] for each in wheel["findings"]]) == (1, ["missing-module", "secret-file"])
    assert wheel["accepted"] == ["bytecode-file: demo/a[1].pyc"]
    assert entries(pyproject) == [r"bytecode-file: demo/a\[1].pyc"]


def test_a_person_can_accept_an_error(tmp_path, pyproject):
    accepting(pyproject, "missing-module: demo.g*")
    assert command("check", make_wheel(tmp_path, {INIT: "import demo.gone"})).status == 0


def test_compiler_warnings_have_a_baseline(tmp_path, pyproject):
    wheel, log = make_wheel(tmp_path), tmp_path / "build.log"

    def check(*places, options=()):
        warnings = [f"{place}:1: warning: control reaches end of function [-Wreturn-type]" for place in places]
        lines = ["* Building wheel...", "running bdist_wheel", *warnings, f"Successfully built {wheel.name}\n"]
        log.write_text("\n".join(lines))
        return command("check", wheel, "--log", log, *options)

    assert check("src/a.c:7", options=["--accept"]).status == 0
    assert check("/tmp/x/demo-1.1/src/a.c:90").status == 0
    status, out, _ = check("src/a.c:9", "src/b.c:3")
    assert (status, "src/b.c" in out, "src/a.c" in out) == (1, True, False)
    status, out, _ = check("src/a.c:5", "src/a.c:9")
    assert (status, "src/a.c:5" in out, "src/a.c:9" in out, "-Wreturn-type #2" in out) == (1, True, True, True)
    assert check("src/a.c:5", "src/a.c:9", options=["--accept"]).status == 0
    assert check("src/a.c:50", "src/a.c:90").status == 0


def test_an_entry_for_one_bad_field_leaves_the_others(tmp_path, pyproject):
    accepting(pyproject, "metadata-invalid: Requires-Python", "upload-metadata: Home-page")
    fields = "Requires-Python: new\nRequires-Dist: a b\nHome-page: here\nDownload-URL: there\n"
    report = command("check", make_wheel(tmp_path, metadata=fields), "--select=metadata-invalid,upload-metadata").out
    assert ("Requires-Python" in report, "Home-page" in report) == (False, False)
    assert ("Requires-Dist" in report, "Download-URL" in report) == (True, True)


def test_many_entries_are_left_to_the_command(tmp_path):
    wheel = make_wheel(tmp_path, {INIT: "", **{f"demo/a{n}.pyc": "x" for n in range(9)}})
    advice = '"bytecode-file: demo/a0.pyc" and 8 more to `accept` in [tool.wheelcheck]; `wheelcheck check --accept`'
    assert advice in command("check", wheel).out


def test_a_large_folder_that_is_left_out_takes_one_entry(tmp_path, pyproject):
    lost = [*(f"demo/raw/{n}.json" for n in range(30)), "demo/few/a.css", "demo/few/b.css"]
    write_files(tmp_path, {INIT: "", **dict.fromkeys(lost, "{}")})
    pyproject.write_text('[project]\nname = "demo"\nversion = "1.0"\n')
    command(
        "check", make_wheel(tmp_path / "dist", {INIT: ""}), "--source=.", "--select=source-file-missing", "--accept"
    )
    subjects = [entry.removeprefix("source-file-missing: ") for entry in entries(pyproject)]
    assert subjects == ["demo/few/a.css", "demo/few/b.css", "demo/raw/**"]


def test_a_shipped_namesake_is_not_taken_for_a_deleted_file(tmp_path, pyproject):
    files = {INIT: "", "demo/dark/page.html": "<p>dark</p>", "demo/light/index.html": "<p></p>"}
    write_files(tmp_path, files)
    pyproject.write_text('[project]\nname = "demo"\nversion = "1.0"\n')
    old = make_wheel(tmp_path / "old", files | {"demo/light/page.html": "<b>light</b>"}, version="0.9")
    out = command("check", make_wheel(tmp_path / "dist", files), "--source=.", "--previous", old).out
    assert ("restore or create it" in out, "demo/dark/page.html" in out) == (True, False)


def test_an_entry_is_used_if_any_wheel_needs_it(tmp_path, pyproject):
    make_wheel(tmp_path / "dist", {"demo/a.pyc": "x"}, tag=WINDOWS)
    linux = make_wheel(tmp_path / "dist", tag=LINUX)
    accepting(pyproject, "bytecode-file: demo/a.pyc")
    assert "unused-exception" not in command("check", "dist").out
    assert "unused-exception" in command("check", linux).out


def test_only_an_override_that_fits_loses_its_unused_entries(tmp_path, pyproject):
    override = '[[tool.wheelcheck.overrides]]\nmatch = "{}"\naccept = ["junk-file: demo/.DS_Store"]\n'
    pyproject.write_text(override.format("windows") + override.format("linux"))
    command("check", make_wheel(tmp_path, tag=LINUX), "--accept")
    assert [len(each["accept"]) for each in load_settings(tmp_path).overrides] == [1, 0]


def test_an_unused_entry_takes_only_its_own_comment(tmp_path, pyproject):
    unused = '  "junk-file: demo/.DS_Store",  # gone\n'
    text = f'[tool.wheelcheck]\naccept = [\n  # all\n{unused}  "bytecode-file: demo/a.pyc",  # stays\n]\n'
    pyproject.write_text(text)
    command("check", make_wheel(tmp_path, {"demo/a.pyc": "x"}), "--accept")
    assert pyproject.read_text() == text.replace(unused, "")


def test_the_verdict_counts_what_the_ignores_hid(tmp_path, pyproject):
    more = 'ignore = ["junk-file"]\nper-file-ignores = {"demo/*.pyc" = ["bytecode-file", "secret-file"]}'
    accepting(pyproject, more=more)
    out = command("check", make_wheel(tmp_path, {"demo/a.pyc": "x", "demo/b.pyc": "x"})).out
    assert "2 ignored by path, 1 rule ignored)" in out
    assert "`per-file-ignores` matched no finding: secret-file for demo/*.pyc" in out


def test_an_accepted_finding_is_not_cached_as_a_pass(tmp_path, pyproject):
    wheel = make_wheel(tmp_path, {"demo/a.pyc": random.Random(0).randbytes(2**20 + 1)})
    accepting(pyproject, "bytecode-file: demo/a.pyc")
    assert all("1 accepted" in command("check", wheel).out for _ in range(2))
    accepting(pyproject)
    assert command("check", wheel).status == 1


def test_entries_go_to_the_named_settings_file(tmp_path, pyproject):
    (tmp_path / "own.toml").write_text("")
    assert command("check", make_wheel(tmp_path, {"demo/a.pyc": "x"}), "--accept", "--config=own.toml").status == 0
    assert (tmp_path / "own.toml").read_text().split() == ["accept", "=", "[", '"bytecode-file:', 'demo/a.pyc",', "]"]
    assert not pyproject.exists()


@pytest.mark.parametrize("entry", ["junk-file", "junk-file: ", ": a", "junk-*: a", "junk-fil: a", "default: a"])
def test_a_bad_entry_is_named(tmp_path, pyproject, entry):
    accepting(pyproject, entry)
    status, _, err = command("check", make_wheel(tmp_path))
    assert (status, repr(entry) in err) == (2, True)


@pytest.mark.parametrize(
    ("text", "other"), [("a/*.json", "a/b.json"), ("a[12]", "a1"), ("{a,b}", "a"), ("{1..3}", "2"), ("a\\?", "a?")]
)
def test_a_written_entry_matches_only_its_own_subject(text, other):
    matches = _globs.text_matcher(_globs.escape(text))
    assert (matches(text), matches(other)) == (True, False)


def test_no_rule_advises_to_turn_it_off():
    assert [rule.name for rule in ALL_RULES if re.search(r"ignore (this|it)|per-file-ignores", rule.fix)] == []
