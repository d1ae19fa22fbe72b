"""The lists are well formed, and the scorer tells its outcomes apart. Nothing here uses an index."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.utils import parse_wheel_filename
from releases import score

from pytest_wheelcheck._checks.rules import RULES
from support.wheels import make_wheel

HERE = Path(__file__).parent
UNSEEN = HERE / "unseen"
LOST_MODULE = 'about = "A module is gone."\nrule = "missing-module"\n'
BAD, GOOD = "demo-1.0-py3-none-any.whl", "demo-1.1-py3-none-any.whl"


@pytest.mark.parametrize("folder", [HERE, UNSEEN], ids=["main", "unseen"])
def test_every_file_has_a_hash(folder):
    cases = score.read_cases(folder)
    files = {name for case in cases for inputs in (case.check, case.fixed) if inputs for name in inputs.files}
    assert files == score.read_hashes(folder).keys()


def test_every_rule_exists():
    cases = score.read_cases(HERE)
    assert {case.rule for case in cases} - {None} <= set(RULES)
    assert all(case.rule for case in cases if case.kind == "sound" or not case.known_miss)


def test_unseen_cases_name_no_rule_and_only_sound_ones_have_a_previous_release():
    for case in score.read_cases(UNSEEN):
        assert case.rule is None, case.release
        assert bool(case.check.previous) == (case.kind == "sound"), case.release


def test_no_unseen_project_is_in_the_main_lists():
    def projects(folder):
        return {parse_wheel_filename(case.check.wheel)[0] for case in score.read_cases(folder)}

    assert not projects(HERE) & projects(UNSEEN)


@pytest.fixture
def scored(tmp_path):
    wheels = [make_wheel(tmp_path, {"demo/__init__.py": "import demo.gone"}), make_wheel(tmp_path, version="1.1")]
    sums = "".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in wheels)
    (tmp_path / "SHA256SUMS").write_text(sums)

    def run(kind, keys):
        for each in score.KINDS:
            (tmp_path / f"{each}.toml").touch()
        (tmp_path / f"{kind}.toml").write_text(f'["demo 1.0"]\n{LOST_MODULE}{keys}')
        environment = {**os.environ, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path.as_uri()}
        command = [sys.executable, HERE / "score.py", "--lists", tmp_path]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("kind", "keys", "status", "start"),
    [
        ("broken", f'check.wheel = "{BAD}"\nfixed.wheel = "{GOOD}"\nevidence = "demo/gone"', 0, "1 of 1 broken"),
        ("broken", f'check.wheel = "{BAD}"\nevidence = "demo.other"', 1, "LOST"),
        ("broken", f'check.wheel = "{BAD}"\nfixed.wheel = "{BAD}"', 1, "LOST"),
        ("broken", f'check.wheel = "{GOOD}"\nknown_miss = true', 0, "known miss"),
        ("sound", f'check.wheel = "{GOOD}"\nknown_miss = true', 0, "come right"),
        ("sound", f'check.wheel = "{BAD}"', 1, "LOST"),
    ],
    ids=["caught", "other evidence", "fixed twin fails", "known miss", "come right", "false alarm"],
)
def test_outcome(scored, kind, keys, status, start):
    result = scored(kind, keys)
    assert (result.returncode, result.stderr) == (status, "")
    assert result.stdout.startswith(start)


def test_a_file_with_another_hash_is_no_known_miss(scored, tmp_path):
    (tmp_path / "SHA256SUMS").write_text(f"{'0' * 64}  {GOOD}\n")
    result = scored("broken", f'check.wheel = "{GOOD}"\nknown_miss = true')
    assert result.returncode == 2
    assert result.stdout.startswith("NOT SCORED")
