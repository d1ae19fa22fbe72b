"""Doing a thing once for the whole run, and remembering a refusal as well as a result."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

import pytest

from .._errors import WheelcheckError, hide_expected

__tracebackhide__ = hide_expected

T = TypeVar("T")


class Once:
    def __init__(self, config: pytest.Config) -> None:
        self._outcomes: dict[Hashable, object] = {}
        self._shared = _shared_folder(config)

    def in_process(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave or raised the first time that this process asked for `key`."""
        if key not in self._outcomes:
            self._outcomes[key] = _attempt(make)
        return cast("T", _result(self._outcomes[key]))

    def among_workers(self, key: str, make: Callable[[], T]) -> T:
        """What `make` gave or raised in the first pytest-xdist worker to ask for `key`. The others wait for it.

        The system frees the lock of a worker that is killed. It has left no outcome, so the next one takes over.
        """
        if self._shared is None:
            return make()
        from filelock import FileLock

        file = self._shared / hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
        try:
            self._shared.mkdir(exist_ok=True)
            held = FileLock(file.with_suffix(".lock")).acquire()
        except OSError as error:
            raise WheelcheckError(f"cannot share wheels between workers in {self._shared}: {error.strerror}") from None
        with held:
            if file.exists():
                outcome = pickle.loads(file.read_bytes())
            else:
                outcome = _attempt(make)
                with suppress(OSError):  # on a full disk, the next worker only repeats the work
                    partial = file.with_suffix(".part")
                    partial.write_bytes(pickle.dumps(outcome))
                    partial.replace(file)
        return cast("T", _result(outcome))


def _attempt(make: Callable[[], object]) -> object:
    try:
        return make()
    except WheelcheckError as error:
        return error


def _result(outcome: object) -> object:
    if isinstance(outcome, WheelcheckError):
        raise outcome.with_traceback(None)
    return outcome


def _shared_folder(config: pytest.Config) -> Path | None:
    """A folder beside the workers' own temporary ones, in that of the controller, which only the user can enter."""
    worker, own = getattr(config, "workerinput", None), config.getoption("basetemp", None)
    return Path(own).parent / f".wheelcheck-{worker['testrunuid']}" if worker and own else None
