"""Choosing a published file, and keeping its download."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from ..._errors import NoCounterpart, WheelcheckError, hide_expected
from ..._text import listing, printable
from ..._wheel.pythons import allows
from ..._wheel.tags import WheelName, tag_text
from .. import cache
from ..forms import Form, shown
from ..origin import Found, Origin
from . import pages, transfer
from .fit import Comparable, Installable, Preference, best_rank
from .pages import Published, RemoteFile, SearchResult

__tracebackhide__ = hide_expected


class Searches:
    """Asks the index once for each project, however many wheels and threads want to know."""

    def __init__(self) -> None:
        self._results: dict[tuple[str, str | None], SearchResult] = {}
        self._lock = threading.Lock()

    def __call__(self, project: str, index_url: str | None = None) -> SearchResult:
        key = canonicalize_name(project), index_url
        with self._lock:
            if key not in self._results:
                self._results[key] = pages.search(*key)
            return self._results[key]

    def answered(self, project: str) -> list[str]:
        """The locations of pip's that have answered about the project so far."""
        found = self._results.get((canonicalize_name(project), None))
        return found.answered if found else []


def wheel(form: Form, wanted: Preference, index_url: object, searches: Searches) -> Found:
    """The wheel at a URL, or the published one that fits a requirement and `wanted` best."""
    if index_url is not None and not (isinstance(index_url, str) and index_url.strip()):
        raise WheelcheckError(f"index_url is a URL in a string, not {shown(repr(index_url))}")
    if form.kind == "wheel-url":
        return download(_at_url(form, index_url))
    requirement = Requirement(form.location)
    found = searches(requirement.name, index_url)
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
    if chosen := _best(hashed, wanted) or _best(allowed, wanted):
        return download(replace(chosen.file, digest=("sha256", form.sha256)) if form.sha256 else chosen.file)
    newest = max(wheels, key=lambda each: each.version)
    if _best(wheels, wanted):
        raise _refusal(found, f"{requirement} has no wheel for {wanted}: it requires Python {newest.requires_python}")
    offered = sorted({tag_text(each.file.name) for each in wheels if each.version == newest.version})
    message = f"{requirement} has no wheel for {wanted}; {newest.version} has {listing(offered, 12)}"
    raise NoCounterpart(str(_refusal(found, message))) if isinstance(wanted, Comparable) else _refusal(found, message)


def sdist(form: Form) -> Path:
    """The sdist at a URL, or that of the newest release that a requirement allows."""
    if form.kind == "sdist-url":
        return download(_at_url(form, None))[0]
    requirement = Requirement(form.location)
    found = pages.search(requirement.name)
    if sdists := [each for each in _matching(requirement, found) if not each.tags]:
        return download(max(sdists, key=lambda each: (each.version, each.file.name.endswith(".tar.gz"))).file)[0]
    raise _refusal(found, f"{requirement} has no published sdist to build; get its wheel with fetch_wheel")


def previous_among(found: SearchResult, of: WheelName) -> RemoteFile | None:
    """The published wheel to compare a wheel with. For a first release that is None, or may be the wheel itself."""
    earlier = [each for each in found.files if each.version < of.version]
    if not found.complete:
        raise _unreachable(f"the release before {of.name} {of.version}", found)
    if not earlier:
        return _same_version(found, of)
    _refuse_untagged(found, of)
    # What users have today: a final release that is not yanked, unless there is none or this is itself a pre-release.
    standing = [each for each in earlier if not each.yanked] or earlier
    if not of.version.is_prerelease or of.version.is_devrelease:
        standing = [each for each in standing if not each.version.is_prerelease] or standing
    if chosen := _best(standing, Comparable(of.tags)):
        return chosen.file
    newest = max(each.version for each in standing)
    offered = sorted({tag_text(each.file.name) for each in standing if each.version == newest and each.tags})
    raise NoCounterpart(
        printable(
            f"no earlier release of {of.name} has a wheel to compare with {Comparable(of.tags)}: "
            f"{newest} has only {listing(offered) or 'an sdist'}. Name the previous wheel, or an sdist to build."
        )
    )


def _refuse_untagged(found: SearchResult, of: WheelName) -> None:
    """Without tags setuptools-scm and hatch-vcs give 0.1.devN, and an ancient 0.0.1 would pass for the last release."""
    newest = max(each.version for each in found.files)
    if of.version.is_devrelease and of.version.release in ((0, 0), (0, 1)) and newest.release[:2] > (0, 1):
        raise WheelcheckError(
            f"{of.name} {of.version} is the version of a clone without tags, and {newest} is published. "
            "Fetch the tags (fetch-depth: 0), or name the previous release."
        )


def _same_version(found: SearchResult, of: WheelName) -> RemoteFile | None:
    """With no earlier release, the wheel is a first release, or a change to that whose version was not yet raised."""
    same = [each for each in found.files if each.version == of.version]
    if found.files and not same:
        oldest = min(each.version for each in found.files)
        raise WheelcheckError(
            f"{of.name} {of.version} is below every published release (the oldest is {oldest}), so it is no first "
            "release. If the version comes from git, fetch the tags (fetch-depth: 0); or name the previous release."
        )
    chosen = _best(same, Comparable(of.tags))
    return chosen.file if chosen else None


def download(file: RemoteFile) -> Found:
    """Only a file whose hash is known beforehand is reused: behind a bare URL there may be a new one."""
    where = _host_or_folder(file.url)
    if file.digest and (entry := cache.find(cache.key_of("download", file.name, file.digest))):
        return entry.folder / file.name, Origin(f"reused from the cache, as published at {where}")
    with cache.staging() as staged:
        transfer.download(file, staged / file.name)
        algorithm = file.digest[0] if file.digest else "sha256"
        digest = algorithm, cache.file_hash(staged / file.name, algorithm)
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
    return RemoteFile(form.location, ("sha256", form.sha256) if form.sha256 else None, index_url)


def _matching(requirement: Requirement, found: SearchResult) -> list[Published]:
    """The files of the releases that a requirement allows. As PEP 592 has it, a yanked one only when it is named."""
    files = [each for each in found.files if not each.yanked or _pinned(requirement)]
    versions = set(requirement.specifier.filter({each.version for each in files}))
    # What the others have is no answer to "which is the newest?" while one index is down.
    if not found.complete and not (versions and _pinned(requirement)):
        raise _unreachable(str(requirement), found)
    if versions:
        return [each for each in files if each.version in versions]
    if not found.files:
        raise _refusal(found, f"no project named {requirement.name!r} was found at {listing(found.answered)}")
    known = listing(map(str, sorted({each.version for each in found.files}, reverse=True)), 8)
    raise _refusal(found, f"no release matches {requirement}; there are {known}")


def _best(files: Iterable[Published], wanted: Preference) -> Published | None:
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


def _unreachable(what: str, found: SearchResult) -> WheelcheckError:
    reasons = "; ".join(found.failed) or "pip is set to use no index and no find-links"
    return WheelcheckError(printable(f"cannot reach the index to look for {what}: {reasons}"))


def _refusal(found: SearchResult, message: str) -> WheelcheckError:
    return WheelcheckError("\n  ".join(map(printable, [message, *(f"not searched: {line}" for line in found.failed)])))
