"""METADATA, WHEEL and entry_points.txt, read leniently. Validation is left to the rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import MissingHeaderBodySeparatorDefect
from email.parser import HeaderParser
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from .textfile import TextFile

if TYPE_CHECKING:
    from pkginfo import Distribution

SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
_INTERPRETER = re.compile(r"(?i)(pythonw?|pypy|graalpy)([\d.]*|\d\.\d+t)(\.exe|\.py)?")
# Python refuses to convert a longer number, so packaging raises a plain ValueError when it compares such a version.
_OVERLONG_NUMBER = re.compile(r"(?<!\d)\d{4301}")


def has_overlong_number(text: str) -> bool:
    return bool(_OVERLONG_NUMBER.search(text))


def parse_requires_python(text: str) -> SpecifierSet | None:
    """Return the versions that a value of Requires-Python allows, or None if the value is invalid."""
    if has_overlong_number(text):
        return None
    with suppress(InvalidSpecifier):
        return SpecifierSet(text)
    return None


class Headers(TextFile):
    """A file of e-mail style headers, read with the parser that installers use."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._message = HeaderParser().parsestr(self.text)

    def get(self, field: str) -> str | None:
        """Return a field's first value, or None if the field is absent."""
        values = self.get_all(field)
        return values[0] if values else None

    def get_all(self, field: str) -> list[str]:
        return [value.strip() for value in self._message.get_all(field, [])]

    @property
    def rest(self) -> str:
        """The text after the headers."""
        return str(self._message.get_payload())

    @property
    def ends_at_stray_line(self) -> bool:
        """Whether a line that is not a header ends the headers, where a blank line should."""
        return any(isinstance(defect, MissingHeaderBodySeparatorDefect) for defect in self._message.defects)


class Metadata(Headers):
    """Core metadata."""

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        """Every Requires-Dist that parses, including the requirements of extras."""
        requirements = []
        for text in self.get_all("Requires-Dist"):
            if has_overlong_number(text):
                continue
            with suppress(InvalidRequirement, RecursionError):
                requirements.append(Requirement(" ".join(text.split())))
        return tuple(requirements)

    @cached_property
    def requires_python(self) -> SpecifierSet | None:
        """Requires-Python: an empty set if the field is absent, or None if the field does not parse."""
        return parse_requires_python(self.get("Requires-Python") or "")

    @cached_property
    def extras(self) -> frozenset[str]:
        return frozenset(map(canonicalize_name, self.get_all("Provides-Extra")))

    def names_in(self, field: str) -> frozenset[str]:
        """Return the modules that the field Import-Name or Import-Namespace lists, without the mark `; private`."""
        names = frozenset(value.partition(";")[0].strip() for value in self.get_all(field))
        return names - {""}

    @property
    def import_names(self) -> frozenset[str]:
        """The modules that Import-Name and Import-Namespace list."""
        return self.names_in("Import-Name") | self.names_in("Import-Namespace")

    @property
    def description(self) -> str:
        """The long description: the body, or the older Description field without the indentation of its lines."""
        if folded := self.get("Description"):
            return re.sub(r"\n {7}[| ]", "\n", folded)
        return self.rest.lstrip("\r\n")

    def lenient_view(self) -> Distribution:
        """Return this metadata as a pkginfo object, which is what `Wheel.metadata` gives to users."""
        # The import is late because pkginfo loads readers for every kind of distribution, and no rule needs it.
        from pkginfo import Distribution
        from pkginfo.distribution import HEADER_ATTRS

        view = Distribution()
        # pkginfo reads only the fields of the declared version, and real wheels often use later ones.
        view.metadata_version = list(HEADER_ATTRS)[-1]
        view.parse(self.text.encode())
        # Class defaults are copied to the instance, so that vars() lists every field whatever version is declared.
        for attribute in view:
            setattr(view, attribute, getattr(view, attribute, None))
        view.metadata_version = self.get("Metadata-Version")
        return view


def extras_of(requirement: Requirement) -> frozenset[str]:
    """Return the extras that a requirement's marker names: 'rich; extra == "cli"' gives {'cli'}."""
    comparisons = re.findall(r'extra == "([^"]*)"|"([^"]*)" == extra', str(requirement.marker or ""))
    return frozenset(canonicalize_name(left or right) for left, right in comparisons)


def is_interpreter_name(name: str) -> bool:
    """Return whether a script of this name would replace an environment's Python."""
    return bool(_INTERPRETER.fullmatch(name))


class EntryPoint(NamedTuple):
    """One line of entry_points.txt."""

    group: str
    name: str
    value: str

    @property
    def target(self) -> tuple[str, str | None] | None:
        """The module and the attribute, as ('a.b', 'main') for 'a.b:main [extra]'. None if the value is malformed."""
        match = re.fullmatch(r"([\w.-]+)\s*(?::\s*([\w.]+)\s*)?(?:\[[^\]]*\])?", self.value)
        return (match[1], match[2]) if match else None


class EntryPoints:
    """entry_points.txt. `bad_lines` are those that are neither a group, an entry nor a comment."""

    def __init__(self, text: str) -> None:
        self.entries: list[EntryPoint] = []
        self.bad_lines: list[str] = []
        group = None
        for raw_line in text.splitlines():
            line = raw_line.strip()
            if not line or line.startswith(("#", ";")):
                continue
            name, equals, value = line.partition("=")
            if line.startswith("[") and line.endswith("]") and not equals:
                group = line[1:-1].strip()
            elif equals and group is not None:
                self.entries.append(EntryPoint(group, name.strip(), value.strip()))
            else:
                self.bad_lines.append(line)

    def __iter__(self) -> Iterator[EntryPoint]:
        return iter(self.entries)

    @property
    def scripts(self) -> list[EntryPoint]:
        return [entry for entry in self.entries if entry.group in SCRIPT_GROUPS]
