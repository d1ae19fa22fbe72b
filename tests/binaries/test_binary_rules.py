import pytest

from pytest_wheelcheck import Wheel, WheelcheckError
from support.binaries import compile_c, elf, fat, macho, pe, wasm
from support.wheels import findings, make_wheel

PY = "cp312-cp312"
LINUX = "cp312-cp312-manylinux_2_17_x86_64"
ARM_LINUX = "cp312-cp312-manylinux_2_17_aarch64"
MUSL = "cp312-cp312-musllinux_1_2_x86_64"
MAC = "cp312-cp312-macosx_11_0_arm64"
UNIVERSAL = "cp312-cp312-macosx_10_13_universal2"
WINDOWS = "cp312-cp312-win_amd64"
IOS = "cp313-cp313-ios_13_0_arm64_iphoneos"
ANDROID = "cp313-cp313-android_24_arm64_v8a"
PYODIDE = "cp313-cp313-pyodide_2025_0_wasm32"
PURE = "py3-none-any"

SO = "_c.cpython-312-x86_64-linux-gnu.so"
ARM_SO = "_c.cpython-312-aarch64-linux-gnu.so"
DARWIN = "_c.cpython-312-darwin.so"
PYD = "_c.cp312-win_amd64.pyd"
ON_MUSL = elf(needed=["libc.musl-x86_64.so.1"])
INTEL = macho("x86_64", minimum=(10, 13))
BOTH = fat(INTEL, macho())

RULES = [
    "binary-in-pure-wheel",
    "binary-wrong-platform",
    "extension-wrong-abi",
    "platform-floor-too-low",
    "library-not-bundled",
    "platform-wheel-without-binary",
]


def build(folder, tag, files, metadata=""):
    files = {f"demo/{name}": data for name, data in {"__init__.py": "", **files}.items()}
    return make_wheel(folder, files, tag=tag, metadata=metadata)


def check(folder, tag, files, metadata=""):
    return [finding for finding in Wheel(build(folder, tag, files, metadata)).check() if finding.rule in RULES]


def only_finding(folder, rule, tag, files, words, metadata=""):
    (finding,) = check(folder, tag, files, metadata)
    assert finding.rule == rule
    assert words in finding.message
    return finding


def short(value):
    return value if isinstance(value, str) else "+".join(value)


@pytest.mark.parametrize(
    ("tag", "files"),
    [
        (LINUX, {SO: elf(glibc=["2.17"])}),
        (LINUX, {"_c.abi3.so": elf()}),
        (MUSL, {"_c.cpython-312-x86_64-linux-musl.so": ON_MUSL}),
        ("cp310-cp310-musllinux_1_2_x86_64", {"_c.cpython-310-x86_64-linux-gnu.so": ON_MUSL}),
        ("cp312-cp312-manylinux2014_i686", {"_c.cpython-312-i386-linux-gnu.so": elf("i686")}),
        ("cp313-cp313t-manylinux2014_x86_64", {"_c.cpython-313t-x86_64-linux-gnu.so": elf()}),
        ("cp315-abi3.abi3t-manylinux2014_x86_64", {"_c.abi3t.so": elf()}),
        ("cp35-cp35m-manylinux1_x86_64", {"_c.cpython-35m-x86_64-linux-gnu.so": elf()}),
        ("cp27-cp27mu-manylinux1_x86_64", {"_c.so": elf(symbols=["init_c"])}),
        ("pp311-pypy311_pp73-manylinux2014_x86_64", {"_c.pypy311-pp73-x86_64-linux-gnu.so": elf()}),
        ("graalpy312-graalpy250_312_native-linux_x86_64", {"_c.graalpy250-312-native-x86_64-linux.so": elf()}),
        ("cp312-cp312d-linux_x86_64", {SO.replace("312", "312d"): elf()}),
        ("cp34-cp34m-manylinux1_x86_64", {"_c.cpython-34m.so": elf()}),
        ("cp34-cp34m-win_amd64", {"_c.pyd": pe(needed=["MSVCR100.dll", "VSSAPI.DLL"])}),
        (LINUX, {SO: elf(needed=["libstdc++.so.6"], versions=["GLIBCXX_3.4.19", "CXXABI_TM_1"])}),
        (f"{PY}-manylinux_2_30_x86_64", {SO: elf(needed=["libstdc++.so.6"], versions=["GLIBCXX_3.4.26"])}),
        (f"{PY}-manylinux_2_99_x86_64", {SO: elf(needed=["libstdc++.so.6"], versions=["GLIBCXX_3.4.99"])}),
        (LINUX, {SO: elf(needed=["libstdc++.so.6"], versions=["GLIBCXX_3.4.30"]), "libstdc++.so.6": elf()}),
        (MAC, {DARWIN: BOTH}),
        (UNIVERSAL, {DARWIN: BOTH}),
        (WINDOWS, {PYD: pe(needed=["python312.dll", "VCRUNTIME140.dll", "api-ms-win-crt-heap-l1-1-0.dll"])}),
        ("cp39-abi3-win32", {"_c.pyd": pe("x86", ["python3.dll"])}),
        (IOS, {"_c.cpython-313-iphoneos.so": macho(system="iphoneos", needed=["@rpath/Python.framework/Python"])}),
        (ANDROID, {"_c.cpython-313-aarch64-linux-android.so": elf("aarch64", ["libpython3.13.so", "libdl.so"])}),
        (PYODIDE, {"_c.cpython-313-wasm32-emscripten.so": wasm()}),
        ("py3-none-manylinux2014_x86_64.musllinux_1_2_x86_64", {"tool": elf(needed=[], kind=2)}),
    ],
    ids=short,
)
def test_a_sound_wheel_of_each_platform_is_quiet(tmp_path, tag, files):
    assert check(tmp_path, tag, files) == []


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({SO: elf()}, "error"),
        ({SO: elf(), "helper.dll": pe()}, "error"),
        ({"libx.so": elf()}, "warning"),
        ({"libx.so": elf(), "cli-64.exe": pe(dll=False)}, "warning"),
        ({"libx.dylib": BOTH}, "warning"),
        ({"bin/tool": elf(needed=[], kind=2), "bin/tool.exe": pe(dll=False)}, "warning"),
    ],
    ids=short,
)
def test_native_code_under_a_pure_tag_is_found(tmp_path, files, severity):
    finding = only_finding(tmp_path, "binary-in-pure-wheel", PURE, files, next(iter(files)))
    assert finding.severity == severity


@pytest.mark.parametrize(
    "files",
    [
        {"libx.so": elf(), "x.dll": pe()},
        {"linux/tool": elf(needed=[], kind=2), "windows/tool.exe": pe(dll=False)},
        {"x86/x.dll": pe("x86"), "x64/x.dll": pe()},
        {SO: elf(), PYD: pe()},
        {"t64.exe": pe(dll=False)},
        {"static/app.wasm": wasm()},
        {"kernel.cubin": elf("cuda")},
        {"Managed.dll": pe("x86", managed=True)},
        {"tests/data/libx.so": elf()},
    ],
    ids=short,
)
def test_bundles_launchers_and_portable_code_may_be_pure(tmp_path, files):
    assert check(tmp_path, PURE, files) == []


def test_a_damaged_binary_in_a_pure_wheel_is_one_finding(tmp_path):
    only_finding(tmp_path, "binary-in-pure-wheel", PURE, {SO: elf()[:200]}, "any platform")
    only_finding(tmp_path, "binary-wrong-platform", PURE, {"libx.so": elf()[:200], "x.dll": pe()}, "damaged")


@pytest.mark.parametrize(
    ("tag", "files", "words"),
    [
        (ARM_LINUX, {ARM_SO: elf()}, "Linux (glibc) on x86_64"),
        (ARM_LINUX, {ARM_SO: elf("aarch64"), "bin/tool": elf(needed=[], kind=2)}, "bin/tool"),
        (ARM_LINUX, {"x86_64/libx.so": elf()}, "libx.so"),
        (LINUX, {"tool": macho()}, "macOS on arm64"),
        (LINUX, {SO: ON_MUSL}, "musl"),
        (MUSL, {"_c.abi3.so": elf()}, "glibc"),
        (MAC, {DARWIN: macho(), "libsorting64.dylib": INTEL}, "libsorting64"),
        (MAC, {DARWIN: macho(), "lib_c.dylib": INTEL}, "lib_c.dylib"),
        (UNIVERSAL, {DARWIN: INTEL}, "no arm64 code"),
        (WINDOWS, {PYD: pe(), "x.dll": pe("x86")}, "Windows on x86"),
        (WINDOWS, {PYD: pe(needed=["x_x86.dll"]), "x_x86.dll": pe("x86")}, "x_x86.dll"),
        ("py3-none-win_arm64", {"tool.exe": pe(dll=False)}, "amd64"),
        (IOS, {"_c.cpython-313-iphoneos.so": macho(system="iphonesimulator")}, "simulator"),
        (ANDROID, {"_c.abi3.so": elf("aarch64")}, "glibc"),
        (PYODIDE, {"_c.abi3.so": elf()}, "Linux"),
        (LINUX, {SO: elf()[:200]}, "damaged"),
        (LINUX, {SO: ""}, "not native code"),
        (WINDOWS, {"_c.pyd": ""}, "not native code"),
    ],
    ids=short,
)
def test_a_binary_that_cannot_run_on_the_platform_is_found(tmp_path, tag, files, words):
    assert only_finding(tmp_path, "binary-wrong-platform", tag, files, words).severity == "error"


@pytest.mark.parametrize(
    ("tag", "files"),
    [
        (LINUX, {SO: elf(), "attach.dll": pe(), "attach_x86.so": elf("i686"), "kernel.bin": elf("cuda")}),
        (LINUX, {SO: elf(), "firmware.elf": elf("armv7l", [], kind=2), "start.o": elf("aarch64", kind=1)}),
        (LINUX, {SO: elf(), ARM_SO: elf("aarch64")}),
        (WINDOWS, {PYD: pe(), "helper.exe": pe("x86", dll=False), "libsoundarm64.dll": pe("arm64")}),
        (UNIVERSAL, {"x86_64/libx.dylib": INTEL, "arm64/libx.dylib": macho()}),
        (UNIVERSAL, {DARWIN: fat(macho("x86_64", ["libq.dylib"], minimum=(10, 9)), macho()), "libq.dylib": INTEL}),
    ],
    ids=short,
)
def test_code_that_is_foreign_on_purpose_is_quiet(tmp_path, tag, files):
    assert check(tmp_path, tag, files) == []


def test_an_unknown_system_cannot_be_judged(tmp_path):
    with pytest.raises(WheelcheckError, match="no system"):
        findings(build(tmp_path, "py3-none-plan9_mips", {"tool": elf()}), "binary-wrong-platform")


@pytest.mark.parametrize(
    ("tag", "files", "words"),
    [
        (WINDOWS, {"_c.cp313-win_amd64.pyd": pe()}, "CPython 3.13"),
        (WINDOWS, {"_c.pyd": pe(needed=["python311.dll"])}, "CPython 3.11"),
        (WINDOWS, {PYD: pe(needed=["python311.dll"])}, "linked to CPython 3.11"),
        (WINDOWS, {"_c.abi3.pyd": pe()}, "does not try"),
        ("cp312-abi3-win_amd64", {"_c.pyd": pe(needed=["python312.dll"])}, "3.12 alone"),
        ("cp312-abi3-manylinux2014_x86_64", {SO: elf()}, "3.12 alone"),
        ("py3-none-manylinux2014_x86_64", {SO: elf()}, "3.12 alone"),
        ("cp313-cp313t-linux_x86_64", {"_c.abi3.so": elf()}, "stable ABI"),
        ("cp313-cp313-linux_x86_64", {"_c.cpython-313t-x86_64-linux-gnu.so": elf()}, "free-threaded"),
        ("pp311-pypy311_pp73-linux_x86_64", {SO: elf()}, "CPython 3.12"),
        ("pp311-pypy311_pp73-linux_x86_64", {"_c.abi3.so": elf()}, "stable ABI"),
        ("pp311-pypy311_pp73-linux_x86_64", {"_c.pypy310-pp73-x86_64-linux-gnu.so": elf()}, "pypy310"),
        (ARM_LINUX, {SO: elf("aarch64")}, "named for x86_64-linux-gnu"),
        (MUSL, {SO: ON_MUSL}, "named for x86_64-linux-gnu"),
        (LINUX, {SO.replace("-linux", "-pc-linux"): elf()}, "named for x86_64-pc-linux-gnu"),
        (ARM_LINUX, {SO.replace("x86_64", "arm64"): elf("aarch64")}, "named for arm64-linux-gnu"),
        (MAC, {"_c.cpython-312-arm64-darwin.so": macho()}, "named for arm64-darwin"),
        (LINUX, {SO.replace("312", "312d"): elf()}, "a debug build"),
        (LINUX, {"_c.cpython-312.so": elf()}, "without the platform"),
        (WINDOWS, {"_c.cp312.pyd": pe()}, "without the platform"),
        ("cp311-abi3-linux_x86_64", {"_c.abi3t.so": elf()}, "3.15 and later"),
        ("pp311-pypy311_pp73-linux_x86_64", {"_c.so": elf()}, "bare suffix"),
    ],
    ids=short,
)
def test_an_extension_for_another_python_is_found(tmp_path, tag, files, words):
    finding = only_finding(tmp_path, "extension-wrong-abi", tag, files, words)
    assert finding.paths == tuple(f"demo/{name}" for name in files)


@pytest.mark.parametrize(
    ("tag", "files", "metadata"),
    [
        (LINUX, {SO: elf(), SO.replace("312", "311"): elf()}, ""),
        (WINDOWS, {f"py{each}/_c.pyd": pe(needed=[f"python{each}.dll"]) for each in (311, 312)}, ""),
        ("py3-none-linux_x86_64", {SO: elf(), SO.replace("312", "311"): elf()}, ""),
        ("py3-none-linux_x86_64", {SO: elf()}, "Requires-Python: ==3.12.*\n"),
        ("cp312-none-linux_x86_64", {SO: elf()}, ""),
    ],
    ids=short,
)
def test_one_build_that_loads_is_enough(tmp_path, tag, files, metadata):
    assert check(tmp_path, tag, files, metadata) == []


@pytest.mark.parametrize(
    ("tag", "files", "words"),
    [
        (LINUX, {SO: elf(glibc=["2.2.5", "2.28"])}, "glibc 2.28"),
        (f"{LINUX}.manylinux1_x86_64", {SO: elf(glibc=["2.14"])}, "manylinux1_x86_64"),
        (LINUX, {SO: elf(needed=["libstdc++.so.6"], versions=["GLIBCXX_3.4.30", "GLIBCXX_3.4.9"])}, "XX_3.4.30: "),
        (LINUX, {SO: elf(needed=["libstdc++.so.6"], versions=["CXXABI_1.3.99"])}, "CXXABI_1.3.99"),
        (LINUX, {SO: elf(needed=["libgcc_s.so.1"], versions=["GCC_7.0.0"])}, "GCC_7.0.0"),
        (LINUX, {SO: elf(glibc=["2.28", "ABI_GNU2_TLS"])}, "glibc 2.28, GLIBC_ABI_GNU2_TLS"),
        (f"{PY}-manylinux_2_99_x86_64", {SO: elf(glibc=["PRIVATE"])}, "GLIBC_PRIVATE"),
        (MAC, {DARWIN: macho(minimum=(14, 0))}, "macOS 14.0"),
        (UNIVERSAL, {DARWIN: fat(macho("x86_64", minimum=(12, 0)), macho(minimum=(12, 0)))}, "macOS 12.0"),
        (IOS, {"_c.cpython-313-iphoneos.so": macho(system="iphoneos", minimum=(17, 0))}, "iOS 17.0"),
    ],
    ids=short,
)
def test_a_floor_that_is_too_low_is_found(tmp_path, tag, files, words):
    only_finding(tmp_path, "platform-floor-too-low", tag, files, words)


def test_a_macos_tag_cannot_promise_a_minor_version(tmp_path):
    assert check(tmp_path, MAC, {DARWIN: macho(minimum=(11, 3))}) == []


@pytest.mark.parametrize(
    ("tag", "files", "library"),
    [
        (LINUX, {SO: elf(needed=["libgomp.so.1"], runpath="$ORIGIN/../lib")}, "libgomp.so.1"),
        (LINUX, {SO: elf(needed=["liba.so"]), "liba.so": elf(needed=["libb.so"])}, "libb.so"),
        (LINUX, {SO: elf(), "libctypes.so": elf(needed=["libb.so"])}, "libb.so"),
        (MUSL, {"_c.abi3.so": elf(needed=["libstdc++.so.6", "libc.so"])}, "libstdc++.so.6"),
        (MAC, {DARWIN: macho(needed=["/opt/homebrew/lib/libx.dylib"]), "libx.dylib": macho()}, "/opt/homebrew"),
        (MAC, {DARWIN: macho(needed=["@rpath/libomp.dylib"])}, "libomp.dylib"),
        (WINDOWS, {PYD: pe(needed=["zlib1.dll"])}, "zlib1.dll"),
        (WINDOWS, {PYD: pe(needed=["MSVCP140.dll"])}, "MSVCP140.dll"),
        (WINDOWS, {PYD: pe(needed=["MSVCR100.dll"])}, "MSVCR100.dll"),
        (LINUX, {SO: elf(needed=["libxcb.so.1"])}, "libxcb.so.1"),
        (PYODIDE, {"_c.abi3.so": wasm(["libx.so"])}, "libx.so"),
    ],
    ids=short,
)
def test_a_library_that_nobody_provides_is_found(tmp_path, tag, files, library):
    assert only_finding(tmp_path, "library-not-bundled", tag, files, library, "Requires-Dist: numpy\n").paths


@pytest.mark.parametrize(
    ("tag", "files"),
    [
        (LINUX, {SO: elf(needed=["libx.so.1"]), "libs/libx.so.1.2": elf(soname="libx.so.1")}),
        (LINUX, {SO: elf(needed=["libcuda.so.1", "libz.so.1"])}),
        (LINUX, {SO: elf(needed=["libX11.so.6", "libxcb.so.1"])}),
        (LINUX, {SO: elf(needed=["libc10.so"], runpath="$ORIGIN/../tensors/lib")}),
        (LINUX, {SO: elf(), "plugins/libsolver.so": elf(needed=["libcommercial.so"])}),
        ("cp312-cp312-linux_x86_64", {SO: elf(needed=["libgomp.so.1"])}),
        (MAC, {DARWIN: macho(weak=["/opt/homebrew/lib/libx.dylib"])}),
        (WINDOWS, {PYD: pe(needed=["ZLIB1.dll"]), "zlib1.dll": pe()}),
    ],
    ids=short,
)
def test_libraries_of_the_wheel_its_dependencies_and_drivers_are_quiet(tmp_path, tag, files):
    assert check(tmp_path, tag, files, "Requires-Dist: tensors\n") == []


@pytest.mark.parametrize(("requirement", "severity"), [("tensors", "note"), ("tensors; extra == 'test'", "warning")])
def test_a_requirement_whose_name_resembles_a_library_only_lowers_the_finding(tmp_path, requirement, severity):
    files = {SO: elf(needed=["libtensors_cpu.so"])}
    finding = only_finding(tmp_path, "library-not-bundled", LINUX, files, "tensors", f"Requires-Dist: {requirement}\n")
    assert finding.severity == severity


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("try:\n    from . import _c\nexcept ImportError:\n    _c = None\n", "note"),
        ("try:\n    from . import _c\nexcept ImportError:\n    raise RuntimeError('not built')\n", "warning"),
        ("try:\n    from . import _c\nexcept ImportError:\n    pass\ndef run():\n    import demo._c\n", "warning"),
        ("", "warning"),
    ],
)
def test_a_lacking_library_is_a_note_if_the_package_does_without_the_module(tmp_path, code, severity):
    files = {"__init__.py": code, SO: elf(needed=["liba.so"], runpath="$ORIGIN"), "liba.so": elf(needed=["libtbb.so"])}
    assert only_finding(tmp_path, "library-not-bundled", LINUX, files, "libtbb.so").severity == severity


def test_a_lost_library_that_a_repair_tool_renamed_is_a_warning_in_optional_code_too(tmp_path):
    library = "libtbb-2-5ed6246f.0.so.0.1"
    files = {"__init__.py": "try:\n    from . import _c\nexcept ImportError:\n    pass\n", SO: elf(needed=[library])}
    assert only_finding(tmp_path, "library-not-bundled", LINUX, files, library).severity == "warning"


@pytest.mark.parametrize(("name", "count"), [("maker_cufft", 1), ("demo", 0)])
def test_a_toolkits_library_is_asked_of_the_wheel_that_is_named_for_it(tmp_path, name, count):
    files = {"kit/include/cufft.h": "", "kit/lib/libcufftw.so.11": elf(needed=["libcufft.so.11"])}
    path = make_wheel(tmp_path, files, name=name, tag="py3-none-manylinux_2_17_x86_64")
    assert len(Wheel(path).check(select=["library-not-bundled"])) == count


def test_a_compiled_module_needs_the_library_that_it_was_linked_to(tmp_path):
    compile_c(tmp_path, "int helper(void) { return 1; }", "-shared", name="libhelper.so")
    module = compile_c(tmp_path, "int helper(void); int f(void) { return helper(); }", "-shared", "-L.", "-lhelper")
    (binary,) = Wheel(build(tmp_path, PURE, {"_c.abi3.so": module.read_bytes()})).binaries
    path = build(tmp_path, f"cp310-abi3-manylinux_2_99_{binary.architectures[0]}", {"_c.abi3.so": module.read_bytes()})
    assert any("libhelper.so" in finding.message for finding in findings(path, "library-not-bundled"))


def test_a_stable_abi_suffix_with_a_platform_needs_python_3_15(tmp_path):
    files = {"_core.abi3-x86_64-linux-gnu.so": elf()}
    only_finding(tmp_path, "extension-wrong-abi", "cp310-abi3-manylinux_2_28_x86_64", files, "3.15 and later")
    assert check(tmp_path, "cp315-abi3-manylinux_2_28_x86_64", files) == []


def test_an_abi_tag_without_native_code_is_found(tmp_path):
    files = {"_speedups.c": "", "cli.exe": pe(dll=False)}
    only_finding(tmp_path, "platform-wheel-without-binary", LINUX, files, "demo/_speedups.c")


@pytest.mark.parametrize(("tag", "files"), [(LINUX, {"tool": elf(kind=2)}), ("py3-none-win32", {})], ids=short)
def test_executables_and_plain_platform_tags_need_no_extension(tmp_path, tag, files):
    assert check(tmp_path, tag, files) == []


def test_debug_symbols_are_reported_only_on_request(tmp_path):
    path = build(tmp_path, MAC, {DARWIN: macho(debug=True), "libx.dylib": macho()})
    assert [finding.paths for finding in findings(path, "debug-symbols")] == [(f"demo/{DARWIN}",)]
    assert "debug-symbols" not in {finding.rule for finding in Wheel(path).check()}
