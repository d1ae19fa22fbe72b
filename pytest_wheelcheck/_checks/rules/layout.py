"""What the wheel puts where."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from packaging.utils import canonicalize_name

from ..._analysis import top_level
from ..._text import listing
from ..._wheel.layout import SCHEMES, is_named_as_extension
from ..._wheel.licences import is_licence_name
from ..._wheel.metadata import extras_of
from ..._wheel.paths import Kind, generic_kinds, kinds_of
from ..._wheel.wheelfile import WheelFile
from ..backends import how_to_exclude, how_to_ship
from ..rule import Evidence, Problem, about, rule

_STRAY_FILES = (
    r"(__init__|__main__|setup|noxfile)\.py|py\.typed|pyproject\.toml|setup\.cfg|tox\.ini"
    r"|MANIFEST(\.in)?|VERSION|Makefile|PKG-INFO|requirements[\w.-]*\.txt|(poetry|uv|pdm|Cargo)\.lock|Cargo\.toml"
)
_SAYS_META = (
    r"(?i)meta[ -]?(package|distribution)|\b(renamed|deprecated|alias|shim|dummy|placeholder|transitional|redirect"
    r"|empty (\w+ )?package|has (been )?moved|instead)\b"
)
_FOR_DEVELOPERS = frozenset(("test", "tests", "testing", "lint", "typing", "dev"))


@rule(
    "data-scheme-invalid",
    "error",
    summary="The .data folder is a file, or holds something other than purelib, platlib, headers, scripts and data.",
    cause="A custom build step or an include rule wrote straight into the .data folder.",
    fix="put each file below one of the five scheme folders, such as NAME-VERSION.data/data/",
)
def data_scheme_invalid(evidence: Evidence) -> Iterator[Problem]:
    layout = evidence.wheel.layout
    yield from about((name for name in layout.files if name == layout.data), "the .data folder is a file")
    unknown: dict[str, list[str]] = {}
    for name in layout.files:
        scheme, path = layout.destination(name)
        if scheme == "site":
            continue
        if not path:
            unknown.setdefault("a file directly in the .data folder", []).append(name)
        elif scheme not in SCHEMES:
            unknown.setdefault(f"the .data folder has the unknown scheme {scheme!r}", []).append(name)
    for message, names in unknown.items():
        yield from about(names, message)


@rule(
    "empty-wheel",
    "warning",
    summary="The wheel installs nothing, or only documents, and is no metapackage.",
    cause="The backend found no package: a src layout that it was not told of, a folder without __init__.py, "
    "or a package whose name differs from the project's.",
    fix="name the packages in the backend's configuration",
    needs=("METADATA",),
)
def empty_wheel(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if _is_empty(wheel):
        content = _content(wheel)
        holds = f"only {listing(content)}" if content else "nothing but its metadata"
        hint = how_to_ship(wheel.backend, f"{wheel.name.replace('-', '_')}/__init__.py")
        yield Problem(f"the wheel is empty: it holds {holds}", hint=hint)


def _content(wheel: WheelFile) -> list[str]:
    return [name for name in wheel.archive.files if name.partition("/")[0] not in wheel.layout.dist_infos]


def _is_empty(wheel: WheelFile) -> bool:
    if wheel.layout.modules:
        return False
    # A wheel that is named for its manual exists to bring it.
    is_manual = generic_kinds(wheel.name.rpartition("-")[2]) & Kind.DOCUMENTATION
    for name in _content(wheel):
        in_manual = generic_kinds(name.partition("/")[0]) & Kind.DOCUMENTATION or "/share/doc/" in name
        if not (_is_document(name) or name.endswith("py.typed") or (in_manual and not is_manual)):
            return False
    return not _is_metapackage(wheel)


def _is_document(path: str) -> bool:
    base = path.rpartition("/")[2]
    if base.endswith((".py", ".pyi", ".so", ".pyd", ".pth")):
        return False
    return is_licence_name(base) or bool(kinds_of(base) & Kind.NOTE) or base.endswith((".md", ".rst"))


def _is_metapackage(wheel: WheelFile) -> bool:
    """A wheel with requirements may exist to bring them, unless it shows that it meant to have code of its own."""
    metadata = wheel.metadata
    description = metadata.description
    if re.search(_SAYS_META, f"{metadata.get('Summary')}\n{description[:300]}"):
        return True
    words = set(wheel.name.split("-")) - {"py", "python"}
    for requirement in metadata.requirements:
        name = canonicalize_name(requirement.name)
        if name != wheel.name and (wheel.name in name or words <= {name.partition("-")[0]}):
            return True
        if any(spec.operator == "==" and spec.version == str(wheel.version) for spec in requirement.specifier):
            return True
    if all(map(extras_of, metadata.requirements)) or metadata.extras & _FOR_DEVELOPERS:
        return False  # it would install nothing at all, or it has tools for working on code
    bare = "-".join(word for word in wheel.name.split("-") if word in words) or wheel.name
    own = "(?:{})".format("|".join(re.escape(name).replace(r"\-", "[_.]?") for name in (wheel.name, bare)))
    shows_import = re.search(rf"(?im)^[\s>]*(from|import) {own}\b", description)
    has_own_script = any(re.match(rf"(?i){own}\b", entry.value) for entry in wheel.entry_points)
    return not (shows_import or has_own_script or wheel.top_level_txt or metadata.get("Import-Name"))


@rule(
    "stray-top-level",
    "warning",
    summary="The wheel installs tests, docs, examples or the like, or a README or __init__.py, into site-packages.",
    cause="Package discovery took every folder of the project, or an include rule meant for the sdist also applies "
    "to the wheel. Such names collide with those of every other project that made the same mistake.",
    fix="ship only the project's own packages",
)
def stray_top_level(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if wheel.has("METADATA") and _is_empty(wheel):
        return  # empty-wheel lists the same documents
    folders: dict[str, list[str]] = {root: [] for root in top_level.stray_folders(wheel)}
    loose = []
    for path, name in wheel.layout.site.items():
        root, slash, _ = path.partition("/")
        if slash and root in folders:
            folders[root].append(name)
        elif not slash and _is_stray_file(root) and not top_level.is_own(wheel, root):
            loose.append(name)
    hint = how_to_exclude(wheel.backend)
    for root, names in folders.items():
        yield from about(names, f"installs a top-level {root}/ folder", hint)
    yield from about(loose, "installed loose in site-packages", hint)


def _is_stray_file(name: str) -> bool:
    is_test = name.endswith(".py") and (kinds_of(name) | generic_kinds(name.removesuffix(".py"))) & Kind.TEST
    return bool(is_test or re.fullmatch(_STRAY_FILES, name) or _is_document(name))


@rule(
    "top-level-txt-mismatch",
    "warning",
    summary="top_level.txt leaves out a name that the files provide. A note when it only names too much.",
    cause="A stale egg-info or build folder, or files that reach the wheel without being declared as packages. "
    "importlib.metadata uses the file to map import names to projects.",
    fix="delete *.egg-info and build/, declare every shipped package, and build again",
)
def top_level_txt_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    undeclared, unshipped = top_level.against_txt(wheel)
    undeclared -= set(top_level.stray_folders(wheel))
    if said := _disagreement(undeclared, unshipped):
        paths = (wheel.in_dist_info("top_level.txt"),)
        yield Problem(f"top_level.txt {said}", paths, severity="warning" if undeclared else "note")


@rule(
    "import-name-mismatch",
    "warning",
    summary="Import-Name or Import-Namespace (PEP 794) disagrees with the files.",
    cause="A package was renamed, added or lost, and import-names was not changed with it.",
    fix="make import-names and import-namespaces in [project] list what the wheel ships",
    needs=("METADATA",),
)
def import_name_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    values = [*wheel.metadata.get_all("Import-Name"), *wheel.metadata.get_all("Import-Namespace")]
    if not values:
        return
    declared = {value.partition(";")[0].strip() for value in values} - {""}
    layout = wheel.layout
    absent = [name for name in declared if name not in layout.modules and not layout.has_folder(name)]
    roots = {name.partition(".")[0] for name in declared} | set(top_level.stray_folders(wheel))
    undeclared = [name for name in top_level.with_code(layout) - roots if not name.startswith("_")]
    if said := _disagreement(undeclared, absent):
        yield Problem(f"Import-Name {said}", (wheel.in_dist_info("METADATA"),))


def _disagreement(undeclared: Collection[str], unshipped: Collection[str]) -> str:
    said = [f"leaves out {listing(sorted(undeclared))}"] if undeclared else []
    said += [f"names {listing(sorted(unshipped))}, which the wheel does not have"] if unshipped else []
    return ", and ".join(said)


@rule(
    "module-shadowed",
    "warning",
    summary="A module stands beside a package of the same name, so it can never be imported.",
    cause="A module became a package, or the reverse, and the old one lingers in a build folder.",
    fix="delete the one that is out of date, and build from a clean checkout",
)
def module_shadowed(evidence: Evidence) -> Iterator[Problem]:
    layout = evidence.wheel.layout
    for folder in sorted(layout.folders):
        if package := layout.site.get(f"{folder}/__init__.py"):
            for module in filter(_is_plain_module, layout.modules.get(folder.replace("/", "."), ())):
                yield Problem(f"{module} is hidden by the package {package}", (module, package))


def _is_plain_module(path: str) -> bool:
    """Whether a file is certainly a module, and no package's __init__. A bare NAME.so may be a library."""
    return "/__init__." not in path and (path.endswith(".py") or is_named_as_extension(path))
