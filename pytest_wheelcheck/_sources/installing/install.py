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

from ..._errors import WheelcheckError, hide_expected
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
from .venv import CannotRunHere, InstallRequest, Unresolvable, Venv

__tracebackhide__ = hide_expected

TIMEOUT = 1800

_DEPENDENCIES = ("newest", "lowest", "none")
_NO_SOLUTION = ("No matching distribution", "ResolutionImpossible", "requires a different Python", "No solution found")


def install(
    wheel: WheelFile, request: InstallRequest, others: Callable[[], Sequence[WheelFile]], progress: Progress
) -> Venv:
    """Install a wheel into a new environment, which is removed when we exit at the latest.

    `others` returns the local wheels that may serve as its dependencies.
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
        job = _Installing(wheel, runtime, required, locations, work, progress)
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
    return frozenset(map(canonicalize_name, names))


def _requirements(wheel: WheelFile, runtime: Runtime, extras: frozenset[str]) -> list[Requirement]:
    """Return what the wheel requires of other projects. An extra may include others, as in all = ["demo[a,b]"]."""
    on_others = []
    included_extras = set(extras)
    for requirement in wheel.metadata.requirements:
        if not applies(requirement, runtime.markers, extras):
            continue
        if canonicalize_name(requirement.name) == wheel.name:
            included_extras.update(map(canonicalize_name, requirement.extras))
        else:
            on_others.append(requirement)
    if included_extras != extras:
        return _requirements(wheel, runtime, frozenset(included_extras))
    return on_others


def _siblings(
    wheel: WheelFile, required: list[Requirement], others: Sequence[WheelFile], runtime: Runtime
) -> list[WheelFile]:
    """Return, for each other project, the local wheel that an installer would choose if all were published."""

    def serves(other: WheelFile) -> bool:
        wanted = [each for each in required if canonicalize_name(each.name) == other.name]
        is_allowed = all(not each.url and each.specifier.contains(str(other.version), True) for each in wanted)
        try:
            return is_allowed and not runtime.why_not(other)
        except DamagedArchive:
            # Keep a damaged wheel, so that the installer fails on it and does not take a published one instead.
            return is_allowed

    candidates = [other for other in others if other.parsed_name and other.name != wheel.name and serves(other)]
    # The last wheel of each project wins, so the newest version and the best fit are sorted to the end.
    candidates.sort(key=lambda other: runtime.rank(other) or (), reverse=True)
    candidates.sort(key=lambda other: other.parsed_name.version if other.parsed_name else 0)
    return list({other.name: other for other in candidates}.values())


class _Installing:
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
        own = f"{wheel.name}{_brackets(extras)} @ {wheel.path.as_uri()}"
        # The siblings are constraints, so that only those that are needed get installed.
        constraints = [f"{each.name} @ {each.path.as_uri()}" for each in siblings]
        if dependencies == "newest":
            self._install([own, *map(str, packages)], constraints)
        elif dependencies == "none":
            self._install(["--no-deps", own], constraints)
        else:
            # Only direct requirements get their lowest versions. The wheel makes no claim about the indirect ones.
            direct = [f"{each.name}{_brackets(each.extras)}{each.specifier}" for each in self._required if not each.url]
            self._install([own, "--resolution=lowest-direct", *direct], constraints, needs_uv=True)
        site = site_packages(folder)
        if not any(canonicalize_name(each.name).startswith(f"{wheel.name}-") for each in site.glob("*.dist-info")):
            raise WheelcheckError(
                printable(f"{wheel.filename} did not reach its environment; do the installer's settings redirect it?")
            )
        if packages and dependencies != "newest":
            # The extra packages get their newest versions and their dependencies. Constraints protect what is tested.
            constraints += [f"{wheel.name} @ {wheel.path.as_uri()}", *self._installed_requirements(site)]
            self._install(list(map(str, packages)), constraints, needs_uv=dependencies == "lowest")
        return site

    def _installed_requirements(self, site: Path) -> list[str]:
        """Return a pin for each of the wheel's own requirements, at the version that is installed."""
        required = {canonicalize_name(requirement.name) for requirement in self._required}
        installed = distributions(path=[str(site)])
        return [f"{each.name}=={each.version}" for each in installed if canonicalize_name(each.name) in required]

    def _install(self, arguments: list[str], constraints: list[str], *, needs_uv: bool = False) -> None:
        if constraints:
            file = self._work / "constraints.txt"
            file.write_text("".join(f"{line}\n" for line in constraints), encoding="utf-8")
            arguments = [*arguments, "--constraint", file.as_uri()]
        # A wheel without its dependencies needs no index, so pip will do for it.
        if needs_uv or ("--no-deps" not in arguments and installers.prefers_uv(self._locations)):
            invocation = installers.with_uv(self.python, arguments, self._locations, self._work)
        else:
            invocation = installers.with_pip(self._runtime, self.python, arguments, self._locations)
        # The paths in pip's and uv's settings are relative to the current folder.
        self._execute(invocation, Path.cwd())

    def _execute(self, invocation: Invocation, cwd: Path) -> None:
        scrub = Scrubber(invocation.env)

        def report() -> None:
            last = "".join(f": {scrub(line).strip()[:100]}" for line in process.last_lines(self._log, 1))
            self._progress(f"still installing after {count(round(time.monotonic() - self._started), 'second')}{last}")

        deadline = self._started + TIMEOUT
        status = process.run(invocation.command, cwd, invocation.env, self._log, deadline=deadline, on_tick=report)
        if status != 0:
            raise self._failure(status, list(map(scrub, process.last_lines(self._log, 60))))

    def _failure(self, status: int | None, lines: list[str]) -> WheelcheckError:
        said = _error_excerpt(lines)
        kind = WheelcheckError
        if status is None:
            said.insert(0, f"it took over {TIMEOUT:,} seconds")
        elif not said:
            said = [f"the installer ended with {process.describe_status(status)}, and printed nothing"]
        elif _is_about_the_requirements("\n".join(lines)):
            # To pip, an index that is down looks like one that has nothing.
            silent = self._silent_indexes("\n".join(lines))
            kind = WheelcheckError if silent else Unresolvable
            said = [*(f"no answer from {each}" for each in silent), *said]
        headline = f"cannot install {self._wheel.filename} and its dependencies: {said[0]}"
        return kind("\n  ".join(map(printable, [headline, *said[1:]])))

    def _silent_indexes(self, output: str) -> list[str]:
        """Return a line for each index that does not answer for the project that the installer could not find."""
        not_found = re.findall(r"No matching distribution found for ([\w.-]+)", output)
        required = [requirement.name for requirement in self._required]
        project = [*not_found, *required, self._wheel.name][0]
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
    return any(words in output for words in _NO_SOLUTION) and "subprocess-exited-with-error" not in output


def _brackets(extras: Collection[str]) -> str:
    return f"[{','.join(sorted(extras))}]" if extras else ""
