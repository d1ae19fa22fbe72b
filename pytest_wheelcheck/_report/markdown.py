"""Findings as Markdown, for a job summary or a comment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from .._engine.verdict import Verdict
from .._finding import Finding
from .._text import listing, printable
from .text import skip_lines, tally, unmentioned_paths


def render(verdicts: Sequence[Verdict]) -> str:
    lines = []
    for verdict in verdicts:
        lines += [f"### {escape(verdict.filename)}: {tally(verdict.findings)}", ""]
        lines += [line for finding in verdict.findings for line in _item(finding)]
        lines += [f"- {escape(remark)}" for remark in verdict.remarks]
        lines.append("")
    if skips := list(skip_lines(verdicts)):
        lines += ["### Skipped", "", *(f"- {escape(line)}" for line in skips)]
    return "\n".join(lines).rstrip()


def _item(finding: Finding) -> Iterator[str]:
    first, *rest = finding.message.split("\n")
    yield f"- **{finding.severity}** `{finding.rule}`: {escape(first)}"
    if paths := unmentioned_paths(finding):
        yield f"  - In: {escape(listing(paths))}"
    if finding.hint:
        yield f"  - Fix: {escape(finding.hint)}"
    if rest:
        # Lines of a table keep their columns in a code block. A fence longer than any inside cannot be closed early.
        fence = "`" * max(3, 1 + max(map(len, re.findall(r"`*", finding.message))))
        yield from ("", f"  {fence}", *(f"  {printable(line)}" for line in rest), f"  {fence}")


def escape(text: str) -> str:
    """Inline text that makes no markup, link, mention or HTML."""
    text = re.sub(r"[\\`*_\[\]|~#!$]", r"\\\g<0>", printable(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("@", "&#64;").replace("://", "&#58;//").replace("www.", "www&#46;")
