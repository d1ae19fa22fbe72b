import json

import pytest

from support.projects import commit_all, make_sdist, write_files
from support.verdicts import command, fails, refuses

SHIPPED = {"demo/__init__.py": "", "demo/core.py": ""}


def source(folder, files, prefix=""):
    return write_files(folder / "project", {prefix + name: data for name, data in files.items()})


def rule_paths(wheel, project):
    report = json.loads(command("check", wheel.path, "--source", project, "--format", "json").out)
    findings = [finding for finding in report["wheels"][0]["findings"] if not finding["rule"].startswith("upload-")]
    return {(finding["rule"], path) for finding in findings for path in finding["paths"]}


@pytest.mark.parametrize("prefix", ["", "src/", "python/lib/"])
@pytest.mark.parametrize("as_sdist", [False, True])
def test_both_ways_in_any_layout(made, tmp_path, prefix, as_sdist):
    project = source(tmp_path, SHIPPED | {"demo/sub/__init__.py": "", "demo/a.json": "{}"}, prefix)
    project = make_sdist(project, tmp_path) if as_sdist else commit_all(project)
    wheel = made(SHIPPED | {"demo/stale.py": ""})
    assert rule_paths(wheel, project) == {
        ("source-file-missing", "demo/sub/__init__.py"),
        ("source-file-missing", "demo/a.json"),
        ("file-not-in-source", "demo/stale.py"),
    }
    assert "(and 2 more problems)" in fails(wheel.assert_matches_source, project)
    wheel.assert_matches_source(project, ignore_files=["demo/sub/**", "**/*.json", "demo/stale.py"])


def test_a_namespace_package(made, tmp_path):
    project = source(tmp_path, {"ns/a/__init__.py": "", "ns/a/more.py": ""}, "src/")
    assert "ns/a/more.py" in fails(made({"ns/a/__init__.py": ""}).assert_matches_source, project)


def test_another_portion_of_a_namespace_is_another_wheels(made, tmp_path):
    project = source(tmp_path, {"ns/a/__init__.py": "", "ns/b/__init__.py": ""})
    made({"ns/a/__init__.py": ""}, name="ns_a").assert_matches_source(project)
    assert "ns/b/__init__.py" in fails(made({"ns/a/__init__.py": ""}, name="ns").assert_matches_source, project)


def test_a_template_is_data_whatever_its_ending(made, tmp_path):
    project = source(tmp_path, SHIPPED | {"demo/templates/main.cpp": "", "demo/src/templates/vector.hpp": ""})
    message = fails(made(SHIPPED).assert_matches_source, project)
    assert "main.cpp" in message
    assert "vector.hpp" not in message


@pytest.mark.parametrize(
    ("path", "is_missed"),
    [
        ("templates/.gitignore", True),
        ("templates/.github/ci.yml", True),
        ("templates/LICENSE", True),
        ("app_template/pyproject.toml", True),
        ("{{name}}/tests/test_a.py", True),
        (".env.example", True),
        ("static/.well-known/a.json", True),
        ("static/.eslintrc", False),
        ("templates/.gitkeep", False),
        ("templates/.DS_Store", False),
        ("templates/tests/test_a.py", False),
        ("tests/templates/.gitignore", False),
        ("tests/.env.example", False),
        (".github/ISSUE_TEMPLATE/bug.yml", False),
    ],
)
def test_what_the_package_writes_out_is_missed_whatever_its_name(made, tmp_path, path, is_missed):
    project = source(tmp_path, SHIPPED | {f"demo/{path}": ""})
    assert rule_paths(made(SHIPPED), project) == ({("source-file-missing", f"demo/{path}")} if is_missed else set())


FAST = "Extension('demo._fast', ['demo/fast.c'])"
BUILT = {"demo/_other.abi3.so": ""}


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"setup.py": f"setup(ext_modules=[{FAST}])"}, "warning"),
        ({"setup.py": f"one = {FAST}\nboth = [one, other()]\nsetup(ext_modules=cythonize(both))"}, "warning"),
        ({"pyproject.toml": 'tool.setuptools.ext-modules = [{name = "demo._fast", sources = ["a.c"]}]'}, "warning"),
        ({"setup.py": f"setup(ext_modules=[{FAST}], cmdclass=ours)"}, "note"),
        ({"demo/_fast.pyx": ""}, "note"),
        ({"demo/_fast.pyx": "", "demo/_other.pyx": 'include "_fast.pyx"', "demo/_testapi.pyx": ""}, None),
        ({"demo/core.pyx": "", "demo/_winapi.pyx": "", "demo/tests/_fast.pyx": ""}, None),
        ({"demo/_fast.pyx": "", "setup.py": "setup(ext_modules=[Extension('demo._other', ['demo/_fast.pyx'])])"}, None),
        ({"setup.py": f"setup(ext_modules=[{FAST}] if wanted else [])"}, None),
        ({"setup.py": f"some = [{FAST}]\nif pure: some = []\nsetup(ext_modules=some)"}, None),
        ({"setup.py": f"some = [{FAST}]\nif pure: some.pop()\nsetup(ext_modules=some)"}, None),
        ({"setup.py": f"try: setup(ext_modules=[{FAST}])\nexcept SystemExit: setup()"}, None),
        ({"setup.py": "setup(ext_modules=[Extension('demo._fast', sources=[])])"}, None),
    ],
)
def test_an_extension_module_that_the_source_calls_for(made, tmp_path, files, severity):
    project = source(tmp_path, SHIPPED | files)

    def findings(wheel):
        options = ("--source", project, "--select", "source-file-missing", "--format", "json")
        [entry] = json.loads(command("check", wheel.path, *options).out)["wheels"]
        return [(each["severity"], *each["paths"]) for each in entry["findings"]]

    wheel = made(SHIPPED | BUILT, tag="cp312-abi3-manylinux_2_28_x86_64")
    assert findings(wheel) == ([(severity, "demo/_fast.so")] if severity else [])
    if severity == "warning":
        assert "look in the build log" in fails(wheel.assert_matches_source, project)
    assert not findings(made(SHIPPED | BUILT | {"demo/_fast.cp312-win_amd64.pyd": ""}))


def test_what_cmake_installs_need_not_lie_in_the_package(made, tmp_path):
    project = source(tmp_path, SHIPPED | {"CMakeLists.txt": "", "include/a.h": "int a;", "demo/moved.py": "A = 1"})
    installed = {"demo/include/a.h": "int a;", "demo/share/__init__.py": "", "demo/share/demoConfig.cmake": "set()"}
    stale = {"demo/old/moved.py": "A = 1", "demo/old/a.h": "int b;"}
    wheel = made(SHIPPED | installed | stale | {"demo/moved.py": "A = 1"})
    assert rule_paths(wheel, project) == {("file-not-in-source", path) for path in stale}


def test_lost_translations_that_the_checkout_lacks_too_are_to_be_compiled(made, tmp_path):
    files = SHIPPED | {"demo/locale/de/LC_MESSAGES/demo.po": ""}
    previous = made(files | {"demo/locale/de/LC_MESSAGES/demo.mo": ""}, version="0.9")
    options = ("--source", source(tmp_path, files), "--previous", previous.path)
    assert "run msgfmt" in command("check", made(files).path, *options).out


def test_a_whole_package_that_was_lost(made, tmp_path):
    project = source(tmp_path, SHIPPED | {"second/__init__.py": ""}, "src/")
    assert "second/__init__.py" in fails(made(SHIPPED).assert_matches_source, project)
    assert "demo/" in fails(made({}).assert_matches_source, project)


@pytest.mark.parametrize("prefix", ["", "src/"])
@pytest.mark.parametrize("neighbour", ["helper.py", "helper/__init__.py"])
def test_a_neighbour_that_the_wheel_imports(made, tmp_path, prefix, neighbour):
    files = {"demo.py": "import helper\n"}
    project = source(tmp_path, files | {neighbour: "", "release.py": ""}, prefix)
    lost = {path for rule, path in rule_paths(made(files), project) if rule == "source-file-missing"}
    assert lost == {neighbour}


def test_a_neighbour_that_is_a_project_of_its_own(made, tmp_path):
    files = {"demo.py": "import helper\n"}
    project = source(tmp_path, files | {"helper/__init__.py": ""})
    assert rule_paths(made(files, metadata="Requires-Dist: helper\n"), project) == set()


def test_a_package_of_which_only_the_extension_ships(made, tmp_path):
    project = source(tmp_path, SHIPPED | {"tests/demo/__init__.py": ""}, "lib/")
    assert "__init__.py, core.py" in fails(made({"demo/_core.abi3.so": ""}).assert_matches_source, project)


def test_a_package_in_a_folder_of_another_name(made, tmp_path):
    project = source(tmp_path, {"lib/__init__.py": "", "lib/core.py": "", "lib/more.py": ""})
    assert "demo/more.py" in fails(made(SHIPPED).assert_matches_source, project)


def test_an_untracked_file_is_not_in_the_source(made, tmp_path):
    project = write_files(commit_all(source(tmp_path, SHIPPED)), {"demo/new.py": ""})
    assert "demo/new.py" in fails(made(SHIPPED | {"demo/new.py": ""}).assert_matches_source, project)
    made(SHIPPED).assert_matches_source(project)


def test_inputs_and_products_of_the_build_do_not_count(made, tmp_path):
    inputs = "demo/a.c demo/b.pyx demo/tests/test_a.py demo/README.md demo/.gitignore demo/conf.py.in demo/fast.py"
    products = "demo/_version.py demo/b.abi3.so demo/conf.py demo/fast.abi3.so demo/a_pb2.py demo.libs/libz.so.1"
    project = source(tmp_path, SHIPPED | dict.fromkeys([*inputs.split(), "docs/conf.py", "setup.py"], ""))
    made(SHIPPED | dict.fromkeys(products.split(), "")).assert_matches_source(project)


@pytest.mark.parametrize(
    "configuration",
    [
        {"pyproject.toml": 'build-system.build-backend = "hatchling.build"\ntool.hatch.build.exclude = ["/demo/dev"]'},
        {"pyproject.toml": '[tool.setuptools.packages.find]\nexclude = ["demo.dev*"]'},
        {"pyproject.toml": '[tool.setuptools.exclude-package-data]\ndemo = ["dev/*"]'},
        {"MANIFEST.in": "recursive-exclude demo tool.py"},
        {"setup.py": "setup(packages=find_packages(exclude=('*.dev',)))"},
        {"setup.cfg": "[options.packages.find]\nexclude =\n    demo.dev\n"},
    ],
)
def test_the_rule_respects_a_deliberate_exclude(made, tmp_path, configuration):
    project = source(tmp_path, SHIPPED | {"demo/dev/tool.py": "", "demo/lost.json": "{}"} | configuration)
    assert rule_paths(made(SHIPPED), project) == {("source-file-missing", "demo/lost.json")}


def test_the_source_says_that_a_package_is_typed(made, tmp_path):
    assert ("py-typed-missing", "demo/py.typed") in rule_paths(
        made(SHIPPED), source(tmp_path, SHIPPED | {"demo/py.typed": ""})
    )


def test_no_source_or_the_wrong_one_is_no_pass(made, tmp_path):
    wheel = made(SHIPPED)
    assert "is not known" in refuses(wheel.assert_matches_source)
    assert "nothing to compare" in refuses(wheel.assert_matches_source, source(tmp_path, {"other/__init__.py": ""}))
    assert "does not exist" in refuses(wheel.assert_matches_source, tmp_path / "absent")
    assert "as an sdist" in refuses(wheel.assert_matches_source, write_files(tmp_path, {"a.tar.gz": "x"}) / "a.tar.gz")


@pytest.mark.parametrize(
    ("in_source", "in_wheel", "said"),
    [
        ({"demo/tests/test_a.py": ""}, {}, "demo/tests/test_a.py"),
        ({}, {"demo/_version.py": "# generated"}, "demo/_version.py"),
        ({}, {"demo/core.py": "STALE = 1"}, "contents differ"),
    ],
)
def test_exact_exempts_nothing(made, tmp_path, in_source, in_wheel, said):
    project = commit_all(source(tmp_path, SHIPPED | in_source))
    made(SHIPPED | in_source).assert_matches_source(project, exact=True)
    wheel = made(SHIPPED | in_wheel)
    wheel.assert_matches_source(project)
    assert said in fails(wheel.assert_matches_source, project, exact=True)
