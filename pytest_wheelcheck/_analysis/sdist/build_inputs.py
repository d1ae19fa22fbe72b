"""The files that an sdist's own build needs, as its configuration names them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ... import _globs, _limits
from ..._backends.backend import as_table, look_up
from ..._backends.setuptools import setup_cfg_section
from ..._backends.setuptools.files_read import files_read
from ..._errors import WheelcheckError
from ..._settings import parse_toml
from ..._wheel.sdistfile import SdistFile

# Keys of pyproject.toml whose values are paths, or lists of them. `*` stands for any key, or any item of a list.
_PATH_KEYS = (
    "project.readme",
    "project.readme.file",
    "project.license.file",
    "project.license-files",
    "build-system.backend-path",
    "tool.setuptools.dynamic.*.file",
    "tool.setuptools.dynamic.optional-dependencies.*.file",
    "tool.setuptools.ext-modules.*.sources",
    "tool.setuptools.script-files",
    "tool.hatch.version.path",
    "tool.hatch.metadata.hooks.fancy-pypi-readme.fragments.*.path",
    "tool.hatch.metadata.hooks.requirements_txt.files",
    "tool.hatch.build.hooks.custom.path",
    "tool.hatch.build.targets.wheel.hooks.custom.path",
    "tool.poetry.readme",
    "tool.poetry.build",
    "tool.poetry.build.script",
    "tool.pdm.version.path",
    "tool.flit.metadata.description-file",
    "tool.flit.external-data.directory",
    "tool.maturin.manifest-path",
    "tool.scikit-build.metadata.*.input",
)
# Building from an sdist, these take the dynamic fields from what the sdist's own build wrote down.
_SETTLED_IN_AN_SDIST = ("tool.hatch.version.", "tool.hatch.metadata.", "tool.pdm.version.")

# Where hatchling takes the settings of a wheel from, and its tables there whose keys are paths.
_HATCH_TABLES = ("tool.hatch.build", "tool.hatch.build.targets.wheel")
_HATCH_MAPPINGS = ("force-include", "shared-data", "shared-scripts")


class BuildInput(NamedTuple):
    """A path or a glob, and where it is named. The build may go on without one that `is_doubtful`."""

    path: str
    named_by: str
    is_doubtful: bool = False


def missing_inputs(sdist: SdistFile) -> list[BuildInput]:
    """One for each path, by the surest place that names it."""
    named = [*_in_pyproject(sdist), *_in_setup_cfg(sdist), *_in_setup_py(sdist)]
    named += [each for listed in named for each in _included_requirements(sdist, listed)]
    found: dict[str, BuildInput] = {}
    for each in sorted(named, key=lambda each: each.is_doubtful):
        path = posixpath.normpath(each.path.replace("\\", "/"))
        if not _has(sdist, path):
            found.setdefault(path, each._replace(path=path))
    return list(found.values())


def unread_setup_script(sdist: SdistFile) -> str | None:
    """Why setup.py could not be read, if it could not."""
    try:
        files_read(_content(sdist, "setup.py"))
    except (SyntaxError, ValueError, RecursionError) as error:
        return f"setup.py cannot be read by this Python: {error}"
    return None


def invalid_pyproject(sdist: SdistFile) -> str | None:
    """Why pyproject.toml does not parse, if it does not."""
    text = _text(sdist, "pyproject.toml")
    try:
        parse_toml(text, "pyproject.toml")
    except WheelcheckError as error:
        return str(error)
    return None


def _has(sdist: SdistFile, path: str) -> bool:
    if path == "." or sdist.resolve(path):
        return True
    # A folder; or a file below a link to one, which we do not follow.
    if any(name.startswith(f"{path}/") or path.startswith(f"{name}/") for name in sdist.files):
        return True
    if path.endswith(".pyx"):  # setuptools falls back on Cython's output
        return any(path.removesuffix(".pyx") + suffix in sdist.files for suffix in (".c", ".cpp", ".pyx.in", ".pyx.tp"))
    return _globs.is_glob(path) and _globs.is_valid(path) and bool(sdist.glob(path))


def _content(sdist: SdistFile, path: str) -> bytes:
    return sdist.read(path, _limits.METADATA_SIZE) if sdist.resolve(path) else b""


def _text(sdist: SdistFile, path: str) -> str:
    return _content(sdist, path).decode("utf-8-sig", "replace")


def _in_pyproject(sdist: SdistFile) -> Iterator[BuildInput]:
    with suppress(WheelcheckError):  # `invalid_pyproject` says so
        document = parse_toml(_text(sdist, "pyproject.toml"), "pyproject.toml")
        for key in _PATH_KEYS:
            paths = list(_strings_at(document, key.split(".")))
            # One pattern of several may be there for a file that the project does not have yet.
            has_a_licence = key == "project.license-files" and any(_has(sdist, path) for path in paths)
            named_by = f"{key.replace('.*', '')} in pyproject.toml"
            for path in paths:
                is_doubtful = (has_a_licence and _globs.is_glob(path)) or key.startswith(_SETTLED_IN_AN_SDIST)
                yield BuildInput(path, named_by, is_doubtful)
        backend = str(look_up(document, "build-system.build-backend"))
        if backend == "hatchling.build":
            yield from _of_hatchling(document)
        elif backend == "mesonpy":
            yield BuildInput("meson.build", "meson-python")
        elif backend == "maturin" and not look_up(document, "tool.maturin.manifest-path"):
            yield BuildInput("rust/Cargo.toml" if _has(sdist, "rust/Cargo.toml") else "Cargo.toml", "maturin")


def _of_hatchling(document: dict[str, Any]) -> Iterator[BuildInput]:
    """With a hook, the files that are forced into the wheel are most often its products."""
    tables = {name: as_table(look_up(document, name)) for name in _HATCH_TABLES}
    has_hooks = any(table.get("hooks") for table in tables.values())
    for name, table in tables.items():
        hook = look_up(table, "hooks.custom")
        if isinstance(hook, dict) and "path" not in hook:
            is_optional = hook.get("enable-by-default") is False
            yield BuildInput("hatch_build.py", f"{name}.hooks.custom in pyproject.toml", is_optional)
        for key in () if has_hooks else _HATCH_MAPPINGS:
            is_replaced = name == _HATCH_TABLES[0] and key in tables[_HATCH_TABLES[1]]
            paths = (path for path in as_table(table.get(key)) if not (is_replaced or path.startswith(("/", "~"))))
            yield from (BuildInput(path, f"{name}.{key} in pyproject.toml") for path in paths)


def _strings_at(value: Any, keys: list[str]) -> Iterator[str]:
    if not keys:
        yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))
        return
    below = []
    if isinstance(value, dict):
        below = [item for key, item in value.items() if keys[0] in (key, "*")]
    elif isinstance(value, list) and keys[0] == "*":
        below = value
    for item in below:
        yield from _strings_at(item, keys[1:])


def _in_setup_cfg(sdist: SdistFile) -> Iterator[BuildInput]:
    text = _text(sdist, "setup.cfg")
    for section in ("metadata", "options", "options.extras_require"):
        for key, value in setup_cfg_section(text, section).items():
            if value.strip().startswith("file:"):
                paths = value.strip().removeprefix("file:").split(",")
                yield from (BuildInput(path.strip(), f"{key} in setup.cfg") for path in paths if path.strip())


def _in_setup_py(sdist: SdistFile) -> Iterator[BuildInput]:
    with suppress(SyntaxError, ValueError, RecursionError):  # `unread_setup_script` says so
        for read in files_read(_content(sdist, "setup.py")):
            may_be_generated = read.path.endswith((".c", ".cpp")) and _has(
                sdist, posixpath.splitext(read.path)[0] + ".pyx"
            )
            if not may_be_generated:
                yield BuildInput(read.path, f"setup.py:{read.line}", read.is_guarded)


def _included_requirements(sdist: SdistFile, listed: BuildInput) -> Iterator[BuildInput]:
    """The files that a requirements file takes in with -r, which the script may or may not follow."""
    if listed.path.endswith(".txt"):
        for line in _text(sdist, listed.path).splitlines():
            option, _, name = line.strip().partition(" ")
            if option == "-r":
                yield BuildInput(posixpath.join(posixpath.dirname(listed.path), name.strip()), listed.path, True)
