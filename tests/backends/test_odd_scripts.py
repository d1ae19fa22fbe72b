"""An unusual setup.py is read as far as it can be, without a crash or a long wait."""

import sys

import pytest

from pytest_wheelcheck._backends import backend_of


def backend_with(script):
    return backend_of({"setup.py": script}, ["setup.py"])


def test_package_data_under_a_key_that_is_no_string_is_ignored():
    backend = backend_with("setup(package_data={b'demo': ['a.txt'], None: ['b.txt'], 'demo': ['c.txt']})")
    assert len(list(backend.include_patterns())) == 1


def test_a_huge_number_is_no_name_of_an_argument():
    backend = backend_with("setup(**{0x" + "f" * 5_000 + ": 1, 'ext_modules': [Extension('a', ['a.c'])]})")
    assert backend.declared_extensions().modules == ["a"]


@pytest.mark.parametrize(("value", "length"), [("e{0}", 1_500), ("[e{0}, e{0}]", 60)])
def test_extensions_are_found_through_any_chain_of_variables(value, length):
    chain = "".join(f"e{number + 1} = {value.format(number)}\n" for number in range(length))
    backend = backend_with(f"e0 = [Extension('a', ['a.c'])]\n{chain}setup(ext_modules=e{length})")
    assert backend.declared_extensions().modules == ["a"]


def test_a_script_too_deep_for_the_parser_is_said_to_be_unread():
    assert backend_with("x = " + "-" * 10_000 + "1").why_inputs_are_incomplete()


def test_a_script_with_too_many_calls_is_said_to_be_unread():
    functions = "".join(f"def f{number}():\n" + f"    f{number + 1}()\n" * 15 for number in range(4))
    assert "more than 2,000 times" in backend_with(f"{functions}f0()").why_inputs_are_incomplete()


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs `except*`")
def test_except_star_makes_a_file_optional():
    [read] = backend_with("try:\n    open('notes.txt')\nexcept* OSError:\n    pass").build_inputs()
    assert (read.path, read.is_optional) == ("notes.txt", True)
