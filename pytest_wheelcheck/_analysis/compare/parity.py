"""Compares a wheel's packages with the same packages in its source, in both directions."""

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
    r"(\w*_)?(version|revision|build_?(info|meta|config))_*\.(pyi?|txt|json)|VERSION|__config__\.py"
    r"|.+_pb2(_grpc)?\.pyi?|(\w*(parse|lex|yacc)_?tab|ui_\w+|\w+_(ui|rc))\.py|.+\.(mo|qm|exe|wasm|pc|min\.js|min\.css)"
)
_NATIVE_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".rs", ".pyx", ".zig", ".go", ".f90")
_GENERATED_MARK = rb"(?i)generated|do not edit|don't change"


def is_comparable(wheel: WheelFile, source: SourceTree) -> bool:
    """Return whether the source has any of the wheel's packages, or a package that the wheel should have had."""
    return bool(source.places(wheel) or lost_packages(wheel, source))


def is_source_of_extension(wheel: WheelFile, source: SourceTree) -> bool:
    """Return whether the source looks like the native project from which this wheel's extension module was built.

    The source must have build settings and a file in a compiled language, and must not declare another project's name.
    The wheel must have an extension module. Python files are not looked at: callers ask this only after `is_comparable`
    has found no package to compare.
    """
    declared_name = source.backend.configuration.value("project.name")
    if isinstance(declared_name, str) and canonicalize_name(declared_name) != wheel.name:
        return False
    has_native_code = any(path.endswith(_NATIVE_SOURCE_SUFFIXES) for path in source.files)
    if not source.configuration or not has_native_code:
        return False
    return any(is_extension(path) for path in wheel.layout.site)


def not_shipped(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Map the installed path of each module or data file that the wheel lacks to its path in the source."""
    layout = wheel.layout
    expected = source.files_of(wheel) | lost_packages(wheel, source) | ignored.meant_to_ship(wheel, source)
    expected |= _imported_neighbours(wheel, source)
    # A backend can be told to install a package's folder into the .data folder instead.
    in_data_folder = set()
    for name in layout.files:
        scheme, _ = layout.destination(name)
        if scheme != "site":
            in_data_folder.add(posixpath.basename(name))
    missing = {}
    for path, source_path in sorted(expected.items()):
        # A source file counts as shipped if the wheel has a folder at its path. The file is then a symbolic link to a
        # folder, which the build has followed.
        if path in layout.site or path in layout.folders or posixpath.basename(path) in in_data_folder:
            continue
        if _is_another_portion(wheel, path, expected) or file_roles.is_incidental(path):
            continue
        if is_licence_name(path) and not file_roles.is_for_users(path):
            continue
        if path.endswith(".py") and _is_shipped_compiled(wheel, path):
            continue
        missing[path] = source_path
    return missing


def _is_shipped_compiled(wheel: WheelFile, path: str) -> bool:
    """Return whether the wheel has an extension module for this .py path."""
    module_files = wheel.layout.modules.get(module_name(path) or "", ())
    return any(is_extension(file) for file in module_files)


def _is_another_portion(wheel: WheelFile, path: str, expected: dict[str, str]) -> bool:
    """Return whether a path is in a part of a namespace package that another wheel ships.

    For example, a repository may have ns/a and ns/b, and the wheel ns-a ships only ns/a.
    """
    root, *below = path.split("/")
    folders = wheel.layout.folders
    own_portion = wheel.name.replace("-", "/", 1).replace("-", "_")
    is_shared = own_portion.startswith(f"{root}/") and own_portion in folders and f"{root}/__init__.py" not in expected
    return is_shared and len(below) > 1 and f"{root}/{below[0]}" not in folders


def lost_packages(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Map installed paths to source paths, for the packages that the wheel lacks entirely.

    A package is expected if it is in src/, or if it has the project's name.
    """
    shipped = set(source.places(wheel).values())
    own_init = f"{wheel.name.replace('-', '_')}/__init__.py"
    packages = set()
    for path in source.files:
        if path == own_init or re.fullmatch(r"src/\w+/__init__\.py", path):
            packages.add(posixpath.dirname(path))
    files = {}
    for folder in packages - shipped:
        if posixpath.basename(folder) in wheel.layout.top_level:
            continue
        for path in source.files:
            if path.startswith(f"{folder}/"):
                files[path.removeprefix("src/")] = path
    return files


def _imported_neighbours(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Return the source's top-level modules and packages that the wheel imports but does not ship.

    An example is src/helpers.py, if src/demo imports it. The result maps each file's installed path to its source path.
    An import counts only if it is not optional, and no requirement provides it.
    """
    # These are the folders in which the wheel's packages lie, as path prefixes: "src/", or "" for the project's root.
    folders = {posixpath.join(posixpath.dirname(place), "") for place in source.places(wheel).values()}
    if not folders or not wheel.has("METADATA"):
        return {}
    names = set()
    for name, imports in dependencies_of(program_of(wheel)).undeclared().items():
        worst = imports[0]
        if worst.harm > Harm.OPTIONAL and not worst.inapplicable:
            names.add(name.partition(".")[0])

    files = {}
    for folder, name in product(folders, names):
        module, package = f"{folder}{name}.py", f"{folder}{name}/"
        if module not in source.files and f"{package}__init__.py" not in source.files:
            continue
        for path in source.files:
            if path == module or path.startswith(package):
                files[path.removeprefix(folder)] = path
    return files


def not_in_source(wheel: WheelFile, source: SourceTree, include: Sequence[str] = ()) -> list[str]:
    """Return the archive paths in the wheel's packages that the source lacks, and that the build did not generate.

    `include` is the build setting of that name. An ignored file that it matches is meant to ship.
    """
    is_included = _globs.any_of(include)
    strays = []
    for path, name in wheel.layout.site.items():
        source_path = source.source_path(wheel, path)
        if source_path in source.files or name.endswith((".pyc", ".pyo")):
            continue
        if source_path and path in source.ignored(wheel):
            is_meant_to_ship = is_included(source_path) or any(is_included(folder) for folder in parents(source_path))
            if not is_meant_to_ship and _is_ignored_stray(wheel, source, name, PackageFile(path, source_path)):
                strays.append(name)
        elif source.untracked is not None:
            # wheelcheck built this wheel from a clean copy of the source. A file that the source does not track was
            # therefore generated by the build, unless the checkout has it as an untracked file.
            if source_path in source.untracked or path in source.untracked or f"src/{path}" in source.untracked:
                strays.append(name)
        elif source_path is None:
            if path.endswith(".py") and not _is_generated(wheel, source, name, path):
                strays.append(name)
        elif not _is_generated(wheel, source, name, source_path):
            strays.append(name)
    return sorted(strays)


def holds_a_secret(wheel: WheelFile, name: str) -> bool:
    """Return whether a file of the wheel that git does not track holds a private key or credentials."""
    if not secrets.may_hold_a_secret(name, b"") or wheel.archive.files[name].file_size > secrets.LARGEST_SECRET:
        return False
    return bool(secrets.kind_of_secret(name, wheel.name, b"", wheel.archive.read(name), is_untracked=True))


def _is_ignored_stray(wheel: WheelFile, source: SourceTree, name: str, file: PackageFile) -> bool:
    """Return whether a file that git ignores was shipped by accident."""
    if ignored.is_asked_for(source.backend, file):
        # Even if a pattern such as "*" includes the file, nobody means to ship a secret.
        return holds_a_secret(wheel, name)
    if is_extension(name):
        # An editable install leaves an extension module in the checkout, and the build writes one of the same name. The
        # wheel has the leftover only if the backend would pick it up and the contents are identical.
        return ignored.backend_would_ship(source.backend, file) and ignored.is_copy(wheel, name, source, file)
    if source.untracked is not None and not ignored.is_copy(wheel, name, source, file):
        return False  # It differs from the checkout's copy, so wheelcheck's own build wrote it.
    return bool(litter_of(name)) or not _is_generated(wheel, source, name, file.source_path)


def has_generated_name(path: str) -> bool:
    return bool(re.fullmatch(_GENERATED_NAME, posixpath.basename(path)))


def _is_generated(wheel: WheelFile, source: SourceTree, name: str, source_path: str) -> bool:
    """Return whether a file of the wheel looks like something that the build made."""
    scanned = wheel.scanned[name]
    if scanned.binary or is_extension(name) or file_roles.is_library(name):
        return True
    if is_licence_name(name) or has_generated_name(name) or re.search(_GENERATED_MARK, scanned.head):
        return True
    if is_made_by_delvewheel(wheel, name) or _is_installed_by_cmake(wheel, source, name):
        return True
    if source.backend.generates(name, scanned.head) or _has_generator_input(source, source_path):
        return True
    if name.endswith(".pyi") and _is_shipped_compiled(wheel, name.removesuffix(".pyi") + ".py"):
        return True
    return source.backend.is_told_to_write(PackageFile(name, source_path))


def _has_generator_input(source: SourceTree, source_path: str) -> bool:
    """Return whether the source has the input for a generated file: config.py.in for config.py, core.pyx for core.c."""
    stem = posixpath.splitext(source_path)[0]
    inputs = [source_path + ending for ending in (".in", ".tp", ".tmpl", ".j2", ".template")]
    inputs += [stem + ending for ending in (".pyx", ".i", ".scss", ".ts", ".proto", ".ui")]
    return not source.files.isdisjoint(inputs)


def _is_installed_by_cmake(wheel: WheelFile, source: SourceTree, name: str) -> bool:
    """Return whether CMake may have installed a file: a .cmake file, an empty one, or a copy of a source file."""
    if "CMakeLists.txt" not in source.files:
        return False
    if name.endswith(".cmake") or not wheel.archive.files[name].file_size:
        return True
    # Only a file outside the source's packages counts as the original. An identical file inside them suggests that it
    # was moved, and that the wheel has a stale copy at the old path.
    packages = tuple(f"{place}/" for place in source.places(wheel).values())
    for path in source.named(posixpath.basename(name)):
        if not path.startswith(packages) and source.digest(path) == wheel.scanned[name].digest:
            return True
    return False
