import subprocess
import sys

import pytest

from pytest_wheelcheck import WheelcheckError
from support.projects import BACKENDS, make_project
from support.sources import obtain
from support.wheels import make_wheel


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_backends_editable_wheel_is_refused_under_any_name(tmp_path, plan, backend):
    project = make_project(tmp_path / "project", backend, tables='[tool.hatch.build]\ndev-mode-dirs = ["."]')
    (out := tmp_path / "out").mkdir()
    code = f"import sys, {BACKENDS[backend][1]} as backend; backend.build_editable(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, out], cwd=project, check=True, capture_output=True)
    [made] = out.glob("*.whl")
    with pytest.raises(WheelcheckError, match="is an editable wheel"):
        obtain(plan(made.rename(out / "demo-1.0-py3-none-any.whl"))[0])


@pytest.mark.parametrize(
    "options",
    [
        {"tag": "0.editable-py3-none-any"},
        {"files": {"_demo_editable_loader.py": "", "demo-editable.pth": "import _demo_editable_loader"}},
        {"files": {"demo.pth": "C:\\src\\demo\r\n"}},
        {"files": {"demo.pth": "/src/demo", "demo/_core.abi3.so": "", "demo/_version.py": ""}},
    ],
)
def test_other_shapes_of_editable_wheel_are_refused(tmp_path, plan, options):
    path = make_wheel(tmp_path, options.get("files"))
    path = path.rename(tmp_path / f"demo-1.0-{options.get('tag', 'py3-none-any')}.whl")
    with pytest.raises(WheelcheckError, match=r"editable wheel.*package = wheel"):
        obtain(plan(path)[0])


@pytest.mark.parametrize(
    "files",
    [
        {"demo.pth": "import demo\n", "demo.py": ""},
        {"demo.pth": "demo_lib\n", "demo_lib/data.txt": ""},
        {"demo.pth": "/opt/vendor/python\n", "demo/__init__.py": ""},
        {"editable.py": "", "demo/__editable__.x.pth": ""},
    ],
)
def test_a_regular_wheel_with_a_pth_file_is_taken(tmp_path, plan, files):
    assert set(files) < set(obtain(plan(make_wheel(tmp_path, files))[0]).files)
