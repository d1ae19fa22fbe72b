"""utensor-cgen 0.3.5 ships Jinja templates, and builds only with an older setuptools."""

import pytest

from pytest_wheelcheck import BuildError

pytestmark = pytest.mark.published


@pytest.fixture(scope="module")
def utensor(build_wheel):
    return build_wheel("utensor-cgen==0.3.5", constraints=["setuptools<81"])


def test_templates(utensor):
    utensor.assert_data("utensor_cgen/**/templates/**/*.{cpp,hpp}", count=34, parse="jinja")


def test_script_and_licence(utensor):
    utensor.assert_scripts("utensor-cli")
    utensor.assert_licenses("LICENSE")


def test_the_build_needs_the_constraint(build_wheel):
    with pytest.raises(BuildError, match="No module named 'pkg_resources'") as caught:
        build_wheel("utensor-cgen==0.3.5")
    assert caught.value.log.outcome == "failed"
