"""What one module does with paths, as plain data that depends only on the module's text.

Each expression is a step: a row of one table, which refers to other steps by their numbers. An outline has no
variables: a use of a variable refers to the step that was assigned to it. So `HERE = dirname(__file__)` followed by
`open(HERE)` gives one "call" step with the other "call" step as an input.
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
# How well some code is protected against an absent file, from least to most.
Protection = Literal[
    "",  # The code always runs.
    "chosen",  # The code runs under a condition, such as a test of an argument.
    "unusual",  # The code runs under a condition about the environment or about versions.
    "optional",  # The code carries on if the file is absent.
]


class PathStep(NamedTuple):
    """One operation on the results of earlier steps."""

    operation: Operation
    text: str
    inputs: tuple[int, ...]


class Use(NamedTuple):
    """A statement or call that may use a path.

    kind: 'keep' stores a value in a global or an attribute. The others are what their names say.
    step: the call or the value. For a 'raise', it is the condition that leads directly to the `raise`.
    condition: the step that must be true for the code to run.
    try_line: the line of the `try` whose block has the code, or 0.
    handled_try_line: the line of the `try` whose `except` clause has the code, or 0.
    """

    kind: Literal["call", "keep", "return", "raise"]
    step: int
    line: int
    condition: int
    try_line: int
    handled_try_line: int
    protection: Protection


class Routine(NamedTuple):
    """A function, or under the name '' the module's top-level code. `parameters` omits `self`, and keeps '*args'."""

    parameters: list[str]
    uses: list[Use]
    is_property: bool = False


class ClassBody(NamedTuple):
    """The steps of a class's bases and of its attributes, including those that methods set on `self`."""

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
        outline = cls(list(map(PathStep._make, steps)), {}, {}, names, stars)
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
        return f" {word} " in self.words
