"""What one module does with paths, as plain data that depends only on the module's text.

Each expression is a step: a row of one table, which refers to other steps by their ids. An outline has no
variables: a use of a variable refers to the step that was assigned to it. So `HERE = dirname(__file__)` followed by
`open(HERE)` gives one "call" step with the other "call" step as an input.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

# The id of a step, that is, of one expression of a module. It is the index of the expression's `PathStep` in that
# module's `Outline.steps`, and has no meaning in another module. Identical expressions share one id.
StepId = int

# The id of the step that stands for every expression whose value is not tracked, such as `a * b`. It is 0, so
# `if step:` tests whether an expression is tracked. As a condition, it means that there is no condition, or that the
# condition cannot be evaluated.
OPAQUE: StepId = 0
# This is the name of the routine that holds a module's top-level code.
TOP_LEVEL = ""

# The kind of expression that a `PathStep` stands for. The comments say what its `text` and `inputs` hold.
Operation = Literal[
    "opaque",
    "text",  # `text` is a string literal.
    "number",
    "import",  # `text` is an imported dotted name as written, with its leading dots.
    "free",  # `text` is a name that the module does not bind: a builtin, __file__, or a name from a star import.
    "parameter",  # `text` is 'function:parameter'. The one input is the parameter's default.
    "function",  # `text` is 'name@line'. The line tells apart several definitions of one name.
    "class",  # `text` is 'name@line'.
    "self",  # The first parameter of a method. `text` is the class, as 'name@line'.
    "attribute",
    "item",  # `inputs[0][inputs[1]]`
    "each",  # The variable of a loop, which may be any item of the input.
    "call",  # The inputs are the callee and the arguments. `text` names the keyword arguments, which come last.
    "starred",
    "sequence",
    "mapping",  # A dictionary. The inputs are the sequence of its keys and the sequence of its values.
    "add",  # `+`, or the parts of an f-string
    "divide",  # `/`, which joins paths
    "percent",  # `%`, which formats a string
    "choose",  # The inputs are a condition, the value if it holds, and the value if it does not.
    "not",
    "and",
    "or",
    "compare",  # `text` is '==' or 'in'.
    "installed",  # A test of whether the project that the input names is installed.
]
# How well some code is protected against an absent file, from least to most.
Protection = Literal[
    "",  # The code always runs.
    "chosen",  # The code runs under a condition, such as a test of an argument.
    "unusual",  # The code runs under a condition about the environment or about versions.
    "optional",  # The code carries on if the file is absent.
]
UseKind = Literal["call", "keep", "return", "raise"]


class PathStep(NamedTuple):
    """One expression of a module, as an operation on other expressions, which `inputs` gives by their ids.

    `HERE / "data"` is a "divide" step whose inputs are the step that was assigned to `HERE` and a "text" step.
    """

    operation: Operation
    text: str
    inputs: tuple[StepId, ...]


class Use(NamedTuple):
    """A place where code may do something with a path: a call, a stored or returned value, or a `raise`.

    kind: 'keep' stores a value in a global or an attribute. A `yield` counts as 'return', and `sys.exit()` as 'raise'.
    step: the call, or the value that is stored or returned. For a 'raise', it is the condition that triggers it.
    condition: the expression that must be true for the code to run, or OPAQUE.
    try_line: the line of the `try` whose block has the code, or 0.
    handled_try_line: the line of the `try` whose `except` clause has the code, or 0.
    """

    kind: UseKind
    step: StepId
    line: int
    condition: StepId
    try_line: int
    handled_try_line: int
    protection: Protection


class Routine(NamedTuple):
    """A function, or the module's top-level code. `parameters` omits `self`, and keeps the star of '*args'."""

    parameters: list[str]
    uses: list[Use]
    is_property: bool = False


class ClassBody(NamedTuple):
    """The steps of a class's bases and of its attributes, including those that methods set on `self`."""

    bases: list[StepId]
    members: dict[str, StepId]


class Outline(NamedTuple):
    """A module's code, reduced to the expressions and statements that may involve file paths.

    steps: the module's expressions. A `StepId` is an index into this list.
    routines, classes: the functions and classes, by names such as 'load@12'. The top-level code is `TOP_LEVEL`.
    names: for each global variable, the expression that was assigned to it.
    star_imports: the modules that `from ... import *` names, as they are written.
    """

    steps: list[PathStep]
    routines: dict[str, Routine]
    classes: dict[str, ClassBody]
    names: dict[str, StepId]
    star_imports: list[str]


def with_line(name: str, line: int) -> str:
    """Return the name that a function or class has in an outline, such as 'load@12'."""
    return f"{name}@{line}"


def without_line(name: str) -> str:
    """Return the name that a function or class has in the source: 'load@12' gives 'load'."""
    return name.partition("@")[0]
