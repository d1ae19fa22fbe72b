import pytest

from support.projects import write_files
from support.verdicts import command, fails, only
from support.wheels import findings

CODE = {"demo/__init__.py": "VALUE = 1\n"}
LINUX = "py3-none-manylinux_2_28_x86_64"


@pytest.mark.parametrize(
    ("files", "severity", "said"),
    [
        (CODE | {"include/fmt/core.h": "x"}, "warning", "EXCLUDE_FROM_ALL"),
        (CODE | {"lib64/libfmt.a": "x", "lib64/cmake/fmt/fmt.cmake": "x"}, "warning", "EXCLUDE_FROM_ALL"),
        (CODE | {"lib/libfmt.so.9": "x", "lib/pkgconfig/fmt.pc": "x"}, "warning", "move what the code needs"),
        (CODE | {"bin/tool": "x"}, "warning", "bin/"),
        (CODE | {"share/doc/fmt.html": "x"}, "warning", "share/"),
        *((CODE | {f"{name}/__init__.py": ""}, "warning", f"{name}/") for name in ("app", "cli", "data", "lib")),
        (CODE | {"dev/__init__.py": ""}, "warning", "dev/"),
        (CODE | {"sample/__init__.py": ""}, "warning", "sample/"),
        (CODE | {"chores/count-lines.py": ""}, "warning", "nothing imports"),
        (CODE | {"chores/bump.py": "if __name__ == '__main__':\n    pass"}, "warning", "nothing imports"),
        (CODE | {"data/table.csv": "x"}, "warning", "data/"),
        (CODE | {"config.yaml": "x", "logo.png": "x"}, "warning", "config.yaml, logo.png"),
        (CODE | {"lib/libfmt.so.9": "x"}, "note", "lib/"),
        (CODE | {"cli/main.py": "", "{dist_info}/entry_points.txt": "[a]\nb = cli.main\n"}, "note", "cli/"),
        (CODE | {"assets/a.css": "x"}, "note", "no modules"),
        (CODE | {"utils.py": ""}, "note", "utils.py"),
        ({"app/__init__.py": ""}, "note", "app/"),
        ({"scripts/__init__.py": ""}, "note", "scripts/"),
        ({"include/demo.h": "x"}, "note", "include/"),
        ({"demo.py": "", "table.json": "{}"}, "note", "table.json"),
    ],
)
def test_strays(made, files, severity, said):
    (finding,) = findings(made(files).path, "stray-top-level")
    assert finding.severity == severity
    assert said in f"{finding.message} {finding.hint}"


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("cmake", {"cmake/__init__.py": "", "cmake/data/a.cmake": "x"}),
        ("app", {"app/__init__.py": ""}),
        ("demo", CODE | {"demo/include/a.h": "x", "{data}/data/lib/liba.a": "x", "{data}/headers/a.h": "x"}),
        ("demo", CODE | {"demo.libs/liba.so": "x", "_demo_data/a.txt": "x", "tool.prefix/bin/a": "x"}),
        ("demo", CODE | {"_demo.pyi": "x", "a.dll": "x", ".load-order-demo-1.0": "x", "demo-nspkg.pth": "x"}),
        ("demo", CODE | {"sphinxcontrib/kite.py": "def setup(app): ..."}),
        ("demo", {"demo/__init__.py": "import chores.bump", "chores/bump.py": "#!/usr/bin/env python"}),
        ("vendor_blas", {"vendor/blas/include/a.h": "x"}),
    ],
)
def test_what_belongs_at_the_top(made, name, files):
    assert findings(made(files, name=name).path, "stray-top-level") == []


def test_a_common_name_is_not_also_held_against_top_level_txt(made):
    only(made(CODE | {"app/__init__.py": "", "{dist_info}/top_level.txt": "demo\n"}), "stray-top-level")


def test_tidying_up_after_cmake_loses_nothing_but_a_common_name_may_be_needed(made):
    previous = made(CODE | {"include/a.h": "x", "data/table.csv": "x"}, version="0.9")
    said = fails(made(CODE).assert_no_regressions, previous)
    assert "data/table.csv" in said
    assert "include" not in said


def test_one_name_as_import_name_and_as_namespace(made):
    wheel = made(metadata="Import-Name: demo ; private\nImport-Namespace: demo\n", metadata_version="2.5")
    assert "PEP 794" in only(wheel, "metadata-invalid").message


@pytest.mark.parametrize(
    ("tag", "names", "severity"),
    [
        (LINUX, ["demo", "demo_windows"], "note"),
        ("py3-none-any", ["demo", "_speedups"], "note"),
        ("py3-none-any", ["demo", "gone"], "warning"),
        (LINUX, ["other"], "warning"),
    ],
)
def test_an_import_name_may_be_another_wheels(made, tag, names, severity):
    wheel = made(tag=tag, metadata="".join(f"Import-Name: {name}\n" for name in names), metadata_version="2.5")
    assert only(wheel, "import-name-mismatch").severity == severity


@pytest.mark.parametrize(("init", "is_lost"), [("", False), ("import dev.bump", True)])
def test_a_leaked_folder_is_not_to_be_completed(made, tmp_path, init, is_lost):
    files = {"demo/__init__.py": init, "dev/bump.py": ""}
    source = write_files(tmp_path / "source", files | {"dev/publish.sh": "true"})
    report = command("check", made(files).path, "--source", source).out
    assert "[stray-top-level]" in report
    assert ("dev/publish.sh" in report) is is_lost


@pytest.mark.parametrize("folder", ["etc/demo", "usr/share/demo", "lib/systemd/system"])
@pytest.mark.parametrize(("generator", "is_named"), [("setuptools (80.9.0)", True), ("hatchling 1.27.0", False)])
def test_the_hint_for_a_system_folder_names_data_files(made, folder, generator, is_named):
    wheel_file = f"Wheel-Version: 1.0\nGenerator: {generator}\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    wheel = made(CODE | {f"{folder}/demo.conf": "x", "{dist_info}/WHEEL": wheel_file})
    (finding,) = wheel.check(select=["stray-top-level"])
    assert finding.hint.startswith(f"if `data_files` has an absolute target in /{folder},") == is_named
