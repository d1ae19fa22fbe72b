import stat

import pytest

from support.binaries import elf
from support.wheels import add_member, findings, make_wheel

LINUX = "py3-none-manylinux_2_17_x86_64"
PROGRAM = elf(kind=2)
SCRIPT = b"#!/bin/sh\necho ground\n"
START = "import os, subprocess\nPATH = os.path.join(os.path.dirname(__file__), 'bin', 'grind')\n"
RUNS = START + "def main():\n    subprocess.call([PATH, '--fine'])\n"


def check(folder, code, contents=PROGRAM, member="demo/bin/grind", mode=0o644, tag=LINUX):
    path = make_wheel(folder, {"demo/__init__.py": code}, tag=tag)
    add_member(path, member, contents, mode=stat.S_IFREG | mode)
    return findings(path, "program-not-executable")


@pytest.mark.parametrize(("code", "contents"), [(RUNS, PROGRAM), (RUNS, SCRIPT), (START, PROGRAM)], ids=range(3))
def test_a_program_that_is_run_or_handed_out_needs_the_bit(tmp_path, code, contents):
    [finding] = check(tmp_path, code, contents)
    assert (finding.severity, finding.paths) == ("warning", ("demo/bin/grind",))
    assert "but demo/__init__.py:" in finding.message
    assert check(tmp_path, code, contents, mode=0o755) == []


@pytest.mark.parametrize("contents", [PROGRAM, SCRIPT], ids=["program", "script"])
def test_a_command_needs_the_bit_except_on_windows(tmp_path, contents):
    command = "demo-1.0.data/scripts/grind"
    [finding] = check(tmp_path, "", contents, command)
    assert finding.paths == (command,)
    assert check(tmp_path, "", contents, command, mode=0o755) == []
    assert check(tmp_path, "", contents, command, tag="py3-none-win_amd64") == []


def test_a_python_script_is_left_to_the_installer(tmp_path):
    [finding] = check(tmp_path, "", b"#!python\n", "demo-1.0.data/scripts/grind")
    assert (finding.severity, "pip does not" in finding.message) == ("note", True)


def test_code_that_sets_the_bit_is_spared(tmp_path):
    assert check(tmp_path, RUNS + "os.chmod(PATH, 0o755)") == []


def test_a_script_that_an_interpreter_runs_needs_no_bit(tmp_path):
    assert check(tmp_path, START + "subprocess.call(['sh', PATH])", SCRIPT) == []


@pytest.mark.parametrize(
    "code",
    [
        "",
        RUNS + "def mend(path):\n    os.chmod(path, 0o755)",
        RUNS + "from os import *\ndef mend(path):\n    chmod(path, 0o755)",
    ],
    ids=["unused", "chmod", "star import"],
)
def test_doubt_makes_a_note(tmp_path, code):
    [finding] = check(tmp_path, code)
    assert finding.severity == "note"


def test_a_chmod_in_a_module_that_never_gets_the_path_is_no_excuse(tmp_path):
    files = {"demo/__init__.py": RUNS, "demo/keys.py": "import os\ndef hide(key):\n    os.chmod(key, 0o600)"}
    path = make_wheel(tmp_path, files, tag=LINUX)
    add_member(path, "demo/bin/grind", PROGRAM, mode=stat.S_IFREG | 0o644)
    assert [finding.severity for finding in findings(path, "program-not-executable")] == ["warning"]


def test_a_program_that_a_script_is_named_after_is_used(tmp_path):
    files = {"demo/__init__.py": "", "{dist_info}/entry_points.txt": "[console_scripts]\ngrind = demo:main"}
    path = make_wheel(tmp_path, files, tag=LINUX)
    add_member(path, "demo/bin/grind", PROGRAM, mode=stat.S_IFREG | 0o644)
    [finding] = findings(path, "program-not-executable")
    assert (finding.severity, finding.paths) == ("warning", ("demo/bin/grind",))
