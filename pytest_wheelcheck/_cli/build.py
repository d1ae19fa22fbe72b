"""wheelcheck build"""

from __future__ import annotations

import argparse
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from .._engine.inputs import absolute
from .._engine.release_run import verdict_of_failed_build, verdict_of_finished_build
from .._engine.sdists import check_unpackable
from .._engine.verdict import Verdict
from .._errors import BuildFailed, WheelcheckError
from .._report.causes import by_cause
from .._report.formats import FOR_PROGRAMS
from .._report.text import describe
from .._secrets import without_secrets
from .._sources.checkout.workspace import other_members, refuse_workspace
from .._sources.planned import plan_build
from .._sources.saved_logs import LOG_FOLDER, hash_line, log_name
from .._text import listing, printable
from .common import add_config_argument, say, start
from .status import CLEAN, FOUND


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        default=".",
        metavar="SOURCE",
        help="a project folder, an sdist, or a requirement such as name==1.0 (default: this folder)",
    )
    parser.add_argument(
        "-o", "--outdir", type=Path, default=Path("dist"), metavar="DIR", help="where the wheel goes (default: dist)"
    )
    parser.add_argument("--sdist", action="store_true", help="also keep the sdist that the wheel was built from")
    parser.add_argument(
        "--log-dir",
        type=Path,
        metavar="DIR",
        help=f"where the log goes (default: {LOG_FOLDER} in the output folder, where `check` and pytest find it)",
    )
    parser.add_argument("--rebuild", action="store_true", help="has no effect, since this command always builds")
    parser.add_argument(
        "--format", choices=["text", *FOR_PROGRAMS], default="text", help="of the result (default: the files' paths)"
    )
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.outdir
    log_folder: Path = arguments.log_dir or folder / LOG_FOLDER
    for target in (folder, log_folder):
        _refuse_file_in_the_way(target)
    root = absolute(arguments.source, Path.cwd())
    refuse_workspace(root, arguments.source, "build")
    started = start(arguments, rebuild=True)
    planned = plan_build(arguments.source, started.inputs.settings, {})
    if arguments.sdist and not planned.has_sdist:
        raise WheelcheckError("--sdist needs a build through the sdist; remove `mode` from [tool.wheelcheck.build]")
    try:
        under_test = started.obtain(planned.key, planned, "")
    except BuildFailed as failure:
        _report([verdict_of_failed_build(planned.name, failure)], arguments.format)
        raise
    verdicts = [verdict_of_finished_build(under_test.wheel)]
    if planned.form.kind == "project" and planned.has_sdist:
        # Fail for an sdist that cannot be unpacked safely, as `python -m build` does. For example, a symlink that
        # points outside the sdist would leave the wheel without that file.
        sdist_verdict = check_unpackable(started.built_sdist(under_test), under_test.settings)
        if sdist_verdict.failing:
            _report([sdist_verdict], arguments.format)
            _say_unusable(sdist_verdict)
            return FOUND
        if arguments.sdist:
            verdicts.append(sdist_verdict)
    wheel = under_test.wheel.path
    log = under_test.origin.log
    assert log
    products = [started.built_sdist(under_test), wheel] if arguments.sdist else [wheel]
    try:
        _copy_out(products, folder, log, log_folder)
    except OSError as error:
        place = error.filename2 or error.filename or folder
        raise WheelcheckError(f"cannot write to {place}: {error.strerror}; the wheel is at {wheel}") from None
    if others := other_members(root, arguments.source):
        names = listing(others)
        say(printable(f"the workspace's other members are not built; run `wheelcheck build` on each: {names}"))
    _report(verdicts, arguments.format)
    if arguments.format == "text":
        for product in products:
            print(printable(without_secrets(str(folder / product.name))))
    return CLEAN


def _report(verdicts: Sequence[Verdict], output_format: str) -> None:
    """Print the results in a machine-readable format such as JSON. For the text format, print nothing."""
    if output_format in FOR_PROGRAMS:
        print(FOR_PROGRAMS[output_format](verdicts))


def _say_unusable(sdist: Verdict) -> None:
    say(f"the build made an sdist that cannot be installed, {sdist.filename}, so no file was written:")
    for cause in by_cause(sdist.failing):
        for line in describe(cause, offers_entries=False):
            say(f"  {line}")


def _refuse_file_in_the_way(folder: Path) -> None:
    """Fail before a long build if the folder cannot be made."""
    for path in (folder, *folder.parents):
        if path.is_file():
            raise WheelcheckError(f"cannot write to {folder}: {path} is a file")


def _copy_out(products: Sequence[Path], folder: Path, log: Path, log_folder: Path) -> None:
    """Copy the built files into `folder`, and the build's log into `log_folder`. The wheel is the last of `products`.

    All copies are written under temporary names and then renamed, so a full disk leaves no half-written wheel.
    """
    wheel = products[-1]
    saved_log = log_folder / log_name(wheel)
    originals = {saved_log: log}  # This maps each destination to the file that is copied there.
    for product in products:
        originals[folder / product.name] = product
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in originals}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(originals[path], draft)
        with drafts[saved_log].open("ab") as file:
            file.write(hash_line(wheel))
        # An older log would be taken for the log of the new wheel.
        for place in (folder, folder / LOG_FOLDER):
            (place / log_name(wheel)).unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
