"""Rules that compare the wheel with its previous release, and with the other wheels of its release."""

from __future__ import annotations

from collections.abc import Iterator

from packaging.tags import Tag

from ..._analysis.compare.floors import raised_floors
from ..._analysis.compare.manifest import Ignores, Item, manifest_of
from ..._analysis.top_level import stray_folders
from ..._edits.wanted_change import SHIP
from ..._finding import Clues, Location, Severity
from ..._text import count, human_size, listing, shortened
from ..._wheel.tags import FAMILY_NAMES
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, about, about_items, rule

_MIB = 2**20
_NOUNS = {
    "requires": "requirements",
    "extra": "extras",
    "script": "scripts",
    "entry-point": "entry points",
    "license": "licence files",
    "requires-python": "Requires-Python",
}


@rule(
    "file-dropped",
    "warning",
    summary="Modules, data, py.typed or extensions of the previous release are missing. Renames do not count. Only a "
    "note if the removal looks deliberate: an internal module or a data file that nothing uses, or a stub merged into "
    "its module.",
    cause="A change of backend or of its configuration lost them, or they were removed on purpose.",
    fix="ship them again, or accept their removal",
    needs=("archive", "previous"),
)
def file_dropped(evidence: Evidence) -> Iterator[Problem]:
    from ..._analysis.compare import changes, intent
    from ..._analysis.compare.retired_assets import retired_assets

    wheel, previous = evidence.wheel, _previous(evidence)
    differences = changes.changes(previous, wheel, Ignores())
    lost = changes.lost_files(differences, wheel, stray_folders(previous))
    unneeded = intent.unneeded_files(lost, previous, wheel)
    inlined = intent.inlined_stubs(lost, previous, wheel)
    unexplained = set(lost) - unneeded - inlined
    retired = retired_assets(unexplained, previous, wheel)
    for folder, paths in changes.by_folder(unexplained - retired, wheel.layout.folders).items():
        removed_folder = "" if folder in wheel.layout.folders else folder
        what = f"the folder {folder}/ was removed" if removed_folder else "removed"
        clues = Clues(removed_folder=removed_folder)
        yield from about(paths, f"{what} since {previous.version}", wanted_change=SHIP, clues=clues)
    yield from about(unneeded, f"removed since {previous.version}, and no remaining module imports it", severity="note")
    yield from about(retired, f"removed since {previous.version}, and no remaining file names it", severity="note")
    yield from about(inlined, f"removed since {previous.version}, probably merged into their modules", severity="note")


@rule(
    "metadata-dropped",
    "warning",
    summary="Requirements, extras, scripts, entry points or licence files of the previous release are missing. Only a "
    "note if the removal looks deliberate: an unneeded or self-referential requirement, a development extra, a renamed "
    "licence or entry point, or a list of authors if a licence remains.",
    cause="A file that the build reads is not in the sdist, or a change of backend lost some settings.",
    fix="declare them again, or accept their removal",
    needs=("METADATA", "previous"),
)
def metadata_dropped(evidence: Evidence) -> Iterator[Problem]:
    from ..._analysis.compare import changes, intent

    wheel, previous = evidence.wheel, _previous(evidence)
    lost = changes.lost_items(sorted(manifest_of(previous).items), manifest_of(wheel).items)
    dropped = intent.DroppedItems(previous, wheel)
    accidental, deliberate = set(), []
    for item in lost:
        if dropped.is_obsolete(item):
            continue
        if dropped.looks_deliberate(item):
            deliberate.append(item)
        else:
            accidental.add(item)
    yield from _removed_items(sorted(accidental), f"since {previous.version}", "warning")
    yield from _removed_items(deliberate, f"since {previous.version}, probably on purpose", "note")


def _removed_items(items: list[Item], when: str, severity: Severity) -> Iterator[Problem]:
    """Yield one problem for each kind of removed item, such as requirements or scripts."""

    def describe(same_kind: list[Item]) -> Problem:
        noun = _NOUNS[same_kind[0].kind]
        texts = ", ".join(item.text for item in same_kind)
        paths = tuple(item.path for item in same_kind if item.path)
        return Problem(f"{noun} removed {when}: {texts}", paths, severity=severity)

    for kind in _NOUNS:
        same_kind = [item for item in items if item.kind == kind]
        yield from about_items(same_kind, _name_of, describe)


def _name_of(item: Item) -> str:
    return item.name


@rule(
    "size-jump",
    "warning",
    summary="The unpacked wheel is much larger than in the previous release: 3 times as large and 5 MiB more, or 10 "
    "times and 1 MiB more. Only a note from 2 times and 1 MiB more, or if the previous wheel is for another platform.",
    cause="Debug symbols were not stripped, or test data, node_modules or a build folder got in.",
    fix="strip the binaries or exclude the files, or accept the growth",
    needs=("archive", "previous"),
)
def size_jump(evidence: Evidence) -> Iterator[Problem]:
    from ..._analysis.compare import additions

    wheel, previous = evidence.wheel, _previous(evidence)
    before, after = additions.unpacked_size(previous), additions.unpacked_size(wheel)

    def has_grown(*, factor: int, added: int) -> bool:
        return after >= before * factor and after >= before + added

    if not has_grown(factor=2, added=_MIB):
        return
    is_large = has_grown(factor=3, added=5 * _MIB) or has_grown(factor=10, added=_MIB)
    is_comparable = wheel.platforms == previous.platforms
    growth = additions.main_growth(previous, wheel)
    message = f"unpacks to {human_size(after)}, and {previous.version} to {human_size(before)}"
    lines = [f"{name} adds {human_size(size)}" for name, size in growth.items()]
    yield Problem(
        message,
        tuple(growth),
        severity=None if is_large and is_comparable else "note",
        details=tuple(shortened(lines, 5)),
        clues=Clues(kind="size"),
    )


@rule(
    "platform-floor-raised",
    "warning",
    summary="The wheel needs a newer glibc, musl, macOS, iOS or Android than the previous release's did for the same "
    "Python. Only a note if the release has a pure wheel for the older systems.",
    cause="The build moved to a newer image, runner or deployment target, often with an upgrade of cibuildwheel. Users "
    "of the older systems get an older version, or have to compile the sdist.",
    fix="build for the earlier floor again (cibuildwheel: manylinux-*-image, musllinux-*-image, "
    "MACOSX_DEPLOYMENT_TARGET)",
    needs=("METADATA", "previous"),
    may_use=("siblings",),
)
def platform_floor_raised(evidence: Evidence) -> Iterator[Problem]:
    wheel, previous = evidence.wheel, _previous(evidence)
    wheels = evidence.siblings.wheels if evidence.siblings else [wheel]
    release_tags: set[Tag] = set()
    for sibling in wheels:
        release_tags |= sibling.tags
    previous_tags = previous.tags | evidence.previous_tags
    floors = raised_floors(wheel.tags, release_tags, previous_tags, wheel.metadata.requires_python)
    for before, now, has_fallback in floors:
        loss = "get the pure wheel" if has_fallback else "have no wheel"
        yield Problem(
            f"{now.platform} needs {now}, and {previous.version} needed {before.number}: older systems {loss}",
            severity="note" if has_fallback else None,
            subjects=(now.platform,),
        )


@rule(
    "namespace-init-added",
    "warning",
    summary="A namespace package of the previous release, which other projects may install into, has become a regular "
    "package.",
    cause="An __init__.py was added, often for a tool's sake. It hides other projects' subpackages elsewhere on "
    "sys.path, as in editable installs, and overwrites their __init__.py.",
    fix="delete the __init__.py, and have the backend find namespace packages",
    needs=("archive", "previous"),
)
def namespace_init_added(evidence: Evidence) -> Iterator[Problem]:
    from ..._analysis.compare import additions

    wheel, previous = evidence.wheel, _previous(evidence)
    paths = (wheel.layout.site[path] for path in additions.closed_namespaces(previous, wheel))
    yield from about(paths, f"makes a regular package of what was a shared namespace in {previous.version}")


@rule(
    "platform-import-added",
    "warning",
    summary="Since the previous release, a module has started to import a standard module that a supported system "
    "lacks, such as fcntl or winreg. Only a note if the import is in a function or a new module, or the classifiers "
    "omit that system.",
    cause="The change was tested on one operating system.",
    fix="import it under `if sys.platform ...` or `try`, and provide for the other systems",
    needs=("METADATA", "previous"),
)
def platform_import_added(evidence: Evidence) -> Iterator[Problem]:
    from ..._analysis.compare import systems

    wheel, previous = evidence.wheel, _previous(evidence)
    # An import statement is found once for each system that lacks its module.
    by_statement: dict[tuple[str, int, str], list[systems.AddedImport]] = {}
    for added in systems.added_imports(previous, wheel):
        by_statement.setdefault((added.path, added.statement.line, added.statement.module), []).append(added)
    for (path, line, module), imports in sorted(by_statement.items()):
        system_names = []
        broken_modules = []
        for added in imports:
            system_names.append(FAMILY_NAMES[added.system])
            if added.breaks and not systems.disclaims(wheel, added.system):
                broken_modules.append(added.breaks)
        message = f"{path}:{line} imports {module}, which is not on {' or '.join(system_names)}"
        severity: Severity | None = None
        if broken_modules:
            message += f", so `import {broken_modules[0]}` fails there; {previous.version} did not need it"
        else:
            message += f"; {previous.version} did not"
            severity = "note"
        clues = Clues(locations=(Location(path, line),))
        yield Problem(message, (path,), severity=severity, subjects=(module,), clues=clues)


def _previous(evidence: Evidence) -> WheelFile:
    assert evidence.previous
    return evidence.previous


@rule(
    "platform-contents-differ",
    "warning",
    summary="A wheel lacks files or metadata that other wheels of the release have. Bundled libraries and C headers "
    "are compared only within one operating system. Only a note if the file's name suggests another system.",
    cause="An include pattern, a generated file or an optional extension works on some build machines only.",
    fix="compare this platform's build with a sibling's: `wheelcheck diff`, and both build logs",
    needs=("METADATA", "siblings"),
)
def platform_contents_differ(evidence: Evidence) -> Iterator[Problem]:
    wheel, release = evidence.wheel, evidence.siblings
    assert release
    if files := release.lacking_files(wheel):
        message = "lacks what other wheels of this release have"
        yield Problem(message, tuple(files.values()), listed=True, details=tuple(release.matrix(wheel, files, ())))
    message = "lacks what other wheels have, though a word in each name suggests that it is for another system"
    yield from about(release.lacking_by_a_guess(wheel).values(), message, severity="note")

    def describe(items: list[Item]) -> Problem:
        texts = [str(item) for item in items]
        message = f"lacks {count(len(items), 'declaration')} that other wheels have: {listing(texts)}"
        return Problem(message, details=tuple(release.matrix(wheel, {}, items)))

    yield from about_items(release.lacking_items(wheel), _name_of, describe)
