"""Building a wheel from a project folder or an sdist."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..._disk import file_hash
from ..._errors import BuildFailed, WheelcheckError, hide_expected
from ..._log.explain import explain_failure
from ..._log.reading import open_log
from ..._secrets import Scrubber
from ..._settings.build import BuildSettings
from ..._text import count, listing, printable
from ..._wheel.sdistname import SDIST_SUFFIXES
from .. import cache, interpreters
from ..checkout import submodules
from ..checkout.files import Checkout
from ..checkout.tree import Tree
from ..forms import Form, shown
from ..origin import Found, Origin, Progress
from ..sdist import unpack
from . import environment, reuse
from .frontends import Frontend
from .runner import Runner, StepFailed, duration

__tracebackhide__ = hide_expected


class _Input(NamedTuple):
    """The sdist or project folder that is to be built, at `path`. `name` describes it in messages.

    `checkout` is set for a project folder. `tree` lists the files to copy, and is None for an sdist or an in-tree
    build.
    """

    name: str
    path: Path
    is_sdist: bool
    checkout: Checkout | None = None
    tree: Tree | None = None


def wheel(form: Form, options: BuildSettings, root: Path, rebuild: bool, progress: Progress) -> Found:
    """Build a wheel. With `rebuild`, the build environment is new and no wheel is reused."""
    with _new_build(form, options, root, rebuild, progress) as build:
        return build.wheel()


def sdist_alone(form: Form, options: BuildSettings, root: Path, progress: Progress) -> Path:
    """Build only the sdist of a project. This lets the sdist be checked after building a wheel from it has failed."""
    with _new_build(form, options, root, rebuild=False, progress=progress) as build:
        return build.sdist_alone()


def fingerprint(form: Form, options: BuildSettings) -> str | None:
    """Return a hash that differs once a project or an sdist on disk has been changed."""
    if form.kind == "sdist":
        return file_hash(form.location)
    if form.kind != "project":
        return None
    tree = _input_for(form, options).tree
    return tree.fingerprint() if tree else None


@contextmanager
def _new_build(form: Form, options: BuildSettings, root: Path, rebuild: bool, progress: Progress) -> Iterator[_Build]:
    """Yield a `_Build`, and clean up after it. A `StepFailed` in the block becomes a `BuildFailed` with the log."""
    python = interpreters.find(options.python, root)
    source = _input_for(form, options)
    with ExitStack() as cleanup:
        build = _Build(source, options, python, rebuild, progress, cleanup)
        try:
            yield build
        except StepFailed as failure:
            raise build.explain(failure) from None


def _input_for(form: Form, options: BuildSettings) -> _Input:
    """Return what is to be built. The sdist of a requirement or a URL is downloaded first."""
    if form.kind in ("requirement", "sdist-url"):
        from ..index import fetch

        path = fetch.sdist(form)
        return _Input(f"the published sdist {path.name}", path, is_sdist=True)
    path = Path(form.location)
    if form.kind == "sdist":
        return _Input(shown(path), path, is_sdist=True)
    checkout = Checkout(path)
    tree = None if options.mode == "in-tree" else Tree(checkout, options.include)
    return _Input(shown(path), path, is_sdist=False, checkout=checkout, tree=tree)


class _Build:
    """One build. It works in a temporary folder, and leaves its results in the cache.

    Its folders and locks are registered on `cleanup`, which the caller closes when the build is over.
    """

    def __init__(
        self,
        source: _Input,
        options: BuildSettings,
        python: interpreters.Interpreter,
        rebuild: bool,
        progress: Progress,
        cleanup: ExitStack,
    ) -> None:
        self._source = source
        self._options = options
        self._python = python
        self._rebuild = rebuild
        self._progress = progress
        self._cleanup = cleanup
        self._absent_submodules = submodules.refuse_needed(source.checkout) if source.checkout else []
        self._work = cleanup.enter_context(cache.scratch())
        self._results = cleanup.enter_context(cache.staging())
        env = environment.for_build(options.env)
        self._scrub = Scrubber(env)
        env |= self._confining_variables() | dict(options.env)
        self._runner = Runner(self._work / "log", env, options.timeout, progress, self._scrub)
        self._frontend = Frontend(options, python, self._runner, self._work, renew=rebuild)

    def wheel(self) -> Found:
        """Build the wheel, by way of an sdist if the mode is "sdist", and store it in the cache."""
        folder = self._prepare_folder()
        # Progress is printed only after the copy is made, because our output may be redirected into the project.
        self._progress(f"building a wheel {self._description()}")
        if self._source.is_sdist:
            return self._wheel_of_sdist(folder)
        if self._options.mode != "sdist":
            self._frontend.wheel(folder)
            return self._cache_wheel(reuse_key=None)
        # A front end can make the sdist and the wheel in one command. That is not done with `reuse`, because the
        # sdist's contents are needed first, to look for a cached wheel.
        if not self._options.reuse and self._frontend.sdist_and_wheel(folder):
            return self._cache_wheel(reuse_key=None)
        sdist = self._frontend.sdist(folder)
        return self._wheel_of_sdist(self._unpack(sdist))

    def sdist_alone(self) -> Path:
        folder = self._prepare_folder()
        self._progress(f"building the sdist of {self._source.name} alone")
        sdist = self._frontend.sdist(folder)
        return self._cache_output(reuse_key=None).folder / sdist.name

    def explain(self, failure: StepFailed) -> BuildFailed:
        """Keep the log of a failed build, and return the error that tells its cause."""
        self._refuse_full_disk()
        self._scrub.copy(self._runner.log, self._results / "build.log")
        log = cache.publish(self._results, cache.ONE_RUN, reusable=False).folder / "build.log"
        lines = [f"cannot build {self._source.name}: {self._scrub(str(failure))}"]
        lines += explain_failure(open_log(log))
        lines += self._omissions()
        lines.append(f"full log: {log}")
        return BuildFailed("\n  ".join(printable(line) for line in lines), log)

    def _prepare_folder(self) -> Path:
        """Unpack or copy the source if that is needed, and return the folder to build in."""
        source = self._source
        if source.is_sdist:
            copy = shutil.copyfile(source.path, self._results / source.path.name)  # tox deletes its own sdist later.
            return unpack(copy, self._work / "src")
        if source.tree is None:
            self._lock(cache.key_of(source.path.resolve()))  # Two builds in one folder would overwrite each other.
            return source.path
        top = self._work / "src" / source.tree.top.name  # Some tools take a version from the folder's name.
        source.tree.copy_to(top)
        if self._options.mode == "sdist":
            source.tree.prepare_for_sdist(top)
        return top / source.tree.prefix

    def _unpack(self, sdist: Path) -> Path:
        try:
            return unpack(sdist, self._work / "sdist")
        except WheelcheckError as error:
            raise self._runner.own_failure(str(error)) from None

    def _wheel_of_sdist(self, unpacked: Path) -> Found:
        """Build the wheel of an unpacked sdist. With `reuse`, a cached wheel of the same sdist is used instead."""
        key = None
        if self._options.reuse:
            key = reuse.key_for(unpacked, self._source.path, self._options, self._python)
            self._lock(key)
            entry = None if self._rebuild else reuse.find(key)
            if entry:
                return self._reused(entry)
            # Invalidate any wheel that is cached for this key, so that a later run cannot reuse it if this build fails.
            cache.forget(key)
        self._frontend.wheel(unpacked)
        return self._cache_wheel(key)

    def _lock(self, key: str) -> None:
        """Take a lock for the rest of this build."""
        message = f"waiting for another build of {self._source.name}"
        self._cleanup.enter_context(cache.locked(key, lambda: self._progress(message)))

    def _reused(self, entry: cache.Entry) -> Found:
        """Return an earlier wheel and its log, with the sdist of this build."""
        description = f"reused from the cache, built {duration(entry.age)} ago {self._description()}"
        path, origin = self._wheel_in(entry, description)
        new_sdist = self._cache_output(reuse_key=None).file(*SDIST_SUFFIXES)
        return path, origin._replace(sdist=new_sdist)

    def _cache_wheel(self, reuse_key: str | None) -> Found:
        """Move the wheel that was built into the cache, with its log, and return it."""
        self._refuse_full_disk()
        wheels = list(self._frontend.output.glob("*.whl"))
        if len(wheels) != 1:
            raise self._runner.own_failure(f"the build made {count(len(wheels), 'wheel')}, not one")
        self._scrub.copy(self._runner.log, self._results / f"{wheels[0].name}.log")
        if reuse_key:
            reuse.record_requirements(self._frontend.isolated.requirements, self._results)
        return self._wheel_in(self._cache_output(reuse_key), f"built {self._description()}")

    def _cache_output(self, reuse_key: str | None) -> cache.Entry:
        """Move the wheel and sdist into a new cache entry. If `reuse_key` is None, no later run can look it up."""
        output = self._frontend.output
        for product in (*output.glob("*.whl"), *output.glob("*.tar.gz")):
            shutil.move(product, self._results)
        return cache.publish(self._results, reuse_key or cache.ONE_RUN, reusable=reuse_key is not None)

    def _refuse_full_disk(self) -> None:
        if shutil.disk_usage(self._work).free < 2**16:  # On a full disk, even the log may be incomplete.
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._work.parent))

    def _wheel_in(self, entry: cache.Entry, description: str) -> Found:
        [path] = entry.folder.glob("*.whl")
        checkout = None if self._source.is_sdist else self._source.path
        description = "; ".join([description, *self._omissions()])
        log, sdist = entry.file(".whl.log"), entry.file(*SDIST_SUFFIXES)
        return path, Origin(description, log, checkout, sdist, include=self._options.include)

    def _description(self) -> str:
        """Return how the wheel is built, as in "from a copy of demo through its sdist (build, Python 3.12)"."""
        source = self._source
        if source.is_sdist:
            origin = f"from {source.name}"
        elif source.tree is None:
            origin = f"in {source.name}"
        else:
            copy = "clean copy" if source.tree.in_git else "copy"
            origin = f"from a {copy} of {source.name}"
            if self._options.mode == "sdist":
                origin += " through its sdist"
        version = ".".join(map(str, self._python.version[:2]))
        isolation = "" if self._options.isolation else ", not isolated"
        return f"{origin} ({self._options.frontend}, Python {version}{isolation})"

    def _omissions(self) -> list[str]:
        """Return lines that name what the build did not get: absent submodules, and ignored files not copied."""
        lines = []
        if self._absent_submodules:
            lines.append(submodules.not_checked_out(self._absent_submodules))
        tree = self._source.tree
        if tree and tree.left_out:
            lines.append(f"not copied, being ignored by git and large or unreadable: {listing(tree.left_out, 3)}")
        return [printable(line) for line in lines]

    def _confining_variables(self) -> dict[str, str]:
        """Return the variables that keep git and temporary files within the build's own folders."""
        # git searches parent folders for a repository. It must not find an unrelated one above the source, from which
        # the build could take a wrong version.
        ceilings = [self._work.parent]
        checkout = self._source.checkout
        is_built_in_place = self._source.tree is None
        if checkout and is_built_in_place and checkout.repository is None:
            ceilings.append(checkout.folder.parent)
        env = {"GIT_CEILING_DIRECTORIES": os.pathsep.join(map(str, ceilings))}
        # The build gets a temporary folder inside our work folder, so that its files are deleted even if it is
        # interrupted. That is not done if sccache is installed, because sccache's server outlives the build and would
        # keep using the deleted folder.
        if not shutil.which("sccache"):
            (self._work / "tmp").mkdir()
            env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._work / "tmp"))
        return env
