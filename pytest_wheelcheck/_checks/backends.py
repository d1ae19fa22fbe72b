"""Where each build backend is told which files to ship, for when the source is not there to give the exact edit.

Most backends match a file's path in the source, which a wheel does not tell, so no pattern is offered for them.
"""

from __future__ import annotations

from typing import NamedTuple


class _Advice(NamedTuple):
    """`ship` and `sdist` are templates over {path}."""

    ship: str
    sdist: str
    exclude: str


_ADVICE = {
    "setuptools": _Advice(
        "list the package of {path} in `packages` (or the module in `py-modules`), or let the finder's `include` and "
        "`exclude` take it; find_packages() needs an __init__.py in each folder",
        "have MANIFEST.in include {path}",
        "narrow `packages`, or `include` and `exclude` of the package finder ([tool.setuptools.packages.find]), or use "
        "exclude-package-data; delete a stale build/ folder and *.egg-info first",
    ),
    "hatchling": _Advice(
        "check `packages`, `include` and `exclude` in [tool.hatch.build] and its targets; if .gitignore matches "
        "{path}, add its path in the source to `artifacts` in [tool.hatch.build]",
        "check `include`, `only-include` and `exclude` in [tool.hatch.build.targets.sdist]; if .gitignore matches "
        "{path}, add its path in the source to `artifacts` in [tool.hatch.build]",
        "set `packages`, or add its path in the source to `exclude`, in [tool.hatch.build.targets.wheel]",
    ),
    "flit": _Advice(
        "flit ships everything inside one package, so put {path} there, and check `exclude` in [tool.flit.sdist]",
        "check `include` and `exclude` in [tool.flit.sdist] for {path}",
        "flit ships everything inside the package, so move or delete it",
    ),
    "poetry": _Advice(
        "check `packages` and `exclude` in [tool.poetry]; if .gitignore matches {path}, add its path in the source to "
        '`include`, with format = ["sdist", "wheel"]',
        "check `include` and `exclude` in [tool.poetry], and .gitignore, for {path}",
        'in [tool.poetry], give the entry of `include` or `packages` that brings it format = "sdist"; if there is '
        "none, add its path in the source to `exclude`",
    ),
    "pdm": _Advice(
        "check `excludes` in [tool.pdm.build]; if `includes` is set, it has to match {path} too",
        "check `source-includes`, `includes` and `excludes` in [tool.pdm.build] for {path}",
        "add its path in the source to `excludes` in [tool.pdm.build], or to `source-includes` to keep it in the sdist",
    ),
    "uv": _Advice(
        "put {path} inside a module of `module-name`, and check `source-exclude` and `wheel-exclude`, in "
        "[tool.uv.build-backend]",
        "check `source-include` and `source-exclude` in [tool.uv.build-backend] for {path}",
        "add it to `wheel-exclude` in [tool.uv.build-backend]",
    ),
    "scikit": _Advice(
        "check wheel.packages, wheel.exclude and .gitignore for [tool.scikit-build], or install() {path} in "
        "CMakeLists.txt",
        "check sdist.include, sdist.exclude and .gitignore for [tool.scikit-build], for {path}",
        "add it to wheel.exclude in [tool.scikit-build]",
    ),
    "meson": _Advice(
        "add {path} to py.install_sources() or install_subdir() in meson.build",
        "commit {path}: meson makes the sdist from the last commit",
        "remove it from the install rules in meson.build, or add it to `exclude` in [tool.meson-python.wheel]",
    ),
    "maturin": _Advice(
        "check `python-source` and `exclude` in [tool.maturin]; if .gitignore matches {path}, add its path in the "
        "source to `include`",
        "check `include` and `exclude` in [tool.maturin], and .gitignore, for {path}",
        "add a glob for its path in the source to `exclude` in [tool.maturin]",
    ),
}
_UNKNOWN = _Advice(
    "add {path} to the files that the build backend puts in the wheel",
    "add {path} to the files that the build backend puts in the sdist",
    "exclude it in the build backend's configuration",
)


def how_to_ship(backend: str | None, path: str, package: str | None = None) -> str:
    """For a file that the wheel lacks. `package` is the folder of the nearest package above it, if that is known."""
    if backend == "setuptools" and "/" in path and not path.endswith(".py"):
        package = package or path.partition("/")[0]
        rest, name = path.removeprefix(f"{package}/"), package.replace("/", ".")
        return f'add "{rest}" to package-data for {name}'
    return _advice(backend).ship.format(path=path)


def where_to_look(backend: str | None, path: str) -> str:
    """For a file of the source whose loss no setting that we can read explains."""
    if backend == "setuptools":
        return f"look in setup.py, and in the build log, for what leaves {path} out"
    return _advice(backend).ship.format(path=path)


def how_to_ship_in_sdist(backend: str | None, path: str) -> str:
    return _advice(backend).sdist.format(path=path)


def how_to_exclude(backend: str | None) -> str:
    return _advice(backend).exclude


def _advice(backend: str | None) -> _Advice:
    return _ADVICE.get((backend or "").replace("_", "-").partition("-")[0], _UNKNOWN)
