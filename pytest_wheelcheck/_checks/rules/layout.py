"""Rules on where the wheel puts its files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._analysis import top_level
from ..._analysis.strays import Stray, is_document, strays
from ..._edits.wanted_change import DROP, ship_module
from ..._finding import Severity
from ..._text import listing
from ..._wheel.layout import SCHEMES, is_named_as_extension
from ..._wheel.metadata import extras_of, is_interpreter_name
from ..._wheel.paths import Kind, generic_kinds, kinds_of
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, about, rule

if TYPE_CHECKING:
    from ..._backends import Backend

_SYSTEM_FOLDERS = ("etc/", "usr/", "var/", "opt/", "srv/", "lib/systemd/", "lib/udev/")

_DEVELOPMENT_EXTRAS = frozenset(("test", "tests", "testing", "lint", "typing", "dev"))


@rule(
    "data-scheme-invalid",
    "error",
    summary="The .data folder is misnamed or is a file, or holds something other than purelib, platlib, headers, "
    "scripts and data.",
    cause="A build step or include rule wrote directly into the .data folder, or the version changed mid-build. pip "
    "treats any top-level *.data as that folder.",
    fix="put each file below one of the five scheme folders, such as NAME-VERSION.data/data/",
)
def data_scheme_invalid(evidence: Evidence) -> Iterator[Problem]:
    layout = evidence.wheel.layout
    data_folder = layout.data
    if layout.dist_info:
        data_folder = layout.dist_info.removesuffix(".dist-info") + ".data"
    unknown: dict[str, list[str]] = {}
    misnamed: dict[str, list[str]] = {}
    for name in layout.files:
        root = name.partition("/")[0]
        if root.endswith(".data") and root != data_folder:
            misnamed.setdefault(root, []).append(name)
            continue
        if name == data_folder:
            yield Problem("the .data folder is a file", (name,), listed=True)
        scheme, path = layout.destination(name)
        if scheme == "site":
            continue
        if not path:
            unknown.setdefault("a file directly in the .data folder", []).append(name)
        elif scheme not in SCHEMES:
            unknown.setdefault(f"the .data folder has the unknown scheme {scheme!r}", []).append(name)
    for message, names in unknown.items():
        yield from about(names, message)
    for root, names in misnamed.items():
        hint = f"rename it: to {data_folder} if it holds scheme folders, or else to a name that does not end in .data"
        yield from about(names, f"pip takes {root} for the .data folder, and uv looks only for {data_folder}", hint)


@rule(
    "script-invalid",
    "error",
    summary="The .data/scripts folder has a subfolder, or a file with a name such as `python`.",
    cause="A pattern for scripts matched a whole tree. pip installs such a wheel, but uv refuses it.",
    fix="list each script as a file, under a name of its own, or declare it in [project.scripts]",
)
def script_invalid(evidence: Evidence) -> Iterator[Problem]:
    layout = evidence.wheel.layout
    nested, reserved = set(), set()
    for info in evidence.wheel.archive.members:  # Unlike `files`, `members` has empty folders.
        name = info.orig_filename
        scheme, path = layout.destination(name)
        is_in_bin = scheme == "scripts" or (scheme == "data" and path.startswith("bin/"))
        if scheme == "scripts" and "/" in path:
            nested.add(name)
        elif is_in_bin and is_interpreter_name(path.removeprefix("bin/")):
            reserved.add(name)
    yield from about(nested, "a folder among the scripts, which uv refuses")
    yield from about(reserved, "would replace the environment's interpreter")


@rule(
    "empty-wheel",
    "warning",
    summary="The wheel installs nothing, or only documents, and is not a metapackage.",
    cause="The backend found no package: the src layout is not configured, __init__.py is missing, or the package is "
    "not named after the project.",
    fix="name the packages in the backend's configuration",
    needs=("METADATA",),
)
def empty_wheel(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if _is_empty(wheel):
        files = _files_besides_metadata(wheel)
        holds = f"only {listing(files)}" if files else "nothing but its metadata"
        yield Problem(f"the wheel is empty: it holds {holds}", wanted_change=ship_module(wheel.name.replace("-", "_")))


def _files_besides_metadata(wheel: WheelFile) -> list[str]:
    return [name for name in wheel.archive.files if name.partition("/")[0] not in wheel.layout.dist_infos]


def _is_empty(wheel: WheelFile) -> bool:
    """Return whether the wheel installs nothing but documents, and is not a metapackage."""
    if wheel.layout.modules:
        return False
    for name in _files_besides_metadata(wheel):
        in_manual = generic_kinds(name.partition("/")[0]) & Kind.DOCUMENTATION or "/share/doc/" in name
        if not (is_document(name) or name.endswith("py.typed") or in_manual):
            return False
    return not _is_metapackage(wheel)


def _is_metapackage(wheel: WheelFile) -> bool:
    """Return whether a wheel without code exists only to install its requirements."""
    requirements = wheel.metadata.requirements
    if any(_is_part_of_the_project(requirement, wheel) for requirement in requirements):
        return True
    if wheel.metadata.extras & _DEVELOPMENT_EXTRAS or not requirements:
        # A project with an extra such as "test" is meant to have code. A wheel with no requirements installs nothing,
        # so it is no metapackage either.
        return False
    pinned = [requirement for requirement in requirements if _pinned_versions(requirement)]
    is_mostly_pinned = len(pinned) > len(requirements) / 2
    are_all_in_extras = all(extras_of(requirement) for requirement in requirements)
    if are_all_in_extras and not is_mostly_pinned:
        # If every requirement is in an extra, these are probably the optional features of a library that lost its code.
        # The exception is a metapackage such as cuda-toolkit, whose extras pin exact versions.
        return False
    return not _claims_to_have_code(wheel)


def _is_part_of_the_project(requirement: Requirement, wheel: WheelFile) -> bool:
    """Return whether a requirement is named after the project, as demo-core is, or is pinned to its version."""
    name = canonicalize_name(requirement.name)
    first_word = name.partition("-")[0]
    # The requirement either contains the project's name, or starts with that name without 'py' or 'python'. So
    # demo-core counts as part of both demo and python-demo.
    is_named_alike = wheel.name in name or set(_name_words(wheel)) <= {first_word}
    if is_named_alike and name != wheel.name:
        return True
    return str(wheel.version) in _pinned_versions(requirement)


def _claims_to_have_code(wheel: WheelFile) -> bool:
    """Return whether the README, an entry point or the metadata shows that the project should have a module."""
    bare_name = "-".join(_name_words(wheel)) or wheel.name
    # The project demo-tool may be imported as demotool, demo_tool or demo.tool.
    spellings = [re.escape(name).replace(r"\-", "[_.]?") for name in (wheel.name, bare_name)]
    own_module = f"(?:{'|'.join(spellings)})"
    shows_import = re.search(rf"(?im)^[\s>]*(from|import) {own_module}\b", wheel.metadata.description)
    has_own_script = any(re.match(rf"(?i){own_module}\b", entry.value) for entry in wheel.entry_points)
    return bool(shows_import or has_own_script or wheel.top_level_txt or wheel.metadata.get("Import-Name"))


def _name_words(wheel: WheelFile) -> list[str]:
    """Return the words of the project's name, without 'py' and 'python'."""
    return [word for word in wheel.name.split("-") if word not in ("py", "python")]


def _pinned_versions(requirement: Requirement) -> list[str]:
    return [specifier.version for specifier in requirement.specifier if specifier.operator == "=="]


@rule(
    "stray-top-level",
    "warning",
    summary="The wheel puts tests, docs, include/, lib/, a generic name such as app/, or loose files directly in "
    "site-packages. Only a note if that looks deliberate, or for other folders without modules.",
    cause="Package discovery took every folder, an include rule for the sdist also applies to the wheel, or CMake "
    "installed a dependency. Such names collide between projects.",
    fix="ship only the project's own packages",
)
def stray_top_level(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if wheel.has("METADATA") and _is_empty(wheel):
        return  # empty-wheel already lists these documents.
    for stray in strays(wheel):
        severity: Severity | None = "note" if stray.may_be_meant else None
        if hint := _advice_on_absolute_target(wheel, stray):
            yield from about(stray.paths, stray.what, hint, severity)
        elif _may_be_needed(wheel, stray):
            hint = (
                "move what the code needs into the project's own package; otherwise "
                + _backend_of(wheel).exclude_advice
            )
            yield from about(stray.paths, stray.what, hint, severity)
        elif stray.folder in top_level.PREFIX_FOLDERS:
            hint = "if CMake installs it for a dependency, give that add_subdirectory() EXCLUDE_FROM_ALL; or "
            yield from about(stray.paths, stray.what, hint + _backend_of(wheel).exclude_advice, severity)
        else:
            yield from about(stray.paths, stray.what, severity=severity, wanted_change=DROP)


def _backend_of(wheel: WheelFile) -> type[Backend]:
    from ..._backends import backend_of_wheel

    return backend_of_wheel(wheel)


def _advice_on_absolute_target(wheel: WheelFile, stray: Stray) -> str:
    """Return advice if the files look meant for a folder such as /etc, which setuptools puts in site-packages."""
    backend = _backend_of(wheel)
    if not backend.absolute_target_advice:
        return ""
    if not all(path.startswith(_SYSTEM_FOLDERS) for path in stray.paths):
        return ""
    folder = posixpath.commonpath([posixpath.dirname(path) for path in stray.paths])
    return f"{backend.absolute_target_advice.format(folder=folder)}; otherwise {backend.exclude_advice}"


def _may_be_needed(wheel: WheelFile, stray: Stray) -> bool:
    """Return whether the package may need these stray files, so that `wheelcheck fix` must not drop them.

    Tests, documents and build settings are never needed. Other code and data may be.
    """
    if stray.folder:
        return stray.folder not in top_level.stray_folders(wheel)
    return not all(_is_never_needed(path) for path in stray.paths)


def _is_never_needed(path: str) -> bool:
    from ..._backends import CONFIGURATION

    is_build_setting = path in (*CONFIGURATION, "PKG-INFO", "tox.ini", "noxfile.py")
    return is_build_setting or is_document(path) or bool(kinds_of(path) & Kind.TEST)


def _reported_as_stray(wheel: WheelFile) -> set[str]:
    """Return the top-level folders that stray-top-level warns of, so that no other rule advises declaring them."""
    return {stray.folder for stray in strays(wheel) if not stray.may_be_meant}


@rule(
    "top-level-txt-mismatch",
    "warning",
    summary="top_level.txt omits a shipped package or module. Only a note if it only has extra names.",
    cause="An egg-info or build folder is stale, or a shipped package is not declared. importlib.metadata uses the "
    "file to map import names to projects.",
    fix="delete *.egg-info and build/, declare every shipped package, and build again",
)
def top_level_txt_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    undeclared, unshipped = top_level.against_txt(wheel)
    if undeclared:
        undeclared -= _reported_as_stray(wheel)
    if difference := _disagreement(undeclared, unshipped):
        paths = (wheel.in_dist_info("top_level.txt"),)
        yield Problem(
            f"top_level.txt {difference}",
            paths,
            severity="warning" if undeclared else "note",
            subjects=tuple(sorted({*undeclared, *unshipped})),
        )


@rule(
    "import-name-mismatch",
    "warning",
    summary="Import-Name or Import-Namespace (PEP 794) disagrees with the files. Only a note if a missing name may be "
    "in another wheel of the release, since they share one list.",
    cause="A package was renamed, added or lost, and import-names was not updated.",
    fix="make import-names and import-namespaces in [project] list what the wheel ships",
    needs=("METADATA",),
)
def import_name_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if not (wheel.metadata.get_all("Import-Name") or wheel.metadata.get_all("Import-Namespace")):
        return
    declared, layout = wheel.metadata.import_names, wheel.layout
    absent = set()
    for name in declared:
        if name not in layout.modules and not layout.has_folder(name):
            absent.add(name)
    roots = {name.partition(".")[0] for name in declared} | _reported_as_stray(wheel)
    undeclared = [name for name in top_level.with_code(layout) - roots if not name.startswith("_")]
    if difference := _disagreement(undeclared, absent):
        # All the wheels of a release declare the same names, so a name that this wheel lacks may be in another one.
        # That is plausible for any name in a platform wheel. In a pure wheel it is plausible only for a private name
        # such as '_speedups', which may be an extension module.
        are_private = all(name.rpartition(".")[2].startswith("_") for name in absent)
        may_be_elsewhere = wheel.platforms != {"pure"} or are_private
        is_harmless = may_be_elsewhere and absent != declared and not undeclared
        severity: Severity = "note" if is_harmless else "warning"
        yield Problem(
            f"Import-Name {difference}",
            (wheel.in_dist_info("METADATA"),),
            severity=severity,
            subjects=tuple(sorted({*undeclared, *absent})),
        )


def _disagreement(undeclared: Collection[str], unshipped: Collection[str]) -> str:
    """Return text such as 'leaves out a, and names b, which the wheel does not have', or '' if both are empty."""
    clauses = []
    if undeclared:
        clauses.append(f"leaves out {listing(sorted(undeclared))}")
    if unshipped:
        clauses.append(f"names {listing(sorted(unshipped))}, which the wheel does not have")
    return ", and ".join(clauses)


@rule(
    "module-shadowed",
    "warning",
    summary="A module cannot be imported, because a package has the same name.",
    cause="A module became a package, or the reverse, and the old one lingers in a build folder.",
    fix="delete the one that is out of date, and build from a clean checkout",
)
def module_shadowed(evidence: Evidence) -> Iterator[Problem]:
    layout = evidence.wheel.layout
    for folder in sorted(layout.folders):
        package = layout.site.get(f"{folder}/__init__.py")
        if not package:
            continue
        for module in layout.modules.get(folder.replace("/", "."), ()):
            if _is_plain_module(module):
                yield Problem(f"{module} is hidden by the package {package}", (module, package))


def _is_plain_module(path: str) -> bool:
    """Return whether a file is certainly a module, and not an __init__. A bare NAME.so may be a library."""
    return "/__init__." not in path and (path.endswith(".py") or is_named_as_extension(path))
