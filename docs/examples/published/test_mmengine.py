"""mmengine 0.8.1 built from its sdist loses requirements and its licence, and the build says nothing of it."""

import sys

import pytest

pytestmark = pytest.mark.published


@pytest.fixture(scope="module")
def published(fetch_wheel):
    return fetch_wheel("mmengine==0.8.1")


@pytest.fixture(scope="module")
def built(build_wheel):
    python = "3.11" if sys.version_info >= (3, 13) else None  # its setup.py fails from 3.13 on
    return build_wheel("mmengine==0.8.1", constraints=["setuptools<81"], python=python)


def test_both_have_the_hub_files(published, built):
    published.assert_data("mmengine/hub/*.json", count=4)
    built.assert_data("mmengine/hub/*.json", count=4)


def test_only_the_published_wheel_requires_addict(published, built):
    published.assert_requires("addict")
    built.log.assert_succeeded()
    with pytest.raises(AssertionError, match="addict"):
        built.assert_requires("addict")


def test_a_comparison_names_all_that_was_lost(published, built):
    with pytest.raises(AssertionError) as caught:
        built.assert_same_as(published)
    for lost in ("LICENSE", "addict", "matplotlib", "numpy", "pyyaml", "regex", "rich", "termcolor", "yapf"):
        assert lost in str(caught.value)
