from pathlib import Path

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._disk import not_kept
from support.projects import ODD_NAMES, contents_of, write_files
from support.verdicts import fails, refuses

SCRIPT = {
    "demo/__init__.py": "def main(): pass\n",
    "{dist_info}/entry_points.txt": "[console_scripts]\nrun = demo:main\n",
}
LINUX, WINDOWS = "py3-none-manylinux_2_28_x86_64", "py3-none-win_amd64"


@pytest.mark.parametrize("tag", ["py3-none-any", LINUX, WINDOWS, "py3-none-win32", "py3-none-win_arm64"])
def test_installs(made, tag):
    made(SCRIPT | {"{data}/headers/a.h": "", "{data}/data/share/a": ""}, tag=tag).assert_installs()


@pytest.mark.parametrize(
    ("name", "clashes_on", "fine_on"),
    [
        ("{data}/scripts/run.exe", WINDOWS, LINUX),
        ("{data}/data/bin/run", LINUX, WINDOWS),
        ("demo/aux.py", WINDOWS, LINUX),
    ],
)
def test_the_scheme_and_launchers_are_the_targets(made, name, clashes_on, fine_on):
    assert name.rpartition("/")[2] in fails(made(SCRIPT | {name: "x"}, tag=clashes_on).assert_installs)
    made(SCRIPT | {name: "x"}, tag=fine_on).assert_installs()


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"{data}": "x"}, "data-scheme-invalid"),
        ({"{dist_info}/entry_points.txt": "[console_scripts]\nrun = demo\n"}, "entry-point-invalid"),
        ({"{dist_info}/entry_points.txt": "[a]\nx = y\n[a]\nz = y\n"}, "the group [a] twice"),
        ({"{dist_info}/METADATA": None}, "dist-info-invalid"),
        ({"./{data}/scripts/x": "x"}, "not inside a scheme folder"),
        ({"{data}base": "x"}, "not inside a scheme folder"),
        ({"../x": ""}, "unsafe-path"),
    ],
)
def test_what_would_hang_or_crash_an_installer_fails_clearly(made, files, said):
    assert said in fails(made(SCRIPT | files).assert_installs)


def test_unpack(made, tmp_path):
    wheel, folder = made(), tmp_path / "un packed é"
    assert wheel.unpack(folder) == folder
    assert sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()) == list(wheel.files)
    (folder / "demo" / "__init__.py").write_text("mine")
    assert "exists" in refuses(wheel.unpack, folder)
    assert (folder / "demo" / "__init__.py").read_text() == "mine"


def test_unpack_writes_nothing_outside_its_folder(made, tmp_path):
    assert "unsafe-path" in refuses(made({"../../escaped": "x"}).unpack, tmp_path / "a" / "b")
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("names", ODD_NAMES, ids=ascii)
def test_unpack_keeps_every_name_or_leaves_nothing(made, tmp_path, names):
    files = {f"demo/{name}": name.encode() for name in names}
    wheel, folder = made(files), tmp_path / "out"
    try:
        wheel.unpack(folder)
    except WheelcheckError as error:
        said = str(error)
        assert any(f"would merge, rename or lose {name}" in said for name in files)
        assert not any(folder.glob("*"))
    else:
        assert contents_of(folder) == {name: wheel.read_bytes(name) for name in wheel.files}


def test_a_name_is_kept_only_if_it_has_a_file_of_its_own(tmp_path):
    write_files(tmp_path, {"A.txt": "", "b_c": "", "e\u0301": "", "o\u0301": ""})
    written = ["./A.txt", "a.txt", "b:c", "aux.py", "\xe9", "\xf3", "o\u0301"]
    assert not_kept(tmp_path, written) == ["a.txt", "aux.py", "b:c", "\xf3"]


def test_unpack_takes_back_what_it_moved_when_the_rest_cannot_be(made, tmp_path, monkeypatch):
    def rename(path, target, rename=Path.rename):
        if path.name.endswith(".dist-info"):
            raise PermissionError("in use")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", rename)
    assert "in use" in refuses(made().unpack, tmp_path / "out")
    assert not any((tmp_path / "out").iterdir())
