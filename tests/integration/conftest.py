"""Runs what the docs show. The package that they name is always this checkout, never one from an index."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, cwd, env):
    """The finished process, with all that it printed in `stdout`."""
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900
    )
    done.stdout = done.stdout.decode("utf-8", "replace")
    print(done.stdout)
    return done


@pytest.fixture(scope="session")
def docs():
    return ROOT / "docs"


@pytest.fixture(scope="session")
def shown(docs):
    """The first block of code below a heading of a page."""

    def shown(page, heading):
        text = (docs / page).read_text(encoding="utf-8")
        return re.search(rf"(?ms)^#+ {re.escape(heading)}\n.*?^```\w+\n(.*?)^```", text)[1]

    return shown


@pytest.fixture(scope="session")
def own_wheel(tmp_path_factory):
    """A wheel of this checkout."""
    folder = tmp_path_factory.mktemp("installable")
    done = run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT, env=None)
    assert done.returncode == 0
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def environment(own_wheel):
    """Variables under which pip and uv install pytest-wheelcheck from a wheel of this checkout."""
    folder = own_wheel.parent
    ours = ("WHEELCHECK_", "TOX_", "CIBW_", "CIBUILDWHEEL", "PYTEST_", "GITHUB_", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    constraints = folder / "constraints.txt"
    constraints.write_text(f"pytest-wheelcheck @ {own_wheel.as_uri()}\n")
    return env | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), env["PATH"]]),
        "PIP_CONSTRAINT": constraints.as_uri(),
        "UV_OVERRIDE": constraints.as_uri(),
        "PIP_COMPILE": "false",
        "WHEELCHECK_CACHE_DIR": str(folder / "cache"),
        "PYTHONUTF8": "1",
        "COLUMNS": "1000",
    }


@pytest.fixture(scope="session")
def execute(environment):
    return lambda *command, cwd, **variables: run(*command, cwd=cwd, env=environment | variables)


@pytest.fixture(scope="session")
def tox(execute, tmp_path_factory):
    """Runs tox in a project. All runs share their environments, which take long to make."""
    shared = ["--workdir", tmp_path_factory.mktemp("tox"), "-x", "testenv.pass_env=WHEELCHECK_CACHE_DIR,COLUMNS"]
    shared += ["-x", "testenv:.pkg_external.pass_env=WHEELCHECK_CACHE_DIR"]
    return lambda project, *arguments: execute(sys.executable, "-m", "tox", "run", *shared, *arguments, cwd=project)


@pytest.fixture(scope="session")
def cibuildwheel(environment, own_wheel):
    """Runs a script that calls cibuildwheel, for some Pythons on this machine's manylinux."""
    assert shutil.which("docker"), "these tests need docker on PATH"
    # A container cannot see this machine's files, so the project carries our wheel, and names it by its path.
    env = {name: value for name, value in environment.items() if name not in ("PIP_CONSTRAINT", "UV_OVERRIDE")}
    env |= {"CIBW_PLATFORM": "linux", "CIBW_DEPENDENCY_VERSIONS": "latest"}
    env["CIBW_BEFORE_ALL"] = "command -v uv || pip install --quiet --prefix /usr/local uv"  # not every image has it

    def cibuildwheel(project, script="cibuildwheel", pythons="cp311", **variables):
        shutil.copy(own_wheel, project)
        settings = project / "pyproject.toml"
        settings.write_text(settings.read_text().replace('"pytest-wheelcheck"', f'"./{own_wheel.name}"'))
        variables["CIBW_BUILD"] = f"{pythons}-manylinux_{platform.machine()}"
        return run("bash", "-e", "-c", script, cwd=project, env=env | variables)

    return cibuildwheel


@pytest.fixture
def example(docs, tmp_path):
    """A copy of the C extension of the docs."""
    return Path(shutil.copytree(docs / "examples" / "c-extension", tmp_path / "cx"))
