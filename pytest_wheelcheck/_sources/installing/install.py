"""Making a fresh environment, and installing a wheel and its dependencies into it."""

from __future__ import annotations

import atexit
import re
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._errors import CannotRunHere, Unresolvable, WheelcheckError, hide_expected
from ..._secrets import Scrubber
from ..._text import count, did_you_mean, listing, printable
from ..._wheel.archive import DamagedArchive
from ..._wheel.environments import applies
from ..._wheel.wheelfile import WheelFile
from .. import cache, process
from ..building import environment
from ..building.tools import make_venv, site_packages, venv_python
from ..index import in_order, pip_config
from ..origin import Progress
from . import installers
from .installers import Invocation
from .locations import Locations, locations_for
from .packages import read_packages
from .runtime import Runtime, find_runtime
from .venv import InstallRequest, Venv

__tracebackhide__ = hide_expected

TIMEOUT = 1800

_DEPENDENCIES = ("newest", "lowest", "none")
_NO_SOLUTION = ("No matching distribution", "ResolutionImpossible", "requires a different Python", "No solution found")


def install(
    wheel: WheelFile, request: InstallRequest, others: Callable[[], Sequence[WheelFile]], progress: Progress
) -> Venv:
    """Install a wheel into a new virtual environment. The environment is deleted on exit, if not before.

    `others` returns the other local wheels of the run. If the wheel depends on the project of one of them, that wheel
    is installed in place of a published release.
    """
    if request.dependencies not in _DEPENDENCIES:
        raise WheelcheckError(f'dependencies is "newest", "lowest" or "none", not {request.dependencies!r}')
    runtime = find_runtime(request.python, request.root)
    if reason := runtime.why_not(wheel):
        advice = "assert_installs() and assert_extension() check a wheel for any platform"
        raise CannotRunHere(printable(f"cannot run {wheel.filename} here: {reason}; {advice}"))
    wheel.require_intact()
    extras = _known_extras(wheel, request.extras)
    required = [] if request.dependencies == "none" else _requirements(wheel, runtime, extras)
    packages = read_packages(request.packages, request.root, wheel.name)
    wanted = [*required, *packages]
    siblings = _siblings(wheel, wanted, others(), runtime) if wanted else []
    if request.dependencies == "lowest":
        installers.require_uv()
    locations = locations_for(request.root, wanted, runtime.markers, extras)
    try:
        work = Path(tempfile.mkdtemp(prefix="wheelcheck-")).resolve()
        remove = atexit.register(partial(cache.remove, work))
        job = _Installation(wheel, runtime, required, locations, work, progress)
        try:
            site = job.run(extras, siblings, str(request.dependencies), packages)
        except BaseException:
            remove()
            raise
    except OSError as error:
        raise WheelcheckError(printable(f"cannot make an environment for {wheel.filename}: {error}")) from None
    return Venv(wheel, work, job.python, site, runtime.markers, extras, progress, remove)


def _known_extras(wheel: WheelFile, names: Collection[str]) -> frozenset[str]:
    """Normalise the names of extras, and raise for an unknown one. An installer would only warn, and install less."""
    known = wheel.metadata.extras
    for name in names:
        if canonicalize_name(name) not in known:
            guess = did_you_mean(name, known) or f"; it has {listing(sorted(known), 20) or 'none'}"
            raise WheelcheckError(printable(f"{wheel.filename} has no extra {name!r}{guess}"))
    return frozenset(canonicalize_name(name) for name in names)


def _requirements(wheel: WheelFile, runtime: Runtime, extras: frozenset[str]) -> list[Requirement]:
    """Return what the wheel requires of other projects. An extra may include others, as in all = ["demo[a,b]"]."""
    on_other_projects = []
    included_extras = set(extras)
    for requirement in wheel.metadata.requirements:
        if not applies(requirement, runtime.markers, extras):
            continue
        if canonicalize_name(requirement.name) == wheel.name:
            included_extras.update(canonicalize_name(extra) for extra in requirement.extras)
        else:
            on_other_projects.append(requirement)
    if included_extras != extras:
        return _requirements(wheel, runtime, frozenset(included_extras))
    return on_other_projects


def _siblings(
    wheel: WheelFile, required: list[Requirement], others: Sequence[WheelFile], runtime: Runtime
) -> list[WheelFile]:
    """Return the local wheels to install in place of published releases, at most one for each other project.

    A wheel in `others` qualifies if it runs on this Python and does not conflict with `required`. Of a project's
    wheels, the one that an installer would choose is taken: the newest version, and then the best tags.
    """
    candidates = []
    for other in others:
        is_another_project = other.parsed_name and other.name != wheel.name
        if is_another_project and _meets(other, required) and _may_run(other, runtime):
            candidates.append(other)
    # The last wheel of each project wins, so the newest version and the best fit are sorted to the end.
    candidates.sort(key=lambda other: runtime.rank(other) or (), reverse=True)
    candidates.sort(key=lambda other: other.parsed_name.version if other.parsed_name else 0)
    by_project = {other.name: other for other in candidates}
    return list(by_project.values())


def _meets(wheel: WheelFile, requirements: list[Requirement]) -> bool:
    """Return whether the wheel meets each of the requirements that name its project."""
    for requirement in requirements:
        if canonicalize_name(requirement.name) != wheel.name:
            continue
        if requirement.url or not requirement.specifier.contains(str(wheel.version), prereleases=True):
            return False
    return True


def _may_run(wheel: WheelFile, runtime: Runtime) -> bool:
    try:
        return not runtime.why_not(wheel)
    except DamagedArchive:
        # A damaged local wheel still counts as usable, so that the installer fails on it. Otherwise the installer would
        # silently use a published release of that project.
        return True


class _Installation:
    """The installation of one wheel into a new environment in the folder `work`, with one log and one time limit."""

    def __init__(
        self,
        wheel: WheelFile,
        runtime: Runtime,
        required: list[Requirement],
        locations: Locations,
        work: Path,
        progress: Progress,
    ) -> None:
        self._wheel = wheel
        self._runtime = runtime
        self._required = required
        self._locations = locations
        self._work = work
        self._progress = progress
        self._log = work / "install.log"
        self._started = time.monotonic()
        self.python = venv_python(work / "env")

    def run(
        self, extras: frozenset[str], siblings: list[WheelFile], dependencies: str, packages: list[Requirement]
    ) -> Path:
        """Make the environment, install into it, and return its site-packages."""
        wheel, folder = self._wheel, self._work / "env"
        self._progress(f"installing {wheel.filename} for {self._runtime}")
        create = make_venv(self._runtime.interpreter.executable, folder)
        self._execute(Invocation(create, environment.for_tools({})), self._work)
        # The wheel is given by its path, so that no published wheel of the same version can take its place.
        wheel_requirement = f"{wheel.name}{_brackets(extras)} @ {wheel.path.as_uri()}"
        package_requirements = [str(package) for package in packages]
        # The other local wheels are passed as constraints, so each is installed only if something requires it.
        constraints = [f"{sibling.name} @ {sibling.path.as_uri()}" for sibling in siblings]
        if dependencies == "newest":
            self._install([wheel_requirement, *package_requirements], constraints)
        elif dependencies == "none":
            self._install(["--no-deps", wheel_requirement], constraints)
        else:
            # Only the wheel's direct requirements get their lowest versions, because the wheel declares no lower bounds
            # for its indirect ones. They are repeated as arguments, so that uv treats them as direct.
            arguments = [wheel_requirement, "--resolution=lowest-direct", *self._direct_requirements()]
            self._install(arguments, constraints, needs_uv=True)
        site = site_packages(folder)
        dist_infos = [canonicalize_name(path.name) for path in site.glob("*.dist-info")]
        if not any(name.startswith(f"{wheel.name}-") for name in dist_infos):
            raise WheelcheckError(
                printable(f"{wheel.filename} did not reach its environment; do the installer's settings redirect it?")
            )
        if packages and dependencies != "newest":
            # The extra `packages` are installed in a second step, at their newest versions and with their dependencies.
            # The constraints keep that step from replacing the wheel or changing the versions of its direct
            # requirements.
            constraints += [f"{wheel.name} @ {wheel.path.as_uri()}", *self._installed_requirements(site)]
            self._install(package_requirements, constraints, needs_uv=dependencies == "lowest")
        return site

    def _direct_requirements(self) -> list[str]:
        """Return the wheel's requirements as "name[extras]specifier", without markers. Those with a URL are omitted."""
        lines = []
        for requirement in self._required:
            if not requirement.url:
                lines.append(f"{requirement.name}{_brackets(requirement.extras)}{requirement.specifier}")
        return lines

    def _installed_requirements(self, site: Path) -> list[str]:
        """Return a pin for each of the wheel's own requirements, at the version that is installed."""
        required = {canonicalize_name(requirement.name) for requirement in self._required}
        pins = []
        for installed in distributions(path=[str(site)]):
            if canonicalize_name(installed.name) in required:
                pins.append(f"{installed.name}=={installed.version}")
        return pins

    def _install(self, arguments: list[str], constraints: list[str], *, needs_uv: bool = False) -> None:
        """Run `pip install` with the arguments and constraints, or `uv pip install` if uv is needed."""
        if constraints:
            file = self._work / "constraints.txt"
            file.write_text("".join(f"{line}\n" for line in constraints), encoding="utf-8")
            arguments = [*arguments, "--constraint", file.as_uri()]
        needs_an_index = "--no-deps" not in arguments
        if needs_uv or (needs_an_index and installers.prefers_uv(self._locations)):
            invocation = installers.with_uv(self.python, arguments, self._locations, self._work)
        else:
            invocation = installers.with_pip(self._runtime, self.python, arguments, self._locations)
        # The paths in pip's and uv's settings are relative to the current folder.
        self._execute(invocation, Path.cwd())

    def _execute(self, invocation: Invocation, cwd: Path) -> None:
        """Run a command within the installation's time limit, and report its progress. Raise if it fails."""
        scrub = Scrubber(invocation.env)

        def report() -> None:
            seconds = round(time.monotonic() - self._started)
            message = f"still installing after {count(seconds, 'second')}"
            for line in process.last_lines(self._log, 1):
                message += f": {scrub(line).strip()[:100]}"
            self._progress(message)

        deadline = self._started + TIMEOUT
        status = process.run(invocation.command, cwd, invocation.env, self._log, deadline=deadline, on_tick=report)
        if status != 0:
            last_lines = [scrub(line) for line in process.last_lines(self._log, 60)]
            raise self._failure(status, last_lines)

    def _failure(self, status: int | None, lines: list[str]) -> WheelcheckError:
        """Return the error for an installer that failed, or timed out if `status` is None. `lines` end its output."""
        output = "\n".join(lines)
        reasons = _error_excerpt(lines)
        error_class = WheelcheckError
        if status is None:
            reasons.insert(0, f"it took over {TIMEOUT:,} seconds")
        elif not reasons:
            reasons = [f"the installer ended with {process.describe_status(status)}, and printed nothing"]
        elif _is_about_the_requirements(output):
            # pip prints the same error for an index that is down as for an index that lacks the project. So we ask the
            # indexes ourselves before blaming the requirements.
            if unreachable := self._unreachable_indexes(output):
                reasons = [f"no answer from {index}" for index in unreachable] + reasons
            else:
                error_class = Unresolvable
        headline = f"cannot install {self._wheel.filename} and its dependencies: {reasons[0]}"
        return error_class("\n  ".join(printable(line) for line in [headline, *reasons[1:]]))

    def _unreachable_indexes(self, output: str) -> list[str]:
        """Return a line for each index that does not answer for the project that the installer could not find."""
        if not_found := re.search(r"No matching distribution found for ([\w.-]+)", output):
            project = not_found[1]
        elif self._required:
            project = self._required[0].name
        else:
            project = self._wheel.name
        pinned = self._locations.pinned.get(canonicalize_name(project))
        result = in_order.search(project, [pinned] if pinned else self._locations.in_order)
        return [] if result.complete else result.failed


def _error_excerpt(lines: list[str]) -> list[str]:
    """Return the installer's output from its first error on, or else its last lines."""
    excerpt = lines[-8:]
    for number, line in enumerate(lines):
        if line.lower().startswith(("error", "\N{MULTIPLICATION SIGN}")):  # uv starts an error with that sign.
            excerpt = lines[number : number + 12]
            break
    return [line.strip()[:400] for line in excerpt]


def _is_about_the_requirements(output: str) -> bool:
    """Return whether the wheel's requirements are at fault, and not the user's constraints or a dependency's build."""
    if "(constraint)" in output and pip_config.constraint_files():
        return False
    has_no_solution = any(phrase in output for phrase in _NO_SOLUTION)
    return has_no_solution and "subprocess-exited-with-error" not in output


def _brackets(extras: Collection[str]) -> str:
    """Return extras as a requirement has them, such as "[cli,test]"."""
    return f"[{','.join(sorted(extras))}]" if extras else ""
