import pytest

from support.verdicts import command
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
    assert (finding.subjects, finding.paths) == (("yaml",), ("demo/a.py", "demo/b.py"))
    assert (finding.file, finding.line) == ("demo/a.py", 2)
    assert finding.hint.startswith("add pyyaml to")


@pytest.mark.parametrize(
    ("code", "requirements", "expected"),
    [
        ("import numpy", ["numpydoc; extra == 'docs'"], "needs numpy "),
        ("import pydantic", ["pydantic-core"], "needs pydantic "),
        ("import requests", ["types-requests"], "needs requests "),
        ("import fernlib", ["twig"], "it is not known what comes with twig"),
        ("import typing_extensions", ["twig"], "it is not known what comes with twig"),
        ("import _cffi_backend", [], "but cffi is not required"),
        ("from google import protobuf, auth", ["protobuf"], "needs google.auth "),
        ("import uvicorn", ["fastapi"], "needs uvicorn "),
        ("import exceptiongroup", ["anyio"], "on Python 3.11 and later"),
        ("import tzdata", ["django"], "on linux and macos"),
        ("import colorama", ["colorama; sys_platform == 'win32'"], "on linux and macos; there is only colorama"),
        ("import packaging", ["packaging; extra == 'test'"], 'only packaging; extra == "test"'),
        ("import tomli", ["tomli; python_version < '3.14'"], "on Python 3.14 and later"),
        ("import pkg_resources", ["demo-core"], "pkg_resources"),
        (BACKPORT, [], "on Python 3.10"),
        (FALLBACK, [], "on Python 3.10"),
    ],
)
def test_what_a_plain_install_does_not_require_is_reported(tmp_path, code, requirements, expected):
    [finding] = check(tmp_path, code, *requirements)
    assert finding.severity == "warning"
    assert expected in finding.message


@pytest.mark.parametrize(
    ("code", "requirement", "expected"),
    [
        ("import requests, urllib3", "requests", "urllib3 (with requests)"),
        ("import markupsafe, werkzeug.utils", "Flask>=3", "markupsafe (with flask), werkzeug (with flask)"),
        ("import certifi", "requests-oauthlib", "certifi (with requests-oauthlib)"),
        ("import uvicorn", "fastapi[standard]", "uvicorn (with fastapi)"),
        ("import pydantic_core", "pydantic>=2,<3", "pydantic_core (with pydantic)"),
        (BACKPORT, "pytest", "tomli (with pytest)"),
    ],
)
def test_what_a_requirement_always_brings_is_a_note(tmp_path, code, requirement, expected):
    [finding] = check(tmp_path, code, requirement)
    assert finding.severity == "note"
    assert finding.message.endswith(expected)


def test_only_the_systems_of_the_tags_count(tmp_path):
    [finding] = check(tmp_path, "import tzdata", "django", tag="py3-none-win_amd64")
    assert finding.severity == "note"
    assert check(tmp_path, "import colorama", "colorama; os_name == 'nt'", tag="py3-none-win_amd64") == []


@pytest.mark.parametrize(
    ("code", "requirement", "source"),
    [
        ("import fernwoodx", "fernwood-extensions", "fernwood-extensions"),
        ("import hub_core", "hub-client", "hub-client"),
        ("import fernlib", "demo-core", "demo-core"),
        ("import azure.identity", "azure-core", "azure-core"),
        ("import yaml", "twig", "twig"),
        ("import yaml", "flask[future]", "flask"),
        ("import pydantic_core", "pydantic<2", "pydantic"),
    ],
)
def test_an_unknown_requirement_lowers_a_finding_and_never_drops_it(tmp_path, code, requirement, source):
    [finding] = check(tmp_path, code, requirement)
    assert finding.severity == "note"
    assert finding.message.endswith(f"it may come with {source}, whose contents are not known")
    [finding] = check(tmp_path, code, f"{requirement}; extra == 'more'")
    assert finding.severity == "warning"


def test_no_unknown_requirement_is_singled_out_without_a_reason(tmp_path):
    [finding] = check(tmp_path, "import yaml", "twig", "acorn")
    assert finding.message.endswith("it may come with one of twig, acorn, whose contents are not known")
    [finding] = check(tmp_path, "import yaml", "twig", "demo-core")
    assert finding.message.endswith("it may come with demo-core, whose contents are not known")


@pytest.mark.parametrize(("name", "severity"), [("soupsieve", "note"), ("soupsieve_fork", "warning")])
def test_a_project_may_import_the_one_that_requires_it(tmp_path, name, severity):
    assert [each.severity for each in check(tmp_path, "import bs4", name=name)] == [severity]


def test_an_ignore_for_one_file_leaves_the_import_in_another(tmp_path, monkeypatch):
    files = {"demo/__init__.py": "from . import a, b", "demo/a.py": "import fernlib", "demo/b.py": "\nimport fernlib"}
    wheel = make_wheel(tmp_path, files)
    monkeypatch.chdir(tmp_path)

    def run(ignored):
        settings = f'[tool.wheelcheck.per-file-ignores]\n"{ignored}" = ["undeclared-dependency"]'
        (tmp_path / "pyproject.toml").write_text(settings)
        return command("check", wheel, "--select=undeclared-dependency")

    status, out, _ = run("demo/a.py")
    assert (status, "demo/b.py:2" in out, "demo/a.py" in out) == (1, True, False)
    assert run("demo/[ab].py")[0] == 0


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
        ("from azure.storage import blob", "azure-storage-blob"),
        ("import pymdownx.superfences", "pymdown-extensions"),
        ("import six", "six>=1 <2"),
        ("import passlib", "libpass"),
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
    assert check(tmp_path, code) == []


def test_the_standard_library_is_that_of_the_wheels_own_pythons(tmp_path):
    assert check(tmp_path, "import urllib2", python=">=2.7", tag="py2.py3-none-any") == []
    assert len(check(tmp_path, "import urllib2")) == 1


def test_an_extra_that_the_project_always_asks_for_counts(tmp_path):
    assert check(tmp_path, "import six", "demo[base]", "six; extra == 'base'") == []


def levels(found):
    return {subject: finding.severity for finding in found for subject in finding.subjects}


def test_a_plugin_may_count_on_its_host_and_what_that_brings(tmp_path):
    files = {"{dist_info}/entry_points.txt": "[pytest11]\ndemo = demo"}
    found = check(tmp_path, "import pytest, pluggy, filelock", files=files)
    assert levels(found) == {"filelock": "warning", "pluggy": "note"}


def test_a_library_that_also_has_a_plugin_is_imported_without_the_host(tmp_path):
    files = {"{dist_info}/entry_points.txt": "[pytest11]\ndemo = demo.plugin", "demo/plugin.py": "import pytest"}
    assert check(tmp_path, "X = 1", files=files) == []
    assert levels(check(tmp_path, "import packaging", files=files)) == {"packaging": "warning"}
    assert levels(check(tmp_path, "from . import plugin", files=files)) == {"pytest": "warning"}


@pytest.mark.parametrize(("name", "severity"), [("flask_demo", "note"), ("flasky", "warning"), ("my_flask", "warning")])
def test_a_host_that_only_the_name_tells_of_is_a_note(tmp_path, name, severity):
    found = check(tmp_path, "import flask, werkzeug, filelock", name=name)
    assert levels(found) == {"flask": severity, "werkzeug": severity, "filelock": "warning"}


def test_a_demo_under_main_does_not_make_a_module_optional(tmp_path):
    files = {"demo/a.py": "if __name__ == '__main__':\n    from . import b", "demo/b.py": "import ipdb"}
    assert [each.severity for each in check(tmp_path, "", files=files)] == ["warning"]


def test_a_development_tool_is_for_tests_alone(tmp_path):
    files = dict.fromkeys(["demo/helpers.py", "demo/testing.py", "demo/tests/a.py"], "import pytest")
    [finding] = check(tmp_path, "", "pytest; extra == 'dev'", "pytest; extra == 'all'", files=files)
    assert (finding.severity, finding.file) == ("warning", "demo/helpers.py")


@pytest.mark.parametrize(("name", "module"), [("demo", "latest"), ("contest", "report")])
def test_a_name_that_only_contains_test_does_not_excuse_a_development_tool(tmp_path, name, module):
    found = check(tmp_path, "X = 1", name=name, files={f"{name}/{module}.py": "import pytest"})
    assert [each.severity for each in found] == ["warning"]


def test_off_the_import_chain_the_level_goes_by_how_much_is_lost(tmp_path):
    files = {f"demo/part{number}.py": "" for number in range(8)} | {"demo/a.py": "import six, attr"}
    [finding] = check(tmp_path, "", files=files)
    assert finding.severity == "note"
    assert "attr (demo/a.py:1), six (demo/a.py:1)" in finding.message
    files |= {"demo/b.py": "import six", "demo/c.py": "from . import b"}
    assert [each.severity for each in check(tmp_path, "", files=files)] == ["warning", "note"]
    assert [each.severity for each in check(tmp_path, "", "idna", "h11", "zipp", files=files)] == ["warning", "note"]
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
    assert len(check(tmp_path, "import six", files=files, python=">=2.7", tag="py2.py3-none-any")) == 1
    files = {"demo/lib/six/__init__.py": "import six.moves", "demo/lib/six/moves.py": "import six"}
    assert check(tmp_path, "import sys\nsys.path.insert(0, lib)\nimport six", files=files) == []


def test_a_script_is_followed_unless_an_extra_provides_for_it(tmp_path):
    files = {"demo/cli.py": "import click", "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo.cli:main"}
    [finding] = check(tmp_path, "", "six", files=files)
    assert "`import demo.cli` needs click" in finding.message
    explained = "try:\n    import demo.app\nexcept ImportError:\n    raise ImportError('install demo[cli]')"
    found = check(tmp_path, "", files=files | {"demo/cli.py": explained, "demo/app.py": "import click"})
    assert [each.severity for each in found] == ["note"]
    files["demo/cli.py"] = "import rich, pygments"
    assert check(tmp_path, "", "rich; extra == 'cli'", files=files) == []
    files["demo/cli.py"] = "import pygments"
    assert [each.severity for each in check(tmp_path, "", "rich; extra == 'cli'", files=files)] == ["warning"]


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


@pytest.mark.parametrize(("module", "number"), [("format", 0), ("formatter", 1)])
def test_an_extra_for_developers_provides_only_for_the_module_of_its_name(tmp_path, module, number):
    assert len(check(tmp_path, "", "black; extra == 'format'", files={f"demo/{module}.py": "import black"})) == number


def test_the_same_import_is_judged_for_each_module_that_has_it(tmp_path):
    files = {f"demo/{module}.py": "import yaml" for module in ("a", "docs", "z")}
    [finding] = check(tmp_path, "", "pyyaml; extra == 'docs'", files=files)
    assert finding.paths == ("demo/a.py", "demo/z.py")


def test_a_module_may_need_what_an_extra_brings_at_one_remove(tmp_path):
    files = {"demo/web.py": "import starlette"}
    assert check(tmp_path, "", "fastapi; extra == 'web'", files=files) == []
    assert len(check(tmp_path, "", "flask; extra == 'web'", files=files)) == 1


def test_a_module_that_is_named_as_an_integration_is_still_named(tmp_path):
    [finding] = check(tmp_path, "X = 1", files={"demo/contrib/numpy.py": "import numpy"})
    assert (finding.severity, finding.subjects) == ("note", ("numpy",))


def test_what_the_only_module_needs_is_needed(tmp_path):
    [finding] = check(tmp_path, "__version__ = '1.0'", files={"demo/locks.py": "import six"})
    assert finding.severity == "warning"
    [finding] = check(tmp_path, "def lock(): ...", files={"demo/locks.py": "import six"})
    assert finding.severity == "note"


@pytest.mark.parametrize(
    ("module", "named"),
    [
        ("jinja2.ext", "jinja2"),
        ("zope.interface", "zope-interface"),
        ("fernlib.fronds", "the project that provides fernlib"),
        ("zope.fern.fronds", "the project that provides zope.fern"),
    ],
)
def test_the_hint_names_a_project_only_if_the_table_does(tmp_path, module, named):
    [finding] = check(tmp_path, f"import {module}")
    assert finding.hint.startswith(f"add {named} to")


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
    assert found("Requires-Dist: acme-greeter\n") == []
    for project in ("greeter", "acme-common"):
        assert [each.severity for each in found(f"Requires-Dist: {project}\n")] == ["note"]


def test_a_plugin_that_the_wheel_registers_for_itself_needs_its_imports(tmp_path):
    def found(group, scripts="[console_scripts]\ndemo = demo:main\n"):
        files = {"demo/plugins/__init__.py": "", "demo/plugins/six.py": "import six"}
        files["{dist_info}/entry_points.txt"] = f"{scripts}[{group}]\nsix = demo.plugins.six:Plugin"
        return [each.severity for each in check(tmp_path, "import sys\nsys.path.append(folder)", files=files)]

    assert found("demo.checks") == ["warning"]
    assert found("other.checks") == ["note"]
    assert found("demo.checks", scripts="") == ["note"]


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


@pytest.mark.parametrize(("package", "number"), [("demo", 0), ("demo_sdk", 1)])
def test_the_package_with_the_projects_exact_name_is_the_main_one(tmp_path, package, number):
    files = {"demo/__init__.py": "", "demo_sdk/__init__.py": "", f"{package}/__init__.py": "import aiohttp"}
    assert len(check(tmp_path, "", "aiohttp; extra == 'async'", name="demo_sdk", files=files)) == number


@pytest.mark.parametrize(
    ("init", "framework", "severity"),
    [
        ("class Server: pass", "Django", "note"),
        ("class Server: pass", "Flask", "warning"),
        ("from . import a", "Django", "warning"),
        ("", "Django", "warning"),
    ],
)
def test_a_framework_in_the_classifiers_may_be_the_users_own(tmp_path, init, framework, severity):
    files = {"demo/__init__.py": init} | {f"demo/{name}.py": "import django" for name in "abc"}
    path = make_wheel(tmp_path, files, metadata=f"Classifier: Framework :: {framework}\n")
    assert [finding.severity for finding in findings(path, "undeclared-dependency")] == [severity]


@pytest.mark.parametrize(("name", "severity"), [("kite_redis", "warning"), ("kite_cache", "note")])
def test_the_core_of_a_family_does_not_bring_what_an_adapter_is_named_for(tmp_path, name, severity):
    [finding] = check(tmp_path, "import redis", "kite-core", name=name)
    assert finding.severity == severity


@pytest.mark.parametrize(
    ("setting", "fails"),
    [
        ("use_cache = True", True),
        ("use_cache = False", False),
        ("use_cache = True\nif os.getenv('PLAIN'):\n    use_cache = False", False),
        ("use_cache = True\ndef probe():\n    global use_cache\n    use_cache = False\nprobe()", False),
    ],
)
def test_a_flag_that_is_always_set_guards_nothing(tmp_path, setting, fails):
    assert bool(check(tmp_path, f"{setting}\nif use_cache:\n    import redis")) == fails


@pytest.mark.parametrize(("backends", "severity"), [(["numpy", "dask", "torch"], "note"), (["a", "b", "c"], "warning")])
def test_backends_among_which_users_choose_are_not_the_heart_of_a_package(tmp_path, backends, severity):
    files = {f"demo/{name}/__init__.py": "import numpy, dask, torch" for name in backends}
    assert {finding.severity for finding in check(tmp_path, "def convert(): pass", files=files)} == {severity}
