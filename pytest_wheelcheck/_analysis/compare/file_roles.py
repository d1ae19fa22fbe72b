"""Classifies paths, to decide whether the absence of a file matters."""

from __future__ import annotations

import re

from ..._wheel.layout import is_shared_library
from ..._wheel.litter import Litter, litter_of
from ..._wheel.paths import Kind, generic_kinds, kinds_of, kinds_of_folders

_BUILD_INPUT_ENDINGS = tuple(
    ".c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .inl .cu .cuh .m .mm .s .asm .f .f77 .f90 .f95 .pyf .pyx .pxd .pxi .i .rs "
    ".go .zig .proto .in .tp .src .cmake .mk .po .pot .scss .sass .less .ts .tsx .jsx .vue .map .exp .pdb .o".split()
)
_BUILD_INPUT_NAMES = frozenset(
    "cmakelists.txt meson.build meson.options makefile build build.bazel cargo.toml cargo.lock setup.py sconscript "
    "package-lock.json yarn.lock tsconfig.json pyproject.toml ruff.toml owners codeowners dockerfile".split()
)
_DOTFILE = Litter.HIDDEN | Litter.CHECKOUT_SETTINGS | Litter.EDITOR_SETTINGS
_FOLDER_PLACEHOLDERS = (".gitkeep", ".keep", ".placeholder", ".empty")
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".tmpl", ".tpl", ".dist", ".j2", ".jinja", ".jinja2")


def is_incidental(path: str) -> bool:
    """Return whether users would not miss the file: an input of the build, a test, a developer's note, or litter."""
    *folders, base = path.lower().split("/")
    if is_for_users(path):
        return False
    if is_test(path) or litter_of(path):
        return True
    is_note = bool(folders) and bool(kinds_of(path) & Kind.NOTE)
    return is_note or base.endswith(_BUILD_INPUT_ENDINGS) or base in _BUILD_INPUT_NAMES


def is_for_users(path: str) -> bool:
    """Return whether a file that looks like a developer's is really meant for users.

    Examples are templates/.gitignore and .env.example, which the package copies into a user's project, and the files
    that it serves from .well-known.
    """
    *folders, base = path.split("/")
    # Files such as caches and backups are never for users. Dotfiles are allowed here, since one may be a template.
    is_litter = litter_of(path) & ~_DOTFILE
    if is_litter or base in _FOLDER_PLACEHOLDERS:
        return False
    parent = ""
    for folder in folders:
        if is_test(parent) or litter_of(parent):
            return False
        # A folder such as {{name}} is a project template for cookiecutter or copier. Even its tests are for users.
        if "{{" in folder:
            return True
        if folder == ".well-known" or _holds_templates(folder, is_top=not parent):
            is_among_native_sources = any(name.lower() in ("src", "include") for name in folders[1:])
            return not is_test(path) and not is_among_native_sources
        parent += f"{folder}/"
    if is_test(path) or litter_of(path.removesuffix(base)):
        return False
    return base.startswith(".") and base.endswith(_TEMPLATE_ENDINGS)


def _holds_templates(folder: str, *, is_top: bool) -> bool:
    """Return whether a folder's name says that it holds templates.

    At the top level only a generic name such as `templates` counts, since a name such as `email_templates` is an
    ordinary package there.
    """
    kinds = generic_kinds(folder) if is_top else kinds_of_folders(f"{folder}/", project="")
    return bool(kinds & (Kind.TEMPLATE | Kind.STARTER))


def is_interface(path: str) -> bool:
    """Return whether other projects compile against the file. It need not ship, but removing it would break them."""
    is_header = "/include/" in path and path.endswith((".h", ".hpp"))
    return (is_header or path.endswith((".pxd", ".proto"))) and not is_test(path)


def is_test(path: str) -> bool:
    """Return whether the path belongs to tests or benchmarks."""
    return bool(kinds_of(path) & Kind.TEST or kinds_of_folders(path, project="") & Kind.BENCHMARK_SUITE)


def is_library(path: str) -> bool:
    """Return whether the file is a shared or static library, or is in a repair tool's folder of libraries."""
    return is_grafted(path) or is_shared_library(path) or path.lower().endswith((".a", ".lib"))


def is_grafted(path: str) -> bool:
    """Return whether the file is in a folder such as kite.libs, into which a repair tool copies libraries."""
    return any(folder.endswith((".libs", ".dylibs")) for folder in path.split("/")[:-1])


def unversioned_name(path: str) -> str:
    """Return the part of a library's name that all versions and systems share: 'z' for 'libz-{hash}.so.1'."""
    return re.sub(r"^lib|[-_.]?(\d.*|\{hash\}.*|\{version\}.*)|\..*", "", path.rpartition("/")[2])
