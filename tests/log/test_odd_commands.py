"""Compile commands that are cut short or badly quoted."""

from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck._log.flags import Dialect, parse_arguments

PIECES = ["-I", "/I", "-D", "-O", "-std=", "-o ", "-Wp,", "-Xcompiler ", "b.c", *"\"'\\ @,=-/\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(get_args(Dialect)))
def test_no_text_hides_the_source_before_it(text, dialect):
    assert "a.c" in parse_arguments(f"a.c {text}", dialect).sources
