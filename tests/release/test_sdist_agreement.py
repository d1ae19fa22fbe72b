"""An sdist has to give the same code as the wheels beside it."""

import json
import tarfile

import pytest

from support.projects import write_files
from support.sdists import entry, pack_sdist
from support.verdicts import command
from support.wheels import make_wheel

INIT = {"demo/__init__.py": "VALUE = 1\n"}
CODE = INIT | {"demo/core.py": "x = 1\n"}
PROJECT = {"pyproject.toml": '[project]\nname = "demo"\nversion = "1.0"\n'}


def findings():
    (sdist,) = json.loads(command("check", "dist", "--format=json").out)["sdists"]
    return [(each["rule"], each["severity"], *each["paths"]) for each in sdist["findings"]]


@pytest.mark.parametrize(
    ("in_sdist", "checkout", "severity"),
    [
        ("x = 1\r\n", {}, None),
        ("<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other\n", {}, "warning"),
        ("x = 2\n", {}, "note"),
        ("x = 2\n", PROJECT | CODE, "warning"),
        ("x = 2\n", PROJECT | CODE | {"demo/core.py": "x = 2\n"}, "note"),
    ],
)
def test_a_module_with_other_code(tmp_path, dist, in_sdist, checkout, severity):
    write_files(tmp_path, checkout)
    make_wheel(dist, CODE | {"demo/_version.py": "v = '1.0'"})
    pack_sdist(dist, {"setup.py": "", "demo/core.py": in_sdist, "demo/_version.py": "v = None"})
    found = [each for each in findings() if each[0] == "sdist-contents-differ"]
    assert found == ([("sdist-contents-differ", severity, "demo/core.py")] if severity else [])


@pytest.mark.parametrize(
    ("requires", "backend", "tables", "severity"),
    [
        (["setuptools"], "setuptools.build_meta", "", "warning"),
        (["flit_core"], "flit_core.buildapi", "", "warning"),
        (["hatchling"], "hatchling.build", "", "warning"),
        (["hatchling", "a-plugin"], "hatchling.build", "", "note"),
        (["hatchling"], "hatchling.build", "[tool.hatch.build.hooks.custom]\npath = 'demo/core.py'", "note"),
        (["setuptools"], "setuptools.build_meta", "[tool.setuptools.cmdclass]\nbuild_py = 'demo.Build'", "note"),
        (["pdm-backend"], "pdm.backend", "[tool.pdm.version]\nwrite_to = 'demo/core.py'", "note"),
        (["unknown"], "unknown.api", "", "note"),
    ],
)
def test_only_a_build_that_runs_more_than_its_backend_can_rewrite_a_module(dist, requires, backend, tables, severity):
    make_wheel(dist, CODE)
    pyproject = f"[build-system]\nrequires = {requires}\nbuild-backend = {backend!r}\n{tables}"
    pack_sdist(dist, {"pyproject.toml": pyproject, "demo/core.py": "x = 2\n"})
    assert findings() == [("sdist-contents-differ", severity, "demo/core.py")]


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ({"demo/core.py": "../shared/gone.py"}, [("warning", "demo/core.py")]),
        ({"demo/core.py": "core.py"}, [("warning", "demo/core.py")]),
        ({"demo/core.py": "../alias/core.py", "alias": "shared"}, []),
        ({"demo/core.py": "../shared/core.py", "docs/index.md": "../GONE.md"}, [("note", "docs/index.md")]),
    ],
)
def test_a_link_to_nothing(dist, links, expected):
    make_wheel(dist, CODE)
    more = [entry(f"demo-1.0/{name}", tarfile.SYMTYPE, target) for name, target in links.items()]
    pack_sdist(dist, {"shared/core.py": "x = 1\n"}, more=more)
    assert findings() == [("sdist-file-missing", *each) for each in expected]


def test_an_sdist_is_compared_only_with_its_own_checkout(tmp_path, dist):
    make_wheel(dist, INIT)
    pack_sdist(dist, {"setup.py": ""})
    write_files(tmp_path, {"setup.py": "setup(name=NAME)", "src/other/__init__.py": ""})
    assert findings() == []
    write_files(tmp_path, CODE)
    assert ("sdist-file-missing", "warning", "demo/core.py") in findings()
