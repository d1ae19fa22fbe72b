"""The interface between a run and its front end, which is either the pytest plugin or the command."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._sources.origin import Found

IS_EMPTY = "is empty; was it given a variable that is not set?"
NO_SIBLINGS = "there is no other wheel of this release"


class OptionNames(NamedTuple):
    """The spelling of each option, for use in messages. The pytest plugin and the command spell them differently."""

    wheel: str = '--wheelcheck-wheel="{wheel}"'
    wheelhouse: str = "--wheelcheck-wheel=wheelhouse"
    project: str = "--wheelcheck-wheel=."
    log: str = "--wheelcheck-log=PATH"
    source: str = "`source` in [tool.wheelcheck]"
    previous: str = "`previous = true` in [tool.wheelcheck]"
    config: str = "--config"

    @property
    def not_editable(self) -> str:
        return (
            f"Give a regular wheel, or have the project built with {self.project}. Under tox's `usedevelop` or "
            "`package = editable`, do the latter, or set `package = wheel`"
        )

    @property
    def missing_inputs(self) -> dict[str, str]:
        """A map from each skip reason that means "an input was not given" to what the user has to supply.

        For example, "there is no build log; ..." maps to "--wheelcheck-log=PATH". Reports use this to sum up such skips
        in one line.
        """
        return {
            self.no_previous: self.previous,
            self.no_listing: f"{self.previous} from an index",
            self.no_source: self.source,
            self.no_log: self.log,
            NO_SIBLINGS: "a second wheel",
            self.no_release: self.wheelhouse,
        }

    @property
    def no_release(self) -> str:
        return f"it is about a whole release, and this is one wheel; give {self.wheelhouse}"

    @property
    def no_log(self) -> str:
        return f"there is no build log; give one with {self.log}"

    @property
    def no_source(self) -> str:
        return f"there is no source to compare with; give one with {self.source}"

    @property
    def no_previous(self) -> str:
        return f"there is no previous release to compare with; ask for it with {self.previous}"

    @property
    def no_listing(self) -> str:
        return f"the index was not searched for the project; ask for that with {self.previous}"


class Given(NamedTuple):
    """The value of an option or a variable, and that option's or variable's name."""

    text: str
    named_by: str


@dataclass(frozen=True)
class Request:
    """The options of one run.

    Paths are relative to `here`. `project` is the folder that has the settings, and is built by default.
    """

    here: Path
    project: Path
    names: OptionNames
    sources: Sequence[Given] = ()
    log: Given | None = None
    config: Given | None = None
    options: Mapping[str, object] = field(default_factory=dict)  # These replace the settings of the same names.
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    rebuild: bool = False
    may_run_code: bool = False
    may_look_above: bool = False  # `project` may be only a folder of tests, so the project is sought in its parents.
    # The variables are copied at the start, because a test may change them.
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ), repr=False)


class Host:
    """The callbacks by which a run talks to its front end. This base class shows nothing and shares nothing."""

    def progress(self, line: str) -> None:
        """Show a line at once."""

    def announce(self, filename: str, description: str, named_by: str, *, was_built: bool) -> None:
        """Tell the user where a wheel came from."""

    def remark(self, line: str) -> None:
        """Tell the user something that is no finding, such as that an input is not used."""

    def real_streams(self) -> AbstractContextManager[object]:
        """Return a context in which stdout and stderr are not captured."""
        return nullcontext()

    def share(self, key: str, get: Callable[[], Found]) -> Found:
        """Return the result of `get`. Under pytest-xdist, only one worker calls `get` for each key."""
        return get()
