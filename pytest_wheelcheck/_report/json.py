"""Renders verdicts as JSON. The keys are part of the public interface."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .._engine.verdict import Overview, Verdict
from .._finding import Finding
from .._text import redact
from .binaries import Entry, cells_of

SCHEMA = 1


def render(verdicts: Sequence[Verdict]) -> str:
    wheels = [_entry(verdict) for verdict in verdicts if verdict.overview.kind == "wheel"]
    sdists = [_entry(verdict) for verdict in verdicts if verdict.overview.kind == "sdist"]
    return inert(json.dumps({"schema": SCHEMA, "wheels": wheels, "sdists": sdists}, indent=2))


def _entry(verdict: Verdict) -> dict[str, object]:
    entry: dict[str, object] = {
        "filename": verdict.filename,
        "findings": [_fields(finding) for finding in verdict.findings],
        "skipped": list(verdict.skipped),
        "skip_reasons": {name: redact(reason) for name, reason in verdict.skipped.items()},
    }
    if verdict.remarks:
        entry["remarks"] = verdict.remarks
    accepted = set()
    for excused in verdict.excused:
        if excused.setting == "accept":
            accepted.add(f"{excused.rule}: {excused.subject}")
    if accepted:
        entry["accepted"] = sorted(accepted)
    return entry | _binaries(verdict.overview)


def _binaries(overview: Overview) -> dict[str, object]:
    """Return {'binaries': ...}, or {} for a wheel that has no minimum system version and no library to report."""
    cells = cells_of([overview]) if overview.footprint else {}
    if not any(cells.values()):
        return {}
    binaries = {}
    for heading, entries in cells.items():
        binaries[heading] = [_binary_entry(entry) for entry in entries]
    return {"binaries": binaries}


def _binary_entry(entry: Entry) -> dict[str, object]:
    return {"name": redact(entry.name), "version": entry.version or None, "change": entry.change or None}


def _fields(finding: Finding) -> dict[str, object]:
    return {name: value for name, value in vars(finding).items() if not name.startswith("_")}


def inert(text: str) -> str:
    """Escape '##' in JSON without changing its value. CI runners obey '##[...]' anywhere in a line."""
    return text.replace("##", "#\\u0023")
