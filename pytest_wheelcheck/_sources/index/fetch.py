"""Choosing a published file, and keeping its download."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import parse_wheel_filename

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
    # Nothing will be installed, so this process's own version is no reason to refuse a release that was named.
    if python is None and isinstance(wanted, Installable) and not _pinned(requirement):
        python = sys.version_info[:3]
    allowed = [each for each in wheels if python is None or _allows(each, python)]
    # The hash tells apart the several files that may fit.
    hashed = [each for each in allowed if each.file.digest == ("sha256", form.sha256)]
    if chosen := best(hashed, wanted) or best(allowed, wanted):
        return download(replace(chosen.file, digest=("sha256", form.sha256)) if form.sha256 else chosen.file)
    newest = max(wheels, key=lambda each: each.version)
    if best(wheels, wanted):
        raise _refusal(found, f"{requirement} has no wheel for {wanted}: it requires Python {newest.requires_python}")
    offered = sorted({tag_text(each.file.name) for each in wheels if each.version == newest.version})
    message = f"{requirement} has no wheel for {wanted}; {newest.version} has {listing(offered, 12)}"
    raise NoCounterpart(str(_refusal(found, message))) if isinstance(wanted, Comparable) else _refusal(found, message)


def wheel_through_pip(form: Form, wanted: Preference, index_url: object) -> Found:
    """As `wheel`, from pip's locations or only from `index_url`."""
    if index_url is not None and not (isinstance(index_url, str) and index_url.strip()):
        raise WheelcheckError(f"index_url is a URL in a string, not {shown(repr(index_url))}")
    return wheel(form, wanted, lambda project: pages.search(project, index_url), index_url)


def sdist(form: Form) -> Path:
    """The sdist at a URL, or that of the newest release that a requirement allows."""
    if form.kind == "sdist-url":
        return download(_at_url(form, None))[0]
    requirement = Requirement(form.location)
    found = pages.search(requirement.name)
    if sdists := [each for each in _matching(requirement, found) if not each.tags]:
        return download(max(sdists, key=lambda each: (each.version, each.file.name.endswith(".tar.gz"))).file)[0]
    raise _refusal(found, f"{requirement} has no published sdist to build; get its wheel with fetch_wheel")


def download(file: RemoteFile) -> Found:
    """Only a file whose hash is known beforehand is reused: behind a bare URL there may be a new one."""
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
    """The files of the releases that a requirement allows. As PEP 592 has it, a yanked one only when it is named."""
    files = [each for each in found.files if not each.yanked or _pinned(requirement)]
    versions = set(requirement.specifier.filter({each.version for each in files}))
    # What the others have is no answer to "which is the newest?" while one index is down.
    if not found.complete and not (versions and _pinned(requirement)):
        raise unreachable(str(requirement), found)
    if versions:
        return [each for each in files if each.version in versions]
    if not found.files:
        raise _refusal(found, f"no project named {requirement.name!r} was found at {listing(found.answered)}")
    known = listing(map(str, sorted({each.version for each in found.files}, reverse=True)), 8)
    raise _refusal(found, f"no release matches {requirement}; there are {known}")


def best(files: Iterable[Published], wanted: Preference) -> Published | None:
    """Of the newest release that has a wheel that fits, the one that fits best."""
    ranked = [(rank, each) for each in files if (rank := best_rank(wanted, each.tags)) is not None]
    ranked.sort(key=lambda pair: parse_wheel_filename(pair[1].file.name)[2], reverse=True)  # the highest build number
    ranked.sort(key=lambda pair: (pair[1].yanked, pair[0]))
    return max((each for _, each in ranked), key=lambda each: each.version, default=None)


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
