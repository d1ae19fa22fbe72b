"""The wheels of a release, taken together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import overload

from .._errors import WheelcheckError, hide_expected
from .wheel import Wheel

__tracebackhide__ = hide_expected


class WheelSet(Sequence[Wheel]):
    """A sequence of wheels."""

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
        """The wheels are one release, and none lacks files or metadata that its siblings have."""
        from .._checks.matchers.release import assert_consistent

        assert_consistent(self, ignore_files, ignore_metadata)

    def assert_covers(self, *identifiers: str) -> None:
        """Each target, named as cibuildwheel does (`cp312-win_amd64`), can install one of the wheels."""
        from .._checks.matchers.release import assert_covers

        assert_covers(self, identifiers)
