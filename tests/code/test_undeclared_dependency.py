import pytest

from support.wheels import findings, make_wheel

BACKPORT = "if sys.version_info >= (3, 11):\n    import tomllib\nelse:\n    import tomli"
FALLBACK = "try:\n    import tomllib\nexcept ImportError:\n    import tomli"


def check(folder, init, *requirements, files=None, python=">=3.10", name="demo", **options):
    metadata = f"Requires-Python: {python}\n" + "".join(f"Requires-Dist: {each}\n" for each in requirements)
    path = make_wheel(folder, {f"{name}/__init__.py": init, **(files or {})}, metadata=metadata, name=name, **options)
    return findings(path, "undeclared-dependency")


def test_an_import_on_the_way_is_named_once_with_its_project(tmp_path):
    files = {"demo/a.py": "\nimport yaml\nfrom . import b", "demo/b.py": "from yaml import load"}
    [finding] = check(tmp_path, "from .a import x", files=files)
    assert finding.message == "`import demo` needs yaml (demo/a.py:2), but pyyaml is not required"
    assert finding.hint.startswith("add pyyaml to")


@pytest.mark.parametrize(
    ("code", "requirements", "expected"),
    [
        ("import requests, urllib3", ["requests"], "urllib3"),
        ("import requests, requests_oauthlib", ["requests-oauthlib"], "needs requests "),
        ("import packaging", ["packaging; extra == 'test'"], 'only packaging; extra == "test"'),
        ("import tomli", ["tomli; python_version < '3.14'"], "on Python 3.14 and later"),
        ("import pkg_resources", ["demo-core"], "pkg_resources"),
        ("import hub_client, hub_core", ["hub-client"], "needs hub_core "),
        (BACKPORT, [], "on Python 3.10"),
        (FALLBACK, [], "on Python 3.10"),
    ],
)
def test_what_a_plain_install_does_not_require_is_reported(tmp_path, code, requirements, expected):
    [finding] = check(tmp_path, code, *requirements)
    assert expected in finding.message


@pytest.mark.parametrize(
    ("code", "requirement"),
    [
        ("import PIL.Image", "Pillow"),
        ("import dateutil", "python-dateutil"),
        ("import attr, attrs", "attrs"),
        ("import bson, pymongo", "pymongo"),
        ("import iso639", "python-iso639"),
        ("from zope.interface import x", "zope.interface"),
        ("from google.protobuf import x", "protobuf"),
        ("import colorama", "colorama; sys_platform == 'win32'"),
        ("import yaml", "server[yaml]"),
        ("import six", "six>=1 <2"),
        ("import passlib", "libpass"),
        ("import pydantic, pydantic_core", "pydantic"),
        ("import skfuzzy", "scikit-fuzzy"),
        (BACKPORT, "tomli; python_version < '3.11'"),
        (FALLBACK, "tomli; python_full_version < '3.11'"),
    ],
)
def test_a_requirement_covers_its_import_names(tmp_path, code, requirement):
    assert check(tmp_path, code, requirement) == []


@pytest.mark.parametrize(
    "code",
    [
        "import os, tomllib, annotationlib, distutils, winreg, __main__",
        "try:\n    import six\nexcept ImportError:\n    six = None",
        "try:\n    import six\nexcept ImportError:\n    raise ImportError('install six')\nfrom six import moves",
        "if TYPE_CHECKING:\n    import six",
        "if sys.version_info < (3, 8):\n    import six",
        "def f():\n    import six",
        '"""\nimport six\n"""',
    ],
)
def test_standard_and_guarded_imports_need_no_requirement(tmp_path, code):
    assert check(tmp_path, code, files={"demo/contrib/arrays.py": "import numpy"}) == []


def test_the_standard_library_is_that_of_the_wheels_own_pythons(tmp_path):
    assert check(tmp_path, "import urllib2", python=">=2.7", tag="py2.py3-none-any") == []
    assert len(check(tmp_path, "import urllib2")) == 1


def test_an_extra_that_the_project_always_asks_for_counts(tmp_path):
    assert check(tmp_path, "import six", "demo[base]", "six; extra == 'base'") == []


def levels(found):
    return {finding.message.split()[3]: finding.severity for finding in found}


def test_a_plugin_may_count_on_its_host_but_not_for_everything(tmp_path):
    files = {"{dist_info}/entry_points.txt": "[pytest11]\ndemo = pytest_demo"}
    found = check(tmp_path, "import pytest, pluggy, filelock", name="pytest_demo", files=files)
    assert levels(found) == {"filelock": "warning", "pluggy": "note"}


def test_a_host_that_only_the_name_tells_of_is_a_note(tmp_path):
    assert levels(check(tmp_path, "import flask", name="flask_demo")) == {"flask": "note"}
    assert check(tmp_path, "import flask", "flask; extra == 'test'", name="flask_demo") == []
    assert check(tmp_path, "", name="flask_demo", files={"flask_demo/views.py": "import flask"}) == []


def test_a_demo_under_main_does_not_make_a_module_optional(tmp_path):
    files = {"demo/a.py": "if __name__ == '__main__':\n    from . import b", "demo/b.py": "import ipdb"}
    assert [each.severity for each in check(tmp_path, "", files=files)] == ["warning"]


@pytest.mark.parametrize(("name", "severity"), [("pytest_demo", "note"), ("demo", "warning")])
def test_a_plugin_may_count_on_the_framework_in_its_classifiers(tmp_path, name, severity):
    files = {f"{name}/__init__.py": "import pytest, IPython"}
    path = make_wheel(tmp_path, files, name=name, metadata="Classifier: Framework :: IPython\n")
    assert [each.severity for each in findings(path, "undeclared-dependency") if "IPython" in each.message] == [
        severity
    ]


def test_a_part_of_a_family_has_to_require_what_it_adds(tmp_path):
    found = check(tmp_path, "import six, redis, filelock", "demo-core", name="demo_redis")
    assert levels(found) == {"filelock": "warning", "redis": "warning", "six": "note"}
    assert levels(check(tmp_path, "import filelock", "demo2==1.0")) == {"filelock": "note"}


def test_the_message_says_that_another_requirement_may_bring_it(tmp_path):
    [finding] = check(tmp_path, "import requests, urllib3", "requests")
    assert "another requirement may happen to bring it" in finding.message


def test_a_development_tool_is_for_tests_alone(tmp_path):
    files = dict.fromkeys(["demo/helpers.py", "demo/testing.py", "demo/tests/a.py"], "import pytest")
    [finding] = check(tmp_path, "", "pytest; extra == 'dev'", files=files)
    assert (finding.severity, finding.paths) == ("warning", ("demo/helpers.py",))


def test_off_the_import_chain_the_level_goes_by_how_much_is_lost(tmp_path):
    files = {f"demo/part{number}.py": "" for number in range(8)} | {"demo/a.py": "import six, attr"}
    [finding] = check(tmp_path, "", files=files)
    assert finding.severity == "note"
    assert "attr (demo/a.py:1), six (demo/a.py:1)" in finding.message
    files |= {"demo/b.py": "import six", "demo/c.py": "from . import b"}
    assert [each.severity for each in check(tmp_path, "", files=files)] == ["warning", "note"]
    assert [each.severity for each in check(tmp_path, "", "one", "two", "three", files=files)] == ["note"]
    assert check(tmp_path, "", "six; extra == 'a'", "attrs; extra == 'a'", files=files) == []


def test_a_script_that_ships_as_a_file_is_followed_too(tmp_path):
    files = {"{data}/scripts/tool": "#!python\nimport click\nfrom demo import cli", "demo/cli.py": "import six"}
    found = check(tmp_path, "", files=files)
    assert [each.message.partition(" (")[0] for each in found] == [
        "a script needs click",
        "`import demo.cli` needs six",
    ]


def test_an_extension_hides_the_source_beside_it(tmp_path):
    files = {"demo/fast.py": "import six", "demo/fast.abi3.so": ""}
    assert check(tmp_path, "from . import fast", files=files) == []
    assert check(tmp_path, "from . import fast", files=files | {"a1__mypyc.abi3.so": ""})


def test_a_bundled_module_is_found_through_the_path(tmp_path):
    files = {"demo/lib/six.py": ""}
    assert check(tmp_path, "import sys\nsys.path.insert(0, lib)\nimport six", files=files) == []
    assert len(check(tmp_path, "import six", files=files)) == 1
    files = {"demo/lib/six/__init__.py": "import six.moves", "demo/lib/six/moves.py": "import six"}
    assert check(tmp_path, "import sys\nsys.path.insert(0, lib)\nimport six", files=files) == []


def test_a_script_is_followed_unless_an_extra_provides_for_it(tmp_path):
    files = {"demo/cli.py": "import click", "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo.cli:main"}
    [finding] = check(tmp_path, "", "six", files=files)
    assert "`import demo.cli` needs click" in finding.message
    explained = "try:\n    import demo.app\nexcept ImportError:\n    raise ImportError('install demo[cli]')"
    found = check(tmp_path, "", files=files | {"demo/cli.py": explained, "demo/app.py": "import click"})
    assert [each.severity for each in found] == ["note"]
    files["demo/cli.py"] = "import click, colorama"
    assert check(tmp_path, "", "click; extra == 'cli'", files=files) == []


SCRIPT = {"{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo.cli:main"}


@pytest.mark.parametrize(
    ("code", "severities"),
    [
        ("def main():\n    import click", ["warning"]),
        ("def main():\n    from .app import run", ["warning"]),
        ("def main():\n    if wanted:\n        from .app import run", ["note"]),
        ("def main():\n    try:\n        import click\n    except ImportError:\n        exit('get click')", ["note"]),
        ("def main(): ...\ndef other():\n    from .app import run", ["note"]),
        ("def main(): ...\nclass A:\n    def main(self):\n        import click", ["note"]),
    ],
)
def test_a_script_runs_the_bare_imports_of_its_function(tmp_path, code, severities):
    found = check(tmp_path, "", files=SCRIPT | {"demo/cli.py": code, "demo/app.py": "import click"})
    assert [each.severity for each in found] == severities


def test_an_extra_for_developers_does_not_provide_for_a_script(tmp_path):
    files = SCRIPT | {"demo/cli.py": "import click"}
    [finding] = check(tmp_path, "", "click; extra == 'docs'", files=files)
    assert finding.severity == "warning"
    assert check(tmp_path, "", "click; extra == 'docs'", "click; extra == 'cli'", files=files) == []


def test_what_the_only_module_needs_is_needed(tmp_path):
    [finding] = check(tmp_path, "__version__ = '1.0'", files={"demo/locks.py": "import six"})
    assert finding.severity == "warning"
    [finding] = check(tmp_path, "def lock(): ...", files={"demo/locks.py": "import six"})
    assert finding.severity == "note"


@pytest.mark.parametrize(("module", "named"), [("jinja2.ext", "jinja2"), ("zope.interface", "zope.interface")])
def test_the_hint_names_what_tells_the_project(tmp_path, module, named):
    [finding] = check(tmp_path, f"import {module}")
    assert f"provides {named} to" in finding.hint


@pytest.mark.parametrize(
    "code", ["from acme.greeter import hello", "from acme import greeter", "from .. import greeter"]
)
def test_a_sibling_in_a_shared_namespace_has_to_be_required(tmp_path, code):
    def found(metadata):
        files = {"acme/server/__init__.py": f"{code}\nfrom acme.server import app", "acme/server/app.py": ""}
        return findings(make_wheel(tmp_path, files, name="acme_server", metadata=metadata), "undeclared-dependency")

    [finding] = found("Requires-Dist: six\n")
    assert finding.message.startswith("`import acme.server` needs acme.greeter (acme/server/__init__.py:1)")
    assert "provides acme.greeter to" in finding.hint
    for project in ("acme-greeter", "greeter", "acme-core"):
        assert found(f"Requires-Dist: {project}\n") == []


def test_a_plugin_that_the_wheel_registers_for_itself_needs_its_imports(tmp_path):
    def found(group, scripts="[console_scripts]\ndemo = demo:main\n"):
        files = {"demo/plugins/__init__.py": "", "demo/plugins/six.py": "import six"}
        files["{dist_info}/entry_points.txt"] = f"{scripts}[{group}]\nsix = demo.plugins.six:Plugin"
        return [each.severity for each in check(tmp_path, "import sys\nsys.path.append(folder)", files=files)]

    assert found("demo.checks") == ["warning"]
    assert found("other.checks") == []
    assert found("demo.checks", scripts="") == []


def test_what_a_script_tells_users_to_install_may_bring_the_rest(tmp_path):
    code = "try:\n    import frames\nexcept ImportError:\n    raise SystemExit('install frames')\nimport numpy"
    files = SCRIPT | {"demo/cli.py": code}
    assert [each.severity for each in check(tmp_path, "", files=files)] == ["note"]
    assert [each.severity for each in check(tmp_path, "", "frames", files=files)] == ["warning"]


def test_a_script_may_tell_what_to_install_after_the_import(tmp_path):
    code = "import numpy\ntry:\n    import frames\nexcept ImportError:\n    raise SystemExit('install frames')"
    files = SCRIPT | {"demo/cli.py": code}
    assert [each.severity for each in check(tmp_path, "", files=files)] == ["note"]
    assert [each.severity for each in check(tmp_path, "", "frames", files=files)] == ["warning"]


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("try:\n    from importlib.metadata import version\nexcept ImportError:\n    import pkg_resources", "note"),
        ("import pkg_resources", "warning"),
    ],
)
def test_the_environments_of_old_pythons_have_setuptools(tmp_path, code, severity):
    assert [each.severity for each in check(tmp_path, code, python=">=3.7")] == [severity]


@pytest.mark.parametrize(
    ("init", "more", "severity"),
    [
        ("def run(): ...", {}, "note"),
        ("import demo_games", {}, "warning"),
        ("", {"{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo_games:main"}, "warning"),
    ],
)
def test_a_package_beside_the_main_one_may_be_an_add_on(tmp_path, init, more, severity):
    files = {"demo_games/__init__.py": "import arcade", **more}
    assert [each.severity for each in check(tmp_path, init, files=files)] == [severity]
