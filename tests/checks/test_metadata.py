import pytest

from pytest_wheelcheck import Wheel
from support.verdicts import only

CODE = {"demo/__init__.py": "def main(): pass\n"}
HEAD = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"{dist_info}/METADATA": None}, "METADATA"),
        ({"{dist_info}/WHEEL": None}, "WHEEL"),
        ({"{dist_info}/WHEEL": ""}, "no Wheel-Version"),
        ({"other-2.dist-info/METADATA": "x"}, "other-2.dist-info"),
        ({"{dist_info}/WHEEL": "Wheel-Version: 2.0\nTag: py3-none-any\n"}, "Wheel-Version 2.0"),
        ({"{dist_info}/WHEEL": "\ufeffWheel-Version: 1.0\nTag: py3-none-any\n"}, "byte order mark"),
    ],
)
def test_dist_info_invalid(made, files, said):
    assert said in only(made(CODE | files), "dist-info-invalid").message


def test_a_wheel_zipped_from_one_folder_too_high(made):
    def nest(members):
        for name in list(members):
            members[f"out/{name}"] = members.pop(name)

    assert "deeper, in out/demo-1.0.dist-info" in only(made(edit=nest), "dist-info-invalid").message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "Requires-Python: >=3.6.*\n", "Requires-Python '>=3.6.*'"),
        (HEAD + "Summary: one\n two\n", "Summary"),
        (HEAD + "Summary: one\ntwo\nRequires-Dist: six\n", "do not see Requires-Dist"),
        (HEAD + "License: one\n\ntwo\nClassifier: A\nRequires-Dist: six\n\nBody\n", "Classifier, Requires-Dist"),
        (HEAD + "License-Expression: Nonsense-9\n", "License-Expression"),
        (HEAD + "Description-Content-Type: markdown\n", "Description-Content-Type"),
        (HEAD + "Summary: a\nSummary: b\n", "may occur once"),
        (HEAD.replace("2.1", "3.0"), "Metadata-Version 3.0"),
        (HEAD.replace("Name: demo\n", ""), "Name is absent"),
        ("", "is empty"),
        (HEAD.encode("utf-16"), "UTF-16"),
        ("\ufeff" + HEAD, "byte order mark"),
        (HEAD.encode() + b"Author: \xe9\n", "not UTF-8: line 4"),
    ],
)
def test_metadata_invalid(made, text, said):
    assert said in only(made(CODE | {"{dist_info}/METADATA": text}), "metadata-invalid").message


def test_every_bad_requirement_is_reported(made):
    wheel = made(metadata="Requires-Dist: a (>=1<2)\nRequires-Dist: fine\nRequires-Dist: b >= 1.*\n")
    assert [finding.message.split("'")[1] for finding in wheel.check()] == ["a (>=1<2)", "b >= 1.*"]


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "License-File: LICENSE\n",
        HEAD.replace("2.1", "2.0"),
        HEAD.replace("2.1", "2.19") + "Future-Field: x\n",
        HEAD.replace("\n", "\r\n") + "License: one\r\n        \r\n        two\r\n\r\nBody\r\n",
        HEAD + "\nAn example:\n```\nRequires-Dist: six\n```\n",
        HEAD.replace("demo", "Demo").replace("1.0", "1.0.0"),
    ],
)
def test_metadata_that_installers_accept(made, text):
    assert made(CODE | {"{dist_info}/METADATA": text, "demo/_vendor/x-1.dist-info/METADATA": "x"}).check() == ()


@pytest.mark.parametrize(
    ("name", "said"), [("kite-1.1", "1.1 in the file name, 1.0 in"), ("other-1.0", "name is other")]
)
def test_a_renamed_file(made, name, said):
    path = made({"kite/__init__.py": ""}, name="kite").path
    assert said in only(Wheel(path.rename(path.with_name(f"{name}-py3-none-any.whl"))), "name-version-mismatch").message


@pytest.mark.parametrize("options", [{"version": "0.0.0"}, {"version": "0+unknown"}, {"name": "UNKNOWN"}])
def test_placeholders(made, options):
    only(made(**options), "placeholder-version")


@pytest.mark.parametrize("version", ["0.0.1", "1!2.0", "1.0+g12ab.d2026"])
def test_real_versions(made, version):
    assert made(version=version).check() == ()


def test_licences(made):
    none = CODE | {"{dist_info}/licenses/LICENSE": None}
    assert only(made(none), "license-file-missing").severity == "note"
    assert only(made(metadata="License-File: NOTICE\n"), "license-file-missing").severity == "error"
    assert only(made(metadata="License-File: vendor/LICENSE\n"), "license-file-missing").paths == ("vendor/LICENSE",)
    assert made(none | {"{dist_info}/TERMS": "x"}, metadata="License-File: docs/TERMS\n").check() == ()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[console_scripts]\nrun = demo\n", "needs a callable"),
        ("[gui_scripts]\nrun = demo:main()\n", "not module:function"),
        ("[console_scripts]\nrun = my-demo:main\n", "identifiers"),
        ("[console_scripts]\n../run = demo:main\n", "must not be a path"),
        ("[console_scripts]\npython3 = demo:main\n", "reserved"),
        ("[console_scripts]\nrun = demo:main\nrun = demo:main\n", "2 times"),
        ("[console-scripts]\nrun = demo:main\n", "only for the groups"),
        ("run = demo:main\n", "not an entry of a group"),
        ("[console_scripts\nrun = demo:main\n", "not an entry of a group"),
        ("[plugins]\none = not a target\n", "not module or module:attribute"),
    ],
)
def test_entry_point_invalid(made, text, said):
    assert said in only(made(CODE | {"{dist_info}/entry_points.txt": text}), "entry-point-invalid").message


def test_plugins_need_no_callable(made):
    text = "# a comment\n[pytest11]\ndemo = demo\n\n[console_scripts]\nrun-it = demo : main [cli]\n"
    text += "[hosts]\nfile = other:a-b.yaml\n"
    assert made(CODE | {"{dist_info}/entry_points.txt": text}).check() == ()


@pytest.mark.parametrize(
    ("between", "seen"),
    [("", ["six"]), (": no name\n", ["six"]), ("From here on\n", ["six"]), ("stray line\n", []), ("\n", [])],
)
def test_requires_and_metadata_see_what_installers_see(made, between, seen):
    text = f"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n{between}Requires-Dist: six\n"
    wheel = made({"{dist_info}/METADATA": text})
    assert [str(requirement) for requirement in wheel.requires] == list(wheel.metadata.requires_dist) == seen
