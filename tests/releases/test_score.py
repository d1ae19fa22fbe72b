"""The lists are well formed, and the scorer tells its outcomes apart. Nothing here uses an index."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from releases import score

from pytest_wheelcheck._checks.rules import RULES
from support.wheels import make_wheel

HERE = Path(__file__).parent
LOST_MODULE = 'about = "A module is gone."\nrule = "missing-module"\n'
BAD, GOOD = "demo-1.0-py3-none-any.whl", "demo-1.1-py3-none-any.whl"


def test_every_file_has_a_hash_and_every_rule_exists():
    cases = score.read_cases(HERE)
    files = {name for case in cases for inputs in (case.check, case.fixed) if inputs for name in inputs.files}
    assert files == score.read_hashes(HERE).keys()
    assert {case.rule for case in cases} - {None} <= set(RULES)
    assert all(case.rule for case in cases if case.kind == "sound" or not case.known_miss)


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
