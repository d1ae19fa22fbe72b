"""[tool.wheelcheck.build]: the arguments of build_wheel."""

from __future__ import annotations

from dataclasses import dataclass

from . import values


@dataclass(frozen=True)
class BuildSettings:
    constraints: tuple[str, ...] = ()


def read_build(value: object) -> BuildSettings:
    return BuildSettings(**values.read_table(value, {"constraints": values.texts}))
