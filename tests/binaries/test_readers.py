import dataclasses
import io
import platform
import random
import struct
import typing
from functools import partial

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import Binary, Wheel
from pytest_wheelcheck._wheel import binaries as _binaries
from pytest_wheelcheck._wheel.stream import MemberStream
from support.binaries import ELF_MACHINES, PE_MACHINES, compile_c, describe, elf, fat, macho, pe, wasm
from support.examples import examples
from support.other_readers import assert_agrees, assert_symbols_agree
from support.wheels import make_wheel

SOURCE = "#include <math.h>\n#include <stdio.h>\nint main(int n, char **v) { return puts(*v) + (int)pow(n, n); }\n"
SAMPLES = [
    elf(glibc=["2.17", "2.28"], soname="libx.so", runpath="$ORIGIN", imports=["cog"]),
    elf("armv7l", glibc=["2.4"]),
    macho(needed=["@rpath/libx.dylib"], rpath="@loader_path", imports=["cog", ("@rpath/libx.dylib", "gear")]),
    fat(macho("x86_64"), macho("arm64")),
    pe(needed=["KERNEL32.dll", "python312.dll"], imports=[("python312.dll", "PyList_New")]),
    wasm(["libx.so"]),
]


def test_a_wheel_lists_its_binaries_by_magic_not_by_name(tmp_path):
    files = {"demo/tool": elf(), "demo/a.dat": macho(), "demo/b": pe(), "demo/c": wasm(), "demo/script.so": "INPUT(x)"}
    binaries = Wheel(make_wheel(tmp_path, files)).binaries
    assert [binary.format for binary in binaries] == ["elf", "mach-o", "pe", "wasm"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        binaries[0].path = "other"


@pytest.mark.parametrize("architecture", sorted(ELF_MACHINES.keys() - {"cuda"}))
def test_elf_of_every_word_size_and_byte_order_is_read(architecture):
    binary = describe(elf(architecture, ["libm.so.6", "libc.so.6"], glibc=["2.9", "2.28", "2.3.4", "PRIVATE"]))
    assert binary.architectures == (architecture,)
    assert binary.needed == ("libm.so.6", "libc.so.6")
    assert (binary.min_glibc, binary.min_macos) == ((2, 28), None)


def test_android_architectures_are_spelt_as_its_tags_spell_them():
    assert describe(elf("aarch64", ["libdl.so", "libc.so"])).architectures == ("arm64_v8a",)


@pytest.mark.parametrize("flags", [["-shared", "-g"], ["-shared", "-s"], ["-no-pie"], ["-pie", "-g"]])
def test_compiled_code_reads_as_pyelftools_reads_it(tmp_path, flags):
    data = compile_c(tmp_path, SOURCE, *flags, "-lm").read_bytes()
    binary = describe(data)
    assert_agrees(binary, data, tmp_path)
    assert binary.needed
    assert binary.architectures == (platform.machine(),)
    assert binary.has_debug_symbols == (ELFFile(io.BytesIO(data)).get_section_by_name(".debug_info") is not None)


def test_a_fat_file_has_all_its_slices(tmp_path):
    data = fat(macho("x86_64", ["@rpath/a.dylib"], minimum=(10, 13)), macho("arm64", weak=["b.dylib"], debug=True))
    binary = describe(data)
    assert binary.architectures == ("arm64", "x86_64")
    assert binary.needed == ("@rpath/a.dylib", "/usr/lib/libSystem.B.dylib")
    assert (binary.min_macos, binary.has_debug_symbols) == ((10, 13), True)
    assert_agrees(binary, data, tmp_path)


def test_an_ios_binary_has_no_macos_floor():
    assert describe(macho(system="iphoneos", minimum=(13, 0))).min_macos is None


@pytest.mark.parametrize("architecture", PE_MACHINES)
def test_pe_imports_are_read(tmp_path, architecture):
    data = pe(architecture, ["python312.dll", "KERNEL32.dll"])
    binary = describe(data)
    assert (binary.architectures, binary.needed) == ((architecture,), ("python312.dll", "KERNEL32.dll"))
    assert_agrees(binary, data, tmp_path)


def test_a_dotnet_assembly_has_no_architecture():
    assert describe(pe("x86", managed=True)).architectures == ()


def test_wasm_side_modules_name_their_libraries():
    binary = describe(wasm(["liba.so", "libb.so"], debug=True))
    assert (binary.architectures, binary.needed, binary.has_debug_symbols) == (
        ("wasm32",),
        ("liba.so", "libb.so"),
        True,
    )


@pytest.mark.parametrize("data", [b"\xca\xfe\xba\xbe\0\0\0\x34" + bytes(99), b"MZ", b"MZ,Mozambique\n" * 20])
def test_a_java_class_and_text_are_no_binaries(data):
    assert describe(data) is None


@pytest.mark.parametrize("data", SAMPLES)
def test_a_file_cut_short_is_damaged(data):
    for size in (len(data) - 1, len(data) // 2, 5):
        assert describe(data[:size], "demo/x.dll").damage


def test_tables_appended_after_the_section_headers_cost_no_second_pass():
    data = bytearray(elf(needed=["libx.so"]))
    dynamic_at, size = struct.unpack_from("<Q16xQ", data, 128)
    sections_at, moved_to = 10 * 2**20, 30 * 2**20
    struct.pack_into("<Q", data, 40, sections_at)
    struct.pack_into("<H", data, 60, 1)
    struct.pack_into("<Q", data, 128, moved_to)
    whole = bytes(data.ljust(moved_to, b"\0") + data[dynamic_at : dynamic_at + size])
    chunks = (whole[at : at + 2**20] for at in range(0, len(whole), 2**20))
    stream = MemberStream(len(whole), chunks, lambda: pytest.fail("inflated twice"))
    assert _binaries.describe("x", stream).needed == ("libx.so",)


@examples(400)
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(4, 700), st.sampled_from([b"\xff" * 4, bytes(4)]) | st.binary(max_size=4))),
)
def test_no_damage_crashes_a_reader(sample, edits):
    data = bytearray(sample)
    for at, patch in edits:
        at = max(4, at % len(data))
        data[at : at + len(patch)] = patch
    binary = describe(bytes(data), "demo/x.so")
    assert binary is None or bool(binary.damage) != bool(binary.images)


NAMES = st.lists(st.from_regex(r"[A-Za-z_][A-Za-z0-9_]{0,30}", fullmatch=True), min_size=2, max_size=12, unique=True)
BUILDERS = {
    **{each: partial(elf, each) for each in ("x86_64", "i686", "ppc64", "s390x")},
    "mach-o": macho,
    "pe": lambda imports, symbols: pe(symbols=symbols, imports=[("KERNEL32.dll", name) for name in imports]),
    "pe32": lambda imports, symbols: pe("x86", symbols=symbols, imports=[("KERNEL32.dll", name) for name in imports]),
}


@examples(60)
@given(st.sampled_from(sorted(BUILDERS)), NAMES)
def test_symbols_read_back_as_they_were_written(kind, names):
    imports, exports = names[::2], names[1::2]
    symbols = describe(BUILDERS[kind](imports=imports, symbols=exports)).images[0].symbols
    assert [name for names in symbols.imports.values() for name in names] == imports
    assert [name for name in names if name in symbols.exports] == exports


@pytest.mark.parametrize("data", SAMPLES[:5])
def test_symbols_read_as_other_libraries_read_them(tmp_path, data):
    binary = describe(data)
    assert binary.images[-1].symbols
    assert_symbols_agree(binary, data, tmp_path)


@pytest.fixture(scope="module", params=["gnu", "sysv"])
def compiled(request, tmp_path_factory):
    source = SOURCE + "int cog(void); int maybe(void) __attribute__((weak));\n"
    source += "".join(f"int turn_{index}(void) {{ return cog() + maybe(); }}\n" for index in range(50))
    flags = ["-shared", "-s", f"-Wl,--hash-style={request.param}"]
    return compile_c(tmp_path_factory.mktemp("c"), source, *flags).read_bytes()


def test_symbols_are_found_through_either_hash_table(tmp_path, compiled):
    binary = describe(compiled)
    assert_agrees(binary, compiled, tmp_path)
    assert set(binary.images[0].symbols.imports[""]) >= {"cog", "pow"}
    assert "maybe" not in binary.images[0].symbols.imports[""]
    assert "turn_49" in binary.images[0].symbols.exports


def test_no_damage_to_real_symbol_tables_crashes_the_reader(compiled):
    choose = random.Random(0)
    for _ in range(300):
        data = bytearray(compiled)
        for _ in range(4):
            at = choose.randrange(4, 4000)
            data[at : at + 4] = choose.choice([b"\xff" * 4, bytes(4), choose.randbytes(4)])
        binary = describe(bytes(data), "demo/x.so")
        assert bool(binary.damage) != bool(binary.images)


def test_names_are_read_across_a_large_table():
    names = [f"symbol_{index}_{'x' * 200}" for index in range(4000)]
    symbols = describe(elf(imports=names[:2000], symbols=names[2000:])).images[0].symbols
    assert list(symbols.imports[""]) == names[:2000]
    assert all(name in symbols.exports for name in names[2000:])


def test_a_wheel_gives_plain_binaries_whose_every_field_is_documented(made):
    [binary] = made({"demo/libx.so": elf(glibc=["2.17"])}).binaries
    assert binary == Binary("demo/libx.so", "elf", ("x86_64",), ("libc.so.6",), min_glibc=(2, 17))
    assert list(typing.get_type_hints(Binary)) == [field.name for field in dataclasses.fields(binary)]
    assert all(f"{name}: " in Binary.__doc__ for name in vars(binary))
