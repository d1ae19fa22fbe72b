"""wheelcheck build"""

from __future__ import annotations

import argparse
import os
import shutil
from pathlib import Path

from .._engine.inputs import absolute
from .._errors import WheelcheckError
from .._secrets import without_secrets
from .._sources.checkout.workspace import refuse_workspace
from .._sources.planned import plan_build
from .._text import printable
from .common import add_config_argument, start
from .status import CLEAN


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
        help="where the log goes (default: beside the wheel; twine refuses a folder with a log in it)",
    )
    parser.add_argument("--rebuild", action="store_true", help="ignore the build cache")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.outdir
    log_folder: Path = arguments.log_dir or folder
    for target in (folder, log_folder):  # known before a long build
        if obstacle := next((path for path in (target, *target.parents) if path.is_file()), None):
            raise WheelcheckError(f"cannot write to {target}: {obstacle} is a file")
    refuse_workspace(absolute(arguments.source, Path.cwd()), arguments.source, "build")
    started = start(arguments, rebuild=arguments.rebuild)
    planned = plan_build(arguments.source, started.inputs.settings, {})
    if arguments.sdist and not planned.has_sdist:
        raise WheelcheckError("--sdist needs a build through the sdist; remove `mode` from [tool.wheelcheck.build]")
    subject = started.obtain(planned.key, planned, "")
    products = [started.current_sdist(planned, subject)] if arguments.sdist else []
    products.append(subject.wheel.path)
    log = subject.wheel.path.with_name(f"{subject.wheel.filename}.log")
    _deliver({log: log_folder, **dict.fromkeys(products, folder)})
    if log_folder.resolve() != folder.resolve():
        (folder / log.name).unlink(missing_ok=True)  # an earlier build's, which would pass for this wheel's
    for product in products:
        print(printable(without_secrets(str(folder / product.name))))
    return CLEAN


def _deliver(folders: dict[Path, Path]) -> None:
    """Copy each file to its folder. None takes its name before all are there, so a full disk leaves no half wheel."""
    drafts = {folder / f".{file.name}.{os.getpid()}.part": file for file, folder in folders.items()}
    folder = None
    try:
        try:
            for draft, file in drafts.items():
                folder = draft.parent
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, draft)
            for draft, file in drafts.items():
                draft.replace(draft.with_name(file.name))
        finally:
            for draft in drafts:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise WheelcheckError(f"cannot write to {folder}: {error.strerror}; the wheel is at {[*folders][-1]}") from None
