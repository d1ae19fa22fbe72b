"""Reads entry_points.txt as uv and the public index do, as a strict INI file. pip is more lenient."""

from __future__ import annotations

import configparser
from collections.abc import Iterator

from .._text import listing
from .._wheel.metadata import SCRIPT_GROUPS
from .._wheel.textfile import TextFile
from .._wheel.wheelfile import WheelFile


class _CaseSensitiveParser(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def file_faults(wheel: WheelFile) -> Iterator[str]:
    """Yield what is wrong with the file as a whole. Each fault completes the sentence 'entry_points.txt ...'."""
    file = TextFile(wheel.read_dist_info("entry_points.txt"))
    if fault := file.encoding_fault():
        yield fault
    elif bad_lines := wheel.entry_points.bad_lines:
        quoted = [repr(line[:100]) for line in bad_lines]
        yield f"has text that is not an entry of a group: {listing(quoted)}"
    else:
        yield from _ini_faults(wheel, file.text)


def _ini_faults(wheel: WheelFile, text: str) -> Iterator[str]:
    """Yield the faults that a strict INI parser, such as uv's, finds in the text of entry_points.txt."""
    parser = _CaseSensitiveParser(delimiters=("=",))
    try:
        parser.read_string(text)
    except configparser.DuplicateSectionError as error:
        yield f"has the group [{error.section}] twice, which uv refuses"
    except configparser.DuplicateOptionError as error:
        # Duplicate scripts are left to the rule that calls this, which also finds a name that is in both
        # console_scripts and gui_scripts.
        if error.section not in SCRIPT_GROUPS:
            yield f"has {error.option} twice in [{error.section}], which uv refuses"
    except configparser.Error as error:
        if all(entry.name for entry in wheel.entry_points):  # The caller reports an entry that has no name.
            yield f"is no INI file: {' '.join(error.message.split())}"
    else:
        # A line that is indented further than the entry above it continues that entry's value.
        misread = []
        for script in wheel.entry_points.scripts:
            strict_value = parser.get(script.group, script.name, fallback=None)
            if strict_value != script.value:
                misread.append(script.name)
        if misread:
            yield f"has an indented line or a padded group name, so uv misreads the script {listing(misread)}"
