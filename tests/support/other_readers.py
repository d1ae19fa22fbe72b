"""What independent libraries read from a binary, as (needed libraries, floor)."""

import io
import re

import pytest
from elftools.elf.elffile import ELFFile


def read_elf(data):
    file = ELFFile(io.BytesIO(data))
    needed = [tag.needed for part in file.iter_segments("PT_DYNAMIC") for tag in part.iter_tags("DT_NEEDED")]
    versions = [
        tuple(map(int, match.groups()))
        for section in file.iter_sections("SHT_GNU_verneed")
        for _, entries in section.iter_versions()
        for entry in entries
        if not entry["vna_flags"] & 2 and (match := re.match(r"GLIBC_(\d+)\.(\d+)", entry.name))
    ]
    return set(needed), max(versions, default=None)


def read_macho(data, folder):
    mach_o = pytest.importorskip("macholib.mach_o")
    parse = pytest.importorskip("macholib.MachO").MachO
    (folder / "binary").write_bytes(data)
    needed, floors = set(), []
    for header in parse(str(folder / "binary"), allow_unknown_load_commands=True).headers:
        for load, command, rest in header.commands:
            if load.cmd in (mach_o.LC_LOAD_DYLIB, mach_o.LC_REEXPORT_DYLIB, mach_o.LC_LOAD_UPWARD_DYLIB):
                needed.add(rest.partition(b"\0")[0].decode())
            elif load.cmd == mach_o.LC_VERSION_MIN_MACOSX:
                floors.append(int(command.version))
            elif load.cmd == mach_o.LC_BUILD_VERSION and command.platform == 1:
                floors.append(int(command.minos))
    return needed, min(((floor >> 16, floor >> 8 & 255) for floor in floors), default=None)


def read_pe(data):
    pefile = pytest.importorskip("pefile")
    file = pefile.PE(data=data, fast_load=True)
    file.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]], import_dllnames_only=True)
    return {entry.dll.decode() for entry in getattr(file, "DIRECTORY_ENTRY_IMPORT", ())}, None


def assert_agrees(binary, data, folder):
    readers = {"elf": read_elf, "pe": read_pe, "mach-o": lambda data: read_macho(data, folder)}
    assert binary.damage is None
    assert (set(binary.needed), binary.min_glibc or binary.min_macos) == readers[binary.format](data), binary.path
    assert_symbols_agree(binary, data, folder)


def assert_symbols_agree(binary, data, folder):
    image = binary.images[-1]
    if image.symbols and image.kind == "library":
        readers = {"elf": elf_symbols, "pe": pe_symbols, "mach-o": lambda data: macho_symbols(data, folder)}
        imports, exports = readers[binary.format](data)
        assert {name for names in image.symbols.imports.values() for name in names} == imports, binary.path
        if image.symbols.exports:
            assert [name for name in exports if name not in image.symbols.exports] == [], binary.path
            assert [name for name in imports - exports if name in image.symbols.exports] == [], binary.path


def elf_symbols(data):
    """The names that must be found, and those that are exported."""
    file = ELFFile(io.BytesIO(data))
    table = file.get_section_by_name(".dynsym") or next(file.iter_segments("PT_DYNAMIC"))
    symbols = [(each.name, each["st_info"]["bind"], each["st_shndx"]) for each in table.iter_symbols()]
    imports = {name for name, binding, section in symbols if section == "SHN_UNDEF" and binding == "STB_GLOBAL"}
    return imports, {name for name, binding, section in symbols if section != "SHN_UNDEF" and binding != "STB_LOCAL"}


def macho_symbols(data, folder):
    """Of the last slice."""
    (folder / "binary").write_bytes(data)
    file = pytest.importorskip("macholib.MachO").MachO(str(folder / "binary"), allow_unknown_load_commands=True)
    last = max(file.headers, key=lambda header: header.offset)
    table = pytest.importorskip("macholib.SymbolTable").SymbolTable(file, last)
    imports = {name.decode().removeprefix("_") for entry, name in table.undefsyms if not entry.n_desc & 0x40}
    return imports, {name.decode().removeprefix("_") for _, name in table.extdefsyms}


def pe_symbols(data):
    file = pytest.importorskip("pefile").PE(data=data, fast_load=True)
    file.parse_data_directories([0, 1])
    imports = (each for entry in getattr(file, "DIRECTORY_ENTRY_IMPORT", ()) for each in entry.imports)
    exports = file.DIRECTORY_ENTRY_EXPORT.symbols if hasattr(file, "DIRECTORY_ENTRY_EXPORT") else ()
    return (
        {each.name.decode() for each in imports if not each.import_by_ordinal},
        {each.name.decode() for each in exports if each.name and len(each.name) < 512},  # pefile cuts a name there
    )
