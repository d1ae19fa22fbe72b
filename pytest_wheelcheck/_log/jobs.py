"""Which steps of a job belong to its builds.

A runner, such as GitHub Actions, docker or a shell, divides a log into steps. A step belongs to the builds if a
packaging tool prints in it, or if its failure kept a wheel from being built. Any other step is dropped whole.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .facts import LoggedBuild
from .patterns import COMPILERS, LINKERS

_BUILD_TOOLS = COMPILERS | LINKERS | {"cmake", "meson", "maturin"}
# Examples: "python -m build", "pip wheel .", "./build-wheels.sh", "make dist"
_BUILDS_A_WHEEL = (
    r"setup\.py .*\b(?:bdist_wheel|sdist|build|build_ext)\b|-m +build\b|pyproject-build"
    r"|\bpip[\d.]* +wheel|\b(?:uv|poetry|pdm|hatch|flit|maturin) +build"
    r"|cibuildwheel|maturin-action|auditwheel +repair|delocate-wheel|delvewheel +repair"
    r"|wheels?\.(?:sh|bat|ps1|py)\b|\bmake +[\w-]*(?:wheel|dist)"
)
# These commands only name a build tool or a script, as in `pip install cibuildwheel` and `pytest test_wheel.py`.
_ONLY_NAMES_A_TOOL = r"\b(?:pip[\d.x]*|conda|mamba|brew|tool) +install\b|\b(?:pytest|unittest|echo)\b"
# Examples: "cargo test", "make check", "tox -e lint"
_RUNS_CHECKS = r"(?<![a-z])(?:(?:py|c|unit|doc)?tests?|check|lint|clippy|docs?|bench)(?![a-z])"


@dataclass(eq=False)
class JobStep:
    """One command or script of a job. A log with no runner is one step."""

    command: str = ""
    is_marked_failed: bool = False  # The CI system or shell has reported this step as failed.
    # Every line of the step is assigned to one of these, so some are placeholders in which nothing was built.
    builds: list[LoggedBuild] = field(default_factory=list)

    @property
    def is_meant_to_build(self) -> bool:
        """Whether the step's script has a command that builds or repairs a wheel.

        If the step fails before the tool prints anything, the script is the only evidence that it was a build.
        """
        for command in re.split(r"\n|&&|;", self.command):
            if re.search(_BUILDS_A_WHEEL, command) and not re.search(_ONLY_NAMES_A_TOOL, command):
                return True
        return False

    @property
    def is_packaging(self) -> bool:
        return any(build.is_packaging for build in self.builds)

    @property
    def has_failed(self) -> bool:
        return any(build.outcome == "failed" for build in self.builds)

    @property
    def has_succeeded(self) -> bool:
        return any(build.outcome == "succeeded" for build in self.builds)

    @property
    def has_build_output(self) -> bool:
        """Whether the step has output from any build tool, even if that is just a compiler."""
        for build in self.builds:
            # `Scan.command_failed` sets `begun` for any failed command, so for a failure `begun` does not prove a
            # build.
            has_progressed = build.begun and build.outcome != "failed"
            if build.has_backend_output or has_progressed:
                return True
        return False

    @property
    def may_belong_to_a_build(self) -> bool:
        """Whether the step has failed, or has output of a packaging tool or a build tool."""
        return self.is_packaging or self.has_failed or self.has_build_output

    @property
    def failed_in_build_tool(self) -> bool:
        """Whether a compiler, a linker or a build system made the step fail, outside a run of tests or linters."""
        if re.search(_RUNS_CHECKS, self.command):  # `cargo test` and `make check` compile too
            return False
        causes = (build.cause for build in self.builds)
        return any(cause.tool in _BUILD_TOOLS for cause in causes if cause)

    def packaging_builds(self) -> list[LoggedBuild]:
        """Return the step's builds that a packaging tool has begun."""
        begun = [build for build in self.builds if build.begun]
        return [build for build in begun if build.is_packaging]


def steps_of_builds(steps: Sequence[JobStep]) -> list[JobStep]:
    """Return the CI steps that are part of building a wheel.

    If no packaging tool appears in the log, every step that compiled something or failed is returned.
    """
    packaging_indexes = [index for index, step in enumerate(steps) if step.is_packaging]
    if not packaging_indexes:
        compiling = [step for step in steps if step.may_belong_to_a_build]
        return compiling or list(steps[-1:])
    has_built = any(step.has_succeeded for step in steps)
    kept = []
    for index, step in enumerate(steps):
        if step.is_packaging or _prevented_a_build(
            step, packaging_follows=index < packaging_indexes[-1], has_built=has_built
        ):
            kept.append(step)
    return kept


def _prevented_a_build(step: JobStep, *, packaging_follows: bool, has_built: bool) -> bool:
    """Return whether a step in which no packaging tool printed kept a wheel from being built.

    `packaging_follows` says that a later step runs a packaging tool, and `has_built` that some build succeeded.
    """
    if not step.has_failed:
        return False
    if packaging_follows:
        return step.is_meant_to_build and step.is_marked_failed
    return not has_built or step.is_meant_to_build or step.failed_in_build_tool


def joined_builds(steps: Iterable[JobStep]) -> list[LoggedBuild]:
    """Return the builds of all the steps, joining a build that is spread over several steps.

    For example, `setup.py build_ext` in one step is merged into `setup.py bdist_wheel` in the next.
    """
    builds: list[LoggedBuild] = []
    unfinished = None
    for step in steps:
        begun = step.packaging_builds()
        if begun and unfinished:
            begun[0].merge_earlier(unfinished)
            builds.remove(unfinished)
        builds += step.builds
        if begun:
            unfinished = None if begun[-1].is_over else begun[-1]
    return builds
