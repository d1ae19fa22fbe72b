"""The fallback reader, for lines that look like a warning or an error and that no other reader has handled."""

from __future__ import annotations

import re
from re import Match
from typing import NamedTuple

from ..facts import Level
from ..grammar import Reader
from ..scan import Scan

# These are the translations of "warning" and "error" that localised gcc and Microsoft compilers print.
_WARNING = (
    "warning|warnung|avertissement|attention|aviso|advertencia|avviso|varning|advarsel|varoitus|waarschuwing"
    "|ostrzeżenie|varování|upozornění|upozorenje|uyar\u0131|peringatan|предупреждение|попередження|警告|경고"
)
_ERROR = "error|fehler|erreur|errore|erro|fejl|virhe|fout|błąd|chyba|hata|ошибка|помилка|错误|錯誤|エラー|오류"
_COLON = " ?[:\uff1a]"

_FLAG = r"\[(?P<flag>-W[a-z#][\w=+,#-]*)\]$"
_MICROSOFT_CODE = r"(?<!\S)(?P<code>(?:[CD]|LNK)\d{4}) ?:"
_WORD_AND_CODE = r"(?:^|: )(?P<word>warning|error) (?P<code>(?:[CD]|LNK)\d{4})\b"
_MICROSOFT_WARNINGS = ("C4", "C5", "C6", "D9", "LNK4")
_WORD_START = r"(?<![^\s\[(*:!])"
_WORD = rf"(?:(?P<warning>(?i:{_WARNING})|WARN|warn|[A-Z]\w+Warning)|(?i:{_ERROR}))"
_NUMBER_OR_KIND = r"(?: \(?[A-Z#]*\d+\)?| \([\w-]+\))"  # as in "Warning 401:" and "Warning (dev):"
# Examples: "Warning:", "[ERROR]", "WARNING - ", "*** Error ***"
_SEVERITY = rf"{_WORD_START}{_WORD}(?:{_NUMBER_OR_KIND}?{_COLON}(?!:)|(?<=[A-Z])\]| - |!|\*(?= )| \*\*)"
# These are not diagnostics: a compiler's note, quoted code, a count ("Errors: 0") and a probe's result ("...: yes").
_HARMLESS = (
    r"\b(?:note|help|remark): |^(?:from |In |[Cc]hecking |# ?[a-z]|//|(?:echo|printf?|raise|except|case|if)\b)"
    r"|: (?i:0|yes|no|on|off|none|true|false)$"
)
_END_OF_CODE = (";", "{")
# This is a cheap filter on the lower-cased line, which most lines fail. It is fast only as long as each alternative
# begins with a literal character.
_ANY_SIGN = re.compile(rf"warn|{_WARNING}|{_ERROR}|\[-w|c\d{{4}}|d\d{{4}}|k\d{{4}}")
# Examples: "a.c:3:5: ", "a.c(3,5): "
_LOCATED = r"(?P<file>(?:[A-Za-z]:)?[^:\"]+?)(?::(?P<line>\d{1,9})(?::\d+)?|\((?P<row>\d{1,9})(?:,\d+)?\) ?): *"
# If more words than this precede "error" or "warning", the word is part of a sentence or a command, and not a label.
_MOST_WORDS_BEFORE = 6

reader = Reader(fallback=True)


class _Classified(NamedTuple):
    level: Level
    tool: str
    code: str | None = None


def has_severity(line: str) -> bool:
    """Return whether a line has a severity such as "warning:" near its start, or a code such as "C4244:"."""
    return bool(re.search(_MICROSOFT_CODE, line) or _severity(line))


def _severity(line: str) -> Match[str] | None:
    """Find the word that gives a line's severity. A word in quotes or in the middle of a sentence does not count."""
    severity = re.search(_SEVERITY, line[:600])
    if not severity:
        return None
    before = line[: severity.start()]
    if re.fullmatch(_LOCATED, before):  # a path can have any number of spaces and apostrophes
        return severity
    is_quoted = before.count('"') % 2 or before.count("'") % 2
    follows_a_word = re.search(r"(?:^| )[a-z]+ $", before) and not before.endswith(("fatal ", "command line "))
    is_in_sentence = severity[0].islower() and follows_a_word
    if is_quoted or is_in_sentence or len(before.split()) > _MOST_WORDS_BEFORE:
        return None
    return severity


# The last pattern accepts any line that contains ": " or ends with a colon. The others are for lines with no such
# colon, such as "- name - WARNING - text", which is what Python's logging leaves once the timestamp is removed.
@reader.on(r"- [\w.]+ - (?:WARNING|ERROR) - ")
@reader.on(r"\W{0,8}(?:WARN(?:ING)?|Warning|ERROR)(?:\]|!| - |:\S)|warning [CD]\d{4} ")
@reader.on(r"(?:nvcc_wrapper - )?\*+ ?(?:WARNING|[Ww]arning) ?\*")
@reader.on("", ":")
def _unclaimed(scan: Scan, match: Match[str]) -> bool:
    """Report a line that has a compiler's diagnostic code or, during a build, a label such as "Warning:"."""
    line = match.string
    if not _ANY_SIGN.search(line.lower()):
        return False
    kind = _by_code(line) or (_by_severity(line) if scan.is_in_build else None)
    if not kind:
        return False
    file = number = None
    if place := re.match(_LOCATED, line):
        file, number, line = place["file"], place["line"] or place["row"], line[place.end() :]
    at = scan.lines.number
    message = f"{line} {scan.paragraph_after_colon()}"
    scan.report(kind.level, kind.tool, message, file, number, kind.code, at=at, is_sure=kind.tool != "backend")
    return True


@reader.on(r"fatal: (?P<message>.+)")
def _git_failed(scan: Scan, match: Match[str]) -> None:
    """Report git's "fatal:" line, but only if uv quotes it in the report of a failure.

    Elsewhere it is usually harmless: build scripts often try git, and continue if it fails.
    """
    build = scan.build
    if build.report_is_open and build.fallback_cause and build.fallback_cause.tool == "uv":
        scan.report("error", "uv", match["message"], is_sure=False)


def _by_code(line: str) -> _Classified | None:
    """Classify a line by a code such as [-Wunused] or C4244, which a translated compiler leaves unchanged."""
    if (match := re.search(_FLAG, line)) and ": note: " not in line:
        return _Classified("error" if match["flag"].startswith("-Werror") else "warning", "gcc", match["flag"])
    if match := re.search(_WORD_AND_CODE, line):
        is_warning = match["word"] == "warning"
    elif match := re.search(_MICROSOFT_CODE, line):
        is_warning = match["code"].startswith(_MICROSOFT_WARNINGS)
    else:
        return None
    tool = "link" if match["code"].startswith("LNK") else "msvc"
    return _Classified("warning" if is_warning else "error", tool, match["code"])


def _by_severity(line: str) -> _Classified | None:
    """Classify a line by a label such as "Warning:" or "[ERROR]". Return None if it is not a diagnostic."""
    severity = _severity(line)
    if not severity or re.search(_HARMLESS, line):
        return None
    level: Level = "warning" if severity["warning"] else "error"
    before = line[: severity.start()]
    if line.endswith(_END_OF_CODE) and not re.fullmatch(_LOCATED, before):
        return None
    # An error line that ends with a colon is a heading above the real error, or code such as `except X as error:`.
    if line.endswith(":") and level == "error":
        return None
    if ":(." in before:  # a section of an object file
        return _Classified(level, "ld")
    if re.search(r"\.[ch]\w{0,2}:\d", before):
        return _Classified(level, "gcc")
    return _Classified(level, "backend")
