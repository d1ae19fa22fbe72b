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
