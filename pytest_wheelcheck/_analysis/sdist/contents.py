"""Compares an sdist's files with the files that git tracks, and with the files that the wheels ship."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable

from packaging.utils import canonicalize_name

from ... import _limits
from ..._backends import GENERATED_IN_SDIST, OUTPUT_PREFIXES
from ..._wheel.layout import folders_above, parents
from ..._wheel.litter import Litter, litter_of
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile
from ..compare.file_roles import is_for_users
from ..compare.parity import has_generated_name, not_in_source
from ..compare.source import SourceTree, tree_of_sdist
from ..secrets import FIXTURE

_NOT_A_PACKAGE = Kind.TEST | Kind.BENCHMARK_SUITE | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.TOOL
# Builds generate other files from these, as Cython makes core.c from core.pyx.
_GENERATOR_INPUTS = (".pyx", ".py", ".i", ".in", ".tp", ".proto", ".po", ".ui", ".scss", ".ts", ".y", ".l")
_C_FAMILY = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".m", ".mm", ".cu")


def is_metadata(path: str) -> bool:
    """Return whether a path is part of an sdist's metadata: PKG-INFO, or a file in an .egg-info folder."""
    return path == "PKG-INFO" or bool(litter_of(path) & Litter.EGG_INFO)


def lacking(sdist: SdistFile, tracked: Iterable[str]) -> list[str]:
    """Return the tracked files that the sdist lacks. Files that only a checkout needs, such as for CI, are left out."""
    links = {path for path, member in sdist.files.items() if member.link}
    absent = []
    for path in tracked:
        if path in sdist.files:
            continue
        is_below_a_link = not links.isdisjoint(parents(path))
        if is_below_a_link:
            continue
        if not litter_of(path) or is_for_users(path):
            absent.append(path)
    return sorted(absent)


def left_by_tools(sdist: SdistFile) -> set[str]:
    """Return the files of virtual environments, under any name, and the output of earlier builds."""
    folders = []
    for path in sdist.files:
        if path.endswith("/pyvenv.cfg") and not kinds_of_folders(path, sdist.name) & FIXTURE:
            folders.append(path.removesuffix("pyvenv.cfg"))
    # A JavaScript bundler also writes to build/lib/, so the folder counts only if it has Python modules.
    build_output = [path for path in sdist.files if path.startswith(OUTPUT_PREFIXES)]
    if any(path.endswith(".py") for path in build_output):
        folders += OUTPUT_PREFIXES
    prefixes = tuple(folders)
    leftovers = set()
    for path in sdist.files:
        is_earlier_release = path.startswith("dist/") and path.endswith((".whl", ".tar.gz"))
        if is_earlier_release or path.startswith(prefixes):
            leftovers.add(path)
    return leftovers


def in_packages(paths: Iterable[str], sdist: SdistFile, wheels: Iterable[WheelFile], source: SourceTree) -> list[str]:
    """Return the paths that lie in the project's packages, such as modules, data and the sources of extensions."""
    package_folders = _package_folders(sdist, wheels, source)
    package_files = []
    for path in paths:
        is_in_a_package = not package_folders.isdisjoint(parents(path))
        if is_in_a_package and not _is_test_or_note(path, sdist):
            package_files.append(path)
    return package_files


def installed_among(paths: set[str], sdist: SdistFile, wheels: Iterable[WheelFile]) -> set[str]:
    """Return those of the given sdist paths that users would install.

    They are the files that one of the wheels has, and the .py files in the sdist's packages.
    """
    sdist_tree = tree_of_sdist(sdist)
    package_files = in_packages(paths, sdist, wheels=(), source=sdist_tree)
    installed_paths = {path for path in package_files if path.endswith(".py")}
    for wheel in wheels:
        for installed, path in sdist_tree.installed(wheel, paths).items():
            if installed in wheel.layout.site or installed in wheel.layout.folders:
                installed_paths.add(path)
    return installed_paths


def in_incomplete_folders(sdist: SdistFile, paths: Iterable[str]) -> list[str]:
    """Return those of the missing paths that are in a top-level folder of code or tests which the sdist partly has.

    For example, the sdist has tests/test_a.py and lacks tests/conftest.py. Downstream packagers may need these files.
    """
    shipped = {path.partition("/")[0] for path in sdist.files if "/" in path}
    neither_code_nor_tests = _NOT_A_PACKAGE & ~Kind.TEST
    folders = {top for top in shipped if not kinds_of_folders(f"{top}/", sdist.name) & neither_code_nor_tests}
    needed = []
    for path in paths:
        if path.partition("/")[0] in folders and not kinds_of(path) & Kind.NOTE:
            needed.append(path)
    return needed


def only_in_wheels(sdist: SdistFile, wheels: Iterable[WheelFile]) -> set[str]:
    """Return the wheels' files that the sdist lacks, except those that look generated by the build."""
    sdist_tree = tree_of_sdist(sdist)
    absent: set[str] = set()
    for wheel in wheels:
        absent.update(not_in_source(wheel, sdist_tree))
    return absent


def tracked_in_wheels(sdist: SdistFile, wheels: Iterable[WheelFile], source: SourceTree) -> set[str]:
    """Return the tracked files that the wheels ship, and that a wheel built from the sdist would lack."""
    sdist_tree = tree_of_sdist(sdist)
    absent: set[str] = set()
    for wheel in wheels:
        # Files are compared by installed path, since a backend may move them when it makes the sdist.
        lost = wheel.layout.site.keys() - sdist_tree.files_of(wheel).keys()
        for installed, tracked in source.files_of(wheel).items():
            if installed in lost and not _is_test_or_note(tracked, sdist):
                absent.add(tracked)
    return absent


def included_headers(sdist: SdistFile, paths: Iterable[str]) -> set[str]:
    """Return those of the missing paths that a C or C++ file in the sdist names in an `#include "..."`.

    Only file names are compared, so a path is left out if the sdist has a file of the same name in any folder.
    """
    present = set(map(posixpath.basename, sdist.files))
    candidates = [path for path in paths if posixpath.basename(path) not in present]
    if not candidates:
        return set()
    sources = []
    for path, member in sdist.files.items():
        is_readable = 0 < member.size <= _limits.SOURCE_SIZE
        if is_readable and path.endswith(_C_FAMILY) and not kinds_of(path, sdist.name) & _NOT_A_PACKAGE:
            sources.append(path)
    included = set()
    for _, code in sdist.read_each(sources):
        for name in re.findall(rb'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', code):
            included.add(posixpath.basename(name.decode(errors="replace")))
    return {path for path in candidates if posixpath.basename(path) in included}


def named_in(error: str, paths: Iterable[str]) -> list[str]:
    """Return the paths that an error message mentions.

    For src/demo/core.py, the message may say 'core.py', '/tmp/x/src/demo/core.py', 'src/demo' or "No module named
    'demo.core'".
    """
    names = _file_names_in(error)
    named = []
    for path in paths:
        if any(_is_named(place, names) for place in (path, *parents(path))):
            named.append(path)
    return named


def _file_names_in(error: str) -> set[str]:
    """Return the words of an error message that may be paths. A missing module a.b gives 'a/b' and 'a/b.py'."""
    mentioned = set(re.findall(r"""['"]([\w./+-]+)['"]""", error))
    for word in re.findall(r"[\w./+-]+", error.replace("\\", "/")):
        word = word.rstrip(".")
        # An unquoted word such as "build" is prose. It counts as a file name only if it has a slash or a dot.
        if "/" in word or "." in word:
            mentioned.add(word)
    modules = {name.replace(".", "/") for name in re.findall(r"No module named '([\w.]+)'", error)}
    names = {posixpath.normpath(name).lstrip("./") for name in mentioned | modules}
    for module in modules:
        names.add(f"{module}.py")
    return names


def _is_named(path: str, names: set[str]) -> bool:
    """Return whether one of the names is the end of a path, or is a longer path that ends with it."""
    for name in names:
        is_end_of_path = f"/{path}".endswith(f"/{name}")
        if is_end_of_path or name.endswith(f"/{path}"):
            return True
    return False


def untracked(sdist: SdistFile, source: SourceTree) -> list[str]:
    """Return the sdist's files that git neither tracks nor ignores, except those that the build made."""
    suspects = untracked_or_ignored(sdist, source)
    return sorted(suspects - source.ignored_among(suspects))


def untracked_or_ignored(sdist: SdistFile, source: SourceTree) -> set[str]:
    """Return the sdist's files that git does not track, except those that the build made. Ignored files count."""
    tracked = source.files
    input_stems = {posixpath.splitext(path)[0] for path in tracked if path.endswith(_GENERATOR_INPUTS)}
    not_tracked = set()
    for path in sdist.files:
        if path in tracked or not sdist.resolve(path):
            continue
        if not _looks_generated(path, sdist, input_stems):
            not_tracked.add(path)
    return not_tracked - _copied_by_the_build(not_tracked, sdist, source)


def _copied_by_the_build(paths: set[str], sdist: SdistFile, source: SourceTree) -> set[str]:
    """Return those of the sdist's paths that the build copied from elsewhere in the repository.

    Such a path does not exist in the checkout, but git tracks a file with the same contents. For example, the sdist of
    a workspace's member often gets the README and the licence from the top of the repository.
    """
    checkout = source.checkout
    if checkout is None:
        return set()
    members = {}
    for path in paths:
        member = sdist.resolve(path)
        if member and not os.path.lexists(checkout.folder / path):
            members[path] = member
    digests = checkout.tracked_digests({member.size for member in members.values()})
    copies = {path for path, member in members.items() if member.digest in digests}
    # An empty file has the same digest as any other empty file. So it counts as copied only if a non-empty file in its
    # folder was copied too.
    folders = {posixpath.dirname(path) for path in copies if members[path].size}
    return {path for path in copies if posixpath.dirname(path) in folders}


def _looks_generated(path: str, sdist: SdistFile, input_stems: set[str]) -> bool:
    """Return whether a file's name or its first bytes suggest that the build wrote it.

    `input_stems` are the paths of the tracked inputs of generators, without a suffix: 'demo/core' for demo/core.pyx.
    """
    if path in GENERATED_IN_SDIST or is_metadata(path) or has_generated_name(path):
        return True
    if path in input_stems:  # For example, config.h is made from config.h.in.
        return True
    if posixpath.splitext(path)[0] in input_stems and not path.endswith(".py"):  # core.c is made from core.pyx.
        return True
    return bool(re.search(rb"(?i)generated|do not edit", sdist.files[path].head))


def _is_test_or_note(path: str, sdist: SdistFile) -> bool:
    return bool(kinds_of(path, sdist.name) & (Kind.TEST | Kind.NOTE))


def _package_folders(sdist: SdistFile, wheels: Iterable[WheelFile], source: SourceTree) -> set[str]:
    """Return the folders in the source that hold the project's packages.

    A namespace may also hold other projects' packages. So a folder in a namespace counts only if the sdist has it,
    a wheel ships it or it is named after the project.
    """
    modules = [path for path in source.files if path.endswith(".py")]
    regular_packages = {posixpath.dirname(path) for path in modules if path.endswith("/__init__.py")}
    candidates = set()
    for folder in regular_packages:
        is_subpackage = not regular_packages.isdisjoint(parents(folder))
        if is_subpackage:
            continue
        is_near_the_top = folder.count("/") <= 1  # For example, demo or src/demo.
        if is_near_the_top or (folder.startswith("src/") and f"{folder}/__init__.py" in sdist.files):
            candidates.add(folder)

    for folder in folders_above(modules):
        if _is_named_for(sdist.name, folder, regular_packages):
            candidates.add(folder)

    for wheel in wheels:
        for installed, source_path in source.files_of(wheel).items():
            if "/" in installed and installed in wheel.layout.site and source_path.endswith(".py"):
                candidates.add(posixpath.dirname(source_path))

    return {folder for folder in candidates if _may_be_a_package(folder, sdist.name)}


def _may_be_a_package(folder: str, project: str) -> bool:
    """Return whether a folder is not one of tests, benchmarks, examples, documentation or tools."""
    return not kinds_of_folders(f"{folder}/".removeprefix("src/"), project) & _NOT_A_PACKAGE


def _is_named_for(project: str, folder: str, packages: set[str]) -> bool:
    """Return whether a folder is named after the project, as acme/tides is for acme-tides.

    A folder that only wraps the package, such as the outer one in demo/demo, does not count.
    """
    name = folder.removeprefix("src/")
    wraps_the_package = not packages.isdisjoint([f"{folder}/{name}", f"{folder}/src/{name}"])
    return canonicalize_name(name.replace("/", "-")) == project and not wraps_the_package
