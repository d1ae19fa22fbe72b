"""Runs what the docs show. The package that they name is always this checkout, never one from an index."""

import os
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
def environment(tmp_path_factory):
    """Variables under which pip and uv install pytest-wheelcheck from a wheel of this checkout."""
    folder = tmp_path_factory.mktemp("installable")
    ours = ("WHEELCHECK_", "TOX_", "CIBW_", "CIBUILDWHEEL", "PYTEST_", "GITHUB_", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    assert (
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT, env=env).returncode == 0
    )
    constraints = folder / "constraints.txt"
    constraints.write_text(f"pytest-wheelcheck @ {next(folder.glob('*.whl')).as_uri()}\n")
    return env | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), env["PATH"]]),
        "PIP_CONSTRAINT": constraints.as_uri(),
        "UV_OVERRIDE": constraints.as_uri(),
        "PIP_COMPILE": "false",
        "WHEELCHECK_CACHE_DIR": str(folder / "cache"),
        "PYTHONUTF8": "1",
        "COLUMNS": "200",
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
def cibuildwheel(execute):
    """Builds, audits and tests a project as cibuildwheel would, into its folder `wheelhouse`."""
    pytest.importorskip("cibuildwheel")
    if sys.platform != "linux":
        pytest.skip("follows cibuildwheel's steps for Linux")
    script = Path(__file__).with_name("cibuildwheel_steps.py")
    return lambda project, **variables: execute(sys.executable, "-u", script, cwd=project, **variables)


@pytest.fixture
def example(docs, tmp_path):
    """A copy of the C extension of the docs."""
    return Path(shutil.copytree(docs / "examples" / "c-extension", tmp_path / "cx"))
