import pytest
from packaging.tags import parse_tag

from pytest_wheelcheck._wheel.selectors import check_selector, matches
from support.verdicts import refuses

WHEELS = {
    "glibc": "cp312-cp312-manylinux2014_x86_64",
    "musl": "cp313-cp313t-musllinux_1_2_aarch64",
    "mac": "cp310-abi3-macosx_10_9_universal2",
    "win": "cp312-cp312-win32",
    "pure": "py3-none-any",
}


@pytest.mark.parametrize(
    ("selector", "fitting"),
    [
        ("linux", "glibc musl"),
        ("{macos,pure}", "mac pure"),
        ("manylinux", "glibc"),
        ("manylinux_x86_64", "glibc"),
        ("manylinux_2_17_{x86_64,aarch64}", "glibc"),
        ("manylinux_2_28_x86_64", ""),
        ("*-manylinux_x86_64", "glibc"),
        ("cp3{11,12}-manylinux_x86_64", "glibc"),
        ("cp313t-musllinux_aarch64", "musl"),
        ("cp313t-*", "musl"),
        ("cp31[23]-*", "glibc musl win"),
        ("musllinux_*_aarch64", "musl"),
        ("macosx_arm64", "mac"),
        ("cp312-macosx_arm64", "mac"),
        ("cp312-win32", "win"),
        ("cp312-cp312-win32", "win"),
        ("win*", "win"),
        ("*-abi3-*", "mac"),
        ("py3-none-any", "pure"),
        ("freebsd_*", ""),
        ("pp*-pypy311_pp73-*", ""),
        ("ios_*_arm64_iphoneos", ""),
    ],
)
def test_which_wheels_a_selector_fits(selector, fitting):
    check_selector(selector)
    assert [name for name, tag in WHEELS.items() if matches(selector, parse_tag(tag))] == fitting.split()


@pytest.mark.parametrize(
    "selector",
    "Linux* darwin* macos_* *-windows win-amd64 win-* win_x64 win_x86_64 macosx_aarch64 manylinux_amd64 cp312 "
    "cp3.12-* !linux {linux,widows} a-b-c".split(),
)
def test_what_can_fit_no_wheel_is_refused(selector):
    assert "unknown platform" in refuses(check_selector, selector)
