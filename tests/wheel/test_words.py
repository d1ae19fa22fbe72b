import pytest

from pytest_wheelcheck._wheel.names import split_name, words_of
from pytest_wheelcheck._wheel.platform_words import systems_named_in


def test_a_name_splits_at_punctuation_or_at_capitals_and_digits_too():
    assert split_name("_isWin32.Jinja2-time") == ["iswin32", "jinja2", "time"]
    assert words_of("_isWin32.HTTPServer") == ["is", "win", "32", "http", "server"]


@pytest.mark.parametrize(
    ("name", "systems"),
    [("demo._posix", {"linux", "macos"}), ("lib/win32/a.dll", {"windows"}), ("window.machine.studios", set())],
)
def test_only_whole_words_name_a_system(name, systems):
    assert systems_named_in(name) == systems
