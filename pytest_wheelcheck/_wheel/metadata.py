"""METADATA, WHEEL and entry_points.txt, read leniently. Validation is left to the rules."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from packaging.utils import canonicalize_name

if TYPE_CHECKING:
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet
    from pkginfo import Distribution

SCRIPT_GROUPS = ("console_scripts", "gui_scripts")


class Headers:
    """A file of e-mail style headers, as installers read it: they end at the first line that is no header."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.has_bom = data.startswith(b"\xef\xbb\xbf")
        self.text = data.decode("utf-8-sig", "replace")
        self._fields: dict[str, list[str]] = {}
        position = 0
        header = re.compile(r"([!-9;-~]+):[ \t]*([^\r\n]*(?:(?:\r\n|\r|\n)[ \t][^\r\n]*)*)(?:\r\n|\r|\n|\Z)")
        while match := header.match(self.text, position):
            self._fields.setdefault(match[1].lower(), []).append(match[2].strip())
            position = match.end()
        self.rest = self.text[position:]

    def get(self, field: str) -> str | None:
        values = self.get_all(field)
        return values[0] if values else None

    def get_all(self, field: str) -> list[str]:
        return self._fields.get(field.lower(), [])


class Metadata(Headers):
    """Core metadata."""

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        """Every Requires-Dist that parses, those of extras too."""
        found = []
        for text in self.get_all("Requires-Dist"):
            from packaging.requirements import InvalidRequirement, Requirement

            with suppress(InvalidRequirement, RecursionError):
                found.append(Requirement(" ".join(text.split())))
        return tuple(found)

    @cached_property
    def requires_python(self) -> SpecifierSet | None:
        """Empty when it is absent, and None when it does not parse."""
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        with suppress(InvalidSpecifier):
            return SpecifierSet(self.get("Requires-Python") or "")
        return None

    def admits(self, major: int, minor: int) -> bool:
        """Whether Requires-Python allows the first or a late release of this Python."""
        allowed = self.requires_python
        return allowed is None or any(f"{major}.{minor}.{micro}" in allowed for micro in (0, 99))

    @cached_property
    def extras(self) -> frozenset[str]:
        return frozenset(map(canonicalize_name, self.get_all("Provides-Extra")))

    @property
    def description(self) -> str:
        """The body, or the older Description field without the margin that folds it."""
        folded = self.get("Description")
        return re.sub(r"\n( {7}[| ])", "\n", folded) if folded else self.rest.lstrip("\r\n")

    def lenient_view(self) -> Distribution:
        from pkginfo import Distribution
        from pkginfo.distribution import HEADER_ATTRS

        view = Distribution()
        # pkginfo reads only the fields of the declared version, and real wheels often use later ones.
        view.metadata_version = list(HEADER_ATTRS)[-1]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            view.parse(self.text.encode())
        attributes = {attribute: getattr(view, attribute, None) for attribute in view}
        vars(view).update(attributes, metadata_version=self.get("Metadata-Version"))
        return view


def extras_of(requirement: Requirement) -> frozenset[str]:
    """The extras that a requirement's marker names."""
    found = re.findall(r'extra == "([^"]*)"|"([^"]*)" == extra', str(requirement.marker or ""))
    return frozenset(canonicalize_name(left or right) for left, right in found)


class EntryPoint(NamedTuple):
    """One line of entry_points.txt."""

    group: str
    name: str
    value: str

    @property
    def target(self) -> tuple[str, str | None] | None:
        """The module and the attribute; None when the value is not of that form."""
        match = re.fullmatch(r"([\w.-]+)\s*(?::\s*([\w.]+)\s*)?(?:\[[^\]]*\])?", self.value)
        return (match[1], match[2]) if match else None


class EntryPoints:
    """entry_points.txt. `bad_lines` are those that are neither a group, an entry nor a comment."""

    def __init__(self, text: str) -> None:
        self.entries: list[EntryPoint] = []
        self.bad_lines: list[str] = []
        group = None
        for line in map(str.strip, text.splitlines()):
            name, equals, value = line.partition("=")
            if not line or line.startswith(("#", ";")):
                continue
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
