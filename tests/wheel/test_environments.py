import pytest
from packaging.markers import Marker, default_environment
from packaging.requirements import Requirement

from pytest_wheelcheck._wheel.environments import (
    COMMON_SYSTEMS,
    LINUX,
    WINDOWS,
    Environment,
    applies,
    environments_of,
    may_hold,
    systems_of,
)


def test_no_marker_value_comes_from_the_host():
    for values in Environment((3, 12), WINDOWS).marker_values():
        assert values.keys() == default_environment().keys()


@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        ("os_name == 'nt' and platform_machine == 'ARM64'", True),
        ("sys_platform == 'linux'", False),
        ("python_full_version > '3.12.4'", True),
        ("python_full_version < '3.12.4'", True),
        ("python_version < '3.12'", False),
        ("implementation_name == 'pypy'", False),
        ("extra == 'cli'", False),
    ],
)
def test_an_environment_stands_for_every_release_and_processor(marker, expected):
    assert may_hold(Marker(marker), environments_of([(3, 12)], [WINDOWS])) is expected


def test_a_marker_that_cannot_be_evaluated_may_hold_but_installs_nothing():
    requirement, environment = Requirement("six; 'a' ~= 'b'"), Environment((3, 12), LINUX)
    assert may_hold(requirement.marker, [environment])
    assert not applies(requirement, next(environment.marker_values()))


def test_the_tags_decide_the_systems():
    assert systems_of({"linux"}) == (LINUX,)
    assert systems_of({"pure"}) == COMMON_SYSTEMS
