"""Rules on whether the wheel suits the systems and the Pythons that its tags name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag

from ..._finding import Clues, Correction, Severity
from ..._text import listing
from ..._wheel.layout import parents
from ..._wheel.pythons import allows, python_tag
from ..rule import Evidence, Problem, about, rule
from .archive import why_unsafe

# Windows allows 259 characters unless long paths are switched on, and a site-packages folder takes 60 or more.
_LONGEST_PATH = 200
_DEVICE_NAME = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?")
_FORBIDDEN_CHARACTERS = frozenset('<>:"|?*') | frozenset(map(chr, range(1, 32)))


@rule(
    "case-collision",
    "error",
    summary="Two paths differ only in letter case, in a wheel that installs on Windows or macOS.",
    cause="A rename changed only the case, and left both files. On those systems one overwrites the other.",
    fix="remove or rename one of them",
)
def case_collision(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if wheel.platforms.isdisjoint(("pure", "windows", "macos")):
        return
    site = wheel.layout.site
    spellings: dict[str, list[str]] = {}
    outside_site_packages = wheel.archive.files.keys() - site.values()
    for path in {*site, *wheel.layout.folders, *outside_site_packages}:
        folded = unicodedata.normalize("NFC", path).casefold()
        spellings.setdefault(folded, []).append(site.get(path, path))
    colliding = {folded: sorted(names) for folded, names in spellings.items() if len(names) > 1}
    for folded, names in sorted(colliding.items()):
        # If two folders collide, report them once, and not again for each file in them.
        if not any(parent in colliding for parent in parents(folded)):
            yield Problem(f"{' and '.join(names)} are one name on Windows and macOS", tuple(names))


@rule(
    "windows-invalid-path",
    "error",
    summary="A path cannot be created on Windows. Only a warning for a wheel tagged `any`.",
    cause='Windows reserves names such as aux and con, forbids <>:"|?* and a trailing dot or space, '
    "and by default limits a path to 259 characters.",
    fix="rename the file or folder",
)
def windows_invalid_path(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if wheel.platforms.isdisjoint(("pure", "windows")):
        return
    severity: Severity = "error" if "windows" in wheel.platforms else "warning"
    faults: dict[str, list[str]] = {}
    for name in wheel.archive.files:
        _, installed_path = wheel.layout.destination(name)
        fault = _windows_fault(installed_path)
        if fault and not why_unsafe(name):
            faults.setdefault(fault, []).append(name)
    for fault, names in faults.items():
        yield from about(names, fault, severity=severity)


def _windows_fault(path: str) -> str | None:
    if not _FORBIDDEN_CHARACTERS.isdisjoint(path):
        return "a character that Windows forbids"
    for part in path.split("/"):
        if _DEVICE_NAME.fullmatch(part):
            return "a name that Windows reserves for a device"
        if part.endswith((".", " ")) and part not in (".", ".."):
            return "a name that ends in a dot or a space, which Windows drops"
    if len(path) > _LONGEST_PATH:
        return f"longer than {_LONGEST_PATH} characters, too long for Windows"
    return None


@rule(
    "tag-mismatch",
    "warning",
    summary="The tags in WHEEL are missing, or differ from the file name. Only a note if only `py2` tags differ.",
    cause="The file was renamed to change its tags. uv then reinstalls it on every run, and `pip check` objects.",
    fix="change tags with `wheel tags`, which rewrites WHEEL and RECORD too",
)
def tag_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    if not (wheel.parsed_name and wheel.wheel_file.text.strip()):
        return  # filename-invalid and dist-info-invalid report a bad name and an absent or empty WHEEL.
    if wheel.declared_tags == wheel.tags:
        return
    paths = (wheel.in_dist_info("WHEEL"),)
    if re.search(r"(?m)^Tag:", wheel.wheel_file.rest):
        yield Problem("WHEEL has Tag lines below a blank line, where installers do not see them", paths)
        return
    in_filename = listing(sorted(map(str, wheel.tags)))
    in_wheel_file = listing(sorted(map(str, wheel.declared_tags)))
    message = f"the file name says {in_filename}, and WHEEL says {in_wheel_file or 'no tag'}"
    differing = wheel.tags ^ wheel.declared_tags
    only_py2_differs = all(python_tag(tag).version[:1] == (2,) for tag in differing)
    is_harmless = only_py2_differs and not wheel.tags.isdisjoint(wheel.declared_tags)
    yield Problem(message, paths, severity="note" if is_harmless else None)


@rule(
    "python-tag-mismatch",
    "warning",
    summary="A Python tag names versions that Requires-Python excludes. Only a note for a needless `py2` tag.",
    cause="`universal = 1` is left over from Python 2, or the wheel was built for a dropped Python.",
    fix="make Requires-Python and the Pythons that you build for agree",
    needs=("METADATA",),
)
def python_tag_mismatch(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    allowed = wheel.metadata.requires_python
    if allowed is None:
        return  # metadata-invalid reports the bad Requires-Python.
    excluded = {tag.interpreter for tag in wheel.tags if not _admits(allowed, tag)}
    has_another_tag = any(tag.interpreter != "py2" for tag in wheel.tags)
    if excluded == {"py2"} and has_another_tag:
        from ..._backends import backend_of_wheel

        hint = backend_of_wheel(wheel).py2_tag_advice
        clues = Clues(correction=Correction("py2"))
        yield Problem(
            f"tagged py2, though Requires-Python is {allowed}",
            hint=hint,
            severity="note",
            subjects=("py2",),
            clues=clues,
        )
    elif excluded:
        tags = tuple(sorted(excluded))
        yield Problem(f"tagged {listing(tags)}, which Requires-Python {allowed} excludes", subjects=tags)


def _admits(allowed: SpecifierSet, tag: Tag) -> bool:
    """Return whether some Python that can install under the tag satisfies Requires-Python."""
    versions = python_tag(tag).versions
    return not versions or any(allows(allowed, version) for version in versions)
