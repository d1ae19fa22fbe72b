"""Finds the steps of an outline that a path may flow into. It goes by names alone, so that no step is evaluated."""

from __future__ import annotations

from collections.abc import Iterator, Set

from .outline import Outline, PathStep, Routine, StepId

# A path may pass through a chain of the module's own functions and attributes, as when `a()` returns `b()`. Chains are
# followed up to this length.
_MOST_ROUNDS = 6
_NAMING_OPERATIONS = frozenset(["attribute", "text", "import", "free"])


def steps_with_paths(outline: Outline, followed: Set[str], followed_members: Set[str]) -> set[StepId]:
    """Return the ids of the steps whose value may involve a path into the wheel.

    followed: the global names that give paths, and the wheel's top folders in the form 'demo/'.
    followed_members: the attributes and methods that give paths.
    """
    path_steps = set(sources_of_paths(outline, followed))
    # A step that refers to one of the module's functions, classes or members has a path if what it names has one. Any
    # other step has a path if one of its inputs has.
    by_name: dict[str, list[StepId]] = {}
    with_inputs = []
    for step_id, (operation, text, inputs) in enumerate(outline.steps):
        is_member = operation == "attribute" and outline.steps[inputs[0]].operation == "self"
        if is_member and text in followed_members:
            path_steps.add(step_id)
        elif is_member or operation in ("function", "class"):
            by_name.setdefault(text, []).append(step_id)
        elif inputs:
            with_inputs.append((step_id, inputs))
    for _ in range(_MOST_ROUNDS):
        for step_id, inputs in with_inputs:  # A step comes after its inputs, so one pass follows a whole chain.
            if not path_steps.isdisjoint(inputs):
                path_steps.add(step_id)
        named: set[StepId] = set()
        for name in _names_using(outline, path_steps):
            named.update(by_name.get(name, ()))
        if named <= path_steps:
            break
        path_steps |= named
    return path_steps


def sources_of_paths(outline: Outline, followed: Set[str]) -> Iterator[StepId]:
    """Yield the ids of the steps that are themselves a source of paths."""
    for step_id, step in enumerate(outline.steps):
        if step.operation in _NAMING_OPERATIONS and _is_followed(step, outline.steps, followed):
            yield step_id


def _names_using(outline: Outline, steps: Set[StepId]) -> set[str]:
    """Return the names of the routines, classes and members that use one of these steps."""
    names = routines_using(outline, steps)
    for class_name, body in outline.classes.items():
        members = [member for member, step in body.members.items() if step in steps]
        if members or not steps.isdisjoint(body.bases):
            names.add(class_name)
            names.update(members)
    return names


def routines_using(outline: Outline, steps: Set[StepId]) -> set[str]:
    """Return the names of the routines that use one of these steps."""
    return {name for name, routine in outline.routines.items() if _uses_any(routine, steps)}


def _uses_any(routine: Routine, steps: Set[StepId]) -> bool:
    return not steps.isdisjoint([use.step for use in routine.uses])


def _is_followed(step: PathStep, steps: list[PathStep], followed: Set[str]) -> bool:
    """Return whether an expression is itself a source of paths.

    It is if it refers to a name in `followed`, such as `__file__`, or if it is a literal such as 'demo/a.txt' whose
    first folder, 'demo/', is in `followed`.
    """
    match step.operation:
        case "attribute":
            return step.text in followed and (step.text.startswith("__") or _is_imported(step, steps))
        case "text":
            return "/" in step.text and _first_folder(step.text) in followed
        case "import":
            return not followed.isdisjoint(step.text.split(".")[-2:])
    return step.text in followed


def _is_imported(step: PathStep, steps: list[PathStep]) -> bool:
    """Return whether a chain of attributes, such as `config.paths.DATA`, starts at an imported name."""
    while step.operation == "attribute":
        step = steps[step.inputs[0]]
    # `os` is excluded so that `os.path` is not mistaken for a global of the wheel that is called `path`.
    return step.operation == "import" and step.text != "os"


def _first_folder(text: str) -> str:
    """Return 'a/' for 'a/b/c' and for './a/b'."""
    return text.removeprefix("./").partition("/")[0] + "/"
