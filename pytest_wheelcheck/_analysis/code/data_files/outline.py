"""What one module does with paths, as plain data that depends only on the module's text.

Each expression is a step: a row of one table, which refers to other steps by their numbers. An outline has no
variables: a use of a variable refers to the step that was assigned to it. So `HERE = dirname(__file__)` followed by
`open(HERE)` gives one "call" step with the other "call" step as an input.
"""

from __future__ import annotations

import json
from typing import Literal, NamedTuple

# This is the number of the step that stands for any expression that is not followed. It is 0, so `if step:` tests
# whether a step is followed. As a condition, it means that there is no condition, or none that can be evaluated.
OPAQUE = 0
# This is the name of the routine that holds a module's top-level code.
TOP_LEVEL = ""

Operation = Literal[
    "opaque",
    "text",  # a string literal
    "number",
    "import",  # a dotted name as written, with its leading dots
    "free",  # a name that the module does not bind: a builtin, __file__, or one from a star import
    "parameter",  # the text is 'function:name', and the input its default
    "function",  # the text is 'name@line', which tells apart several definitions of one name
    "class",  # the text is 'name@line'
    "self",  # the text is the class's name
    "attribute",
    "item",  # `inputs[0][inputs[1]]`
    "each",  # any one item of a loop
    "call",  # the inputs are the callee and the arguments; the text lists the keywords of the last of them
    "starred",
    "sequence",
    "mapping",  # the inputs are a sequence of keys and one of values
    "add",  # `+`, or the parts of an f-string
    "divide",  # `/`, which joins paths
    "percent",  # `%`, which formats a string
    "choose",  # the inputs are a condition, the value if it holds, and the value if not
    "not",
    "and",
    "or",
    "compare",  # the text is '==' or 'in'
    "installed",  # whether the project that the input names is installed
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
    """One operation on the results of earlier steps."""

    operation: Operation
    text: str
    inputs: tuple[int, ...]


class Use(NamedTuple):
    """A statement or call that may use a path.

    kind: 'keep' stores a value in a global or an attribute. A `yield` counts as 'return', and an exit as 'raise'.
    step: the call or the value. For a 'raise', it is the condition that leads directly to the `raise`.
    condition: the step that must be true for the code to run.
    try_line: the line of the `try` whose block has the code, or 0.
    handled_try_line: the line of the `try` whose `except` clause has the code, or 0.
    """

    kind: UseKind
    step: int
    line: int
    condition: int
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

    bases: list[int]
    members: dict[str, int]


class Outline(NamedTuple):
    """The steps of one module, with its routines and classes by name.

    names: the step of each global variable.
    star_imports: the modules that `from ... import *` names, as they are written.
    """

    steps: list[PathStep]
    routines: dict[str, Routine]
    classes: dict[str, ClassBody]
    names: dict[str, int]
    star_imports: list[str]

    def pack(self) -> str:
        return json.dumps(self, separators=(",", ":"), check_circular=False)

    @classmethod
    def unpack(cls, packed: str) -> Outline:
        steps, routines, classes, names, star_imports = json.loads(packed)
        outline = cls(list(map(PathStep._make, steps)), {}, {}, names, star_imports)
        for name, (parameters, uses, is_property) in routines.items():
            outline.routines[name] = Routine(parameters, list(map(Use._make, uses)), is_property)
        for name, (bases, members) in classes.items():
            outline.classes[name] = ClassBody(bases, members)
        return outline


class FileCode(NamedTuple):
    """A module's outline as JSON, which is unpacked only if `words` shows that the module may use a path.

    words: the names that the outline imports, and the first folder of each literal path, as in ' __file__ data/ '.
    templates: the name and line of each template that the module asks for.
    static_files: the name and line of each file that a Django form's `Media` or a call of `static` names.
    """

    words: str = ""
    templates: tuple[tuple[str, int], ...] = ()
    packed: str = ""
    static_files: tuple[tuple[str, int], ...] = ()

    def mentions(self, word: str) -> bool:
        """Return whether a word is one of `words`."""
        return f" {word} " in self.words


def with_line(name: str, line: int) -> str:
    """Return the name that a function or class has in an outline, such as 'load@12'."""
    return f"{name}@{line}"


def without_line(name: str) -> str:
    """Return the name that a function or class has in the source: 'load@12' gives 'load'."""
    return name.partition("@")[0]
