"""Small but well-formed binaries for any platform, and real ones from the compiler at hand."""

import shutil
import struct
import subprocess
import sys

import pytest

from pytest_wheelcheck._wheel import binaries as _binaries
from pytest_wheelcheck._wheel.stream import MemberStream

ELF_MACHINES = {
    "x86_64": (62, 64, "<"),
    "aarch64": (183, 64, "<"),
    "i686": (3, 32, "<"),
    "armv7l": (40, 32, "<"),
    "ppc64le": (21, 64, "<"),
    "ppc64": (21, 64, ">"),
    "s390x": (22, 64, ">"),
    "riscv64": (243, 64, "<"),
    "cuda": (190, 64, "<"),
}
MAC_PROCESSORS = {"x86_64": 0x1000007, "arm64": 0x100000C}
APPLE_SYSTEMS = {"macos": 1, "iphoneos": 2, "iphonesimulator": 7}
PE_MACHINES = {"x86": 0x14C, "amd64": 0x8664, "arm64": 0xAA64}


def describe(data, path="demo/binary"):
    """What the scan would make of a member with these bytes."""
    if not _binaries.has_magic(data[:128]):
        return None
    return _binaries.describe(path, MemberStream(len(data), iter([data]), lambda: iter([data])))


def elf(architecture="x86_64", needed=("libc.so.6",), *, glibc=(), soname=None, runpath=None, symbols=(), kind=3):
    """A shared library, or with `kind` 2 an executable and with 1 an object file. `glibc` lists symbol versions."""
    machine, bits, order = ELF_MACHINES[architecture]
    word = "Q" if bits == 64 else "I"
    strings = bytearray(b"\0")

    def string(value):
        strings.extend(value.encode() + b"\0")
        return len(strings) - len(value.encode()) - 1

    entries = [(1, string(name)) for name in needed]
    entries += [(tag, string(value)) for tag, value in ((14, soname), (29, runpath)) if value]
    for symbol in symbols:
        string(symbol)
    versions = b""
    if glibc:
        entries += [(0x6FFFFFFE, 256), (0x6FFFFFFF, 1)]
        versions = struct.pack(order + "HHIII", 1, len(glibc), string("libc.so.6"), 16, 0)
        for index, version in enumerate(glibc, 1):
            step = 16 * (index < len(glibc))
            versions += struct.pack(order + "IHHII", 0, 0, index + 1, string(f"GLIBC_{version}"), step)
    entries += [(5, 256 + len(versions)), (10, len(strings)), (0, 0)]
    dynamic = b"".join(struct.pack(order + word * 2, *entry) for entry in entries)
    dynamic_at = 256 + len(versions) + len(strings)

    def segment(kind, at, size):
        if bits == 64:
            return struct.pack(order + "IIQQQQQQ", kind, 6, at, at, at, size, size, 8)
        return struct.pack(order + "IIIIIIII", kind, at, at, at, size, size, 6, 8)

    size, segment_size = (64, 56) if bits == 64 else (52, 32)
    header = b"\x7fELF" + bytes([bits // 32, 1 if order == "<" else 2, 1]) + bytes(9)
    header += struct.pack(f"{order}HHI3{word}I6H", kind, machine, 1, 0, size, 0, 0, size, segment_size, 2, 0, 0, 0)
    header += segment(1, 0, dynamic_at + len(dynamic)) + segment(2, dynamic_at, len(dynamic))
    return header.ljust(256, b"\0") + versions + bytes(strings) + dynamic


def macho(
    architecture="arm64", needed=(), *, minimum=(11, 0), system="macos", weak=(), rpath=None, symbols=(), debug=False
):
    """A thin bundle, which always needs libSystem."""

    def named(command, name, fixed):
        data = name.encode() + bytes(8 - (len(name.encode()) + fixed) % 8)
        return struct.pack("<III", command, fixed + len(data), fixed).ljust(fixed, b"\0") + data

    commands = [struct.pack("<6I", 0x32, 24, APPLE_SYSTEMS[system], minimum[0] << 16 | minimum[1] << 8, 0, 0)]
    commands += [named(0xC, name, 24) for name in (*needed, "/usr/lib/libSystem.B.dylib")]
    commands += [named(0x80000018, name, 24) for name in weak]
    commands += [named(0x8000001C, rpath, 12)] if rpath else []
    size = sum(map(len, commands)) + 24
    table = struct.pack("<IB11x", 0, 0x66 if debug else 0xF)
    names = b" \0" + b"".join(f"_{symbol}\0".encode() for symbol in symbols)
    commands.append(struct.pack("<6I", 2, 24, 32 + size, 1, 48 + size, len(names)))
    header = struct.pack("<8I", 0xFEEDFACF, MAC_PROCESSORS[architecture], 0, 8, len(commands), size, 0, 0)
    return header + b"".join(commands) + table + names


def fat(*slices):
    header, body = struct.pack(">II", 0xCAFEBABE, len(slices)), b""
    for data in slices:
        header += struct.pack(">5I", int.from_bytes(data[4:8], "little"), 0, 128 + len(body), len(data), 0)
        body += data
    return header.ljust(128, b"\0") + body


def pe(architecture="amd64", needed=("KERNEL32.dll",), *, dll=True, managed=False):
    """A DLL or an executable, with one section that holds the import table."""
    address, wide = 0x1000, architecture != "x86"
    start = struct.pack("<16xI4xQQ", 1, 2 ** (63 if wide else 31) | 1, 0)  # a .NET header's flags, then one import
    names_at = address + len(start) + 20 * (len(needed) + 1)
    table, names = b"", b""
    for name in needed:
        table += struct.pack("<5I", address + 24, 0, 0, names_at + len(names), address + 24)
        names += name.encode() + b"\0"
    section = start + table + bytes(20) + names
    directories = [0] * 32
    directories[2:4] = address + len(start), len(table) + 20
    directories[28] = address if managed else 0
    optional = struct.pack("<H30xII", 0x20B if wide else 0x10B, 0x1000, 0x200).ljust(108 if wide else 92, b"\0")
    optional += struct.pack("<33I", 16, *directories)
    header = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I4s", 0x40, b"PE")
    header += struct.pack("<HH12xHH", PE_MACHINES[architecture], 1, len(optional), 0x2002 if dll else 2) + optional
    header += struct.pack("<8s4I16x", b".text", len(section), address, len(section), 0x200)
    return header.ljust(0x200, b"\0") + section


def wasm(needed=(), *, debug=False):
    """A side module. No part may be longer than 127 bytes."""

    def sized(data):
        return bytes([len(data)]) + data

    libraries = bytes([len(needed)]) + b"".join(sized(name.encode()) for name in needed)
    module = b"\0asm\1\0\0\0\0" + sized(sized(b"dylink.0") + b"\1" + sized(bytes(4)) + b"\2" + sized(libraries))
    return module + (b"\0" + sized(sized(b".debug_info")) if debug else b"")


def compile_c(folder, source, *flags, name="out.so"):
    """Compile and link for this machine, and return the file. Skips where that would not give ELF."""
    compiler = shutil.which("cc")
    if sys.platform != "linux" or not compiler:
        pytest.skip("needs a C compiler that writes ELF")
    (folder / "source.c").write_text(source, encoding="utf-8")
    subprocess.run([compiler, "-fPIC", "source.c", "-o", name, *flags], cwd=folder, check=True)
    return folder / name
