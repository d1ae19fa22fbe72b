"""How a line finds its reader, and when the readers are loaded."""

import subprocess
import sys
import typing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_wheelcheck import BuildLog
from pytest_wheelcheck._log.grammar import Grammar, Reader
from pytest_wheelcheck._log.lines import Lines
from pytest_wheelcheck._log.readers import grammar
from pytest_wheelcheck._log.scan import Scan


def read(reader, *lines):
    scan = Scan(Lines(lines), Grammar([reader]))
    scan.grammar.read(scan, scan.lines)


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        (r"(?i)codegen says", "CODEGEN says no"),
        (r"(?i:codegen) says", "CodeGen says no"),
        (r"(?x) code gen  # a comment", "codegen"),
        (r"(\w+) and \1", "again and again"),
        (r"(\w+) (and) (?P<word>more)", "again and more"),
        (r"(?P<word>\w+) and (?P=word)", "again and again"),
        (r"(?P<word>a{0,2})\x62", "b"),
    ],
)
def test_any_regular_expression_fires(pattern, line):
    reader, seen = Reader(openers=["other"]), []
    reader.ignore(r"(?P<word>other)")
    reader.on(pattern)(lambda scan, match: seen.append(match.string))
    read(reader, "other", line, "nothing")
    assert seen == [line]
    assert Grammar([reader]).opens_line(line)


def test_a_declined_line_goes_to_the_next_shape_and_no_further():
    reader, seen = Reader(), []
    reader.on("tool")(lambda scan, match: False)
    reader.on("other")(lambda scan, match: seen.append("other"))
    reader.on("tool: ")(lambda scan, match: seen.append("second"))
    reader.on(".*: ", "tool")(lambda scan, match: seen.append("cued"))
    read(reader, "tool: one", "a tool: two", "no cue: three")
    assert seen == ["second", "cued"]


def test_ignored_shapes_keep_their_places_among_the_others():
    reader, seen = Reader(), []
    reader.ignore("tool: noise")
    reader.on("tool: n")(lambda scan, match: seen.append(match.string))
    reader.ignore("tool")
    read(reader, "tool: noise", "tool: news", "tool: other")
    assert seen == ["tool: news"]


def test_a_line_with_two_cues_of_a_shape_is_offered_to_it_once():
    reader, seen = Reader(), []
    reader.ignore("other")

    @reader.on(".*: ", "one", "two")
    def decline(scan, match):
        seen.append(match.string)
        return False

    read(reader, "one: two", "only: two")
    assert seen == ["one: two", "only: two"]


@pytest.mark.parametrize("common", [shape for shape in grammar()._joined if shape.is_common])
@settings(derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_a_common_shape_takes_no_line_of_another(common, data):
    line = data.draw(st.from_regex(f"^(?:{common.regex.pattern})"))
    assert [shape for shape in grammar()._joined if shape.regex.match(line)] == [common]


def test_every_shape_compiles():
    shapes = grammar()._joined + grammar()._separate
    assert [shape.regex.pattern for shape in shapes] == [shape.pattern for shape in shapes]


def test_opening_a_log_loads_neither_the_decoder_nor_the_readers():
    script = (
        "import sys, pytest_wheelcheck._checks.rules.log; from pytest_wheelcheck import BuildLog;"
        "log = BuildLog.from_path(sys.argv[1]);"
        "loaded = lambda: [name in sys.modules for name in ('webencodings', 'pytest_wheelcheck._log.readers')];"
        "print(loaded()); log.outcome; print(loaded())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, __file__], text=True)
    assert output.splitlines() == ["[False, False]", "[True, True]"]


@pytest.mark.parametrize("name", [name for name in vars(BuildLog) if not name.startswith("_")])
def test_a_public_member_has_type_hints_that_resolve(name):
    member = getattr(BuildLog, name)
    function = getattr(member, "fget", None) or getattr(member, "func", member)
    assert "return" in typing.get_type_hints(function)
