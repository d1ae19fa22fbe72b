"""The recipes of docs/cibuildwheel.md. All tests but the first two run cibuildwheel itself."""

import json
import shlex

import pytest

from support.projects import make_extension_project, write_files

WHEELHOUSE = "On the wheelhouse"
TEST_COMMAND = "In `test-command`"
WITH_LOG = "The build log in `test-command`"
AUDIT_COMMAND = "In `audit-command`"

FILES = {
    "demo/__init__.py": "from pathlib import Path\n\nUNITS = Path(__file__).with_name('units.json')\n",
    "demo/units.json": "{}",
    "MANIFEST.in": "include demo/units.json\n",
    "tests/test_answer.py": "from demo import _core\n\ndef test_answer(): assert _core.answer()\n",
    "tests/test_wheel_contents.py": "def test_wheel(wheel): wheel.assert_extension('demo._core')\n",
}
LOST_FILE = {"MANIFEST.in": ""}
LOG_TEST = {
    "tests/test_wheel_contents.py": (
        "def test_log(wheel, build_log):\n"
        "    build_log.assert_describes(wheel)\n"
        "    build_log.assert_no_warnings(tool='compiler')\n"
    )
}
WARNING_FOR_311 = "#if PY_MINOR_VERSION == 11\n#warning planted\n#endif\n"
FRONT_ENDS = {
    "build": {},
    "pip": {"CIBW_BUILD_FRONTEND": "pip", "CIBW_BUILD_VERBOSITY": "1"},
    "uv": {"CIBW_BUILD_FRONTEND": "uv"},
}


@pytest.fixture
def recipe(shown):
    return lambda heading: shown("cibuildwheel.md", heading)


@pytest.fixture
def project(tmp_path):
    def make(tables="", files=None, c_code=""):
        folder = make_extension_project(tmp_path / "my project", FILES | (files or {}), tables=tables)
        with (folder / "csrc" / "core.c").open("a") as source:
            source.write(c_code)
        return folder

    return make


@pytest.fixture
def cause_of(execute, tmp_path):
    """What `wheelcheck log` gives as the cause of a failed run."""

    def cause_of(done):
        assert done.returncode != 0
        (tmp_path / "failed.log").write_text(done.stdout, encoding="utf-8")
        return json.loads(execute("wheelcheck", "log", "failed.log", "--format", "json", cwd=tmp_path).stdout)["cause"]

    return cause_of


@pytest.fixture
def options_of_every_target(tmp_path, monkeypatch):
    """What cibuildwheel's option parser makes of a configuration, as (platform, target, options)."""
    pytest.importorskip("cibuildwheel")
    from cibuildwheel.options import CommandLineArguments, compute_options
    from cibuildwheel.platforms import ALL_PLATFORM_MODULES

    def parse(configuration):
        monkeypatch.chdir(write_files(tmp_path, {"pyproject.toml": configuration}))
        for platform, module in ALL_PLATFORM_MODULES.items():
            everything = compute_options(platform, CommandLineArguments.defaults(), {})
            for target in module.all_python_configurations():
                yield platform, target, everything.build_options(target.identifier)

    return parse


def lines(done):
    return pytest.LineMatcher(done.stdout.splitlines())


@pytest.mark.parametrize("heading", [TEST_COMMAND, WITH_LOG])
def test_only_targets_that_can_run_the_plugin_are_asked_to(recipe, options_of_every_target, heading):
    tables = recipe(heading).partition("\n\n")[0]
    override = recipe(TEST_COMMAND).partition("\n\n")[2]
    for platform, target, options in options_of_every_target(f"{tables}\n{override}"):
        version = tuple(map(int, target.version.split(".")[:2]))
        can_run = platform in ("linux", "macos", "windows") and version >= (3, 10)
        assert ("pytest-wheelcheck" in options.test_requires) == can_run, target.identifier
        assert ("--wheelcheck" in options.test_command) == can_run, target.identifier


def test_every_target_is_audited(recipe, options_of_every_target):
    commands = {options.audit_command[-1] for _, _, options in options_of_every_target(recipe(AUDIT_COMMAND))}
    assert commands == {'wheelcheck check "{wheel}"'}


@pytest.mark.cibuildwheel
class TestWheelhouse:
    def test_a_sound_project_passes(self, cibuildwheel, project, recipe):
        done = cibuildwheel(project(), recipe(WHEELHOUSE))
        assert done.returncode == 0
        lines(done).fnmatch_lines(["1 wheel produced in *", "*checks run*"])

    @pytest.mark.parametrize("front_end", FRONT_ENDS)
    def test_a_lost_file_fails_and_a_warning_stays_with_its_wheel(
        self, cibuildwheel, project, recipe, execute, docs, front_end
    ):
        folder = project(files=LOST_FILE | LOG_TEST, c_code=WARNING_FOR_311)
        done = cibuildwheel(folder, recipe(WHEELHOUSE), pythons="cp3{9,11}", **FRONT_ENDS[front_end])
        assert done.returncode == 1
        lines(done).fnmatch_lines(["2 wheels produced in *", "*[[]source-file-missing[]]*"])

        page = (docs / "cibuildwheel.md").read_text(encoding="utf-8")
        [command] = [line for line in page.splitlines() if line.startswith("pytest ")]
        done = execute(*shlex.split(command), "-k", "test_log", cwd=folder)
        lines(done).fnmatch_lines(["*#warning planted*", "FAILED *test_log[[]*cp311*", "*= 1 failed, 1 passed*"])

    @pytest.mark.parametrize("front_end", FRONT_ENDS)
    def test_a_compilers_error_is_the_cause(self, cibuildwheel, project, recipe, cause_of, front_end):
        done = cibuildwheel(project(c_code="#error planted\n"), recipe(WHEELHOUSE), **FRONT_ENDS[front_end])
        cause = cause_of(done)
        assert (cause["file"], cause["message"]) == ("csrc/core.c", "#error planted")

    def test_a_library_that_the_repair_cannot_find_is_the_cause(self, cibuildwheel, project, recipe, cause_of):
        tables = (
            "[tool.cibuildwheel]\n"
            'before-build = "cc -shared -x c /dev/null -o /tmp/libtide.so"\n'
            'environment = { LDFLAGS = "-L/tmp -Wl,--no-as-needed -ltide" }\n'
        )
        done = cibuildwheel(project(tables), recipe(WHEELHOUSE), GITHUB_ACTIONS="true", **FRONT_ENDS["uv"])
        assert cause_of(done)["message"].endswith('"libtide.so" could not be located')


@pytest.mark.cibuildwheel
class TestTestCommand:
    def test_a_sound_project_passes_with_the_plugin_and_without(self, cibuildwheel, project, recipe):
        done = cibuildwheel(project(recipe(TEST_COMMAND)), pythons="cp3{9,11}", **FRONT_ENDS["uv"])
        assert done.returncode == 0
        lines(done).fnmatch_lines(["*= 1 passed in *", "*cp39-* finished in *", "*test_wheel_contents.py . *"])

    def test_the_checkout_and_the_settings_are_found(self, cibuildwheel, project, recipe, cause_of):
        tables = f'[tool.wheelcheck]\ncontains = ["demo/py.typed"]\n\n{recipe(TEST_COMMAND)}'
        done = cibuildwheel(project(tables, LOST_FILE), **FRONT_ENDS["uv"])
        lines(done).fnmatch_lines_random(["FAILED *::source-file-missing*", "FAILED *::contains*"])
        assert cause_of(done)["tool"] == "wheelcheck"

    def test_the_log_of_a_sound_project_passes(self, cibuildwheel, project, recipe):
        tables = recipe(WITH_LOG) + '\n[tool.cibuildwheel.linux]\nenvironment = { CFLAGS = "-O1" }\n'
        done = cibuildwheel(project(tables, LOG_TEST))
        assert done.returncode == 0
        lines(done).fnmatch_lines(["*test_wheel_contents.py . *"])

    def test_a_warning_in_the_log_is_the_cause(self, cibuildwheel, project, recipe, cause_of):
        done = cibuildwheel(project(recipe(WITH_LOG), LOG_TEST, WARNING_FOR_311))
        lines(done).fnmatch_lines(["FAILED *test_log*"])
        assert "warning" in cause_of(done)["message"]


@pytest.mark.cibuildwheel
class TestAuditCommand:
    """With any other front end than uv, the audit downloads virtualenv from outside the package index."""

    def test_a_sound_project_passes(self, cibuildwheel, project, recipe):
        tables = f'[tool.wheelcheck]\ncovers = ["cp312-win_amd64"]\n\n{recipe(AUDIT_COMMAND)}'
        done = cibuildwheel(project(tables), pythons="cp39", **FRONT_ENDS["uv"])
        assert done.returncode == 0
        lines(done).fnmatch_lines(["Running audit command: wheelcheck check *", "*checks run*"])

    def test_a_lost_file_is_the_cause(self, cibuildwheel, project, recipe, cause_of):
        folder = project(recipe(AUDIT_COMMAND), LOST_FILE)
        done = cibuildwheel(folder, pythons="cp39", GITHUB_ACTIONS="true", **FRONT_ENDS["uv"])
        cause = cause_of(done)
        assert (cause["tool"], "units.json" in cause["message"]) == ("wheelcheck", True)
