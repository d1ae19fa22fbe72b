import os

import pytest
from hypothesis import HealthCheck, settings

from support.wheels import make_wheel

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=20_000)
settings.load_profile("quick")  # or pass --hypothesis-profile=long


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """Neither the user's cache, nor the wheel that tox hands to this run, reaches the code under test."""
    for name in list(os.environ):
        if name.startswith(("WHEELCHECK_", "TOX_PACKAGE", "CIBUILDWHEEL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "wheelcheck-cache"))


@pytest.fixture
def made(tmp_path):
    """Makes a Wheel from the arguments of `make_wheel`, each in a folder of its own."""
    from pytest_wheelcheck import Wheel

    def made(files=None, **options):
        return Wheel(make_wheel(tmp_path / f"wheel{len(list(tmp_path.glob('wheel*')))}", files, **options))

    return made
