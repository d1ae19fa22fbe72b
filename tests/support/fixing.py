"""What a build gives that wheelcheck has no part in."""

import shutil
import subprocess
import sys
import tarfile
import zipfile


def plain_build(project, backend, folder):
    """The paths in the wheel's packages, and in the sdist."""
    copy = shutil.copytree(project, folder)
    words = ["uv", "build", "--offline", "--python", sys.executable] if backend == "uv" else ["build", "-nx"]
    done = subprocess.run([sys.executable, "-m", *words], cwd=copy, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    with zipfile.ZipFile(next(copy.glob("dist/*.whl"))) as wheel, tarfile.open(next(copy.glob("dist/*.gz"))) as sdist:
        files = {name for name in wheel.namelist() if not name.endswith("/") and "-1.0." not in name}
        return files, {name.partition("/")[2] for name in sdist.getnames()}
