import sysconfig

import pytest
from packaging.tags import sys_tags

from pytest_wheelcheck import Wheel, WheelcheckError
from support.binaries import compile_c, elf, fat, macho, pe
from support.wheels import make_wheel

LINUX = "cp312-cp312-manylinux_2_17_x86_64"
SO = "demo/_core.cpython-312-x86_64-linux-gnu.so"


def wheel(folder, files, tag=LINUX):
    return Wheel(make_wheel(folder, files, tag=tag))


@pytest.mark.parametrize(
    ("tag", "path", "data"),
    [
        (LINUX, SO, elf()),
        (LINUX, "{data}/platlib/" + SO, elf()),
        (LINUX, "demo/_core/__init__.so", elf(symbols=["PyInit__core"])),
        ("cp39-abi3-macosx_11_0_universal2", "demo/_core.abi3.so", fat(macho("x86_64"), macho())),
        ("cp312-cp312-macosx_11_0_arm64", "demo/_core.so", macho(symbols=["PyInit__core"])),
        ("cp312-cp312-win_amd64", "demo/_core.cp312-win_amd64.pyd", pe()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_module_that_the_tags_can_load_passes(tmp_path, tag, path, data):
    wheel(tmp_path, {path: data}, tag).assert_extension("demo._core")


@pytest.mark.parametrize(
    ("tag", "files", "words"),
    [
        (LINUX, {SO.replace("_core", "_cores"): elf()}, "did you mean 'demo._cores'"),
        (LINUX, {SO.removeprefix("demo/"): elf()}, "did you mean '_core'"),
        (LINUX, {"demo/_core.py": "", "demo/_core.c": ""}, "has only demo/_core.py, demo/_core.c"),
        (LINUX, {SO: "text"}, "not native code"),
        (LINUX, {SO: elf()[:100]}, "damaged"),
        (LINUX, {SO: elf("aarch64")}, "on aarch64"),
        (LINUX, {SO.replace("312", "311"): elf()}, "CPython 3.11"),
        ("cp312-cp312-macosx_11_0_universal2", {"demo/_core.abi3.so": macho()}, "macOS on arm64"),
        ("py3-none-any", {SO: elf()}, "any platform"),
    ],
)
def test_a_failure_gives_the_cause_and_a_fix(tmp_path, tag, files, words):
    with pytest.raises(AssertionError, match="fix: ") as error:
        wheel(tmp_path, files, tag).assert_extension("demo._core")
    assert words in str(error.value)


def test_every_missing_module_is_reported_at_once(tmp_path):
    with pytest.raises(AssertionError, match=r"(?s)demo\.a: .*1 more problem.*demo\.b: "):
        wheel(tmp_path, {SO: elf()}).assert_extension("demo.a", "demo._core", "demo.b")


def test_a_compiled_library_is_a_module_only_with_an_init_function(tmp_path):
    data = compile_c(tmp_path, "void *PyInit__core(void) { return 0; }", "-shared").read_bytes()
    names = ["demo/_core.so", "demo/libplain.so", "demo/tagged" + sysconfig.get_config_var("EXT_SUFFIX")]
    built = wheel(tmp_path, dict.fromkeys(names, data), str(next(iter(sys_tags()))))
    built.assert_extension("demo._core")
    with pytest.raises(AssertionError, match="without an init function"):
        built.assert_extension("demo.tagged")
    with pytest.raises(AssertionError, match="a plain library"):
        built.assert_extension("demo.libplain")


@pytest.mark.parametrize("names", [(), (SO,), ("demo.*",)])
def test_a_call_that_names_no_module_is_refused(tmp_path, names):
    with pytest.raises(WheelcheckError, match="module name"):
        wheel(tmp_path, {SO: elf()}).assert_extension(*names)
