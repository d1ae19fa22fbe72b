import subprocess
import sys

import pytest

from pytest_wheelcheck import Wheel, WheelcheckError
from pytest_wheelcheck._sources.building.tools import make_venv, venv_python
from pytest_wheelcheck._sources.interpreters import find_uv
from support.projects import make_project, need_uv, write_files
from support.sources import obtain, origin_of
from support.wheels import make_wheel

FILES = {
    "demo/__init__.py": "def main(): pass\n",
    "demo/a, b.txt": "data",
    "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
    "{data}/scripts/tool.sh": "#!/bin/sh\n",
    "{data}/data/share/demo/page.1": "manual",
    "{data}/headers/demo.h": "int f();",
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs into a new environment, puts that on the path, and returns its site-packages."""

    def run(installer, *what):
        subprocess.run(make_venv(sys.executable, tmp_path / "env"), check=True)
        python = venv_python(tmp_path / "env")
        if installer == "pip":
            command = [sys.executable, "-m", "pip", "--python", python, "install"]
        else:
            need_uv()
            command = [find_uv(), "pip", "install", "--no-cache", "--compile-bytecode", "--python", python]
        subprocess.run([*command, *what], check=True, capture_output=True)
        [site] = (tmp_path / "env").glob("[Ll]ib/**/site-packages")
        monkeypatch.syspath_prepend(site)
        return site

    return run


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_an_installed_distribution_is_its_wheel_file_or_else_is_repacked(tmp_path, install, plan, installer):
    path = make_wheel(tmp_path, FILES, tag="py2.py3-none-any")
    files = Wheel(path).files
    install(installer, "--no-index", path)
    assert obtain(plan("installed:Demo")[0]).path == path
    make_wheel(tmp_path, FILES | {"demo/__init__.py": "rebuilt since"}, tag="py2.py3-none-any")
    wheel = obtain(plan("installed:demo")[0])
    assert (wheel.filename, wheel.files, origin_of(wheel).installed) == (path.name, files, True)
    assert wheel.read_text("demo/__init__.py") == FILES["demo/__init__.py"]
    wheel.assert_record_valid()


def test_files_changed_since_the_install_show_against_record(tmp_path, install, plan):
    site = install("uv", "--no-index", make_wheel(tmp_path, FILES))
    (site / "demo/a, b.txt").unlink()
    write_files(site, {"demo/__init__.py": "edited"})
    with pytest.raises(AssertionError) as caught:
        obtain(plan("installed:demo")[0]).assert_record_valid()
    assert "demo/a, b.txt" in str(caught.value)
    assert "demo/__init__.py" in str(caught.value)


def test_an_editable_install_is_refused_though_an_egg_info_comes_first(tmp_path, install, plan, monkeypatch):
    install("uv", "--editable", make_project(tmp_path / "p", "flit-core"))
    monkeypatch.syspath_prepend(write_files(tmp_path / "p", {"demo.egg-info/PKG-INFO": "Name: demo\nVersion: 1.0\n"}))
    with pytest.raises(WheelcheckError, match="demo is an editable install: it points at a checkout"):
        obtain(plan("installed:demo")[0])


def test_a_name_that_is_not_installed_gets_a_near_miss(plan):
    with pytest.raises(WheelcheckError, match=r"'plugy' is not installed in this environment \(did you mean 'pluggy'"):
        obtain(plan("installed:plugy")[0])
