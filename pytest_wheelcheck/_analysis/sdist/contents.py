"""An sdist's files against those that git tracks, and against what the wheels ship."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from packaging.utils import canonicalize_name

from ... import _limits
from ..._backends import GENERATED_IN_SDIST, OUTPUT_PREFIXES
from ..._sources.checkout.files import own_repository
from ..._wheel.layout import parents
from ..._wheel.litter import Litter, litter_of
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile
from ..compare.file_roles import is_for_users
from ..compare.parity import has_generated_name, not_in_source
from ..compare.source import SourceTree, tree_of_sdist
from ..secrets import FIXTURE

_NO_PACKAGE = Kind.TEST | Kind.BENCHMARK_SUITE | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.TOOL
_MADE_FROM = (".pyx", ".py", ".i", ".in", ".tp", ".proto", ".po", ".ui", ".scss", ".ts", ".y", ".l")
_C_FAMILY = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".m", ".mm", ".cu")


def is_metadata(path: str) -> bool:
    """Whether it is to an sdist what the dist-info folder is to a wheel."""
    return path == "PKG-INFO" or bool(litter_of(path) & Litter.EGG_INFO)


def is_in_git(source: SourceTree) -> bool:
    """If not, its files are all that lie in its folder."""
    return bool(source.folder and own_repository(source.folder.resolve()))


def lacking(sdist: SdistFile, tracked: Iterable[str]) -> list[str]:
    """The tracked files that it lacks, but for those that serve only a checkout, such as the settings of CI."""
    links = {path for path, member in sdist.files.items() if member.link}
    absent = (path for path in tracked if path not in sdist.files and links.isdisjoint(parents(path)))
    return sorted(path for path in absent if not litter_of(path) or is_for_users(path))


def left_by_tools(sdist: SdistFile) -> set[str]:
    """The files of virtual environments under any name, and what earlier builds of the project left."""
    markers = (path for path in sdist.files if path.endswith("/pyvenv.cfg"))
    folders = [path.removesuffix("pyvenv.cfg") for path in markers if not kinds_of_folders(path, sdist.name) & FIXTURE]
    # A bundler writes to build/lib/ too, but no modules.
    if any(path.startswith(OUTPUT_PREFIXES) and path.endswith(".py") for path in sdist.files):
        folders += OUTPUT_PREFIXES
    releases = (path for path in sdist.files if path.startswith("dist/") and path.endswith((".whl", ".tar.gz")))
    return {*releases, *(path for path in sdist.files if path.startswith(tuple(folders)))}


def in_packages(paths: Iterable[str], sdist: SdistFile, wheels: Iterable[WheelFile], source: SourceTree) -> list[str]:
    """Those that the project's packages need: their modules and data, and the sources of their extensions."""
    own = _package_folders(sdist, wheels, source)
    return [
        path
        for path in paths
        if not own.isdisjoint(parents(path)) and not kinds_of(path, sdist.name) & (Kind.TEST | Kind.NOTE)
    ]


def installed_among(paths: set[str], sdist: SdistFile, wheels: Iterable[WheelFile]) -> set[str]:
    """Return those of the sdist's paths that the wheels install, or that are modules of its packages."""
    own = tree_of_sdist(sdist)
    found = {path for path in in_packages(paths, sdist, (), own) if path.endswith(".py")}
    for wheel in wheels:
        for installed, path in own.installed(wheel, paths).items():
            if installed in wheel.layout.site or installed in wheel.layout.folders:
                found.add(path)
    return found


def in_incomplete_folders(sdist: SdistFile, paths: Iterable[str]) -> list[str]:
    """Return the paths in a top folder of code or tests that the sdist has a part of. Packagers may need the rest."""
    shipped = {path.partition("/")[0] for path in sdist.files if "/" in path}
    folders = {
        folder for folder in shipped if not kinds_of_folders(f"{folder}/", sdist.name) & _NO_PACKAGE & ~Kind.TEST
    }
    return [path for path in paths if path.partition("/")[0] in folders and not kinds_of(path) & Kind.NOTE]


def only_in_wheels(sdist: SdistFile, wheels: Iterable[WheelFile]) -> set[str]:
    """The wheels' files that it lacks, and that do not look made by the build."""
    own = tree_of_sdist(sdist)
    return {name for wheel in wheels for name in not_in_source(wheel, own)}


def tracked_in_wheels(sdist: SdistFile, wheels: Iterable[WheelFile], source: SourceTree) -> set[str]:
    """The paths in the checkout of what the wheels have, and a wheel built from the sdist would not."""
    own = tree_of_sdist(sdist)
    found: set[str] = set()
    for wheel in wheels:
        # By where they install, since a backend may move files when it makes the sdist.
        lost = wheel.layout.site.keys() - own.files_of(wheel).keys()
        found.update(tracked for installed, tracked in source.files_of(wheel).items() if installed in lost)
    return {path for path in found if not kinds_of(path, sdist.name) & (Kind.TEST | Kind.NOTE)}


def included_headers(sdist: SdistFile, paths: Iterable[str]) -> set[str]:
    """Return the paths that a C or C++ file of the sdist includes, while it has no other file of that name."""
    present = set(map(posixpath.basename, sdist.files))
    candidates = [path for path in paths if posixpath.basename(path) not in present]
    if not candidates:
        return set()
    sources = []
    for path, member in sdist.files.items():
        is_readable = 0 < member.size <= _limits.SOURCE_SIZE
        if is_readable and path.endswith(_C_FAMILY) and not kinds_of(path, sdist.name) & _NO_PACKAGE:
            sources.append(path)
    included = set()
    for _, code in sdist.read_each(sources):
        for name in re.findall(rb'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', code):
            included.add(posixpath.basename(name.decode(errors="replace")))
    return {path for path in candidates if posixpath.basename(path) in included}


def named_in(error: str, paths: Iterable[str]) -> list[str]:
    """Those that an error's message names: by the end of their path, by a longer one, as a folder or as a module."""
    words = {word.rstrip(".") for word in re.findall(r"[\w./+-]+", error.replace("\\", "/"))}
    quoted = set(re.findall(r"""['"]([\w./+-]+)['"]""", error))
    modules = {name.replace(".", "/") for name in re.findall(r"No module named '([\w.]+)'", error)}
    # A bare word of a sentence, such as "build", is no name of a file.
    names = {word for word in words if "/" in word or "." in word} | quoted | modules
    names = {posixpath.normpath(name).lstrip("./") for name in names} | {f"{name}.py" for name in modules}

    def is_named(place: str) -> bool:
        return any(f"/{place}".endswith(f"/{name}") or name.endswith(f"/{place}") for name in names)

    return [path for path in paths if any(map(is_named, (path, *parents(path))))]


def untracked(sdist: SdistFile, source: SourceTree) -> list[str]:
    """The files that git neither tracks nor ignores, and that do not look made by the build."""
    suspects = unexplained(sdist, source)
    return sorted(suspects - source.ignored_among(suspects))


def unexplained(sdist: SdistFile, source: SourceTree) -> set[str]:
    """As `untracked`, with those that git ignores."""
    tracked = source.files
    stems = {posixpath.splitext(path)[0] for path in tracked if path.endswith(_MADE_FROM)}

    def is_generated(path: str) -> bool:
        is_derived = path in stems or (posixpath.splitext(path)[0] in stems and not path.endswith(".py"))
        says_so = re.search(rb"(?i)generated|do not edit", sdist.files[path].head)
        return bool(path in GENERATED_IN_SDIST or is_metadata(path) or is_derived or says_so)

    others = (path for path in sdist.files if path not in tracked and sdist.resolve(path))
    return {path for path in others if not (is_generated(path) or has_generated_name(path))}


def _package_folders(sdist: SdistFile, wheels: Iterable[WheelFile], source: SourceTree) -> set[str]:
    """A namespace may hold the packages of other projects too, so a folder of one needs a sign that it is ours."""
    modules = [path for path in source.files if path.endswith(".py")]
    regular = {posixpath.dirname(path) for path in modules if path.endswith("/__init__.py")}
    outermost = {folder for folder in regular if regular.isdisjoint(parents(folder))}
    found = {folder for folder in outermost if folder.count("/") <= 1}  # at the top, or in a folder such as src/
    found |= {folder for folder in outermost if folder.startswith("src/") and f"{folder}/__init__.py" in sdist.files}
    with_code = {folder for path in modules for folder in parents(path)}
    found |= {folder for folder in with_code if _is_named_for(sdist.name, folder, regular)}
    for wheel in wheels:
        shipped = (there for path, there in source.files_of(wheel).items() if "/" in path and path in wheel.layout.site)
        found |= {posixpath.dirname(path) for path in shipped if path.endswith(".py")}
    return {each for each in found if not kinds_of_folders(f"{each}/".removeprefix("src/"), sdist.name) & _NO_PACKAGE}


def _is_named_for(project: str, folder: str, packages: set[str]) -> bool:
    """As acme/tides is for acme-tides. A folder of that name around the package itself only holds it."""
    name = folder.removeprefix("src/")
    is_around = not packages.isdisjoint([f"{folder}/{name}", f"{folder}/src/{name}"])
    return canonicalize_name(name.replace("/", "-")) == project and not is_around
