"""The wheels of a release, taken together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import overload

from .._checks.matchers import release
from .._checks.matchers.arguments import ignores
from .._errors import WheelcheckError, hide_expected
from .._report.assertions import raise_problems
from .._wheel.wheelfile import WheelFile
from .wheel import Wheel, under_test_of

__tracebackhide__ = hide_expected


class WheelSet(Sequence[Wheel]):
    """A sequence of wheels.

    Args:
        wheels: The wheels, in their order.

    Raises:
        WheelcheckError: An item is not a Wheel.
    """

    def __init__(self, wheels: Iterable[Wheel]) -> None:
        self._wheels = tuple(wheels)
        for wheel in self._wheels:
            if not isinstance(wheel, Wheel):
                raise WheelcheckError(f"a WheelSet holds Wheel objects, not {wheel!r}; use Wheel(path)")

    def __repr__(self) -> str:
        return f"WheelSet({list(self._wheels)!r})"

    def __len__(self) -> int:
        return len(self._wheels)

    @overload
    def __getitem__(self, index: int) -> Wheel: ...
    @overload
    def __getitem__(self, index: slice) -> WheelSet: ...
    def __getitem__(self, index: int | slice) -> Wheel | WheelSet:
        return WheelSet(self._wheels[index]) if isinstance(index, slice) else self._wheels[index]

    def assert_consistent(self, *, ignore_files: Iterable[str] = (), ignore_metadata: Iterable[str] = ()) -> None:
        """Assert that the wheels are one release, and none lacks files or metadata that its siblings have.

        Args:
            ignore_files: Globs of files to leave out of the comparison.
            ignore_metadata: Names of requirements, extras, scripts, entry points and licence files to leave out.

        Raises:
            AssertionError: A wheel lacks something, or the wheels are of several projects or versions.
            WheelcheckError: There are fewer than two wheels, or one cannot be read.
        """
        raise_problems("", release.consistent(self._files, ignores(ignore_files, ignore_metadata)))

    def assert_covers(self, *identifiers: str) -> None:
        """Assert that each named combination of Python and platform can install one of the wheels.

        Args:
            identifiers: One or more, as cibuildwheel names its builds: "cp312-win_amd64". Braces give alternatives.

        Raises:
            AssertionError: An identifier has no wheel, or the wheels are of several projects or versions.
            WheelcheckError: There is no identifier, or one does not parse.
        """
        raise_problems("", release.covers(self._files, identifiers))

    @property
    def _files(self) -> list[WheelFile]:
        return [under_test_of(wheel).wheel for wheel in self._wheels]
