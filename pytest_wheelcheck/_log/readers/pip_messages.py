"""pip's own errors and warnings. The module `pip` follows its steps."""

from __future__ import annotations

import re
from re import Match

from ..grammar import Reader
from ..scan import Scan

reader = Reader()


@reader.on(r"(?:ERROR: )?(?P<message>(?:No matching distribution found|ResolutionImpossible|Failed cleaning).*)")
def _secondary_error(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error("pip", match["message"])


@reader.on(r"error: (?P<code>[a-z]+(?:-[a-z]+)+)(?: +\S (?P<message>.+))?$")
def _diagnostic(scan: Scan, match: Match[str]) -> None:
    """Report an error such as `error: externally-managed-environment`, whose message follows below the code."""
    at = scan.lines.number
    message = f"{match['message'] or ''} {scan.continuation(paragraphs=True, most=6)}"
    # pip draws marks such as "│" and "╰─>" before the message's lines.
    message = re.sub(r"(?<!\S)(?:[^\w\s]{2}>|[\u00d7│?])(?!\S)", "", message)
    scan.report("error", "pip", message.strip() or match["code"], code=match["code"], at=at)
    scan.fail(ended=False)


@reader.on(r"(?:ERROR: )?(?P<message>Could not find a version that satisfies the requirement .*)")
@reader.on(r"ERROR: (?P<message>(?:Cannot install|Could not install|Invalid requirement|Package '|Directory ').*)")
def _error(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "pip", match["message"])
    scan.fail(ended=False)


@reader.on(r"DEPRECATION: (?!Python \d)(?P<message>.+)")
def _deprecation(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "pip", match["message"])


# These lines are about pip and the machine, not about the project.
reader.ignore(
    r"WARNING: (?:Running pip as|You are using pip|There was an error checking|Retrying \(|The directory '|Url '"
    r"|Ignoring invalid distribution|Cache entry deserialization|Skipping \S+ as it is not|pip is (?:being|configured)"
    r"|Target directory|The repository located|Location '|The scripts? |Building wheel for \S+ failed|Generating meta)"
)
reader.ignore(r"ERROR: (?:Exception:|Ignored the following|pip's dependency resolver does not)")
reader.ignore(r"Skipping link|Found link |Link requires|full command: |command: ")
