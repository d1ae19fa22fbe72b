"""Write the tables in pytest_wheelcheck/_analysis/binaries/tables, each from its owner's data. They hold names only.

Those from auditwheel, delvewheel and abi3info are always written, from the installed packages. The others need:

--glibc FOLDER                    the libraries of a recent Linux, such as /usr/lib/x86_64-linux-gnu
--musl FILE                       lib/libc/musl/libc.S of the ziglang package
--cpython 2.7=FILE 3.6=FILE ...   each version's libpython, or its static interpreter
"""

import argparse
import json
from importlib.metadata import distribution, version
from itertools import pairwise
from pathlib import Path

import abi3info
from delvewheel import _dll_list
from elftools.elf.elffile import ELFFile

FOLDER = Path(__file__).parent.parent / "pytest_wheelcheck/_analysis/binaries/tables"
# CPython itself links to these, so an extension has them without asking.
GLIBC = ["libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"]
OTHER_LINUX_LIBRARIES = ["libgcc_s.so.1", "libz.so.1", "libresolv.so.2"]
DECLARATIONS = (".globl", ".weak", "WEAK64", "WEAKTIME64")


def policies(system):
    path = distribution("auditwheel").locate_file(f"auditwheel/policy/{system}-policy.json")
    found = [policy for policy in json.loads(path.read_bytes()) if policy["name"] != "linux"]
    return sorted(found, key=lambda policy: -policy["priority"])


def platform_libraries():
    """By system: the libraries of any of its policies."""
    systems = ("manylinux", "musllinux", "android")
    return {each: {name for policy in policies(each) for name in policy["lib_whitelist"]} for each in systems}


def manylinux_versions():
    """By processor and glibc: the symbol versions that this policy is the first to allow."""
    table, seen = {}, {}
    for policy in policies("manylinux"):
        glibc = policy["name"].removeprefix("manylinux_").replace("_", ".")
        for processor, families in policy["symbol_versions"].items():
            names = {f"{family}_{each}" for family, versions in families.items() for each in versions}
            # One of these says by its name which glibc it needs.
            names = {name for name in names if not name.startswith("GLIBC_2")}
            table[f"{processor} {glibc}"] = names - seen.setdefault(processor, set())
            seen[processor] |= names
    return table


def windows_libraries():
    return {"all": set().union(*_dll_list.ignore_names.values())}


def stable_abi():
    """By the version that added them."""
    table = {}
    for member in (*abi3info.FUNCTIONS.values(), *abi3info.DATAS.values()):
        table.setdefault(f"{member.added.major}.{member.added.minor}", set()).add(member.symbol.name)
    return table


def exported(path):
    with path.open("rb") as stream:
        symbols = ELFFile(stream).get_section_by_name(".dynsym").iter_symbols()
        return {each.name for each in symbols if each.name and each["st_shndx"] not in ("SHN_UNDEF", "SHN_ABS")}


def glibc_symbols(folder):
    table = {"libc.so.6": set().union(*(exported(folder / name) for name in GLIBC))}
    return table | {name: exported(folder / name) for name in OTHER_LINUX_LIBRARIES}


def musl_symbols(stubs):
    """Zig keeps an assembly file that declares what musl exports on any processor."""
    lines = map(str.split, stubs.read_text(encoding="utf-8").splitlines())
    return {"libc.so": {words[1] for words in lines if len(words) == 2 and words[0] in DECLARATIONS}}


def cpython_exports(files):
    return {key: {name for name in exported(path) if name.startswith(("Py", "_Py"))} for key, path in files.items()}


def cpython_additions(exports):
    """By version: the names that it exported, and the one before it did not.

    Patch releases add private names, so those count only in the stable ABI. The first entry has no other public
    names either, except those that went and came back, so that each name's first entry tells since when it existed.
    """
    stable = set().union(*stable_abi().values())
    table = {}
    for before, after in pairwise(exports):
        added = exports[after] - exports[before]
        table[after] = {name for name in added if name in stable or (table and _is_public(name))}
    first, *later = table
    for key in later:
        table[first] |= table[key] & exports[first]
    return table


def _is_public(name):
    """Which modules are built in, and so export an init function, differs from build to build."""
    return name.startswith("Py") and not name.startswith("PyInit_")


def cpython_removals(exports):
    """By version: what the one before it exported, and neither it nor a later one does."""
    table, later = {}, set()
    for before, after in reversed(list(pairwise(exports))):
        later |= exports[after]
        table[after] = exports[before] - later
    return dict(reversed(table.items()))


# For each table: the package that it comes from, and how.
FROM_PACKAGES = {
    "platform_libraries": ("auditwheel", platform_libraries),
    "manylinux_versions": ("auditwheel", manylinux_versions),
    "windows_libraries": ("delvewheel", windows_libraries),
    "stable_abi": ("abi3info", stable_abi),
}


def write(name, source, table):
    names = {key: sorted(values) for key, values in table.items()}
    contents = {"source": source, "written by": "scripts/loader_tables.py", "names": names}
    (FOLDER / f"{name}.json").write_text(json.dumps(contents, indent=0) + "\n", encoding="utf-8", newline="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--glibc", type=Path)
    parser.add_argument("--musl", type=Path)
    parser.add_argument("--cpython", nargs="+", help="oldest first")
    arguments = parser.parse_args()
    for name, (package, make) in FROM_PACKAGES.items():
        write(name, f"{package} {version(package)} (MIT licence)", make())
    if arguments.glibc:
        write("glibc_symbols", "what glibc, libgcc and zlib export", glibc_symbols(arguments.glibc))
    if arguments.musl:
        write("musl_symbols", "what musl exports, as Zig lists it (MIT licence)", musl_symbols(arguments.musl))
    if arguments.cpython:
        files = {key: Path(path) for key, _, path in (each.partition("=") for each in arguments.cpython)}
        source, exports = f"what CPython {', '.join(files)} export on Linux", cpython_exports(files)
        write("cpython_additions", source, cpython_additions(exports))
        write("cpython_removals", source, cpython_removals(exports))


if __name__ == "__main__":
    main()
