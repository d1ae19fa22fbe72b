import pytest

from pytest_wheelcheck import Wheel, WheelcheckError
from support.index import index  # noqa: F401
from support.projects import write_files
from support.wheels import make_wheel

pytestmark = pytest.mark.usefixtures("index")


def test_modules_import_with_their_declared_dependencies(tmp_path, request, monkeypatch):
    request.getfixturevalue("index").add_wheel(name="helper")
    monkeypatch.setenv("PIP_TARGET", str(tmp_path / "elsewhere"))
    files = {
        "demo/__init__.py": "import helper, threading, time\nthreading.Thread(target=time.sleep, args=[999]).start()",
        "demo/space/inner.py": "print('noise')",
    }
    wheel = Wheel(make_wheel(tmp_path, files, metadata="Requires-Dist: helper\n"))
    wheel.assert_imports("demo", "demo.space", "demo.space.inner")
    with pytest.raises(AssertionError, match="1 more problem") as caught:
        wheel.assert_imports("helper", "json")
    assert "helper: the wheel has no such module" in str(caught.value)
    assert "json is a name of the standard library" in str(caught.value)
    assert not (tmp_path / "elsewhere").exists()


def test_every_failure_is_reported_and_neither_checkout_nor_host_can_help(tmp_path, monkeypatch):
    checkout = write_files(tmp_path / "checkout", {"forgotten.py": "", "demo/lost.py": ""})
    monkeypatch.chdir(checkout)
    monkeypatch.setenv("PYTHONPATH", str(checkout))
    files = {
        "demo/__init__.py": "",
        "demo/a.py": "\nimport pytest",
        "demo/b.py": "import forgotten",
        "demo/c.py": "import demo.lost",
        "demo/d.py": "raise SystemExit(0)",
        "demo/e.py": "import os; print('last words'); os.sys.stdout.flush(); os._exit(0)",
        "demo/f.py": "raise ValueError('\\x1b[31m')",
    }
    with pytest.raises(AssertionError) as caught:
        Wheel(make_wheel(tmp_path, files)).assert_imports("demo", *(f"demo.{name}" for name in "abcdef"))
    assert str(caught.value).splitlines()[:3] == [
        "demo-1.0-py3-none-any.whl: demo.a: ModuleNotFoundError: No module named 'pytest' (and 5 more problems)",
        "    at demo/a.py:2",
        "    fix: declare pytest, or ship pytest if it is your own",
    ]
    for text in ("named 'forgotten'", "fix: ship demo.lost", "demo.d: SystemExit", "last words", r"\x1b[31m"):
        assert text in str(caught.value)


@pytest.mark.parametrize(
    ("options", "modules", "message"),
    [
        ({}, [], "needs at least one module"),
        ({}, ["demo/__init__.py"], "dotted module names"),
        ({"tag": "cp27-cp27m-win32"}, ["demo"], "its tags are not for this Python and platform"),
        ({"metadata": "Requires-Python: <3\n"}, ["demo"], "it requires Python <3"),
        ({"metadata": "Requires-Dist: absent\n"}, ["demo"], r"(?s)cannot install .* dependencies.*absent"),
    ],
)
def test_what_cannot_be_tried_is_no_verdict(tmp_path, options, modules, message):
    with pytest.raises(WheelcheckError, match=message):
        Wheel(make_wheel(tmp_path, **options)).assert_imports(*modules)
