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
_BUILDS_A_WHEEL = (
    r"setup\.py .*\b(?:bdist_wheel|sdist|build|build_ext)\b|-m +build\b|pyproject-build"
    r"|\bpip[\d.]* +wheel|\b(?:uv|poetry|pdm|hatch|flit|maturin) +build"
    r"|cibuildwheel|maturin-action|auditwheel +repair|delocate-wheel|delvewheel +repair"
    r"|wheels?\.(?:sh|bat|ps1|py)\b|\bmake +[\w-]*(?:wheel|dist)"
)
# These commands only name a build tool or a script, as in `pip install cibuildwheel` and `pytest test_wheel.py`.
_TAKES_NAMES = r"\b(?:pip[\d.x]*|conda|mamba|brew|tool) +install\b|\b(?:pytest|unittest|echo)\b"
_RUNS_CHECKS = r"(?<![a-z])(?:(?:py|c|unit|doc)?tests?|check|lint|clippy|docs?|bench)(?![a-z])"


@dataclass(eq=False)
class JobStep:
    """One command or script of a job. A log with no runner is one step."""

    command: str = ""
    is_marked_failed: bool = False  # by the runner
    builds: list[LoggedBuild] = field(default_factory=list)  # Each line belongs to one, even outside a real build.

    @property
    def is_meant_to_build(self) -> bool:
        """Whether the step's script builds or repairs a wheel. For a step that fails at once, nothing else tells."""
        commands = re.split(r"\n|&&|;", self.command)
        return any(re.search(_BUILDS_A_WHEEL, each) and not re.search(_TAKES_NAMES, each) for each in commands)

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
        """Whether any build tool printed in the step, if only a compiler."""
        return any(build.has_backend_output or (build.begun and build.outcome != "failed") for build in self.builds)

    @property
    def failed_in_build_tool(self) -> bool:
        if re.search(_RUNS_CHECKS, self.command):  # `cargo test` and `make check` compile too
            return False
        return any(build.cause and build.cause.tool in _BUILD_TOOLS for build in self.builds)


def steps_of_builds(steps: Sequence[JobStep]) -> list[JobStep]:
    """Return the steps that belong to the builds. With no packaging tool in the log, compiling counts as the build."""
    packaging = [index for index, step in enumerate(steps) if step.is_packaging]
    if not packaging:
        return [step for step in steps if step.has_failed or step.has_build_output] or list(steps[-1:])
    has_built = any(step.has_succeeded for step in steps)
    kept = []
    for index, step in enumerate(steps):
        if step.is_packaging or _prevented_a_build(step, was_survived=index < packaging[-1], has_built=has_built):
            kept.append(step)
    return kept


def _prevented_a_build(step: JobStep, *, was_survived: bool, has_built: bool) -> bool:
    """Whether a step in which no packaging tool printed kept a wheel from being built.

    `was_survived` says that a packaging step follows, and `has_built` that some build in the log succeeded.
    """
    if not step.has_failed:
        return False
    if was_survived:
        return step.is_meant_to_build and step.is_marked_failed
    return not has_built or step.is_meant_to_build or step.failed_in_build_tool


def joined_builds(steps: Iterable[JobStep]) -> list[LoggedBuild]:
    """Return the steps' builds. A build that its step leaves unfinished is merged into the next step's first build."""
    builds: list[LoggedBuild] = []
    unfinished = None
    for step in steps:
        begun = [build for build in step.builds if build.begun and build.is_packaging]
        if begun and unfinished:
            begun[0].take_over(unfinished)
            builds.remove(unfinished)
        builds += step.builds
        if begun:
            unfinished = None if begun[-1].is_over else begun[-1]
    return builds
