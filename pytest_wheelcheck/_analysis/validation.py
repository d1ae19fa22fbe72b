"""Finds what is wrong with a METADATA file. It reports every bad value, not only the first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import packaging.metadata
from packaging.markers import UndefinedComparison, UndefinedEnvironmentName

from .._text import listing
from .._wheel.environments import LINUX, Environment
from .._wheel.metadata import Metadata, has_overlong_number

# These map each field to its name in packaging.metadata. A field that is newer than the declared Metadata-Version is
# not reported, since backends have written such files for years and installers read them.
_SINGLE_USE_FIELDS = {
    "Name": "name",
    "Version": "version",
    "Summary": "summary",
    "Requires-Python": "requires_python",
    "Description-Content-Type": "description_content_type",
    "License-Expression": "license_expression",
}
_MULTIPLE_USE_FIELDS = {
    "Requires-Dist": "requires_dist",
    "Provides-Extra": "provides_extra",
    "Dynamic": "dynamic",
    "Import-Name": "import_names",
    "Import-Namespace": "import_namespaces",
}
# Markers are evaluated in this environment to find the comparisons that raise an error. Any one environment will do,
# since packaging evaluates every comparison and does not short-circuit.
_SOME_MACHINE = next(Environment((3, 12), LINUX).marker_values())
# Backends write these fields after Summary and License. If a line break in one of those two ends the headers early,
# these are the fields that end up in the body.
_LATER_FIELD = re.compile(
    r"^(Requires-Dist|Requires-Python|Provides-Extra|Classifier|License-File|Project-URL|Home-page|Author): ",
    re.MULTILINE,
)
_WITH_VERSIONS = ("version", "requires_python", "requires_dist")
_START_OF_QUOTATION = re.compile(r"^(```|~~~|Metadata-Version:)", re.MULTILINE)


def faults(metadata: Metadata) -> Iterator[tuple[str, str]]:
    """Yield (subject, fault) pairs. The subject is a field's name, or a word for a fault of the whole file."""
    if not metadata.data.strip():
        yield "contents", "it is empty"
        return
    if fault := metadata.encoding_fault():
        yield "encoding", f"it {fault}"
    if metadata.is_utf16:
        return
    if lost := _fields_after_the_headers(metadata):
        next_line = metadata.rest.strip().splitlines()[0]
        yield "headers", f"the headers end early, before {next_line[:60]!r}, so installers do not see {listing(lost)}"
    yield from _bad_values(metadata)


def is_readable(metadata: Metadata) -> bool:
    """Return whether the file is plain UTF-8, so that every tool finds the same fields in it."""
    return bool(metadata.data.strip()) and not metadata.encoding_fault()


def invalid_fields(metadata: Metadata) -> set[str]:
    """Return the lower-case names of the fields that `faults` finds absent or bad."""
    return {field.lower() for field, _ in _bad_values(metadata)}


def _bad_values(metadata: Metadata) -> Iterator[tuple[str, str]]:
    """Yield a (field, fault) pair for each absent or invalid value."""
    for field in ("Metadata-Version", "Name", "Version"):
        if not metadata.get(field):
            yield field, f"the required field {field} is absent"
    version = metadata.get("Metadata-Version")
    if version and not re.fullmatch(r"1\.[012]|2\.\d+", version):
        yield "Metadata-Version", f"Metadata-Version {version} is not one that installers support"
    for field, attribute in _SINGLE_USE_FIELDS.items():
        values = metadata.get_all(field)
        if len(set(values)) > 1:
            yield field, f"{field} may occur once, and has the values {listing(map(repr, values))}"
            continue
        if not values or values[0] in ("", "UNKNOWN"):
            continue
        if reason := value_fault(attribute, values[0]):
            yield field, f"{field} {values[0][:200]!r} is invalid: {reason}"
    # packaging stops at a field's first bad value, so it is given one at a time.
    for field, attribute in _MULTIPLE_USE_FIELDS.items():
        for folded in metadata.get_all(field):
            if not folded:
                continue
            value = " ".join(folded.split())
            if reason := value_fault(attribute, [value]):
                yield field, f"{field} {value[:200]!r} is invalid: {reason}"
    for fault in _requirement_faults(metadata):
        yield "Requires-Dist", fault
    for name in sorted(metadata.names_in("Import-Name") & metadata.names_in("Import-Namespace")):
        yield "Import-Name", f"{name} is both an Import-Name and an Import-Namespace, which PEP 794 forbids"


def _requirement_faults(metadata: Metadata) -> Iterator[str]:
    """Yield the faults in requirements that parse correctly and still stop an installer."""
    for text in metadata.get_all("Requires-Dist"):
        if not text:
            yield "a Requires-Dist is empty, which pip and uv refuse"
        elif "\n" in text:
            yield f"Requires-Dist {text[:200]!r} is folded over several lines, which pip refuses"
    for requirement in metadata.requirements:
        try:
            if requirement.marker:
                requirement.marker.evaluate(_SOME_MACHINE)
        except (UndefinedComparison, UndefinedEnvironmentName, KeyError, RecursionError) as error:
            yield f"pip cannot evaluate the marker of Requires-Dist {str(requirement)[:200]!r}: {error}"


def value_fault(attribute: str, value: str | list[str]) -> str | None:
    """Return why packaging refuses this value for the field that it calls `attribute`, or None."""
    if attribute in _WITH_VERSIONS and has_overlong_number(str(value)):
        return "it has a number that is too long for Python to read"
    raw: Any = {attribute: value}
    try:
        # packaging validates a field when it is first read.
        getattr(packaging.metadata.Metadata.from_raw(raw, validate=False), attribute, None)
    except (packaging.metadata.InvalidMetadata, RecursionError) as error:
        return str(error.__cause__ or error).partition("\n")[0][:200]
    return None


def _fields_after_the_headers(metadata: Metadata) -> list[str]:
    """Return the fields that installers miss because an earlier line ended the headers too soon."""
    body = metadata.rest.replace("\r\n", "\n")
    fields = []
    if metadata.ends_at_stray_line:
        # A malformed line ended the headers. Everything from there to the first blank line was meant to be headers too.
        fields = _LATER_FIELD.findall(body.partition("\n\n")[0])
    return list(dict.fromkeys(fields or _fields_in_description(metadata, body)))


def _fields_in_description(metadata: Metadata, body: str) -> list[str]:
    """Return the fields that a blank line inside a value pushed into the description.

    A README may also quote fields, so those after a code fence or a Metadata-Version line do not count.
    """
    if metadata.get_all("Requires-Dist") or metadata.get_all("Classifier"):
        return []
    first = _LATER_FIELD.search(body)
    if not first or _START_OF_QUOTATION.search(body[: first.start()]):
        return []
    fields = _LATER_FIELD.findall(body)
    if any(field.startswith(("Requires-", "Classifier")) for field in fields):
        return fields
    return []
