"""wheelcheck build"""

from __future__ import annotations

import argparse
import os
import shutil
from pathlib import Path

from .._errors import WheelcheckError
from .._secrets import without_secrets
from .._sources.planned import plan_build
from .._text import printable
from .common import CLEAN, add_config_argument, start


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
    parser.add_argument("--rebuild", action="store_true", help="ignore the build cache")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.outdir
    if obstacle := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        raise WheelcheckError(f"cannot write to {folder}: {obstacle} is a file")  # known before a long build
    started = start(arguments, rebuild=arguments.rebuild)
    planned = plan_build(arguments.source, started.inputs.settings, {})
    wheel = started.obtain(planned.key, planned, "").wheel
    _deliver([wheel.path.with_name(f"{wheel.filename}.log"), wheel.path], folder)
    print(printable(without_secrets(str(folder / wheel.filename))))
    return CLEAN


def _deliver(files: list[Path], folder: Path) -> None:
    """Copy all before any takes its name, so that a full disk leaves no half wheel, nor one beside another's log."""
    partial = {folder / f".{file.name}.{os.getpid()}.part": file for file in files}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for copy, file in partial.items():
                shutil.copyfile(file, copy)
            for copy, file in partial.items():
                copy.replace(folder / file.name)
        finally:
            for copy in partial:
                copy.unlink(missing_ok=True)
    except OSError as error:
        raise WheelcheckError(f"cannot write to {folder}: {error.strerror}; the wheel is at {files[-1]}") from None
