"""Python and ABI tags that no interpreter has together."""

import pytest
from packaging.tags import compatible_tags, cpython_tags, sys_tags

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._wheel.pythons import is_taken_by_some_python
from support.wheels import make_wheel


def severities(folder, tag):
    wheel = Wheel(make_wheel(folder, {"demo/__init__.py": ""}, tag=tag))
    return [each.severity for each in wheel.check(select=["tag-uninstallable"])]


@pytest.mark.parametrize(
    "pair",
    "cp313t-cp313t cp315t-abi3t py3-abi3 cp3-abi3 cp3-none py3-cp312 cp312-cp312m cp311-cp312 cp312-cp312t cp27-abi3 "
    "pp310-cp310 pp310-pypy311_pp73".split(),
)
def test_a_pair_that_nothing_installs(tmp_path, pair):
    assert severities(tmp_path, f"{pair}-win_amd64") == ["error"]


def test_an_abi_needs_a_platform(tmp_path):
    assert severities(tmp_path, "cp312-abi3-any") == ["error"]


@pytest.mark.parametrize(
    "pair",
    "cp312.cp313-cp312.cp313 cp315-abi3.abi3t cp27-cp27mu py2.py3-none pp310-pypy310_pp73 pp37-pypy37_pp73 "
    "pp273-pypy_73 graalpy311-graalpy242_311_native".split(),
)
def test_a_pair_that_is_in_use(tmp_path, pair):
    assert severities(tmp_path, f"{pair}-win_amd64") == []


def test_a_dead_pair_beside_a_live_one_is_a_note(tmp_path):
    assert severities(tmp_path, "cp39.py3-abi3-win_amd64") == ["note"]


def test_every_tag_that_packaging_offers_is_taken():
    tags = list(sys_tags())
    for version, abi in [((3, 7), "cp37dm"), ((3, 9), "cp39d"), ((3, 13), "cp313t"), ((3, 15), "cp315td")]:
        tags += [*cpython_tags(version, [abi], ["win32"]), *compatible_tags(version, None, ["win32"])]
    assert [tag for tag in tags if not is_taken_by_some_python(tag)] == []
