import compileall
import os
from importlib.util import find_spec

import pytest

from support.wheels import make_wheel

if find_spec("hypothesis"):  # test_wheel_contents.py also runs without the test dependencies
    from hypothesis import HealthCheck, settings

    quiet = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    settings.register_profile("quick", derandomize=True, max_examples=150, **quiet)
    settings.register_profile("long", derandomize=False, max_examples=10_000, **quiet)
    settings.load_profile("quick")


def pytest_sessionstart():
    """Compile our modules once. Under PYTHONDONTWRITEBYTECODE, each process that a test starts would do it again."""
    for folder in find_spec("pytest_wheelcheck").submodule_search_locations:
        compileall.compile_dir(folder, quiet=2)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """Neither the user's cache, nor the wheel that tox hands to this run, reaches the code under test."""
    for name in list(os.environ):
        if name.startswith(("WHEELCHECK_", "TOX_PACKAGE", "CIBUILDWHEEL", "COLUMNS", "LINES")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "wheelcheck-cache"))


@pytest.fixture(autouse=True)
def _stable_subjects(request, monkeypatch):
    """Each rule has a test in which it fires. Whatever it finds there must have subjects that can be accepted."""
    if request.path.parent.name in ("binaries", "checks", "code", "compare", "log", "release", "running"):
        from support.subjects import watch_subjects

        watch_subjects(monkeypatch)


@pytest.fixture
def made(tmp_path):
    """Makes a Wheel from the arguments of `make_wheel`, each in a folder of its own."""
    from pytest_wheelcheck import Wheel

    def made(files=None, **options):
        return Wheel(make_wheel(tmp_path / f"wheel{len(list(tmp_path.glob('wheel*')))}", files, **options))

    return made
