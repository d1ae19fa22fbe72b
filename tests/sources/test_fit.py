import pytest
from packaging.tags import parse_tag, sys_tags

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._sources.index.fit import Comparable, Installable, best_rank

RELEASE = [
    "cp38-abi3-win_arm64",
    "cp37-cp37m-win_amd64",
    "cp311-cp311-win_amd64",
    "cp312-cp312-win32",
    "cp312-cp312-win_amd64",
    "cp313-cp313t-win_amd64",
    "pp311-pypy311_pp73-win_amd64",
    "cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64",
    "cp312-cp312-manylinux_2_28_x86_64",
    "cp312-cp312-manylinux2014_aarch64",
    "cp312-cp312-musllinux_1_1_x86_64",
    "cp312-cp312-macosx_10_13_universal2",
    "cp312-cp312-macosx_14_0_arm64",
    "cp312-cp312-pyodide_2024_0_wasm32",
    "cp313-cp313-ios_13_0_arm64_iphoneos",
    "cp313-cp313-android_21_arm64_v8a",
]


def best(wanted, offered):
    ranks = {tag: rank for tag in offered if (rank := best_rank(wanted, parse_tag(tag))) is not None}
    return min(ranks, key=ranks.get, default=None)


@pytest.mark.parametrize(
    ("platform", "python", "chosen"),
    [
        ("win_amd64", "3.12", "cp312-cp312-win_amd64"),
        ("win32", "3.12.4", "cp312-cp312-win32"),
        ("win_amd64", "3.7", "cp37-cp37m-win_amd64"),
        ("win_amd64", "3.13", None),
        ("win_amd64", "3.13t", "cp313-cp313t-win_amd64"),
        ("win_amd64", "pypy3.11", "pp311-pypy311_pp73-win_amd64"),
        ("win_arm64", "3.13", "cp38-abi3-win_arm64"),
        ("win_arm64", "3.13t", None),
        ("manylinux_2_35_x86_64", "3.12", "cp312-cp312-manylinux_2_28_x86_64"),
        ("manylinux2014_x86_64", "3.12", "cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64"),
        ("manylinux_2_28_aarch64", "3.12", "cp312-cp312-manylinux2014_aarch64"),
        ("manylinux2010_x86_64", "3.12", None),
        ("linux_aarch64", "3.12", "cp312-cp312-manylinux2014_aarch64"),
        ("musllinux_1_2_x86_64", "3.12", "cp312-cp312-musllinux_1_1_x86_64"),
        ("macosx_15_0_arm64", "3.12", "cp312-cp312-macosx_14_0_arm64"),
        ("macosx_11_0_arm64", "3.12", "cp312-cp312-macosx_10_13_universal2"),
        ("macosx_15_0_universal2", "3.12", "cp312-cp312-macosx_10_13_universal2"),
        ("macosx_10_9_x86_64", "3.12", None),
        ("pyodide_2025_0_wasm32", "3.12", None),
        ("ios_17_0_arm64_iphoneos", "3.13", "cp313-cp313-ios_13_0_arm64_iphoneos"),
        ("android_24_arm64_v8a", "3.13", "cp313-cp313-android_21_arm64_v8a"),
        ("linux", "3.12", "cp312-cp312-manylinux_2_28_x86_64"),
        ("macos", "3.12", "cp312-cp312-macosx_14_0_arm64"),
        ("windows", "3.12", "cp312-cp312-win_amd64"),
        ("musllinux_*", "3.12", "cp312-cp312-musllinux_1_1_x86_64"),
        ("pure", "3.12", None),
    ],
)
def test_a_target_takes_its_best_wheel_and_else_a_pure_one(platform, python, chosen):
    target = Installable(platform, python)
    assert best(target, RELEASE) == chosen
    assert best(target, ["py2.py3-none-any", *RELEASE]) == (chosen or "py2.py3-none-any")


def test_the_default_target_takes_what_this_python_prefers():
    own = str(next(iter(sys_tags())))
    assert best(Installable(None, None), ["py3-none-any", "cp27-cp27m-win32", own]) == own


@pytest.mark.parametrize(
    ("platform", "python", "message"),
    [("windos", None, "did you mean 'windows'"), ("cp312-win_amd64", None, "platform tag"), (None, 3.1, "in a string")],
)
def test_a_bad_target_is_refused(platform, python, message):
    with pytest.raises(WheelcheckError, match=message):
        Installable(platform, python)


@pytest.mark.parametrize(
    ("own", "chosen"),
    [
        ("cp312-cp312-win_amd64", "cp312-cp312-win_amd64"),
        ("cp314-cp314-win_amd64", "cp312-cp312-win_amd64"),
        ("cp314-cp314t-win_amd64", "cp313-cp313t-win_amd64"),
        ("cp312-cp312-linux_aarch64", "cp312-cp312-manylinux2014_aarch64"),
        ("cp312-cp312-linux_x86_64", "cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64"),
        ("cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-manylinux_2_28_x86_64"),
        ("cp312-cp312-macosx_11_0_arm64", "cp312-cp312-macosx_14_0_arm64"),
        ("cp312-cp312-macosx_11_0_x86_64", "cp312-cp312-macosx_10_13_universal2"),
        ("cp312-cp312-musllinux_1_2_aarch64", None),
        ("py3-none-any", "cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64"),
    ],
)
def test_a_wheel_is_compared_with_one_for_the_same_machine_and_the_nearest_python(own, chosen):
    like = Comparable(parse_tag(own))
    assert best(like, RELEASE) == chosen
    assert best(like, [*RELEASE, "py3-none-any"]) == (chosen if chosen and own != "py3-none-any" else "py3-none-any")
