"""How to make each build backend ship a file, or leave one out."""

from __future__ import annotations

from typing import NamedTuple


class _Advice(NamedTuple):
    """Templates over {path}, {package} (its top folder) and {rest} (the path below that)."""

    module: str
    data: str
    sdist: str
    exclude: str


def _same_for_all_files(ship: str, sdist: str, exclude: str) -> _Advice:
    return _Advice(ship, ship, sdist, exclude)


_ADVICE = {
    "setuptools": _Advice(
        module="list its package in `packages` (or the module in `py-modules`), or find packages with include = "
        '["{package}*"]; each package folder needs an __init__.py for find_packages()',
        data='add "{rest}" to package-data for {package}',
        sdist='add "include {source_path}" to MANIFEST.in',
        exclude="narrow `include` or `exclude` in [tool.setuptools.packages.find], or use exclude-package-data; "
        "delete a stale build/ folder and *.egg-info first",
    ),
    "hatchling": _same_for_all_files(
        "check `packages`, `include` and `exclude` in [tool.hatch.build.targets.wheel]; if .gitignore matches it, "
        'add "{source_path}" to `artifacts` in [tool.hatch.build]',
        "check `include` and `exclude` in [tool.hatch.build.targets.sdist]; if .gitignore matches it, "
        'add "{source_path}" to `artifacts` in [tool.hatch.build]',
        "set `packages`, or add to `exclude`, in [tool.hatch.build.targets.wheel]",
    ),
    "flit": _same_for_all_files(
        "flit ships everything inside one package, so put {path} there",
        'add "{source_path}" to `include` in [tool.flit.sdist], and check its `exclude`',
        "flit ships everything inside the package, so move or delete it",
    ),
    "poetry": _same_for_all_files(
        "check `packages` and `exclude` in [tool.poetry], and .gitignore; or add "
        '{{ path = "{source_path}", format = ["sdist", "wheel"] }} to `include`',
        'add {{ path = "{source_path}", format = ["sdist", "wheel"] }} to `include` in [tool.poetry]',
        'add it to `exclude` in [tool.poetry], or give its `include` entry format = "sdist"',
    ),
    "pdm": _same_for_all_files(
        'add "{source_path}" to `includes` in [tool.pdm.build], and check `excludes`',
        'add "{source_path}" to `includes` in [tool.pdm.build], and check `excludes`',
        "add it to `excludes` in [tool.pdm.build], or to `source-includes` to keep it in the sdist alone",
    ),
    "uv": _same_for_all_files(
        "put {path} inside a module of `module-name`, and check `wheel-exclude` in [tool.uv.build-backend]",
        'check `source-exclude`, or add "{source_path}" to `source-include`, in [tool.uv.build-backend]',
        "add it to `wheel-exclude` in [tool.uv.build-backend]",
    ),
    "scikit": _same_for_all_files(
        "check wheel.packages, wheel.exclude and .gitignore for [tool.scikit-build], or install() it in CMakeLists.txt",
        'add "{source_path}" to sdist.include in [tool.scikit-build]',
        "add it to wheel.exclude in [tool.scikit-build]",
    ),
    "meson": _same_for_all_files(
        "add {path} to py.install_sources() or install_subdir() in meson.build",
        "commit {source_path}: meson makes the sdist from the last commit",
        "remove it from the install rules in meson.build, or add it to `exclude` in [tool.meson-python.wheel]",
    ),
    "maturin": _same_for_all_files(
        'check `python-source` and .gitignore, or add "{source_path}" to `include` in [tool.maturin]',
        'add "{source_path}" to `include` in [tool.maturin]',
        "add it to `exclude` in [tool.maturin]",
    ),
}
_UNKNOWN = _same_for_all_files(
    "add {path} to the files that the build backend puts in the wheel",
    "add {source_path} to the files that the build backend puts in the sdist",
    "exclude it in the build backend's configuration",
)


def how_to_ship(backend: str | None, path: str, source_path: str | None = None) -> str:
    """The fix for a file that the wheel lacks. `source_path` is its place in the project, where that differs."""
    advice = _advice(backend)
    is_module = path.endswith(".py") or "/" not in path
    return _fill(advice.module if is_module else advice.data, path, source_path)


def how_to_ship_in_sdist(backend: str | None, path: str, source_path: str | None = None) -> str:
    """The fix for a file that never reached the sdist from which the wheel was built."""
    advice = _advice(backend)
    if advice is _ADVICE["setuptools"] and "/" in path:
        # Package configuration puts a file in both archives, where MANIFEST.in alone might not.
        return how_to_ship(backend, path, source_path)
    return _fill(advice.sdist, path, source_path)


def how_to_exclude(backend: str | None) -> str:
    return _advice(backend).exclude


def _advice(backend: str | None) -> _Advice:
    return _ADVICE.get((backend or "").replace("_", "-").partition("-")[0], _UNKNOWN)


def _fill(template: str, path: str, source_path: str | None) -> str:
    package, _, rest = path.partition("/")
    return template.format(path=path, package=package.removesuffix(".py"), rest=rest, source_path=source_path or path)
