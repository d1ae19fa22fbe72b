"""A wheel's packages against the same packages in its source, both ways."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from itertools import product

from packaging.utils import canonicalize_name

from ... import _globs
from ..._backends import PackageFile
from ..._wheel.layout import is_extension, module_name, parents
from ..._wheel.licences import is_licence_name
from ..._wheel.litter import litter_of
from ..._wheel.wheelfile import WheelFile
from .. import secrets
from ..code.imports.dependencies import Harm, dependencies_of
from ..code.program import program_of
from ..py_typed import is_made_by_delvewheel
from . import file_roles, ignored
from .source import SourceTree

_GENERATED_NAME = (
    r"_*(\w+_)?(version|revision|build_?(info|meta|config))_*\.(pyi?|txt|json)|VERSION|__config__\.py"
    r"|.+_pb2(_grpc)?\.pyi?|(\w*(parse|lex|yacc)_?tab|ui_\w+|\w+_(ui|rc))\.py|.+\.(mo|qm|exe|wasm|pc|min\.js|min\.css)"
)
_NATIVE_CODE = (".c", ".cc", ".cpp", ".cxx", ".rs", ".pyx", ".zig", ".go", ".f90")
_GENERATED_MARK = rb"(?i)generated|do not edit|don't change"


def is_comparable(wheel: WheelFile, source: SourceTree) -> bool:
    """Whether the source has any of the wheel's packages, or a package that the wheel should have had."""
    return bool(source.places(wheel) or lost_packages(wheel, source))


def is_compiled_whole(wheel: WheelFile, source: SourceTree) -> bool:
    """Whether this is the wheel's own project, which has no package to compare since it is all C or Rust."""
    declared = source.backend.configuration.value("project.name")
    is_named_otherwise = isinstance(declared, str) and canonicalize_name(declared) != wheel.name
    has_native_code = any(path.endswith(_NATIVE_CODE) for path in source.files)
    is_its_project = bool(source.configuration) and has_native_code and not is_named_otherwise
    return is_its_project and any(map(is_extension, wheel.layout.site))


def not_shipped(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """The source's modules and data that the wheel lacks: where each would install, to where it is."""
    site, modules = wheel.layout.site, wheel.layout.modules
    expected = source.files_of(wheel) | lost_packages(wheel, source) | ignored.meant_to_ship(wheel, source)
    expected |= _imported_neighbours(wheel, source)
    # A backend can be told to install a package's folder into the .data folder instead.
    elsewhere = {posixpath.basename(name) for name in wheel.layout.files if wheel.layout.destination(name)[0] != "site"}
    return {
        path: source_path
        for path, source_path in sorted(expected.items())
        if path not in site
        and not _is_another_portion(wheel, path, expected)
        and posixpath.basename(path) not in elsewhere
        and not file_roles.is_incidental(path)
        and (file_roles.is_for_users(path) or not is_licence_name(path))
        and not (path.endswith(".py") and any(map(is_extension, modules.get(module_name(path) or "", ()))))
        and path not in wheel.layout.folders  # a link to a folder
    }


def _is_another_portion(wheel: WheelFile, path: str, expected: dict[str, str]) -> bool:
    """The wheel ns-a is named for its part of the namespace ns, so ns/b in the same tree is another wheel's."""
    root, *below = path.split("/")
    folders = wheel.layout.folders
    own = wheel.name.replace("-", "/", 1).replace("-", "_")
    is_shared = own.startswith(f"{root}/") and own in folders and f"{root}/__init__.py" not in expected
    return is_shared and len(below) > 1 and f"{root}/{below[0]}" not in folders


def lost_packages(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Whole packages: any in src/, and the one that has the project's name."""
    shipped = set(source.places(wheel).values())
    own = wheel.name.replace("-", "_")
    folders = {
        path.removesuffix("/__init__.py")
        for path in source.files
        if path == f"{own}/__init__.py" or re.fullmatch(r"src/\w+/__init__\.py", path)
    }
    return {
        path.removeprefix("src/"): path
        for folder in folders - shipped
        if posixpath.basename(folder) not in wheel.layout.top_level
        for path in source.files
        if path.startswith(f"{folder}/")
    }


def _imported_neighbours(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """The modules and packages that lie beside the wheel's own, which it imports and does not require."""
    folders = {posixpath.join(posixpath.dirname(place), "") for place in source.places(wheel).values()}
    undeclared = dependencies_of(program_of(wheel)).undeclared() if folders and wheel.has("METADATA") else {}
    names = {
        name.partition(".")[0]
        for name, (worst, *_) in undeclared.items()
        if worst.harm > Harm.OPTIONAL and not worst.near
    }
    return {
        path.removeprefix(folder): path
        for folder, name in product(folders, names)
        if not source.files.isdisjoint([f"{folder}{name}.py", f"{folder}{name}/__init__.py"])
        for path in source.files
        if path.startswith(f"{folder}{name}/") or path == f"{folder}{name}.py"
    }


def not_in_source(wheel: WheelFile, source: SourceTree, include: Sequence[str] = ()) -> list[str]:
    """The archive paths in the wheel's packages that the source lacks, and that the build did not make.

    `include` is the build setting of that name, which vouches for the ignored files that it matches.
    """
    is_included = _globs.any_of(include)
    found = []
    for path, name in wheel.layout.site.items():
        source_path = source.source_path(wheel, path)
        if source_path in source.files or name.endswith((".pyc", ".pyo")):
            continue
        if source_path and path in source.ignored(wheel):
            is_vouched_for = any(map(is_included, (source_path, *parents(source_path))))
            if not is_vouched_for and _is_ignored_stray(wheel, source, name, PackageFile(path, source_path)):
                found.append(name)
        elif source.strays is not None:
            if source_path in source.strays or path in source.strays or f"src/{path}" in source.strays:
                found.append(name)
        elif source_path is None:
            if path.endswith(".py") and not _is_generated(wheel, source, name, path):
                found.append(name)
        elif not _is_generated(wheel, source, name, source_path):
            found.append(name)
    return sorted(found)


def holds_a_secret(wheel: WheelFile, name: str) -> bool:
    if not secrets.may_hold_a_secret(name, b"") or wheel.archive.files[name].file_size > secrets.LARGEST_SECRET:
        return False
    return bool(secrets.kind_of_secret(name, wheel.name, b"", wheel.archive.read(name), is_untracked=True))


def _is_ignored_stray(wheel: WheelFile, source: SourceTree, name: str, file: PackageFile) -> bool:
    """Whether a shipped file that git ignores came along by accident."""
    if ignored.is_asked_for(source.backend, file):
        return holds_a_secret(wheel, name)  # a pattern such as "tests/**" or "*" was not written for it
    if is_extension(name):
        # An editable install leaves one in the checkout, with the name of the one that the build compiles.
        return ignored.is_swept_up(source.backend, file) and ignored.is_copy(wheel, name, source, file)
    if source.strays is not None and not ignored.is_copy(wheel, name, source, file):
        return False  # our build wrote it anew
    return bool(litter_of(name)) or not _is_generated(wheel, source, name, file.source_path)


def has_generated_name(path: str) -> bool:
    return bool(re.fullmatch(_GENERATED_NAME, posixpath.basename(path)))


def _is_generated(wheel: WheelFile, source: SourceTree, name: str, source_path: str) -> bool:
    base, stem = posixpath.basename(name), posixpath.splitext(source_path)[0]
    scanned = wheel.scanned[name]
    return bool(
        scanned.binary
        or is_extension(name)
        or file_roles.is_library(name)
        or is_licence_name(name)
        or has_generated_name(name)
        or re.search(_GENERATED_MARK, scanned.head)
        or is_made_by_delvewheel(wheel, name)
        or _is_installed_by_cmake(wheel, source, name)
        or source.backend.generates(name, scanned.head)
        or any(f"{source_path}{ending}" in source.files for ending in (".in", ".tp", ".tmpl", ".j2", ".template"))
        or any(f"{stem}{ending}" in source.files for ending in (".pyx", ".i", ".scss", ".ts", ".proto", ".ui"))
        or (
            base.endswith(".pyi") and any(map(is_extension, wheel.layout.modules.get(module_name(name[:-1]) or "", ())))
        )
        or source.backend.is_told_to_write(PackageFile(name, source_path))
    )


def _is_installed_by_cmake(wheel: WheelFile, source: SourceTree, name: str) -> bool:
    """CMake writes its own package files and empty markers, and copies files from anywhere in the source."""
    if "CMakeLists.txt" not in source.files:
        return False
    if name.endswith(".cmake") or not wheel.archive.files[name].file_size:
        return True
    # A twin within the packages would be the new place of a file that is stale here.
    packages = tuple(f"{place}/" for place in source.places(wheel).values())
    twins = (path for path in source.named(posixpath.basename(name)) if not path.startswith(packages))
    return any(source.digest(path) == wheel.scanned[name].digest for path in twins)
