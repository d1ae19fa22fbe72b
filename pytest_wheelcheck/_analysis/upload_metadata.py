"""What the public index and twine refuse in core metadata, be it a wheel's METADATA or an sdist's PKG-INFO.

The index's side is in Warehouse's forklift/metadata.py. `validation` reports what installers also refuse.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from email.utils import getaddresses
from typing import TYPE_CHECKING, Any, NamedTuple

import packaging.metadata
from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import Version
from trove_classifiers import classifiers

from .._text import did_you_mean
from .._wheel.metadata import Metadata
from . import validation

if TYPE_CHECKING:
    from . import description

_METADATA_VERSIONS = ("1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5")
_BEFORE_PEP_639 = ("1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "2.3")
_LONGEST_SUMMARY = 512
_LONGEST_LABEL = 32
_CURRENT_BACKEND = "build with a current backend"


class Refusal(NamedTuple):
    """A reason why twine or the index would reject an upload, with its fix.

    `subject` is the name of the field, such as "Version". For a field with several values, it is the bad value, such as
    one classifier.
    """

    message: str
    fix: str
    subject: str


def refusals(metadata: Metadata) -> Iterator[Refusal]:
    """Yield everything that stops an upload, except what `validation.faults` already reports."""
    for check in (local_version, direct_references, unknown_classifiers, bad_fields, bad_description):
        yield from check(metadata)


def local_version(metadata: Metadata) -> Iterator[Refusal]:
    with suppress(ValueError):
        version = Version(metadata.get("Version") or "")
        if version.local:
            yield Refusal(
                f"the index refuses the local version {version}", "build from a clean, tagged commit", "Version"
            )


def direct_references(metadata: Metadata) -> Iterator[Refusal]:
    for requirement in metadata.requirements:
        if requirement.url:
            message = f"the index refuses the direct reference {requirement.name} @ {requirement.url}"
            yield Refusal(message, "depend on a published release", requirement.name)


def unknown_classifiers(metadata: Metadata) -> Iterator[Refusal]:
    for classifier in _as_index_receives(metadata).get("classifiers", ()):
        if classifier not in classifiers:
            yield classifier_refusal(classifier)


def classifier_refusal(classifier: str) -> Refusal:
    message = f"the index refuses the classifier {classifier!r}{did_you_mean(classifier, classifiers)}"
    return Refusal(message, "correct or remove it; if it is new, upgrade trove-classifiers", classifier)


def bad_description(metadata: Metadata) -> Iterator[Refusal]:
    """Yield the faults of a summary that is too long, and of a description that is invalid or renders to nothing."""
    from . import description

    fields = _as_index_receives(metadata)
    length = len(fields.get("summary", ""))
    if length > _LONGEST_SUMMARY:
        message = f"the summary has {length} characters, and the index allows {_LONGEST_SUMMARY}"
        yield Refusal(message, "shorten `description`", "Summary")
    if "description" not in fields:
        return
    text, content_type = fields["description"], fields.get("description_content_type")
    try:
        if description.renders_to_nothing(text, content_type):
            yield Refusal(
                "the description renders to nothing",
                "write something in the README, or leave `readme` out",
                "Description",
            )
    except description.MarkupError as error:
        message = f"the description does not render as reStructuredText: {error}"
        setting = 'readme = "README.md"'
        if not content_type:  # A `readme` in pyproject.toml always gives a content type.
            setting = "`long_description_content_type` (text/markdown) in setup.py or setup.cfg"
        yield Refusal(message, f"correct the markup, or declare Markdown with {setting}", "Description")


def twine_strict_faults(metadata: Metadata) -> Iterator[Refusal]:
    """Yield the faults that the index accepts and only `twine check --strict` refuses."""
    fields = _as_index_receives(metadata)
    if "description" not in fields:
        yield Refusal(
            "there is no description, so the project's page is blank", "set `readme` in [project]", "Description"
        )
    elif "description_content_type" not in fields:
        message = "the description has no content type, so it is read as reStructuredText"
        yield Refusal(
            message,
            "set `long_description_content_type` in setup.py or setup.cfg; in pyproject.toml, give `readme` the path "
            "of a .md or .rst file",
            "Description-Content-Type",
        )


def broken_addresses(metadata: Metadata) -> list[description.Address]:
    """Return the images and links that would not work on the project's page.

    Call this only for a description that renders, since invalid reStructuredText raises MarkupError.
    """
    from . import description_links

    fields = _as_index_receives(metadata)
    return description_links.broken_addresses(fields.get("description", ""), fields.get("description_content_type"))


def license_files(metadata: Metadata) -> list[str]:
    """Return the licence files that the index looks for, below an sdist's root or in a wheel's dist-info/licenses."""
    declared = _as_index_receives(metadata).get("license_files", ())
    return [name for name in declared if not validation.value_fault("license_files", [name])]


def bad_fields(metadata: Metadata) -> Iterator[Refusal]:
    """Yield the fields whose values twine or the index rejects, such as a malformed URL or email address."""
    if not validation.is_readable(metadata):
        return
    fields = _as_index_receives(metadata)
    yield from _against_the_specification(metadata)
    yield from _bad_urls(fields)
    yield from _bad_email_addresses(fields)
    yield from _bad_provides_and_obsoletes(fields)
    if "license" in fields and "license_expression" in fields:
        fix = 'keep license = "EXPRESSION" in [project], and remove the other, as from setup.py or setup.cfg'
        yield Refusal("the index refuses License beside License-Expression", fix, "License")


def _as_twine_reads(metadata: Metadata) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return the fields that twine can parse, under packaging's names, and the rest, under their header names."""
    raw, unparsed = packaging.metadata.parse_email(metadata.data)
    fields = dict(raw)
    if raw.get("metadata_version") in _BEFORE_PEP_639:
        # setuptools wrote License-File for years before it was specified, so twine drops it.
        fields.pop("license_files", None)
    return fields, unparsed


def _as_index_receives(metadata: Metadata) -> dict[str, Any]:
    """Return the fields as the index sees them. It discards empty values, and the UNKNOWN that distutils writes."""
    fields, _ = _as_twine_reads(metadata)
    return {name: value for name, value in fields.items() if not _is_unset(value)}


def _is_unset(value: object) -> bool:
    if isinstance(value, list):
        return len(value) == 1 and _is_unset(value[0])
    return isinstance(value, str) and (not value or value.strip() == "UNKNOWN")


def _against_the_specification(metadata: Metadata) -> Iterator[Refusal]:
    """Yield the fields that fail packaging's validation, which twine and the index both apply."""
    fields, unparsed = _as_twine_reads(metadata)
    already_reported = validation.invalid_fields(metadata)
    for name in sorted(unparsed.keys() - already_reported):
        yield _refusal_of_unparsed(name, unparsed[name])
    version = fields.get("metadata_version")
    if version not in _METADATA_VERSIONS:
        if version and "metadata-version" not in already_reported:
            accepted = ", ".join(_METADATA_VERSIONS)
            fix = "build with a backend that writes one of those"
            yield Refusal(
                f"the index refuses Metadata-Version {version}; it accepts {accepted}", fix, "Metadata-Version"
            )
        return
    raw: Any = fields
    try:
        packaging.metadata.Metadata.from_raw(raw)
    except RecursionError:
        return  # A marker is nested too deeply. `validation` reports that.
    except packaging.metadata.ExceptionGroup as group:
        for error in sorted(group.exceptions, key=str):
            if not isinstance(error, packaging.metadata.InvalidMetadata):
                continue
            if error.field not in already_reported and error.field not in unparsed:
                yield Refusal(
                    f"an upload is refused: {error}", f"correct or remove the field, or {_CURRENT_BACKEND}", error.field
                )


def _refusal_of_unparsed(name: str, values: list[str]) -> Refusal:
    """Return the refusal for a field that packaging could not parse, because it is unknown or repeated."""
    if name == "project-url":
        return Refusal("twine refuses two Project-URL fields with one label", "give each URL a label of its own", name)
    # To tell an unknown field from a repeated one, parse a single header of that name. It fails only if it is unknown.
    _, still_unparsed = packaging.metadata.parse_email(f"{name}: x\n")
    if name in still_unparsed:
        return Refusal(f"twine refuses the unknown field {name!r}", f"remove it, or {_CURRENT_BACKEND}", name)
    return Refusal(
        f"twine refuses the field {name!r} given {len(values)} times", f"give it once, or {_CURRENT_BACKEND}", name
    )


def _bad_urls(fields: dict[str, Any]) -> Iterator[Refusal]:
    """Yield the URLs that are not valid web addresses, and the Project-URL labels that are empty or too long."""
    urls = {"Home-page": fields.get("home_page"), "Download-URL": fields.get("download_url")}
    for label, url in fields.get("project_urls", {}).items():
        urls[f"Project-URL {label!r}"] = url
        if not 0 < len(label) <= _LONGEST_LABEL:
            message = f"the Project-URL label {label!r} has {len(label)} characters"
            yield Refusal(
                f"{message}, and the index allows 1 to {_LONGEST_LABEL}",
                "reword it in [project.urls]",
                f"Project-URL {label!r}",
            )
    for field, url in urls.items():
        if url is not None and not _is_web_address(url):
            message = f"{field} is {url!r}, and the index accepts only a valid http or https URL"
            yield Refusal(message, "write the whole address, starting with https://, or remove it", field)


def _is_web_address(url: str) -> bool:
    # Importing rfc3986 compiles many patterns, which is slow, and few runs need it.
    from rfc3986 import exceptions, uri_reference, validators  # type: ignore[import-untyped]

    validator = validators.Validator().allow_schemes("http", "https").require_presence_of("scheme")
    try:
        validator.check_validity_of("host", "port", "path", "query").validate(uri_reference(url).normalize())
    except exceptions.RFC3986Exception:
        return False
    return True


def _bad_email_addresses(fields: dict[str, Any]) -> Iterator[Refusal]:
    for field, name in (("Author-email", "author_email"), ("Maintainer-email", "maintainer_email")):
        addresses = [address for _, address in getaddresses([fields.get(name, "")])]
        # The index validates the field only if it holds a single address.
        if len(addresses) != 1 or not addresses[0]:
            continue
        if fault := _email_address_fault(addresses[0]):
            message = f"the index refuses {addresses[0]!r} as {field}: {fault}"
            yield Refusal(message, "correct or remove `email` in `authors` or `maintainers`", field)


def _email_address_fault(address: str) -> str | None:
    # Importing email_validator compiles many patterns, which is slow, and few runs need it.
    from email_validator import EmailNotValidError, validate_email

    try:
        validate_email(address, check_deliverability=False)
    except EmailNotValidError as error:
        return str(error)
    return None


def _bad_provides_and_obsoletes(fields: dict[str, Any]) -> Iterator[Refusal]:
    for field, name in (("Provides-Dist", "provides_dist"), ("Obsoletes-Dist", "obsoletes_dist")):
        for value in fields.get(name, ()):
            if not _is_plain_requirement(value):
                message = f"the index refuses {field} {value[:200]!r}: it must be a requirement without a URL"
                yield Refusal(message, "write it as in name==1.0, or remove it: installers do not read it", field)


def _is_plain_requirement(text: str) -> bool:
    try:
        return Requirement(text).url is None
    except (InvalidRequirement, RecursionError):
        return False
