"""What the command imports. Most of a small check's time goes into that."""

import subprocess
import sys

from support.wheels import make_wheel

# A module is loaded after its package, so a package stands for all of its modules.
SLOW_PARTS = """
    _analysis.assets.references _analysis.binaries.loader _analysis.compare.source _analysis.description
    _analysis.running _analysis.sdist _backends _checks.hints _checks.matchers _log _sources.building
    _sources.installing _wheel.binaries _wheel.sdistfile
""".split()
SLOW_LIBRARIES = ["concurrent.futures", "docutils", "html.parser", "tarfile", "tomllib", "urllib3"]


def test_a_check_of_a_plain_wheel_loads_no_code_for_what_it_lacks(tmp_path):
    (tmp_path / ".git").mkdir()  # This ends the search for the wheel's project.
    script = "import sys; from pytest_wheelcheck._cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "check", make_wheel(tmp_path)]
    words = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert "PASSED" in words
    assert [part for part in SLOW_PARTS if f"pytest_wheelcheck.{part}" in words] == []
    assert [library for library in SLOW_LIBRARIES if library in words] == []


def test_a_module_in_the_working_folder_does_not_replace_a_library(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": "", "demo/index.html": "<p>Hello</p>"})
    for name in ("argparse", "html"):  # The first is imported at the start, and the second when a page is found.
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the code of the project was run')")
    command = [sys.executable, "-m", "pytest_wheelcheck", "check", wheel]
    assert "PASSED" in subprocess.check_output(command, cwd=tmp_path, text=True)
