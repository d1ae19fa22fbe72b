"""wheelcheck init"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from .._edits.edits import Create, Edit
from .._edits.writing import apply_edits
from .._engine.accepting import plan_acceptance, secret_paths
from .._engine.release_run import ReleaseRun
from .._engine.verdict import all_findings
from .._errors import WheelcheckError
from .._finding import Finding
from .._report.causes import by_cause
from .._report.text import describe
from .._secrets import without_secrets
from .._text import listing, printable
from .._wheel.wheelfile import WheelFile
from .accept import shown
from .common import add_config_argument, say, start
from .first_tests import first_tests
from .status import CLEAN
from .suite import DEFAULT_FOLDER, conftest_defining, folder_of_tests

_FILENAME = "test_wheel_contents.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="default: the wheel that pytest would test")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="PATH", help=f"default: {_FILENAME}, in the folder of the project's tests"
    )
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    path: Path = arguments.output or folder_of_tests(Path.cwd()) / _FILENAME
    _refuse_unusable(path)  # This comes before the build, which may be slow.
    started = start(arguments, [arguments.source])
    wheels_under_test = started.own_wheels()
    is_shipped = any(_ships_in_a_package(under_test.wheel, path.parent) for under_test in wheels_under_test)
    if is_shipped and not arguments.output:
        shipped_folder, path = path.parent, DEFAULT_FOLDER / _FILENAME
        _refuse_unusable(path)
        say(
            f"the wheel ships {shipped_folder}, and these tests would fail for your users, so they go in "
            f"{DEFAULT_FOLDER}; make sure that your test run includes that folder"
        )
    # If the project has its own `wheel` fixture, that hides ours, so the new tests loop over `wheels` instead.
    conftest = conftest_defining("wheel", path.parent)
    release_run = ReleaseRun(started)
    verdicts = release_run.verdicts()
    plan = plan_acceptance(verdicts, release_run.settings_files())
    secrets = secret_paths(all_findings(verdicts))
    accepted = sorted({finding.rule for finding in plan.accepted})
    fixture = "wheels" if conftest else "wheel"
    tests = first_tests(wheels_under_test, accepted, secrets, fixture)
    edits: list[Edit] = [Create(str(path), tests), *plan.edits]
    apply_edits(Path(), edits)
    if conftest:
        say(f"{conftest} has a `wheel` fixture of its own, which hides ours, so the new tests use `wheels`")
    if plan.accepted:
        files = listing(str(shown(edit.setting.file)) for edit in plan.edits)
        say(f"{files} now accepts these findings, so that they do not fail the tests; fix them:")
        _say_findings(plan.accepted)
    if plan.refused:
        say("errors, secrets and untracked files are not accepted, so `pytest --wheelcheck` will fail on these:")
        _say_findings(plan.refused)
    print(printable(without_secrets(f"wrote {path}; run it with: pytest {path}")))
    return CLEAN


def _refuse_unusable(path: Path) -> None:
    """Raise if the file exists, or if its tests could reach none of our fixtures."""
    if path.exists() or path.is_symlink():
        raise WheelcheckError(f"{path} exists, and init overwrites nothing; choose another name with --output")
    conftest = conftest_defining("wheel", path.parent)
    if conftest and (other := conftest_defining("wheels", path.parent)):
        raise WheelcheckError(
            f"the fixtures `wheel` in {conftest} and `wheels` in {other} hide ours; rename one, or choose another "
            "folder with --output"
        )


def _ships_in_a_package(wheel: WheelFile, folder: Path) -> bool:
    """Return whether a folder of the checkout is a subfolder in the wheel, as src/demo/tests is at demo/tests."""
    parts = folder.parts
    return any("/".join(parts[first:]) in wheel.layout.folders for first in range(len(parts) - 1))


def _say_findings(findings: Sequence[Finding]) -> None:
    for cause in by_cause(findings):
        for line in describe(cause, offers_entries=False):
            say(f"  {line}")
