"""Which steps of a module may lead to a path. Names alone decide, so that the other steps are never evaluated."""

from __future__ import annotations

from collections.abc import Set

from .outline import Outline, PathStep

# Each round follows one more function or attribute of the module's own.
_MOST_ROUNDS = 6


def leads_in(outline: Outline, followed: Set[str], followed_members: Set[str]) -> set[int]:
    """`followed` has the globals that lead to paths, and the top folders with a slash."""
    steps = outline.steps
    leads = {number for number, step in enumerate(steps) if step.text and _is_followed(step, steps, followed)}
    own = {""}
    for _ in range(_MOST_ROUNDS):
        for number, (operation, text, inputs) in enumerate(steps):
            if operation == "attribute" and steps[inputs[0]].operation == "self":
                is_lead = text in own or text in followed_members
            else:
                is_lead = not leads.isdisjoint(inputs) or (operation in ("function", "class") and text in own)
            if is_lead:
                leads.add(number)
        known = len(own)
        own.update(name for name, routine in outline.routines.items() if any(u.step in leads for u in routine.uses))
        for name, body in outline.classes.items():
            members = [member for member, step in body.members.items() if step in leads]
            if members or not leads.isdisjoint(body.bases):
                own.update([name, *members])
        if len(own) == known:
            break
    return leads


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
    return step.operation == "import" and step.text != "os"  # `os.path` is everywhere, and never the wheel's


def first_folder(text: str) -> str:
    """'a/' for 'a/b/c' and for './a/b'."""
    return text.removeprefix("./").partition("/")[0] + "/"
