import os
import subprocess
import sys

import pytest

from pytest_wheelcheck import Installation, WheelcheckError
from pytest_wheelcheck._sources.installing import installers
from support.projects import need_uv
from support.verdicts import refuses

EXTRAS = """\
Requires-Dist: helper>=2
Requires-Dist: never; python_version < "3"
Provides-Extra: fast
Requires-Dist: turbo>=1; extra == "fast"
Provides-Extra: all
Requires-Dist: demo[fast]; extra == "all"
"""


def installed(installation):
    return sorted(path.stem for path in installation.site_packages.glob("*.dist-info"))


@pytest.fixture
def published(index):
    for version in ("1.0", "2.0", "3.0"):
        index.add_wheel(name="helper", version=version, metadata="Requires-Dist: deep\n")
        index.add_wheel(name="deep", version=version)
        index.add_wheel(name="turbo", version=version)
    index.add_wheel({"demo/__init__.py": "VALUE = 'published'"})


@pytest.mark.usefixtures("published")
def test_the_very_wheel_is_installed_whatever_pip_is_set_to(made, index, tmp_path, monkeypatch):
    elsewhere = tmp_path / "elsewhere"
    (config := tmp_path / "pip.conf").write_text(
        f"[install]\nindex-url = {index.url}\ntarget = {elsewhere}\nroot = {elsewhere}\nno-deps = true\n"
    )
    monkeypatch.delenv("PIP_INDEX_URL")
    for name, value in {"CONFIG_FILE": config, "PREFIX": elsewhere, "REQUIRE_HASHES": 1, "DRY_RUN": 1}.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    installation = made(metadata=EXTRAS).install(extras=["ALL"])
    assert isinstance(installation, Installation)
    assert installed(installation) == ["deep-3.0", "demo-1.0", "helper-3.0", "turbo-3.0"]
    assert subprocess.check_output([installation.python, "-I", "-c", "import demo; print(demo.VALUE)"]).strip() == b"1"
    assert not elsewhere.exists()


def test_no_dependencies(made, index):
    assert installed(made(metadata=EXTRAS).install(dependencies="none")) == ["demo-1.0"]
    assert index.requests == []


@pytest.mark.usefixtures("published")
@pytest.mark.parametrize("place", ["pip's index", "pip's find-links", "uv's index"])
def test_the_lowest_declared_dependencies(made, index, monkeypatch, place):
    need_uv()
    monkeypatch.setenv("UV_REQUIRE_HASHES", "1")
    if place == "uv's index":
        monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/nothing")
    else:
        monkeypatch.delenv("UV_DEFAULT_INDEX")
    if place == "pip's find-links":
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_FIND_LINKS", f"{index.folder} {index.folder / 'absent'}")
    installation = made(metadata=EXTRAS).install(extras="all", dependencies="lowest")
    assert installed(installation) == ["deep-3.0", "demo-1.0", "helper-2.0", "turbo-1.0"]


def test_lowest_without_uv(made, monkeypatch):
    monkeypatch.setattr(installers, "find_uv", lambda: None)
    assert "needs uv" in refuses(made().install, dependencies="lowest")


@pytest.mark.parametrize("version", ["3.8", "3.13"])
def test_another_python_is_judged_by_its_own_tags_and_version(made, version):
    files = {"demo/__init__.py": "", "demo/new.py": "import graphlib"}
    wheel = made(files, tag=f"cp{version.replace('.', '')}-none-any", metadata=f"Requires-Python: =={version}.*\n")
    try:
        installation = wheel.install(python=version)
    except WheelcheckError as error:
        if "was not found" not in str(error):
            raise
        pytest.skip(f"needs Python {version}")
    assert installation.run("python", "-V").stdout.startswith(f"Python {version}.")
    if version == "3.8":
        with pytest.raises(AssertionError, match=r"demo\.new: ModuleNotFoundError: No module named 'graphlib'"):
            installation.assert_all_import()
    else:
        installation.assert_all_import()
    assert "it requires Python <3.6" in refuses(made(metadata="Requires-Python: <3.6\n").install, python=version)


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({}, {"dependencies": "oldest"}, '"newest", "lowest" or "none"'),
        ({}, {"python": 3.10}, "a version in a string"),
        ({}, {"python": "3.99"}, "was not found"),
        ({"metadata": EXTRAS}, {"extras": ["fats"]}, "did you mean 'fast'"),
        ({"tag": "cp27-cp27m-win32"}, {"python": sys.executable}, "its tags are not for"),
    ],
)
def test_what_cannot_be_installed_is_refused(made, options, arguments, message):
    assert message in refuses(made(**options).install, **arguments)


def test_a_refused_password_is_not_printed(made, index, monkeypatch):
    index.credentials = "user:right"
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("://", "://user:wrong-password@"))
    message = refuses(made(metadata=EXTRAS).install)
    assert "no answer from" in message
    assert "wrong-password" not in message


def test_an_environment_outlives_its_object_but_not_the_process(made):
    code = "import gc, sys, pytest_wheelcheck as w; p = w.Wheel(sys.argv[1]).install().python; gc.collect()"
    command = [sys.executable, "-c", f"{code}; assert p.exists(); print(p.parents[2])", made().path]
    folder = subprocess.check_output(command, text=True).strip()
    assert os.path.isabs(folder)  # noqa: PTH117
    assert not os.path.exists(folder)  # noqa: PTH110
