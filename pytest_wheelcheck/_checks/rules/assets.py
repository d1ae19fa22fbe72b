"""Rules on the files that are not Python, and on Django's migrations."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..._analysis.assets import translations
from ..._analysis.assets.django import Migrations
from ..._analysis.assets.files import AbsentFile, has_web_assets
from ..._analysis.assets.shebangs import fixed_shebang
from ..._edits.wanted_change import SHIP
from ..._finding import Clues, Severity
from ..._text import listing, shortened
from ..._wheel.archive import LFS_POINTER
from ..._wheel.layout import is_named_as_extension
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Inconclusive, Problem, about, rule

if TYPE_CHECKING:
    from ..._analysis.compare.source import SourceTree

_COMPILE = "run `msgfmt`, `pybabel compile` or `django-admin compilemessages`"
# The specification of Git LFS keeps a pointer below this size, and gives it these lines.
_POINTER_SIZE = 1024
_POINTER_END = re.compile(rb"\noid sha256:[0-9a-f]{64}\r?\nsize \d+\s*\Z")
_NOT_FOR_USERS = Kind.TEST | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.BENCHMARK_SUITE


@rule(
    "lfs-pointer",
    "warning",
    summary="A Git LFS pointer was shipped instead of the real file. Only a note in tests, examples and docs.",
    cause="The checkout was made without Git LFS, which is the default of `actions/checkout`.",
    fix="run `git lfs pull` before the build, or give `actions/checkout` the option `lfs: true`",
)
def lfs_pointer(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    is_for_a_platform = not wheel.platforms <= {"pure"}
    for_users, for_developers = [], []
    for path in wheel.archive.files:
        if not _is_pointer(wheel, path):
            continue
        if is_for_a_platform and is_named_as_extension(path):
            continue  # binary-wrong-platform reports a pointer in place of an extension module.
        if kinds_of_folders(path, wheel.name) & _NOT_FOR_USERS:
            for_developers.append(path)
        else:
            for_users.append(path)
    message = "a Git LFS pointer, not the file itself"
    yield from about(for_users, message)
    yield from about(for_developers, message, severity="note")


def _is_pointer(wheel: WheelFile, path: str) -> bool:
    if wheel.archive.files[path].file_size >= _POINTER_SIZE or not wheel.scanned[path].head.startswith(LFS_POINTER):
        return False
    return bool(_POINTER_END.search(wheel.archive.read(path)))


@rule(
    "script-shebang",
    "error",
    summary="A script's `#!` line names an interpreter on the build machine. Only a warning for the system Python and "
    "a note for `env python`, since either may lack the package.",
    cause="Installers rewrite only `#!python`. The path comes from the source file, a stale build/ folder or "
    "setuptools' `executable` option.",
    fix="declare the command in [project.scripts]; or start the file with `#!python`, and delete build/",
)
def script_shebang(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if evidence.installed:
        raise Inconclusive("the installer has rewritten the scripts")
    groups: dict[tuple[str, Severity], list[str]] = {}
    for path in wheel.archive.files:
        scheme, _ = wheel.layout.destination(path)
        if scheme != "scripts":
            continue
        shebang = fixed_shebang(wheel.archive.head(path))
        if not shebang:
            continue
        runs = f"runs with {shebang.interpreter}"
        if not (shebang.is_looked_up or shebang.is_of_the_system):
            groups.setdefault((f"{runs}, which users do not have", "error"), []).append(path)
        elif shebang.is_python and shebang.is_of_the_system:
            groups.setdefault((f"{runs}, not the Python that it is installed for", "warning"), []).append(path)
        elif shebang.is_python:
            groups.setdefault((f"{runs} from PATH, which need not have the package", "note"), []).append(path)
    for (message, severity), paths in groups.items():
        yield from about(paths, message, severity=severity)


@rule(
    "static-file-missing",
    "warning",
    summary="An HTML page, stylesheet, script or template refers to a file that the wheel lacks. Only a note if "
    "another project may supply the file, or it may never be requested.",
    cause="The include patterns miss the file, the front end was not built, or a library was copied in part. Pages "
    "break, as does Django's `collectstatic` with a manifest storage, even for a source map.",
    fix="ship the file, or remove the reference to it",
)
def static_file_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if not has_web_assets(wheel):
        return
    from ..._analysis.assets.references import References

    references = References(wheel)
    absent = sorted(set(references.absent()))
    certain = [file for file in absent if file.is_certain]
    yield from _absent_files(certain, "warning")
    # A path that is already in the warning is left out of the note.
    reported = {file.path for file in certain}
    uncertain = [file for file in absent if file.path not in reported]
    yield from _absent_files(uncertain, "note")
    if references.unread:
        raise Inconclusive(f"cannot read {listing(sorted(set(references.unread)))}")


def _absent_files(absent: list[AbsentFile], severity: Severity) -> Iterator[Problem]:
    """Yield one problem for source maps and one for the other files, since the usual fix differs."""
    maps = [file for file in absent if file.path.endswith(".map")]
    others = [file for file in absent if not file.path.endswith(".map")]
    if others:
        problem = _with_referrers("referenced, but not in the wheel", others, "or remove the reference to it", severity)
        yield problem._replace(wanted_change=SHIP)
    if maps:
        hint = "remove the sourceMappingURL comment, or ship the map"
        yield _with_referrers("collectstatic with a manifest storage stops at an absent map", maps, hint, severity)


def _with_referrers(message: str, absent: list[AbsentFile], hint: str, severity: Severity) -> Problem:
    """Describe absent files, with a line of detail for each file that refers to them."""
    names_by_referrer: dict[str, list[str]] = {}
    for file in absent:
        names_by_referrer.setdefault(file.referrer, []).append(posixpath.basename(file.path))
    lines = [f"{referrer} names {listing(names, 3)}" for referrer, names in names_by_referrer.items()]
    paths = tuple(dict.fromkeys(file.path for file in absent))
    return Problem(message, paths, hint, severity, listed=True, details=tuple(shortened(lines, 5)))


@rule(
    "translation-not-compiled",
    "warning",
    summary="The wheel has gettext .po files but no .mo files. Only a note if only some are missing, or in a test "
    "build of a project that compiles them for releases. English catalogues, and packages that read .po files "
    "directly, are exempt.",
    cause="gettext reads only .mo files, so users see no translations. The build does not compile them, or skips them "
    "because git ignores them.",
    fix=f"{_COMPILE} before the build, and ship *.mo",
    may_use=("origin", "source"),
)
def translation_not_compiled(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    catalogues = translations.uncompiled(wheel)
    if not catalogues or translations.reads_po_files(wheel):
        return
    mo_paths = tuple(path.removesuffix(".po") + ".mo" for path in sorted(catalogues))
    clues = Clues(absent=mo_paths)
    if translations.has_compiled(wheel):
        yield from about(catalogues, "not compiled, though other catalogues are", severity="note", clues=clues)
    elif evidence.origin.is_for_testing and _are_compiled_at_release(mo_paths, wheel, evidence.source):
        message = "not compiled in this checkout, so this build has no translations"
        yield from about(catalogues, message, f"{_COMPILE} before the build for a release", "note", clues=clues)
    else:
        wanted = f"gettext looks for {listing(mo_paths, 1)}"
        hint = _how_to_ship_compiled(wheel, min(catalogues))
        for problem in about(catalogues, "the wheel has no .mo file for any catalogue", hint, clues=clues):
            yield problem._replace(details=(wanted,))


def _are_compiled_at_release(mo_paths: Sequence[str], wheel: WheelFile, source: SourceTree | None) -> bool:
    """Return whether the project seems to compile these .mo files in a separate step before a release.

    The signs are that none of the files exists yet, the backend is configured to ship them, and git ignores them.
    """
    from ..._backends import PackageFile

    if source is None or not source.ignored(wheel).keys().isdisjoint(mo_paths):
        return False
    source_paths = set()
    for path in mo_paths:
        file = PackageFile(path, source.source_path(wheel, path) or path)
        if not source.backend.including(file) or source.backend.excludes(file):
            return False
        source_paths.add(file.source_path)
    return source.ignored_among(source_paths) == source_paths


def _how_to_ship_compiled(wheel: WheelFile, catalogue: str) -> str:
    """Advise on both compiling and shipping, since the wheel cannot show which of the two failed."""
    from ..._backends import backend_of_wheel

    scheme, path = wheel.layout.destination(catalogue)
    if scheme == "site" and path.count("/") >= 3:
        locale_folder = path.rsplit("/", 3)[0]  # This is 'demo/locale' for 'demo/locale/de/LC_MESSAGES/demo.po'.
        shipping = backend_of_wheel(wheel).how_to_ship(f"{locale_folder}/*/LC_MESSAGES/*.mo")
    else:
        shipping = backend_of_wheel(wheel).where_to_look("*.mo")
    return f"unless the build compiles them, {_COMPILE} before it; to ship the .mo files, {shipping}"


@rule(
    "migration-missing",
    "error",
    summary="A Django migration depends on a migration of the same app that is neither shipped nor squashed. Only a "
    "note in tests and examples, or if it is unclear what was squashed.",
    cause="The migration was never committed, or was renamed or deleted. `migrate` stops with NodeNotFoundError.",
    fix="commit and ship the migration, or correct `dependencies`",
)
def migration_missing(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    migrations = Migrations(wheel)
    for parent in migrations.absent_parents():
        is_used = parent.is_certain and not kinds_of_folders(parent.path, wheel.name) & _NOT_FOR_USERS
        message = f"{parent.child} depends on {posixpath.basename(parent.path)}, which is not in the wheel"
        yield Problem(message, (parent.path,), severity=None if is_used else "note")
    if migrations.unread:
        raise Inconclusive(f"this Python cannot parse {listing(migrations.unread)}")
