"""Detecting and removing a prefix that another program put before each line of a log.

docker compose, for example, adds `builder_1 | `. Such a prefix is found by *landmarks*: text, such as `running
build_ext`, that a build prints only at the start of a line. Whatever precedes a landmark is a prefix.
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

# This text before a landmark is not a prefix to remove. It shows that the line quotes the landmark, as a script, a
# shell trace or a message may, or it is the `<` that pypa/build puts before pip's output.
_NOT_A_WRAPPER = r"['`]|^\s*(?:\+|echo\b|<$|-- )|\b(?:warning|error|note):"

_LONGEST_PREFIX = 160
_MOST_PREFIXES = 20
_WINDOW = 8_000
_WINDOWS = 32


def without_learned_prefixes(text: str) -> str:
    """Remove from each line any prefix, such as `builder_1 | `, that `_learn_prefixes` detects.

    The text must begin with a line break, because a prefix is matched only after one.
    """
    patterns = _learn_prefixes(text)
    if not patterns:
        return text
    # The longest pattern is tried first, because one wrapper can be inside another.
    patterns.sort(key=len, reverse=True)
    any_prefix = "|".join(patterns[:_MOST_PREFIXES])
    return re.sub(rf"\n(?:{any_prefix})", "\n", text)


def _learn_prefixes(text: str) -> list[str]:
    """Return a pattern for each prefix that stands before at least two different landmarks."""
    landmarks_by_pattern: dict[str, set[str]] = defaultdict(set)
    # These prefixes were seen with no space after them. A space that follows one is indentation, and must be kept.
    ends_without_space = set()
    search = re.compile(_LANDMARK).search
    for line in _sample(text):
        landmark = search(line, 0, 2 * _LONGEST_PREFIX)
        if not landmark:
            continue
        prefix = line[: landmark.start()]
        if not prefix.strip() or len(prefix) > _LONGEST_PREFIX:
            continue
        if pattern := _prefix_pattern(prefix):
            landmarks_by_pattern[pattern].add(line[landmark.start() :])
            if not prefix[-1].isspace():
                ends_without_space.add(pattern)
    patterns = []
    for pattern, landmarks in landmarks_by_pattern.items():
        if len(landmarks) > 1:
            separator = "" if pattern in ends_without_space else r"(?:[ \t]|(?=\n))"
            patterns.append(pattern + separator)
    return patterns


def _sample(text: str) -> list[str]:
    """Return all lines of a short log. For a long log, return those in windows spread evenly from start to end."""
    if len(text) <= _WINDOW * _WINDOWS:
        return text.split("\n")
    lines = []
    for index in range(_WINDOWS):
        start = (len(text) - _WINDOW) * index // (_WINDOWS - 1)
        lines += text[start : start + _WINDOW].split("\n")[1:]  # The first line may be cut.
    return lines


def _prefix_pattern(prefix: str) -> str:
    """Return a pattern for the prefix in which its numbers may vary. Return "" if it is not from a wrapper."""
    bare_prefix = prefix.rstrip().removesuffix(" <").rstrip()
    is_in_quotes = bare_prefix.count('"') % 2
    if is_in_quotes or re.search(_NOT_A_WRAPPER, bare_prefix):
        return ""
    if not re.search(r"\d", bare_prefix):
        # The prefix is matched literally, with its leading spaces. Only their number distinguishes poetry's "  | " from
        # the bar that gcc prints before quoted source.
        return re.escape(bare_prefix)
    pattern = ""
    for piece in re.findall(r"\s*\d+|\s+|.", bare_prefix):
        if piece[-1].isdigit():
            # A number may be padded with spaces. `(?!\d)` makes it match all its digits, since otherwise a long run of
            # digits could cause heavy backtracking.
            pattern += r"[ \t]*\d+(?!\d)"
        elif piece.isspace():
            pattern += r"[ \t]+"
        else:
            pattern += re.escape(piece)
    return pattern
