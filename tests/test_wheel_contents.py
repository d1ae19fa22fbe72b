"""Our own wheel, checked as a user would check theirs."""


def test_layout(wheel):
    wheel.assert_top_level("pytest_wheelcheck")
    wheel.assert_typed()
    wheel.assert_matches_source()
    wheel.assert_installs()
    wheel.assert_size("1.5 MiB")


def test_metadata(wheel):
    wheel.assert_requires("pytest>=8", "wheel", "packaging", "pkginfo", "installer")
    wheel.assert_scripts("wheelcheck")
    wheel.assert_licenses("LICENSE")
    assert wheel.entry_points["pytest11"] == {"wheelcheck": "pytest_wheelcheck.plugin"}


def test_rules(wheel):
    wheel.assert_valid()


def test_build(wheel, build_log):
    build_log.assert_succeeded()
    build_log.assert_describes(wheel)
