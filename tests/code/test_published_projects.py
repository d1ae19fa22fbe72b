import json
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pytest_wheelcheck._analysis.published import table
from pytest_wheelcheck._analysis.published.resolution import resolve
from pytest_wheelcheck._wheel.environments import LINUX, WINDOWS, Environment
from support.wheels import make_wheel

SCRIPT = Path(__file__).parents[2] / "scripts/project_table.py"
TABLE = Path(table.__file__).with_name("projects.json")


def test_the_table_is_small_and_well_formed():
    assert TABLE.stat().st_size < 250_000
    rows = json.loads(TABLE.read_bytes())
    assert list(rows) == sorted(map(canonicalize_name, rows))
    markers = {marker for _, _, requires in rows.values() for marker in requires if marker}
    assert {str(Marker(marker)) for marker in markers} == markers


@pytest.mark.parametrize(
    ("module", "project"),
    [
        ("yaml.loader", "pyyaml"),
        ("cv2", "opencv-python"),
        ("google.protobuf.message", "protobuf"),
        ("win32api", "pywin32"),
        ("build", "build"),
    ],
)
def test_the_usual_provider_comes_first(module, project):
    assert table.providers_of(module)[0] == project


@pytest.mark.parametrize("module", ["fernlib", "google", "google.fernlib", "tests", "pyyaml"])
def test_no_provider_is_guessed(module):
    assert table.providers_of(module) == []


def test_markers_are_evaluated_for_the_environment_and_not_the_host():
    requirements = [Requirement("django"), Requirement("fernlib")]
    on_windows = resolve(requirements, Environment((3, 12), WINDOWS))
    assert (on_windows.brought_by["tzdata"], on_windows.unknown) == ("django", ["fernlib"])
    assert "tzdata" not in resolve(requirements, Environment((3, 12), LINUX)).brought_by


def test_the_script_records_the_newest_wheel_of_each_project(tmp_path):
    requirements = ["Twig_Core[B,a]>=2", "six; python_version < '3.12'", "rich; extra == 'cli'", "tox; extra == 'dev'"]
    metadata = "".join(f"Requires-Dist: {each}\n" for each in requirements)
    files = dict.fromkeys(["fern/__init__.py", "fern/a.py", "tests/__init__.py", "wood/fern/__init__.py"], "")
    files["wood/__init__.py"] = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"
    make_wheel(tmp_path, files, name="fernlib", version="10.0", metadata=metadata)
    make_wheel(tmp_path, name="fernlib", version="9.0")
    subprocess.run([sys.executable, SCRIPT, tmp_path, "--table", tmp_path / "table.json"], check=True)
    rows = json.loads((tmp_path / "table.json").read_bytes())
    requires = {"": ["twig-core[a,b]"], 'extra == "cli"': ["rich"], 'python_version < "3.12"': ["six"]}
    assert rows["fernlib"] == ["10.0", ["fern", "wood.fern"], requires]
    assert rows["pywin32"][0] is None
