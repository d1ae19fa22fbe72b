"""Binaries from the compiler at hand. The rules must object exactly when this machine's loader does."""

import platform
import subprocess
import sys

import pytest

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._checks.rules import RULES
from support.binaries import compile_c, elf, pe
from support.wheels import make_wheel

CORE, LIBRARY = "demo/_core.so", "demo.libs/libpart.so"
TO_LIBRARY = "$ORIGIN/../demo.libs"
needs_glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="asks glibc's loader")


def link_library(folder, *flags, version=None):
    (folder / "demo.libs").mkdir(exist_ok=True)
    if version:
        (folder / "versions").write_text(f"{version} {{ global: part; }};", encoding="utf-8")
        flags += ("-Wl,--version-script=versions",)
    compile_c(folder, "void *part(void) { return 0; }", "-shared", "-Wl,-soname,libpart.so", *flags, name=LIBRARY)


def link_core(folder, *flags, path=TO_LIBRARY, more=""):
    (folder / "demo").mkdir(exist_ok=True)
    source = "void *part(void); void *PyInit__core(void) { return part(); }" + more
    compile_c(folder, source, "-shared", "-Ldemo.libs", "-lpart", f"-Wl,-rpath,{path}", *flags, name=CORE)


def judge(wheel):
    found = wheel.check(ignore=["bundled-license-missing"])
    return [each for each in found if RULES[each.rule].family in ("binaries", "loading")]


def assert_agreement(folder, rule=None, words=""):
    """Without a rule, the module must load."""
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
    loading = subprocess.run([sys.executable, "-I", "-c", script, folder / CORE], capture_output=True, check=False)
    assert (loading.returncode == 0) == (rule is None), loading.stderr
    files = {path: (folder / path).read_bytes() for path in (CORE, LIBRARY)}
    files["demo/__init__.py"] = "from . import _core\n"
    wheel = Wheel(make_wheel(folder, files, tag=f"cp312-cp312-manylinux_2_39_{platform.machine()}"))
    found = judge(wheel)
    assert [(each.rule, each.severity) for each in found] == ([(rule, "error")] if rule else [])
    if rule:
        assert words in found[0].message
        with pytest.raises(AssertionError):
            wheel.assert_extension("demo._core")
    else:
        wheel.assert_extension("demo._core")


@needs_glibc
@pytest.mark.parametrize(
    ("path", "rule"),
    [
        ("$ORIGIN.libs", None),
        ("${ORIGIN}.libs", None),
        ("$ORIGIN/../demo/../demo.libs", None),
        ("$ORIGIN_/../demo.libs", "library-unreachable"),
        ("@loader_path/../demo.libs", "library-unreachable"),
        ("$ORIGIN/lib/../../demo.libs", "library-unreachable"),
        ("$ORIGIN/../other/../demo.libs", "library-unreachable"),
    ],
)
def test_search_paths(tmp_path, path, rule):
    link_library(tmp_path)
    link_core(tmp_path, path=path)
    assert_agreement(tmp_path, rule)


@needs_glibc
@pytest.mark.parametrize(("shipped", "rule"), [("PART_2", None), ("PART_1", "binary-unloadable")])
def test_symbol_versions(tmp_path, shipped, rule):
    link_library(tmp_path, version="PART_2")
    link_core(tmp_path)
    link_library(tmp_path, version=shipped)
    assert_agreement(tmp_path, rule, "PART_2")


@needs_glibc
@pytest.mark.parametrize(("text", "words"), [("", "empty"), ("INPUT(libpart.so.1)\n", "not native code")])
def test_a_library_that_is_text(tmp_path, text, words):
    link_library(tmp_path)
    link_core(tmp_path)
    (tmp_path / LIBRARY).write_text(text, encoding="utf-8")
    assert_agreement(tmp_path, "binary-unloadable", words)


@needs_glibc
@pytest.mark.parametrize("path", [CORE, LIBRARY])
def test_a_file_of_debug_data(tmp_path, path):
    link_library(tmp_path)
    link_core(tmp_path)
    subprocess.run(["objcopy", "--only-keep-debug", path, path], cwd=tmp_path, check=True)
    assert_agreement(tmp_path, "binary-unloadable", "debug data")


@needs_glibc
def test_a_library_that_forbids_dlopen(tmp_path):
    link_library(tmp_path, "-Wl,-z,nodlopen")
    link_core(tmp_path)
    assert_agreement(tmp_path, "binary-unloadable", "nodlopen")


@needs_glibc
def test_a_program_in_place_of_the_library(tmp_path):
    link_library(tmp_path)
    link_core(tmp_path)
    compile_c(tmp_path, "void part(void) {} int main(void) { return 0; }", "-pie", "-rdynamic", name=LIBRARY)
    assert_agreement(tmp_path, "binary-unloadable", "a program")


@needs_glibc
@pytest.mark.skipif(platform.machine() != "x86_64", reason="not every linker marks static TLS")
@pytest.mark.parametrize(
    ("model", "size", "rule"),
    [("initial-exec", 1024, None), ("initial-exec", 2100, "binary-unloadable"), ("global-dynamic", 2**20, None)],
)
def test_thread_local_storage(tmp_path, model, size, rule):
    link_library(tmp_path)
    link_core(tmp_path, f"-ftls-model={model}", more=f"__thread char room[{size}]; char *get(void) {{ return room; }}")
    assert_agreement(tmp_path, rule, "thread-local")


def test_text_in_place_of_a_dll(tmp_path):
    files = {"demo/_c.cp312-win_amd64.pyd": pe(needed=["COG.dll"]), "demo/cog.dll": "version https://git-lfs"}
    (finding,) = judge(Wheel(make_wheel(tmp_path, files, tag="cp312-cp312-win_amd64")))
    assert (finding.rule, finding.paths) == ("binary-unloadable", ("demo/cog.dll",))


@pytest.mark.parametrize("name", ["PyDict_GetItemRef", "PyDict_Pop"], ids=["stable", "not stable"])
@pytest.mark.parametrize("python", ["311", "313"])
def test_a_function_of_a_later_python(tmp_path, name, python):
    files = {f"demo/_c.cpython-{python}-x86_64-linux-gnu.so": elf(imports=[name])}
    found = judge(Wheel(make_wheel(tmp_path, files, tag=f"cp{python}-cp{python}-manylinux_2_17_x86_64")))
    expected = [("symbol-undefined", f"{name} was added in Python 3.13")] if python == "311" else []
    assert [(each.rule, each.hint.partition(";")[0]) for each in found] == expected


def test_a_name_that_left_python_and_came_back(tmp_path):
    files = {"demo/_c.cpython-38-x86_64-linux-gnu.so": elf(imports=["PyStructSequence_UnnamedField"])}
    assert judge(Wheel(make_wheel(tmp_path, files, tag="cp38-cp38-manylinux_2_17_x86_64"))) == []
