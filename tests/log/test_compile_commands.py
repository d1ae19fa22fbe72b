"""What the compiler was told, and what a build says in its own words."""

import shutil
import subprocess

import pytest

from pytest_wheelcheck import BuildLog, Wheel, WheelcheckError
from support.wheels import make_wheel

CL = r'"C:\Program Files\Microsoft Visual Studio\2022\VC\bin\HostX86\x64\cl.exe"'


def text_of(*lines, wheel="demo-1.0-cp312-cp312-linux_x86_64.whl"):
    return "\n".join(["* Building wheel...", "running bdist_wheel", *lines, f"Successfully built {wheel}\n"])


def log_of(*lines):
    return BuildLog.from_text(text_of(*lines))


def assert_effect(log, flag, is_in_effect):
    holds, fails = log.assert_compiled_with, log.assert_not_compiled_with
    if not is_in_effect:
        holds, fails = fails, holds
    holds(flag)
    with pytest.raises(AssertionError, match=r"unit\.\w+ \(log line \d+\)"):
        fails(flag)


@pytest.mark.parametrize(
    ("given", "flag", "is_in_effect"),
    [
        ("-O3 -O0", "-O3", False),
        ("-O0 -O3", "-O3", True),
        ("-fPIC -fno-pic", "-fPIC", False),
        ("-Wall -Wno-unused -Wunused", "-Wno-unused", False),
        ("-Werror=format -Werror=vla", "-Werror=format", True),
        ("-Werror=vla -Wno-error=vla", "-Werror=vla", False),
        ("-Werror=vla", "-Werror", False),
        ("-std=c11 -std=c17", "-std=c11", False),
        ("-march=native -march=x86-64", "-march=native", False),
        ("-mavx2 -mno-avx2", "-mavx2", False),
        ("-DNDEBUG -UNDEBUG", "-DNDEBUG", False),
        ("-D Py_LIMITED_API=0x030A0000", "-DPy_LIMITED_API", True),
        ("-DFAST=0", "-DFAST", False),
        (r"-DNAME=\"a\"", '-DNAME="a"', True),
        ("'-DHELP=use -O3 here'", "-O3", False),
        ("-Wp,-D_FORTIFY_SOURCE=2", "-D_FORTIFY_SOURCE=2", True),
        ("-g3", "-g", True),
        ("-flto=auto", "-flto", True),
        ("-flto=auto -fno-lto", "-flto", False),
        ("-fsanitize=address", "-fsanitize", True),
        ("-DFAST", "-DFAST=1", True),
        ("--std=c++17", "-std=c++17", True),
        ("-Xpreprocessor -fopenmp", "-fopenmp", True),
        ("-Xcompiler /MD -Xcompiler /MT", "/MT", True),
        ("-Xcompiler /MD -Xcompiler /MT", "/MD", False),
        ("-O2 -Wl,-O1", "-O2", True),
        ("-g -g0", "-g", False),
        ("-Ofast", "-ffast-math", True),
        ("-Ofast -O2", "-ffast-math", False),
        ("-Ofast -fno-fast-math", "-ffast-math", False),
        ("-fsanitize=address,undefined", "-fsanitize=address", True),
        ("-arch x86_64 -arch arm64", "-arch x86_64", True),
        ("-arch x86_64", "-arch arm64", False),
        ("-O2 -Xlinker -O1", "-O2", True),
        ("-O2", "/O2", False),
    ],
)
def test_the_last_word_on_a_setting_counts(given, flag, is_in_effect):
    assert_effect(log_of(f"gcc {given} -c src/unit.c -o unit.o"), flag, is_in_effect)


@pytest.mark.parametrize(
    "command",
    [
        "x86_64-linux-gnu-gcc-12 -O2 -c unit.c",
        "[3/9] ccache /usr/bin/c++ -O2 -MD -MT unit.o -MF unit.o.d -o unit.o -c /src/unit.cpp",
        "cd /tmp/build && /usr/bin/clang++ -O2 -o unit.o -c /src/unit.cc && echo -O0",
        "libtool: compile:  cc -O2 -c unit.c",
        "cc unit.c -O2 -shared -o unit.so",
        "cd /src/compiler && sccache g++-mp-13 -O2 -c unit.cpp",
        "gcc @CMakeFiles/demo.dir/includes_C.rsp -O2 -c unit.c",
        '[1/2] "cl" "-Isrc" "/O2" "/c" ../unit.c',
        "clang-cl /clang:-O2 /c unit.c",
        "CCACHE_DIR=/cache gcc -O2 -c unit.c",
        "gcc -c unit.c \\\n  -O2",
        "/usr/local/cuda/bin/nvcc -c unit.cu --compiler-options ''\"'\"'-O2'\"'\"'' -Xptxas -O0",
        "nvcc -Xcompiler=-fPIC,-O2 -x cu -c unit.cu",
        rf"{CL} /c /nologo /O2 -IC:\Python312\include /Tcsrc/unit.c /Fobuild\unit.obj",
        r"C:\Program Files (x86)\VC\bin\CL.exe /c /Od /O2 /D NDEBUG other.cpp C:\src\unit.cpp",
    ],
)
def test_the_forms_of_a_command(command):
    assert_effect(log_of(command), "-O2", True)


@pytest.mark.parametrize(
    ("given", "flag", "is_in_effect"),
    [
        ("/O2 /Od", "/O2", False),
        ("-O2", "/O2", True),
        ("/MD /MT", "/MD", False),
        ("/GL /GL-", "/GL", False),
        ("/std:c++14 /std:c++17", "/std:c++14", False),
        ("/D NDEBUG", "-DNDEBUG", True),
        ("-std=c++17", "-std=c++17", False),
    ],
)
def test_microsofts_flags(given, flag, is_in_effect):
    assert_effect(log_of(f"{CL} /c {given} /Tpsrc/unit.cpp"), flag, is_in_effect)


@pytest.mark.parametrize(
    "line",
    [
        "gcc -O0 -shared unit.o -o unit.so",
        "gcc -O0 -E unit.c",
        "gcc -O0 -c conftest.c",
        "gcc -O0 -c /tmp/tmpa1b2c3d4/try.c -o try.o",
        "gcc -O0 -c flagcheck.cpp",
        "cc -O0 -c /b/CMakeFiles/CMakeScratch/TryCompile-x/src.c",
        "checking whether gcc -O0 -c a.c works... yes",
    ],
)
def test_lines_that_compile_nothing_of_the_project(line):
    assert_effect(log_of(line, "gcc -O2 -c unit.c"), "-O2", True)


def test_a_failure_names_each_file_and_the_flag_that_won():
    log = log_of("gcc -O3 -c a.c", "gcc -O3 -O0 -c b.c", "gcc -c c.c")
    with pytest.raises(AssertionError) as raised:
        log.assert_compiled_with("-O3")
    assert str(raised.value).splitlines() == [
        "build log: -O3 is not in effect in 2 of 3 compile commands",
        "  b.c (log line 4) has -O0",
        "  c.c (log line 5)",
    ]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([], "no compile command.*VERBOSE=1"),
        (["gcc -O2 -c a.c -o a.o", "[1/2] Compiling C object m.p/b.c.o"], r"hides the commands for b\.c\.o"),
        (["gcc @flags.rsp -c a.c"], "flags.rsp"),
        (["nvcc --options-file flags.rsp -c a.cu"], "flags.rsp"),
        (["gcc -O2 -c a.c -o a.o", "  CC       lib/b.lo"], r"hides the commands for b\.lo"),
    ],
)
def test_hidden_flags_prove_nothing(lines, words):
    log = log_of(*lines)
    for matcher, flag in ((log.assert_compiled_with, "-O2"), (log.assert_not_compiled_with, "-O0")):
        with pytest.raises(WheelcheckError, match=words):
            matcher(flag)


@pytest.mark.parametrize("flags", [(), ("O2",), ("-O2 -fPIC",), (["-O2"],)])
def test_arguments_that_are_no_flag(flags):
    with pytest.raises(WheelcheckError):
        log_of("gcc -O2 -c a.c").assert_not_compiled_with(*flags)


@pytest.mark.parametrize(("generator", "program"), [("Ninja", "ninja"), ("Unix Makefiles", "make")])
def test_a_real_cmake_build(tmp_path, generator, program):
    if not all(map(shutil.which, ["cmake", "gcc", program])):
        pytest.skip(f"needs cmake, gcc and {program}")
    lists = "cmake_minimum_required(VERSION 3.15)\nproject(demo C)\nadd_library(demo SHARED unit.c)\n"
    (tmp_path / "CMakeLists.txt").write_text(lists + "target_compile_options(demo PRIVATE -O1)\n", encoding="utf-8")
    (tmp_path / "unit.c").write_text("int unit;\n", encoding="utf-8")

    def cmake(*arguments):
        return subprocess.run(["cmake", *arguments], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    cmake("-G", generator, "-B", "build", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_C_COMPILER=gcc")
    with pytest.raises(WheelcheckError, match="hides the commands"):
        log_of(cmake("--build", "build")).assert_compiled_with("-O1")
    log = log_of(cmake("--build", "build", "--clean-first", "--verbose"))
    assert_effect(log, "-O1", True)
    assert_effect(log, "-O3", False)


def findings(folder, rule, tag, *lines):
    path = make_wheel(folder, {"demo/__init__.py": ""}, tag=tag)
    path.with_name(f"{path.name}.log").write_text(text_of(*lines, wheel=path.name), encoding="utf-8")
    return Wheel(path).check(select=[rule])


@pytest.mark.parametrize(
    ("platform", "command", "subjects"),
    [
        ("manylinux_2_28_x86_64", "gcc -march=native -c a.c", [("-march=native",)]),
        ("macosx_11_0_arm64", "clang -mcpu=native -c a.c", [("-mcpu=native",)]),
        ("manylinux_2_28_x86_64", "nvcc -Xcompiler -march=native -c a.cu", [("-march=native",)]),
        ("manylinux_2_28_x86_64", "gcc -march=native -march=x86-64 -mtune=native -c a.c", []),
        ("linux_x86_64", "gcc -march=native -c a.c", []),
        ("macosx_11_0_universal2", "clang -Xarch_x86_64 -march=native -c a.c", [("-march=native",)]),
        ("manylinux_2_28_x86_64", "nvcc -arch=native -c a.cu", [("-arch=native",)]),
        ("win_amd64", "Running `rustc --crate-name a src/lib.rs -C target-cpu=native`", [("target-cpu=native",)]),
        ("win_amd64", '[RUSTFLAGS="-Ctarget-cpu=native"]', [("target-cpu=native",)]),
        ("win_amd64", "Running `rustc src/lib.rs -C target-cpu=native -C target-cpu=x86-64-v2`", []),
        ("win_amd64", "for more speed, build with -C target-cpu=native", []),
        ("win_amd64", f"{CL} /c -march=native a.c", []),
    ],
)
def test_code_for_the_build_machines_processor(tmp_path, platform, command, subjects):
    found = findings(tmp_path, "log-march-native", f"py3-none-{platform}", command)
    assert [each.subjects for each in found] == subjects


CARGO = "   Compiling demo v1.0.0 (/project)"


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([CARGO], "CARGO_TERM_VERBOSE"),
        (["cargo rustc --lib --release", CARGO], "CARGO_TERM_VERBOSE"),
        (["    Finished `release` profile [optimized] target(s) in 0.02s"], "CARGO_TERM_VERBOSE"),
        (["gcc @flags.rsp -c a.c"], "in the file flags.rsp"),
        (["gcc @all.rsp"], "in the file all.rsp"),
        (["gcc -c @all.rsp -o a.o"], "in the file all.rsp"),
        (["nvcc --options-file flags.rsp -c a.cu"], "in the file flags.rsp"),
    ],
)
def test_hidden_flags_are_no_pass(tmp_path, lines, reason):
    with pytest.raises(WheelcheckError, match=reason):
        findings(tmp_path, "log-march-native", "py3-none-manylinux_2_28_x86_64", *lines)


@pytest.mark.parametrize(
    "lines",
    [
        [CARGO, "     Running `/bin/rustc --crate-name demo src/lib.rs -C opt-level=3`"],
        ['[RUSTFLAGS="-Cstrip=symbols"]', CARGO],
        ["gcc -c a.c", "gcc -shared @objects.rsp -o a.so"],
        [f"{CL} @flags.rsp /c a.c"],
    ],
)
def test_flags_in_sight_are_a_pass(tmp_path, lines):
    assert not findings(tmp_path, "log-march-native", "py3-none-manylinux_2_28_x86_64", *lines)


@pytest.mark.parametrize(
    "line",
    [
        "The C extension could not be compiled, speedups are not enabled.",
        "WARNING: Could not build the C extension.",
        "An optional code optimization (C extension) could not be compiled.",
        "Error compiling module, falling back to pure Python",
        "*** Failed to build the accelerator; continuing ***",
        "Cython is not installed, building without the compiled extensions",
    ],
)
def test_an_extension_that_is_given_up_in_words(tmp_path, line):
    (finding,) = findings(tmp_path, "log-extension-skipped", "py3-none-any", line)
    assert line.strip("* ").removeprefix("WARNING: ") in finding.message


@pytest.mark.parametrize(
    "line",
    [
        "Building with the C extension",
        "Compiling extensions/failed.pyx because it changed.",
        "Pure Python build",
        "Building without AVX2 extensions",
        "The GNU extensions are not enabled",
    ],
)
def test_words_that_give_nothing_up(line):
    assert log_of(line).warnings == []


def test_such_words_are_the_cause_if_the_build_ends_with_them():
    lines = ["* Building wheel...", "running bdist_wheel", "The C extension could not be compiled.", ""]
    log = BuildLog.from_text("\n".join([*lines, "ERROR Backend subprocess exited when trying to invoke build_wheel"]))
    assert log.cause.message == "The C extension could not be compiled."


@pytest.mark.parametrize(
    ("line", "found", "not_found"),
    [
        ("Found LMDB with FP16 support", {"LMDB": None}, []),
        ("Found fmt 10.2.1", {"fmt": "10.2.1"}, []),
        ("Found Snappy.", {"Snappy": None}, []),
        ("Found a library with BLAS API (open).", {"BLAS": None}, []),
        ("NUMA found", {"NUMA": None}, []),
        ("  Library m: /usr/lib/libm.so", {"m": None}, []),
        ("Not Found Jemalloc: JEMALLOC_LIB-NOTFOUND", {}, ["Jemalloc"]),
        ("Found Jemalloc: JEMALLOC_LIB-NOTFOUND", {}, ["Jemalloc"]),
        ("NCCL not found. Compiling without it", {}, ["NCCL"]),
        ("NCCL found: FALSE", {}, ["NCCL"]),
        ("  Library blis: not found", {}, ["blis"]),
        ("Could not find ccache. Consider installing it.", {}, ["ccache"]),
        ("Looking for sgemm_ - not found", {}, []),
        ("Found CA bundle: /etc/ssl/cert.pem", {}, []),
        ("Found assembler: /usr/bin/cc", {}, []),
        ("Not found", {}, []),
    ],
)
def test_a_projects_own_words_for_what_it_found(line, found, not_found):
    log = log_of(f"-- {line}")
    assert (log.found, log.not_found) == (found, not_found)
