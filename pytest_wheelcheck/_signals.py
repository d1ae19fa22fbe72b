"""Handling signals: SIGTERM and SIGHUP unwind the stack as Ctrl-C does, and a critical step can defer all three."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

# CI systems and `timeout` send SIGTERM. A terminal that closes sends SIGHUP, which Windows lacks.
_TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    """A signal asked the process to end. It is a KeyboardInterrupt, so that pytest and all clean-up treat it as one."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.status = 128 + number  # as a shell reports a process that the signal has ended


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Raise `Terminated` on SIGTERM and SIGHUP. A signal that is already handled or ignored, as by nohup, stays so."""
    owner = os.getpid()
    is_ending = False

    def interrupt(number: int, _frame: object) -> None:
        nonlocal is_ending
        if os.getpid() != owner:  # a forked child must not remove its parent's files
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        elif not is_ending:  # `timeout` sends its signal twice, and the second must not stop the clean-up
            is_ending = True
            raise Terminated(number)

    unhandled = [number for number in _TERMINATING if signal.getsignal(number) is signal.SIG_DFL]
    with _handled(unhandled, interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C, SIGTERM and SIGHUP until the block has ended."""
    received: list[int] = []
    # None stands for a handler that was not set from Python, and so could not be put back.
    numbers = [number for number in (signal.SIGINT, *_TERMINATING) if signal.getsignal(number) is not None]
    try:
        with _handled(numbers, lambda number, _frame: received.append(number)):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


@contextmanager
def _handled(numbers: Iterable[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    """Set a handler for the block. Only the main thread can, and only the main thread is ever interrupted."""
    if threading.current_thread() is not threading.main_thread():
        numbers = ()
    earlier = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, previous in earlier.items():
            if signal.getsignal(number) is handler:  # a project's fixture may have set its own meanwhile
                signal.signal(number, previous)
