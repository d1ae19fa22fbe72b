"""What kind of file a path names, where that decides whether its absence matters."""

from __future__ import annotations

import re

from ..._wheel.layout import split_extension

_BUILD_INPUT_ENDINGS = tuple(
    ".c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .inl .cu .cuh .m .mm .s .asm .f .f77 .f90 .f95 .pyf .pyx .pxd .pxi .i .rs "
    ".go .zig .proto .in .tp .src .cmake .mk .po .pot .scss .sass .less .ts .tsx .jsx .vue .map .exp .pdb .o".split()
)
_BUILD_INPUT_NAMES = frozenset(
    "cmakelists.txt meson.build meson.options makefile build build.bazel cargo.toml cargo.lock setup.py sconscript "
    "package-lock.json yarn.lock tsconfig.json pyproject.toml ruff.toml owners codeowners dockerfile".split()
)
_TEST_FOLDERS = frozenset(("test", "tests", "unittests", "unit_tests", "testdata", "test_data", "benchmarks"))
_TEMPLATE_FOLDERS = frozenset(("template", "templates", "skeleton", "scaffold"))
_DOCUMENT = r"(readme|changelog|changes|todo|contributing|notes|agents)(\.(md|rst|txt))?"
_LIBRARY = r"(?i).+\.(dll|dylib|a|lib|so(\.[\w.]+)?)"


def is_incidental(path: str) -> bool:
    """Whether users would not miss the file: an input of the build, a test, a developer's note, or litter."""
    *folders, base = path.lower().split("/")
    if is_test(path) or is_litter(path):
        return True
    if not _TEMPLATE_FOLDERS.isdisjoint(folders) and {"src", "include"}.isdisjoint(folders):
        return False  # what looks like a build's input here is what the package writes out
    is_note = bool(folders) and bool(re.fullmatch(_DOCUMENT, base))
    return is_note or base.endswith(_BUILD_INPUT_ENDINGS) or base in _BUILD_INPUT_NAMES


def is_interface(path: str) -> bool:
    """Whether other projects compile against the file. It need not ship, but once it does, it would be missed."""
    is_header = "/include/" in path and path.endswith((".h", ".hpp"))
    return (is_header or path.endswith((".pxd", ".proto"))) and not is_test(path)


def is_test(path: str) -> bool:
    *folders, base = path.split("/")
    return not _TEST_FOLDERS.isdisjoint(folders) or (
        base.endswith(".py") and (base.startswith("test_") or base.endswith(("_test.py", "conftest.py")))
    )


def is_litter(path: str) -> bool:
    hidden = any(part.startswith(".") and part not in (".libs", ".dylibs") for part in path.split("/"))
    return hidden or path.endswith((".pyc", ".pyo", "~", ".orig", ".swp", "Thumbs.db")) or ".egg-info/" in path


def is_extension(path: str) -> bool:
    """Whether the name is that of an extension module, and not of a library such as libfoo.so."""
    name = split_extension(path)
    return name is not None and (bool(name.abi) or name.suffix == "pyd" or not name.stem.startswith("lib"))


def is_library(path: str) -> bool:
    """Whether the file is a shared or static library, or lies where repair tools put those."""
    return is_grafted(path) or (bool(re.fullmatch(_LIBRARY, path)) and not is_extension(path))


def is_grafted(path: str) -> bool:
    """Whether the file lies where a repair tool puts the libraries that a binary links to."""
    return any(folder.endswith((".libs", ".dylibs")) for folder in path.split("/")[:-1])


def library_stem(path: str) -> str:
    """What stays of a library's name from one version or system to the next: 'z' for 'libz-{hash}.so.1'."""
    return re.sub(r"^lib|[-_.]?(\d.*|\{hash\}.*|\{version\}.*)|\..*", "", path.rpartition("/")[2])
