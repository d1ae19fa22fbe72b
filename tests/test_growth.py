"""The work grows no faster than the input. Function calls are counted, since they do not vary as times do."""

from functools import partial

import pytest

from support import growth
from support.verdicts import command


def calls_to_check(arguments):
    def check():
        status, _, errors = command("check", *arguments)
        assert status in (0, 1), errors

    return growth.calls_made_by(check)


@pytest.mark.parametrize(
    "make_input",
    [
        growth.dropped_requirements,
        growth.undeclared_imports,
        growth.lost_files,
        growth.lost_files_in_subpackages,
        growth.lost_files_in_packages,
        growth.members_of_an_sdist,
        growth.projects_in_a_folder,
        growth.fallback_imports,
        growth.methods_that_share_a_path,
        growth.lines_of_a_manifest,
        growth.entries_of_package_data,
    ],
)
def test_each_further_item_costs_about_as_much_as_the_first_ones(tmp_path, make_input):
    calls_to_check(make_input(tmp_path / "imports", 20))
    few, more, most = (calls_to_check(make_input(tmp_path / str(number), number)) for number in (40, 120, 360))
    assert (most - more) / 240 < 1.2 * (more - few) / 80


def backends_with_lists():
    """The default suite takes one backend with patterns of .gitignore, and one with globs."""
    for backend in growth.LISTS:
        yield pytest.param(backend, marks=() if backend in ("hatchling", "poetry") else pytest.mark.timing)


@pytest.mark.parametrize("backend", list(backends_with_lists()))
def test_each_further_entry_of_a_backends_lists_costs_about_as_much_as_the_first_ones(tmp_path, backend):
    make_input = partial(growth.entries_of_lists, backend=backend)
    calls_to_check(make_input(tmp_path / "warm", 60))  # This also compiles the globs, which the backends share.
    few, more, most = (calls_to_check(make_input(tmp_path / str(number), number)) for number in (10, 30, 60))
    assert (most - more) / 30 < 1.3 * (more - few) / 20
