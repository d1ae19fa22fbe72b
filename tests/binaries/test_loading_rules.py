import subprocess
import sys
import sysconfig
import zipfile

import pytest
from packaging.tags import sys_tags

from pytest_wheelcheck import Wheel, WheelcheckError
from pytest_wheelcheck._checks.rules import RULES
from support.binaries import compile_c, elf, fat, macho, pe
from support.verdicts import fails
from support.wheels import findings, make_wheel

LINUX = "cp312-cp312-manylinux_2_17_x86_64"
MUSL = "cp312-cp312-musllinux_1_2_x86_64"
MAC = "cp312-cp312-macosx_11_0_arm64"
WINDOWS = "cp312-cp312-win_amd64"
ABI3 = "cp39-abi3-manylinux_2_17_x86_64"

SO = "demo/_c.cpython-312-x86_64-linux-gnu.so"
OTHER_SO = SO.replace("_c.", "_core.")
STABLE = "demo/_c.abi3.so"
DARWIN = "demo/_c.cpython-312-darwin.so"
PYD = "demo/_c.cp312-win_amd64.pyd"
INIT = "demo/__init__.py"

COG = elf(soname="libcog.so", symbols=["cog"])
MAC_COG = macho(install_name="@rpath/libcog.dylib", symbols=["cog"])
NEEDS_COG = {SO: elf(needed=["libcog.so"]), "demo/lib/libcog.so": COG}
FINDS_COG = {**NEEDS_COG, OTHER_SO: elf(needed=["libcog.so"], runpath="$ORIGIN/lib")}
CHAIN = {"demo/lib/libgear.so": elf(needed=["libcog.so"], symbols=["gear"]), "demo/lib/libcog.so": COG}
NEEDS_DLL = {PYD: pe(needed=["cog.dll"]), "demo.libs/cog.dll": pe(symbols=["cog"])}


def build(folder, tag, files, metadata=""):
    return Wheel(make_wheel(folder, {INIT: "", **files}, tag=tag, metadata=metadata))


def check(wheel):
    found = wheel.check(ignore=["bundled-license-missing"])
    return [each for each in found if RULES[each.rule].family in ("binaries", "loading")]


def only_finding(wheel, rule, severity, words):
    (finding,) = check(wheel)
    assert (finding.rule, finding.severity) == (rule, severity)
    assert words in f"{finding.message} {finding.hint}"


def short(value):
    return value[:40] if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("tag", "files"),
    [
        (LINUX, {**NEEDS_COG, SO: elf(needed=["libcog.so"], runpath="/build:${ORIGIN}/../demo/lib")}),
        (LINUX, {**NEEDS_COG, SO: elf(needed=["$ORIGIN/lib/libcog.so"])}),
        (LINUX, {**CHAIN, SO: elf(needed=["libgear.so"], rpath="$ORIGIN/lib")}),
        (LINUX, {**CHAIN, SO: elf(needed=["libgear.so", "libcog.so"], runpath="$ORIGIN/lib")}),
        (LINUX, {SO: elf(needed=["libcog.so"], runpath="$ORIGIN/../../.."), "{data}/data/lib/libcog.so": COG}),
        (LINUX, {**NEEDS_COG, INIT: "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libcog.so')\n"}),
        (LINUX, {**NEEDS_COG, INIT: "from ctypes import CDLL\nfor p in (HERE / 'lib').iterdir():\n    CDLL(p)\n"}),
        (LINUX, {**FINDS_COG, INIT: "from . import _core, _c\n"}),
        (LINUX, {SO: elf(needed=["libz.so.1"]), "demo/lib/libz.so.1": elf()}),
        (MAC, {DARWIN: macho(needed=["@loader_path/lib/libcog.dylib"]), "demo/lib/libcog.dylib": MAC_COG}),
        (MAC, {DARWIN: macho(needed=["@rpath/libcog.dylib"], rpath="@loader_path"), "demo/libcog.dylib": MAC_COG}),
        (WINDOWS, {PYD: pe(needed=["COG.dll"]), "demo/cog.dll": pe()}),
        (WINDOWS, {**NEEDS_DLL, INIT: "import os\nos.add_dll_directory(os.path.join(HERE, '..', 'demo.libs'))\n"}),
        (WINDOWS, {**NEEDS_DLL, INIT: "import os\nos.environ['PATH'] += ';' + __path__[0] + '.libs'\n"}),
        (LINUX, {SO: elf(imports=["PyList_New", "_Py_NoneStruct", "pthread_create", "cos", "dlopen"])}),
        (LINUX, {SO: elf(needed=["libstdc++.so.6"], imports=["_ZNSt8ios_base4InitC1Ev", "_Znwm", "_ZTIi"])}),
        (LINUX, {SO: elf(needed=["libz.so.1"], imports=["inflate"])}),
        (LINUX, {SO: elf(needed=["libcuda.so.1"], imports=["cuInit"])}),
        (LINUX, {**CHAIN, SO: elf(needed=["libgear.so"], rpath="$ORIGIN/lib", imports=["cog"])}),
        (MUSL, {STABLE: elf(needed=["libc.so"], imports=["strlcpy", "malloc"])}),
        (MAC, {DARWIN: macho(imports=["PyList_New", "CFRelease", "_ZdlPv"])}),
        (WINDOWS, {PYD: pe(needed=["cog.dll"], imports=[("cog.dll", "cog")]), "demo/cog.dll": pe(symbols=["cog"])}),
        (ABI3, {STABLE: elf(imports=["PyList_New", "_Py_Dealloc", "PyCMethod_New"])}),
        (LINUX, {STABLE: elf(imports=["PyFrame_New"])}),
        (LINUX, {SO: elf(symbols=["PyModExport__c"])}),
        (LINUX, {SO: elf(), "demo/_raw.abi3.so": elf(symbols=["encrypt"])}),
        (LINUX, {SO: elf(needed=["libc_.so"], runpath="$ORIGIN", symbols=["PyInit_x"]), "demo/libc_.so": elf()}),
        (LINUX, {SO: elf(), "demo/caf\xe9.abi3.so": elf(symbols=["PyInitU_caf_dma", "PyInit_cafe"])}),
        (LINUX, {SO: elf(), "demo/tool": elf(kind=2, stack=7)}),
        (MUSL, {STABLE: elf(needed=["libc.so"], stack=7)}),
        ("cp312-cp312-manylinux_2_17_aarch64", {STABLE: elf("aarch64", stack=None)}),
        ("cp312-cp312-macosx_11_0_universal2", {DARWIN: fat(macho("x86_64", signed=False), macho())}),
    ],
    ids=short,
)
def test_what_loads_is_quiet_and_passes_as_an_extension(tmp_path, tag, files):
    wheel = build(tmp_path, tag, files)
    assert check(wheel) == []
    wheel.assert_extension("demo._c")


def test_musl_hands_a_runpath_down(tmp_path):
    files = {
        STABLE: elf(needed=["libgear.so"], runpath="$ORIGIN/lib"),
        "demo/lib/libgear.so": elf(needed=["libcog.so"]),
        "demo/lib/libcog.so": elf(needed=["libc.so"]),
    }
    assert check(build(tmp_path, MUSL, files)) == []


@pytest.mark.parametrize(
    ("tag", "files", "words"),
    [
        (LINUX, NEEDS_COG, "-rpath,'$ORIGIN/lib'"),
        (LINUX, {**NEEDS_COG, SO: elf(needed=["libcog.so"], runpath="lib:/build/demo/lib")}, "demo/lib/libcog.so"),
        (LINUX, {**NEEDS_COG, SO: elf(needed=["libcog.so"], runpath="$ORIGIN", rpath="$ORIGIN/lib")}, "libcog.so"),
        (LINUX, {**NEEDS_COG, SO: elf(needed=["lib/libcog.so"], runpath="$ORIGIN")}, "give libcog.so a soname"),
        (LINUX, {**CHAIN, SO: elf(needed=["libgear.so"], runpath="$ORIGIN/lib")}, "needed by: demo/lib/libgear.so"),
        (LINUX, {SO: elf(needed=["libcog.so"], runpath="$ORIGIN"), "demo/libcog.so.1.2": COG}, "symbolic link"),
        (LINUX, {**NEEDS_COG, INIT: "'''Do not use CDLL on libcog.so.'''\n"}, "libcog.so"),
        (LINUX, {**NEEDS_COG, INIT: "from ctypes import CDLL, util\nCDLL(util.find_library('c'))\n"}, "libcog.so"),
        (LINUX, FINDS_COG, "libcog.so"),
        (MAC, {DARWIN: macho(needed=["@rpath/libcog.dylib"]), "demo/libcog.dylib": MAC_COG}, "@loader_path/libcog"),
        (WINDOWS, NEEDS_DLL, "os.add_dll_directory"),
    ],
    ids=short,
)
def test_a_library_out_of_the_loaders_reach_is_found(tmp_path, tag, files, words):
    wheel = build(tmp_path, tag, files)
    only_finding(wheel, "library-unreachable", "error", words)
    assert "unable to reach" in fails(wheel.assert_extension, "demo._c")


@pytest.mark.parametrize(
    ("tag", "files", "words"),
    [
        (LINUX, {**NEEDS_COG, INIT: "import ctypes\nctypes.CDLL(find())\n"}, "may load it first"),
        (LINUX, {**FINDS_COG, INIT: "from . import _c, _core\n"}, "imported first"),
        (LINUX, {**CHAIN, SO: elf()}, "how this file is used"),
        (WINDOWS, {**NEEDS_DLL, INIT: "import os\nos.add_dll_directory(find())\n"}, "add its folder"),
    ],
    ids=short,
)
def test_a_library_that_may_be_reached_is_a_note(tmp_path, tag, files, words):
    wheel = build(tmp_path, tag, files)
    only_finding(wheel, "library-unreachable", "note", words)
    wheel.assert_extension("demo._c")


def test_a_module_that_was_imported_first_is_known_again_only_by_its_soname(tmp_path):
    name = OTHER_SO.removeprefix("demo/")
    files = {SO: elf(needed=[name]), INIT: "from . import _core, _c\n"}
    assert check(build(tmp_path, LINUX, files | {OTHER_SO: elf(soname=name, symbols=["PyInit__core"])})) == []
    wheel = build(tmp_path, LINUX, files | {OTHER_SO: elf(symbols=["PyInit__core"])})
    only_finding(wheel, "library-unreachable", "error", "-rpath,'$ORIGIN'")


def test_a_library_that_is_opened_by_name_has_to_reach_its_own(tmp_path):
    files = {**CHAIN, INIT: "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libgear.so')\n"}
    only_finding(build(tmp_path, LINUX, files), "library-unreachable", "error", "libcog.so")


@pytest.mark.parametrize(
    ("tag", "files", "words"),
    [
        (LINUX, {SO: elf(imports=["sprocket", "cos"])}, "nothing provides sprocket,"),
        (LINUX, {SO: elf(imports=["_ZTVN10__cxxabiv117__class_type_infoE"])}, "C++ compiler"),
        (LINUX, {SO: elf(needed=["libstdc++.so.6"], imports=["_ZN4demo4turnEv"])}, "_ZN4demo4turnEv"),
        (LINUX, {SO: elf(imports=["inflate"])}, "inflate"),
        (LINUX, {SO: elf(needed=["libcuda.so.1"], imports=["PyUnicode_AsUnicode"])}, "PyUnicode_AsUnicode"),
        (LINUX, {SO: elf(imports=["cog"]), "demo/libcog.so": COG}, "cog"),
        (
            LINUX,
            {SO: elf(needed=["libx.so"], runpath="$ORIGIN"), "demo/libx.so": elf(imports=["cog"])},
            "by: demo/libx.so",
        ),
        (MUSL, {STABLE: elf(needed=["libc.so"], imports=["backtrace"])}, "backtrace"),
        (MAC, {DARWIN: macho(imports=["sprocket"])}, "nothing provides sprocket"),
        (
            MAC,
            {
                DARWIN: macho(needed=["@loader_path/libcog.dylib"], imports=[("@loader_path/libcog.dylib", "gear")]),
                "demo/libcog.dylib": MAC_COG,
            },
            "libcog.dylib does not export gear",
        ),
        (
            WINDOWS,
            {PYD: pe(needed=["cog.dll"], imports=[("cog.dll", "gear")]), "demo/cog.dll": pe(symbols=["cog"])},
            "cog.dll does not export gear",
        ),
    ],
    ids=short,
)
def test_a_symbol_that_nothing_provides_is_found(tmp_path, tag, files, words):
    wheel = build(tmp_path, tag, files)
    only_finding(wheel, "symbol-undefined", "error", words)
    assert "nothing provides" in fails(wheel.assert_extension, "demo._c")


@pytest.mark.parametrize(
    "files",
    [
        {SO: elf(imports=["cog"]), INIT: "import ctypes\nctypes.CDLL(find(), ctypes.RTLD_GLOBAL)\n"},
        {SO: elf(), "demo/libplugin.so": elf(imports=["cog"])},
    ],
)
def test_a_symbol_that_may_be_provided_at_run_time_is_a_note(tmp_path, files):
    only_finding(build(tmp_path, LINUX, files), "symbol-undefined", "note", "cog")


def test_a_library_that_is_lost_or_foreign_is_not_blamed_again_for_its_symbols(tmp_path):
    files = {**NEEDS_COG, SO: elf(needed=["libcog.so"], imports=["cog"])}
    only_finding(build(tmp_path, LINUX, files), "library-unreachable", "error", "libcog.so")
    files = {DARWIN: macho(imports=["cog"]), "demo/libcog.dylib": macho("x86_64", symbols=["cog"])}
    only_finding(build(tmp_path, MAC, files), "binary-wrong-platform", "error", "libcog.dylib")


def test_symbols_that_cannot_be_read_do_not_pass(tmp_path):
    path = make_wheel(tmp_path, {SO: elf(imports=[f"name{index}" for index in range(40_000)])}, tag=LINUX)
    with pytest.raises(WheelcheckError, match="cannot read the symbols"):
        findings(path, "symbol-undefined")


@pytest.mark.parametrize(
    ("tag", "files", "severity", "words"),
    [
        (LINUX, {SO: elf(symbols=["PyInit_old"]), INIT: "from . import _c\n"}, "error", "only PyInit_old"),
        (LINUX, {SO: elf(symbols=["PyInit_old"])}, "warning", "no PyInit__c"),
        (LINUX, {SO: elf(symbols=["PyInit_old"]), INIT: "spec_from_file_location('old', P)\n"}, "note", "PyInit_old"),
        (LINUX, {"demo/_c.so": elf(symbols=["_Z9PyInit__cv"]), INIT: "import demo._c\n"}, "error", "PyMODINIT_FUNC"),
        (MAC, {DARWIN: macho(symbols=["PyInit_old"])}, "warning", "only PyInit_old"),
        (WINDOWS, {PYD: pe(symbols=[]), INIT: "from ._c import turn\n"}, "error", "no PyInit__c"),
    ],
    ids=short,
)
def test_a_module_without_its_init_function_is_found(tmp_path, tag, files, severity, words):
    wheel = build(tmp_path, tag, files)
    only_finding(wheel, "extension-without-init", severity, words)
    assert "init function" in fails(wheel.assert_extension, "demo._c")


@pytest.mark.parametrize(
    ("tag", "files", "severity", "words"),
    [
        (ABI3, {STABLE: elf(imports=["PyFrame_New"])}, "warning", "PyFrame_New, outside it"),
        (ABI3, {STABLE: elf(imports=["PyType_GetName"])}, "warning", "PyType_GetName (added in 3.11)"),
        (ABI3, {STABLE: elf(imports=["PyUnicode_AsUTF8AndSize"])}, "note", "added in 3.10"),
        ("cp39-abi3-macosx_11_0_arm64", {STABLE: macho(imports=["PyType_GetName"])}, "warning", "3.11"),
        (
            "cp39-abi3-win_amd64",
            {"demo/_c.pyd": pe(needed=["python3.dll"], imports=[("python3.dll", "PyUnicode_AsUTF8AndSize")])},
            "warning",
            "3.10",
        ),
    ],
    ids=short,
)
def test_a_symbol_beyond_the_stable_abi_is_found(tmp_path, tag, files, severity, words):
    only_finding(build(tmp_path, tag, files), "abi3-violation", severity, words)


def test_requires_python_may_rule_out_the_versions_that_lack_a_symbol(tmp_path):
    files = {STABLE: elf(imports=["PyType_GetName"])}
    assert "newer stable ABI" in fails(build(tmp_path, ABI3, files).assert_extension, "demo._c")
    assert check(build(tmp_path, ABI3, files, "Requires-Python: >=3.11\n")) == []


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({SO: elf(stack=7)}, "warning"),
        ({SO: elf(stack=None)}, "warning"),
        ({SO: elf(needed=["libx.so"], runpath="$ORIGIN"), "demo/libx.so": elf(stack=7)}, "warning"),
        ({SO: elf(), "demo/libx.so": elf(stack=7)}, "note"),
    ],
    ids=short,
)
def test_an_executable_stack_is_found(tmp_path, files, severity):
    only_finding(build(tmp_path, LINUX, files), "executable-stack", severity, "glibc 2.41")


def test_arm64_code_without_a_signature_is_found(tmp_path):
    wheel = build(tmp_path, MAC, {DARWIN: macho(signed=False)})
    only_finding(wheel, "binary-unsigned", "error", DARWIN)
    assert "unsigned" in fails(wheel.assert_extension, "demo._c")
    wheel = build(tmp_path, MAC, {DARWIN: macho(), "demo/libx.dylib": macho(signed=False)})
    only_finding(wheel, "binary-unsigned", "note", "libx.dylib")


MODULE = """
#include <Python.h>
int gear(void);
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_c"};
PyMODINIT_FUNC PyInit__c(void) { gear(); return PyModuleDef_Init(&module); }
"""


@pytest.mark.parametrize(
    ("flags", "rule"),
    [
        (["-lgear", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib"], None),
        (["-lgear", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib"], "library-unreachable"),
        (["-Wl,--no-as-needed,--enable-new-dtags,-rpath,$ORIGIN/lib", "-lgear", "-lcog"], None),
        (["-lgear"], "library-unreachable"),
        ([], "symbol-undefined"),
        (["-lgear", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib", "-DPyInit__c=PyInit_x"], "extension-without-init"),
    ],
    ids=str,
)
def test_the_verdict_is_that_of_this_machines_loader(tmp_path, flags, rule):
    cog = compile_c(tmp_path, "int cog(void) { return 1; }", "-shared", name="libcog.so")
    source = "int cog(void); int gear(void) { return cog(); }"
    gear = compile_c(tmp_path, source, "-shared", "-L.", "-lcog", name="libgear.so")
    module = compile_c(tmp_path, MODULE, "-shared", "-L.", f"-I{sysconfig.get_path('include')}", *flags)
    files = {f"demo/lib/{each.name}": each.read_bytes() for each in (cog, gear)}
    files |= {f"demo/_c{sysconfig.get_config_var('EXT_SUFFIX')}": module.read_bytes(), INIT: "from . import _c\n"}
    wheel = build(tmp_path, str(next(iter(sys_tags()))), files)
    if "musl" in wheel.filename:
        pytest.skip("musl has other rules")
    with zipfile.ZipFile(wheel.path) as archive:
        archive.extractall(tmp_path / "site")
    imported = subprocess.run([sys.executable, "-c", "import demo"], cwd=tmp_path / "site", capture_output=True)
    assert (imported.returncode == 0) == (rule is None), imported.stderr
    assert [each.rule for each in check(wheel) if each.severity != "note"] == [rule] * bool(rule)
