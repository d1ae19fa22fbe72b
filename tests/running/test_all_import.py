import platform
import sys

import pytest

from pytest_wheelcheck._analysis.running import trial
from support.binaries import compile_c
from support.verdicts import fails, refuses

ENTRY_POINTS = "{dist_info}/entry_points.txt"
OPTIONAL = """\
Provides-Extra: yaml
Requires-Dist: PyYAML; extra == "yaml"
Provides-Extra: web
Requires-Dist: fastapi; extra == "web"
Requires-Dist: pyobjc; sys_platform == "emscripten"
Requires-Dist: tomli; python_version < "3"
"""
FOR_ANOTHER_SYSTEM, ALSO_FOR_ANOTHER_SYSTEM = ("termios", "fcntl") if sys.platform == "win32" else ("winreg", "_winreg")
BROKEN = "raise RuntimeError('imported')"


def package(**modules):
    return {"demo/__init__.py": "", **{f"demo/{name}.py": code for name, code in modules.items()}}


def test_what_is_not_for_importing_here_is_skipped_and_counted(made, capsys):
    files = package(
        __main__=BROKEN,
        _private=BROKEN,
        test_it=BROKEN,
        fine="def main(): pass",
        config="import yaml",
        polite="try:\n import yaml\nexcept ImportError:\n raise RuntimeError('install demo[yaml]') from None",
        server="import starlette",
        native="import objc",
        browser="import pyodide",
        guarded="import sys\nassert sys.platform == 'emscripten'",
        system=f"try:\n import {FOR_ANOTHER_SYSTEM}\nexcept ImportError:\n import {ALSO_FOR_ANOTHER_SYSTEM}",
        plugin="import pluggy",
    )
    files |= {f"demo/{folder}/__init__.py": BROKEN for folder in ("tests", "examples", "gui")}
    files |= {"demo/gui/window.py": ""}
    files[ENTRY_POINTS] = "[console_scripts]\na = demo.fine:main\nb = demo.config:x [yaml]\n[pytest11]\nc = demo.plugin"
    made(files, metadata=OPTIONAL).install().assert_all_import(ignore=["demo.gui.*"])
    assert capsys.readouterr().err.strip().partition(".whl: ")[2] == (
        "2 modules imported, 1 entry point loaded, 17 skipped: 4 for another platform, 4 in need of an extra, "
        "2 ignored, 2 of tests, 2 in need of an optional project, 1 named __main__, 1 private, "
        "1 of examples, benchmarks or documentation"
    )


def test_each_cause_is_one_problem_and_no_module_hides_another(made):
    files = package(
        a="import xml.dom.minidom, sys\nsys.modules['patched'] = sys",
        b="import xml\nxml.dom",
        c="import patched",
        d="from demo.e import E\nD = 1",
        e="E = 1\nfrom demo import d",
        needy="import undeclared_yaml\ndef main(): pass",
        needy_too="from . import needy",
        old="import tomli",
        lost_windows="import demo.lost",
        crash="import ctypes\nctypes.string_at(0)",
        quits="raise SystemExit(0)",
        config="import yaml",
        fine="VALUE = 1",
    )
    scripts = ["demo.needy:main", "demo.fine:gone", "demo.fine:VALUE", "demo.config:main", "demo._absent:main"]
    files[ENTRY_POINTS] = "[console_scripts]\n" + "".join(f"s{at} = {each}\n" for at, each in enumerate(scripts))
    message = fails(made(files, metadata=OPTIONAL).install().assert_all_import)
    for text in (
        "demo.b: AttributeError",
        "demo.c: ModuleNotFoundError: No module named 'patched'",
        "demo.crash: ",
        "at demo/crash.py:2",
        "demo.lost_windows: ModuleNotFoundError: No module named 'demo.lost'",
        "demo.needy: ModuleNotFoundError: No module named 'undeclared_yaml'",
        "also fails: demo.needy_too",
        "so 1 entry point cannot load: s0 = demo.needy:main",
        "demo.old: ModuleNotFoundError: No module named 'tomli'",
        "demo.quits: SystemExit",
        "s1 = demo.fine:gone in [console_scripts]: AttributeError",
        "s2 = demo.fine:VALUE in [console_scripts]: TypeError",
        "s3 = demo.config:main in [console_scripts]: ModuleNotFoundError",
        "s4 = demo._absent:main in [console_scripts]: ModuleNotFoundError",
    ):
        assert text in message
    assert "(and 10 more problems)" in message


def test_an_import_that_works_only_after_another_fails(made):
    files = package(a="A = 1\nimport demo.b", b="from demo.a import A\nB = 1", c="from demo.d import D\nC = 1")
    files |= {"demo/d.py": "D = 1\nfrom demo.c import C"}
    message = fails(made(files).install().assert_all_import)
    assert "demo.c: ImportError: cannot import name 'C'" in message
    assert "more problem" not in message


def test_a_hang_is_found_and_not_waited_for_again_and_again(made, monkeypatch):
    monkeypatch.setattr(trial, "IMPORT_TIMEOUT", 3)
    files = package(_slow="import time\ntime.sleep(999)", **{f"m{n}": "from . import _slow" for n in range(200)})
    message = fails(made(files).install().assert_all_import)
    assert "demo.m0: importing it took over 3 seconds\n" in message
    assert "at demo/_slow.py:2" in message


@pytest.mark.skipif(sys.platform != "linux", reason="forks only there")
def test_a_package_is_imported_once_for_all_its_modules_unless_they_need_its_threads(made, tmp_path):
    files = package(**{f"m{n}": "" for n in range(50)}, threads="import demo\nassert demo.worker.is_alive()")
    files["demo/__init__.py"] = (
        f"import threading, time\nopen({str(tmp_path / 'tally')!r}, 'a').write('x')\n"
        "worker = threading.Thread(target=time.sleep, args=[999]); worker.start()"
    )
    made(files).install().assert_all_import()
    assert (tmp_path / "tally").read_text() == "xx"


def test_a_module_that_others_import_first_hides_no_circular_import(made):
    files = package(hub="X = 1\nfrom .spoke import Y", spoke="from .hub import X\nY = 1")
    files |= package(**dict.fromkeys("abc", "from .hub import X"), **dict.fromkeys("xyz", "import absent"))
    message = fails(made(files).install().assert_all_import)
    assert "demo.spoke: ImportError" in message
    assert "also fails: demo.y, demo.z" in message
    assert "(and 1 more problem)" in message


def test_the_main_package_may_not_need_an_extra(made):
    installation = made({"demo/__init__.py": "import yaml", "demo/a.py": ""}, metadata=OPTIONAL).install()
    assert "fix: require PyYAML always" in fails(installation.assert_all_import)
    assert "nothing could be imported" in refuses(installation.assert_all_import, ignore="demo")
    assert "'demo.aa' matches no module" in refuses(installation.assert_all_import, ignore=["demo", "demo.aa"])
    for pattern in ("demo/a", "demo.a.py", "demo..a"):
        assert "can match no module" in refuses(installation.assert_all_import, ignore=[pattern])


def test_a_module_that_lacks_another_is_skipped_only_as_a_guarded_fallback(made):
    guarded = "try:\n from collections import OrderedDict\nexcept ImportError:\n from demo.old import OrderedDict"
    files = package(__init__=guarded, old="import UserDict\nOrderedDict = dict", stale="import urllib2")
    message = fails(made(files).install().assert_all_import)
    assert "demo.stale: ModuleNotFoundError" in message
    assert "UserDict" not in message


def test_a_name_excuses_no_failure(made):
    names = ["windows", "main_win", "ios", "android", "web", "yaml", "testing"]
    files = package(**dict.fromkeys(names, "SIZE = undefined_name"))
    files |= package(
        core="import rich",
        fernlib_client="import fernlib",
        contest="import pytest",
        arrays="import numpy",
        console=f"try:\n import {FOR_ANOTHER_SYSTEM}\nexcept ImportError:\n import twig",
        blunt="raise ImportError('install demo[yaml]')",
        inner="import json.absent",
        framework="raise RuntimeError('Working outside of application context.')",
    )
    files["demo/email_templates/welcome.py"] = "1 / 0"
    extras = "Requires-Dist: rich; extra == 'dev'\nRequires-Dist: numpydoc; extra == 'more'\n"
    message = fails(made(files, metadata=OPTIONAL + extras).install().assert_all_import)
    assert "(and 15 more problems)" in message


@pytest.mark.skipif(sys.platform != "linux", reason="the wheel is for Linux")
def test_a_wheel_for_one_system_has_modules_for_another_only_behind_guards(made):
    guarded = "import sys\nif sys.platform == 'win32':\n from . import guarded"
    guarded += "\ndef watch(force):\n if force:\n  from . import guarded_by_caller"
    files = package(__init__=guarded, guarded="import winreg", bare="import winreg", _cli="import msvcrt")
    files["demo/guarded_by_caller.py"] = "import winreg"
    files[ENTRY_POINTS] = "[console_scripts]\ndemo = demo._cli:main"
    made(files).install().assert_all_import()
    message = fails(made(files, tag=f"py3-none-linux_{platform.machine()}").install().assert_all_import)
    assert "demo.bare: ModuleNotFoundError" in message
    assert "demo = demo._cli:main in [console_scripts]: ModuleNotFoundError" in message
    assert "demo.guarded" not in message


def test_a_private_extension_is_tried_and_named_if_it_is_broken(made, tmp_path, capsys):
    source = "void *PyInit__fast(void) { return 0; }"
    files = package(__init__="try:\n from . import _fast\nexcept Exception:\n pass")
    files["demo/_fast.so"] = compile_c(tmp_path, source, "-shared").read_bytes()
    made(files).install().assert_all_import()
    assert "1 private; private, and does not import: demo._fast (SystemError: " in capsys.readouterr().err
