"""Installing us leaves a fresh environment's pip as it is, so we have to work with that pip."""

import ensurepip
import os
import subprocess
import sys
import zipfile
from importlib.metadata import requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pytest_wheelcheck import Wheel
from support.projects import make_quick_project, write_files

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"


def all_requirements(lines, seen):
    for requirement in map(Requirement, lines):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            yield requirement
            if (name := canonicalize_name(requirement.name)) not in seen:
                seen.add(name)
                yield from all_requirements(requires(name) or [], seen)


# On Windows, `pip install` refuses to run if it would have to replace pip.
@pytest.mark.parametrize("bundled", ["22.3", "23.0.1", "23.2.1"])
def test_neither_we_nor_our_dependencies_need_a_newer_pip_than_python_comes_with(bundled):
    ours = tomllib.loads(PYPROJECT.read_text(encoding="utf-8"))["project"]["dependencies"]
    on_pip = [each for each in all_requirements(ours, set()) if each.name == "pip"]
    assert on_pip
    assert [each for each in on_pip if bundled not in each.specifier] == []


def test_the_pip_that_python_comes_with_heeds_our_constraints_and_the_users(tmp_path, index, monkeypatch):
    bundled = next(Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"), None)
    if bundled is None or int(ensurepip.version().partition(".")[0]) >= 25:
        pytest.skip("this Python comes with no old pip")
    with zipfile.ZipFile(bundled) as archive:
        archive.extractall(tmp_path / "old")
    for name in ("ours", "theirs"):
        for version in ("1.0", "2.0"):
            index.add_wheel({f"{name}.py": f"VERSION = '{version}'"}, name=name, version=version)
    hook = "import ours, theirs; files['demo/facts'] = f'{ours.VERSION} {theirs.VERSION}'.encode()"
    project = make_quick_project(tmp_path / "p", hook=hook, requires=["ours", "theirs"])
    with (project / "pyproject.toml").open("a", encoding="utf-8") as file:
        file.write("\n[tool.wheelcheck.build]\nfrontend = 'pip'\nmode = 'direct'\nconstraints = ['ours<2']\n")
    monkeypatch.setenv("PIP_CONSTRAINT", (write_files(tmp_path, {"theirs.txt": "theirs<2"}) / "theirs.txt").as_uri())
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "old"), prepend=os.pathsep)
    assert ensurepip.version() in subprocess.check_output([sys.executable, "-m", "pip", "--version"], text=True)
    subprocess.run(
        [sys.executable, "-m", "pytest_wheelcheck", "build", "-o", tmp_path / "out"], cwd=project, check=True
    )
    wheel = Wheel(next((tmp_path / "out").glob("*.whl")))
    assert wheel.read_text("demo/facts") == "1.0 1.0"
