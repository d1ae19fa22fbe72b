"""The recipes of docs/cibuildwheel.md, on a C extension whose compiler warns."""

import shlex
import sys

import pytest

from support.projects import make_extension_project, needs_compiler, write_files

pytestmark = needs_compiler

TESTS = "def test_wheel(wheel): wheel.assert_extension('demo._core')\n"
LOG_TESTS = """
def test_log(wheel, build_log):
    build_log.assert_describes(wheel)
    assert any("planted" in warning.message for warning in build_log.warnings)
"""


@pytest.fixture
def project(tmp_path):
    def make(recipe, tests=TESTS, expected="demo/__init__.py"):
        tables = f'[tool.wheelcheck]\ncontains = ["{expected}"]\ncovers = ["cp312-win_amd64"]\n\n{recipe}'
        folder = make_extension_project(tmp_path / "my project", {"tests/test_wheel_contents.py": tests}, tables=tables)
        with (folder / "csrc" / "core.c").open("a") as source:
            source.write("#warning planted\n")
        return folder

    return make


def lines(done):
    return pytest.LineMatcher(done.stdout.splitlines())


def test_test_command_finds_the_wheel_and_the_settings_from_an_empty_folder(cibuildwheel, project, shown):
    done = cibuildwheel(project(shown("cibuildwheel.md", "In `test-command`"), expected="demo/absent.json"))
    assert done.returncode == 1
    lines(done).fnmatch_lines(["demo-1.0-*: found in *built wheel *", "FAILED *::contains *", "*= 1 failed, * passed*"])


def test_the_pip_front_end_gives_test_command_the_build_log(cibuildwheel, project, shown):
    done = cibuildwheel(project(shown("cibuildwheel.md", "The build log in `test-command`"), TESTS + LOG_TESTS))
    assert done.returncode == 0
    lines(done).fnmatch_lines(["*test_wheel_contents.py .. *", "*[[]log-compiler-warning[]]*"])


def test_audit_command_passes_and_the_teed_log_serves_the_wheelhouse(cibuildwheel, project, shown, execute):
    folder = project(shown("cibuildwheel.md", "In `audit-command`"))
    done = cibuildwheel(folder)
    assert done.returncode == 0
    lines(done).fnmatch_lines(["Auditing wheel...", "*test_wheel_contents.py . *", "demo-1.0-*: found in *"])

    [wheel] = (folder / "wheelhouse").iterdir()
    assert execute("wheelcheck", "check", wheel, cwd=folder, CIBUILDWHEEL="1").returncode == 0

    (folder / "all.log").write_text(done.stdout, encoding="utf-8")
    (folder / "tests" / "test_wheel_contents.py").write_text(TESTS + LOG_TESTS)
    done = execute(*shlex.split(shown("cibuildwheel.md", "On the wheelhouse")), cwd=folder)
    lines(done).fnmatch_lines(["*test_wheel_contents.py .. *", "FAILED wheelcheck::covers *", "*= 1 failed, * passed*"])


def test_only_targets_that_can_run_the_plugin_are_asked_to(tmp_path, shown, execute, monkeypatch):
    pytest.importorskip("cibuildwheel")
    from cibuildwheel.options import CommandLineArguments, compute_options
    from cibuildwheel.platforms import ALL_PLATFORM_MODULES

    files = {"tests/test_wheel_contents.py": TESTS, "tests/test_own.py": "def test(): pass"}
    monkeypatch.chdir(write_files(tmp_path, files | {"pyproject.toml": shown("cibuildwheel.md", "In `test-command`")}))
    without_us = set()
    for platform, module in ALL_PLATFORM_MODULES.items():
        everything = compute_options(platform, CommandLineArguments.defaults(), {})
        for target in module.all_python_configurations():
            options = everything.build_options(target.identifier)
            version = tuple(map(int, target.version.split(".")[:2]))
            can_run = platform in ("linux", "macos", "windows") and version >= (3, 10)
            assert ("pytest-wheelcheck" in options.test_requires) == can_run, target.identifier
            assert ("--wheelcheck" in options.test_command) == can_run, target.identifier
            if not can_run:
                without_us.add(options.test_command)
    [command] = without_us
    done = execute(sys.executable, *shlex.split(command)[1:], "-p", "no:wheelcheck", cwd=tmp_path)
    lines(done).fnmatch_lines(["*= 1 passed in *"])
