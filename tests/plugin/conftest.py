import pytest

from support.projects import make_quick_project
from support.wheels import make_wheel

TAGS = ("cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-musllinux_1_2_aarch64", "cp312-cp312-win_amd64")


@pytest.fixture
def run(pytester, monkeypatch, tmp_path, tmp_path_factory):
    """Runs pytest in a process of its own, in pytester's folder, with `tests` as its only test file."""
    # Compiling is most of a short run's time, so the runs share their bytecode.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))
    monkeypatch.setenv("CI", "1")  # where pytest repeats whole messages in its short summary
    monkeypatch.setenv("COLUMNS", "1000")  # so that the length of a temporary path wraps no message

    def run(*arguments, tests=None):
        if tests:
            pytester.makepyfile(test_it=tests)
        options = ["-p", "no:hypothesispytest", "-W", "error", "--strict-markers", f"--basetemp={tmp_path / 'inner'}"]
        result = pytester.runpytest_subprocess(*options, *arguments, timeout=300)
        result.text = "\n".join(result.outlines + result.errlines)
        assert "INTERNALERROR" not in result.text
        return result

    return run


@pytest.fixture
def wheelhouse(pytester):
    """Three wheels of one release, in the folder `wheelhouse`."""
    return [make_wheel(pytester.path / "wheelhouse", tag=tag) for tag in TAGS]


@pytest.fixture
def project(pytester, tmp_path):
    """Makes `project` in pytester's folder, and gives a function that counts the builds so far."""
    tally = tmp_path / "builds"
    tally.touch()

    def make(hook="", tables="", folder="project"):
        counted = f"with open({str(tally)!r}, 'a') as tally: tally.write('x')\n{hook}"
        make_quick_project(pytester.path / folder, hook=counted, tables=f"{tables}\n[tool.wheelcheck.build]")
        return lambda: len(tally.read_text())

    return make
