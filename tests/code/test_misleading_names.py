"""A fault stays a fault whatever its project or its module is called. Only structure excuses code."""

import pytest

from pytest_wheelcheck import Wheel
from support.wheels import findings, make_wheel

LINUX = "cp312-cp312-manylinux_2_28_x86_64"
FAULTS = {
    "missing-module": "import {top}.formats\n",
    "missing-data-file": "from pathlib import Path\n(Path(__file__).parent / 'rates.json').read_text()\n",
    "syntax-error": "def rate(\n",
    "python-floor-too-low": "import tomllib\n",
}
MODULES = (
    "generate_report email_templates mac_address win_rate build setup templates docs demo sample benchmark tools "
    "scripts testing ab_test test_drive vendor_orders setup_wizard gen_ids mock_trial"
).split()
PACKAGES = "build setup templates email_templates blueprints tools vendors external code_examples test_bench".split()


def failing_rules(folder, files, top="acme", **options):
    files = {f"{top}/__init__.py": "", **files}
    path = make_wheel(folder, files, name=top, metadata="Requires-Python: >=3.10\n", **options)
    return sorted(finding.rule for finding in Wheel(path).check(select=list(FAULTS)) if finding.severity != "note")


@pytest.mark.parametrize(
    "path",
    [
        *(f"{project}/report.py" for project in ("gpu_monitor", "mac_lookup", "linux_notes", "demo_tools")),
        *(f"acme/{module}.py" for module in MODULES),
        *(f"acme/{package}/report.py" for package in PACKAGES),
    ],
)
def test_a_word_in_a_name_excuses_nothing(tmp_path, path):
    top, package = path.partition("/")[0], path.rpartition("/")[0]
    for rule, code in FAULTS.items():
        files = {f"{package}/__init__.py": "", path: code.format(top=top)}
        assert failing_rules(tmp_path, files, top) == [rule]


@pytest.mark.parametrize(
    ("path", "start"),
    [
        ("acme/tests/helpers.py", ""),
        ("acme/examples/report.py", ""),
        ("acme/_vendor/report.py", ""),
        ("acme/project_template/report.py", ""),
        ("acme/conftest.py", ""),
        ("acme/report_test.py", "def test_report(): ...\n"),
        ("acme/tests.py", "import unittest\n"),
        ("acme/setup.py", "import setuptools\n"),
    ],
)
def test_structure_excuses_what_no_ordinary_module_imports(tmp_path, path, start):
    files = {path: f"{start}import acme.formats\n"}
    assert failing_rules(tmp_path, files) == []
    module = path.removesuffix(".py").replace("/", ".")
    assert failing_rules(tmp_path, files | {"acme/api.py": f"import {module}"}) == ["missing-module"]


@pytest.mark.parametrize(
    ("tag", "init", "module", "absent", "levels"),
    [
        (LINUX, "if sys.platform == 'win32':\n    from . import console", "console", "_native", []),
        (LINUX, "", "console", "_native", ["warning"]),
        (LINUX, "", "windows", "_native", ["note"]),
        (LINUX, "", "console", "_native_win32", ["note"]),
        (LINUX, "", "win_rate", "_native", ["warning"]),
        (LINUX, "", "linux", "_native", ["warning"]),
        ("py3-none-any", "", "windows", "_native", ["warning"]),
        ("py3-none-any", "if sys.platform == 'win32':\n    from . import console", "console", "_native", ["warning"]),
    ],
)
def test_only_the_tags_let_a_module_be_in_another_systems_wheel(tmp_path, tag, init, module, absent, levels):
    files = {"demo/__init__.py": f"import sys\n{init}", f"demo/{module}.py": f"import demo.{absent}"}
    assert [each.severity for each in findings(make_wheel(tmp_path, files, tag=tag), "missing-module")] == levels


@pytest.mark.parametrize("summary", ["Parse dates with rules instead of guesses", "A meta-package", "Deprecated"])
def test_a_summary_does_not_excuse_a_wheel_that_installs_nothing(tmp_path, summary):
    assert findings(make_wheel(tmp_path, {}, metadata=f"Summary: {summary}\n"), "empty-wheel")


def test_the_package_with_the_projects_very_name_is_the_main_one(tmp_path):
    for broken, severity in [("kite_sdk", "error"), ("kite", "warning")]:
        files = {"kite_sdk/__init__.py": "", "kite/__init__.py": "", f"{broken}/__init__.py": f"import {broken}.gone"}
        [finding] = findings(make_wheel(tmp_path, files, name="kite_sdk"), "missing-module")
        assert finding.severity == severity


@pytest.mark.parametrize(("specifier", "count"), [("==2.1.*", 0), (">=2.1", 1)])
def test_a_set_of_pinned_extras_is_a_metapackage(tmp_path, specifier, count):
    metadata = f"Provides-Extra: gpu\nRequires-Dist: fern{specifier}; extra == 'gpu'\n"
    assert len(findings(make_wheel(tmp_path, {}, metadata=metadata), "empty-wheel")) == count


@pytest.mark.parametrize(
    ("path", "levels"),
    [
        ("tests/id_rsa", []),
        ("mock_server/id_rsa", ["note"]),
        ("email_templates/id_rsa", ["note"]),
        ("id_rsa", ["warning"]),
    ],
)
def test_a_word_in_its_path_does_not_hide_a_secret(tmp_path, path, levels):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": "", f"demo/{path}": "key"})
    assert [each.severity for each in findings(wheel, "secret-file")] == levels


@pytest.mark.parametrize("test", ["use_cache", "debug", "has_header", "env", "options.use_cache", "options.enabled"])
def test_the_name_of_a_callers_choice_excuses_nothing(tmp_path, test):
    code = f"def load({test.partition('.')[0]}):\n    if {test}:\n        import tomllib\n"
    assert failing_rules(tmp_path, {"acme/report.py": code}) == ["python-floor-too-low"]


def test_a_flag_that_records_an_import_guards_whatever_its_name(tmp_path):
    code = "try:\n    import tomllib\n    OK = True\nexcept ImportError:\n    OK = False\n"
    assert not failing_rules(tmp_path, {"acme/report.py": code + "def load():\n    if OK:\n        import tomllib\n"})


@pytest.mark.parametrize(
    ("init", "beside", "expected"),
    [
        ("", "test_it.py", []),
        ("", "other.py", ["missing-module"]),
        ("def run():\n    from .vendor_tests import uses\n", "test_it.py", ["missing-module"]),
    ],
)
def test_a_folder_named_for_tests_must_also_be_used_as_one(tmp_path, init, beside, expected):
    folder = {"__init__.py": "", "uses.py": "from .copy import a\n", beside: "def test_it(): pass\n"}
    files = {f"acme/vendor_tests/{name}": code for name, code in folder.items()}
    assert failing_rules(tmp_path, files | {"acme/__init__.py": init}) == expected


@pytest.mark.parametrize(
    ("head", "init", "expected"),
    [
        ("# This file is generated by make.py.\n", "", []),
        ("", "", ["missing-data-file"]),
        ("# This file is generated by make.py.\n", "from . import make\n", ["missing-data-file"]),
    ],
)
def test_a_generator_is_known_by_what_it_made(tmp_path, head, init, expected):
    files = {"acme/__init__.py": init, "acme/make.py": FAULTS["missing-data-file"], "acme/rates.py": head}
    assert failing_rules(tmp_path, files) == expected


@pytest.mark.parametrize(
    ("condition", "init", "expected"),
    [
        ("kind == 'toml'", "", []),
        ("True", "", ["python-floor-too-low"]),
        ("kind == 'toml'", "from . import timing\n", ["python-floor-too-low"]),
    ],
)
def test_one_option_of_a_script_that_nothing_starts_may_need_a_newer_python(tmp_path, condition, init, expected):
    code = (
        f"def main(kind):\n    if {condition}:\n        import tomllib\nif __name__ == '__main__':\n    main(input())\n"
    )
    assert failing_rules(tmp_path, {"acme/__init__.py": init, "acme/timing.py": code}) == expected
