"""Handling signals: SIGTERM and SIGHUP unwind the stack as Ctrl-C does, and a critical step can defer all three."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

# CI systems and `timeout` send SIGTERM. A terminal that closes sends SIGHUP, which Windows lacks.
_TERMINATING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    """A signal asked the process to end. It is a KeyboardInterrupt, so that pytest and all clean-up treat it as one."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.status = 128 + number  # as a shell reports a process that the signal has ended


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Raise `Terminated` on SIGTERM and SIGHUP, unless the signal already has a handler or is ignored, as by nohup."""
    original_pid = os.getpid()
    is_ending = False

    def interrupt(number: int, _frame: object) -> None:
        nonlocal is_ending
        if os.getpid() != original_pid:  # a forked child must not remove its parent's files
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        elif not is_ending:  # `timeout` sends its signal twice, and the second must not stop the clean-up
            is_ending = True
            raise Terminated(number)

    unhandled = [number for number in _TERMINATING_SIGNALS if signal.getsignal(number) is signal.SIG_DFL]
    with _temporary_handler(unhandled, interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C, SIGTERM and SIGHUP until the block has ended."""
    received: list[int] = []
    # getsignal gives None for a handler that was not set from Python. Such a handler could not be restored.
    numbers = [number for number in (signal.SIGINT, *_TERMINATING_SIGNALS) if signal.getsignal(number) is not None]
    try:
        with _temporary_handler(numbers, lambda number, _frame: received.append(number)):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


@contextmanager
def _temporary_handler(numbers: Iterable[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    """Set a signal handler for the block. In other threads than the main one do nothing: they get no signals."""
    if threading.current_thread() is not threading.main_thread():
        numbers = ()
    previous_handlers = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, previous in previous_handlers.items():
            if signal.getsignal(number) is handler:  # a project's fixture may have set its own meanwhile
                signal.signal(number, previous)
