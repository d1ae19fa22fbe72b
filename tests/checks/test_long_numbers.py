"""A number that is too long for Python to convert makes a field invalid, and crashes nothing."""

import pytest

from pytest_wheelcheck import Sdist, Wheel
from support.projects import make_project
from support.sdists import pack_sdist
from support.verdicts import command
from support.wheels import make_wheel

NUMBER = "9" * 5_000


@pytest.mark.parametrize(
    "fields",
    [
        "Version: {}",
        "Version: 1.0\nRequires-Python: >=3.{}",
        "Version: 1.0\nRequires-Dist: rich<{}",
        "Version: 1.0\nRequires-Dist: rich; python_version > '{}'",
    ],
)
def test_a_version_with_such_a_number_is_invalid(tmp_path, fields):
    metadata = f"Metadata-Version: 2.4\nName: demo\n{fields.format(NUMBER)}\n"
    wheel = Wheel(make_wheel(tmp_path, {"demo/__init__.py": "import six", "{dist_info}/METADATA": metadata}))
    [finding] = [finding for finding in wheel.check() if finding.rule == "metadata-invalid"]
    assert "too long for Python to read" in str(finding)


def test_an_sdist_with_such_a_version_is_invalid(tmp_path):
    sdist = pack_sdist(tmp_path, {"PKG-INFO": f"Metadata-Version: 2.4\nName: demo\nVersion: {NUMBER}\n"})
    assert [finding.rule for finding in Sdist(sdist).check()] == ["metadata-invalid"]


@pytest.mark.parametrize(("version", "conflicts"), [("2.0", True), (NUMBER, False)], ids=["usual", "too long"])
def test_such_a_version_in_pyproject_conflicts_with_no_wheel(tmp_path, version, conflicts):
    project = make_project(tmp_path / "project", version=version)
    status, out, err = command("check", make_wheel(tmp_path), f"--source={project}")
    assert (status != 0, version in out + err) == (conflicts, conflicts)
