"""Rules on the dist-info folder and what its files declare."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator

from packaging.tags import Tag
from packaging.utils import canonicalize_name, canonicalize_version
from packaging.version import Version

from ..._analysis import validation
from ..._finding import Severity
from ..._text import listing
from ..._wheel.layout import split_dist_info
from ..._wheel.licences import is_licence_name, licence_path
from ..._wheel.metadata import SCRIPT_GROUPS, EntryPoint, has_overlong_number, is_interpreter_name
from ..._wheel.pythons import is_taken_by_some_python
from ..._wheel.tags import parse_platform
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, about, rule


@rule(
    "dist-info-invalid",
    "error",
    summary="The dist-info folder is missing, misnamed or incomplete, or there are several.",
    cause="An installed project was among the packaged files, or the archive was made by hand.",
    fix="build from a clean checkout, so that the one NAME-VERSION.dist-info is the backend's own",
)
def dist_info_invalid(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    layout = wheel.layout
    if not layout.dist_infos:
        deeper = [name for name in wheel.archive.files if name.endswith(".dist-info/WHEEL")]
        where = f"; one lies deeper, in {posixpath.dirname(deeper[0])}" if deeper else ""
        yield Problem(f"there is no .dist-info folder at the archive's root{where}")
    else:
        # Installers also count an empty .dist-info folder, and pip even counts a file with such a name.
        roots = {info.orig_filename.partition("/")[0] for info in wheel.archive.members}
        dist_infos = [root for root in roots if root.endswith(".dist-info")]
        if len(dist_infos) > 1:
            yield from about(dist_infos, "more than one .dist-info folder")
    if layout.dist_info is None:
        return
    _, version_in_name = split_dist_info(layout.dist_info)
    if not version_in_name:
        yield Problem(f"{layout.dist_info} is not named NAME-VERSION.dist-info", (layout.dist_info,))
    absent = [wheel.in_dist_info(name) for name in ("METADATA", "WHEEL", "RECORD") if not wheel.has(name)]
    yield from about(absent, "a required file is absent")
    if wheel.has("WHEEL"):
        path, version = wheel.in_dist_info("WHEEL"), wheel.wheel_file.get("Wheel-Version")
        if fault := wheel.wheel_file.encoding_fault():
            yield Problem(f"WHEEL {fault}", (path,), "write it as plain UTF-8")
        elif not re.fullmatch(r"1\.\d+", version or ""):
            stated = f"Wheel-Version {version}" if version else "no Wheel-Version"
            yield Problem(f"WHEEL has {stated}, and installers support only 1.x", (path,), "write 'Wheel-Version: 1.0'")


@rule(
    "metadata-invalid",
    "error",
    summary="METADATA has an invalid field or encoding, or a broken header that hides later fields.",
    cause="Old backends copy any text into METADATA. Current installers skip or refuse such a wheel.",
    fix="correct the field in pyproject.toml, setup.cfg or setup.py, and build with a current backend",
    needs=("METADATA",),
)
def metadata_invalid(evidence: Evidence) -> Iterator[Problem]:
    path = evidence.wheel.in_dist_info("METADATA")
    for subject, fault in validation.faults(evidence.wheel.metadata):
        yield Problem(f"METADATA: {fault}", (path,), subjects=(subject,))


@rule(
    "name-version-mismatch",
    "error",
    summary="The file name, the dist-info folder and METADATA disagree on the name or version. If wheelcheck built the "
    "wheel, its version must also match the sdist's; losing a suffix such as `.dev3+g1a2b3c` in a build of a checkout "
    "is a note.",
    cause="The file was renamed after the build, or the version changed during it.",
    fix="set the name and version in the project and build again; do not rename the file",
    needs=("METADATA",),
    may_use=("origin",),
)
def name_version_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    names, versions = {}, {}
    if wheel.parsed_name:
        names["the file name"], versions["the file name"] = wheel.filename.split("-")[:2]
    names["the dist-info folder"], versions["the dist-info folder"] = split_dist_info(wheel.layout.dist_info or "")
    names["METADATA"] = wheel.metadata.get("Name") or ""
    versions["METADATA"] = wheel.metadata.get("Version") or ""
    if disagreement := _disagreement(names, canonicalize_name):
        yield Problem(f"the name is {disagreement}", (wheel.in_dist_info("METADATA"),))
    if disagreement := _disagreement(versions, comparable_version):
        yield Problem(f"the version is {disagreement}", (wheel.in_dist_info("METADATA"),))
    if sdist_version := _other_version_of_sdist(evidence):
        yield Problem(
            f"the version is {wheel.version}, but {sdist_version} in the sdist that it was built from",
            (wheel.in_dist_info("METADATA"),),
            "the build works out its version anew, and an sdist has no git history; read the version from PKG-INFO "
            "where that file exists, or write it to a file that goes into the sdist",
            "note" if _is_between_releases(evidence, sdist_version) else None,
        )


def _disagreement(value_by_place: dict[str, str], normalise: Callable[[str], str]) -> str:
    """Return words such as '1.0 in the file name, 1.1 in METADATA', or '' if the places that have a value agree."""
    stated = {place: value for place, value in value_by_place.items() if value}
    distinct = {normalise(value) for value in stated.values()}
    if len(distinct) < 2:
        return ""
    return ", ".join(f"{value} in {place}" for place, value in stated.items())


def _other_version_of_sdist(evidence: Evidence) -> Version | None:
    """Return the version of the sdist that the wheel was built from, if it differs from the wheel's version."""
    if not (evidence.origin.sdist and evidence.wheel.version):
        return None
    from ..._wheel.sdistfile import SdistFile

    parsed_name = SdistFile(evidence.origin.sdist).parsed_name
    if parsed_name is None:
        return None
    _, sdist_version = parsed_name
    return sdist_version if sdist_version != evidence.wheel.version else None


def _is_between_releases(evidence: Evidence, sdist_version: Version) -> bool:
    """Return whether a build made only for testing has the sdist's version apart from a development suffix.

    For example, the sdist is 1.2.dev3+g1a2b3c and the wheel is 1.2. A real release is not affected, because the package
    index refuses a version with a local part such as '+g1a2b3c'.
    """
    version = evidence.wheel.version
    has_same_numbers = version is not None and version.release == sdist_version.release
    return evidence.origin.is_for_testing and has_same_numbers and sdist_version.local is not None


def comparable_version(value: str) -> str:
    """Normalise a version, so that its spellings in METADATA, a file name and a folder name compare equal."""
    # Old tools wrote '_' for the '+' and '!' of a version in file and folder names.
    if has_overlong_number(value):
        return value
    canonical = canonicalize_version(value.replace("_", "+", 1))
    return re.sub(r"[^a-z0-9]+", ".", canonical.lower())


@rule(
    "tag-uninstallable",
    "error",
    summary="No installer accepts one of the tags: it names an impossible macOS version, or an impossible Python and "
    "ABI pair such as py3-abi3 or cp313t-cp313t. Only a note if another tag works.",
    cause="The tag was set by hand, or from a deployment target such as 13.3. From macOS 11 on, the minor version must "
    "be 0, and arm64 needs at least 11.",
    fix="let the backend choose the Python and ABI tags, and set MACOSX_DEPLOYMENT_TARGET to a whole version",
)
def tag_uninstallable(evidence: Evidence) -> Iterator[Problem]:
    platforms = {tag.platform: parse_platform(tag.platform) for tag in evidence.wheel.tags}
    refused = [tag for tag, platform in platforms.items() if not platform.installs(platform)]
    if refused:
        severity: Severity = "error" if len(refused) == len(platforms) else "note"
        yield Problem(
            f"no installer accepts the platform tag {listing(sorted(refused))}",
            hint="set MACOSX_DEPLOYMENT_TARGET to a whole version, such as 13.0 or 14.0, and build again",
            severity=severity,
            subjects=tuple(sorted(refused)),
        )
    yield from _uninstallable_pythons(evidence.wheel.tags)


def _uninstallable_pythons(tags: frozenset[Tag]) -> Iterator[Problem]:
    accepted = {tag for tag in tags if is_taken_by_some_python(tag)}
    interpreters = {tag.interpreter for tag in accepted}
    abis = {tag.abi for tag in accepted}
    refused = set()
    for tag in tags - accepted:
        # A compressed tag set such as cp312.cp313-cp312.cp313 also expands to impossible pairs like cp312-cp313. Ignore
        # such a pair if its Python and its ABI each appear in a valid pair too.
        if tag.interpreter in interpreters and tag.abi in abis:
            continue
        refused.add(str(tag) if tag.platform == "any" else f"{tag.interpreter}-{tag.abi}")
    names = sorted(refused)
    if names:
        yield Problem(
            f"no installer accepts the tag {listing(names)}",
            hint="use a pair that an interpreter has: cp312-cp312, cp313-cp313t for free threading, cp310-abi3 for the "
            "stable ABI, or py3-none; an ABI also needs a platform",
            severity="note" if accepted else "error",
            subjects=tuple(names),
        )


@rule(
    "placeholder-version",
    "warning",
    summary="The version is 0.0.0 or contains `unknown`, or the name is UNKNOWN. If the sdist had a real version, "
    "`name-version-mismatch` reports it instead.",
    cause="The backend found no version or no [project] table: the clone has no tags, a versioning plugin is missing "
    "from the build requirements, or setuptools is too old.",
    fix="fetch the tags (fetch-depth: 0), and check `version`, `dynamic` and [build-system] requires",
    may_use=("origin",),
)
def placeholder_version(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if wheel.name == "unknown":
        yield Problem(
            f"the name is UNKNOWN and the version {wheel.version}: the backend did not read the project's metadata",
            hint="set `name` in [project], and require setuptools>=61 in [build-system]",
        )
    elif wheel.version and _is_placeholder(wheel.version):
        sdist_version = _other_version_of_sdist(evidence)
        if sdist_version is None or _is_placeholder(sdist_version):
            yield Problem(f"the version is the placeholder {wheel.version}")


def _is_placeholder(version: Version) -> bool:
    return not any(version.release) or "unknown" in (version.local or "")


@rule(
    "license-file-missing",
    "error",
    summary="A License-File that METADATA declares is not shipped. Only a note when there is no licence file at all.",
    cause="The licence file is not in the sdist, or has a name that the backend does not look for.",
    fix='set `license-files = ["LICENSE"]` in [project], and check that the sdist has the file',
    needs=("METADATA",),
)
def license_file_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    declared = wheel.metadata.get_all("License-File")
    absent = [name for name in declared if not licence_path(wheel, name)]
    yield from about(absent, "declared as License-File but not shipped")
    if not (declared or wheel.licences or _has_licence_outside_dist_info(wheel)):
        yield Problem("the wheel has no licence file", severity="note")


def _has_licence_outside_dist_info(wheel: WheelFile) -> bool:
    """Return whether a licence file is at the root, directly in a top-level folder, or in the .data folder."""
    for name in wheel.archive.files:
        is_near_root = name.count("/") <= 1 or name.startswith(f"{wheel.layout.data}/")
        if is_near_root and is_licence_name(name):
            return True
    return False


@rule(
    "entry-point-invalid",
    "error",
    summary="entry_points.txt has bad syntax, a bad encoding or a duplicate, or a script has no function or a "
    "forbidden name.",
    cause="A script must be `name = module:function`. Installers refuse anything else, or write a broken launcher.",
    fix='write it as name = "package.module:function" in [project.scripts]',
)
def entry_point_invalid(evidence: Evidence) -> Iterator[Problem]:
    if not evidence.wheel.read_dist_info("entry_points.txt"):
        return
    from ..._analysis.entry_point_file import file_faults

    entry_points = evidence.wheel.entry_points
    paths = (evidence.wheel.in_dist_info("entry_points.txt"),)
    for file_fault in file_faults(evidence.wheel):
        hint = "declare each entry point once, in pyproject.toml; the backend then writes the file, in UTF-8"
        yield Problem(f"entry_points.txt {file_fault}", paths, hint)
    for entry in entry_points:
        if fault := entry_fault(entry):
            yield Problem(
                f"[{entry.group}] {entry.name} = {entry.value}: {fault}", paths, subjects=(entry.name or entry.value,)
            )
    declarations = Counter(entry.name for entry in entry_points.scripts)
    for name, times in declarations.items():
        if times > 1:
            yield Problem(
                f"the script {name} is declared {times} times", paths, "declare each script once", subjects=(name,)
            )


def entry_fault(entry: EntryPoint) -> str | None:
    """Return what is wrong with the form of one entry point, or None."""
    if not entry.name:
        return "it has no name"
    if entry.group in ("console-scripts", "gui-scripts", "console_script", "gui_script"):
        return "installers make scripts only for the groups console_scripts and gui_scripts"
    if entry.group not in SCRIPT_GROUPS:
        # Some plugin systems read the part after the colon as the name of a file in the package.
        is_readable = entry.target or re.fullmatch(r"[\w.-]+\s*:\s*[\w./-]+", entry.value)
        return None if is_readable else "the target is not module or module:attribute"
    if entry.target is None:
        return "the target is not module:function"
    module, attribute = entry.target
    if attribute is None:
        return "a script needs a callable, as in module:function"
    if not all(part.isidentifier() for part in f"{module}.{attribute}".split(".")):
        return "the launcher cannot import a name that is not made of identifiers"
    if re.search(r"[/\\\0]", entry.name) or entry.name in (".", ".."):
        return "a script's name must not be a path"
    if is_interpreter_name(entry.name):
        return "the name is reserved: the script would replace the environment's interpreter"
    return None
