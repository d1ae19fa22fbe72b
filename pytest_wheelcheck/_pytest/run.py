"""The wheels of one pytest run."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pytest

from .._api.wheel import Wheel, open_wheel
from .._api.wheelset import WheelSet
from .._errors import BuildError, WheelcheckError, hide_expected
from .._sources.getting import Planned, plan
from .._sources.origin import Origin
from .._text import count, printable, redact
from .inputs import Inputs
from .once import Once

if TYPE_CHECKING:
    from .._api.buildlog import BuildLog

__tracebackhide__ = hide_expected


class Target(NamedTuple):
    """A wheel under test, which may not have been built yet. `id` tells it from the others in a test's name."""

    id: str
    planned: Planned


class Run:
    """Where a method takes a target, None stands for the only one."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.inputs = Inputs(config)
        self.once = Once(config)
        self.news: list[str] = []  # lines for the summary, which leave with the next report

    def targets(self) -> list[Target]:
        """Cheap enough for collection: nothing is built or fetched."""
        return self.once.in_process("targets", self._plan)

    def wheel(self, target: Target | None) -> Wheel:
        planned, log = (target or self._only_target()).planned, self.inputs.log
        return self.obtain(
            planned.key,
            lambda: planned.get(rebuild=self.inputs.rebuild, progress=self.progress, log=log),
            self.inputs.sources.named_by,
        )

    def wheels(self) -> WheelSet:
        return WheelSet([self.wheel(target) for target in self.targets()])

    def log(self, target: Target | None) -> BuildLog:
        if lone := self.lone_log():
            return lone
        try:
            return self.wheel(target).log
        except BuildError as error:
            self.news.append(f"a build failed; its log is {error.log.path}")
            return error.log

    def lone_log(self) -> BuildLog | None:
        """The log that was given, if no wheel that was built elsewhere was."""
        path = self.inputs.log
        if path is None or (self.inputs.sources.named_by and not all(each.planned.builds for each in self.targets())):
            return None
        return self.once.in_process("log", lambda: self._read_log(path))

    def obtain(self, key: str, get: Callable[[], Wheel], named_by: str) -> Wheel:
        """The wheel that `get` gives, which is called once for each key in the whole run, even if it fails."""

        def locate() -> tuple[Path, Origin]:
            with self.uncaptured():
                wheel = get()
            return wheel.path, wheel._origin

        def reopen() -> Wheel:
            path, origin = self.once.among_workers(key, locate)
            self.news.append(f"{path.name}: {origin.description}" + (f" ({named_by})" if named_by else ""))
            return open_wheel(path, origin, self.inputs.settings)

        return self.once.in_process(("wheel", key), reopen)

    def uncaptured(self) -> AbstractContextManager[object]:
        """Give back the real standard streams: progress goes there, and a file that takes them is no source file."""
        capture = self._config.pluginmanager.get_plugin("capturemanager")
        return capture.global_and_fixture_disabled() if capture else nullcontext()

    def progress(self, line: str) -> None:
        """Show a line now, from within `obtain`."""
        line = printable(redact(f"wheelcheck: {line}"))
        if hasattr(self._config, "workerinput"):
            print(f"\n{line}", file=sys.stderr, flush=True)  # all that a worker still shares with the terminal
        elif self._config.pluginmanager.has_plugin("terminalreporter"):
            terminal = self._config.get_terminal_writer()
            terminal.line(f"\n{line}" if terminal.width_of_current_line else line)
            terminal.flush()

    def _plan(self) -> list[Target]:
        settings, sources = self.inputs.settings, self.inputs.sources
        if self.inputs.in_cibuildwheel and not sources.named_by:
            raise _not_cibuildwheels("no wheel was named")
        with _blaming(sources.named_by):
            plans = {each.key: each for text in sources.texts for each in plan(text, settings, sources.base)}
        # These two outlive the command that they were meant for, and would put a fresh build in the wheel's place.
        inherited = sources.named_by in ("TOX_PACKAGE", "the `wheel` setting")
        if self.inputs.in_cibuildwheel and inherited and any(each.builds for each in plans.values()):
            raise _not_cibuildwheels(f"{sources.named_by} names a source to build")
        return _identified(list(plans.values()))

    def _only_target(self) -> Target:
        targets = self.targets()
        if len(targets) > 1:
            raise WheelcheckError(
                f"there are {count(len(targets), 'wheel')} under test, and a fixture got with getfixturevalue() cannot "
                "run for each; make `wheel` or `build_log` an argument of the test, or use `wheels`"
            )
        return targets[0]

    def _read_log(self, path: Path) -> BuildLog:
        from .._api.buildlog import BuildLog

        own = self.inputs.settings.log
        self.news.append(f"{path}: a log with no wheel")
        return BuildLog.from_path(path, warning_patterns=own.warning_patterns, error_patterns=own.error_patterns)


def _identified(plans: list[Planned]) -> list[Target]:
    """Each with the shortest id that tells it from the others: its label, its name, or its name and a number."""
    labels = Counter(each.label for each in plans)
    ids = [each.label if labels[each.label] == 1 else each.name for each in plans]
    shared = Counter(ids)
    numbered = (text if shared[text] == 1 else f"{text}-{ids[: at + 1].count(text)}" for at, text in enumerate(ids))
    return list(map(Target, numbered, plans))


@contextmanager
def _blaming(named_by: str) -> Iterator[None]:
    """Say where a bad source was named, since the user may not know that a variable is set."""
    try:
        yield
    except WheelcheckError as error:
        raise WheelcheckError(f"{named_by or 'no wheel was named, so the project is built'}: {error}") from None


def _not_cibuildwheels(reason: str) -> WheelcheckError:
    return WheelcheckError(
        f"inside cibuildwheel (CIBUILDWHEEL is set) {reason}, and a new build would not be the wheel that you ship; "
        'add --wheelcheck-wheel="{wheel}" to the command'
    )
