import pytest
from packaging.specifiers import SpecifierSet
from packaging.tags import Tag

from pytest_wheelcheck._wheel.pythons import VERSIONS, PythonBuild, allows, preference, python_tag
from pytest_wheelcheck._wheel.tags import parse_platform


def tag(text):
    return Tag(*text.split("-"))


@pytest.mark.parametrize(
    ("text", "oldest", "newest"),
    [
        ("py2-none-any", (2, 0), (2, 7)),
        ("py3-none-any", (3, 0), VERSIONS[-1]),
        ("py310-none-any", (3, 10), VERSIONS[-1]),
        ("cp39-abi3-win32", (3, 9), VERSIONS[-1]),
        ("cp312-none-win32", (3, 12), (3, 12)),
        ("cp37-cp37m-win32", (3, 7), (3, 7)),
        ("cp313-cp313t-win32", (3, 13), (3, 13)),
        ("pp311-pypy311_pp73-win32", (3, 11), (3, 11)),
        ("graalpy311-graalpy242_311_native-win32", (3, 11), (3, 11)),
    ],
)
def test_a_tag_admits_the_versions_that_install_it(text, oldest, newest):
    python = python_tag(tag(text))
    assert (min(python.versions), max(python.versions)) == (oldest, newest)
    implementation = "cp" if python.implementation == "py" else python.implementation
    interpreters = (PythonBuild(implementation, version, python.is_free_threaded) for version in VERSIONS)
    assert python.versions == {each.version for each in interpreters if preference(each, tag(text)) is not None}


@pytest.mark.parametrize("text", ["pp273-pypy_73-win32", "pp360-pypy3_60-win32", "ip-none-any"])
def test_some_tags_name_no_version(text):
    assert not python_tag(tag(text)).versions


@pytest.mark.parametrize(
    ("interpreter", "taken", "refused"),
    [
        (PythonBuild("cp", (3, 12)), "cp312-cp312-win32", "cp312-cp312d-win32"),
        (PythonBuild("cp", (3, 12)), "cp312-none-any", "cp312-cp312-any"),
        (PythonBuild("cp", (3, 12)), "py3-none-win32", "cp3-none-win32"),
        (PythonBuild("cp", (3, 15), free_threaded=True), "cp315-abi3t-win32", "cp315-abi3-win32"),
        (PythonBuild("pp", (3, 11)), "pp311-pypy311_pp80-win32", "cp39-abi3-win32"),
        (
            PythonBuild("graalpy", (3, 11), release="242"),
            "graalpy311-graalpy242_311_native-win32",
            "graalpy311-graalpy241_311_native-win32",
        ),
    ],
)
def test_an_interpreter_takes_what_an_installer_would(interpreter, taken, refused):
    assert preference(interpreter, tag(taken)) is not None
    assert preference(interpreter, tag(refused)) is None


@pytest.mark.parametrize(
    ("specifiers", "version", "allowed"),
    [
        (">3.9.1,<3.9.5", (3, 9), True),
        (">3.9.1,<3.9.2", (3, 9), False),
        (">3.9.1,<3.9.5", (3, 10), False),
        (">3.9.1,<3.9.5", (3, 9, 5), False),
        ("==3.9.7", (3, 9), True),
        (">3.9", (3, 9), True),
        (">=3.8,!=3.9.*", (3, 9), False),
        ("", (2, 7), True),
    ],
)
def test_requires_python_allows_a_version_if_it_allows_any_release_of_it(specifiers, version, allowed):
    assert allows(SpecifierSet(specifiers), version) is allowed


@pytest.mark.parametrize(
    ("platform", "processors"),
    [
        ("macosx_11_0_universal2", ("x86_64", "arm64")),
        ("macosx_10_6_intel", ("x86_64", "i386")),
        ("macosx_10_6_universal", ("x86_64", "i386", "ppc64", "ppc")),
        ("macosx_11_0_arm64", ("arm64",)),
        ("win32", ("x86",)),
    ],
)
def test_a_fat_tag_has_several_processors(platform, processors):
    assert parse_platform(platform).processors == processors


@pytest.mark.parametrize(
    ("target", "taken", "refused"),
    [
        ("manylinux_2_28_x86_64", "manylinux2014_x86_64", "manylinux_2_34_x86_64"),
        ("macosx_arm64", "macosx_10_9_universal2", "macosx_10_9_arm64"),
        ("macosx_14_0_arm64", "macosx_13_0_arm64", "macosx_13_3_arm64"),
        ("macosx_x86_64", "macosx_10_9_intel", "macosx_11_0_arm64"),
        ("macosx_universal2", "macosx_11_0_universal2", "macosx_11_0_arm64"),
        ("pyodide_2025_0_wasm32", "pyemscripten_2025_0_wasm32", "pyodide_2024_0_wasm32"),
        ("pyodide_wasm32", "emscripten_3_1_58_wasm32", "wasi_wasm32"),
    ],
)
def test_a_platform_installs_what_an_installer_would(target, taken, refused):
    assert parse_platform(target).installs(parse_platform(taken))
    assert not parse_platform(target).installs(parse_platform(refused))
