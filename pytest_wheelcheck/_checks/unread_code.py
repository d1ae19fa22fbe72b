"""What the rules that read code do when a module could not be read."""

from __future__ import annotations

from .._analysis.code.program import Program
from .._analysis.code.unread import unread_modules
from .._text import count
from .rule import Inconclusive


def require_all_code_read(program: Program) -> None:
    """Raise `Inconclusive` if a module that users may run was not read, unless syntax-error reports it as broken.

    A rule calls this last, so that it keeps what it found in the other modules.
    """
    unread = [each for each in unread_modules(program) if not each.is_broken]
    if not unread:
        return
    modules = unread[0].module.path if len(unread) == 1 else count(len(unread), "module")
    reason = f"{modules} could not be read"
    if advice := advice_on_python(program):
        reason += f"; {advice}"
    raise Inconclusive(reason)


def advice_on_python(program: Program) -> str:
    """Name the Python that would read the modules whose syntax may be too new. Empty if there is no such module."""
    needed = [each.python_to_check_on for each in unread_modules(program) if each.python_to_check_on]
    if not needed:
        return ""
    major, minor = max(needed)
    return f"run the check on Python {major}.{minor} or later"
