"""rustc and cargo."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from re import Match

from ..grammar import Reader
from ..scan import Scan

# Examples: "= note: `#[warn(unused_imports)]` on by default", "= note: `-D dead-code` implied by `-D warnings`"
_LINT = r"= note: (?:`#\[(?:warn|deny|forbid)\((?P<attribute>[\w:]+)\)\]`|`-[DW] (?P<flag>[\w:-]+)` implied)"

reader = Reader(
    openers=[
        r"error\[E\d+\]:|--> \S+:\d+:\d+|= (?:note|help):|Compiling \S+ v\d|Finished [`\w]|For more information about",
        r"thread '\w+' .{0,300}?:\d+:\d+:|Caused by:(?: \S)?|stack backtrace:|Some errors have detailed|>>> ",
    ]
)

reader.ignore(r"warning: (?:`[^`]+` \(.*\) generated \d+ warning|\d+ warnings? emitted|build failed, waiting for)")
reader.ignore(r"warning: spurious network error")


@dataclass
class _Lints:
    """The names of the lints seen so far, by their message with the quoted identifiers removed.

    rustc names a lint, such as unused_imports, only under its first warning. Later warnings are matched by wording.
    """

    by_wording: dict[str, str] = field(default_factory=dict)


@reader.on(r"= note: +(?P<line>\S*(?:ld|LINK)\b.*)")
def _linker_output(scan: Scan, match: Match[str]) -> None:
    scan.grammar.read(scan, [match["line"]])


@reader.on(r"= note: +\S+: (?:line )?\d+: (?:exec: )?(?P<message>\S+: (?:command )?not found)")
def _linker_script_failed(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "rustc", match["message"])


reader.ignore(r"= (?:note|help): ")


@reader.on(r"thread '\w+' panicked at '(?P<message>.*?)(?:', (?P<file>[^']+):(?P<line>\d{1,9}):\d+)?$")  # before 1.73
@reader.on(r"thread '\w+' (?:\(\d+\) )?panicked at (?P<file>.+?):(?P<line>\d{1,9}):\d+:(?P<message>.*)")
def _build_script_panicked(scan: Scan, match: Match[str]) -> None:
    message = match["message"].strip() or scan.lines.next_text()[1]
    scan.report("error", "rustc", message or "panicked", match["file"], match["line"])


@reader.on(r"error occurred(?: in cc-rs)?: (?P<message>.+)")
def _c_compiler_failed(scan: Scan, match: Match[str]) -> None:
    """Report an error of the cc crate, which compiles C for build scripts. The compiler's own error is preferred."""
    scan.report("error", "rustc", match["message"], is_sure=False)


@reader.on(r"error: (?P<message>(?:could not compile `|aborting due to|linking with `|`cargo .*` failed with).*)")
@reader.on(r"error: (?P<message>failed to run custom build command.*)")
def _secondary_error(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error("rustc", match["message"])


@reader.on(r"Cargo, the Rust package manager, is not installed.*")
def _no_cargo(scan: Scan, match: Match[str]) -> None:
    """Report that cargo is missing.

    This needs a pattern because it may not be the build's last line: maturin's stdout can follow it in the log.
    """
    scan.report("error", "maturin", match[0])


@reader.on(r"Rust not found, installing into ")
def _fetching_rust(scan: Scan, match: Match[str]) -> None:
    """Use the previous line as the cause of a failure that has no known error.

    When a front end quotes maturin's output, this line from stdout comes right after the end of stderr.
    """
    if scan.build.report_is_open and not scan.build.likely_cause:
        scan.use_last_line_as_cause()


@reader.on(r"error: (?P<message>failed to .+)")
@reader.on(r"Error: (?P<message>.+)")
def _chain_of_causes(scan: Scan, match: Match[str]) -> bool:
    """Report an error with the last of its "Caused by:" sections, as cargo and backends in Rust print them."""
    at, reason = scan.lines.number, ""
    while True:
        ahead, line = scan.lines.next_text()
        if line != "Caused by:":
            break
        scan.lines.take(ahead)
        reason = scan.continuation(deeper=True, most=10)
    if not reason:
        return False
    tool = "rustc" if match[0].startswith("error") else "backend"
    scan.report("error", tool, f"{match['message']}: {reason}", at=at)
    scan.fail(ended=False)
    return True


@reader.on(r"(?P<level>warning|error)(?:\[(?P<code>\w+)\])?: (?P<message>.+)", "arning", "rror")
def _diagnostic(scan: Scan, match: Match[str]) -> bool:
    """Report a diagnostic of rustc, which is recognised by its code or by a next line such as "--> a.rs:3:5"."""
    place = re.match(r"--> (?P<file>.+?):(?P<line>\d{1,9}):\d+", scan.lines.next_text()[1])
    if not place and not match["code"]:
        return False
    code = match["code"] or _lint_name(scan, match["message"])
    scan.build.has_backend_output = True
    file, number = place.groups() if place else (None, None)
    scan.report("error" if match["level"] == "error" else "warning", "rustc", match["message"], file, number, code)
    return True


def _lint_name(scan: Scan, message: str) -> str | None:
    """Return the lint that a note below the message names, or else that of an earlier message with this wording."""
    known = scan.state(_Lints).by_wording
    wording = re.sub(r"`[^`]*`", "", message)
    for _, row in scan.lines.following(40):
        line = row.lstrip()
        if lint := re.match(_LINT, line):
            name: str = lint["attribute"] or lint["flag"].replace("-", "_")
            if len(known) < 1000:
                known[wording] = name
            return name
        if line.startswith(("warning", "error")):
            break
    return known.get(wording)
