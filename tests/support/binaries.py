"""Small but well-formed binaries for any platform, and real ones from the compiler at hand."""

import shutil
import struct
import subprocess
import sys

import pytest

from pytest_wheelcheck._wheel import binaries as _binaries
from pytest_wheelcheck._wheel.magic import has_magic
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
# What a binary exports by default: the init functions of the modules that tests usually name.
INIT = ("PyInit__c", "PyInit__core")


def describe(data, path="demo/binary"):
    """What the scan would make of a member with these bytes."""
    if not has_magic(data[:128]):
        return None
    return _binaries.describe(path, MemberStream(len(data), iter([data]), lambda: iter([data])))


def elf(
    architecture="x86_64",
    needed=("libc.so.6",),
    *,
    glibc=(),
    versions=(),
    soname=None,
    runpath=None,
    rpath=None,
    symbols=INIT,
    imports=(),
    kind=3,
    stack=6,
):
    """A shared library, or with `kind` 2 an executable and with 1 an object file.

    `glibc` and `versions` list symbol versions, which are asked of the first needed library. `symbols` are exported.
    `stack` has the flags of PT_GNU_STACK, or is None to leave that out.
    """
    machine, bits, order = ELF_MACHINES[architecture]
    word = "Q" if bits == 64 else "I"
    strings = bytearray(b"\0")

    def string(value):
        strings.extend(value.encode() + b"\0")
        return len(strings) - len(value.encode()) - 1

    def symbol(name, section):
        return struct.pack(order + ("IBxH16x" if bits == 64 else "I8xBxH"), string(name), 0x12, section)

    entries = [(1, string(name)) for name in needed]
    entries += [(tag, string(value)) for tag, value in ((14, soname), (29, runpath), (15, rpath)) if value]
    body = b""
    if labels := [*(f"GLIBC_{version}" for version in glibc), *versions]:
        entries += [(0x6FFFFFFE, 256), (0x6FFFFFFF, 1)]
        body = struct.pack(order + "HHIII", 1, len(labels), entries[0][1], 16, 0)
        for index, label in enumerate(labels, 1):
            body += struct.pack(order + "IHHII", 0, 0, index + 1, string(label), 16 * (index < len(labels)))
    count = 1 + len(imports) + len(symbols)
    entries.append((4, 256 + len(body)))
    body += struct.pack(order + ("Q" if architecture == "s390x" else "I") * (3 + count), 1, count, *[0] * (1 + count))
    entries.append((6, 256 + len(body)))
    body += bytes(24 if bits == 64 else 16)
    body += b"".join([symbol(name, 0) for name in imports] + [symbol(name, 1) for name in symbols])
    entries += [(5, 256 + len(body)), (10, len(strings)), (0, 0)]
    dynamic = b"".join(struct.pack(order + word * 2, *entry) for entry in entries)
    dynamic_at = 256 + len(body) + len(strings)

    def segment(kind, at, size, flags=6):
        if bits == 64:
            return struct.pack(order + "IIQQQQQQ", kind, flags, at, at, at, size, size, 8)
        return struct.pack(order + "IIIIIIII", kind, at, at, at, size, size, flags, 8)

    segments = [segment(1, 0, dynamic_at + len(dynamic)), segment(2, dynamic_at, len(dynamic))]
    segments += [] if stack is None else [segment(0x6474E551, 0, 0, stack)]
    size, segment_size = (64, 56) if bits == 64 else (52, 32)
    header = b"\x7fELF" + bytes([bits // 32, 1 if order == "<" else 2, 1]) + bytes(9)
    fields = (kind, machine, 1, 0, size, 0, 0, size, segment_size, len(segments), 0, 0, 0)
    header += struct.pack(f"{order}HHI3{word}I6H", *fields) + b"".join(segments)
    return header.ljust(256, b"\0") + body + bytes(strings) + dynamic


def macho(
    architecture="arm64",
    needed=(),
    *,
    minimum=(11, 0),
    system="macos",
    weak=(),
    rpath=None,
    install_name=None,
    symbols=INIT,
    imports=(),
    debug=False,
    signed=True,
):
    """A thin bundle, which always needs libSystem. An import is a name to look up anywhere, or (library, name)."""

    def named(command, name, fixed):
        data = name.encode() + bytes(8 - (len(name.encode()) + fixed) % 8)
        return struct.pack("<III", command, fixed + len(data), fixed).ljust(fixed, b"\0") + data

    names = bytearray(b" \0")

    def symbol(name, kind, library=0):
        names.extend(f"_{name}\0".encode())
        return struct.pack("<IBxxB8x", len(names) - len(name.encode()) - 2, kind, library)

    table = symbol("local", 0x66 if debug else 0xE) + b"".join(symbol(name, 0xF) for name in symbols)
    for each in imports:
        table += symbol(each, 1, 0xFE) if isinstance(each, str) else symbol(each[1], 1, needed.index(each[0]) + 1)
    commands = [struct.pack("<6I", 0x32, 24, APPLE_SYSTEMS[system], minimum[0] << 16 | minimum[1] << 8, 0, 0)]
    commands += [named(0xC, name, 24) for name in (*needed, "/usr/lib/libSystem.B.dylib")]
    commands += [named(0x80000018, name, 24) for name in weak]
    commands += [named(0x8000001C, rpath, 12)] if rpath else []
    commands += [named(0xD, install_name, 24)] if install_name else []
    commands += [struct.pack("<4I", 0x1D, 16, 0, 0)] if signed else []
    commands.append(struct.pack("<8I48x", 0xB, 80, 0, 1, 1, len(symbols), 1 + len(symbols), len(imports)))
    size = sum(map(len, commands)) + 24
    commands.append(struct.pack("<6I", 2, 24, 32 + size, len(table) // 16, 32 + size + len(table), len(names)))
    file_type = 6 if install_name else 8
    header = struct.pack("<8I", 0xFEEDFACF, MAC_PROCESSORS[architecture], 0, file_type, len(commands), size, 0x80, 0)
    return header + b"".join(commands) + table + names


def fat(*slices):
    header, body = struct.pack(">II", 0xCAFEBABE, len(slices)), b""
    for data in slices:
        header += struct.pack(">5I", int.from_bytes(data[4:8], "little"), 0, 128 + len(body), len(data), 0)
        body += data
    return header.ljust(128, b"\0") + body


def pe(architecture="amd64", needed=("KERNEL32.dll",), *, dll=True, managed=False, symbols=INIT, imports=()):
    """A DLL or an executable, with one section that holds all its tables. An import is (library, name)."""
    address, wide = 0x1000, architecture != "x86"
    section = bytearray(struct.pack("<16xI4x", 1))  # a .NET header's flags

    def put(data):
        section.extend(data)
        return address + len(section) - len(data)

    def words(kind, values):
        return put(struct.pack(f"<{len(values)}{kind}", *values))

    table = b""
    for library in needed:
        entries = [put(b"\0\0" + name.encode() + b"\0") for source, name in imports if source == library]
        lookups = words("Q" if wide else "I", [*entries, 2 ** (63 if wide else 31) | 1, 0])  # and one by number
        table += struct.pack("<5I", lookups, 0, 0, put(library.encode() + b"\0"), lookups)
    directories = [0] * 32
    directories[2:4] = put(table + bytes(20)), len(table) + 20
    if symbols:
        names = words("I", [put(name.encode() + b"\0") for name in sorted(symbols)])
        tables = words("I", [address] * len(symbols)), names, words("H", range(len(symbols)))
        directories[0:2] = put(struct.pack("<16x6I", 1, len(symbols), len(symbols), *tables)), 40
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
