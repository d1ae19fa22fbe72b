import pytest

from support.verdicts import fails

PKGUTIL = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\n"


def test_top_level(made):
    wheel = made({"demo/__init__.py": "", "solo.py": "", "a1b2c3d4e5__mypyc.abi3.so": ""})
    wheel.assert_top_level("solo", "demo")
    message = fails(wheel.assert_top_level, "demo", "sollo")
    assert "lacks sollo (did you mean 'solo'?)" in message
    assert "unexpected solo: solo.py" in message


@pytest.mark.parametrize(("text", "said"), [("", "leaves out demo"), ("demo\nold\n", "names old")])
def test_top_level_txt_must_agree(made, text, said):
    assert said in fails(made({"demo/a.py": "", "{dist_info}/top_level.txt": text}).assert_top_level, "demo")


@pytest.mark.parametrize(
    "files",
    [
        {"demo/__init__.py": "", "demo/py.typed": "", "demo/sub/__init__.py": "", "solo.py": ""},
        {"ns/a/__init__.py": "", "ns/a/py.typed": ""},
        {"ns/__init__.py": PKGUTIL, "ns/a/__init__.py": "", "ns/a/py.typed": ""},
        {"demo-stubs/__init__.pyi": ""},
    ],
)
def test_typed(made, files):
    made(files).assert_typed()


@pytest.mark.parametrize(
    ("files", "names", "said"),
    [
        ({"a/__init__.py": "", "a/py.typed": "", "b/__init__.py": ""}, (), "b has no py.typed\n  b/py"),
        ({"ns/a/__init__.py": "", "ns/a/py.typed": "", "ns/b/__init__.py": ""}, (), "ns/b/py.typed"),
        ({"a/__init__.py": "", "a/sub/__init__.py": "", "a/sub/py.typed": ""}, (), "a/py.typed"),
        ({"solo.py": ""}, (), "single module"),
        ({}, (), "no package that could be typed"),
        ({"demo-stubs/py.typed": ""}, (), "demo-stubs"),
        ({"demo/__init__.py": "", "demo/py.typed": ""}, ("dmeo",), "did you mean 'demo'"),
    ],
)
def test_not_typed(made, files, names, said):
    assert said in fails(made(files).assert_typed, *names)


def test_named_packages_alone_count(made):
    made({"ns/a/__init__.py": "", "ns/a/py.typed": "", "ns/b/__init__.py": ""}).assert_typed("ns.a")
