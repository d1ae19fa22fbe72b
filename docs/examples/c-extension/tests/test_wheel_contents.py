import pytest


def test_installs(wheel):
    wheel.assert_installs()


def test_compiles_cleanly(build_log):
    build_log.assert_no_errors()
    build_log.assert_no_warnings(tool="compiler")


@pytest.mark.wheel_platform("linux", "macos")
def test_uses_the_stable_abi(wheel):
    wheel.assert_contains("cx/_core.abi3.so")
