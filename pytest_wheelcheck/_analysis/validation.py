"""What is wrong with a METADATA file: every bad value, not only the first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .._text import listing
from .._wheel.metadata import Metadata

# Field to its name in packaging.metadata. A field that is newer than the declared Metadata-Version is not reported:
# backends have written such files for years, and installers read them.
_ONCE = {
    "Name": "name",
    "Version": "version",
    "Summary": "summary",
    "Requires-Python": "requires_python",
    "Description-Content-Type": "description_content_type",
    "License-Expression": "license_expression",
}
_REPEATED = {
    "Requires-Dist": "requires_dist",
    "Provides-Extra": "provides_extra",
    "Dynamic": "dynamic",
    "Import-Name": "import_names",
    "Import-Namespace": "import_namespaces",
}
# Importing packaging.metadata takes longer than checking a small wheel, so the commonest values are known here.
_PLAINLY_VALID = {
    "Name": r"[a-zA-Z0-9]+([._-][a-zA-Z0-9]+)*",
    "Version": r"\d{1,9}(\.\d{1,9})*",
    "Summary": r"[ -~]*",
    "Requires-Python": r">= ?3\.\d\d?(\.\d\d?)?",
    "Description-Content-Type": r"text/(plain|x-rst|markdown)",
    "Provides-Extra": r"[a-z0-9]+([_-][a-z0-9]+)*",
    "Dynamic": r"author(-email)?|classifier|description(-content-type)?|home-page|keywords|license(-file)?|summary"
    r"|project-url|provides-extra|requires-(dist|python)",
}
_LATER_FIELD = r"(Requires-Dist|Requires-Python|Provides-Extra|Classifier|License-File|Project-URL|Home-page|Author): "


def faults(metadata: Metadata) -> Iterator[str]:
    if not metadata.data.strip() or b"\0" in metadata.data[:4]:
        yield "it is not UTF-8: it has the NUL bytes of UTF-16" if metadata.data.strip() else "it is empty"
        return
    if metadata.has_bom:
        yield "it starts with a byte order mark, which hides every field from installers"
    try:
        metadata.data.decode()
    except UnicodeDecodeError as error:
        line = metadata.data.count(b"\n", 0, error.start) + 1
        yield f"it is not UTF-8: line {line} has the byte 0x{metadata.data[error.start]:02x}"
    if lost := _swallowed(metadata):
        stray = metadata.rest.strip().splitlines()[0]
        yield f"the headers end early, before {stray[:60]!r}, so installers do not see {listing(lost)}"
    for field in ("Metadata-Version", "Name", "Version"):
        if not metadata.get(field):
            yield f"the required field {field} is absent"
    version = metadata.get("Metadata-Version")
    if version and not re.fullmatch(r"1\.[012]|2\.\d+", version):
        yield f"Metadata-Version {version} is not one that installers support"
    yield from _bad_values(metadata)


def _bad_values(metadata: Metadata) -> Iterator[str]:
    for field, key in _ONCE.items():
        values = metadata.get_all(field)
        if len(set(values)) > 1:
            yield f"{field} may occur once, and has the values {listing(map(repr, values))}"
        elif values and values[0] not in ("", "UNKNOWN"):
            yield from _validate(field, key, values[0])
    for field, key in _REPEATED.items():
        if field == "Requires-Dist" and len(metadata.requirements) == len(metadata.get_all(field)):
            continue
        for value in filter(None, metadata.get_all(field)):
            yield from _validate(field, key, [" ".join(value.split())])


def _validate(field: str, key: str, value: str | list[str]) -> Iterator[str]:
    shown = value if isinstance(value, str) else value[0]
    if _is_plainly_valid(field, shown):
        return
    from packaging import metadata

    raw: Any = {key: value}
    try:
        getattr(metadata.Metadata.from_raw(raw, validate=False), key, None)
    except (metadata.InvalidMetadata, RecursionError) as error:
        reason = str(error.__cause__ or error).partition("\n")[0]
        yield f"{field} {shown[:200]!r} is invalid: {reason[:200]}"


def _is_plainly_valid(field: str, value: str) -> bool:
    if field != "License-Expression":
        return field in _PLAINLY_VALID and bool(re.fullmatch(_PLAINLY_VALID[field], value, re.ASCII))
    from packaging.licenses import canonicalize_license_expression

    with suppress(ValueError, RecursionError):
        return bool(canonicalize_license_expression(value))
    return False


def _swallowed(metadata: Metadata) -> list[str]:
    """The fields that stand below a line that ended the headers too soon."""
    rest = metadata.rest.replace("\r\n", "\n")
    # A line that is no header ends them as a blank line does, and the true end of the headers is then still to come.
    lines = [] if rest.startswith("\n") else _later_fields(rest.partition("\n\n")[0])
    lines = lines or _fields_in_description(metadata, rest)
    return list(dict.fromkeys(lines))


def _fields_in_description(metadata: Metadata, rest: str) -> list[str]:
    """A blank line inside a value pushes the later fields into the description, where a README may also quote some."""
    if metadata.get_all("Requires-Dist") or metadata.get_all("Classifier"):
        return []
    first = re.search(f"\n{_LATER_FIELD}", rest)
    if not first or re.search(r"^(```|~~~|Metadata-Version:)", rest[: first.start()], re.MULTILINE):
        return []
    lines = _later_fields(rest[first.start() :])
    return lines if any(line.startswith(("Requires-", "Classifier")) for line in lines) else []


def _later_fields(text: str) -> list[str]:
    return re.findall(f"(?m)^{_LATER_FIELD}", text)
