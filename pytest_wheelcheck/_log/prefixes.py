"""Learn from a log what some wrapper has put before its lines, and take that off.

A landmark is text, such as `running build_ext`, that a build prints only at the start of a line. So any text before a
landmark was added by a wrapper, as `builder_1 | ` is by docker compose.
"""

from __future__ import annotations

import re
from collections import defaultdict

_LANDMARKS = [
    r"running (?:bdist_wheel|egg_info|dist_info|editable_wheel|develop|sdist|(?:build|install)(?:_\w+)?) *$",
    r"building '[\w.]+' (?:extension|library)|creating build[/\\]|copying \S+ -> |adding '[^']+' *$",
    r"\* (?:Creating|Installing packages|Getting build dependencies|Building (?:sdist|wheel))",
    r"Collecting [\w.-]+(?:[<>=~!\[]| \(from | *$)|Requirement already satisfied: |Running command [A-Z]",
    r"Building wheels for collected |Created wheel for \S+: |Successfully (?:built|installed) \S+(?:\.whl|-\d)",
    r"(?:Building wheel for|Getting requirements to|Preparing metadata|Installing build) [^:]{1,80}: (?:started|fini)",
    r"error: (?:subprocess-exited-with-error|command ')|\[end of output\]|\[std(?:out|err)\] *$",
    r'Traceback \(most recent call last\)|File "[^"]+", line \d+, in ',
    r"-- (?:The \w+ compiler identification|Detecting \w+ compile|Configuring |Build files have)",
    r"The Meson build system|Build targets in project|(?:C|C\+\+) (?:compiler|linker) for the host",
    r"Preparing environment ?\([\w-]+ mode\) for PEP 517|={8} (?:Start resolving requirements|Resolution Result)",
    r"[\u00d7x] Failed to (?:download and )?build `|[├╰]─▶ ",
    r"INFO:(?:auditwheel|delocate)\.\w+:|Fixed-up wheel written to |auditwheel: error: ",
    r"(?:Fixing:|repairing) \S+\.whl|fixed wheel written to |(?:Previous|New) filename tags: ",
    r"Compiling [\w-]+ v\d|Building (?:cp|pp|gp)\d\w*-\w+ wheel|Building (?:source distribution|wheel)\.\.\.",
]
_LANDMARK = rf"(?<![^\s:|\]>])(?:{'|'.join(_LANDMARKS)})"

# Lines that quote a landmark (a script, a shell's trace, a message), and pypa/build's mark for its installer's output.
_NO_WRAPPER = r"['`]|^\s*(?:\+|echo\b|<$|-- )|\b(?:warning|error|note):"

_LONGEST_PREFIX = 160
_MOST_SHAPES = 20
_WINDOW = 8_000
_WINDOWS = 32


def without_learned_prefixes(text: str) -> str:
    """Remove the prefixes. The text must begin with a line break, by which the pattern finds the start of a line."""
    if shapes := _learned(text):
        # The longest first, as one wrapper can be inside another.
        either = "|".join(sorted(shapes, key=len, reverse=True)[:_MOST_SHAPES])
        return re.sub(rf"\n(?:{either})", "\n", text)
    return text


def _learned(text: str) -> list[str]:
    """Return a pattern for each prefix that stands before at least two different landmarks."""
    landmarks: dict[str, set[str]] = defaultdict(set)
    touching = set()  # Prefixes that end without a space. A space after one is the line's own indentation.
    search = re.compile(_LANDMARK).search
    for line in _sample(text):
        if found := search(line, 0, 2 * _LONGEST_PREFIX):
            prefix = line[: found.start()]
            if prefix.strip() and len(prefix) <= _LONGEST_PREFIX and (shape := _shape(prefix)):
                landmarks[shape].add(line[found.start() :])
                if not prefix[-1].isspace():
                    touching.add(shape)
    shapes = [shape for shape, lines in landmarks.items() if len(lines) > 1]
    return [shape if shape in touching else rf"{shape}(?:[ \t]|(?=\n))" for shape in shapes]


def _sample(text: str) -> list[str]:
    """Return all lines of a short log. For a long log, return those in windows spread evenly from start to end."""
    if len(text) <= _WINDOW * _WINDOWS:
        return text.split("\n")
    lines = []
    for index in range(_WINDOWS):
        start = (len(text) - _WINDOW) * index // (_WINDOWS - 1)
        lines += text[start : start + _WINDOW].split("\n")[1:]  # The first line may be cut.
    return lines


def _shape(prefix: str) -> str:
    """Return a pattern for the prefix in which its numbers may vary. Return "" if it is not from a wrapper."""
    marks = prefix.rstrip().removesuffix(" <").rstrip()
    is_in_quotes = marks.count('"') % 2
    if is_in_quotes or re.search(_NO_WRAPPER, marks):
        return ""
    if not re.search(r"\d", marks):
        return re.escape(marks)  # Only the exact indentation tells poetry's bar from that of gcc's quoted source.
    pattern = ""
    for piece in re.findall(r"\s*\d+|\s+|.", marks):
        if piece[-1].isdigit():
            # A number can be padded to its width. It is taken whole, or a row of digits could be split in many ways.
            pattern += r"[ \t]*\d+(?!\d)"
        elif piece.isspace():
            pattern += r"[ \t]+"
        else:
            pattern += re.escape(piece)
    return pattern
