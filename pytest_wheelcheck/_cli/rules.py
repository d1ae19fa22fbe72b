"""wheelcheck rules"""

from __future__ import annotations

import argparse
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from .._checks.rule import Rule
from .._checks.rules import ALL_RULES, RULES
from .._engine.selection import expand
from .._errors import WheelcheckError
from .status import CLEAN

_WHEN = {
    "default": "by default",
    "pypi": "with the pypi profile",
    "optional": "only when selected",
    "run": "with --run",
}
_NEEDS = {
    "log": "a build log",
    "source": "the source",
    "previous": "the previous release",
    "listing": "the index's page, which is read for the previous release",
    "siblings": "other files of the same release",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a rule to explain, or a glob such as 'record-*'")
    parser.add_argument("--format", choices=["text", "markdown"], default="text")


def run(arguments: argparse.Namespace) -> int:
    wanted = expand([arguments.name or "*"])
    rules = [rule for rule in RULES.values() if rule.name in wanted]
    if not rules:
        raise WheelcheckError(f"{arguments.name} is not a rule: it runs a matcher on a setting of [tool.wheelcheck]")
    if arguments.format == "markdown":
        print(*_reference(rules), sep="\n")
    elif arguments.name:
        print("\n\n".join(_explanation(rule) for rule in rules))
    else:
        width = max(len(rule.name) for rule in rules)
        for rule in rules:
            mark = "" if rule.group == "default" else f" [{_WHEN[rule.group]}]"
            first_sentence = rule.summary.partition(". ")[0].rstrip(".")
            print(f"{rule.name:{width}}  {rule.severity:7}  {first_sentence}{mark}")
    return CLEAN


def _conditions(rule: Rule) -> str:
    """Return a rule's severity and when it runs, as in "warning; runs by default, given a build log"."""
    needs = [_NEEDS[need] for need in rule.needs if need in _NEEDS]
    text = f"{rule.severity}; runs {_WHEN[rule.group]}"
    if rule.subject == "settings":
        needs.append("such entries")
    if needs:
        text += f", given {' and '.join(needs)}"
    # A rule that also checks sdists is registered twice, under one name and with different subjects.
    subjects = {other.subject for other in ALL_RULES if other.name == rule.name}
    if subjects - {rule.subject}:
        text += "; on sdists too"
    return text


def _explanation(rule: Rule) -> str:
    lines = [f"{rule.name} ({_conditions(rule)})"]
    for paragraph in (rule.summary, f"Cause: {rule.cause}", f"Fix: {rule.fix}."):
        lines.append(textwrap.fill(paragraph, 100, initial_indent="  ", subsequent_indent="  "))
    return "\n".join(lines)


def _escape_markdown(text: str) -> str:
    """Escape Markdown, except in the code between backticks."""
    parts = []
    for index, part in enumerate(text.split("`")):
        is_code = index % 2 == 1
        if not is_code:
            part = part.replace("__", r"\_\_").replace("*", r"\*").replace("<", "&lt;")
        parts.append(part)
    return "`".join(parts)


def _reference(rules: Sequence[Rule]) -> Iterator[str]:
    """Yield the text of docs/rules.md."""
    yield "# Rules\n\n<!-- Made by: wheelcheck rules --format markdown -->\n"
    yield "An **error** means that an installer refuses the wheel or that users are certainly broken. A **warning** is"
    yield "very likely a mistake. A **note** is untidy, and does not fail. [Settings](settings.md#rules) choose rules."
    for family, members in groupby(rules, key=lambda rule: rule.family):
        yield f"\n## {family.capitalize()}"
        for rule in members:
            yield f"\n### {rule.name}\n\n{_escape_markdown(rule.summary)} ({_conditions(rule)})\n"
            yield f"- Cause: {_escape_markdown(rule.cause)}\n- Fix: {_escape_markdown(rule.fix)}."
