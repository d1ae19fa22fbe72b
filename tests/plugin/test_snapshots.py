"""--wheelcheck-update."""

from support.wheels import make_wheel

HOUSE = "--wheelcheck-wheel=wheelhouse"


def test_workers_write_the_snapshot_that_one_process_writes(run, wheelhouse, pytester):
    def snapshots():
        return {path: path.read_bytes() for path in (pytester.path / "tests" / "snapshots").iterdir()}

    for path in wheelhouse:
        tag = path.stem.split("-", 2)[2]
        make_wheel(path.parent, {"demo/__init__.py": "", f"demo/{tag.rpartition('_')[2]}.txt": "x"}, tag=tag)
    result = run(HOUSE, tests="def test_it(wheel): wheel.assert_matches_snapshot()")
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*--wheelcheck-update*"])

    run(HOUSE, "--wheelcheck-update", "-n3").assert_outcomes(passed=3)
    by_workers = snapshots()
    run(HOUSE).assert_outcomes(passed=3)

    for path in by_workers:
        path.unlink()
    run(HOUSE, "--wheelcheck-update").assert_outcomes(passed=3)
    assert snapshots() == by_workers
