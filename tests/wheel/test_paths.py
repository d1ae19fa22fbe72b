import pytest

from pytest_wheelcheck._wheel.layout import is_extension, is_shared_library
from pytest_wheelcheck._wheel.litter import Litter, litter_of
from pytest_wheelcheck._wheel.paths import HINTS, Kind, generic_kinds, kinds_of, kinds_of_folders, kinds_of_module


@pytest.mark.parametrize(
    ("path", "kinds"),
    [
        ("a/tests/b.json", Kind.TEST),
        ("a/_Unit-Tests/b.json", Kind.TEST),
        ("a/testdata/b.json", Kind.TEST),
        ("a/test_b.py", Kind.TEST | Kind.TEST_SUPPORT),
        ("a/conftest.py", Kind.TEST | Kind.TEST_SUPPORT),
        ("a/test.py", Kind.TEST_SUPPORT),
        ("a/testing/b.py", Kind.TEST_SUPPORT),
        ("a/docs/README.md", Kind.DOCUMENTATION | Kind.NOTE),
        ("a/{{name}}/b.py", Kind.TEMPLATE),
        ("a/_vendor/b.py", Kind.VENDORED),
        ("a/third-party/b.py", Kind.VENDORED),
        ("a/build/b.py", Kind.BUILD | Kind.WORKSPACE),
    ],
)
def test_a_path_has_the_kinds_of_its_parts(path, kinds):
    assert kinds_of(path) & ~HINTS == kinds


@pytest.mark.parametrize(
    ("path", "hints"),
    [
        ("a/testkey.pem", Kind.ABOUT_TESTS),
        ("a/example_selectors/b.py", Kind.PLACEHOLDER),
        ("a/dummyserver/b.key", Kind.PLACEHOLDER),
        ("a/app_template/b.py", Kind.STARTER),
        ("a/templates.py", Kind.STARTER),
        ("a/generate_tables.py", Kind.NONE),
        ("a/vendor_orders/docs.py", Kind.NONE),
    ],
)
def test_a_word_within_a_name_is_a_hint_at_most(path, hints):
    assert kinds_of(path) == hints


@pytest.mark.parametrize(
    "name", ["democracy", "samplers", "latest", "contest", "testament", "docker", "templatetags", "mockingbird"]
)
def test_a_part_of_a_word_is_nothing(name):
    assert not kinds_of(f"a/{name}/{name}.py")
    assert not kinds_of_module(f"a.{name}")


@pytest.mark.parametrize(
    ("top", "project", "kinds"),
    [
        ("demo", "demo", Kind.NONE),
        ("demo", "demo-app", Kind.NONE),
        ("demo", None, Kind.NONE),
        ("demo", "other", Kind.EXAMPLE),
        ("testfixtures", "testfixtures", Kind.NONE),
        ("tests", "other-tests", Kind.TEST),
        ("tests", None, Kind.TEST),
    ],
)
def test_the_top_folder_may_be_the_project_itself(top, project, kinds):
    assert kinds_of_folders(f"{top}/a.py", project) & ~HINTS == kinds_of_module(f"{top}.a", project) & ~HINTS == kinds


def test_a_name_with_a_word_of_its_own_is_not_generic():
    assert generic_kinds("examples") == Kind.EXAMPLE
    assert not generic_kinds("numpy_examples")


@pytest.mark.parametrize(
    ("path", "litter"),
    [
        ("a/.git/HEAD", Litter.TOOL_STATE | Litter.HIDDEN),
        (".tox/", Litter.TOOL_STATE | Litter.HIDDEN),
        ("a/.gitignore", Litter.CHECKOUT_SETTINGS | Litter.HIDDEN),
        ("a/Thumbs.db", Litter.SYSTEM),
        ("a/__pycache__/b.cpython-312.pyc", Litter.BYTECODE),
        ("a/b.py~", Litter.BACKUP),
        ("a.egg-info/PKG-INFO", Litter.EGG_INFO),
        ("a/.dylibs/libz.dylib", Litter.NONE),
        ("a/not__pycache__/b.py", Litter.NONE),
    ],
)
def test_litter(path, litter):
    assert litter_of(path) == litter


@pytest.mark.parametrize(
    ("path", "has_init", "expected"),
    [
        ("a/_b.cp312-win_amd64.pyd", False, True),
        ("a/libb.abi3.so", None, True),
        ("a/b.so", None, True),
        ("a/b.so", False, False),
        ("a/libb.so", None, False),
        ("a/libb.so", True, True),
        ("a/b.so.1", True, False),
        ("a/b.dll", None, False),
    ],
)
def test_an_extension_module_is_known_by_its_name_or_its_init_function(path, has_init, expected):
    assert is_extension(path, has_init=has_init) is expected


def test_a_shared_library_is_no_extension_module():
    names = ["libb.so", "b.so.1", "B.DLL", "b.dylib", "b.so", "b.pyd", "libb.a"]
    assert list(filter(is_shared_library, names)) == names[:4]
