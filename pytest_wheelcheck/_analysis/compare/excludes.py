"""The files that a project's build configuration leaves out on purpose."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from ..._errors import WheelcheckError
from ..._settings import parse_toml
from ..._wheel.layout import parents

# Below [tool]: lists of patterns over paths, mostly in the manner of .gitignore.
_PATH_LISTS = (
    "hatch.build.exclude",
    "hatch.build.targets.wheel.exclude",
    "hatch.build.targets.sdist.exclude",
    "flit.sdist.exclude",
    "poetry.exclude",
    "pdm.build.excludes",
    "uv.build-backend.wheel-exclude",
    "uv.build-backend.source-exclude",
    "scikit-build.wheel.exclude",
    "scikit-build.sdist.exclude",
    "meson-python.wheel.exclude",
    "maturin.exclude",
)


def deliberate(configuration: Mapping[str, str]) -> Callable[[str, str], bool]:
    """A test of a file's installed path and its path in the source."""
    patterns = [*_from_pyproject(configuration.get("pyproject.toml", "")), *_from_setuptools(configuration)]
    cleaned = [pattern.removeprefix("./").strip("/") for pattern in patterns if not pattern.startswith("!")]
    cleaned += [pattern.replace("**/", "") for pattern in cleaned if "**/" in pattern]

    def is_excluded(path: str, source_path: str) -> bool:
        names = {path, source_path, *parents(path), *parents(source_path), *path.split("/")}
        return any(fnmatchcase(name, pattern) for pattern in cleaned for name in names)

    return is_excluded


def _from_pyproject(text: str) -> Iterator[str]:
    try:
        tools = parse_toml(text, "pyproject.toml").get("tool")
    except WheelcheckError:
        return
    for key in _PATH_LISTS:
        yield from _strings(_lookup(tools, key))
    yield from (name.replace(".", "/") for name in _strings(_lookup(tools, "setuptools.packages.find.exclude")))
    per_package = _lookup(tools, "setuptools.exclude-package-data")
    for package, patterns in per_package.items() if isinstance(per_package, dict) else ():
        yield from (f"{package.replace('.', '/') or '*'}/{pattern}" for pattern in _strings(patterns))


def _from_setuptools(configuration: Mapping[str, str]) -> Iterator[str]:
    for line in configuration.get("MANIFEST.in", "").splitlines():
        command, *words = line.partition("#")[0].split() or [""]
        if command in ("exclude", "prune", "global-exclude"):
            yield from words
        elif command == "recursive-exclude":
            yield from (f"{words[0].rstrip('/')}/**/{pattern}" for pattern in words[1:])
    in_code = re.findall(r"packages\([^)]*?exclude\s*=\s*[\[(]([^\])]*)", configuration.get("setup.py", ""))
    in_cfg = re.findall(
        r"(?m)^\[options.packages.find\][^\[]*?^exclude\s*=(.*(?:\n[ \t].*)*)", configuration.get("setup.cfg", "")
    )
    yield from (name.replace(".", "/") for name in re.findall(r"[\w.*]+", " ".join([*in_code, *in_cfg])))


def _lookup(table: Any, key: str) -> Any:
    for part in key.split("."):
        table = table.get(part) if isinstance(table, dict) else None
    return table


def _strings(value: Any) -> Iterator[str]:
    for item in value if isinstance(value, list) else ():
        text = item.get("path") if isinstance(item, dict) else item
        if isinstance(text, str):
            yield text
