"""[tool.wheelcheck]."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from packaging.tags import Tag

from .. import _globs
from .._errors import WheelcheckError, hide_expected
from .._finding import SEVERITIES, Severity
from .._text import parse_size
from .._wheel.selectors import check_selector, matches
from . import values
from .accept import AcceptEntry, read_entries
from .build import BuildSettings, read_build

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

__tracebackhide__ = hide_expected

_LIKELY_PARENTS = ("project", "tool.pytest", "tool.pytest.ini_options")


@dataclass(frozen=True)
class LogSettings:
    """A project's own patterns for lines of its build log."""

    warning_patterns: tuple[str, ...] = ()
    error_patterns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    """Paths in the settings are relative to `root`, the folder of the file that holds them."""

    root: Path = field(default_factory=Path.cwd)
    file: Path | None = None  # None where no file has any settings
    wheel: tuple[str, ...] = ()
    source: str | None = None
    previous: str | bool = False  # true stands for the last published release
    snapshot_dir: str = "tests/snapshots"
    build: BuildSettings = field(default_factory=BuildSettings)
    log: LogSettings = field(default_factory=LogSettings)

    select: tuple[str, ...] = ("default",)
    ignore: tuple[str, ...] = ()
    per_file_ignores: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    accept: tuple[AcceptEntry, ...] = ()
    profile: str | None = None
    run: bool = False
    run_extras: tuple[str, ...] = ()
    fail_on: Severity = "warning"

    top_level: tuple[str, ...] = ()
    contains: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    data: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()
    licenses: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    typed: bool = False
    max_size: int | None = None
    covers: tuple[str, ...] = ()

    overrides: tuple[Mapping[str, Any], ...] = ()

    # The rest are not in the file.
    given: frozenset[str] = frozenset()  # the fields that it sets, even if to an empty list
    snapshot_root: Path | None = None  # where snapshots are not relative to `root`
    update_snapshots: bool = False

    def for_tags(self, tags: Iterable[Tag]) -> Settings:
        """These settings with the overrides that fit a wheel applied: lists add, single values replace."""
        tags = tuple(tags)
        result = replace(self, overrides=())
        for override in self.overrides:
            if any(matches(selector, tags) for selector in override["match"]):
                changes = {key: _merged(getattr(result, key), new) for key, new in override.items() if key != "match"}
                result = replace(result, **changes)
        return result

    def extended_by(self, other: Settings) -> Settings:
        """These settings with those of a project in another folder on top, which act as an override does."""
        fields = {name: getattr(self, name) for name in self.given}
        for name in ("source", "previous"):
            if isinstance(fields.get(name), str) and (self.root / fields[name]).exists():
                fields[name] = str(self.root / fields[name])
        for name in other.given:
            fields[name] = _merged(fields[name], getattr(other, name)) if name in fields else getattr(other, name)
        # Snapshots stay where the run's own settings have them, unless the project says where they are.
        snapshot_root = None if "snapshot_dir" in other.given else self.snapshot_root or self.root
        return replace(other, given=self.given | other.given, snapshot_root=snapshot_root, **fields)

    def for_another_project(self) -> Settings:
        """Only the choice of rules and how to build, without what is expected of this project's own wheel."""
        general = {"select", "ignore", "per_file_ignores", "accept", "profile", "run", "fail_on", "build", "log"}
        kept = self.given & (general | ({"previous"} if self.previous is True else set()))
        return Settings(self.root, self.file, given=kept, **{name: getattr(self, name) for name in kept})

    def with_every_selection(self) -> Settings:
        """These settings, also selecting the rules that any override selects."""
        select = [name for table in (vars(self), *self.overrides) for name in table.get("select", ())]
        profiles = (table["profile"] for table in self.overrides if "profile" in table)
        run = any(table.get("run") for table in (vars(self), *self.overrides))
        return replace(self, select=tuple(select), profile=next(profiles, self.profile), run=run)

    def with_options(self, options: Mapping[str, Any]) -> Settings:
        """These settings with the values of a command's options, which also win over the overrides."""
        overrides = tuple({key: value for key, value in each.items() if key not in options} for each in self.overrides)
        return replace(self, overrides=overrides, **options)

    def rule_names(self) -> Iterator[tuple[str, str]]:
        """Each name of a rule, with the setting that has it. Whether there is such a rule is not known here."""
        for table in (vars(self), *self.overrides):
            for setting in ("select", "ignore"):
                yield from ((setting, name) for name in table.get(setting, ()))
            for names in table.get("per_file_ignores", {}).values():
                yield from (("per-file-ignores", name) for name in names)
            yield from (("accept", entry.rule) for entry in table.get("accept", ()))


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, tuple):
        return (*old, *new)
    if isinstance(old, Mapping):
        return {key: (*old.get(key, ()), *new.get(key, ())) for key in {**old, **new}}
    return new


def load_settings(root: Path, config: Path | None = None) -> Settings:
    """The settings in `config`, or else in the pyproject.toml of `root` if there is one."""
    path = (config or root / "pyproject.toml").absolute()
    if config is None and not path.is_file():
        return Settings(root=path.parent)
    document = read_toml(path)
    try:
        fields = values.read_table(_our_table(document, path, is_named=config is not None), READERS)
    except WheelcheckError as error:
        raise WheelcheckError(f"bad settings in {path}: {error}") from None
    return Settings(root=path.parent, file=path if fields else None, given=frozenset(fields), **fields)


def _our_table(document: Mapping[str, Any], path: Path, *, is_named: bool) -> object:
    if misplaced := next(_near_misses(document), None):
        raise WheelcheckError(f"unknown table [{misplaced}] (did you mean [tool.wheelcheck]?)")
    tools = values.table(document.get("tool", {}))
    if "wheelcheck" in tools:
        if path.name != "pyproject.toml" and (stray := document.keys() & READERS.keys()):
            raise WheelcheckError(f"{min(stray)!r} stands outside [tool.wheelcheck]; move it there")
        return tools["wheelcheck"]
    if path.name != "pyproject.toml":
        return document  # a file of its own needs no heading
    if is_named:
        raise WheelcheckError("it has no [tool.wheelcheck] table")
    return {}


def _near_misses(table: Mapping[str, Any], above: str = "") -> Iterator[str]:
    """The tables that look meant for us, and that nobody would read."""
    for key, value in table.items():
        heading = above + key
        if not isinstance(value, Mapping) or (above, key) == ("tool.", "wheelcheck"):
            continue
        word = re.sub(r"[^a-z]", "", key.lower()).removeprefix("tool").removeprefix("pytest")
        if SequenceMatcher(None, word, "wheelcheck").ratio() >= 0.85:
            yield f'{above}"{key}"' if "." in key else heading
        elif SequenceMatcher(None, heading.lower(), "tool").ratio() >= 0.75 or heading in _LIKELY_PARENTS:
            yield from _near_misses(value, f"{heading}.")


def unread_settings(folder: Path) -> Iterator[Path]:
    """The files in which other tools would look for their settings, if they seem to hold ours."""
    for name in ("wheelcheck.toml", ".wheelcheck.toml"):
        if os.path.isfile(folder / name):  # noqa: PTH113 - never raises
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
    try:
        return dict(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise WheelcheckError(f"{name} is not valid TOML: {error}") from None


def _glob_list(value: object) -> tuple[str, ...]:
    patterns = values.texts(value)
    _globs.any_of(patterns)
    return patterns


def _selected(value: object) -> tuple[str, ...]:
    if names := values.texts(value):
        return names
    raise WheelcheckError("it is empty, so nothing would be checked")


def _per_file_ignores(value: object) -> dict[str, tuple[str, ...]]:
    _glob_list(list(values.table(value)))
    return {pattern: values.texts(names) for pattern, names in values.table(value).items()}


def _regexes(value: object) -> tuple[str, ...]:
    patterns = values.texts(value)
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise WheelcheckError(f"{pattern!r} is not a regular expression: {error}") from None
    return patterns


def _log(value: object) -> LogSettings:
    return LogSettings(**values.read_table(value, {"warning-patterns": _regexes, "error-patterns": _regexes}))


def _selectors(value: object) -> tuple[str, ...]:
    return tuple(map(check_selector, values.text_or_texts(value)))


def _overrides(value: object) -> tuple[dict[str, Any], ...]:
    if not isinstance(value, list):
        raise WheelcheckError("expected a list of tables; write [[tool.wheelcheck.overrides]], with double brackets")
    for override in value:
        if fixed := values.table(override).keys() & (READERS.keys() - _PER_WHEEL.keys()):
            raise WheelcheckError(f"{min(fixed)!r} is the same for all wheels, so it cannot be overridden")
    overrides = tuple(values.read_table(override, {"match": _selectors, **_PER_WHEEL}) for override in value)
    if not all(override.get("match") for override in overrides):
        raise WheelcheckError("each needs `match`: a platform family, or a glob over tags")
    return overrides


_PER_WHEEL: dict[str, values.Reader] = {
    "previous": lambda value: value if isinstance(value, bool) else values.text(value),
    "select": _selected,
    "ignore": values.texts,
    "per-file-ignores": _per_file_ignores,
    "accept": read_entries,
    "profile": values.one_of("pypi"),
    "run": values.flag,
    "run-extras": values.texts,
    "fail-on": values.one_of(*SEVERITIES),
    "top-level": values.texts,
    "contains": _glob_list,
    "excludes": _glob_list,
    "only": _glob_list,
    "data": _glob_list,
    "requires": values.texts,
    "scripts": values.texts,
    "licenses": values.texts,
    "extensions": values.texts,
    "imports": values.texts,
    "typed": values.flag,
    "max-size": parse_size,
}
READERS: dict[str, values.Reader] = {
    **_PER_WHEEL,
    "wheel": values.text_or_texts,
    "source": values.text,
    "snapshot-dir": values.text,
    "covers": values.texts,
    "build": read_build,
    "log": _log,
    "overrides": _overrides,
}
