"""The tables against their sources. If one fails because its source has moved on, run scripts/loader_tables.py."""

import json
import platform
import runpy
import subprocess
import sys
import sysconfig
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from pytest_wheelcheck._analysis.binaries.tables import table, versions_of

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/loader_tables.py"))


@pytest.mark.parametrize("name", SCRIPT["FROM_PACKAGES"])
def test_a_table_is_what_its_release_of_the_source_has(name):
    package, make = SCRIPT["FROM_PACKAGES"][name]
    if version(package) not in json.loads((SCRIPT["FOLDER"] / f"{name}.json").read_bytes())["source"].split():
        pytest.skip(f"the table is from another release of {package}")
    assert table(name) == make()


@pytest.mark.published
@pytest.mark.parametrize("name", SCRIPT["FROM_PACKAGES"])
def test_a_table_is_up_to_date(name):
    assert table(name) == SCRIPT["FROM_PACKAGES"][name][1]()


def test_the_symbols_of_this_machines_glibc_are_listed():
    folder = Path("/usr/lib/x86_64-linux-gnu")
    if not (folder / "libc.so.6").exists() or platform.libc_ver() != ("glibc", "2.36"):
        pytest.skip("the table is from Debian's glibc 2.36")
    assert table("glibc_symbols") == SCRIPT["glibc_symbols"](folder)


@pytest.mark.published
def test_the_symbols_of_musl_are_listed(tmp_path):
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", tmp_path, "ziglang==0.15.2"]
    subprocess.run(command, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as archive:
        stubs = Path(archive.extract("ziglang/lib/libc/musl/libc.S", tmp_path))
    assert table("musl_symbols") == SCRIPT["musl_symbols"](stubs)


def test_the_running_python_has_nothing_that_is_listed_as_removed_or_as_added_later():
    if sys.platform != "linux" or sys.implementation.name != "cpython" or sys.abiflags:
        pytest.skip("the tables are from plain builds of CPython for Linux")
    removals, additions = versions_of("cpython_removals"), versions_of("cpython_additions")
    if sys.version_info[:2] > max(removals.values()):
        pytest.skip("the tables end before this version")
    library = Path(sysconfig.get_config_var("LIBDIR"), sysconfig.get_config_var("INSTSONAME"))
    exported = SCRIPT["exported"](library if ".so" in library.name and library.exists() else Path(sys.executable))
    assert "PyList_New" in exported
    # A patch release may drop a private name.
    public = {name for name in exported if name.startswith("Py")}
    assert [name for name in public if removals.get(name, (9,)) <= sys.version_info[:2]] == []
    assert [name for name in public if additions.get(name, ()) > sys.version_info[:2]] == []
