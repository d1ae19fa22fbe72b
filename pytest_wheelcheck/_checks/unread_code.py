"""Marks a rule that analyses Python code as skipped if one of the modules could not be parsed."""

from __future__ import annotations

from .._analysis.code.program import Program
from .._analysis.code.unread import unread_modules
from .._text import count
from .rule import Inconclusive


def require_all_code_read(program: Program) -> None:
    """Raise `Inconclusive` if a module that users may run was not read, unless syntax-error reports it as broken.

    A rule calls this last, so that it keeps what it found in the other modules.
    """
    unread = [module for module in unread_modules(program) if not module.is_broken]
    if not unread:
        return
    what = unread[0].module.path if len(unread) == 1 else count(len(unread), "module")
    reason = f"{what} could not be read"
    if advice := advice_on_python(program):
        reason += f"; {advice}"
    raise Inconclusive(reason)


def advice_on_python(program: Program) -> str:
    """Return advice to run the check on a newer Python, or '' if no module has syntax that may be too new."""
    needed = [module.python_to_check_on for module in unread_modules(program) if module.python_to_check_on]
    if not needed:
        return ""
    major, minor = max(needed)
    return f"run the check on Python {major}.{minor} or later"
