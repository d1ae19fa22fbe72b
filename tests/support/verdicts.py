"""What a matcher or a command says."""

import contextlib
import io
from typing import NamedTuple

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._cli import main


def fails(matcher, *arguments, **options):
    """The message of a matcher that checked and found a fault."""
    with pytest.raises(AssertionError) as raised:
        matcher(*arguments, **options)
    return str(raised.value)


def refuses(matcher, *arguments, **options):
    """The message of a call that could not check."""
    with pytest.raises(WheelcheckError) as raised:
        matcher(*arguments, **options)
    return str(raised.value)


def only(wheel, rule):
    """The one finding of the default rules, which must be this rule's: one cause, no cascade."""
    (finding,) = wheel.check()
    assert finding.rule == rule
    return finding


class Run(NamedTuple):
    status: int
    out: str
    err: str


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:  # argparse's
            status = stop.code
    return Run(status, out.getvalue(), err.getvalue())
