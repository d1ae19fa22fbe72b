"""Rules on the data files and programs that the shipped code needs."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..._analysis.code.data_files.missing_files import MissingFile, missing_files, read_from_working_folder
from ..._analysis.code.data_files.programs import is_for_the_installer, non_executable_commands, non_executable_programs
from ..._analysis.code.data_files.search import lines_over_the_limit, search
from ..._analysis.code.data_files.shipped import suffix_of
from ..._analysis.code.data_files.templates import missing_static_files, missing_templates
from ..._analysis.code.program import program_of
from ..._edits.wanted_change import WantedChange, ship
from ..._finding import Clues, Location
from ..._text import listing
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Inconclusive, Problem, about, rule
from ..unread_code import require_all_code_read

_USE_RESOURCES = "and find it with importlib.resources"


@rule(
    "missing-data-file",
    "warning",
    summary="Code needs a file or folder of its package that is not shipped, or uses a path that works only in a "
    "checkout. Only a note if the code may work without it.",
    cause="The backend is not configured to ship the file.",
    fix="add the file to those that the build backend ships",
)
def missing_data_file(evidence: Evidence) -> Iterator[Problem]:
    program = program_of(evidence.wheel)
    shipped = search(program).package.shipped
    uses_by_group: dict[tuple[str, str], list[MissingFile]] = {}
    for missing in [*missing_files(program), *missing_templates(program), *missing_static_files(program)]:
        key = _group_key(shipped.gap(missing.pattern), missing)
        uses_by_group.setdefault(key, []).append(missing)
    for _, uses in sorted(uses_by_group.items()):
        first = min(uses, key=_priority)
        yield _absent_paths(evidence.wheel, shipped.gap(first.pattern), first, uses)
    one_use_per_path = {missing.pattern: missing for missing in read_from_working_folder(program)}
    for missing in one_use_per_path.values():
        yield Problem(
            f"{missing.path}:{missing.line} opens {missing.pattern} from the working folder, "
            "which works only in a checkout",
            (missing.path,),
            f"ship the file in the package, {_USE_RESOURCES}",
            subjects=(missing.pattern,),
            clues=Clues(locations=(Location(missing.path, missing.line),)),
        )
    require_all_code_read(program)
    if unread := search(program).package.unread:
        raise Inconclusive(f"{listing(sorted(unread), 3)} could not be read")
    if places := lines_over_the_limit(program):
        raise Inconclusive(f"more files are read at {listing(map(str, places), 3)} than the search follows")


def _priority(missing: MissingFile) -> tuple[bool, bool, bool, str, int]:
    """Return a sort key that puts first the line of code that best shows why a path is needed."""
    return bool(missing.caveat), missing.verb != "loads", not missing.spells_name, missing.path, missing.line


def _group_key(outermost_absent: str, missing: MissingFile) -> tuple[str, str]:
    """Return a key that groups missing files which were probably left out by the same packaging mistake.

    `outermost_absent` is the outermost missing folder above the file, or the file itself if its folder is shipped.
    Files in a missing folder are grouped by that folder: ('demo/data', ''). Other files are grouped by their folder and
    suffix: ('demo', '.json').
    """
    suffix = suffix_of(outermost_absent) if outermost_absent == missing.pattern else ""
    if suffix:
        return posixpath.dirname(outermost_absent), suffix
    return outermost_absent, ""


def _absent_paths(wheel: WheelFile, outermost_absent: str, first: MissingFile, uses: list[MissingFile]) -> Problem:
    """Describe one group of missing files.

    `outermost_absent` is the outermost file or folder that the wheel lacks. `uses` are the places in the code that need
    the files, and `first` is the one that the message shows.
    """
    patterns = {missing.pattern for missing in uses}
    others = sorted(patterns - {outermost_absent})
    has_suffix = bool(suffix_of(outermost_absent)) or outermost_absent.endswith(".*")
    is_folder = outermost_absent != first.pattern or not has_suffix
    wanted = outermost_absent
    if is_folder:
        wanted = f"{outermost_absent.removesuffix('/*')}/**"
    elif others:
        wanted = posixpath.join(posixpath.dirname(outermost_absent), f"*{suffix_of(outermost_absent)}")
    # A '*' folder stands for a part of the path that the code computes. That part may be any number of folders deep, so
    # '**' is needed to match it.
    wanted = wanted.replace("/*/", "/**/")
    message = f"{outermost_absent} is not in the wheel, but {first.path}:{first.line} {first.verb} it"
    hint, wanted_change = _how_to_supply(wheel, wanted, {outermost_absent, *others})
    needs_whole_folder = any(use.pattern == outermost_absent and use.verb != "names" for use in uses)
    if wanted_change and is_folder and not needs_whole_folder:
        wanted_change = wanted_change._replace(needed=tuple(path.replace("/*/", "/**/") for path in others))
    absent = (outermost_absent,) if is_folder else (outermost_absent, *others)
    if first.caveat:
        message += f"; {first.caveat}"
    details = []
    if others:
        label = "wanted from it" if is_folder else "also absent"
        details.append(f"{label}: {listing(others, 20)}")
    modules = {missing.path for missing in uses}
    return Problem(
        message,
        tuple(sorted(modules)),
        hint,
        "note" if first.caveat else "warning",
        details=tuple(details),
        wanted_change=wanted_change,
        subjects=absent,
        clues=Clues(absent=absent, locations=(Location(first.path, first.line),)),
    )


def _how_to_supply(wheel: WheelFile, wanted: str, absent: set[str]) -> tuple[str, WantedChange | None]:
    """Return the hint for missing files, and the change that would ship them.

    The change is None if they lie outside the package, where no include setting would help.
    """
    if wanted.partition("/")[0] not in wheel.layout.folders:
        return f"it lies outside the package, where only a checkout has it: move it inside, {_USE_RESOURCES}", None
    absent_endings = tuple(f"/{path}" for path in absent)
    for name in wheel.archive.files:
        scheme, path = wheel.layout.destination(name)
        if scheme == "data" and f"/{path}".endswith(absent_endings):
            return f"the wheel has it as {name}, which installs outside site-packages", ship(wanted)
    return "", ship(wanted)


@rule(
    "program-not-executable",
    "warning",
    summary="A command, or a program that the code runs or exposes, lacks its executable bit. Only a note if the code "
    "may set the bit, the program seems unused, or it is a `#!python` script, which some installers fix.",
    cause="The file lost its permissions in a download, a CI artifact or a checkout on Windows.",
    fix="run `chmod +x` on the file before the build; in Git, `git update-index --chmod=+x`",
)
def program_not_executable(evidence: Evidence) -> Iterator[Problem]:
    commands = non_executable_commands(evidence.wheel)
    scripts = [name for name in commands if is_for_the_installer(evidence.wheel, name)]
    yield from about(set(commands).difference(scripts), "pip installs a command that is not executable")
    yield from about(scripts, "a Python script is not executable; uv makes it so, and pip does not", severity="note")
    paths_by_caveat: dict[str, list[str]] = {}
    for program in non_executable_programs(program_of(evidence.wheel)):
        if program.caveat:
            paths_by_caveat.setdefault(program.caveat, []).append(program.path)
        elif program.user:
            user_path, line = program.user
            yield Problem(f"{program.path} is not executable, but {user_path}:{line} uses it", (program.path,))
        else:
            yield Problem(f"{program.path} is not executable, but a script of that name runs it", (program.path,))
    for caveat, paths in paths_by_caveat.items():
        yield from about(paths, f"a program is not executable, though {caveat}", severity="note")
