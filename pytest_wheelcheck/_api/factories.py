"""What the `build_wheel` and `fetch_wheel` fixtures give."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from .._errors import hide_expected
from .._sources.cache import key_of
from .._sources.environment import for_tools
from .._sources.getting import fetch_wheel, plan_one_build

if TYPE_CHECKING:
    from .._pytest.run import Run
    from .wheel import StrPath, Wheel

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
        planned = plan_one_build(
            source,
            run.inputs.settings,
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
        with run.uncaptured():
            call = planned.key, planned.fingerprint()
        build = partial(planned.get, rebuild=run.inputs.rebuild, progress=run.progress)
        return _remembered(run, "build_wheel", call, build)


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
        arguments = {"platform": platform, "python": python, "index_url": index_url, "sha256": sha256}
        fetch = partial(fetch_wheel, requirement_or_url, self._run.inputs.settings, **arguments)
        return _remembered(self._run, "fetch_wheel", (requirement_or_url, arguments), fetch)


def _remembered(run: Run, factory: str, call: object, get: Callable[[], Wheel]) -> Wheel:
    """Calls are equal only if a compiler or pip would see the same variables."""
    return run.obtain(key_of(factory, call, sorted(for_tools({}).items())), get, factory)
