"""What the `build_wheel` and `fetch_wheel` fixtures give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from .._engine.run import Run
from .._engine.wheel_under_test import WheelUnderTest
from .._errors import hide_expected
from .._sources.building.environment import for_tools
from .._sources.cache import key_of
from .._sources.planned import Planned, plan_build, plan_fetch
from .contents import StrPath
from .errors import PublicErrors
from .wheel import Wheel, wheel_of

__tracebackhide__ = hide_expected


class BuildWheel:
    """The type of the `build_wheel` fixture."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, run: Run) -> None:
        self._run = run
        self._wheel_of = cache(wheel_of)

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
        """Build a wheel. Each keyword that is given replaces the setting of its name in [tool.wheelcheck.build].

        Args:
            source: A project folder, an sdist, or a requirement, whose published sdist is built.
            frontend: "build", "uv" or "pip".
            python: A version such as "3.12", or an interpreter's path.
            constraints: Requirements that limit the versions in the isolated build environment.
            config_settings: Settings for the backend.
            env: Variables to add to the build's environment.
            isolation: With False, the build uses the packages of `python`.
            timeout: Seconds for the whole build.
            mode: "sdist" builds through an sdist, "direct" from a clean copy, and "in-tree" in the checkout.
            include: Globs of ignored files that the copy needs.

        Returns:
            The wheel, with its log.

        Raises:
            BuildError: The build failed.
            WheelcheckError: The source or an argument is bad.
        """
        arguments = {
            "frontend": frontend,
            "python": python,
            "constraints": constraints,
            "config_settings": config_settings,
            "env": env,
            "isolation": isolation,
            "timeout": timeout,
            "mode": mode,
            "include": include,
        }
        planned = plan_build(source, self._run.inputs.settings, arguments)
        with self._run.host.real_streams():
            state = planned.fingerprint()
        return self._wheel_of(_obtain_once(self._run, "build_wheel", planned, state))


class FetchWheel:
    """The type of the `fetch_wheel` fixture."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, run: Run) -> None:
        self._run = run
        self._wheel_of = cache(wheel_of)

    def __call__(
        self,
        requirement_or_url: str,
        *,
        platform: str | None = None,
        python: str | None = None,
        index_url: str | None = None,
        sha256: str | None = None,
    ) -> Wheel:
        """Download a published wheel, with the user's pip configuration.

        Args:
            requirement_or_url: Such as "demo==1.0", or the URL of a wheel.
            platform: A platform tag, a glob over those, or a family. By default, this machine.
            python: A version such as "3.12", "3.13t" or "pypy3.11". By default, the running one.
            index_url: The only index to search.
            sha256: The hash that the file must have.

        Returns:
            The wheel of the newest release that fits.

        Raises:
            WheelcheckError: No wheel fits, the index cannot be reached, or the hash differs.
        """
        planned = plan_fetch(requirement_or_url, platform, python, index_url, sha256)
        return self._wheel_of(_obtain_once(self._run, "fetch_wheel", planned, (platform, python, index_url)))


def _obtain_once(run: Run, factory: str, planned: Planned, state: object) -> WheelUnderTest:
    """Build or fetch the wheel, or reuse the result of an equal call earlier in this run.

    The environment variables are part of the key, because they can change what a compiler or pip does.
    """
    key = key_of(factory, planned.key, state, sorted(for_tools({}).items()))
    with PublicErrors():
        return run.obtain(key, planned, factory)
