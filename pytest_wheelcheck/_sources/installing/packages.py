"""The `packages` of `Wheel.install`: what is installed beside the wheel, such as pytest or mypy."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from ..._errors import WheelcheckError, hide_expected
from ..._text import printable, redact

__tracebackhide__ = hide_expected


def read_packages(packages: object, root: Path, project: str) -> list[Requirement]:
    """Return each package as a requirement. A wheel's path is relative to `root`. `project` is the one under test."""
    if isinstance(packages, str) or not isinstance(packages, Iterable):
        packages = [packages]
    requirements = [_as_requirement(package, root) for package in packages]
    if any(canonicalize_name(requirement.name) == project for requirement in requirements):
        raise WheelcheckError(f"packages names {project}, which is the wheel itself; for its extras, pass `extras`")
    return requirements


def _as_requirement(package: object, root: Path) -> Requirement:
    """Convert one item of `packages`, which is a requirement string or the path of a wheel, to a `Requirement`."""
    if isinstance(package, os.PathLike):
        return _wheel_requirement(root / package)
    if not isinstance(package, str):
        raise WheelcheckError(f"packages takes requirements and paths of wheels, not {type(package).__name__}")
    if package.endswith(".whl") and "://" not in package:
        return _wheel_requirement(root / package)
    try:
        return Requirement(package)
    except InvalidRequirement:
        raise WheelcheckError(redact(f"packages: {package!r} is neither a requirement nor a wheel's path")) from None


def _wheel_requirement(path: Path) -> Requirement:
    if not path.is_file():
        raise WheelcheckError(printable(f"packages: there is no wheel at {path}"))
    try:
        name, *_ = parse_wheel_filename(path.name)
    except InvalidWheelFilename:
        raise WheelcheckError(printable(f"packages: {path.name} is not the name of a wheel")) from None
    return Requirement(f"{name} @ {path.absolute().as_uri()}")
