"""Building a wheel, or finding that it has been built."""

from __future__ import annotations

import errno
import os
import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..._errors import BuildFailed, hide_expected
from ..._log.explain import explain_failure
from ..._log.reading import open_log
from ..._secrets import Scrubber
from ..._settings.build import BuildSettings
from ..._text import count, listing, printable
from ..._wheel.sdistname import SDIST_SUFFIXES
from .. import cache, interpreters, process
from ..checkout import submodules
from ..checkout.files import own_repository
from ..checkout.tree import Tree
from ..forms import Form, shown
from ..origin import Found, Origin, Progress
from ..sdist import unpack
from . import environment, frontends, inputs
from .reuse import BuildWatch, Receipt

__tracebackhide__ = hide_expected

# Build requirements are seldom pinned and system libraries never, so no entry is trusted for longer.
MAX_AGE = cache.DAY


class _Input(NamedTuple):
    """`path` is an sdist or a project folder. `tree` is what to copy; a folder without one is built where it is."""

    name: str
    path: Path
    is_sdist: bool
    tree: Tree | None = None

    def outline(self, copy: Path | None = None) -> str | None:
        """A hash of what counts in every build of it, or of a copy. None for a folder that is built where it is."""
        if self.is_sdist:
            return cache.file_hash(copy or self.path)
        return self.tree.outline(copy) if self.tree else None


def wheel(form: Form, options: BuildSettings, root: Path, rebuild: bool, progress: Progress) -> Found:
    python = interpreters.find(options.python, root)
    return _Builder(_source(form, options), options, python, progress).get(rebuild)


def sdist_alone(form: Form, options: BuildSettings, root: Path, progress: Progress) -> Path:
    """For a project whose wheel cannot be built from its sdist. It is never reused."""
    python = interpreters.find(options.python, root)
    return _Builder(_source(form, options), options, python, progress).sdist_alone()


def fingerprint(form: Form, options: BuildSettings) -> str | None:
    """Differs once a project or an sdist on disk has been changed."""
    if form.kind not in ("project", "sdist"):
        return None
    source = _source(form, options)
    return source.tree.fingerprint() if source.tree else source.outline()


def _source(form: Form, options: BuildSettings) -> _Input:
    if form.kind in ("requirement", "sdist-url"):
        from ..index import fetch

        path = fetch.sdist(form)
        return _Input(f"the published sdist {path.name}", path, True)
    path = Path(form.location)
    if form.kind == "sdist":
        return _Input(shown(path), path, True)
    return _Input(shown(path), path, False, None if options.mode == "in-tree" else Tree(path, options.include))


class _Builder:
    def __init__(
        self, source: _Input, options: BuildSettings, python: interpreters.Interpreter, progress: Progress
    ) -> None:
        self._source = source
        self._options = options
        self._python = python
        self._progress = progress
        self._env = environment.for_tools(options.env)
        self._scrub = Scrubber(self._env)
        self._absent = [] if source.is_sdist else submodules.refuse_needed(source.path)
        self._contents = source.outline()
        # A build in the tree can read anything there, so nothing tells that it would give the same wheel again.
        self._reusable = self._contents is not None
        self._started = 0.0

    def get(self, rebuild: bool) -> Found:
        # Builds in one tree share their key, and so take turns, whatever their settings.
        key = self._key() if self._reusable else cache.key_of(self._source.path.resolve())
        found = None if rebuild else self._reused(key)
        if found is None:
            with cache.locked(key, lambda: self._progress(f"waiting for another build of {self._source.name}")):
                found = None if rebuild else self._reused(key)
                if found is None:
                    cache.forget(key)  # so that an older success cannot outlive a failure
                    return self._found(self._build(key), f"built {self._how()}")
        return found

    def sdist_alone(self) -> Path:
        key = cache.key_of(self._key(), "sdist")
        with cache.scratch() as work, cache.staging() as staged:
            folder, _ = self._prepare(work, staged)
            self._progress(f"building the sdist of {self._source.name} alone")
            frontend = frontends.Frontend(self._options, self._python, work)
            self._started = time.monotonic()
            if problem := self._run(frontend.sdist(folder), self._environment(frontend, folder, work), work / "log"):
                self._scrub.copy(work / "log", staged / "build.log")
                raise self._failure(problem, cache.publish(staged, key, reusable=False).folder / "build.log")
            sdist = next(frontend.output.glob("*.tar.gz"))
            shutil.move(sdist, staged)
            return cache.publish(staged, key, reusable=False).folder / sdist.name

    def _reused(self, key: str) -> Found | None:
        entry, tree = cache.find(key, MAX_AGE), self._source.tree
        receipt = entry and Receipt.read(entry.folder)
        if entry is None or receipt is None or not receipt.holds(tree):
            return None
        path, origin = self._found(entry, f"reused from the cache, built {_duration(entry.age)} ago {self._how()}")
        return path, replace(origin, sdist_is_outdated=receipt.outdates_the_sdist(tree))

    def _key(self) -> str:
        options = self._options
        variables = environment.counted(self._env, options.env)
        script_words = self._source.tree.script_words if self._source.tree else ()
        return cache.key_of(
            self._contents,
            vars(replace(options, python=None, timeout=None, env={})),
            self._python.identity(),
            None if options.isolation else self._python.packages(),
            frontends.fingerprint(options),
            variables,
            environment.compilers(self._env),
            inputs.of_settings(variables, options, self._source.path, script_words),
            environment.stamp(__file__),
        )

    def _how(self) -> str:
        source = self._source
        if source.is_sdist:
            origin = f"from {source.name}"
        elif source.tree is None:
            origin = f"in {source.name}"
        else:
            origin = f"from a {'clean ' if source.tree.in_git else ''}copy of {source.name}"
            origin += " through its sdist" if self._options.mode == "sdist" else ""
        version = ".".join(map(str, self._python.version[:2]))
        isolation = "" if self._options.isolation else ", not isolated"
        return f"{origin} ({self._options.frontend}, Python {version}{isolation})"

    def _found(self, entry: cache.Entry, description: str) -> Found:
        [path] = entry.folder.glob("*.whl")
        checkout = None if self._source.is_sdist else self._source.path
        description = "; ".join([description, *self._omissions()])
        log, sdist = entry.file(".whl.log"), entry.file(*SDIST_SUFFIXES)
        return path, Origin(description, log, checkout, sdist, include=self._options.include)

    def _omissions(self) -> list[str]:
        """What the project has, and the build did not get."""
        lines = []
        if self._absent:
            lines.append(submodules.not_checked_out(self._absent))
        if (tree := self._source.tree) and tree.left_out:
            lines.append(f"not copied, being ignored by git and large or unreadable: {listing(tree.left_out, 3)}")
        return [printable(line) for line in lines]

    def _build(self, key: str) -> cache.Entry:
        with cache.scratch() as work, cache.staging() as staged:
            folder, unchanged = self._prepare(work, staged)
            watch = BuildWatch(self._source.tree, folder, self._source.path)
            self._progress(f"building a wheel {self._how()}")  # only now, since it may be piped into the project
            frontend = frontends.Frontend(self._options, self._python, work)
            log = work / "log"
            self._started = time.monotonic()
            problem = self._run_steps(frontend, folder, work, log)
            if shutil.disk_usage(work).free < 2**16:  # then not even the log can be believed
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(work.parent))
            wheels = list(frontend.output.glob("*.whl"))
            if problem is None and len(wheels) != 1:
                problem = _note(log, f"the build made {count(len(wheels), 'wheel')}, not one")
            self._scrub.copy(log, staged / ("build.log" if problem else f"{wheels[0].name}.log"))
            if problem:
                raise self._failure(problem, cache.publish(staged, key, reusable=False).folder / "build.log")
            watch.receipt(wheels[0], next(frontend.output.glob("*.tar.gz"), None)).write(staged)
            for product in (*wheels, *frontend.output.glob("*.tar.gz")):
                shutil.move(product, staged)
            return cache.publish(staged, key, reusable=self._reusable and unchanged)

    def _prepare(self, work: Path, staged: Path) -> tuple[Path, bool]:
        """The folder to build, and whether it is what the key stands for: a file may have been saved meanwhile."""
        source = self._source
        if source.is_sdist:
            kept = Path(shutil.copyfile(source.path, staged / source.path.name))  # tox deletes its own
            return unpack(kept, work / "src"), source.outline(kept) == self._contents
        if source.tree is None:
            return source.path, False
        top = work / "src" / source.tree.top.name  # some tools take a version from the folder's name
        source.tree.copy_to(top)
        return top / source.tree.prefix, source.outline(top) == self._contents

    def _run_steps(self, frontend: frontends.Frontend, folder: Path, work: Path, log: Path) -> str | None:
        """What went wrong, if anything."""
        env = self._environment(frontend, folder, work)
        if self._source.is_sdist or self._options.mode != "sdist":
            return self._run(frontend.wheel(folder), env, log)
        if command := frontend.both(folder):
            return self._run(command, env, log)
        if problem := self._run(frontend.sdist(folder), env, log):
            return problem
        return self._run(frontend.wheel(unpack(next(frontend.output.iterdir()), work / "sdist")), env, log)

    def _environment(self, frontend: frontends.Frontend, folder: Path, work: Path) -> dict[str, str]:
        return self._env | self._confinement(folder, work) | dict(self._options.env) | frontend.env

    def _confinement(self, folder: Path, work: Path) -> dict[str, str]:
        ceilings = [work.parent]  # git must not find a repository that merely lies around the source
        if not self._reusable and own_repository(folder.resolve()) is None:
            ceilings.append(folder.resolve().parent)
        env = {"GIT_CEILING_DIRECTORIES": os.pathsep.join(map(str, ceilings))}
        # Then a build that is cut off leaves nothing behind. But sccache's server lives on, and needs its folder.
        if not shutil.which("sccache"):
            (work / "tmp").mkdir()
            env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(work / "tmp"))
        return env

    def _run(self, command: frontends.Command, env: dict[str, str], log: Path) -> str | None:
        def report() -> None:
            last = "".join(f"; its last line: {self._scrub(line).strip()[:100]}" for line in process.last_lines(log, 1))
            self._progress(f"still building after {_duration(time.monotonic() - self._started)}{last}")

        timeout = self._options.timeout
        deadline = None if timeout is None else self._started + timeout
        # From the current folder, against which the paths in pip's and uv's variables are meant.
        status = process.run(command, Path.cwd(), env, log, deadline=deadline, on_tick=report)
        if status is None:
            return _note(log, f"the build timed out after {timeout:g} seconds")
        if status < 0:
            return _note(log, f"the build was ended by signal {-status}")
        if status and not open_log(log).cause:
            return f"the build failed with {process.describe_status(status)}"
        return "the build failed" if status else None

    def _failure(self, problem: str, path: Path) -> BuildFailed:
        lines = [f"cannot build {self._source.name}: {problem}", *explain_failure(open_log(path))]
        lines += [*self._omissions(), f"full log: {path}"]
        return BuildFailed("\n  ".join(map(printable, lines)), path)


def _note(log: Path, problem: str) -> str:
    """End the log with a cause that no tool printed."""
    with log.open("ab") as file:
        file.write(f"\nwheelcheck: error: {problem}\n".encode())
    return problem


def _duration(seconds: float) -> str:
    if seconds < 120:
        return count(round(max(seconds, 0)), "second")
    return count(round(seconds / 60), "minute") if seconds < 2 * cache.HOUR else count(round(seconds / 3600), "hour")
