"""What one module does with paths, as plain data that depends on nothing but the module's text.

Expressions are rows of one table, the steps, and refer to each other by their numbers. Variables are gone: where the
code names one, the step refers to what was assigned to it.
"""

from __future__ import annotations

import json
from typing import Literal, NamedTuple

# The number of the step that stands for anything that is not followed.
OPAQUE = 0

Operation = Literal[
    "opaque",
    "text",  # a string literal
    "number",
    "import",  # a dotted name as written, with its leading dots
    "free",  # a name that the module does not bind: a builtin, __file__, or one from a star import
    "parameter",  # the text is 'function:name', and the input its default
    "function",
    "class",
    "self",  # the text is the class's name
    "attribute",
    "item",
    "each",  # any one item of a loop
    "call",  # the inputs are the callee and the arguments; the text lists the keywords of the last of them
    "starred",
    "sequence",
    "mapping",  # the inputs are a sequence of keys and one of values
    "add",
    "divide",
    "percent",
    "choose",  # the inputs are a condition, the value if it holds, and the value if not
    "not",
    "and",
    "or",
    "compare",
    "installed",  # whether the project that the input names is installed
]
# From least to most. 'chosen': under a condition. 'unusual': under one about the surroundings. 'optional': the code
# goes on if a file is absent.
Protection = Literal["", "chosen", "unusual", "optional"]


class PathStep(NamedTuple):
    """One operation on the results of earlier steps."""

    operation: Operation
    text: str
    inputs: tuple[int, ...]


class Use(NamedTuple):
    """Something that a function does when `condition` holds.

    The step of a 'raise' is the condition that leads straight to it. `attempt` is the line of the `try` around the
    use, and `handles` that of the one in whose handler it stands; both are 0 for none.
    """

    kind: Literal["call", "keep", "return", "raise"]
    step: int
    line: int
    condition: int
    attempt: int
    handles: int
    protection: Protection


class Routine(NamedTuple):
    """A function, or under the name '' the module's own code. `parameters` leaves out `self`, and keeps a '*'."""

    parameters: list[str]
    uses: list[Use]
    is_property: bool = False


class ClassBody(NamedTuple):
    """The steps of a class's bases, and of its attributes: those set on `self` too."""

    bases: list[int]
    members: dict[str, int]


class Outline(NamedTuple):
    """`names` has the step of each global, and `stars` the modules that `import *` takes from."""

    steps: list[PathStep]
    routines: dict[str, Routine]
    classes: dict[str, ClassBody]
    names: dict[str, int]
    stars: list[str]

    def pack(self) -> str:
        return json.dumps(self, separators=(",", ":"), check_circular=False)

    @classmethod
    def unpack(cls, packed: str) -> Outline:
        steps, routines, classes, names, stars = json.loads(packed)
        return cls(
            list(map(PathStep._make, steps)),
            {name: Routine(given, list(map(Use._make, uses)), flag) for name, (given, uses, flag) in routines.items()},
            {name: ClassBody._make(body) for name, body in classes.items()},
            names,
            stars,
        )


class FileCode(NamedTuple):
    """A module's outline, which stays packed until one of its `words` shows that it matters.

    `words` has a blank on either side of each name that the outline takes from elsewhere, and of each folder that a
    literal starts with, slash included. `templates` has each template that is asked for by name, with its line,
    and `static_files` each that a form's media or a call of `static` names.
    """

    words: str = ""
    templates: tuple[tuple[str, int], ...] = ()
    packed: str = ""
    static_files: tuple[tuple[str, int], ...] = ()

    def mentions(self, word: str) -> bool:
        return f" {word} " in self.words
