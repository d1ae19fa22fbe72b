"""The settings in [tool.wheelcheck]. Each is declared once, as a field of `Settings` with its reader and its scope."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packaging.tags import Tag

from .._errors import WheelcheckError, hide_expected
from .._finding import SEVERITIES, Severity
from .._text import parse_size
from .._wheel.selectors import check_selector, matches
from . import values
from .accept import AcceptEntry, read_entries
from .build import BuildSettings, read_build
from .values import Scope, setting

__tracebackhide__ = hide_expected

# These are the tables under which people put the `wheelcheck` table by mistake.
_LIKELY_PARENTS = ("project", "tool.pytest", "tool.pytest.ini_options")


@dataclass(frozen=True)
class LogSettings:
    """A project's own patterns for lines of its build log."""

    warning_patterns: tuple[str, ...] = field(default=(), metadata=setting(values.regexes))
    error_patterns: tuple[str, ...] = field(default=(), metadata=setting(values.regexes))


def _read_previous(value: object) -> str | bool:
    return value if isinstance(value, bool) else values.text(value)


def _read_select(value: object) -> tuple[str, ...]:
    if names := values.texts(value):
        return names
    raise WheelcheckError("it is empty, so nothing would be checked")


def _read_per_file_ignores(value: object) -> dict[str, tuple[str, ...]]:
    rules_by_glob = values.table(value)
    values.globs(list(rules_by_glob))  # This raises for an invalid glob.
    return {glob: values.texts(rules) for glob, rules in rules_by_glob.items()}


def _read_log(value: object) -> LogSettings:
    return LogSettings(**values.read_table(value, values.readers_of(LogSettings)))


def _read_selectors(value: object) -> tuple[str, ...]:
    return tuple(check_selector(selector) for selector in values.text_or_texts(value))


def _read_overrides(value: object) -> tuple[dict[str, Any], ...]:
    if not isinstance(value, list):
        raise WheelcheckError("expected a list of tables; write [[tool.wheelcheck.overrides]], with double brackets")
    readers = values.readers_of(Settings, Scope.OVERRIDABLE)
    fixed_keys = READERS.keys() - readers.keys()
    for override in value:
        if refused := values.table(override).keys() & fixed_keys:
            raise WheelcheckError(f"{min(refused)!r} is the same for all wheels, so it cannot be overridden")
    readers = {"match": _read_selectors, **readers}
    overrides = tuple(values.read_table(override, readers) for override in value)
    if not all(override.get("match") for override in overrides):
        raise WheelcheckError("each needs `match`: a platform family, or a glob over tags")
    return overrides


# Settings that choose rules are inherited by the other projects of a workspace. Settings that state what a wheel must
# contain (the expectations) describe one project, so they are not inherited.
_RULE_CHOICE = Scope.OVERRIDABLE | Scope.INHERITED
_EXPECTATION = Scope.OVERRIDABLE


@dataclass(frozen=True)
class Settings:
    """One project's settings. Paths in them are relative to `root`, the folder of the file that holds them."""

    root: Path = field(default_factory=Path.cwd)
    file: Path | None = None  # This is None if no file has any settings.

    wheel: tuple[str, ...] = field(default=(), metadata=setting(values.text_or_texts))
    source: str | None = field(default=None, metadata=setting(values.text))
    # `previous` is true for the last published release, or a string that names the release, such as a wheel's path.
    previous: str | bool = field(default=False, metadata=setting(_read_previous, Scope.OVERRIDABLE))
    snapshot_dir: str = field(default="tests/snapshots", metadata=setting(values.text))
    build: BuildSettings = field(default_factory=BuildSettings, metadata=setting(read_build, Scope.INHERITED))
    log: LogSettings = field(default_factory=LogSettings, metadata=setting(_read_log, Scope.INHERITED))

    select: tuple[str, ...] = field(default=("default",), metadata=setting(_read_select, _RULE_CHOICE))
    ignore: tuple[str, ...] = field(default=(), metadata=setting(values.texts, _RULE_CHOICE))
    per_file_ignores: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict, metadata=setting(_read_per_file_ignores, _RULE_CHOICE)
    )
    accept: tuple[AcceptEntry, ...] = field(default=(), metadata=setting(read_entries, _RULE_CHOICE))
    profile: str | None = field(default=None, metadata=setting(values.one_of("pypi"), _RULE_CHOICE))
    run: bool = field(default=False, metadata=setting(values.flag, _RULE_CHOICE))
    run_extras: tuple[str, ...] = field(default=(), metadata=setting(values.texts, Scope.OVERRIDABLE))
    fail_on: Severity = field(default="warning", metadata=setting(values.one_of(*SEVERITIES), _RULE_CHOICE))

    top_level: tuple[str, ...] = field(default=(), metadata=setting(values.texts, _EXPECTATION))
    contains: tuple[str, ...] = field(default=(), metadata=setting(values.globs, _EXPECTATION))
    excludes: tuple[str, ...] = field(default=(), metadata=setting(values.globs, _EXPECTATION))
    only: tuple[str, ...] = field(default=(), metadata=setting(values.globs, _EXPECTATION))
    data: tuple[str, ...] = field(default=(), metadata=setting(values.globs, _EXPECTATION))
    requires: tuple[str, ...] = field(default=(), metadata=setting(values.texts, _EXPECTATION))
    scripts: tuple[str, ...] = field(default=(), metadata=setting(values.texts, _EXPECTATION))
    licenses: tuple[str, ...] = field(default=(), metadata=setting(values.texts, _EXPECTATION))
    extensions: tuple[str, ...] = field(default=(), metadata=setting(values.texts, _EXPECTATION))
    imports: tuple[str, ...] = field(default=(), metadata=setting(values.texts, _EXPECTATION))
    typed: bool = field(default=False, metadata=setting(values.flag, _EXPECTATION))
    max_size: int | None = field(default=None, metadata=setting(parse_size, _EXPECTATION))
    covers: tuple[str, ...] = field(default=(), metadata=setting(values.texts))

    overrides: tuple[Mapping[str, Any], ...] = field(default=(), metadata=setting(_read_overrides))

    # The remaining fields cannot be set in a file.
    given: frozenset[str] = frozenset()  # The fields that the file sets, even if to an empty list.
    snapshot_root: Path | None = None  # If this is set, `snapshot_dir` is relative to it and not to `root`.
    update_snapshots: bool = False

    def for_tags(self, tags: Iterable[Tag]) -> Settings:
        """Return the settings for one wheel. An override that matches its tags extends lists and replaces values."""
        tags = tuple(tags)
        result = replace(self, overrides=())
        for override in self.overrides:
            if not override_fits(override, tags):
                continue
            changes = {}
            for name, value in override.items():
                if name != "match":
                    changes[name] = _merged(getattr(result, name), value)
            result = replace(result, **changes)
        return result

    def extended_by(self, other: Settings) -> Settings:
        """Return these settings merged with `other`, the settings of a project in another folder.

        Lists are concatenated. For any other setting, the value in `other` wins.
        """
        fields = {name: getattr(self, name) for name in self.given}
        # The result has the other project's root, so our own relative paths are made absolute.
        for name in ("source", "previous"):
            if isinstance(fields.get(name), str) and (self.root / fields[name]).exists():
                fields[name] = str(self.root / fields[name])
        for name in other.given:
            value = getattr(other, name)
            fields[name] = _merged(fields[name], value) if name in fields else value
        # Snapshots stay in the folder of these settings, unless the other project has its own `snapshot-dir`.
        snapshot_root = None
        if "snapshot_dir" not in other.given:
            snapshot_root = self.snapshot_root or self.root
        return replace(other, given=self.given | other.given, snapshot_root=snapshot_root, **fields)

    def for_another_project(self) -> Settings:
        """Return the settings that the other members of a workspace inherit."""
        inherited = {key.replace("-", "_") for key in values.readers_of(Settings, Scope.INHERITED)}
        # `previous = true` works for any project, so it is inherited. A string names a release of this project only, so
        # it is not.
        if self.previous is True:
            inherited.add("previous")
        kept = self.given & inherited
        fields = {name: getattr(self, name) for name in kept}
        return Settings(self.root, self.file, given=kept, **fields)

    @property
    def tables(self) -> tuple[Mapping[str, Any], ...]:
        """The general settings and then each override, as mappings from a field's name to its value."""
        return (vars(self), *self.overrides)

    def with_every_selection(self) -> Settings:
        """Return these settings, changed to select every rule that any override selects."""
        select: list[str] = []
        for table in self.tables:
            select += table.get("select", ())
        profiles = [override["profile"] for override in self.overrides if "profile" in override]
        profile = profiles[0] if profiles else self.profile
        run = any(table.get("run") for table in self.tables)
        return replace(self, select=tuple(select), profile=profile, run=run)

    def with_options(self, options: Mapping[str, Any]) -> Settings:
        """Return these settings with the values of a command's options, which also win over the overrides."""
        overrides = []
        for override in self.overrides:
            overrides.append({key: value for key, value in override.items() if key not in options})
        return replace(self, overrides=tuple(overrides), **options)

    def rule_names(self) -> Iterator[tuple[str, str]]:
        """Yield (setting, name) for each rule that a setting names. The caller checks that the rule exists."""
        for table in self.tables:
            for key in ("select", "ignore"):
                for name in table.get(key, ()):
                    yield key, name
            for names in table.get("per_file_ignores", {}).values():
                for name in names:
                    yield "per-file-ignores", name
            for entry in table.get("accept", ()):
                yield "accept", entry.rule


READERS = values.readers_of(Settings)


def override_fits(override: Mapping[str, Any], tags: Collection[Tag]) -> bool:
    """Return whether one of an override's `match` selectors fits one of the tags."""
    return any(matches(selector, tags) for selector in override["match"])


def _merged(old: Any, new: Any) -> Any:
    """Merge a setting's old value with an override's new one.

    Lists are concatenated, including the lists inside a table such as `per-file-ignores`. Any other value is replaced.
    """
    if isinstance(old, tuple):
        return (*old, *new)
    if isinstance(old, Mapping):
        merged = dict(old)
        for key, items in new.items():
            merged[key] = (*old.get(key, ()), *items)
        return merged
    return new


def load_settings(root: Path, config: Path | None = None) -> Settings:
    """Read the settings in `config`, or else in the pyproject.toml of `root` if there is one."""
    path = (config or root / "pyproject.toml").absolute()
    if config is None and not path.is_file():
        return Settings(root=path.parent)
    document = read_toml(path)
    try:
        table = _wheelcheck_table(document, path, is_named=config is not None)
        fields = values.read_table(table, READERS)
    except WheelcheckError as error:
        raise WheelcheckError(f"bad settings in {path}: {error}") from None
    return Settings(root=path.parent, file=path if fields else None, given=frozenset(fields), **fields)


def _wheelcheck_table(document: Mapping[str, Any], path: Path, *, is_named: bool) -> object:
    """Return the table that has our settings. `is_named` means that the user chose this file, so it must have one."""
    if misplaced := next(_near_misses(document), None):
        raise WheelcheckError(f"unknown table [{misplaced}] (did you mean [tool.wheelcheck]?)")
    tools = values.table(document.get("tool", {}))
    if "wheelcheck" in tools:
        stray = document.keys() & READERS.keys()
        if stray and path.name != "pyproject.toml":
            raise WheelcheckError(f"{min(stray)!r} stands outside [tool.wheelcheck]; move it there")
        return tools["wheelcheck"]
    if path.name != "pyproject.toml":
        return document  # A file that is only for wheelcheck needs no heading.
    if is_named:
        raise WheelcheckError("it has no [tool.wheelcheck] table")
    return {}


def _near_misses(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield the headings of tables that look like a misspelt or misplaced [tool.wheelcheck]."""
    for key, value in table.items():
        heading = prefix + key
        if not isinstance(value, Mapping) or (prefix, key) == ("tool.", "wheelcheck"):
            continue
        word = re.sub(r"[^a-z]", "", key.lower()).removeprefix("tool").removeprefix("pytest")
        if _similarity(word, "wheelcheck") >= 0.85:
            yield f'{prefix}"{key}"' if "." in key else heading
        elif _similarity(heading.lower(), "tool") >= 0.75 or heading in _LIKELY_PARENTS:
            yield from _near_misses(value, f"{heading}.")


def _similarity(text: str, other: str) -> float:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, text, other).ratio()


def unread_settings(folder: Path) -> Iterator[Path]:
    """Yield the files that seem to hold our settings, but that we do not read, such as setup.cfg."""
    for name in ("wheelcheck.toml", ".wheelcheck.toml"):
        if os.path.isfile(folder / name):  # noqa: PTH113 - unlike Path.is_file, this never raises
            yield folder / name
    for name in ("setup.cfg", "tox.ini", "pytest.ini"):
        with suppress(OSError):
            if re.search(rb"(?m)^\[(tool[.:])?wheelcheck\]", (folder / name).read_bytes()):
                yield folder / name


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(path.read_text(encoding="utf-8-sig"), str(path))
    except OSError as error:
        raise WheelcheckError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise WheelcheckError(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None


def parse_toml(text: str, name: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        return dict(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise WheelcheckError(f"{name} is not valid TOML: {error}") from None
