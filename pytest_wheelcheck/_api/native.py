"""The matchers of a Wheel that are about native code."""

from __future__ import annotations

from .._checks.matchers import bundles, extension
from .._errors import hide_expected
from .contents import WheelContents

__tracebackhide__ = hide_expected


class NativeMatchers(WheelContents):
    """The part of a Wheel that asserts on extension modules and shared libraries."""

    def assert_extension(self, *modules: str) -> None:
        """Assert that each module has a binary that every tag of the wheel can load.

        Args:
            modules: One or more dotted names.

        Raises:
            AssertionError: A module is absent, is not native code, or is built for another platform or Python.
            WheelcheckError: There is no name, or the tags name a system whose binaries are not known.
        """
        self._assert(extension.extensions(self._evidence, modules))

    def assert_bundles(self, *names: str) -> None:
        """Assert that a repair tool bundled exactly these shared libraries. With no name, assert that it bundled none.

        Args:
            names: Libraries without 'lib', hash and suffix, such as 'z' and 'gomp'.

        Raises:
            AssertionError: A named library is not bundled, or a bundled library is not named.
        """
        self._assert(bundles.bundles(self._evidence, names))
