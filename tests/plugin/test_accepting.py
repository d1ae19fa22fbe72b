"""`accept` under pytest: in the rules as tests, and in `assert_valid`."""

from support.wheels import make_wheel

SETTINGS = '[tool.wheelcheck]\naccept = ["bytecode-file: demo/a.pyc", "junk-file: demo/.DS_Store"]\n'
TESTS = """
def test_rules(wheel):
    wheel.assert_valid(ignore=["platform-*"])
    [unused] = wheel.check(ignore=["platform-*"])
    assert (unused.rule, unused.subjects) == ("unused-exception", ("junk-file: demo/.DS_Store",))
"""


def test_entries_are_counted_and_one_that_no_wheel_needs_is_named(run, pytester):
    pytester.makepyprojecttoml(SETTINGS)
    make_wheel(pytester.path / "wheelhouse", {"demo/a.pyc": "x"}, tag="py3-none-win_amd64")
    make_wheel(pytester.path / "wheelhouse", tag="py3-none-win32")
    in_tests = run("--wheelcheck-wheel=wheelhouse", tests=TESTS)
    in_tests.assert_outcomes(passed=2)
    assert "2 wheel tests ran, 1 accepted" in in_tests.text
    assert in_tests.text.count("matched no finding: junk-file: demo/.DS_Store") == 1
    as_tests = run("--wheelcheck", "--wheelcheck-wheel=wheelhouse", "-k", "bytecode or unused")
    as_tests.assert_outcomes(passed=3)
    assert "3 wheel tests ran, 1 accepted" in as_tests.text
    assert "an entry of `accept` matched no finding: junk-file: demo/.DS_Store" in as_tests.text
