"""Choosing a published file, and keeping its download."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import BuildTag, parse_wheel_filename

from ..._disk import file_hash
from ..._errors import NoCounterpart, WheelcheckError, hide_expected
from ..._text import listing, printable
from ..._wheel.pythons import allows
from ..._wheel.tags import tag_text
from .. import cache
from ..forms import Form, shown
from ..origin import Found, Origin
from . import pages, transfer
from .fit import Comparable, Installable, Preference, best_rank
from .pages import Published, RemoteFile, SearchResult
from .pip_config import read_config

__tracebackhide__ = hide_expected


def wheel(form: Form, wanted: Preference, search: Callable[[str], SearchResult], index_url: str | None = None) -> Found:
    """Get the wheel at a URL, or the published one that fits a requirement and `wanted` best.

    `search` gives the files of a project. A login in `index_url` also serves for a URL on the same server.
    """
    if form.kind == "wheel-url":
        return download(_at_url(form, index_url))
    requirement = Requirement(form.location)
    found = search(requirement.name)
    matching = _matching(requirement, found)
    wheels = [each for each in matching if each.tags]
    if not wheels:
        advice = f"build it with build_wheel({str(requirement)!r}), or with `wheelcheck build`"
        raise _refusal(found, f"{requirement} has no published wheel, only an sdist; {advice}")
    python = wanted.python
    # A pinned release is fetched whatever its Requires-Python says, because it is only read and not installed.
    if python is None and isinstance(wanted, Installable) and not _pinned(requirement):
        python = sys.version_info[:3]
    allowed = [each for each in wheels if python is None or _allows(each, python)]
    # If several files fit, a given hash chooses between them.
    hashed = [each for each in allowed if each.file.digest == ("sha256", form.sha256)]
    if chosen := best(hashed, wanted) or best(allowed, wanted):
        file = chosen.file
        if form.sha256:
            file = replace(file, digest=("sha256", form.sha256))
        return download(file)
    newest = max(wheels, key=lambda each: each.version)
    if best(wheels, wanted):
        raise _refusal(found, f"{requirement} has no wheel for {wanted}: it requires Python {newest.requires_python}")
    offered = sorted({tag_text(each.file.name) for each in wheels if each.version == newest.version})
    message = f"{requirement} has no wheel for {wanted}; {newest.version} has {listing(offered, 12)}"
    error = _refusal(found, message)
    if isinstance(wanted, Comparable):
        raise NoCounterpart(str(error))
    raise error


def wheel_through_pip(form: Form, wanted: Preference, index_url: object) -> Found:
    """Get a wheel as `wheel` does, searching pip's locations, or only `index_url` if it is given."""
    if index_url is not None and not (isinstance(index_url, str) and index_url.strip()):
        raise WheelcheckError(f"index_url is a URL in a string, not {shown(repr(index_url))}")
    return wheel(form, wanted, lambda project: pages.search(project, index_url), index_url)


def sdist(form: Form) -> Path:
    """Download the sdist at a URL, or the sdist of the newest release that a requirement allows."""
    if form.kind == "sdist-url":
        return download(_at_url(form, None))[0]
    requirement = Requirement(form.location)
    found = pages.search(requirement.name)
    sdists = [each for each in _matching(requirement, found) if not each.tags]
    if not sdists:
        raise _refusal(found, f"{requirement} has no published sdist to build; get its wheel with fetch_wheel")
    newest = max(sdists, key=lambda each: (each.version, each.file.name.endswith(".tar.gz")))
    path, _ = download(newest.file)
    return path


def download(file: RemoteFile) -> Found:
    """Download a file into the cache. It is reused only if its hash is known, since a URL's file may change."""
    where = _host_or_folder(file.url)
    if file.digest and (entry := cache.find(cache.key_of("download", file.name, file.digest))):
        return entry.folder / file.name, Origin(f"reused from the cache, as published at {where}")
    with cache.staging() as staged:
        transfer.download(file, staged / file.name)
        algorithm = file.digest[0] if file.digest else "sha256"
        digest = algorithm, file_hash(staged / file.name, algorithm)
        if file.digest and digest != file.digest:
            raise WheelcheckError(
                printable(f"{file.name} from {where} has the {algorithm} hash {digest[1]}, not {file.digest[1]}")
            )
        key = cache.key_of("download", file.name, digest)
        entry = cache.find(key) or cache.publish(staged, key)
    return entry.folder / file.name, Origin(f"fetched from {where}")


def _host_or_folder(url: str) -> str:
    if url.startswith("file:"):
        return shown(url.rpartition("/")[0])
    scheme, _, rest = url.partition("://")
    return shown(f"{scheme}://{rest.partition('/')[0]}")


def _at_url(form: Form, index_url: str | None) -> RemoteFile:
    config = read_config(index_url) if index_url else None
    return RemoteFile(form.location, ("sha256", form.sha256) if form.sha256 else None, config)


def _matching(requirement: Requirement, found: SearchResult) -> list[Published]:
    """Return the files of the releases that a requirement allows. A yanked file counts only if pinned (PEP 592)."""
    files = [each for each in found.files if not each.yanked or _pinned(requirement)]
    versions = set(requirement.specifier.filter({each.version for each in files}))
    # While an index is down, the newest release is unknown. Only a pinned version that was found can be used.
    if not found.complete and not (versions and _pinned(requirement)):
        raise unreachable(str(requirement), found)
    if versions:
        return [each for each in files if each.version in versions]
    if not found.files:
        raise _refusal(found, f"no project named {requirement.name!r} was found at {listing(found.answered)}")
    newest_first = sorted({each.version for each in found.files}, reverse=True)
    raise _refusal(found, f"no release matches {requirement}; there are {listing(map(str, newest_first), 8)}")


def best(files: Iterable[Published], wanted: Preference) -> Published | None:
    """Return the wheel that fits best, from the newest release that has a wheel that fits."""
    fitting = [each for each in files if best_rank(wanted, each.tags) is not None]
    if not fitting:
        return None
    newest = max(each.version for each in fitting)
    wheels = [each for each in fitting if each.version == newest]
    # `min` takes the first of equal wheels, so the highest build number wins a tie.
    wheels.sort(key=_build_number, reverse=True)
    return min(wheels, key=lambda each: (each.yanked, best_rank(wanted, each.tags)))


def _build_number(wheel: Published) -> BuildTag:
    _, _, build, _ = parse_wheel_filename(wheel.file.name)
    return build


def _pinned(requirement: Requirement) -> bool:
    return any(each.operator in ("==", "===") and "*" not in each.version for each in requirement.specifier)


def _allows(published: Published, python: tuple[int, ...]) -> bool:
    with suppress(InvalidSpecifier):
        return allows(SpecifierSet(published.requires_python), python)
    return True


def unreachable(what: str, found: SearchResult) -> WheelcheckError:
    reasons = "; ".join(found.failed) or "pip is set to use no index and no find-links"
    return WheelcheckError(printable(f"cannot reach the index to look for {what}: {reasons}"))


def _refusal(found: SearchResult, message: str) -> WheelcheckError:
    return WheelcheckError("\n  ".join(map(printable, [message, *(f"not searched: {line}" for line in found.failed)])))
