"""wheelcheck fix"""

from __future__ import annotations

import argparse
import difflib
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .._checks.rules.litter import secret_file
from .._edits.checkout import write_back
from .._engine.fixing.search import FixState, find_fixes
from .._engine.inputs import absolute
from .._engine.request import Given
from .._engine.run import Run
from .._errors import WheelcheckError
from .._report import text
from .._report.terminal import width_of, wrapped
from .._sources.checkout.git import Repository
from .._sources.checkout.workspace import refuse_workspace
from .._sources.forms import is_project
from .._text import listing, printable
from .common import NAMES, add_config_argument, start, use_colour
from .status import CLEAN, FOUND

# The fixes for these rules change what a lock file records.
_RULES_THAT_AFFECT_LOCK_FILES = ("undeclared-dependency", "python-floor-too-low")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", default=".", metavar="PROJECT", help="its folder (default: this one)")
    parser.add_argument("--diff", action="store_true", help="print the edit, and write nothing")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    folder = absolute(arguments.project, Path.cwd())
    refuse_workspace(folder, arguments.project, "fix")
    if not (folder.is_dir() and is_project(folder)):
        raise WheelcheckError(
            f"{arguments.project} is not a project folder; `fix` edits the build configuration, so it needs the folder "
            "that has the pyproject.toml or setup.py"
        )
    # `fix` always builds the project folder and compares the wheel with that folder, even if the settings name another
    # wheel or source.
    started = start(arguments, options={"source": None})
    request = replace(started.request, project=folder, sources=[Given(str(folder), "")])
    state = find_fixes(Run(request, started.host), folder)
    if arguments.diff:
        _print_diff(state, folder)
    elif state.new:
        write_back(folder, state.old, state.new)
    # With --diff, standard output is the patch alone.
    stream = sys.stderr if arguments.diff else sys.stdout
    width = width_of(stream)
    for line in _summary(state, is_written=not arguments.diff):
        print(wrapped(line, width), file=stream)
    if state.result.verdicts:
        print(_report(state, width, is_written=not arguments.diff), file=stream)
    if state.result.failure:
        raise state.result.failure
    has_work_left = state.result.failing or (arguments.diff and state.new)
    return FOUND if has_work_left else CLEAN


def _summary(state: FixState, *, is_written: bool) -> Iterator[str]:
    """Yield the lines that say what was fixed and how, what the user still has to do, and what was tried in vain."""
    fixed = "fixed" if is_written else "would fix"
    changed = "changed" if is_written else "would change"
    headlines = [f"[{finding.rule}] {finding.message.splitlines()[0]}" for finding in state.fixed]
    for headline in dict.fromkeys(headlines):  # The wheel and the sdist may have the same finding.
        yield printable(f"{fixed} {headline}")
    if state.new:
        yield printable(f"{changed} {listing(state.new)}, as proved by a build of a copy:")
        for edit in state.edits:
            yield printable(f"  {edit}")
    if state.left_to_declare:
        yield "with that the files ship, but setuptools warns of their folder, and the rest is an edit of setup.py:"
        for edit in dict.fromkeys(state.left_to_declare):
            yield printable(f"  {edit}")
    fixed_rules = {finding.rule for finding in state.fixed}
    if secret_file.name in fixed_rules:
        yield "if an earlier release had the secret, revoke it"
    if not fixed_rules.isdisjoint(_RULES_THAT_AFFECT_LOCK_FILES):
        yield "if the project has a lock file, update it"
    if state.untracked:
        yield printable(f"not tracked by git: {listing(sorted(state.untracked))}; `git add` before you commit")
    if state.withheld:
        yield printable(f"not shipped: {listing(sorted(state.withheld))}, which git ignores and may hold a secret")
        yield "  if that is meant for users, make the edit below, or name the file in `contains` in [tool.wheelcheck]"
    for fix, reason in state.refused:
        yield printable(f"tried, and not kept: {fix}")
        yield printable(f"  with that, {reason}")
    if state.result.failing:
        if state.needs_setup_py:
            yield "`fix` does not edit setup.py, so make those edits by hand"
        yield "not fixed:"
    elif not (state.new or state.result.failure):
        yield "nothing to fix"


def _report(state: FixState, width: int | None, *, is_written: bool) -> str:
    """Return the text report of the findings that remain once the fixes are applied."""
    colour = is_written and use_colour()
    inputs = NAMES.missing_inputs
    report = text.render(state.result.verdicts, colour, width=width, missing_inputs=inputs, names_inputs=False)
    return report if is_written or not state.new else f"with the edit: {report}"


def _name_in_patch(folder: Path, name: str) -> str:
    """Return a file's path for a patch, relative to the root of its git repository.

    `git apply` reads the paths that way even in a subfolder, and silently skips a file that is named otherwise.
    """
    folder = folder.resolve()
    repository = Repository.around(folder)
    top = repository.top if repository else folder
    path = (folder / name).resolve()  # The edit of a link changes the link's target.
    if not path.is_relative_to(top):
        path = folder / name
    return path.relative_to(top).as_posix()


def _print_diff(state: FixState, folder: Path) -> None:
    """Print the edit as a patch. A pipe gets the files' exact bytes, so that `git apply` and `patch` accept it."""
    lines: list[bytes] = []
    for file, content in state.new.items():
        lines += _patch_lines(_name_in_patch(folder, file), state.old.get(file), content)
    patch = b"".join(lines)
    if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        for line in patch.decode("utf-8", "replace").splitlines():
            print(printable(line))
    else:
        sys.stdout.buffer.write(patch)
        sys.stdout.flush()


def _patch_lines(name: str, old: bytes | None, new: bytes) -> Iterator[bytes]:
    """Yield the patch for one file, in git's format. `old` is None for a new file."""
    yield f"diff --git a/{name} b/{name}\n".encode()
    if old is None:
        yield b"new file mode 100644\n"
    old_name = b"/dev/null" if old is None else f"a/{name}".encode()
    new_name = f"b/{name}".encode()
    old_lines = (old or b"").splitlines(keepends=True)
    new_lines = new.splitlines(keepends=True)
    for line in difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, old_name, new_name):
        if line.endswith(b"\n"):
            yield line
        else:
            yield line + b"\n\\ No newline at end of file\n"
