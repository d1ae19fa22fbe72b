"""What the `build_wheel` and `fetch_wheel` fixtures give."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import hide_expected
from .._sources import build_wheel, fetch_wheel
from .._sources.environment import for_tools

if TYPE_CHECKING:
    from .._wheel.wheel import StrPath, Wheel
    from .run import Run

__tracebackhide__ = hide_expected


class BuildWheel:
    """The type of the `build_wheel` fixture."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(
        self,
        source: StrPath,
        *,
        frontend: str | None = None,
        python: StrPath | None = None,
        constraints: Sequence[str] | None = None,
        config_settings: Mapping[str, str | Sequence[str]] | None = None,
        env: Mapping[str, str] | None = None,
        isolation: bool | None = None,
        timeout: float | None = None,
        mode: str | None = None,
        include: Sequence[str] | None = None,
    ) -> Wheel:
        """Build a project folder, an sdist, or a requirement's published sdist. A failure raises BuildError."""
        run = self._run
        arguments = _given(
            frontend=frontend,
            python=python,
            constraints=constraints,
            config_settings=config_settings,
            env=env,
            isolation=isolation,
            timeout=timeout,
            mode=mode,
            include=include,
        )

        def build() -> Wheel:
            inputs = run.inputs
            return build_wheel(source, inputs.settings, rebuild=inputs.rebuild, progress=run.progress, **arguments)

        return _remembered(run, "build_wheel", source, arguments, build)


class FetchWheel:
    """The type of the `fetch_wheel` fixture."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(
        self,
        requirement_or_url: str,
        *,
        platform: str | None = None,
        python: str | None = None,
        index_url: str | None = None,
        sha256: str | None = None,
    ) -> Wheel:
        """Download a published wheel, by default the one for this machine and this Python."""
        arguments = _given(platform=platform, python=python, index_url=index_url, sha256=sha256)

        def fetch() -> Wheel:
            return fetch_wheel(requirement_or_url, self._run.inputs.settings, **arguments)

        return _remembered(self._run, "fetch_wheel", requirement_or_url, arguments, fetch)


def _given(**arguments: object) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _remembered(run: Run, factory: str, source: StrPath, arguments: dict[str, Any], get: Callable[[], Wheel]) -> Wheel:
    """Calls are equal only if they mean the same folder, and a compiler or pip would see the same variables."""
    place = Path(str(source)).resolve() if os.path.exists(str(source)) else source  # noqa: PTH110 - never raises
    return run.obtain(json.dumps([factory, place, arguments, for_tools({})], sort_keys=True, default=str), get, factory)
