"""Finds the steps of an outline that a path may flow into. It goes by names alone, so that no step is evaluated."""

from __future__ import annotations

from collections.abc import Set

from .outline import Outline, PathStep, Routine

# Each round follows a path through one more of the module's own functions or attributes.
_MOST_ROUNDS = 6


def steps_with_paths(outline: Outline, followed: Set[str], followed_members: Set[str]) -> set[int]:
    """Return the numbers of the steps whose value may involve a path into the wheel.

    `followed` has the global names that give paths, and the wheel's top folders as 'demo/'. `followed_members` has
    the attributes and methods that give paths.
    """
    steps = outline.steps
    found = {number for number, step in enumerate(steps) if step.text and _is_followed(step, steps, followed)}
    own_names = {""}  # The module's functions, classes and members that use a path.
    for _ in range(_MOST_ROUNDS):
        for number, (operation, text, inputs) in enumerate(steps):
            if operation == "attribute" and steps[inputs[0]].operation == "self":
                has_path = text in own_names or text in followed_members
            else:
                has_path = not found.isdisjoint(inputs) or (operation in ("function", "class") and text in own_names)
            if has_path:
                found.add(number)
        count_before = len(own_names)
        own_names.update(routines_using(outline, found))
        for name, body in outline.classes.items():
            members = [member for member, step in body.members.items() if step in found]
            if members or not found.isdisjoint(body.bases):
                own_names.update([name, *members])
        if len(own_names) == count_before:
            break
    return found


def routines_using(outline: Outline, steps: Set[int]) -> set[str]:
    """Return the names of the routines that use one of these steps."""
    return {name for name, routine in outline.routines.items() if _uses_any(routine, steps)}


def _uses_any(routine: Routine, steps: Set[int]) -> bool:
    return any(use.step in steps for use in routine.uses)


def _is_followed(step: PathStep, steps: list[PathStep], followed: Set[str]) -> bool:
    match step.operation:
        case "attribute":
            return step.text in followed and (step.text.startswith("__") or _is_imported(step, steps))
        case "text":
            return "/" in step.text and first_folder(step.text) in followed
        case "import":
            return not followed.isdisjoint(step.text.split(".")[-2:])
    return step.operation == "free" and step.text in followed


def _is_imported(step: PathStep, steps: list[PathStep]) -> bool:
    while step.operation == "attribute":
        step = steps[step.inputs[0]]
    return step.operation == "import" and step.text != "os"  # `os.path` is not a global called `path` of the wheel's.


def first_folder(text: str) -> str:
    """Return 'a/' for 'a/b/c' and for './a/b'."""
    return text.removeprefix("./").partition("/")[0] + "/"
